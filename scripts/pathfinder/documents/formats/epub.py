"""Read an EPUB book, chapter by chapter."""

import re

from pathfinder.core.dates import find_date
from pathfinder.documents.errors import Encrypted
from pathfinder.documents.formats import metadata
from pathfinder.documents.formats.archive import Archive, resolve
from pathfinder.documents.formats.extraction import Extract, RawDocument, name_parts
from pathfinder.documents.formats.html.fragments import read_fragment
from pathfinder.documents.formats.xml_tree import attribute, text_of

# An HTML parser would take the rest of the chapter for the content of such an element.
_SELF_CLOSED = re.compile(r"<(?!br\b)(\w+)(\s[^<>]*?)?/>")
# The mark of a note, which a reading program shows raised.
_NOTE_MARK = re.compile(r"""(?<!<sup>)<a\s[^<>]*epub:type=["']noteref["'][^<>]*>[^<>]{1,8}</a>""")


def extract(document: RawDocument) -> Extract:
    """Read the chapters in the book's own order, with its title, authors and date."""
    archive = Archive(document.data)
    package_name = attribute(archive.xml("META-INF/container.xml"), ".//rootfile", "full-path")
    package = archive.xml(package_name)
    files = {item.get("id"): resolve(package_name, item.get("href", "")) for item in package.iter("item")}
    chapters = [files.get(entry.get("idref"), "") for entry in package.iter("itemref")]
    locks = archive.optional_xml("META-INF/encryption.xml").iter("CipherReference")
    if any(resolve("", lock.get("URI", "")) in chapters for lock in locks):
        raise Encrypted
    blocks = []
    missing = []
    for name in dict.fromkeys(chapters):
        if name in archive and name.lower().endswith(("html", "htm", "xml")):
            markup = RawDocument(archive.read(name), document.address).text()
            markup = _NOTE_MARK.sub(r"<sup>\g<0></sup>", markup)
            blocks += read_fragment(_SELF_CLOSED.sub(r"<\1\2></\1>", markup))
        else:
            missing.append(name)
    dates = [date for date in package.iter("date") if date.get("event") in (None, "publication")]
    date = text_of(dates[0]) if dates else ""
    return Extract(
        blocks=blocks,
        title=metadata.clean_label(text_of(package.find(".//title"))),
        authors=metadata.clean_authors(map(text_of, package.iter("creator"))),
        published=date if re.fullmatch(r"\d{4}", date) else find_date(date),
        unread=name_parts("Chapters that are missing or are pictures were not read", missing),
    )
