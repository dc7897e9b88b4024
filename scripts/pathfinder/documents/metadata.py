"""Title, authors and date, from what a document says about itself."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date
from html import unescape
from typing import TYPE_CHECKING, Any

from pathfinder.documents.identity import doi_key
from pathfinder.documents.snapshot import plain

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>1[5-9]\d\d|2[01]\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
# 01/02/2024 is left out: it means two different days.
_DATES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?<!\d){_YEAR}[-/.년年] ?(?P<month>\d\d?)[-/.월月] ?(?P<day>\d\d?)",
        rf"\A(?:D:)?{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"\b{_DAY}\.?[ -]{_MONTH},?[ -]{_YEAR}",
        rf"\b{_MONTH} {_DAY},? {_YEAR}",
        rf"\b{_YEAR} {_MONTH}(?: {_DAY})?",
        rf"\b{_MONTH},? {_YEAR}",
        rf"\A{_YEAR}(?:[-/](?P<month>\d\d?))?\Z",
    )
]
_ARTICLE = re.compile(r"Article|Posting|Report|Review|Book|Thesis")
_DATE_NAMES = (
    "citation_publication_date citation_date citation_online_date prism.publicationdate "
    "article:published_time og:published_time datepublished dcterms.issued dc.date.issued dc.date "
    "dcterms.date dcterms.created parsely-pub-date sailthru.date pubdate publishdate publish-date date"
)
_MOST_AUTHORS = 30


def iso_date(text: str) -> str:
    """A date as YYYY-MM-DD, or YYYY-MM or YYYY when no more is given; "" when there is none."""
    for pattern in _DATES:
        if found := pattern.search(text.strip()[:100]):
            month, day = found["month"], found.groupdict().get("day")
            number = _MONTHS.index(month.lower()) + 1 if month and month.isalpha() else int(month or 1)
            try:
                whole = date(int(found["year"]), number, int(day or 1)).isoformat()
            except ValueError:
                return ""
            return whole if day else whole[:7] if month else whole[:4]
    return ""


def date_in_address(address: str) -> str:
    """The date in an address like /2024/03/05/headline, or ""."""
    found = re.search(r"\Ahttps?://.*/(\d{4}/\d\d/\d\d)/\w", address)
    return iso_date(found[1]) if found else ""


def date_in_footer(text: str) -> str:
    """The date of a closing "last modified" line, which is all that many manuals give; or ""."""
    found = re.search(r"last (?:modified|updated|edited)(?: on)?:?\s+(.{8,30})", text[-600:], re.I)
    return iso_date(found[1]) if found else ""


def label(text: str) -> str:
    """A name or a title on one line, of bounded length."""
    return unicodedata.normalize("NFC", " ".join(plain(text).split()))[:300]


def people(names: Iterable[str]) -> tuple[str, ...]:
    """Authors without "By", repeats, or the links and handles that sites give in their place."""
    cleaned = (re.sub(r"\A(?:written )?by:? ", "", label(name), flags=re.I) for name in names)
    kept = (
        name for name in cleaned if re.search(r"[^\W\d]", name) and not re.match(r"@|https?:|www\.", name)
    )
    return tuple(dict.fromkeys(kept))[:_MOST_AUTHORS]


def byline(text: str) -> list[str]:
    """The names in one line of them. "Doe, Jane" is one name; "Jane Doe, Kim Lee" is two."""
    names = []
    for piece in re.split(r";|,? and | & ", text):
        parts = [part.strip() for part in piece.split(",")]
        names += parts if all(" " in part for part in parts) else [piece]
    return names


class Tags:
    """A page's meta tags and its JSON-LD article. Scholarly tags are trusted first, as libraries do."""

    def __init__(self, tree: "LexborHTMLParser") -> None:
        self._tree = tree
        self._values: dict[str, list[str]] = {}
        for node in tree.css("meta[content]"):
            attributes = node.attributes
            names = {(attributes.get(key) or "").lower() for key in ("name", "property", "itemprop")}
            if content := (attributes["content"] or "").strip():
                for name in names:
                    self._values.setdefault(name, []).append(content)
        self._things = list(_linked_data(tree))
        self._article = next((each for each in self._things if _ARTICLE.search(str(each.get("@type")))), {})

    def values(self, names: str) -> list[str]:
        """The contents of the tags with these names, in the order of the names."""
        return [value for name in names.split() for value in self._values.get(name, [])]

    def title(self) -> str:
        """The work's title, without the site's name where the page gives it so."""
        elements = [
            node.text()
            for selector in ("title:not(svg title)", "h1")
            if (node := self._tree.css_first(selector))
        ]
        stated = [
            *self.values("citation_title dc.title og:title"),
            *self._names(self._article.get("headline")),
        ]
        titles = [title for title in map(label, [*stated, *elements]) if title]
        return next((title for title in titles if title != self.site()), titles[0] if titles else "")

    def authors(self) -> tuple[str, ...]:
        """The authors by the most exact convention that the page follows."""
        lines = self.values("citation_authors author article:author parsely-author byl")
        marked = self._tree.css_first("[itemprop=author] [itemprop=name], a[rel=author]")
        candidates = [
            self.values("citation_author"),
            self.values("dc.creator dcterms.creator"),
            [name for line in self._names(self._article.get("author")) for name in byline(line)],
            [name for line in lines for name in byline(line)],
            [marked.text()] if marked else [],
        ]
        return next(filter(None, map(people, candidates)), ())

    def published(self) -> str:
        """The day of first publication."""
        linked = [str(each.get("datePublished", "")) for each in (self._article, *self._things)]
        marked = self._tree.css("[itemprop=datePublished], time[pubdate], time.published, article time")[:1]
        shown = [node.attributes.get("datetime") or node.text() for node in marked]
        return next(filter(None, map(iso_date, [*self.values(_DATE_NAMES), *linked, *shown])), "")

    def site(self) -> str:
        """The journal's or the site's name."""
        names = self.values("citation_journal_title citation_conference_title og:site_name")
        return label(next(iter([*names, *self._names(self._article.get("publisher"))]), ""))

    def identifiers(self) -> tuple[str, ...]:
        """The keys of the work's own DOI and arXiv id. Those of works that it cites are not looked at."""
        dois = self.values("citation_doi prism.doi bepress_citation_doi dc.identifier.doi dc.identifier")
        arxiv = [f"arxiv.org/abs/{value}" for value in self.values("citation_arxiv_id")]
        first = (next(filter(None, map(doi_key, values)), None) for values in (dois, arxiv))
        return tuple(filter(None, first))

    def _names(self, value: object) -> list[str]:
        """JSON-LD gives a name as a string, an object, a reference to an object, or a list of those."""
        names = []
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict):
                same = (thing for thing in self._things if "@id" in each and thing.get("@id") == each["@id"])
                each = each.get("name") or next(same, {}).get("name")
            if isinstance(each, str):
                names.append(unescape(each))
        return names


def _linked_data(tree: "LexborHTMLParser") -> Iterator[dict[str, Any]]:
    for script in tree.css('script[type="application/ld+json"]'):
        try:
            data = json.loads(script.text(), strict=False)
        except (ValueError, RecursionError):
            continue
        for each in data if isinstance(data, list) else [data]:
            graph = each.get("@graph") if isinstance(each, dict) else None
            yield from (
                thing for thing in (graph if isinstance(graph, list) else [each]) if isinstance(thing, dict)
            )
