"""`.gitignore` rules, for folders that git does not look after. Tests compare them with git's own answer."""

import fnmatch
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pathfinder.filetree.source_text import UnreadableFile, read_source

_TOKEN = re.compile(r"\\.|\[[!^]?\]?[^\]]*\]|.")


class _Rule(NamedTuple):
    # One pattern for each part of a path; None stands for `**`. `fnmatch` writes patterns that cannot
    # backtrack for long, which matters because the file may come from a stranger.
    parts: tuple[re.Pattern[str] | None, ...]
    folders_only: bool
    negated: bool


class RuleFile:
    """The rules of the `.gitignore` in `folder`, which is empty or ends with a slash."""

    def __init__(self, folder: str, text: str) -> None:
        self._folder = folder
        self._rules = [rule for line in text.split("\n") if (rule := _parse_rule(line))]
        # Nearly every name matches no rule at all, and one combined pattern says so quickly.
        endings = (rule.parts[-1] for rule in self._rules)
        self._any_name = re.compile("|".join(ending.pattern for ending in endings if ending) or "(?!)")

    def ignores(self, path: str, is_folder: bool) -> bool | None:
        """Return True if a path is ignored, False if `!` brings it back, and None if no rule matches."""
        parts = path.removeprefix(self._folder).split("/")
        if self._any_name.match(parts[-1]):
            for rule in reversed(self._rules):
                if (is_folder or not rule.folders_only) and _matches(rule, parts):
                    return not rule.negated
        return None


def read_rule_file(root: Path, folder: str) -> RuleFile | None:
    """Read the `.gitignore` of a folder, which is "" or ends with a slash. As in git, a link is not read."""
    path = root / folder / ".gitignore"
    if path.is_symlink() or not path.is_file():
        return None
    try:
        return RuleFile(folder, read_source(root, f"{folder}.gitignore"))
    except UnreadableFile:
        return None


def is_ignored(rule_files: Sequence[RuleFile], path: str, is_folder: bool) -> bool:
    """Return whether a path is ignored. `rule_files` run from the root down, and the last match wins."""
    for rule_file in reversed(rule_files):
        if (ignored := rule_file.ignores(path, is_folder)) is not None:
            return ignored
    return False


def _parse_rule(line: str) -> _Rule | None:
    trimmed = line.rstrip(" ")
    if trimmed.endswith("\\") and trimmed != line:
        trimmed += " "
    pattern = trimmed.removeprefix("!").removesuffix("/")
    if not pattern or line.startswith("#"):
        return None
    parts = pattern.removeprefix("/").split("/") if "/" in pattern else ["**", pattern]
    if parts[-1] == "**":
        parts.append("*")
    compiled = tuple(None if part == "**" else _compile_part(part) for part in parts)
    return _Rule(compiled, folders_only=trimmed.endswith("/"), negated=line.startswith("!"))


def _compile_part(part: str) -> re.Pattern[str]:
    """Compile one part of a rule, respelling git's escapes and `[^...]` as `fnmatch` writes them."""
    tokens = []
    for token in _TOKEN.findall(part):
        if token in (r"\*", r"\?", r"\["):
            tokens.append(f"[{token[1]}]")
        elif len(token) == 2 and token[0] == "\\":
            tokens.append(token[1])
        elif token.startswith("[^"):
            tokens.append("[!" + token[2:])
        else:
            tokens.append(token)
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
