"""Citations that carry their own address: links, bare addresses, DOIs and arXiv numbers."""

import html
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from pathfinder.core import addresses
from pathfinder.verify.citing.models import Citation, Marker

# Wider than CommonMark, because exports put raw spaces in the address and brackets in the title.
LINK = re.compile(
    r"\[(?P<label>(?:\\.|[^\[\]\n]|\n(?!\s*\n)|\[[^\[\]\n]{0,200}\]){0,600}+)\]"
    r"\((?P<target>(?:\\.|[^()\n]|\([^()\n]{0,300}\)){1,4000}+)\)"
)
_DOI = re.compile(r"(?i)(?:\bdoi:? ?|(?<![\w/.]))(10\.\d{4,9}/(?:[^\s()\[\]\"|*]|\([^\s()]*\))+)")
_ARXIV = re.compile(
    r"(?i)\barxiv(?: preprint)?(?: arxiv)?[: ] ?(?:abs/)?((?:\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(?:v\d+)?)"
)
_LINK_TITLE = re.compile(r"""\s+(?:"[^"]*"|'[^']*')\Z""")
_PATH = re.compile(r"[a-z][\w+.-]*://.*|[^\s:]*[/.][^\s:]*(?::\d[\d-]*)?|[^:]*\.[a-z]{2,4}", re.I)
_LINE_RANGE = re.compile(r"(?:#L|:)(\d{1,7})(?:-L?(\d{1,7}))?\Z")
_ONLY_A_NAME = re.compile(r"(?i)[\W_]*(?:\d{1,4}|sources?|link|ref|출처|来源|(?:https?://|www\.).*|)[\W_]*")
_SITE_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:\+\d+)?")
_OPENS_ASIDE = re.compile(r"(?i)[(（](?:(?:sources?|see(?: also)?|via|cf\.|출처|来源)[:：]? ?)?\Z")
_CLOSES_ASIDE = re.compile(r"[)）]|[,;]? ?\[")
_ENDS_SENTENCE = re.compile(r"[.!?。][\"”’)*]* *\Z")
_ENDS_PARAGRAPH = re.compile(r" *(?:\Z|\n|\||\[)")


def unescape(text: str) -> str:
    """Remove Markdown's backslash escapes."""
    return re.sub(r"\\([^\w\s]|_)", r"\1", text)


def citation_of(target: str, label: str = "", description: str = "") -> Citation | None:
    """Return the citation that a link's target makes, or None if it leads to no source."""
    target = unescape(_LINK_TITLE.sub("", target.strip())).strip("<>")
    target = re.sub(r"&(?:amp|#\d+);", lambda match: html.unescape(match[0]), target)
    if target.lower().startswith("doi:"):
        target = f"https://doi.org/{target[4:]}"
    elif target.startswith("www."):
        target = f"https://{target}"
    address, _, fragment = target.partition("#")
    if addresses.is_web(address):
        address = address.strip().replace(" ", "%20")
        names_doi = re.match(r"(?i)https?://(?:dx\.|www\.)?doi\.org/(10\.[^?]+)", address)
        doi = unquote(names_doi[1]) if names_doi else ""
        site = re.split(r"[/?]", address)[2].removeprefix("www.")
        return Citation(label or site, address, description, doi, unquote(fragment.partition(":~:text=")[2]))
    if not address or not _PATH.fullmatch(address):
        return None
    lines = _LINE_RANGE.search(target)
    path = unquote(_LINE_RANGE.sub("", address))
    ranges = ((int(lines[1]), int(lines[2] or lines[1])),) if lines else ()
    return Citation(label or path.rpartition("/")[2], path, description, lines=ranges)


def find_links(text: str) -> Iterator[Marker]:
    """Yield each link that leads to a source. Its label stays in the sentence unless it only names one."""
    aside_ends = -10
    for match in LINK.finditer(text):
        label = " ".join(match["label"].split())
        number = re.fullmatch(r"[\W_]*(\d{1,4})[\W_]*", label)
        citation = citation_of(match["target"], number[1] if number else "")
        if citation is None:
            continue
        before = text[max(0, match.start() - 20) : match.start()]
        in_aside = _OPENS_ASIDE.search(before) or match.start() - aside_ends <= 2
        if (in_aside and _CLOSES_ASIDE.match(text, match.end())) or _is_title(match, before, citation):
            aside_ends = match.end()
            yield Marker(*match.span(), (citation,))
        else:
            yield Marker(*match.span(), (citation,), label)


def _is_title(link: re.Match[str], before: str, citation: Citation) -> bool:
    """Tell whether a link's label names its source, and is no part of a sentence."""
    label = link["label"]
    if _ONLY_A_NAME.fullmatch(label) or (_SITE_NAME.fullmatch(label) and label in citation.address):
        return True
    if citation.fragment and re.search(" [-|–] ", label):
        return True
    return bool(_ENDS_SENTENCE.search(before) and _ENDS_PARAGRAPH.match(link.string, link.end()))


def find_addresses(text: str) -> Iterator[Marker]:
    """Yield each address that is spelled out."""
    for start, end in addresses.find_spans(text):
        end = start + len(text[start:end].rstrip("\\"))
        if citation := citation_of(text[start:end]):
            if text[start - 1 : start] == "<" and text[end : end + 1] == ">":
                start, end = start - 1, end + 1
            yield Marker(start, end, (citation,))


def find_identifiers(text: str) -> Iterator[Marker]:
    """Yield each DOI and arXiv number."""
    for match in _DOI.finditer(text):
        written = match[1].rstrip(".,;:\\>")
        doi = unescape(written)
        citation = Citation("DOI", f"https://doi.org/{quote(doi, safe='/():;')}", doi=doi)
        yield Marker(match.start(), match.start(1) + len(written), (citation,))
    for match in _ARXIV.finditer(text):
        yield Marker(*match.span(), (Citation("arXiv", f"https://arxiv.org/abs/{match[1]}"),))


def blank(text: str, markers: list[Marker]) -> str:
    """Return the text with its markers, which are in order, overwritten so that nothing else matches them."""
    pieces, position = [], 0
    for marker in markers:
        pieces += [text[position : marker.start], "\0" * (marker.end - marker.start)]
        position = marker.end
    return "".join([*pieces, text[position:]])
