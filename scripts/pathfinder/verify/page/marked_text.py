"""A checked Markdown text as HTML, in which each statement can be selected and a failed one is marked.

The text is untrusted, and an image or a link of its own could carry words away. So raw HTML and images stay
text, and a link is live only where the caller allows it.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import zip_longest

from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from pathfinder.text.markdown import new_parser
from pathfinder.verify.verdicts import SentenceVerdict

# The parser keeps no offsets within a line, so statements are bracketed before parsing: `⸤3⸥` begins the
# fourth and `⸤⸥` ends it. The brackets count as punctuation, so emphasis beside them is read as before.
_EDGE = re.compile("⸤([0-9]*)⸥")
_BRACKETS = re.compile(r"\[[^\[\]\n]*\]")
# CommonMark does not end bold between a bracket and a letter, as in `**WAL(로그)**은`. A joiner lets it.
_BOLD_BEFORE_PARTICLE = re.compile(r"(?<=[)\]%.!?`”’\"'。」])(?=\*\*[가-힣ぁ-ヿ一-鿿])")
_TASK_BOX = re.compile(r"^(⸤[0-9]+⸥)?\[([ xX])\] ")
# The page has the first two levels.
_TOP_HEADING = 3


@dataclass(frozen=True)
class MarkedStatement:
    """A statement's offsets in the Markdown, and its verdict. Its note on the page has the id `ID-note`."""

    id: str
    start: int
    end: int
    verdict: SentenceVerdict
    # The words that mark it as failed, or "" for none. By default, any verdict that is not sound is marked.
    warning: str | None = None

    @property
    def is_failed(self) -> bool:
        """Whether the page marks the statement as failed."""
        return not self.verdict.is_sound if self.warning is None else bool(self.warning)


def render(
    markdown: str,
    statements: Sequence[MarkedStatement],
    label: Mapping[str, str],
    *,
    link_target: Callable[[str], str | None],
    citation_html: Callable[[str], str | None] = lambda brackets: None,
) -> str:
    """Return the text as HTML. The statements are in order and don't overlap.

    `link_target` gives the address that a link may lead to, or None to show it as text. `citation_html` is
    given each pair of square brackets with its content, and gives its HTML, or None if it cites nothing.
    """

    def take_citation(state: StateInline, silent: bool) -> bool:
        match = _BRACKETS.match(state.src, state.pos, state.posMax)
        html = citation_html(match[0]) if match and not _EDGE.search(match[0]) else None
        if not match or html is None:
            return False
        if not silent:
            state.push("citation", "", 0).content = html
        state.pos = match.end()
        return True

    parser = new_parser().disable("image")
    parser.inline.ruler.before("link", "citation", take_citation)
    tokens = parser.parse(_BOLD_BEFORE_PARTICLE.sub("\u2060", _with_edges(markdown, statements)))
    _lower_headings(tokens)
    _adjust_cells(tokens)
    for token in tokens:
        if token.children:
            token.children = list(_InlineRenderer(statements, label, link_target).render(token.children))
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html.replace("<table>", '<div class="scrolls"><table>').replace("</table>", "</table></div>")


def plain_text(markdown: str) -> str:
    """Return the words of one statement without their emphasis, code marks and link addresses."""
    [line] = new_parser().parseInline(markdown)
    words = (token.content for token in line.children or () if token.type in ("text", "code_inline"))
    return "".join(words).replace("**", "")


def _with_edges(markdown: str, statements: Sequence[MarkedStatement]) -> str:
    markdown = markdown.replace("⸤", "⌞")
    pieces, position = [], 0
    for number, statement in enumerate(statements):
        words = markdown[statement.start : statement.end]
        pieces += [markdown[position : statement.start], f"⸤{number}⸥{words}⸤⸥"]
        position = statement.end
    return "".join([*pieces, markdown[position:]])


def _lower_headings(tokens: Sequence[Token]) -> None:
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    highest = min((int(token.tag[1]) for token in headings), default=0)
    for token in headings:
        token.tag = f"h{min(6, int(token.tag[1]) - highest + _TOP_HEADING)}"


def _adjust_cells(tokens: Sequence[Token]) -> None:
    """Give each cell its alignment as a class, and its column's name, for a phone to show it under."""
    columns: list[str] = []
    column = 0
    for token, following in zip_longest(tokens, tokens[1:]):
        # The page's policy forbids style attributes, which is how a column's alignment arrives.
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).removeprefix("text-align:")
        if token.type == "table_open":
            columns = []
        elif token.type == "tr_open":
            column = 0
        elif token.type == "th_open":
            words = (
                child.content for child in following.children or () if child.type in ("text", "code_inline")
            )
            columns.append(_EDGE.sub("", "".join(words)).strip())
        elif token.type == "td_open":
            token.attrs["data-column"] = columns[column]
            column += 1


class _InlineRenderer:
    """Renders the text of one paragraph, heading or cell.

    Emphasis may begin in one statement and end in the next, so each run of words gets a span of its own.
    """

    def __init__(
        self,
        statements: Sequence[MarkedStatement],
        label: Mapping[str, str],
        link_target: Callable[[str], str | None],
    ) -> None:
        self._statements = statements
        self._label = label
        self._link_target = link_target
        self._current: MarkedStatement | None = None
        self._has_anchor = False
        self._link_closing = ""

    def render(self, tokens: Sequence[Token]) -> Iterator[Token]:
        for token, following in zip_longest(tokens, tokens[1:]):
            html = self._html(token, before_citation=bool(following and following.type == "citation"))
            yield token if html is None else token.copy(type="html_inline", content=html)

    def _html(self, token: Token, before_citation: bool) -> str | None:
        """Return a token's HTML, or None if the parser's own will do."""
        if token.type == "citation":
            return self._span(token.content)
        if token.type == "softbreak":
            # A citation never begins a line, away from the words that it backs.
            return "" if before_citation else self._span(" ")
        if token.type == "text":
            text = _TASK_BOX.sub(_task_box, token.content)
            return self._words(text.rstrip(" ") if before_citation else text, "{}")
        if token.type == "code_inline":
            return self._words(token.content, "<code>{}</code>")
        if token.type == "link_open":
            return self._open_link(token)
        if token.type == "link_close":
            return self._link_closing
        return None

    def _words(self, text: str, wrapper: str) -> str:
        """Render a run of text, in which statements may begin and end."""
        first, *rest = _EDGE.split(text)
        html = self._span(wrapper.format(escape(first))) if first else ""
        for number, words in zip(rest[::2], rest[1::2], strict=True):
            html += self._warning()
            self._current, self._has_anchor = self._statement(number), False
            if words:
                html += self._span(wrapper.format(escape(words)))
        return html

    def _statement(self, number: str) -> MarkedStatement | None:
        # A character reference in the text can spell an edge that was never put there.
        if number and len(number) < 10 and int(number) < len(self._statements):
            return self._statements[int(number)]
        return None

    def _span(self, html: str) -> str:
        statement = self._current
        if statement is None:
            return html
        anchor = "" if self._has_anchor else f' id="{statement.id}"'
        self._has_anchor = True
        classes = f"statement {statement.verdict}" + (" failed" if statement.is_failed else "")
        return f'<span{anchor} class="{classes}" data-statement="{statement.id}">{html}</span>'

    def _warning(self) -> str:
        """Return the mark that follows the statement which ends here, if that one failed."""
        statement = self._current
        if statement is None or not statement.is_failed:
            return ""
        words = escape(statement.warning or self._label[f"verdict_{statement.verdict}"])
        return " " + self._span(f'<a class="warning" href="#{statement.id}-note">⚠\u00a0{words}</a>')

    def _open_link(self, token: Token) -> str:
        address = str(token.attrs["href"])
        if target := self._link_target(address):
            self._link_closing = "</a>"
            return f'<a href="{escape(target)}" target="_blank" rel="noreferrer">'
        self._link_closing = "" if token.markup == "autolink" else f" ({escape(address)})"
        return ""


def _task_box(match: re.Match[str]) -> str:
    return (match[1] or "") + ("☐ " if match[2] == " " else "☑ ")
