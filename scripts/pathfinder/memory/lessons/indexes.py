"""Keep index.md, gotchas.md, learned.md and MEMORY.md in step, inside marked blocks only."""

import codecs
import re
from collections.abc import Callable, Mapping
from urllib.parse import quote

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip, markdown_text
from pathfinder.memory.lessons.lesson import Lesson

BEGIN = "<!-- pathfinder:begin (written by pathfinder distill; edit outside this block) -->"
END = "<!-- pathfinder:end -->"
OVERVIEW = "MEMORY.md"
OVERVIEW_LINES = 100
_MAX_ROWS = 20
_BLOCK = re.compile(
    r"^<!-- pathfinder:begin(?:(?!^<!-- pathfinder:end).)*+<!-- pathfinder:end -->[ \t]*", re.M | re.S
)
_MARKS = {"draft": " (draft)", "superseded": " ❌ SUPERSEDED", "retired": " (retired)"}
_ENCODINGS = (
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def without_block(text: str) -> str:
    """Return the text without the marked block that Pathfinder maintains."""
    return _BLOCK.sub("", text)


def edit_keeping_encoding(raw: bytes, where: str, change: Callable[[str], str]) -> bytes:
    """Apply `change` to the text of a user's file, keeping its encoding and every other byte."""
    files.decode(raw, where)  # refuses, by line, what is not text
    bom, encoding = next((pair for pair in _ENCODINGS if raw.startswith(pair[0])), (b"", "utf-8"))
    if b"\0" in raw[len(bom) : 4] and (not bom or raw[2:4] == b"\0\0"):
        raise Refusal(f"{where} is in an encoding that can't be kept. Save it as UTF-8.")
    return bom + change(raw[len(bom) :].decode(encoding)).encode(encoding, "replace")


def with_block(text: str, lines: list[str], where: str) -> str:
    """Return `text` with one marked block that holds `lines`. If a merge left two, the first is kept."""
    newline = "\r\n" if "\r\n" in text else "\n"
    block = newline.join([BEGIN, *lines, END])
    before, *after = _BLOCK.split(text)
    if re.search(r"^<!-- pathfinder:begin", "".join([before, *after]), re.M):
        raise Refusal(f"{where}: a marked block has lost its last line. Put `{END}` back where it ends.")
    if after:
        return "".join([before, block, *after])
    if not text or text.endswith(newline * 2):
        gap = ""
    elif text.endswith("\n"):
        gap = newline
    else:
        gap = newline * 2
    return f"{text}{gap}{block}{newline}"


def index_lines(lessons: list[Lesson]) -> list[str]:
    """Return the table of lessons for a type's index.md."""
    rows = [
        f"| {'' if lesson.number is None else f'{lesson.number:03}'} | {_title(lesson)} "
        f"| {_cell(str(lesson.meta.get('type', '')))} | {_tags(lesson)} | {_link(lesson, '')} |"
        for lesson in lessons
    ]
    return ["", "| # | Lesson | Type | Keywords | File |", "|---|---|---|---|---|", *rows, ""]


def category_lines(lessons: list[Lesson]) -> list[str]:
    """Return the list of lessons for gotchas.md or learned.md."""
    rows = [
        f"- {_title(lesson)}: {_link(lesson, f'{lesson.type}/')} ({_tags(lesson)})".removesuffix(" ()")
        for lesson in lessons
    ]
    return ["", "## Distilled lessons", "", *rows, ""]


def overview_lines(
    lessons: list[Lesson], counts: Mapping[str, tuple[int, int]], folder: str, max_lines: int
) -> list[str]:
    """Return MEMORY.md's block: the counts, and as many of the commonest lessons as fit in `max_lines`."""
    totals = "; ".join(f"{kind}: {kept:,} distilled, {raw:,} raw" for kind, (raw, kept) in counts.items())
    lines = [f"Project memory in `{folder}/` ({totals})."]
    ranked = sorted((lesson for lesson in lessons if lesson.is_current), key=lambda lesson: -lesson.count)
    rows = [
        f"| {_tags(lesson)} | [{_title(lesson)}]({_link_target(lesson, f'{folder}/{lesson.type}/')}) |"
        for lesson in ranked[: max(0, min(_MAX_ROWS, max_lines - 5))]
    ]
    return [*lines, "", "| Keywords | Lesson |", "|---|---|", *rows, ""] if rows else lines


def _title(lesson: Lesson) -> str:
    return _cell(lesson.title) + _MARKS.get(lesson.status, "")


def _tags(lesson: Lesson) -> str:
    return _cell(", ".join(lesson.list_field("tags")))


def _cell(text: str) -> str:
    return markdown_text(clip(redact(text), 200))


def _link(lesson: Lesson, folder: str) -> str:
    return f"[{markdown_text(lesson.stem)}]({_link_target(lesson, folder)})"


def _link_target(lesson: Lesson, folder: str) -> str:
    return re.sub(r"[^\w./-]", lambda match: quote(match[0], errors="replace"), folder + lesson.file_name)
