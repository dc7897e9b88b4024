"""The parts of a lesson's text, read with the standard library alone, so that hooks and tools agree."""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathfinder.memory.models import RecallRules

# A field of the older form, which has lines such as `tags: a, b` in backticks instead of frontmatter.
BACKTICK_FIELD = (
    r"(?m)^`(tags|type|date|source|observations|confidence|first_seen|last_seen|superseded-by):"
    r" *([^`\n]*)` *$\n?"
)
CODE = r"```[\s\S]*?```|`[^`\n]*`"
LABELS = {
    "problem": ("trap", "pattern", "problem", "함정", "패턴", "문제"),
    "fix": ("fix", "how to apply", "rule", "규칙", "해결", "적용", "해결/적용"),
    "lesson": ("lesson", "교훈"),
}
RECALL_SHAPE = (
    'one line of JSON, like recall: {"errors": [{"template": "..."}], "commands": ["git push --force"]}'
)


def backtick_fields(body: str) -> dict[str, str]:
    """Return the fields of the older form in a lesson's body, under their names in frontmatter."""
    return {key.replace("-", "_"): value for key, value in re.findall(BACKTICK_FIELD, body)}


def status(declared: str, superseded_by: str, title: str) -> str:
    """Return a lesson's status, given its `status` and `superseded_by` fields and its title.

    A lesson that names its successor is never active or a draft, whatever its `status` says.
    """
    declared = declared.lower()
    if superseded_by and declared in ("", "active", "draft"):
        return "superseded"
    if declared:
        return declared
    return "superseded" if "SUPERSEDED" in title else "active"


def parse_recall(line: str) -> RecallRules | None:
    """Return the signatures and triggers of a `recall:` line, or None when it is not in that shape."""
    try:
        value = json.JSONDecoder().raw_decode(line)[0]
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict) or not value.keys() <= {"errors", "commands", "paths"}:
        return None
    errors, commands, paths = (value.get(key, []) for key in ("errors", "commands", "paths"))
    if not (_are_words(commands) and _are_words(paths) and isinstance(errors, list)):
        return None
    if not all(map(_is_signature, errors)):
        return None
    if paths:
        return {"errors": errors, "commands": commands, "paths": paths}
    return {"errors": errors, "commands": commands}


def _are_words(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item.split() for item in value)


def _is_signature(value: object) -> bool:
    if not isinstance(value, dict) or not value.get("template") or not _are_words(value.get("subjects", [])):
        return False
    return all(isinstance(text, str) for key, text in value.items() if key != "subjects")


def has_conflict(text: str) -> bool:
    """Return whether a lesson holds the markers of an unresolved git conflict, outside code."""
    if "<<<<<<< " not in text:
        return False
    return bool(re.search(r"(?m)^<{7} [\s\S]*?^>{7} ", re.sub(CODE, "", text)))


def sections(body: str) -> dict[str, str]:
    """Return a lesson's title and its labelled paragraphs, which may be in English or Korean."""
    lines_by_part: dict[str, list[str]] = {}
    current = None
    for line in body.split("\n"):
        if line.startswith("# ") and "title" not in lines_by_part:
            lines_by_part["title"], current = [line[2:]], None
        elif line.startswith(("**", "## ")):
            label, _, rest = line[2:].partition("**")
            label = label.partition("(")[0].strip(" :").lower()
            current = next((part for part, labels in LABELS.items() if label in labels), None)
            if current:
                lines_by_part[current] = [
                    rest.removeprefix(" (gotcha)").removeprefix(" (learned)").lstrip(" :")
                ]
        elif current:
            lines_by_part[current].append(line)
    return {part: " ".join(" ".join(lines).split()) for part, lines in lines_by_part.items()}


def advice(body: str, parts: dict[str, str]) -> str:
    """Return the fix among a body's `sections` or, for a lesson in plain prose, that prose."""
    if parts.keys() - {"title"}:
        return parts.get("fix", "")
    lines = (line for line in body.split("\n") if not line.startswith("# ") and not _is_field(line.strip()))
    return " ".join(" ".join(lines).split())


def _is_field(line: str) -> bool:
    """Return whether a line is a field of the older form, such as `tags: a, b` in backticks."""
    return line[:1] == line[-1:] == "`" and line[1:].partition(": ")[0].replace("-", "_").isidentifier()
