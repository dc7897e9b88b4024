"""The links of a document, each with its words and the words before them. A snapshot's text has no links."""

import ctypes
import email.policy
import io
import json
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any
from xml.etree.ElementTree import Element

from pathfinder.core.addresses import is_web
from pathfinder.documents.formats import detection, xml_tree
from pathfinder.documents.formats.archive import Archive
from pathfinder.documents.formats.extraction import Extract, Hyperlink, RawDocument

_CONTEXT = 60
_UNSEEN = ("script", "style", "template", "noscript", "title")
_FIELD = re.compile(r'HYPERLINK\s+"([^"]+)"')
_RST_LINK = re.compile(r"`([^`<]+?)\s*<([^<>`]+)>`__?|`([^`]+)`_|\b([\w.-]+?)_\b")
_RST_TARGET = re.compile(r"(?m)^\.\. _`?([^:`\n]+)`?:\s+(\S+)")
_LATEX_LINK = re.compile(r"\\href\{(?P<target>[^{}]+)\}\{(?P<label>[^{}]*)\}")
_MARKDOWN_LINK = re.compile(r"(?<!!)\[(?P<label>[^\[\]]*)\]\((?P<target>(?:[^()\s]|\([^()\s]*\))+)\)")
_RTF_LINK = re.compile(r'(?s)HYPERLINK\s+"(?P<target>[^"]+)".{0,500}?\\fldrslt(?P<label>[^}]*)')
_RTF_CONTROL = re.compile(r"\\(?:[a-z]+-?\d* ?|'..)|[{}]")
_TEXT_PARTS = re.compile(r"word/(?:document|footnotes|endnotes)\.xml|ppt/slides/[^/]+\.xml|content\.xml")


def extract(document: RawDocument) -> Extract:
    """Give the `hyperlinks`, in reading order, of a document that its format's reader has accepted."""
    return Extract(blocks=[], hyperlinks=tuple(_hyperlinks(_runs(document))))


def _runs(document: RawDocument) -> Iterable[tuple[str, str]]:
    """Return the text in runs, each with the target of the link that it is in, or with ""."""
    if zipfile.is_zipfile(io.BytesIO(document.data)):
        return _archive_runs(document)
    name = detection.choose(PurePath(document.address).name, "", document.data).name
    if name == "pdf":
        return _pdf_runs(document.data)
    if name == "html":
        return _html_runs(document.text(is_html=True))
    if name == "rst":
        return _rst_runs(document.text())
    if name == "latex":
        return _marked_runs(document.text(), _LATEX_LINK)
    if name == "rtf":
        runs = _marked_runs(document.data.decode("latin-1"), _RTF_LINK)
        return ((_RTF_CONTROL.sub("", text), target) for text, target in runs)
    if name == "notebook":
        cells = json.loads(document.text()).get("cells", ())
        return _marked_runs("\n".join("".join(cell.get("source", ())) for cell in cells), _MARKDOWN_LINK)
    if name == "jats":
        return _jats_runs(xml_tree.parse(document.data.lstrip()), "")
    if name == "mail":
        body = email.message_from_bytes(document.data, policy=email.policy.default).get_body(("html",))
        return _html_runs(body.get_content()) if body else ()
    return ()


def _marked_runs(text: str, link_pattern: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    position = 0
    for link in link_pattern.finditer(text):
        yield text[position : link.start()], ""
        yield link["label"], link["target"]
        position = link.end()


def _hyperlinks(runs: Iterable[tuple[str, str]]) -> list[Hyperlink]:
    """Join the runs of each link, and leave out the links that lead to no source."""
    hyperlinks: list[Hyperlink] = []
    before = previous_target = ""
    for text, target in runs:
        if target and target == previous_target:
            hyperlinks[-1] = hyperlinks[-1]._replace(label=hyperlinks[-1].label + text)
        elif target:
            hyperlinks.append(Hyperlink(before, text, target))
        before, previous_target = (before + text)[-_CONTEXT:], target
    return [each for each in hyperlinks if not each.target.startswith(("#", "mailto:", "javascript:"))]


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


def _jats_runs(element: Element, target: str) -> Iterator[tuple[str, str]]:
    if element.tag == "front":  # only the abstracts there are read, and not the licence, for example
        for abstract in element.iterfind("article-meta/abstract"):
            yield from _jats_runs(abstract, "")
        return
    if element.tag in ("ext-link", "uri") and is_web(element.get("href", "")):
        target = element.get("href", "")
    yield element.text or "", target
    for child in element:
        yield from _jats_runs(child, target)
        yield child.tail or "", target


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
    archive = Archive(document.data)
    names = zipfile.ZipFile(io.BytesIO(document.data)).namelist()
    for name in sorted(names, key=lambda name: (len(name), name)):
        if name.endswith((".xhtml", ".html")):
            runs = _html_runs(RawDocument(archive.read(name), name).text(is_html=True))
            # A book's other links lead to its own chapters.
            yield from ((text, target if is_web(target) else "") for text, target in runs)
        elif _TEXT_PARTS.fullmatch(name):
            folder, file = posixpath.split(name)
            related = archive.optional_xml(f"{folder}/_rels/{file}.rels")
            outside = (each for each in related if each.get("TargetMode") == "External")
            targets = {each.get("Id", ""): each.get("Target", "") for each in outside}
            yield from _OfficeText(targets).runs(archive.xml(name), "")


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
            target = link.get("href") or self._targets.get(link.get("r:id", ""), "")
        if field := _FIELD.search(element.get("instr") or self._instruction):
            target = field[1]
        if element.text:
            yield element.text, target
        for child in element:
            yield from self.runs(child, target)
            if child.tail:
                yield child.tail, target


def _pdf_runs(data: bytes) -> Iterator[tuple[str, str]]:
    import pypdfium2

    with pypdfium2.PdfDocument(data) as pdf:
        for page in pdf:
            yield from _page_runs(pdf, page)


def _page_runs(pdf: Any, page: Any) -> Iterator[tuple[str, str]]:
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
