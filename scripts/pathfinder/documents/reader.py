"""Turn an address or a file into a snapshot."""

import os
import re
import stat
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from pathfinder.core import clock
from pathfinder.documents import canonical, decoding, fingerprints, identity, media_types, metadata
from pathfinder.documents.errors import Gone, Unreachable, Unreadable
from pathfinder.documents.formats import plaintext
from pathfinder.documents.snapshot import Extract, Snapshot, digest, lay_out, stored_address, version_id

if TYPE_CHECKING:
    from pathfinder.documents.web.fetch import Limits, Permit

LONGEST_TEXT = 8_000_000
_ABSTRACT_PAGE = re.compile(r"arxiv\.org/abs/|pubmed\.ncbi\.nlm\.nih\.gov/\d|/doi/abs/|/article/abs/")


def read_url(url: str, permit: "Permit | None" = None, limits: "Limits | None" = None) -> Snapshot:
    """Fetch a source. `permit(url)` is called before every request, and raises to refuse it."""
    from pathfinder.documents.web import fetch

    visit = fetch.Visit(permit, limits or fetch.Limits())
    target = url
    while True:
        download = visit.download(target)
        media, extract = _extract(download.body, download.url, download.content_type)
        if not extract.forwards_to:
            return _snapshot(stored_address(url), download.url, media, extract)
        target = extract.forwards_to


def read_file(path: Path, address: str) -> Snapshot:
    """Read a regular file, and record it under the name `address`."""
    try:
        # Without O_NONBLOCK, opening a pipe would wait for a writer.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise Unreadable(f"{address} is not a regular file. Name a document.")
            data = file.read(decoding.LARGEST + 1)
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise Gone(f"{address}: there is no such file. Check the name.") from error
    except OSError as error:
        raise Unreadable(f"{address} can't be read: {error.strerror}.") from error
    return read_bytes(data, address, name=path.name)


def read_bytes(data: bytes, address: str, content_type: str = "", name: str = "") -> Snapshot:
    """A snapshot of a document that is already at hand. Its kind is told from `name`, else from `address`."""
    return _snapshot(
        stored_address(address), stored_address(address), *_extract(data, address, content_type, name)
    )


def _name(address: str) -> str:
    return PurePosixPath(unquote(urlsplit(address).path) if identity.is_web(address) else address).name


def _extract(data: bytes, address: str, content_type: str, name: str = "") -> tuple[str, Extract]:
    if data.startswith(b"\x1f\x8b") and len(data) <= decoding.LARGEST:
        data, content_type = decoding.inflate(data, decoding.LARGEST) or data, ""
    if len(data) > decoding.LARGEST:
        raise Unreachable(f"{address} is larger than {decoding.LARGEST / 1e6:g} MB. Give a part of it.")
    media = media_types.media(name or _name(address), content_type, data[:2048])
    if media == "pdf":
        from pathfinder.documents.formats import pdf

        return media, pdf.extract(data, address)
    text = decoding.decode(data, content_type, markup=media == "html") if media else None
    if media is None or text is None:
        raise Unreadable(
            f"{address} is unreadable: it is binary. HTML, PDF, Markdown, text and code are read."
        )
    if media == "html":
        from pathfinder.documents.formats.html import page

        return media, page.extract(text, address)
    _refuse_long(text, address)
    return media, plaintext.markdown(text) if media == "markdown" else plaintext.text_file(
        text, media == "code"
    )


def _refuse_long(text: str, address: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise Unreachable(f"{address} has more than {LONGEST_TEXT:,} characters of text. Give a part of it.")


def _snapshot(address: str, final_address: str, media: str, extract: Extract) -> Snapshot:
    text, blocks, struck, seams = lay_out(extract.parts)
    if not text:
        raise Unreadable(f"{address} is unreadable: it has no text. Use another source.")
    _refuse_long(text, address)
    sha256 = digest(text)
    title = extract.title or metadata.label(_name(final_address) or final_address)
    publisher = identity.publisher(final_address)
    return Snapshot(
        id=version_id(address, sha256),
        address=address,
        final_address=final_address,
        title=title,
        authors=extract.authors,
        published=extract.published
        or metadata.date_in_address(final_address)
        or metadata.date_in_footer(text),
        site=extract.site or ("" if publisher == identity.LOCAL else publisher),
        fetched_at=clock.now(),
        sha256=sha256,
        media=media,
        text=text,
        links=extract.links,
        works=canonical.keys(address, final_address, extract.canonical, extract.identifiers),
        fingerprint=fingerprints.sketch(text if extract.main is None else extract.main, title, publisher),
        abstract_only=media == "html"
        and (extract.abstract_only or bool(_ABSTRACT_PAGE.search(final_address))),
        blocks=blocks,
        struck=struck,
        seams=seams,
    )
