"""Read the opening of a text: its front matter, fields, title line, byline and date line."""

import re

from pathfinder.core import dates
from pathfinder.documents.formats import metadata
from pathfinder.documents.head import fields, front_matter, rfc, statuses
from pathfinder.documents.head.fields import Head

_HEAD_LENGTH = 20_000
_MOST_PARAGRAPHS = 12
_TITLE_LENGTH = 160
_PROSE_LENGTH = 200

# `Date: x`, `:Date: x`, `#+DATE: x`, `- **Date:** x` and `| Date | x |`.
_FIELD = re.compile(
    r"(?:[-*] +|:|#\+)?[*_]{0,2}(?P<name>[^\W\d][\w ()-]{0,30}?)[*_]{0,2} ?[:：][*_]{0,2}"
    r"(?:\s+(?P<value>.*))?|"
    r"\| *[*_]{0,2}(?P<cell>[^\W\d][\w ()-]{0,30}?)[*_:]{0,3} *\|(?P<next_cell>[^|]*)\|"
)
_RULE = re.compile(r"([=*#~^+_-])\1{2,}")
_MARKED_HEADING = re.compile(r"(?:#{1,6}|={1,6}|%) +(.+?)(?: +[#=]+)?(?: *\{#[^{}]*\})?")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
# Badges, pictures, tags, labels, directives and imports, which may stand above a title.
_DECORATION = re.compile(r"\[?!\[|<[a-z/!]|\.\.(?: |$)|\([\w-]+\)=|import .* from |\{[%{]|:\w[\w-]*:$|\[\[")
_BYLINE = re.compile(r"(?:(?:written|posted) )?by:? +(.+)", re.I)
_BYLINE_DATE = re.compile(r"(?: on |, *| *[|·•–—] *| - )(?=\d|[A-Z][a-z]+\.? \d)")
_NAME = re.compile(r"(?:[^\W\d_a-z][\w.'’-]*(?: (?:van|von|de|der|den|da|la|di))* ?){2,4}")
_DATE_LINE = re.compile(
    r"(?:(?:published|posted|issued|dated?)(?: on)?:? +)?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?(.+)",
    re.I,
)
# In minutes and logs, each day has a section.
_DAY_HEADING = re.compile(
    r"[\d./-]+|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* \d\d?(?:, \d{4})?"
)
_MONTH_AND_YEAR = re.compile(r"[A-Z][a-z]{2,8},? \d{4}")


def read_head(text: str) -> Head:
    """Return what a text says about itself before its prose begins."""
    stated, body = front_matter.split(text[:_HEAD_LENGTH])
    paragraphs = _paragraphs(body)
    head = fields.interpret(stated).filled_from(rfc.read_head(paragraphs))
    opening = _before_prose(paragraphs)
    head = head.filled_from(fields.interpret(_fields_in(opening)))
    head = head.filled_from(Head(title=_title(paragraphs), status=_status(paragraphs)))
    for paragraph in opening:
        for line in paragraph if len(paragraph) <= 4 else []:
            head = head.filled_from(read_credit(fields.plain(line).strip("_% ")))
    return head


def read_credit(line: str) -> Head:
    """Read a line that is only a byline, a date, or both. Any other line gives an empty head."""
    byline = _BYLINE.fullmatch(line)
    if not byline:
        return Head(published=_whole_date(line))
    people, *rest = _BYLINE_DATE.split(byline[1], maxsplit=1)
    names = metadata.clean_authors(fields.names_in(people.rstrip(".")))
    if not all(_NAME.fullmatch(name) for name in names):
        return Head()
    return Head(authors=names, published=dates.find_date(rest[0]) if rest else "")


def _whole_date(line: str) -> str:
    match = _DATE_LINE.fullmatch(line.strip("(). "))
    if match and (dates.parse(match[1]) or _MONTH_AND_YEAR.fullmatch(match[1])):
        return dates.find_date(match[1])
    return ""


def _paragraphs(body: str) -> list[list[str]]:
    """Split the first paragraphs into lines, leaving out comments and decoration."""
    paragraphs: list[list[str]] = []
    for paragraph in re.split(r"\n\s*\n", _COMMENT.sub("", body)):
        if len(paragraphs) == _MOST_PARAGRAPHS:
            break
        lines = [line.rstrip() for line in paragraph.split("\n") if line.strip()]
        if lines and not _DECORATION.match(lines[0].strip()):
            paragraphs.append(lines)
    return paragraphs


def _heading(paragraph: list[str]) -> str:
    """Return the words of the heading that a paragraph starts with, or ""."""
    if marked := _MARKED_HEADING.fullmatch(paragraph[0]):
        return fields.plain(marked[1])
    lines = paragraph[1:] if _RULE.fullmatch(paragraph[0]) else paragraph
    if len(lines) > 1 and _RULE.fullmatch(lines[1]):
        return fields.plain(lines[0])
    return ""


def _before_prose(paragraphs: list[list[str]]) -> list[list[str]]:
    """Return the paragraphs above the first section, code block or real paragraph."""
    for index, paragraph in enumerate(paragraphs):
        text = " ".join(paragraph)
        has_fields = any(_FIELD.fullmatch(line) for line in paragraph[:3])
        is_sentence = text.endswith((".", ":", "。")) and len(text.split()) > 8
        is_prose = not has_fields and (len(text) > _PROSE_LENGTH or is_sentence)
        heading = _heading(paragraph)
        is_section = heading and (metadata.is_section_name(heading) or any(map(_heading, paragraphs[:index])))
        if is_section or text.startswith("```") or (is_prose and not heading):
            return paragraphs[:index]
    return paragraphs


def _fields_in(paragraphs: list[list[str]]) -> fields.Fields:
    """Collect the first value of each field. An indented line continues the one above it."""
    found: dict[str, list[str]] = {}
    for paragraph in paragraphs:
        values: list[str] = []
        for line in paragraph:
            if match := _FIELD.fullmatch(line):
                values = [match["value"] or match["next_cell"] or ""]
                found.setdefault(fields.field_name(match["name"] or match["cell"]), values)
            elif values and line[0].isspace():
                values[0] += f" {line.strip()}"
            else:
                values = []
    return found


def _title(paragraphs: list[list[str]]) -> str:
    """Return the heading that opens the text, or a first line that stands alone and is no sentence."""
    for paragraph in paragraphs[:3]:
        line = fields.plain(paragraph[0])
        if heading := _heading(paragraph):
            is_section = metadata.is_section_name(heading) or _DAY_HEADING.fullmatch(heading)
            return "" if is_section else heading
        match = _FIELD.fullmatch(paragraph[0])
        is_field = match and fields.field_name(match["name"] or match["cell"]) in fields.KNOWN_NAMES
        is_head = is_field or (match and len(paragraph) > 1) or read_credit(line) != Head()
        if is_head or statuses.from_notice(line.strip("> ")) or paragraph[0].startswith(">"):
            continue
        stands_alone = all(_is_credit(other) for other in paragraph[1:])
        if stands_alone and len(paragraphs) > 1 and _could_be_title(line):
            return line
        return ""
    return ""


def _is_credit(line: str) -> bool:
    return bool(_FIELD.fullmatch(line)) or read_credit(fields.plain(line)) != Head()


def _could_be_title(line: str) -> bool:
    if len(line) > _TITLE_LENGTH or metadata.is_section_name(line):
        return False
    starts_well = line[:1].isalnum() and not line[0].islower() and re.search(r"[^\W\d]{2}", line)
    return bool(starts_well) and not line.endswith((".", ",", ":", ";", "。")) and "://" not in line


def _status(paragraphs: list[list[str]]) -> str:
    """Return the status in a notice near the top, or in a section named "Status"."""
    for index, paragraph in enumerate(paragraphs):
        text = fields.plain(" ".join(line.lstrip("> ") for line in paragraph)).removeprefix("[!")
        if index < 4 and not _heading(paragraph) and (status := statuses.from_notice(text)):
            return status
        if _heading(paragraph).lower() == "status":
            below = [line for lines in paragraphs[index : index + 2] for line in lines]
            words = [line for line in below if not _RULE.fullmatch(line)][1:2]
            return statuses.from_field(fields.plain("".join(words)))
    return ""
