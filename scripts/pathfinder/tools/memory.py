"""The model's memory tools. Code groups and counts; the model words the lessons and judges what is noise."""

from pathfinder.memory import api as memory
from pathfinder.store import Json
from pathfinder.tools.table import Call


def memory_scan(call: Call, args: Json) -> Json:
    """Return a page of instructions and candidate lessons, or the details of one cluster."""
    scanned = memory.scan(call.project, _selection(args))
    if "cluster" in args:
        return memory.candidate_details(scanned, args["cluster"])
    page = args.get("page", 1)
    return {
        **memory.instruction_page(scanned, page),
        **memory.candidate_page(scanned, page, with_routine=args.get("all", False)),
    }


def memory_write(call: Call, args: Json) -> Json:
    """Save the lessons, rejections, merges and replacements that the model decided on."""
    decisions = memory.Decisions(
        lessons=args.get("lessons", ()),
        rules=args.get("rules", ()),
        reject=args.get("reject", ()),
        merge=args.get("merge", ()),
        supersede=args.get("supersede", ()),
    )
    return memory.write_lessons(
        call.project, _selection(args), decisions, rebuilding=args.get("rebuild", False)
    )


def memory_remember(call: Call, args: Json) -> Json:
    """Save a rule that the user has just given."""
    return memory.remember(call.project, args)


def memory_handoff(call: Call, args: Json) -> Json:
    """Save a note for the next conversation, and rebuild the lessons."""
    return memory.hand_off(call.project, args["title"], args["state"], args["context"], args["next_steps"])


def _selection(args: Json) -> memory.Selection:
    return memory.Selection(**{key: args[key] for key in ("type", "since", "min_cluster") if key in args})
