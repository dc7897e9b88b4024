"""The steps that a model asks for: write lessons, remember a rule, or hand off a conversation."""

from pathlib import Path

from pathfinder.core import clock
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.memory import recall
from pathfinder.memory.distillation import apply, candidates, handoff, rule_requests, scan
from pathfinder.memory.distillation.decisions import Decisions
from pathfinder.memory.lessons import lesson_store, recall_index, rules
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.memory.storage import paths
from pathfinder.store import Json

_MAX_LISTED = 50
_NEVER_MATCHED = (
    "No failure or command recalls this lesson. It is in the indexes and in search, and its title may be "
    "listed when a conversation starts."
)


def write_lessons(root: Path, selection: scan.Selection, decisions: Decisions, *, rebuilding: bool) -> Json:
    """Save a model's decisions, and report what changed, what recalls each new lesson and what is left."""
    scanned = scan.scan(root, selection)
    result = apply.apply_decisions(scanned, decisions, rebuilding=rebuilding, drafts=False)
    after = scan.after_saving(scanned)
    saved = {after.lesson_store.path(lesson): lesson for lesson in after.lesson_store.lessons}
    written = result.written[:_MAX_LISTED]
    return {
        "report": "\n".join([apply.describe_result(result, rebuilding=rebuilding), *_budget_warning(root)]),
        "written": written,
        "merged": result.merged[:_MAX_LISTED],
        "superseded": result.superseded[:_MAX_LISTED],
        "promotion_candidates": result.promotion_candidates[:_MAX_LISTED],
        "rejected": len(result.rejected),
        "recall": [_describe_recall(path, saved[path]) for path in written if path in saved],
        "candidates_left": len(candidates.open_candidates(after)),
    }


def remember(root: Path, request: Json) -> Json:
    """Save one rule, and report when it will be shown, what it superseded and what other rules there are."""
    if not paths.is_enabled(root):
        raise Refusal('Memory is turned off here, so no rule would be shown. Remove "memory": false first.')
    # A request is checked alone first, so that its problems don't name a place in `memory_write`'s lists.
    wanted = rule_requests.lesson_for(request, {}, clock.now())
    result = apply.apply_decisions(
        scan.lessons_only(root),
        Decisions(rules=[request]),
        rebuilding=False,
        drafts=False,
        is_distillation=False,
    )
    stored = lesson_store.load_whole(root)
    active = [lesson for lesson in stored.lessons if lesson.is_rule and lesson.status == "active"]
    saved = next(
        rule for rule in active if rules.rule_of(rule).casefold() == rules.rule_of(wanted).casefold()
    )
    path = stored.path(saved)
    lines = [
        f"{'Remembered' if result.written else 'Already remembered'} in {path}: {rules.rule_of(saved)}",
        f"It is shown {_describe_moments(saved)}.",
        *(f"It supersedes {old}." for old in result.superseded),
        *_budget_warning(root),
    ]
    others = [{"id": rule.id, "rule": redact(rules.rule_of(rule))} for rule in active if rule is not saved]
    return {
        "report": "\n".join(lines),
        "id": saved.id,
        "path": path,
        "recall": saved.recall,
        "superseded": result.superseded,
        "other_rules": others[-_MAX_LISTED:],
    }


def _budget_warning(root: Path) -> list[str]:
    """Return the lines that name the general rules which no conversation will be shown, if there are any."""
    left_out = recall.rules_that_do_not_fit(recall_index.active_lessons(str(root)))
    if not left_out:
        return []
    opening = (
        f"The start of a conversation has {recall.MAX_START_LENGTH:,} characters, too few for these rules. "
        "Shorten or retire some, or give them a command or a path:"
    )
    return [opening, *(f"  {rule['path']}" for rule in left_out[:_MAX_LISTED])]


def _describe_moments(rule: Lesson) -> str:
    moments = [f"at `{trigger}`" for trigger in rule.recall["commands"]]
    moments += [f"at an edit of `{path}`" for path in rule.recall.get("paths", ())]
    return ", ".join(moments) or "at the start of each conversation"


def hand_off(root: Path, title: str, state: str, context: str, next_steps: list[str]) -> Json:
    """Save a handoff note, rebuild the lessons, and return the first page of what is left to distil."""
    path = handoff.write_note(root, title, state, context, next_steps)
    try:
        scanned = scan.scan(root, scan.Selection())
        result = apply.apply_decisions(scanned, Decisions(), rebuilding=True, drafts=False)
    except Refusal as refusal:
        # The note matters most when a conversation is about to end, and it is saved.
        return {"path": path, "rebuild_problems": refusal.problems}
    page = candidates.candidate_page(scan.after_saving(scanned), 1)
    return {
        "path": path,
        "rebuild": apply.describe_result(result, rebuilding=True),
        "promotion_candidates": result.promotion_candidates[:_MAX_LISTED],
        **{key: value for key, value in page.items() if key not in ("page", "pages", "preview")},
    }


def _describe_recall(path: str, lesson: Lesson) -> Json:
    description: Json = {"path": path, **lesson.recall}
    if lesson.is_rule:
        description["note"] = f"It is shown {_describe_moments(lesson)}."
    elif not any(lesson.recall.values()):
        description["note"] = _NEVER_MATCHED
    return description
