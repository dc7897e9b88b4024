"""The model's answer as Markdown with no live markup.

The model has read untrusted pages, and an image, a link or HTML in its answer could carry text away.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

# The characters without which there is no tag, autolink, link, image or link definition.
_MARKUP = re.compile(r"<(?=[A-Za-z/!?]|[^\s<]*@)|\](?=\(|:\s*\S+\s*(?:[\"'(].*)?$)", re.MULTILINE)
_ANY_MARKUP = re.compile(r"<|\](?=[(:])")
_ESCAPES = {"<": "&lt;", "]": "]\u200b"}
_CODE = ("fence", "code_block", "code_inline")
_LIVE = ("html_block", "html_inline", "link_open", "image")
# The parser gives no offsets within a line, so each character is tagged with its own before parsing.
_OFFSET_TAG = re.compile("\ue000([0-9]{1,9})\ue001")


def make_inert(answer: str) -> str:
    """Escape the answer's links, images and HTML, and leave its code as it was written.

    The result is parsed again. If anything is still live, code is escaped too.
    """
    if not _ANY_MARKUP.search(answer):
        return answer
    in_code = _offsets_in_code(answer)

    def escape_outside_code(match: re.Match[str]) -> str:
        return match[0] if match.start() in in_code else _ESCAPES[match[0]]

    escaped = _MARKUP.sub(escape_outside_code, answer)
    if has_live_markup(escaped):
        return _ANY_MARKUP.sub(lambda match: _ESCAPES[match[0]], answer)
    return escaped


def has_live_markup(text: str) -> bool:
    """Tell whether a viewer, with tables or without, would find a link, an image or HTML in the text."""
    from pathfinder.text.markdown import new_parser

    for parser in (new_parser(html=True), new_parser(html=True).disable("table")):
        environment: dict[str, object] = {}
        tokens = parser.enable("reference").parse(text, environment)
        if environment.get("references") or any(token.type in _LIVE for token in _walk(tokens)):
            return True
    return False


def _offsets_in_code(answer: str) -> set[int]:
    """Return the offsets of the markup characters that stand in a code span or a code block."""
    from pathfinder.text.markdown import new_parser

    untagged = answer.replace("\ue000", "?")
    tagged = _MARKUP.sub(lambda match: f"\ue000{match.start()}\ue001", untagged)
    offsets: set[int] = set()
    for token in _walk(new_parser().parse(tagged)):
        if token.type in _CODE:
            offsets.update(map(int, _OFFSET_TAG.findall(token.content)))
    return offsets


def _walk(tokens: Sequence["Token"]) -> Iterator["Token"]:
    for token in tokens:
        yield token
        yield from _walk(token.children or ())
