"""Read reStructuredText's blocks. No directive is run, so nothing is included or fetched."""

import csv
import re
from collections.abc import Iterator

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import tables
from pathfinder.documents.formats.extraction import Extract, RawDocument, name_parts
from pathfinder.documents.formats.rst import layout
from pathfinder.documents.formats.rst.inline import InlineRenderer
from pathfinder.documents.formats.rst.layout import BULLET, FIELD, Lines
from pathfinder.documents.formats.text import links_in, visible_text

_RULE = re.compile(r"([!-/:-@\[-`{-~])\1+")
_DIRECTIVE = re.compile(r"\.\. +([\w.:+-]+?) ?::(?: +|\Z)")
_NOTE = re.compile(r"\.\. +\[([^\]\s]+)\](?: +|\Z)")
_DEFINITION = re.compile(r"\.\. +(?:\[(#[\w.-]+|\d+)\]|_`?([^:`\n]+)`?:|\|([^|\n]+)\| +(\w+):: *(.*))")
_CODE = "code code-block sourcecode doctest testcode testoutput math productionlist parsed-literal"
_UNSEEN = (
    "contents toctree index highlight meta module currentmodule default-role role sectnum raw image "
    "testsetup testcleanup tabularcolumns todo target-notes default-domain program"
)
_INCLUDES = ("include", "literalinclude")
_NO_LABEL = ("figure", "only", "container", "rst-class", "glossary", "epigraph", "pull-quote", "hlist")
_LABELS = {
    "versionadded": "Added in version {}",
    "versionchanged": "Changed in version {}",
    "versionremoved": "Removed in version {}",
    "deprecated": "Deprecated since version {}",
    "superseded": "Superseded by {}",
}
_ADMONITIONS = "attention caution danger error hint important note tip warning seealso withdrawn rejected"

Blocks = Iterator[ExtractedBlock]


def extract(document: RawDocument) -> Extract:
    """Read a document's headings, paragraphs, lists, code and tables, leaving out its comments."""
    text = visible_text(document)
    reader = _Reader(_inline_renderer(text))
    blocks = list(reader.blocks(Lines([line.rstrip() for line in text.expandtabs().split("\n")], 1)))
    unread = name_parts("Included files are not followed", reader.included)
    return Extract(blocks=blocks, links=links_in(text), unread=unread)


def render_quote(quote: str) -> str:
    """Return what a quotation copied from the file, markup and all, shows."""
    targets = set(re.findall(r"([\w.-]+)_\b", quote.lower()))
    quote = re.sub(r"\A\s*(?:[-*+]|#\.) +(?!\d)", "", quote)
    return InlineRenderer({}, {}, targets).render(re.sub(r"::\s*\Z", ":", quote))


def _inline_renderer(text: str) -> InlineRenderer:
    """Collect the notes, link targets and substitutions that a document defines."""
    definitions = _DEFINITION.findall(text)
    labels = [label for label, *_ in definitions if label]
    free_numbers = (str(number) for number in range(1, len(labels) + 1) if str(number) not in labels)
    notes = {label: next(free_numbers, "") for label in labels if label.startswith("#")}
    targets = {target.lower() for _, target, *_ in definitions if target}
    plain = InlineRenderer({}, notes, targets)
    substitutions = {}
    for _, _, name, directive, value in definitions:
        if directive == "replace":
            substitutions[name.lower()] = plain.render(value[:300])
        elif directive == "unicode" and (code := re.match(r"(?:0x|U\+|\\u|x)([\da-fA-F]{2,5})\b", value)):
            substitutions[name.lower()] = chr(int(code[1], 16))
        elif directive == "image":
            substitutions[name.lower()] = ""
    # A section's title is a target too.
    targets.update(title.lower() for title in re.findall(r"\n(\w+)\n[-=~^]{3}", text))
    return InlineRenderer(substitutions, notes, targets)


class _Reader:
    """Reads one document. Each method that takes `start` returns the index after what it read."""

    def __init__(self, inline: InlineRenderer) -> None:
        self.included: list[str] = []
        self._inline = inline
        self._levels: dict[str, int] = {}  # by the style of a heading's rules, in the order of first use

    def blocks(self, lines: Lines) -> list[ExtractedBlock]:
        """Return the blocks of some lines."""
        found: list[ExtractedBlock] = []
        index = 0
        number = 0
        while index < len(lines.texts):
            text = lines.texts[index]
            if not text:
                index += 1
            elif bullet := self._bullet(lines, index):
                number = _item_number(bullet, number)
                item = layout.hanging(lines, index, bullet.end())
                marker = (bullet["number"] or "•").replace("#", str(number))
                found += _labelled(marker, map(_as_item, self.blocks(item)))
                index += len(item.texts)
            else:
                number = 0
                index = self._read_block(lines, index, found)
        return found

    def _bullet(self, lines: Lines, index: int) -> re.Match[str] | None:
        bullet = BULLET.match(lines.texts[index])
        following = "".join(lines.texts[index + 1 : index + 2])
        # "1. Introduction" may be a heading, and "A. Smith" may open a paragraph.
        if bullet and bullet["number"] and following[:1].strip() and not BULLET.match(following):
            return None
        return bullet

    def _read_block(self, lines: Lines, start: int, found: list[ExtractedBlock]) -> int:
        texts = lines.texts
        text = texts[start]
        if text[0] == " ":
            end = layout.indented_end(texts, start)
            found += self.blocks(Lines(layout.dedent(texts[start:end]), lines.first + start))
        elif text == ".." and not any(texts[start + 1 : start + 2]):
            end = start + 1  # an empty comment, which hides nothing after it
        elif text == ".." or text.startswith((".. ", "__ ")):
            end = layout.indented_end(texts, start + 1)
            found += self._explicit(lines.part(start, end))
        elif text[0] in "+=" and (table_end := layout.table_end(texts, start)):
            end = table_end
            found += self._drawn_table(lines.part(start, end))
        elif field := FIELD.match(text):
            value = layout.hanging(lines, start, field.end())
            end = start + len(value.texts)
            found += _labelled(f"{field[1]}:", iter(self.blocks(value)))
        elif text.startswith(">>>"):
            end = layout.paragraph_end(texts, start)
            found += _code(lines.part(start, end))
        else:
            end = self._heading(lines, start, found) or self._paragraph(lines, start, found)
        return end

    def _heading(self, lines: Lines, start: int, found: list[ExtractedBlock]) -> int | None:
        first, second, third = [*lines.texts[start : start + 3], "", ""][:3]
        if len(first) > 3 and _RULE.fullmatch(first):
            if not second or third[:3] != first[:3]:
                return start + 1  # a rule between paragraphs
            title, style, index = second, first[:2], start + 1
        elif len(second) >= min(len(first), 4) and _RULE.fullmatch(second):
            title, style, index = first, second[0], start
        else:
            return None
        level = self._levels.setdefault(style, len(self._levels) + 1)
        found.append(
            ExtractedBlock(self._inline.render(title.strip()), "heading", level, line=lines.first + index)
        )
        return index + 2

    def _paragraph(self, lines: Lines, start: int, found: list[ExtractedBlock]) -> int:
        texts = lines.texts
        end = layout.paragraph_end(texts, start)
        if end > start + 1 and texts[start + 1][0] == " " and not texts[start].startswith("| "):
            end = start + 1  # a term, with its definition below
        text = "\n".join(texts[start:end])
        if text.startswith("| "):
            text = re.sub(r"(?m)^\|(?: |$)", "", text)
        opens_code = text.endswith("::")
        if opens_code:
            text = text[:-1] if text[-3:-2].strip() else text[:-2]
        found.append(ExtractedBlock(self._inline.render(text), line=lines.first + start))
        if not opens_code:
            return end
        code_end = layout.indented_end(texts, end)
        found += _code(lines.part(end, code_end))
        return code_end

    def _explicit(self, lines: Lines) -> Blocks:
        """Yield what a note or a directive shows. Comments, targets and substitutions show nothing."""
        if note := _NOTE.match(lines.texts[0]):
            content = Lines([lines.texts[0][note.end() :], *layout.dedent(lines.texts[1:])], lines.first)
            yield from _labelled(f"[{self._inline.notes.get(note[1], note[1])}]", iter(self.blocks(content)))
        elif directive := _DIRECTIVE.match(lines.texts[0]):
            body = Lines(layout.dedent(lines.texts[1:]), lines.first + 1)
            yield from self._directive(directive[1].lower(), lines.texts[0][directive.end() :], body)

    def _directive(self, name: str, argument: str, body: Lines) -> Blocks:
        options, content = layout.split_options(body)
        line = body.first - 1
        if name in _INCLUDES or "file" in options or "url" in options:
            self.included.append(options.get("file") or options.get("url") or argument)
        elif name in _CODE.split():
            if name == "math":
                yield ExtractedBlock(argument, "code", line=line)
            yield from _code(content)
        elif name == "raw" and "html" in argument.lower().split():
            from pathfinder.documents.formats.html.fragments import read_fragment

            yield from (
                block._replace(line=content.first) for block in read_fragment("\n".join(content.texts))
            )
        elif name in ("list-table", "csv-table"):
            yield ExtractedBlock(self._inline.render(argument), line=line)
            yield from self._listed_table(name, options, content)
        elif name in _ADMONITIONS.split():
            opening = [] if options else [argument]
            whole = Lines([*opening, *content.texts], content.first - len(opening))
            yield from _labelled(f"{name.capitalize()}:", iter(self.blocks(whole)))
        elif name in _LABELS:
            version, _, words = argument.partition(" ")
            label = _LABELS[name].format(version)
            blocks = self.blocks(Lines([words, *body.texts], line))
            yield from _labelled(f"{label}:", iter(blocks)) if blocks else [ExtractedBlock(label, line=line)]
        elif name not in _UNSEEN.split():
            if name not in _NO_LABEL:
                yield ExtractedBlock(self._inline.render(argument), line=line)
            yield from self.blocks(content)

    def _drawn_table(self, lines: Lines) -> Blocks:
        from pathfinder.documents.formats.rst import grids

        table = grids.parse(lines.texts)
        if table is None:
            yield from _code(lines)
            return
        rows = [[cell._replace(text=self._cell(cell.text)) for cell in row] for row in table.rows]
        blocks = tables.to_blocks(tables.expand_spans(rows), table.header_rows or None)
        for block, offset in zip(blocks, table.offsets, strict=True):
            yield block._replace(line=lines.first + offset)

    def _listed_table(self, name: str, options: dict[str, str], content: Lines) -> Blocks:
        header_rows = tables.span(options.get("header-rows", "0"))
        rows: list[tuple[int, list[str]]] = []
        if name == "list-table":
            for row in layout.list_items(Lines(layout.dedent(content.texts), content.first)):
                items = layout.list_items(Lines(layout.dedent(row.texts), row.first))
                rows.append((row.first, ["\n".join(cell.texts) for cell in items]))
        else:
            if "header" in options:
                rows.append((content.first - 1, next(csv.reader([options["header"]], skipinitialspace=True))))
                header_rows += 1
            delimiter = {"tab": "\t", "space": " "}.get(options.get("delim", ""), options.get("delim") or ",")
            texts = (f"{text}\n" for text in content.texts)
            reader = csv.reader(texts, delimiter=delimiter[0], skipinitialspace=True)
            rows += [(content.first + reader.line_num - 1, cells) for cells in reader if cells]
        grid = [[self._cell(cell) for cell in cells] for _, cells in rows]
        for block, (line, _) in zip(tables.to_blocks(grid, header_rows or None), rows, strict=True):
            yield block._replace(line=line)

    def _cell(self, markup: str) -> str:
        texts = layout.dedent([text.rstrip() for text in markup.split("\n")])
        if len(markup.strip()) < 5:  # a lone dash or star is a value, not an empty list or a rule
            return self._inline.render(markup)
        return " ".join(block.text for block in self.blocks(Lines(texts, 1)))


def _item_number(bullet: re.Match[str], previous: int) -> int:
    digits = (bullet["number"] or "").strip("().")
    return int(digits) if digits.isdecimal() else previous + 1


def _as_item(block: ExtractedBlock) -> ExtractedBlock:
    if block.kind not in ("text", "item"):
        return block
    return block._replace(kind="item", level=block.level + 1)


def _labelled(label: str, blocks: Blocks) -> Blocks:
    """Yield blocks with a bullet or a label before the first, if that one is prose."""
    for block in blocks:
        if label and block.kind in ("text", "item"):
            block = block._replace(text=f"{label} {block.text}")
        label = ""
        yield block


def _code(lines: Lines) -> Blocks:
    text = "\n".join(layout.dedent(lines.texts))
    code = text.lstrip("\n")
    yield ExtractedBlock(code, "code", line=lines.first + len(text) - len(code))
