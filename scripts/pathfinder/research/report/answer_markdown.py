"""Other people's words as Markdown with no live markup, and with their code as it was written.

The model has read untrusted pages, and an image, a link or HTML in its answer could carry text away.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from pathfinder.core.strings import markdown_text, one_line

if TYPE_CHECKING:
    from markdown_it.token import Token

# The characters without which there is no tag, autolink, link, image, link definition or footnote.
_MARKUP = re.compile(
    r"<(?=[A-Za-z/!?]|[^\s<]*@)|\](?=\(|:\s*\S+\s*(?:[\"'(].*)?$)|\[(?=\^)",
    re.MULTILINE,
)
_ANY_MARKUP = re.compile(r"<|\](?=[(:])|\[(?=\^)")
# A viewer shows each of these as the character that it replaces, so copied text is unharmed.
_ESCAPES = {"<": "&lt;", "]": "]\\", "[": "[\\"}
_CODE = ("fence", "code_block", "code_inline")
_LIVE = ("html_block", "html_inline", "link_open", "image")
# The parser gives no offsets within a line, so each match is tagged with its own before parsing.
_OFFSET_TAG = re.compile("\ue000([0-9]{1,9})\ue001")
# Outside a table a bar is plain, and so is `<` as in "< 3.1" or "<5 ms". Other escapes are kept.
_NEEDLESS_ESCAPE = re.compile(r"\\.|&lt;(?==? |=?[0-9.]+[ )])")
_UNESCAPED = {"\\|": "|", "&lt;": "<"}
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")


def make_inert(answer: str) -> str:
    """Escape the answer's links, images, footnotes and HTML, and close a code fence that it leaves open.

    The result is parsed again. In a block where anything is still live, code is escaped too.
    """
    answer = _with_fence_closed(answer)
    if not _ANY_MARKUP.search(answer):
        return answer
    escaped = replace_outside_code(_MARKUP, _escape, answer)
    if has_live_markup(escaped):
        escaped = "".join(map(_escape_if_live, _top_blocks(escaped)))
    return _escape_if_live(escaped)


def literal(text: str) -> str:
    """Escape a quotation, title or statement as one line, not of a table, and keep its code spans."""
    text = one_line(text)
    pieces, position = [], 0
    for span in _CODE_SPAN.finditer(text):
        pieces += [_escape_between_spans(text[position : span.start()]), span[0]]
        position = span.end()
    line = "".join([*pieces, _escape_between_spans(text[position:])])
    # Three backticks at the start of a line could open a fence.
    return markdown_text(text) if line.startswith("```") else line


def code_span(text: str) -> str:
    """Return text, such as a path, as one span of code."""
    text = one_line(text)
    if "`" not in text:
        return f"`{text}`"
    ticks = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{ticks} {text} {ticks}"


def find_outside_code(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Return the matches of a pattern, except those that begin in a code span or a code block."""
    from pathfinder.text.markdown import new_parser

    if not pattern.search(text):
        return []
    tagged = pattern.sub(_tag, text.replace("\ue000", "?"))
    in_code: set[int] = set()
    for token in _walk(new_parser().parse(tagged)):
        if token.type in _CODE:
            in_code.update(map(int, _OFFSET_TAG.findall(token.content)))
    return [match for match in pattern.finditer(text) if match.start() not in in_code]


def replace_outside_code(pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str], text: str) -> str:
    """Replace the matches that `find_outside_code` gives."""
    spans = {match.span() for match in find_outside_code(pattern, text)}
    return pattern.sub(lambda match: replace(match) if match.span() in spans else match[0], text)


def has_live_markup(text: str) -> bool:
    """Tell whether a viewer, with tables or without, would find a link, an image or HTML in the text."""
    from pathfinder.text.markdown import new_parser

    for parser in (new_parser(html=True), new_parser(html=True).disable("table")):
        environment: dict[str, object] = {}
        tokens = parser.enable("reference").parse(text, environment)
        if environment.get("references") or any(token.type in _LIVE for token in _walk(tokens)):
            return True
    return False


def _tag(match: re.Match[str]) -> str:
    return f"{match[0]}\ue000{match.start()}\ue001"


def _escape(match: re.Match[str]) -> str:
    return _ESCAPES[match[0]]


def _escape_if_live(text: str) -> str:
    return _ANY_MARKUP.sub(_escape, text) if has_live_markup(text) else text


def _escape_between_spans(text: str) -> str:
    """Escape a piece of a line, and keep the spaces at its ends."""
    escaped = _NEEDLESS_ESCAPE.sub(lambda match: _UNESCAPED.get(match[0], match[0]), markdown_text(text))
    return text.replace(text.strip(), escaped, 1)


def _top_blocks(text: str) -> list[str]:
    """Cut Markdown before each paragraph, list, table or other block of the top level."""
    from pathfinder.text.markdown import new_parser

    lines = re.split(r"(?<=\n)", text)
    tokens = new_parser(inline=False).parse(text)
    starts = sorted({0, len(lines), *(token.map[0] for token in tokens if token.map and not token.level)})
    return ["".join(lines[start:end]) for start, end in pairwise(starts)]


def _with_fence_closed(text: str) -> str:
    from pathfinder.text.markdown import new_parser

    last = new_parser(inline=False).parse(f"{text}\n\nwhat follows")[-1]
    return f"{text.rstrip()}\n{last.markup}" if last.type == "fence" else text


def _walk(tokens: Sequence["Token"]) -> Iterator["Token"]:
    for token in tokens:
        yield token
        yield from _walk(token.children or ())
