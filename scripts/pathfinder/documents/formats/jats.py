"""Read a journal article in JATS. Its tables and formulas are HTML's own, so the rest is turned into HTML."""

from html import escape
from xml.etree.ElementTree import Element

from pathfinder.core.dates import find_date
from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.errors import Damaged
from pathfinder.documents.formats import metadata, xml_tree
from pathfinder.documents.formats.extraction import UNREAD_FORMULA, Extract, RawDocument
from pathfinder.documents.formats.html.fragments import read_fragment
from pathfinder.documents.formats.xml_tree import text_of
from pathfinder.documents.identity import doi_key

_SAME_IN_HTML = "p sup sub table thead tbody tfoot tr th td"
_BLOCKS = (
    "sec abstract trans-abstract body back ack app fig table-wrap table-wrap-foot caption boxed-text "
    "disp-quote disp-formula def-item fn ref kwd-group supplementary-material statement verse-line"
)
_HTML_TAGS = {"list": "ul", "list-item": "li", "strike": "s", "preformat": "pre", "code": "pre"}
_HTML_TAGS |= {name: name for name in _SAME_IN_HTML.split()} | dict.fromkeys(_BLOCKS.split(), "div")
_UNSEEN = ("object-id", "alt-text", "long-desc")
# Their parts are stored with nothing between them.
_SPACED = ("element-citation", "nlm-citation", "person-group", "name", "kwd-group", "def-item")


def extract(document: RawDocument) -> Extract:
    """Read the abstract, the body and the back matter, with the title, authors, date and DOI."""
    root = xml_tree.parse(document.data.lstrip())
    article = next(root.iter("article"), None)
    if article is None:
        raise Damaged("it is not a JATS article")
    about = next(article.iter("article-meta"), Element("missing"))
    title = metadata.clean_label(text_of(about.find("title-group/article-title")))
    parts = [*about.findall("abstract"), *(part for part in article if part.tag != "front")]
    blocks = read_fragment("".join(_to_html(part, 1) for part in parts))
    doi = doi_key(text_of(about.find("article-id[@pub-id-type='doi']")))
    authors = [each for each in about.iter("contrib") if each.get("contrib-type", "author") == "author"]
    has_pictured_formulas = any(UNREAD_FORMULA in block.text for block in blocks)
    return Extract(
        blocks=[ExtractedBlock(title, "heading", 1), *blocks],
        title=title,
        authors=metadata.clean_authors(map(_name, authors)),
        published=_published(about),
        site=metadata.clean_label(text_of(article.find("front//journal-title"))),
        identifiers=(doi,) if doi else (),
        abstract_only=article.find("body") is None,
        unread=(f"Formulas that are pictures stand as {UNREAD_FORMULA}.",) if has_pictured_formulas else (),
    )


def _name(contributor: Element) -> str:
    name = f"{text_of(contributor.find('.//given-names'))} {text_of(contributor.find('.//surname'))}"
    return contributor.findtext("collab") or name.strip() or text_of(contributor.find("string-name"))


def _published(about: Element) -> str:
    """Return the most exact date of publication, and of several the earliest."""
    dates = []
    for date in about.findall("pub-date"):
        if date.get("pub-type") not in ("pmc-release", "nihms-submitted"):
            parts = [text_of(date.find(name)) for name in ("year", "month", "day")]
            written = "-".join(part.zfill(2) for part in parts if part.isdecimal())
            dates.append(find_date(written) or parts[0])
    return min(dates, key=lambda date: (-len(date), date), default="")


def _to_html(element: Element, depth: int, parent: str = "") -> str:
    tag = element.tag
    if tag in _UNSEEN:
        return ""
    if tag == "break":
        return "<br>"
    if tag in ("inline-formula", "disp-formula") and (formula := _formula(element)):
        return formula if tag == "inline-formula" else f"<div>{formula}</div>"
    pieces = [escape(element.text or "")]
    inner_depth = depth + (tag in ("sec", "abstract", "body", "back"))
    for child in element:
        pieces += [_to_html(child, inner_depth, tag), escape(child.tail or "")]
    content = (" " if tag in _SPACED else "").join(pieces)
    if tag == "label":
        numbers_an_entry = parent in ("fn", "ref") and content.isdecimal()
        return f"{content}. " if numbers_an_entry else f"{content} "
    if tag == "p" and parent == "fn":  # a note stays on one line with its label
        return f"{content} "
    name = _HTML_TAGS.get(tag)
    if tag == "title":
        name = "p" if parent == "caption" else f"h{min(max(depth, 2), 6)}"
    if element.get("ref-type") == "fn" and parent != "sup" and element.find("sup") is None:
        name = "sup"
    if tag == "list" and element.get("list-type") == "order":
        name = "ol"
    spans = "".join(f' {key}="{escape(value)}"' for key, value in element.items() if key.endswith("span"))
    return f"<{name}{spans}>{content}</{name}>" if name else content


def _formula(element: Element) -> str:
    """Return the best of a formula's forms, or "" if it is plain text."""
    if (math := element.find(".//math")) is not None:
        return _mathml(math)
    if tex := text_of(element.find(".//tex-math")):
        return escape(tex.rpartition("\\begin{document}")[2].removesuffix("\\end{document}").strip("$ "))
    return "" if text_of(element) != text_of(element.find("label")) else UNREAD_FORMULA


def _mathml(element: Element) -> str:
    return f"<{element.tag}>{escape(element.text or '')}{''.join(map(_mathml, element))}</{element.tag}>"
