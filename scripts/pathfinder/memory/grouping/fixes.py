"""Pair a failed command with what fixed it, only where the link is clear."""

from difflib import SequenceMatcher
from posixpath import splitext

from pathfinder.core.strings import clip, one_line
from pathfinder.memory.claude_code import EDIT_TOOLS
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.grouping.threads import steps
from pathfinder.memory.parsing import shell

LOOKAHEAD = 8
_RUNNERS = (*shell.RUNNERS, "-m", "--", "yarn", "pnpm", "xvfb-run", "bash", "sh", "python", "python3", "node")
# With these a command does less, or only says more, so its success says nothing about the failure.
_DIAGNOSTIC_FLAGS = frozenset(
    """-h --help --version -v -vv --verbose --debug -q --quiet -x --dry-run --collect-only --co --list
    --no-run""".split()  # noqa: SIM905
)


def find_fix(failure: Observation, following: list[Observation]) -> str:
    """Describe what fixed `failure` among the calls that followed it, or return "" if that is unclear.

    Either the command was corrected and then worked, or it worked unchanged after exactly one other change.
    """
    failed = shell.commands(failure.raw_command)
    if not failed:
        return ""
    program = failed[-1][0]
    setup = set(shell.environment_setup(failure.raw_command, program))
    changes: list[Observation] = []
    for call in following[:LOOKAHEAD]:
        tried = shell.commands(call.raw_command) if program in call.raw_command else []
        is_change = call.tool in EDIT_TOOLS or bool(steps(call.raw_command))
        if call.kind != "success":
            if is_change or tried == failed:
                return ""
            continue  # a look around that found nothing
        if program != "git" and "git stash" in call.raw_command:
            return ""  # that shows whose fault it is, and fixes nothing
        # Behind a pipe a command exits 0 whatever happens, so its success shows nothing.
        if tried and not shell.hides_status(call.raw_command):
            is_rearranged = not setup.issuperset(shell.environment_setup(call.raw_command, program))
            if tried == failed and not is_rearranged:
                return _fix_from_changes(failure, changes)
            is_prepared = tried[1:] == failed and not shell.is_read_only(tried[0])
            if tried == failed or is_prepared or _corrects(failure, failed, tried):
                return "" if changes else f"run instead: {_short_command(call)}"
        if tried != failed and is_change:
            changes.append(call)
    return ""


def _fix_from_changes(failure: Observation, changes: list[Observation]) -> str:
    """Describe the one change after which the failed command worked, or return ""."""
    if len(changes) == 1 and changes[0].tool == "Bash":
        return f"run first: {_short_command(changes[0])}"
    failed_file = failure.raw_file
    if (
        failed_file
        and changes
        and all(call.tool in EDIT_TOOLS and call.raw_file.endswith(failed_file) for call in changes)
    ):
        return f"edit {failure.file}"
    return ""


def _corrects(failure: Observation, failed: list[list[str]], tried: list[list[str]]) -> bool:
    """Return whether `tried` is nearly the failed command, and differs in just what the error named."""
    before, after = ([word for words in line for word in words] for line in (failed, tried))
    dropped = set(before) - set(after)
    if not dropped:
        # Words were only added, as in `uv run pytest` or a missing flag.
        return len(failed) == len(tried) and len(after) > len(before) and _adds_options(before, after)
    if not any(word.partition("=")[0] == failure.subject for word in dropped):
        return False
    is_operand = not failure.subject.startswith("-") and failure.subject != failed[-1][0]
    if is_operand and not any(_resembles(failure.subject, word) for word in set(after) - set(before)):
        return False  # looking somewhere else is not finding the file
    return SequenceMatcher(None, before, after).ratio() >= 0.5


def _resembles(wanted: str, candidate: str) -> bool:
    """Return whether two paths differ only in folder, in ending or slightly in spelling."""
    one, other = (name.rstrip("/").rpartition("/")[2] for name in (wanted, candidate))
    if one == other or ("/" not in wanted and other.startswith(f"{one}:")):
        return True
    return SequenceMatcher(None, splitext(one)[0], splitext(other)[0]).ratio() >= 0.7


def _adds_options(before: list[str], after: list[str]) -> bool:
    """Return whether only a runner or bare flags were added. Other arguments may just narrow the work."""
    if after[-len(before) :] == before:
        return after[-len(before) - 1] in _RUNNERS
    added = set(after) - set(before)
    return bool(added) and added.isdisjoint(_DIAGNOSTIC_FLAGS) and all(word[:1] == "-" for word in added)


def _short_command(call: Observation) -> str:
    return clip(one_line(call.command), 200)
