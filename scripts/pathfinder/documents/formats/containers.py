"""Telling from a file's bytes what it really is, where its name may be wrong or too general."""

import re

from pathfinder.documents.errors import Damaged, Encrypted, Unsupported

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # the container of Office 97 to 2003, and of encrypted Office files
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")
_ARCHIVED = {
    "word/document.xml": "docx",
    "ppt/presentation.xml": "pptx",
    "xl/workbook.xml": "xlsx",
    "META-INF/container.xml": "epub",
    "content.xml": "odf",
}
FORMAT_NAMES = (*_ARCHIVED.values(), "xls")
_OLD_FORMATS = {
    "__substg1.0_": "an Outlook message (.msg). Save it as .eml",
    "WordDocument": "a file of Word 97 to 2003 (.doc). Save it as .docx or PDF",
    "PowerPoint Document": "a file of PowerPoint 97 to 2003 (.ppt). Save it as .pptx or PDF",
    "HwpSummaryInformation": "a Hangul file (.hwp). Save it as .docx or PDF",
}
_JATS = re.compile(rb"\s*(?:<[?!][^>]*>\s*|<pmc-articleset>\s*)*<article[\s>].*?<front[\s>]", re.S)


def format_name(data: bytes) -> str:
    """Return the name of the format that the bytes show, or "". Raise if it is one that can't be read."""
    if data.startswith(_ZIP):
        from pathfinder.documents.formats.archive import Archive

        archive = Archive(data)
        return next((name for part, name in _ARCHIVED.items() if part in archive), "")
    if data.startswith(_COMPOUND_FILE):
        return _compound_format(data)
    if data.startswith(_PICTURES):
        return "image"
    return "jats" if _JATS.match(data[:4096].removeprefix(b"\xef\xbb\xbf")) else ""


def _compound_format(data: bytes) -> str:
    def has_stream(name: str) -> bool:
        return name.encode("utf-16-le") in data

    if has_stream("EncryptedPackage"):
        raise Encrypted
    for stream, description in _OLD_FORMATS.items():
        if has_stream(stream):
            raise Unsupported(f"it is {description}")
    if has_stream("Workbook\0") or has_stream("Book\0"):
        return "xls"
    raise Damaged("it is damaged, or an old Office file of a kind that is not read")
