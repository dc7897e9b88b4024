"""The table of document formats.

To add a format, write a module in this package with `extract(document: RawDocument) -> Extract`, and add an
entry to `_TABLE`. The module, and any library that it needs, is imported only when such a document is read.
"""

from dataclasses import dataclass
from enum import Enum, auto
from importlib import import_module

from pathfinder.documents.formats import markup
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.markup import Markup
from pathfinder.languages.file_types import FILE_TYPES, Category


class PlaceKind(Enum):
    """How a place in a document is named to a person."""

    HEADING = auto()
    PAGE = auto()
    LINE = auto()


@dataclass(frozen=True)
class Format:
    """Everything that the rest of the program knows about one document format."""

    name: str  # stored in snapshots as `media`, so it never changes
    label: str  # for messages
    module: str  # the reader, relative to this package
    place: PlaceKind
    markup: Markup  # what a quotation may leave out of the extracted text
    suffixes: str  # separated by spaces
    media_types: str = ""  # shell patterns for the Content-Type, separated by spaces
    signature: bytes = b""  # first bytes that prove the format, whatever the name and the server say
    is_binary: bool = False
    is_isolated: bool = False  # read in a process of its own, under limits on memory and time

    def extract(self, document: RawDocument) -> Extract:
        """Read a document of this format, importing its reader on first use."""
        module = f"{__package__}.{self.module}"
        if self.is_isolated:
            from pathfinder.documents.formats import isolation

            return isolation.extract(module, document)
        extract: Extract = import_module(module).extract(document)
        return extract

    def render_quote(self, quote: str) -> str:
        """Remove this format's markup from a quotation, if its reader has a function of this name."""
        if self.is_binary:
            return quote
        reader = import_module(f"{__package__}.{self.module}")
        return str(reader.render_quote(quote)) if hasattr(reader, "render_quote") else quote


def _binary(name: str, label: str, module: str, suffixes: str, media_types: str, marks: Markup) -> Format:
    place = PlaceKind.HEADING
    return Format(name, label, module, place, marks, suffixes, media_types, is_binary=True, is_isolated=True)


def _encoded(
    name: str,
    label: str,
    module: str,
    suffixes: str,
    media_types: str,
    marks: Markup = markup.LIGHT_MARKUP,
    signature: bytes = b"",
) -> Format:
    """Describe a format that is text, but not text that a person reads as it is."""
    place = PlaceKind.HEADING
    return Format(name, label, module, place, marks, suffixes, media_types, signature, is_isolated=True)


_CODE_SUFFIXES = " ".join(entry.extensions for entry in FILE_TYPES if entry.category is not Category.PROSE)
_TEXT_SUFFIXES = "txt text adoc asciidoc org log"
_MARKDOWN_SUFFIXES = "md markdown mdown mkd rmd qmd"

# The first entry that claims a suffix or a media type gets it, so text and code stay last.
_TABLE = (
    Format("html", "HTML", "html.page", PlaceKind.HEADING, markup.RENDERED, "html htm xhtml shtml", "*html*"),
    Format(
        "pdf",
        "PDF",
        "pdf.document",
        PlaceKind.PAGE,
        markup.PRINTED,
        "pdf",
        "application/pdf",
        signature=b"%PDF-",
        is_binary=True,
        is_isolated=True,
    ),
    _binary("docx", "Word", "office.word", "docx docm dotx", "*wordprocessingml*", markup.LIGHT_MARKUP),
    _binary("pptx", "PowerPoint", "office.powerpoint", "pptx pptm ppsx", "*presentationml*", markup.RENDERED),
    _binary("xlsx", "Excel", "sheets.xlsx", "xlsx xlsm xltx", "*spreadsheetml*", markup.SHEET),
    _binary("xls", "Excel", "sheets.xls", "xls", "", markup.SHEET),
    _binary("odf", "OpenDocument", "office.open_document", "odt ods odp", "*opendoc*", markup.LIGHT_MARKUP),
    _binary("epub", "EPUB", "epub", "epub", "application/epub+zip", markup.RENDERED),
    _binary("image", "scans", "image", "", "", markup.PRINTED),
    _encoded("rtf", "RTF", "rtf.document", "rtf", "*/rtf", signature=b"{\\rtf"),
    _encoded(
        "mail",
        "e-mail",
        "mail",
        "eml mht mhtml",
        "message/rfc822 multipart/related *mimearchive",
        markup.MAIL,
    ),
    _encoded("notebook", "notebooks", "notebook", "ipynb", "*ipynb*"),
    _encoded("subtitles", "subtitles", "subtitles", "srt vtt", "text/vtt *subrip"),
    _encoded("jats", "JATS", "jats", "nxml jats", "*jats*"),
    Format("latex", "LaTeX", "latex", PlaceKind.LINE, markup.LATEX, "tex ltx", "*/x-*tex", is_isolated=True),
    Format(
        "csv", "CSV", "sheets.delimited", PlaceKind.LINE, markup.RENDERED, "csv tsv", "text/csv text/tab-*"
    ),
    Format(
        "markdown", "Markdown", "markdown", PlaceKind.LINE, markup.MARKDOWN, _MARKDOWN_SUFFIXES, "*markdown*"
    ),
    Format("mdx", "MDX", "mdx", PlaceKind.LINE, markup.LIGHT_MARKUP, "mdx"),
    Format(
        "rst", "reStructuredText", "rst.document", PlaceKind.LINE, markup.LIGHT_MARKUP, "rst rest", "*rst"
    ),
    Format("text", "text", "text", PlaceKind.LINE, markup.TEXT, _TEXT_SUFFIXES),
    Format("code", "code", "code", PlaceKind.LINE, markup.CODE, _CODE_SUFFIXES, "*json* *xml* *script*"),
)
FORMATS = {entry.name: entry for entry in _TABLE}
