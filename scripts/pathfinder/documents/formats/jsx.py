"""Taking the JSX out of Markdown: imports, comments and component tags. Nothing in it is run."""

import re
from dataclasses import dataclass, field
from html import escape

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.text.normalize import SKIPPED

_DEEPEST_BRACES = 8
_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_BRACES = r"\{(?:[^{}]|" * _DEEPEST_BRACES + r"(?!)" + r")*+\}" * _DEEPEST_BRACES
_PROP = rf"""[\w:-]++(?:\s*=\s*(?:"[^"]*+"|'[^']*+'|{_BRACES}))?|{_BRACES}"""
_TOKEN = re.compile(
    r"(?P<code>^[ \t>]*(?P<fence>`{3,}|~{3,}).*?(?:^[ \t>]*(?P=fence)|\Z)|"
    r"`[^`\n]+`|<!--.*?(?:-->|\Z)|\\[<{])|"
    r"(?P<script>(?:\A|(?<=\n\n)|(?<=---\n))(?:import|export) .*?(?=\n\n|\Z)|\{/\*.*?(?:\*/\}|\Z))|"
    rf"\{{(?P<string>{_STRING})\}}|"
    r"<(?P<aside>(?:Side|End|Foot|Margin)[nN]ote)>(?P<note>(?:(?!</?(?P=aside)>).)*+)</(?P=aside)>|"
    rf"</?(?P<name>[A-Za-z][\w.]*+)(?P<props>(?:\s*+(?:{_PROP}))*+)\s*+/?>",
    re.S | re.M,
)
_MAY_HOLD_JSX = re.compile(r"""<[A-Z]|=\{|\{['"] ['"]\}""")
_COMPONENT = re.compile(r"[A-Z]\w*?[a-z]")  # not HTML in capitals
_SCRIPTED_VALUE = re.compile(rf"(?<=\w=){_BRACES}")
_CLOSING_TAG = re.compile(r"</([A-Z][\w.]*)>")
_LINE_END = re.compile(r"[ \t]*$", re.M)


@dataclass
class Stripped:
    """Markdown on the lines that it had, and what was taken out of it that a person would see."""

    markdown: str = ""
    rows: list[ExtractedBlock] = field(default_factory=list)
    notes: list[tuple[int, str]] = field(default_factory=list)  # the line and the Markdown of each
    unread: list[str] = field(default_factory=list)  # as in "BigQuote (line 12)"


def holds_jsx(text: str) -> bool:
    """Tell whether Markdown uses JSX outside its code, as the `.md` files of many sites do."""
    if not _MAY_HOLD_JSX.search(text):
        return False
    for token in _TOKEN.finditer(text):
        is_closed = token[0].startswith("</") or token[0].endswith("/>")
        is_component = is_closed and _COMPONENT.match(token["name"] or "")
        if is_component or token["aside"] or "={" in (token["props"] or "") or token[0] in ("{' '}", '{" "}'):
            line_start = text.rfind("\n", 0, token.start()) + 1
            if not text.startswith(("    ", "\t"), line_start):
                return True
    return False


def strip_jsx(text: str, first_line: int = 1) -> Stripped:
    """Take out the JSX. A name in angle brackets that is never closed stays, as in List<T>."""
    stripped = Stripped()
    closed = set(_CLOSING_TAG.findall(text))
    line, position = first_line, 0

    def replace(token: re.Match[str]) -> str:
        nonlocal line, position
        line += text.count("\n", position, token.start())
        position = token.start()
        if token["code"]:
            return token[0]
        if token["script"]:
            return "\n" * token[0].count("\n")
        if token["string"]:
            from pathfinder.documents.formats.jsx_props import unquote

            return escape(unquote(token["string"]))
        if token["aside"]:
            stripped.notes.append((line, token["note"]))
            return _gap(token)
        if token["name"][0].islower():
            return _SCRIPTED_VALUE.sub(lambda value: f'"{_gap(value)}"', token[0])
        if token["name"] not in closed and "=" not in token["props"] and not token[0].endswith("/>"):
            return token[0]
        _read_component(token, line, stripped)
        return "\n" * token[0].count("\n") if _stands_alone(token) else _gap(token)

    stripped.markdown = _TOKEN.sub(replace, text)
    return stripped


def _read_component(tag: re.Match[str], line: int, stripped: Stripped) -> None:
    """Keep the rows of a component's table, and name it if it shows anything else that can't be read."""
    from pathfinder.documents.formats.jsx_props import Props, read_props

    props = read_props(tag[0], line) if tag["props"] else Props()
    stripped.rows += props.rows
    # The component's own code draws these: a table with no data, or a sign in the middle of a sentence.
    is_table = "Table" in tag["name"] and not props.rows
    is_sign = not tag["props"] and not _stands_alone(tag)
    if props.has_unread_text or (tag[0].endswith("/>") and (is_table or is_sign)):
        stripped.unread.append(f"{tag['name']} (line {line})")


def _stands_alone(tag: re.Match[str]) -> bool:
    """Tell whether a tag has its lines to itself, and so ends a paragraph. A link's never does."""
    text = tag.string
    if tag["name"] == "Link" or not _LINE_END.match(text, tag.end()):
        return False
    return not text[text.rfind("\n", 0, tag.start()) + 1 : tag.start()].strip()


def _gap(match: re.Match[str]) -> str:
    """Return as many line breaks as the match has, with no blank line that would end the paragraph."""
    return f"{SKIPPED}\n" * match[0].count("\n") + SKIPPED
