"""Read LaTeX as it is typeset. TeX is never run, and no included file is opened."""

import logging
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from pathfinder.core.dates import find_date
from pathfinder.documents.blocks import STRIKE_END, STRIKE_START, ExtractedBlock
from pathfinder.documents.formats import metadata, tables
from pathfinder.documents.formats.extraction import Extract, RawDocument, name_parts
from pathfinder.documents.formats.tables import Cell
from pathfinder.documents.formats.text import links_in, visible_text


def _braces(depth: int) -> str:
    """Return a pattern for an argument in braces, which may hold others to this depth."""
    inner = f"|{_braces(depth - 1)}" if depth else ""
    return rf"\{{(?:[^{{}}\\]|\\.{inner})*+\}}"


_ARGUMENT = _braces(6)
_OPTION = r"(?:\[[^\]]*\])?"
_VERBATIM = r"\\begin\{(?P<verbatim>[vV]erbatim|lstlisting|minted)\}[^\n]*(?P<code>.*?)\\end\{(?P=verbatim)\}"
_UNSEEN = re.compile(
    rf"(?P<kept>{_VERBATIM}|\\(?:url|href)\{{[^{{}}]*\}}|\\verb(?P<bar>\W)[^\n]*?(?P=bar)|\\[\\%])|%[^\n]*|"
    r"\\begin\{comment\}.*?\\end\{comment\}|\\iffalse\b.*?\\(?:fi|else)\b",
    re.S,
)
_DEFINITION = re.compile(
    rf"\\(?:(?:re)?newcommand\*?|providecommand|def)\s*\{{?\\(\w+)\}}?((?:\[[^\]]*\]|#\d)*)\s*({_ARGUMENT})",
    re.S,
)
_STRUCTURE = re.compile(
    rf"{_VERBATIM}|"
    rf"\\begin\{{(?P<tabular>tabular[x*y]?|longtable)\}}{_OPTION}(?:\{{[^{{}}]*(?:width|\d[a-z]{{2}})\}}(?=\{{))?"
    rf"\s*{_ARGUMENT}(?P<rows>(?:\\begin\{{tabular\}}.*?\\end\{{tabular\}}|.)*?)\\end\{{(?P=tabular)\}}|"
    rf"\\(?P<section>chapter|(?:sub){{0,2}}section|paragraph|title)\*?{_OPTION}\s*(?P<heading>{_ARGUMENT})|"
    rf"(?P<item>\\(?:item\b|bibitem{_OPTION}{_ARGUMENT}))|\\begin\{{(?P<picture>tikzpicture|picture)\}}.*?"
    r"\\end\{(?P=picture)\}|"
    r"\\(?:begin|end)\{(?:itemize|enumerate|description|abstract|figure|table|center|quote|thebibliography)\*?\}"
    rf"{_OPTION}|\n[ \t]*\n",
    re.S,
)
_LEVELS = {"title": 1, "chapter": 2, "section": 3, "subsection": 4, "subsubsection": 5, "paragraph": 6}
_RULE = re.compile(
    r"\\(?:hline|toprule|midrule|bottomrule|endhead|endfirsthead|addlinespace)\b(?:\[[^\]]*\])?|"
    r"\\(?:cline|cmidrule)(?:\[[^\]]*\])?(?:\(\w*\))?\s*\{[^{}]*\}"
)
_SPANNING = re.compile(rf"\\multi(column|row){_OPTION}\s*\{{(\d+)\}}\s*(?:{_ARGUMENT}|\*)", re.S)
_CELL_PART = re.compile(rf"\\begin\{{tabular\}}.*?\\end\{{tabular\}}|{_ARGUMENT}|\\\\{_OPTION}|\\.|.", re.S)
_SETTING = re.compile(
    r"\\(?:looseness|[vh]skip|kern|par(?:indent|skip)|penalty) ?=? ?-?[\d.]+(?: ?(?:in|pt|e[mx]|[cm]m)\b)?"
)
_UNKNOWN_NAME = re.compile(r"(?<!\\)\\([a-zA-Z]+)(?=\{\}|\\ |[,.~])")
# Each command's arguments, and what it shows. Citations and references are numbered only by TeX itself.
_COMMANDS = {
    **dict.fromkeys(
        ["cite", "citep", "citet", "citealp", "autocite", "parencite"], ("*[[{", "[cite: %(4)s]")
    ),
    **dict.fromkeys(["ref", "eqref", "autoref", "cref", "Cref", "pageref"], ("{", "[ref: %(1)s]")),
    **dict.fromkeys(["label", "vspace", "hspace", "input", "include", "color", "index"], ("*{", "")),
    **dict.fromkeys(["bibliography", "bibliographystyle", "pagestyle", "thispagestyle"], ("{", "")),
    **dict.fromkeys(["todo", "includegraphics", "cellcolor", "rowcolor", "thanks", "inst"], ("[{", "")),
    **dict.fromkeys(["setlength", "setcounter", "addtolength", "resizebox", "rule"], ("[{{", "")),
    **dict.fromkeys(["textcolor", "href", "hypertarget", "hyperlink"], ("{{", "%(2)s")),
    **dict.fromkeys(["url", "texttt", "textsf", "mbox", "author", "date"], ("{", "%(1)s")),
    **dict.fromkeys(["sout", "st"], ("{", f"{STRIKE_START}%(1)s{STRIKE_END}")),
    "orcidID": ("{", ""),
    "footnotemark": ("[", ""),
    "caption": ("*[{", "%(3)s"),
    "footnote": ("[{", " [note: %(2)s]"),
    "textsuperscript": ("{", "^%(1)s"),
    "maketitle": ("", ""),
    "today": ("", ""),
    "LaTeX": ("", "LaTeX"),
    "TeX": ("", "TeX"),
}
_LONGEST_NAME = 200


def extract(document: RawDocument) -> Extract:
    """Read the document's body, leaving out what is commented out."""
    source = _with_names_filled_in(_UNSEEN.sub(_blank, visible_text(document)))
    start = source.find("\\begin{document}")
    body = source[start + len("\\begin{document}") :] if start >= 0 else source
    body = body.partition("\\end{document}")[0]
    title = metadata.clean_label(_typeset(_argument("title", source)))
    blocks = list(_blocks(body, source.count("\n", 0, max(0, start)) + 1))
    if title and "\\title" not in body:
        line = source.count("\n", 0, source.index("\\title")) + 1
        blocks.insert(0, ExtractedBlock(title, "heading", 1, line=line))
    entries = re.split(r"\\[aA][nN][dD]\b", _argument("author", source)[1:-1])
    names = [_typeset(re.sub(r"\$[^$]*\$", "", entry.partition("\\\\")[0])) for entry in entries]
    names = [name for each in names for name in metadata.split_byline(each.strip(" ,\n"))]
    included = re.findall(r"\\(?:input|include|subfile)\s*\{([^{}]+)\}", body)
    return Extract(
        blocks=blocks,
        title=title,
        authors=metadata.clean_authors(name for name in names if not re.search(r"[\d@\\]", name)),
        published=find_date(_typeset(_argument("date", source))),
        links=links_in(source),
        unread=name_parts("Included files are not followed", included),
    )


def render_quote(quote: str) -> str:
    """Return what a quotation copied from the file, markup and all, shows."""
    return _typeset(re.sub(r"(?<!\\)([%&])", r"\\\1", quote))


def _blank(match: re.Match[str]) -> str:
    # A bare % is kept, so that a line of comment does not become an empty line, which ends a paragraph.
    return match["kept"] or ("%" if match[0][0] == "%" else "%\n" * match[0].count("\n"))


def _with_names_filled_in(source: str) -> str:
    r"""Replace short names, such as `\model`, with the words that the file defines them as."""
    names: dict[str, str] = {}

    def fill_in(text: str) -> str:
        return re.sub(r"\\([a-zA-Z]+|.)", lambda match: names.get(match[1], match[0]), text)

    for name, parameters, words in _DEFINITION.findall(source):
        words = fill_in(words.replace("\n", " ").replace("%", " ") if "\n" in words else words)
        if not parameters and len(words) < _LONGEST_NAME and not re.search(r"\\(?:begin|end)\b", words):
            names[name] = words.replace("\\xspace", "")
    return fill_in(_DEFINITION.sub(lambda match: "%\n" * match[0].count("\n"), source))


def _argument(command: str, source: str) -> str:
    found = re.search(rf"\\{command}\s*{_OPTION}\s*({_ARGUMENT})", source, re.S)
    return found[1] if found else ""


def _blocks(body: str, line: int) -> Iterator[ExtractedBlock]:
    position = 0
    is_item = False
    for match in [*_STRUCTURE.finditer(body), None]:
        prose = body[position : match.start() if match else None]
        if text := _typeset(prose):
            skipped = re.match(r"(?:\s|%|\\label\{[^{}]*\})*", prose)
            first_line = line + (skipped[0].count("\n") if skipped else 0)
            yield ExtractedBlock(
                f"• {text}" if is_item else text, "item" if is_item else "text", line=first_line
            )
        if match is None:
            return
        line += prose.count("\n")
        if match["verbatim"]:
            yield ExtractedBlock(match["code"].strip("\n"), "code", line=line + 1)
        elif match["tabular"]:
            yield from _table(match["rows"], line + body.count("\n", match.start(), match.start("rows")))
        elif match["section"]:
            heading = " ".join(_typeset(match["heading"]).split())
            yield ExtractedBlock(heading, "heading", _LEVELS[match["section"]], line=line)
        is_item = bool(match["item"])
        line += match[0].count("\n")
        position = match.end()


def _table(source: str, line: int) -> Iterator[ExtractedBlock]:
    rows = [[""]]
    for part in _CELL_PART.findall(_RULE.sub("", source)):
        if part.startswith("\\\\"):
            rows.append([""])
        elif part == "&":
            rows[-1].append("")
        else:
            rows[-1][-1] += part
    grid = tables.expand_spans([_cell(text) for text in row] for row in rows)
    # Unlike HTML, LaTeX leaves empty cells under one that spans rows.
    for number, row in enumerate(rows):
        column = 0
        for text in row:
            spans = {way: int(count) for way, count in _SPANNING.findall(text)}
            for below in grid[number + 1 : number + spans.get("row", 1)]:
                if column < len(below) and not below[column]:
                    below[column] = grid[number][column]
            column += spans.get("column", 1)
    for block, row in zip(tables.to_blocks(grid), rows, strict=True):
        text = "&".join(row)
        yield block._replace(line=line + text.count("\n", 0, len(text) - len(text.lstrip("% \t\n"))))
        line += text.count("\n")


def _cell(source: str) -> Cell:
    spans = {way: int(count) for way, count in _SPANNING.findall(source)}
    inner = re.sub(rf"\\begin\{{tabular\}}{_OPTION}{_ARGUMENT}|\\end\{{tabular\}}", "", source)
    return Cell(_typeset(_SPANNING.sub("", inner)), spans.get("column", 1))


def _typeset(source: str) -> str:
    """Return the text of a paragraph, a heading or a cell."""
    if not source.strip("% \t\n"):
        return ""
    parser_context, text_context = _contexts()

    def keep_unknown(match: re.Match[str]) -> str:
        # A name that another file defines is left as it is written, so that no word is lost.
        is_known = text_context.get_macro_spec(match[1]) is not None
        return match[0] if is_known else rf"\textbackslash {match[1]}"

    source = _SETTING.sub("", source)
    source = _UNKNOWN_NAME.sub(keep_unknown, re.sub(r"(?<!\\)%\n", "{}\n", source))
    converter = latex2text.LatexNodes2Text(latex_context=text_context, strict_latex_spaces=True)
    try:
        text: str = converter.latex_to_text(source, latex_context=parser_context)
    except (IndexError, KeyError, TypeError, AttributeError):  # a command without its arguments
        text = source
    return re.sub(r"[ \t\xa0]+", " ", re.sub(r"\s*\n\s*", "\n", text)).strip()


@cache
def _contexts() -> tuple[Any, Any]:
    """Return what pylatexenc needs to know to parse commands, and to turn them into text."""
    logging.getLogger("pylatexenc").setLevel(logging.ERROR)
    parser_context = latexwalker.get_default_latex_context_db()
    specs = [macrospec.MacroSpec(name, arguments) for name, (arguments, _) in _COMMANDS.items()]
    parser_context.add_context_category("ours", macros=specs, prepend=True)
    text_context = latex2text.get_default_latex_context_db()
    texts = [latex2text.MacroTextSpec(name, shown) for name, (_, shown) in _COMMANDS.items()]
    text_context.add_context_category("ours", macros=texts, prepend=True)
    return parser_context, text_context
