"""Pair a failed command with what fixed it, only where the link is clear."""

from difflib import SequenceMatcher

from pathfinder.core.text import clip, one_line
from pathfinder.memory import shell
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.grouping.threads import EDITS, steps

REACH = 8


def fix(failure: Observation, following: list[Observation]) -> str:
    """What fixed `failure` among the calls that followed it, or "".

    Either the command was corrected and then worked, or it worked unchanged after exactly one other change.
    """
    failed = shell.commands(failure.raw_command)
    if not failed:
        return ""
    changes: list[Observation] = []
    for call in following[:REACH]:
        if call.kind != "success":
            return ""
        tried = shell.commands(call.raw_command) if failed[-1][0] in call.raw_command else []
        # Behind a pipe a command exits 0 whatever happens, so its success shows nothing.
        if tried and not shell.hides_status(call.raw_command):
            if tried == failed:
                return _between(failure, changes)
            if not changes and _corrects(failure, failed, tried):
                return f"run instead: {_shown(call)}"
        if tried != failed and (call.tool in EDITS or steps(call.raw_command)):
            changes.append(call)
    return ""


def _between(failure: Observation, changes: list[Observation]) -> str:
    if len(changes) == 1 and changes[0].tool == "Bash":
        return f"run first: {_shown(changes[0])}"
    named = failure.raw_file
    if named and changes and all(call.tool in EDITS and call.raw_file.endswith(named) for call in changes):
        return f"edit {failure.file}"
    return ""


def _corrects(failure: Observation, failed: list[list[str]], tried: list[list[str]]) -> bool:
    """Whether `tried` is nearly the failed command, and differs in just what the error named."""
    before, after = ([word for words in line for word in words] for line in (failed, tried))
    dropped = set(before) - set(after)
    if not dropped:
        # Words were only added, as in `uv run pytest` or a missing flag.
        return len(failed) == len(tried) and len(after) > len(before) and _adds_options(before, after)
    if not any(word.partition("=")[0] == failure.subject for word in dropped):
        return False
    name = failure.subject.rstrip("/").rpartition("/")[2]
    if "/" in failure.subject and not any(word.rstrip("/").endswith(name) for word in after):
        return False  # looking somewhere else is not finding the file
    return SequenceMatcher(None, before, after).ratio() >= 0.5


def _adds_options(before: list[str], after: list[str]) -> bool:
    """A runner in front or a bare flag counts. Another argument may only have narrowed the work."""
    added = [word for word in after if word not in before]
    return after[-len(before) :] == before or all(
        word.startswith("-") and word not in ("-h", "--help") for word in added
    )


def _shown(call: Observation) -> str:
    return clip(one_line(call.command), 200)
