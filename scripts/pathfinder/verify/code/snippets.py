"""Read a code block as a quotation: its text, and where the document says that it stands."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from pathfinder.text.markdown import CodeBlock, MarkdownText
from pathfinder.verify.code import citations
from pathfinder.verify.code.citations import CodeCitation

COMMENT = r"(?:#|//|--|/\*|<!--|;|\{/\*|\{#|<%-? ?#|<%--|\{\{(?:!-*|--|/\*)|@\*|-#)"
COMMENT_END = r"(?:\*/\}{0,2}|-->|#\}|-*%>|-*\}\}|\*@)"
# Any language's comment marks. They count only around a lone citation on a block's first line.
_ANY_MARKS = re.compile(r"\s*(?:REM\b)?\W*")
_LABEL = re.compile(rf"\s*{COMMENT}\s*(?:(?i:file|path|source|from|in|at|파일):?\s+)?`?(.*)")
_EDITOR_INFO = re.compile(r"([0-9]{1,9}):([0-9]{1,9}):(\S.*)")
_EXAMPLE = re.compile(
    r"(?i)\b(?:examples?|samples?|e\.g|requests?|responses?|payloads?|output|returns|answers)\b|예시|요청|응답"
)
_PROPOSAL = re.compile(r"(?i)\b(?:propos\w+|sketch|pseudo-?\w*|suggested|hypothetical)\b|제안")
_ATTRIBUTION = re.compile(r"(?i)[\s>*_(—–-]*(?:(?:source|from|see|at|출처)[*:]*\s*)?[`*\[]*")
_INTRODUCED = re.compile(r"(?i)(?:^|\b(?:in|from|file:) )\**`([^`]+)`[*:]*$")
_GUTTER = re.compile(r"\s*[0-9]{1,6}(?:\s?[:|│→]|\t|\s{2}|$)")
_DRAWING = re.compile(r"[─│├└┌┐┘▶▼→←↓]|[-=]{1,3}>|<-|[|+`]--")
_DEFINITION = re.compile(
    r"\s*(?:(?:export|default|public|private|protected|static|async|pub)\s+)*"
    r"(?:(?:def|fn|func|function)\s[^(]*\(|(?:class|struct|interface|enum)\s+\w+.*[:{]\s*$)"
)
_STATEMENT = re.compile(
    r"\s*(?:(?:const|let|var)\s+\w+.* = |return\s.*[(;]|from [\w.]+ import |import .* from [\"']"
    r"|[\w.]+ = [\w.]+\(.*\);?$)"
)
_FORESEEN = re.compile(r"\b[wc]ould (?:look|become)\b|\b[wc]ould be\b(?: \w+){0,3}\W*$")
_PLAIN = ("", "text", "txt", "plaintext")
_DIAGRAMS = ("mermaid", "plantuml", "dot", "graphviz", "tree", "ascii")


@dataclass(frozen=True)
class Snippet:
    """Code that a document quotes, with everything that says where it comes from."""

    row: int
    language: str
    lines: tuple[str, ...]
    label: tuple[CodeCitation, ...]
    """Citations in the fence's own line, or in a comment above the code."""
    named: tuple[str, ...]
    """A file that the label names without a line."""
    caption: tuple[CodeCitation, ...]
    """Citations in the prose that leads up to the block, or in a line of credit below it."""
    lead: str
    proposed: bool
    example: bool
    """Whether its fence or the prose above calls it an example, a request, a response or the like."""

    @property
    def is_drawing(self) -> bool:
        """Tell whether the block is a diagram or a folder tree drawn in plain text."""
        nonblank = [line for line in self.lines if line.strip()]
        drawn = [line for line in nonblank if _DRAWING.search(line) or re.fullmatch(r"\s*\S+/(\s.*)?", line)]
        is_code = any(re.search(r"[;{]$|\).*:$| = ", line) for line in nonblank)
        return self.language in _PLAIN and 2 * len(drawn) >= len(nonblank) and not is_code

    @property
    def defines(self) -> bool:
        """Tell whether the block defines a function or a type."""
        return any(map(_DEFINITION.match, self.lines))

    @property
    def is_unmarked_code(self) -> bool:
        """Whether a block that names no programming language is written in one all the same."""
        if self.language not in _PLAIN or any(line.startswith(("$ ", "Traceback")) for line in self.lines):
            return False
        return self.defines or any(map(_STATEMENT.match, self.lines))


def read(page: MarkdownText, block: CodeBlock) -> list[Snippet]:
    """Return the snippets in a code block: one, or one for each comment that cites a location."""
    language = (re.match(r"[A-Za-z][\w+#-]*", block.info) or [""])[0].lower()
    if language in _DIAGRAMS:
        return []
    lead_rows = _rows_above(page, block)
    lead = page.text(lead_rows)
    caption = tuple(
        each for row in [*lead_rows, *_attribution_row(page, block)] for each in _citations_at(page, row)
    )
    proposed = _is_proposal(block, lead, cites=bool(caption))
    introduced = _INTRODUCED.search(lead[-400:]) if not caption else None
    from_lead = (introduced[1],) if introduced and citations.looks_like_file(introduced[1]) else ()
    example = bool(_EXAMPLE.search(f"{block.info} {lead}"))
    snippets = []
    for row, label, named, lines in _split_at_labels(page, block):
        quoted = _without_gutter(_old_side(lines) if language == "diff" else lines)
        snippets.append(
            Snippet(row, language, quoted, label, named or from_lead, caption, lead, proposed, example)
        )
    return [snippet for snippet in snippets if any(map(str.strip, snippet.lines))]


def info_citations(page: MarkdownText, block: CodeBlock) -> tuple[CodeCitation, ...]:
    """Citations in a fence's own line, such as `python title="cart.py:41"` or `41:45:cart.py`."""
    if not block.info:
        return ()
    row = block.rows.start
    line = page.lines[row]
    if editor := _EDITOR_INFO.fullmatch(line, max(0, line.find(block.info)), len(line.rstrip())):
        start, end = int(editor[1]), int(editor[2])
        return (CodeCitation((editor[3],), start, end, row, editor.span(), editor.span(1), editor.span(2)),)
    return _citations_at(page, row)


class _LabelledLines(NamedTuple):
    row: int
    label: tuple[CodeCitation, ...]
    named: tuple[str, ...]
    lines: list[str]


def _split_at_labels(page: MarkdownText, block: CodeBlock) -> list[_LabelledLines]:
    """Split a block at each comment that names a file or cites a location."""
    in_info = tuple(word for word in re.split(r"[\s:=\"']+", block.info) if citations.looks_like_file(word))
    pieces = [_LabelledLines(block.rows.start, info_citations(page, block), in_info, [])]
    for row, line in enumerate(block.body, block.body_row):
        comment = _LABEL.fullmatch(line)
        opening = not any(map(str.strip, pieces[-1].lines))
        label = _label(page, row, comment[1], opening) if comment else ()
        if row == block.body_row and not comment and block.info not in _PLAIN:
            label = tuple(each for each in _citations_at(page, row) if _is_alone(each, page.lines[row]))
        named = _named_file(comment[1]) if comment and (opening or pieces[-1].named) else ()
        if label or named:
            if opening and not label:
                label = pieces[-1].label
            pieces.append(_LabelledLines(row, label, named, []))
        else:
            pieces[-1].lines.append(line)
    return pieces


def _label(page: MarkdownText, row: int, comment: str, opening: bool) -> tuple[CodeCitation, ...]:
    """Return the citations by which a comment labels the code below it.

    Below the first line, a comment counts only if it starts with the citation. Otherwise it is part of the
    quoted code.
    """
    cited = _citations_at(page, row)
    leads = any(comment.startswith(spelling) for each in cited for spelling in each.spellings)
    return cited if leads or opening else ()


def _is_alone(citation: CodeCitation, line: str) -> bool:
    """Tell whether a line holds nothing but a citation, bare or as a comment."""
    start, end = citation.columns
    before, after = line[:start], line[end:]
    is_string = any(quote in before and quote in after for quote in "\"'")
    is_bare = _ANY_MARKS.fullmatch(before) and _ANY_MARKS.fullmatch(after)
    return citations.looks_like_file(citation.path) and bool(is_bare) and not is_string


def _named_file(comment: str) -> tuple[str, ...]:
    path = re.split(r"`| [(—–-]| \*/", comment.strip())[0]
    return (path,) if citations.looks_like_file(path) and ("/" in path or " " not in path) else ()


def _citations_at(page: MarkdownText, row: int) -> tuple[CodeCitation, ...]:
    return tuple(citations.find(page.lines[row], row))


def _is_proposal(block: CodeBlock, lead: str, *, cites: bool) -> bool:
    """Whether a block is offered as new code. Prose that cites a place has to open by saying so."""
    opening = "".join(line for line in block.body[:1] if _LABEL.fullmatch(line))
    if _PROPOSAL.search(f"{block.info} {opening}") or re.search(r"\((?:new\b|신규)", opening):
        return True
    if cites:
        return bool(_PROPOSAL.match(lead.lstrip("#*_- ")))
    return bool(_PROPOSAL.search(lead) or _FORESEEN.search(lead))


def _is_blank(page: MarkdownText, row: int) -> bool:
    return not page.lines[row].strip(" \t>")


def _rows_above(page: MarkdownText, block: CodeBlock) -> range:
    """The paragraph, list or heading just above a block; of a list that ends in a colon, its last item."""
    stop = block.rows.start
    while stop and _is_blank(page, stop - 1):
        stop -= 1
    start = stop
    while start and start - 1 not in page.code_rows and not _is_blank(page, start - 1):
        start -= 1
        if page.heading(start) or (page.is_bullet(start) and page.lines[stop - 1].rstrip("* ").endswith(":")):
            break
    return range(start, stop)


def _attribution_row(page: MarkdownText, block: CodeBlock) -> list[int]:
    """The line below a block, if it does nothing but cite a place and introduces no other block."""
    below = range(block.rows.stop, min(block.rows.stop + 4, len(page.lines)))
    nonblank = [row for row in below if not _is_blank(page, row)]
    if not nonblank or page.is_bullet(nonblank[0]) or any(row in page.code_rows for row in nonblank[:2]):
        return []
    line, cited = page.lines[nonblank[0]], _citations_at(page, nonblank[0])
    if not cited or any(map(str.isalnum, line[cited[-1].columns[1] :])):
        return []
    return nonblank[:1] if _ATTRIBUTION.fullmatch(line[: cited[0].columns[0]]) else []


def _old_side(diff: list[str]) -> list[str]:
    """Return the lines that a diff says the file holds now."""
    kept = (line for line in diff if not line.startswith(("+", "--- ", "diff ", "index ")))
    return ["..." if line.startswith("@@") else line.removeprefix("-") for line in kept]


def _without_gutter(lines: list[str]) -> tuple[str, ...]:
    """Drop line numbers copied from an editor: those that open every line, and count up."""
    numbered = [gutter for line in lines if (gutter := _GUTTER.match(line))]
    numbers = [int(gutter[0].strip(" \t:|│→")) for gutter in numbered]
    worded = sum(any(map(str.isalnum, line)) for line in lines)
    if not numbered or len(numbered) < worded or numbers != sorted(set(numbers)):
        return tuple(lines)
    return tuple(line[gutter.end() :] if (gutter := _GUTTER.match(line)) else line for line in lines)
