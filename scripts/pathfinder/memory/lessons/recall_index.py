"""What a hook needs of a lesson, read without YAML: its `recall:` line, its status and its few sentences."""

from __future__ import annotations

import json
import os
import time

from pathfinder.core import files, project
from pathfinder.core.errors import Refusal
from pathfinder.memory.storage import json_cache, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Card = dict[str, Any]

MAX_BYTES = 1024 * 1024
LABELS = {
    "problem": ("trap", "pattern", "problem", "함정", "패턴", "문제"),
    "fix": ("fix", "how to apply", "해결", "적용", "해결/적용"),
    "lesson": ("lesson", "교훈"),
}
RECALL_SHAPE = (
    'one line of JSON, like recall: {"errors": [{"template": "..."}], "commands": ["git push --force"]}'
)
_MAX_MESSAGE_LENGTH = 300
# File times come from a coarser clock than ours.
_CLOCK_SLACK_NS = 20_000_000


def names(folder: str) -> list[str]:
    """The lesson files in one type's folder."""
    found = os.listdir(folder) if os.path.isdir(folder) else []
    return sorted(
        name
        for name in found
        if name.lower().endswith(".md") and name.lower() not in ("index.md", "readme.md") and name[0] != "."
    )


def header_line(text: str, key: str) -> str | None:
    """What follows `key:` in the frontmatter, as it is written."""
    lines = text.lstrip().split("\n")
    for line in lines[1:] if lines[0].rstrip() == "---" else ():
        if line.rstrip() == "---":
            break
        name, colon, value = line.partition(":")
        if colon and name.strip(" \t\"'") == key:
            return value.strip()
    return None


def parse_recall(line: str) -> Card | None:
    """The signatures and triggers of a `recall:` line, or None when it is not in that shape."""
    try:
        found = json.JSONDecoder().raw_decode(line)[0]
    except (ValueError, RecursionError):
        return None
    if not isinstance(found, dict) or not found.keys() <= {"errors", "commands"}:
        return None
    errors, commands = found.get("errors", []), found.get("commands", [])
    if not isinstance(errors, list) or not isinstance(commands, list):
        return None
    if not all(isinstance(command, str) and command.split() for command in commands):
        return None
    for error in errors:
        if not isinstance(error, dict) or not error.get("template"):
            return None
        if not all(isinstance(value, str) for value in error.values()):
            return None
    return {"errors": errors, "commands": commands}


def sections(body: str) -> dict[str, str]:
    """The title and the labelled paragraphs of a lesson, in English or Korean."""
    found: dict[str, list[str]] = {}
    current = None
    for line in body.split("\n"):
        if line.startswith("# ") and "title" not in found:
            found["title"], current = [line[2:]], None
        elif line.startswith(("**", "## ")):
            label, _, rest = line[2:].partition("**")
            label = label.partition("(")[0].strip(" :").lower()
            current = next((part for part, labels in LABELS.items() if label in labels), None)
            if current:
                found[current] = [rest.removeprefix(" (gotcha)").removeprefix(" (learned)").lstrip(" :")]
        elif current:
            found[current].append(line)
    return {part: " ".join(" ".join(lines).split()) for part, lines in found.items()}


def advice(body: str, parts: dict[str, str]) -> str:
    """The fix among the body's `sections`; or, of a lesson written as plain prose, that prose."""
    if parts.keys() - {"title"}:
        return parts.get("fix", "")
    lines = (line for line in body.split("\n") if not line.startswith("# ") and not _is_field(line.strip()))
    return " ".join(" ".join(lines).split())


def _is_field(line: str) -> bool:
    """The older form has lines such as `tags: a, b`, backticks and all."""
    return line[:1] == line[-1:] == "`" and line[1:].partition(": ")[0].replace("-", "_").isidentifier()


def active(root: str) -> list[Card]:
    """The lessons that may speak, of this checkout and the main one. Only changed files are read."""
    began = time.time_ns()
    path = os.path.join(project.project_cache(root), "lesson-cards.json")
    known = json_cache.read(path)
    found: dict[str, Any] = {}
    for checkout in dict.fromkeys([root, project.main_checkout(root)]):
        for kind in paths.TYPES:
            folder = os.path.join(checkout, paths.folder(checkout), kind)
            for name in names(folder) if files.is_inside(checkout, folder) else ():
                file = os.path.join(folder, name)
                status = os.lstat(file)
                stamp = [status.st_mtime_ns, status.st_ctime_ns, status.st_size]
                entry = known.get(file)
                found[file] = entry if entry and entry[0] == stamp else [stamp, _card(checkout, file, root)]
    # A worktree's own copy of a lesson comes first, and decides.
    by_id = {card["id"]: card for _, card in reversed(found.values()) if card}
    cards = [card for card in reversed(by_id.values()) if card["active"]]
    try:
        if found != known:
            json_cache.write(path, found)
        _tell_the_gates(root, cards, began - _CLOCK_SLACK_NS)
    except OSError:
        return cards  # without its cache, recall is only slower
    return cards


def _card(checkout: str, path: str, root: str) -> Card | None:
    try:
        text = files.read_text(files.inside(checkout, path), MAX_BYTES)
    except (OSError, Refusal):
        return None  # `pathfinder check` names it

    def value(key: str) -> str:
        return (header_line(text, key) or "").partition(" #")[0].strip("\"' ")

    body = text.partition("\n---")[2] if text.lstrip().startswith("---") else text
    parts = sections(body)
    parts["fix"] = advice(body, parts)
    is_older_and_out = "SUPERSEDED" in parts.get("title", "") or "`superseded-by:" in text
    return {
        "id": value("id") or os.path.basename(path),
        "path": os.path.relpath(path, root) if checkout == root else path,
        "active": value("status").lower() in ("", "active") and not is_older_and_out,
        "weight": int(value("observations")[:9]) if value("observations").isdecimal() else 0,
        **{part: parts.get(part, "")[:_MAX_MESSAGE_LENGTH] for part in ("title", "fix", "lesson")},
        **(parse_recall(header_line(text, "recall") or "") or {"errors": [], "commands": []}),
    }


def _tell_the_gates(root: str, cards: list[Card], as_of: int) -> None:
    """Leave what the gates in `hooks/gates/` need to keep Python from starting when nothing can apply.

    The first line says whether any lesson has `errors` and `commands`. Each other line is the words of one
    trigger. Every line ends in ` ;`.
    """
    kinds = [kind for kind in ("errors", "commands") if any(card[kind] for card in cards)]
    triggers = sorted({command for card in cards for command in card["commands"]})
    # The gate looks for the words in JSON, where only plain ones are surely spelled as they are.
    plain = [[word for word in trigger.split() if _is_plain(word)] for trigger in triggers]
    text = "".join(f"{' '.join(words)} ;\n" for words in [kinds, *plain])
    named = os.environ.get("CLAUDE_PROJECT_DIR") or root
    if not os.path.isabs(named) or ".." in named.split(os.sep):
        return
    path = os.path.join(f"{project.cache_folder()}/gates{named}", ".lessons")
    files.replace(path, text)
    os.utime(path, ns=(as_of, as_of))


def _is_plain(word: str) -> bool:
    return word.isascii() and all(character.isalnum() or character in "-_.:" for character in word)
