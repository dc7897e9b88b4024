"""`.gitignore` rules, for folders that git does not look after. Tests compare them with git's own answer."""

import fnmatch
import re
from collections.abc import Sequence
from typing import NamedTuple

_TOKEN = re.compile(r"\\.|\[[!^]?\]?[^\]]*\]|.")


class _Rule(NamedTuple):
    # One pattern for each part of a path; None stands for `**`. `fnmatch` writes patterns that cannot
    # backtrack for long, which matters because the file may come from a stranger.
    parts: tuple[re.Pattern[str] | None, ...]
    folders_only: bool
    negated: bool


class Rules:
    """The rules of the `.gitignore` in `folder`, which is empty or ends with a slash."""

    def __init__(self, folder: str, text: str) -> None:
        self._folder = folder
        self._rules = [rule for line in text.split("\n") if (rule := _rule(line))]
        # Nearly every name matches no rule at all, and one combined pattern says so quickly.
        endings = (rule.parts[-1] for rule in self._rules)
        self._any_name = re.compile("|".join(ending.pattern for ending in endings if ending) or "(?!)")

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if ignored, False if brought back by `!`, None if no rule speaks of the path."""
        parts = path.removeprefix(self._folder).split("/")
        if self._any_name.match(parts[-1]):
            for rule in reversed(self._rules):
                if (is_folder or not rule.folders_only) and _matches(rule, parts):
                    return not rule.negated
        return None


def is_ignored(nested: Sequence[Rules], path: str, is_folder: bool) -> bool:
    """`nested` runs from the root down; the deepest file with something to say decides."""
    for rules in reversed(nested):
        if (verdict := rules.verdict(path, is_folder)) is not None:
            return verdict
    return False


def _rule(line: str) -> _Rule | None:
    trimmed = line.rstrip(" ")
    if trimmed.endswith("\\") and trimmed != line:
        trimmed += " "
    pattern = trimmed.removeprefix("!").removesuffix("/")
    if not pattern or line.startswith("#"):
        return None
    parts = pattern.removeprefix("/").split("/") if "/" in pattern else ["**", pattern]
    if parts[-1] == "**":
        parts.append("*")
    compiled = tuple(None if part == "**" else _part(part) for part in parts)
    return _Rule(compiled, folders_only=trimmed.endswith("/"), negated=line.startswith("!"))


def _part(part: str) -> re.Pattern[str]:
    tokens = []
    for token in _TOKEN.findall(part):
        if len(token) == 2 and token[0] == "\\":
            tokens.append(f"[{token[1]}]" if token[1] in "*?[" else token[1])
        else:
            tokens.append("[!" + token[2:] if token.startswith("[^") else token)
    return re.compile(fnmatch.translate("".join(tokens)))


def _matches(rule: _Rule, parts: list[str]) -> bool:
    reached = {0}
    for pattern in rule.parts:
        if pattern is None:
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and pattern.match(parts[at])}
        if not reached:
            return False
    return len(parts) in reached
