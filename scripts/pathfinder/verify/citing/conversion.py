"""A file of any readable format as Markdown that keeps its links, so that one parser finds its citations."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import counted, markdown_text
from pathfinder.documents import reader
from pathfinder.documents.blocks import TABLE_KINDS, Block, strip_invisible
from pathfinder.documents.errors import ReaderError
from pathfinder.documents.formats import detection, isolation, tables
from pathfinder.documents.formats.extraction import Hyperlink, RawDocument
from pathfinder.documents.limits import MAX_BYTES
from pathfinder.documents.snapshot import Snapshot

_MARKDOWN_FORMATS = ("markdown", "mdx", "text")
_ENTRY_START = r"\[\d{1,4}\] |\d{1,4}\. "
# The links are put in before the text is escaped, between characters that escaping leaves alone.
_OPEN, _CLOSE = "\ue010", "\ue011"
_MARKED_LINK = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}(\\d+){_CLOSE}")
_CONTEXT_LENGTHS = (24, 8, 0)


class Converted(NamedTuple):
    """A document's Markdown, and a sentence for each part of it that was not read."""

    markdown: str
    unread: list[str]


def read_as_markdown(path: Path, name: str) -> Converted:
    """Read the file that the user called `name`. Nothing that it embeds or links to is opened."""
    if not path.is_file():
        raise Refusal(f'There is no file "{name}". Give the path of a document, or save the page first.')
    data = reader.decompress(files.read_bytes(path, MAX_BYTES), name)
    document = RawDocument(data, name)
    detected = detection.detect(path.name, "", data[:2048])
    if detected and detected.name in _MARKDOWN_FORMATS:
        text = strip_invisible(document.text())
        if detected.name == "text":
            text = re.sub(r"(?m)^[ \t]+", "", text)  # indentation would make code of a paragraph
        return Converted(re.sub(r"(?m)^[•●] ?", "- ", text), [])
    if detected and detected.name == "latex":
        data = _with_bibliography_keys(document.text()).encode()
    snapshot = reader.read_bytes(data, name, name=path.name, fingerprint=False)
    try:
        hyperlinks = isolation.extract("pathfinder.documents.formats.hyperlinks", document).hyperlinks
    except ReaderError as error:
        raise Refusal(f"The links of {name} can't be read: {error}. Export it again.") from error
    places = _place(hyperlinks, snapshot.text)
    unread = list(snapshot.unread)
    if unplaced := len(hyperlinks) - len(places):
        unread.append(f"{counted(unplaced, 'link')} in it could not be tied to any words.")
    markdown = _MARKED_LINK.sub(
        lambda link: f"[{link[1]}]({_target(hyperlinks[int(link[2])])})", _write_blocks(snapshot, places)
    )
    return Converted(markdown, unread)


def _with_bibliography_keys(latex: str) -> str:
    """Make a reference list of a LaTeX bibliography, with the keys that typesetting would hide."""
    latex = re.sub(r"\\begin\{thebibliography\}\{[^{}]*\}", r"\\section{References}", latex)
    return re.sub(r"\\bibitem(?:\[[^\]]*\])?\{([^{}]*)\}", r"\n\n{[}\1{]} ", latex)


def _target(hyperlink: Hyperlink) -> str:
    target = hyperlink.target.strip()
    if target.startswith("https://www.google.com/url?"):  # how Google Docs exports every link
        target = parse_qs(urlsplit(target).query).get("q", [target])[0]
    return re.sub(r"([()])", r"\\\1", quote(target, safe="%/:?=&#@+,;$!*~'()[]", errors="replace"))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def _place(hyperlinks: Sequence[Hyperlink], text: str) -> list[tuple[int, int, int]]:
    """Find each hyperlink by its letters and digits. Return its start and end in the text, and its index."""
    offsets = [offset for offset, character in enumerate(text) for _ in _letters(character)]
    letters = "".join(map(_letters, text))
    places, position = [], 0
    for number, hyperlink in enumerate(hyperlinks):
        label, before = _letters(hyperlink.label), _letters(hyperlink.before)
        for length in _CONTEXT_LENGTHS:
            context = before[-length:] if length else ""
            if len(context + label) < 4:
                continue
            found = letters.find(context + label, max(0, position - len(context)))
            if found < 0 and length == _CONTEXT_LENGTHS[0]:
                found = letters.find(context + label)  # notes and columns are read in another order
            if found >= 0:
                position = found + len(context + label)
                end = offsets[position - 1] + 1
                places.append((offsets[position - len(label)] if label else end, end, number))
                break
    return sorted(places)


def _write_blocks(snapshot: Snapshot, places: list[tuple[int, int, int]]) -> str:
    pieces = []
    waiting = places[::-1]
    for index, block in enumerate(snapshot.blocks):
        text, position = "", block.start
        while waiting and waiting[-1][0] < block.end:
            start, end, number = waiting.pop()
            if start >= position:
                end = min(end, block.end)
                if snapshot.text[start - 1 : start] + snapshot.text[end : end + 1] == "[]":
                    start, end = start - 1, end + 1
                text += _own(snapshot.text[position:start])
                text += f"{_OPEN}{_own(snapshot.text[start:end])}{_CLOSE}{number}{_CLOSE}"
                position = end
        text += _own(snapshot.text[position : block.end])
        if _is_wrapped_superscript(snapshot, index):
            pieces.append(f"^({text})")
        # A list of works cited can look like a menu.
        elif not block.boilerplate or block.kind == "heading" or re.match(_ENTRY_START, text):
            pieces.append(_write_block(block, text, snapshot.text[block.start : block.end]))
    return "".join(pieces).strip()


def _is_wrapped_superscript(snapshot: Snapshot, index: int) -> bool:
    """Tell whether a block is a number that printing put on the line after its sentence, not a page's."""
    around = snapshot.blocks[max(0, index - 1) : index + 2]
    if len(around) < 3 or not snapshot.has_pages or around[0].page != around[2].page:
        return False
    before, block, _ = around
    is_number = re.fullmatch(r"[1-9]\d{0,2}", snapshot.text[block.start : block.end])
    return bool(is_number) and not block.boilerplate and snapshot.text[before.end - 1] in '.!?"”'


def _own(text: str) -> str:
    return text.replace(_OPEN, "").replace(_CLOSE, "")


def _write_block(block: Block, text: str, unmarked: str) -> str:
    """Write one block as Markdown, after the line breaks that part it from the last."""
    if block.kind == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", unmarked))])
        return f"\n\n{fence}\n{_own(unmarked)}\n{fence}"
    if block.kind == "heading":
        return f"\n\n{'#' * min(max(block.level, 1), 6)} {markdown_text(text)}"
    if block.kind in TABLE_KINDS:
        cells = [markdown_text(cell) for cell in tables.cells(text)]
        row = f"\n| {' | '.join(cells)} |"
        if block.row > 1:
            return row
        rule = "\n" + "|---" * len(cells) + "|"
        return f"\n{row}{rule}" if block.kind == "head" else f"\n\n{'| ' * len(cells)}|{rule}{row}"
    # A printed list of references arrives as one paragraph.
    parts = re.split(rf"\n(?={_ENTRY_START})", text) if re.match(_ENTRY_START, text) else [text]
    return "".join("\n\n" + re.sub(r"\A[•●] ", "- ", markdown_text(part)) for part in parts)
