"""A page's title, authors, date and identifiers, from its meta tags and its JSON-LD."""

import json
import re
from collections.abc import Iterator, Sequence
from html import unescape
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from pathfinder.core.addresses import is_web
from pathfinder.core.dates import find_date
from pathfinder.documents.formats.html import titles
from pathfinder.documents.formats.metadata import (
    clean_authors,
    clean_heading,
    clean_label,
    is_placeholder_title,
    split_byline,
)
from pathfinder.documents.identity import doi_key, publisher

_ARTICLE = re.compile(r"Article|Posting|Report|Review|Book|Thesis")
_DATE_NAMES = (
    "citation_publication_date citation_date citation_online_date prism.publicationdate "
    "article:published_time og:published_time datepublished dcterms.issued dc.date.issued dc.date "
    "dcterms.date dcterms.created parsely-pub-date sailthru.date pubdate publishdate publish-date date"
)


class MetaTags:
    """A page's meta tags and its JSON-LD article. Scholarly tags are trusted first, as libraries do."""

    def __init__(self, tree: LexborHTMLParser, address: str) -> None:
        self._address = address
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

    def cited_title(self) -> str:
        """Return the title that a journal or a repository gives for citing the work, or ""."""
        return clean_label(next(iter(self.values("citation_title bepress_citation_title eprints.title")), ""))

    def title(self, banners: Sequence[str] = ()) -> str:
        """Return the work's title, without the site's name. `banners` are headings that give that name."""
        if cited := self.cited_title():
            return cited
        headings = [clean_heading(node.text()) for node in self._tree.css("h1")[:5]]
        headlines = self._names(self._article.get("headline"))
        # Wikipedia gives a description as the headline, so one that the page doesn't show comes late.
        on_page = " ".join([self.window_title(), *headings]).casefold()
        stated = [
            *self.values("dc.title og:title"),
            *(headline for headline in headlines if headline.casefold() in on_page),
            self.window_title(),
            *headlines,
        ]
        usable = [title for title in map(clean_label, stated) if title and not is_placeholder_title(title)]
        return titles.choose(usable, list(filter(None, headings)), [*self.site_names(), *banners])

    def title_suffix(self) -> str:
        """Return what the window's title adds to the work's own, which is usually the site's name."""
        return titles.site_part(self.window_title(), self.title())

    def article_body(self) -> str:
        """Return the article's text as the JSON-LD gives it, which may hold HTML, or ""."""
        body = self._article.get("articleBody")
        parts = body if isinstance(body, list) else [body]
        return "\n".join(part for part in parts if isinstance(part, str))

    def is_paywalled(self) -> bool:
        """Tell whether the page declares that its article is not free to read."""
        declared = str(self._article.get("isAccessibleForFree")).lower() == "false"
        return declared or "locked" in self.values("article:content_tier")

    def window_title(self) -> str:
        node = self._tree.css_first("title:not(svg title)")
        return clean_label(node.text()) if node else ""

    def site_names(self) -> list[str]:
        """List the names that the site may go by, its domain among them."""
        names = [self.site(), *self.values("og:site_name")]
        names += self._names(self._article.get("publisher"))
        for address in filter(is_web, [self._address, *self.values("og:url")]):
            domain = publisher(address)
            names += [domain, domain.partition(".")[0]]
        return names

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
