"""The model's answer as HTML.

The model has read untrusted pages, and an image or a link of its own could carry text away. So raw HTML
and images stay text, and a link is live only when it leads to one of the report's sources.
"""

import re
from collections.abc import Iterator, Mapping
from html import escape
from itertools import zip_longest
from typing import TYPE_CHECKING
from urllib.parse import unquote

from pathfinder.documents.web.deep_links import deep_link
from pathfinder.research.answer.checks import BRACKETS, CITATION, CLAIM_ID, cited_claims
from pathfinder.research.report.models import (
    Report,
)

if TYPE_CHECKING:
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

# CommonMark does not end bold between a bracket and a letter, as in `**WAL(로그)**은`. A joiner lets it.
_BOLD_BEFORE_PARTICLE = re.compile(r"(?<=[)\]%.!?`”’\"'。」])(?=\*\*[가-힣ぁ-ヿ一-鿿])")
# The page has the first two levels.
_TOP_HEADING = 3


def render(report: Report, label: Mapping[str, str]) -> str:
    """Return the answer as HTML, with each citation linked to its claim."""
    if not report["answer"]:
        return ""
    from pathfinder.text.markdown import new_parser

    parser = new_parser().disable("image")
    parser.inline.ruler.before("link", "citation", _take_citation)
    tokens = parser.parse(_BOLD_BEFORE_PARTICLE.sub("\u2060", report["answer"]))
    _adjust_blocks(tokens)
    renderer = _InlineRenderer(report, label)
    for token in tokens:
        if token.children:
            token.children = list(renderer.inline(token.children))
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html.replace("<table>", '<div class="scrolls" tabindex="0"><table>').replace(
        "</table>", "</table></div>"
    )


def _take_citation(state: "StateInline", silent: bool) -> bool:
    match = BRACKETS.match(state.src, state.pos, state.posMax)
    if not match or not cited_claims(match[0]):
        return False
    if not silent:
        state.push("citation", "", 0).content = match[0]
    state.pos = match.end()
    return True


def _adjust_blocks(tokens: list["Token"]) -> None:
    """Move headings below the page's own levels, and turn column alignment into classes."""
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    highest = min((int(token.tag[1]) for token in headings), default=0)
    for token in headings:
        token.tag = f"h{min(6, int(token.tag[1]) - highest + _TOP_HEADING)}"
    for token in tokens:
        # The page's policy forbids style attributes, which is how a column's alignment arrives.
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).removeprefix("text-align:")


def _page_of(address: str) -> str:
    return unquote(address.partition("#")[0])


class _InlineRenderer:
    """Renders citations and links, which may lead only to the report's claims and sources."""

    def __init__(self, report: Report, label: Mapping[str, str]) -> None:
        self._label = label
        self._replaced = report["replaced"]
        self._standings = {claim["id"]: claim["standing"] for claim in report["claims"]}
        addresses = (source["address"] for source in report["sources"])
        self._links = {_page_of(address): deep_link(address, "", None) for address in addresses}

    def inline(self, tokens: list["Token"]) -> Iterator["Token"]:
        closing = ""
        for token, following in zip_longest(tokens, tokens[1:]):
            if token.type == "citation":
                yield _raw(token, self._citation(token.content))
            elif following and following.type == "citation" and _ends_in_space(token):
                # A citation never begins a line, away from the words that it backs.
                yield token.copy(type="text", content=token.content.rstrip(" ") + "\u00a0")
            elif token.type == "link_open":
                address = str(token.attrs["href"])
                # The source's own address is used, since the model's could have text added after a `#`.
                if link := self._links.get(_page_of(address)):
                    closing = "</a>"
                    yield _raw(token, f'<a href="{escape(link)}" target="_blank" rel="noreferrer">')
                else:
                    closing = "" if token.markup == "autolink" else f" ({escape(address)})"
            elif token.type == "link_close":
                yield _raw(token, closing)
            else:
                yield token

    def _citation(self, brackets: str) -> str:
        if CITATION.fullmatch(brackets):
            return " ".join(map(self._marks, cited_claims(brackets)))
        return CLAIM_ID.sub(lambda match: self._marks(match[0]), escape(brackets))

    def _marks(self, name: str) -> str:
        return " ".join(map(self._mark, self._replaced.get(name) or [name]))

    def _mark(self, name: str) -> str:
        if name not in self._standings:
            return f'<span class="cite missing">{escape(self._label["flag_missing"].format(name))}</span>'
        standing, number = self._standings[name], name.removeprefix("claim_")
        # Doubt is spelled out, so that it doesn't depend on colour.
        shown = number if standing == "supported" else f"{number} {self._label[standing].lower()}"
        spoken = f"{self._label['html_claim'].format(number)}, {self._label[standing]}"
        return f'<a class="cite {standing}" href="#{name}" aria-label="{spoken}">{shown}</a>'


def _ends_in_space(token: "Token") -> bool:
    return token.type == "softbreak" or (token.type == "text" and token.content.endswith(" "))


def _raw(token: "Token", html: str) -> "Token":
    return token.copy(type="html_inline", content=html)
