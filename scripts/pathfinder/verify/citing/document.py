"""A document as statements, each tied to what it cites."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby

from pathfinder.core import frontmatter
from pathfinder.core.errors import Refusal
from pathfinder.text import markdown as markdown_text
from pathfinder.verify.citing import author_year, bare_numbers, labels, links
from pathfinder.verify.citing.models import Citation, Marker
from pathfinder.verify.citing.references import Entry, References
from pathfinder.verify.page.marked_text import plain_text
from pathfinder.verify.statements import CODE_SPAN, Statement, StatementKind, split_statements

MAX_CHARACTERS = 2_000_000
MAX_SOURCES = 1000
MAX_STATEMENTS = 20_000

# Whatever its style, a citation is rewritten as this, with its position in `CitedDocument.citations`.
TOKEN = re.compile("\\[\ue000(\\d+)\\]")
_TOKENS = f"(?:[ ,;]*{TOKEN.pattern})+"
_TRAILING = re.compile(f"(?:\\s*{TOKEN.pattern})+")
_ASIDE = re.compile(
    f"(?i) ?[(（](?:(?:sources?|see(?: also)?|via|출처|来源)[:：]?)?(?P<tokens>{_TOKENS}) ?[)）]"
)
_NOTE = re.compile(rf"\\\[note:(?P<tokens>{_TOKENS})\\\]")  # a LaTeX footnote that holds only addresses
_CAPTION = re.compile(r"(?i)[\W_]*(?:(?:data )?sources?|see(?: also)?|references?|출처|来源)?[\W_]*")
_MAX_LABEL_WORDS = 4
_EMBEDDED_PICTURE = re.compile(r"data:image/[\w+]+;base64,[\w+/=]+")
# What an export adds that no reader sees, and its pictures, which can't be checked.
_REWRITES = (
    (r"(?s)<!--.{0,5000}?-->|<span style=.display: ?none.>.{0,5000}?</span>", ""),
    (r"(?m)^\[[^\]\n]+\]: <?data:.*|<img src=\"https://r2cdn[^<>]*>|</?(?:div|span|center)\b[^<>]*>", ""),
    (r"!\[([^\[\]\n]*)\](?:\([^()\n]*\)|\[[^\[\]\n]*\])", "▨"),
    (r"<br ?/?>", " "),
    (r"<a [^<>]*?href=[\"']([^\"'<>]+)[\"'][^<>]*>(.{0,600}?)</a>", r"[\2](\1)"),
    (r"(?<![\d])<sup>(\d[\d, –-]*)</sup>", r"^(\1)"),
    (r"<sup>(\\?\[.{0,600}?)</sup>", r"\1"),
)


@dataclass
class CitedStatement:
    """A statement in plain words, with its citations. Its offsets are in `CitedDocument.markdown`."""

    statement: Statement
    citations: list[Citation]

    @property
    def addresses(self) -> list[str]:
        """The address of each source that it cites, once."""
        return list(dict.fromkeys(citation.address for citation in self.citations if citation.address))


@dataclass
class CitedDocument:
    """A document without its reference lists, and with a `TOKEN` in the place of each citation."""

    markdown: str
    citations: list[Citation]
    statements: list[CitedStatement] = field(default_factory=list)
    # The addresses in its reference lists, whether anything cites them or not.
    listed: list[str] = field(default_factory=list)

    @property
    def addresses(self) -> list[str]:
        """The address of each source that a statement cites, in the order of first use."""
        return list(dict.fromkeys(address for each in self.statements for address in each.addresses))


def parse_document(markdown: str) -> CitedDocument:
    """Split a Markdown document into statements and tie each to its citations, or refuse one too large."""
    parsed = markdown_text.parse(_tidy(markdown))
    references = References(parsed.lines, parsed.code_rows)
    lines = ["" if row in references.rows else line for row, line in enumerate(parsed.lines)]
    prose = "\n".join(
        "\0" * len(line) if row in parsed.code_rows else CODE_SPAN.sub(_hide_code, line)
        for row, line in enumerate(lines)
    )
    document = _with_tokens("\n".join(lines), _find_markers(prose, references))
    _check_limit(len({citation.address for citation in document.citations} - {""}), MAX_SOURCES, "sources")
    document.statements = _tie(document)
    _check_limit(len(document.statements), MAX_STATEMENTS, "statements")
    listed = (citation.address for entry in references.entries for citation in entry.citations())
    document.listed = list(dict.fromkeys(filter(None, listed)))
    return document


def _check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Refusal(f"The document has {count:,} {what}, and the limit is {limit:,}. Check it in parts.")


def _tidy(markdown: str) -> str:
    markdown = re.sub(r"\r\n?", "\n", markdown).replace("\ue000", "").replace("\xa0", " ")
    header, body = frontmatter.split(markdown)
    if header is not None and re.match(r"[\w-]+ *:", header):
        markdown = body
    markdown = _EMBEDDED_PICTURE.sub("data:", markdown)
    _check_limit(len(markdown), MAX_CHARACTERS, "characters")
    for pattern, replacement in _REWRITES:
        markdown = re.sub(pattern, replacement, markdown)
    return markdown


def _hide_code(span: re.Match[str]) -> str:
    """Overwrite a span of code, so that nothing in it cites. Its marks stay, as the end of a word."""
    return "`" + "\1" * (len(span[0]) - 2) + "`"


def _find_markers(prose: str, references: References) -> list[Marker]:
    """Run each style's finder over what the surer ones before it have left."""
    line_starts = list(accumulate(len(line) + 1 for line in prose.split("\n")))
    markers: list[Marker] = []

    def find_entry(label: str, offset: int) -> Entry | None:
        return references.find(label, bisect_right(line_starts, offset))

    def take(find: Callable[[str], Iterable[Marker]]) -> int:
        nonlocal prose
        found: list[Marker] = []
        for marker in sorted(find(prose), key=lambda marker: marker.start):
            overlaps = found and marker.start < found[-1].end
            if not overlaps and "\0" not in prose[marker.start : marker.end]:
                found.append(marker)
        prose = links.blank(prose, found)
        markers.extend(found)
        return sum(any(citation.address for citation in marker.citations) for marker in found)

    take(labels.find_lost)
    take(links.find_links)
    labelled = sum(marker.citations[0].label.isdecimal() for marker in markers)
    take(links.find_addresses)
    take(links.find_identifiers)
    labelled += take(lambda text: labels.find_reference_links(text, find_entry))
    labelled += take(lambda text: labels.find_brackets(text, find_entry))
    labelled += take(lambda text: labels.find_superscripts(text, find_entry))
    labelled += take(lambda text: author_year.find_author_years(text, references.entries))
    bare = bare_numbers.find_bare_numbers(prose, find_entry) if references.entries else []
    # A document keeps to one style, so among proper markers a bare number is data.
    if len(bare) > 2 * labelled:
        take(lambda text: bare)
    return sorted(markers, key=lambda marker: marker.start)


def _with_tokens(text: str, markers: list[Marker]) -> CitedDocument:
    citations: list[Citation] = []
    pieces, position = [], 0
    for marker in markers:
        words = marker.words
        if "\1" in words:
            written = " ".join(text[marker.start : marker.end].split())
            words = written[1 : 1 + len(words)]
        before = text[position : marker.start] + words
        tokens = "".join(f"[\ue000{len(citations) + n}]" for n in range(len(marker.citations)))
        pieces += [before, "" if before[-1:].isspace() else " ", tokens]
        citations += marker.citations
        position = marker.end
    markdown = "".join([*pieces, text[position:]])
    markdown = _NOTE.sub(r"\g<tokens>", markdown)
    markdown = _ASIDE.sub(lambda aside: " " + re.sub("[ ,;]", "", aside["tokens"]), markdown)
    markdown = re.sub("(\ue000\\d+\\])[ ,;]+(?=\\[\ue000)", r"\1", markdown)
    return CitedDocument(re.sub(r"\n{3,}\Z", "\n", markdown), citations)


def _tie(document: CitedDocument) -> list[CitedStatement]:
    """Return the statements that say something, each with its own citations or those meant for it."""
    tied: list[CitedStatement] = []

    def cited_in(text: str) -> list[Citation]:
        return [document.citations[int(number)] for number in TOKEN.findall(text)]

    split = split_statements(document.markdown, trailing=_TRAILING)
    for _, block in groupby(split, key=lambda statement: statement.block):
        row_start = len(tied)
        for_row: list[Citation] = []
        for statement in block:
            plain = _in_plain_words(statement)
            citations = cited_in(statement.text)
            is_caption = _CAPTION.fullmatch(plain.text)
            in_source_column = bare_numbers.SOURCE_COLUMN.fullmatch(plain.column)
            if statement.kind is StatementKind.CELL and citations and (is_caption or in_source_column):
                for_row += citations
            elif not is_caption or (citations and not tied):
                shared = cited_in(statement.lead_in + statement.column)
                tied.append(CitedStatement(plain, citations or shared))
            elif citations:
                for earlier in _captioned(tied):
                    earlier.citations = earlier.citations + citations
        for cell in tied[row_start:]:
            if not (_is_label(cell.statement) and len(tied) > row_start + 1):
                cell.citations = cell.citations + for_row
    return [each for each in tied if each.citations or not _is_label(each.statement)]


def _captioned(tied: list[CitedStatement]) -> list[CitedStatement]:
    """Return what citations that stand alone are for: the table before them, or else the last statement."""
    cells = []
    for earlier in reversed(tied):
        if earlier.statement.kind is not StatementKind.CELL:
            break
        if not earlier.citations and not _is_label(earlier.statement):
            cells.append(earlier)
    return cells or tied[-1:]


def _is_label(statement: Statement) -> bool:
    """Tell whether a statement only names a section, a column or a row."""
    if statement.kind is StatementKind.CELL:
        return not statement.row and len(statement.text.split()) <= _MAX_LABEL_WORDS
    return statement.kind is not StatementKind.SENTENCE


def _in_plain_words(statement: Statement) -> Statement:
    def plain(markdown: str) -> str:
        # Emphasis that runs over several sentences leaves a mark at either end.
        return plain_text(_TRAILING.sub("", markdown)).strip(" *") if markdown else ""

    names = ("text", "heading", "lead_in", "column", "row")
    text, heading, lead_in, column, row = (plain(getattr(statement, name)) for name in names)
    return replace(statement, text=text, heading=heading, lead_in=lead_in, column=column, row=row)
