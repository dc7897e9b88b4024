"""A page's title, authors, date and identifiers, from its meta tags and its JSON-LD."""

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from pathfinder.core.dates import find_date
from pathfinder.documents.formats.metadata import clean_authors, clean_label, split_byline
from pathfinder.documents.identity import doi_key

_ARTICLE = re.compile(r"Article|Posting|Report|Review|Book|Thesis")
_DATE_NAMES = (
    "citation_publication_date citation_date citation_online_date prism.publicationdate "
    "article:published_time og:published_time datepublished dcterms.issued dc.date.issued dc.date "
    "dcterms.date dcterms.created parsely-pub-date sailthru.date pubdate publishdate publish-date date"
)


class MetaTags:
    """A page's meta tags and its JSON-LD article. Scholarly tags are trusted first, as libraries do."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self._values: dict[str, list[str]] = {}
        for node in tree.css("meta[content]"):
            attributes = node.attributes
            names = {(attributes.get(key) or "").lower() for key in ("name", "property", "itemprop")}
            if content := (attributes["content"] or "").strip():
                for name in names:
                    self._values.setdefault(name, []).append(content)
        self._entities = list(_linked_data(tree))
        self._article = next((each for each in self._entities if _ARTICLE.search(str(each.get("@type")))), {})

    def values(self, names: str) -> list[str]:
        """List the contents of the meta tags with these space-separated names, in the order of the names."""
        return [value for name in names.split() for value in self._values.get(name, [])]

    def title(self) -> str:
        """Return the work's title, preferring one that is not just the site's name."""
        elements = [
            node.text()
            for selector in ("title:not(svg title)", "h1")
            if (node := self._tree.css_first(selector))
        ]
        stated = [
            *self.values("citation_title dc.title og:title"),
            *self._names(self._article.get("headline")),
        ]
        titles = [title for title in map(clean_label, [*stated, *elements]) if title]
        return next((title for title in titles if title != self.site()), titles[0] if titles else "")

    def authors(self) -> tuple[str, ...]:
        """Return the authors from the most exact convention that the page follows."""
        lines = self.values("citation_authors author article:author parsely-author byl")
        marked = self._tree.css_first("[itemprop=author] [itemprop=name], a[rel=author]")
        candidates = [
            self.values("citation_author"),
            self.values("dc.creator dcterms.creator"),
            [name for line in self._names(self._article.get("author")) for name in split_byline(line)],
            [name for line in lines for name in split_byline(line)],
            [marked.text()] if marked else [],
        ]
        return next(filter(None, map(clean_authors, candidates)), ())

    def published(self) -> str:
        """Return the date of first publication, or ""."""
        linked = [str(each.get("datePublished", "")) for each in (self._article, *self._entities)]
        marked = self._tree.css("[itemprop=datePublished], time[pubdate], time.published, article time")[:1]
        shown = [node.attributes.get("datetime") or node.text() for node in marked]
        return next(filter(None, map(find_date, [*self.values(_DATE_NAMES), *linked, *shown])), "")

    def site(self) -> str:
        """Return the journal's or the site's name, or ""."""
        names = self.values("citation_journal_title citation_conference_title og:site_name")
        return clean_label(next(iter([*names, *self._names(self._article.get("publisher"))]), ""))

    def identifiers(self) -> tuple[str, ...]:
        """Return the keys of the work's own DOI and arXiv id, and none of the works that it cites."""
        dois = self.values("citation_doi prism.doi bepress_citation_doi dc.identifier.doi dc.identifier")
        arxiv = [f"arxiv.org/abs/{value}" for value in self.values("citation_arxiv_id")]
        first = (next(filter(None, map(doi_key, values)), None) for values in (dois, arxiv))
        return tuple(filter(None, first))

    def _names(self, value: object) -> list[str]:
        """List the names in a JSON-LD value: a string, an object, a reference to one, or a list of those."""
        names = []
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict):
                same = (
                    entity for entity in self._entities if "@id" in each and entity.get("@id") == each["@id"]
                )
                each = each.get("name") or next(same, {}).get("name")
            if isinstance(each, str):
                names.append(unescape(each))
        return names


def _linked_data(tree: LexborHTMLParser) -> Iterator[dict[str, Any]]:
    """Yield the objects in a page's JSON-LD, skipping scripts that are not valid JSON."""
    for script in tree.css('script[type="application/ld+json"]'):
        try:
            data = json.loads(script.text(), strict=False)
        except (ValueError, RecursionError):
            continue
        for each in data if isinstance(data, list) else [data]:
            graph = each.get("@graph") if isinstance(each, dict) else None
            yield from (
                entity
                for entity in (graph if isinstance(graph, list) else [each])
                if isinstance(entity, dict)
            )
