"""The links of a document, each with its words and the words before them. A snapshot's text has no links."""

import ctypes
import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pathfinder.documents.formats.extraction import RawDocument
from pathfinder.documents.limits import MAX_BYTES

_CONTEXT = 60
_UNSEEN = ("script", "style", "template", "noscript", "title")
_FIELD = re.compile(r'HYPERLINK\s+"([^"]+)"')
_RST_LINK = re.compile(r"`([^`<]+?)\s*<([^<>`]+)>`__?|`([^`]+)`_|\b([\w.-]+?)_\b")
_RST_TARGET = re.compile(r"(?m)^\.\. _`?([^:`\n]+)`?:\s+(\S+)")
_TEXT_PARTS = re.compile(r"word/(?:document|footnotes|endnotes)\.xml|ppt/slides/[^/]+\.xml|content\.xml")


class Anchor(NamedTuple):
    """One link: the text that leads up to it, its own words, and where it goes."""

    before: str
    label: str
    target: str


def find_anchors(document: RawDocument, format_name: str) -> list[Anchor]:
    """List, in reading order, the links of a document that its format's reader has accepted."""
    if format_name == "pdf":
        return _in_pdf(document.data)
    if format_name == "html":
        return _anchors(_html_runs(document.text(is_html=True)))
    if format_name == "rst":
        return _anchors(_rst_runs(document.text()))
    if zipfile.is_zipfile(io.BytesIO(document.data)):
        return _anchors(_archive_runs(document))
    return []


def _anchors(runs: Iterable[tuple[str, str]]) -> list[Anchor]:
    """Turn runs of text, each with its link's target or "", into anchors."""
    anchors: list[Anchor] = []
    before = previous_target = ""
    for text, target in runs:
        if target and target == previous_target:
            anchors[-1] = anchors[-1]._replace(label=anchors[-1].label + text)
        elif target:
            anchors.append(Anchor(before, text, target))
        before, previous_target = (before + text)[-_CONTEXT:], target
    return [anchor for anchor in anchors if not anchor.target.startswith(("#", "mailto:", "javascript:"))]


def _html_runs(markup: str) -> Iterator[tuple[str, str]]:
    from selectolax.lexbor import LexborHTMLParser

    body = LexborHTMLParser(markup).body
    stack = [(body, "")] if body else []
    while stack:
        node, target = stack.pop()
        if node.is_text_node:
            yield node.text_content or "", target
        elif node.is_element_node and node.tag not in _UNSEEN:
            if node.tag == "a" and (target := node.attributes.get("href") or ""):
                yield "", target
            stack += [(child, target) for child in reversed(list(node.iter(include_text=True)))]


def _rst_runs(text: str) -> Iterator[tuple[str, str]]:
    targets = {name.casefold(): target for name, target in _RST_TARGET.findall(text)}
    position = 0
    for link in _RST_LINK.finditer(text):
        label = link[1] or link[3] or link[4]
        yield text[position : link.start()], ""
        yield label, link[2] or targets.get(" ".join(label.casefold().split()), "")
        position = link.end()


def _archive_runs(document: RawDocument) -> Iterator[tuple[str, str]]:
    """Yield the runs of a Word, PowerPoint, OpenDocument or EPUB file."""
    from pathfinder.documents.formats import xml_tree

    with zipfile.ZipFile(io.BytesIO(document.data)) as archive:

        def read(name: str) -> bytes:
            with archive.open(name) as part:
                return part.read(MAX_BYTES)

        names = archive.namelist()
        for name in sorted(names, key=lambda name: (len(name), name)):
            if name.endswith((".xhtml", ".html")):
                yield from _html_runs(RawDocument(read(name), name).text(is_html=True))
            elif _TEXT_PARTS.fullmatch(name):
                folder, file = posixpath.split(name)
                listing = f"{folder}/_rels/{file}.rels"
                related = xml_tree.parse(read(listing)) if listing in names else ()
                targets = {each.get("Id", ""): each.get("Target", "") for each in related}
                yield from _OfficeText(targets).runs(xml_tree.parse(read(name)), "")


class _OfficeText:
    """Walks the XML of an office file. Word writes a link as an element, or as a field between two marks."""

    def __init__(self, targets: dict[str, str]) -> None:
        self._targets = targets
        self._instruction = ""

    def runs(self, element: Any, target: str) -> Iterator[tuple[str, str]]:
        if element.tag in ("del", "Fallback"):
            return
        if element.tag == "instrText":
            self._instruction += element.text or ""
            return
        if element.tag == "fldChar" and element.get("fldCharType") != "separate":
            self._instruction = ""
        link = element.find("rPr/hlinkClick") if element.tag == "r" else element
        if link is not None and link.tag in ("hyperlink", "hlinkClick", "a"):
            target = link.get("href") or self._targets.get(link.get("id", ""), "")
        if field := _FIELD.search(element.get("instr") or self._instruction):
            target = field[1]
        if element.text:
            yield element.text, target
        for child in element:
            yield from self.runs(child, target)
            if child.tail:
                yield child.tail, target


def _in_pdf(data: bytes) -> list[Anchor]:
    import pypdfium2

    from pathfinder.documents.formats.pdf.document import PDFIUM_LOCK

    with PDFIUM_LOCK, pypdfium2.PdfDocument(data) as pdf:
        return _anchors(run for page in pdf for run in _pdf_runs(pdf, page))


def _pdf_runs(pdf: Any, page: Any) -> Iterator[tuple[str, str]]:
    """Yield each character of a page, with the target of the link whose box it is in."""
    import pypdfium2.raw as pdfium

    boxes = list(_link_boxes(pdf, page))
    characters = page.get_textpage()
    for index in range(characters.count_chars() if boxes else 0):
        code = pdfium.FPDFText_GetUnicode(characters.raw, index)
        if 32 < code < 0x110000:
            left, bottom, right, top = characters.get_charbox(index)
            x, y = (left + right) / 2, (bottom + top) / 2
            inside = (url for box, url in boxes if box.left <= x <= box.right and box.bottom <= y <= box.top)
            yield chr(code), next(inside, "")


def _link_boxes(pdf: Any, page: Any) -> Iterator[tuple[Any, str]]:
    import pypdfium2.raw as pdfium

    position, link = ctypes.c_int(0), pdfium.FPDF_LINK()
    while pdfium.FPDFLink_Enumerate(page.raw, position, link):
        box, address = pdfium.FS_RECTF(), ctypes.create_string_buffer(4096)
        pdfium.FPDFAction_GetURIPath(pdf.raw, pdfium.FPDFLink_GetAction(link), address, len(address))
        if address.value and pdfium.FPDFLink_GetAnnotRect(link, box):
            box.bottom, box.top = sorted((box.bottom, box.top))
            yield box, address.value.decode(errors="replace")
