"""Turn an address or a file into a snapshot."""

import os
import re
import stat
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pathfinder.core import clock
from pathfinder.documents import identity
from pathfinder.documents.blocks import join_blocks
from pathfinder.documents.errors import Gone, NotRendered, ReaderError, Unreachable, Unreadable
from pathfinder.documents.formats import detection, metadata
from pathfinder.documents.formats.extraction import Extract, RawDocument, check_length
from pathfinder.documents.formats.table import Format
from pathfinder.documents.head.describe import with_head
from pathfinder.documents.identity import canonical, fingerprints, local_files
from pathfinder.documents.limits import MAX_BYTES, inflate
from pathfinder.documents.snapshot import (
    Snapshot,
    digest,
    file_name,
    stand_in_title,
    stored_address,
    version_id,
)

if TYPE_CHECKING:
    from pathfinder.documents.web.fetch import FetchLimits, Permit

_URL_SCHEME = re.compile(r"[a-z][a-z\d+.-]*://", re.I)
_GZIP_SIGNATURE = b"\x1f\x8b"


def read_source(source: str | os.PathLike[str], *, fingerprint: bool = True) -> Snapshot:
    """Read a file or a web address that the user named. An address of any other scheme is refused.

    `fingerprint` is passed on to `read_file`.
    """
    if isinstance(source, str) and _URL_SCHEME.match(source):
        return read_url(source)
    return read_file(Path(os.path.expanduser(source)), os.fspath(source), fingerprint=fingerprint)


def read_url(url: str, permit: "Permit | None" = None, limits: "FetchLimits | None" = None) -> Snapshot:
    """Fetch a web address and read it. `permit(url)` runs before each request, and raises to refuse it."""
    from pathfinder.documents.web import fetch

    fetcher = fetch.Fetcher(permit, limits or fetch.FetchLimits())
    target = url
    while True:
        download = fetcher.download(target)
        document_format, extract = _extract(download.body, download.url, download.content_type)
        if not extract.forwards_to:
            return _snapshot(stored_address(url), download.url, document_format, extract)
        target = extract.forwards_to


def read_file(path: Path, address: str, *, fingerprint: bool = True) -> Snapshot:
    """Read a regular file, and record it under the name `address`.

    The fingerprint costs as much as all the rest, so leave it out of a snapshot that won't be stored.
    """
    try:
        # Without O_NONBLOCK, opening a pipe would wait for a writer.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise Unreadable(f"{address} is not a regular file. Name a document.")
            data = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise Gone(f"{address}: there is no such file. Check the name.") from error
    except OSError as error:
        raise Unreadable(f"{address} can't be read: {error.strerror}.") from error
    snapshot = read_bytes(data, address, name=path.name, fingerprint=fingerprint)
    if fingerprint:
        return _in_manual(snapshot, local_files.manual_key(path, address))
    return snapshot


def read_bytes(
    data: bytes, address: str, content_type: str = "", name: str = "", *, fingerprint: bool = True
) -> Snapshot:
    """Read a document from memory. Its suffix is taken from `name`, or else from `address`."""
    document_format, extract = _extract(data, address, content_type, name)
    stored = stored_address(address)
    return _snapshot(stored, stored, document_format, extract, fingerprint)


def decompress(data: bytes, address: str) -> bytes:
    """Return a document's own bytes, unpacking them if they are gzip. One that is too large is refused."""
    if data.startswith(_GZIP_SIGNATURE) and len(data) <= MAX_BYTES:
        data = inflate(data, MAX_BYTES) or data
    if len(data) > MAX_BYTES:
        raise Unreachable(f"{address} is larger than {MAX_BYTES / 1e6:g} MB. Give a part of it.")
    return data


def _extract(data: bytes, address: str, content_type: str, name: str = "") -> tuple[Format, Extract]:
    """Decompress a document, detect its format and run that format's reader."""
    if data.startswith(_GZIP_SIGNATURE):
        content_type = ""
    data = decompress(data, address)
    document = RawDocument(data, address, detection.declared_charset(content_type))
    media = "text"  # until its format is known
    try:
        document_format = detection.choose(name or file_name(address), content_type, data)
        media = document_format.name
        extract = document_format.extract(document)
    except ReaderError as error:
        message = f"{address} is unreadable: {error}. {error.advice}".strip()
        raise NotRendered(message, document, media) from error
    except RecursionError as error:
        raise Unreadable(f"{address} is unreadable: it nests too deeply. Use another source.") from error
    extract = replace(extract, raw=document)
    return document_format, with_head(extract, document, document_format.name, name or file_name(address))


def _snapshot(
    address: str, final_address: str, document_format: Format, extract: Extract, fingerprint: bool = True
) -> Snapshot:
    """Build a snapshot from a reader's result, filling in what the document did not say about itself."""
    joined = join_blocks(extract.blocks)
    text = joined.text
    if not text:
        message = f"{address} is unreadable: it has no text. Use another source."
        raise NotRendered(message, extract.raw, document_format.name)
    check_length(text, address)
    sha256 = digest(text)
    title = extract.title or stand_in_title(final_address)
    published = extract.published or metadata.date_in_address(final_address) or metadata.date_in_footer(text)
    publisher = identity.publisher(final_address)
    site = extract.site
    if not site and publisher != identity.LOCAL:
        site = publisher
    main_text = text if extract.main_text is None else extract.main_text
    snapshot = Snapshot(
        id=version_id(address, sha256),
        address=address,
        final_address=final_address,
        title=title,
        authors=extract.authors,
        published=published,
        status=extract.status,
        site=site,
        fetched_at=clock.now(),
        sha256=sha256,
        media=document_format.name,
        text=text,
        links=extract.links,
        works=canonical.work_keys(address, final_address, extract.canonical, extract.identifiers),
        fingerprint=fingerprints.sketch(main_text, title, publisher) if fingerprint else "",
        abstract_only=extract.abstract_only,
        unread=extract.unread,
        raw=extract.raw,
        blocks=joined.blocks,
        struck=joined.struck,
        element_boundaries=joined.element_boundaries,
    )
    return _in_manual(snapshot, extract.manual)


def _in_manual(snapshot: Snapshot, manual_key: str) -> Snapshot:
    """Make a page a part of its manual, unless a byline and a date show it to be a work of its own."""
    if not manual_key or (snapshot.authors and snapshot.published):
        return snapshot
    return replace(snapshot, works=(*snapshot.works, manual_key))
