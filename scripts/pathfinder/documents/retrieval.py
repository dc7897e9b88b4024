"""Reading a web source with the help of outside services: other copies of it, and its retraction."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from html import unescape
from typing import NamedTuple

from pathfinder.core.errors import Refusal
from pathfinder.documents import identity, reader
from pathfinder.documents.errors import DownloadTooLarge, Unreachable, Walled
from pathfinder.documents.formats import metadata
from pathfinder.documents.head import statuses
from pathfinder.documents.snapshot import Snapshot, stored_address, version_id
from pathfinder.documents.web import doi, services, wayback
from pathfinder.documents.web.fetch import FetchLimits, Permit
from pathfinder.documents.web.services import ServiceUnavailable

_COPY_LIMITS = FetchLimits(seconds=15, retries=0)
_MOST_OPEN_COPIES = 2
_SEARCH_HIT = "search result text"


class SearchHit(NamedTuple):
    """What a search engine gave as the title and the text of a page."""

    title: str
    text: str


class _Copy(NamedTuple):
    url: str
    via: str


def read_page(url: str, permit: Permit | None = None, *, use_services: bool = True) -> Snapshot:
    """Read the address itself, and mark it if it is a paper that has been retracted."""
    snapshot = reader.read_url(url, permit)
    return _with_registry_record(snapshot) if use_services else snapshot


def read_page_or_copy(
    url: str,
    permit: Permit | None = None,
    *,
    use_services: bool = True,
    find_hit: Callable[[str], SearchHit | None] = lambda url: None,
) -> Snapshot:
    """Read an address or, if it is dead or walled, its open copy, its Wayback copy or a search hit's text.

    The snapshot's `via` says which was read. If none can be, the address's own error is raised.
    """
    try:
        return read_page(url, permit, use_services=use_services)
    except DownloadTooLarge:
        raise
    except (Unreachable, Walled) as failure:
        return read_copy(url, failure, permit, use_services, find_hit)


def read_copy(
    url: str,
    failure: Refusal,
    permit: Permit | None,
    use_services: bool,
    find_hit: Callable[[str], SearchHit | None] = lambda url: None,
) -> Snapshot:
    """Read another copy of an address that has failed, or raise an error of the same class."""
    address = stored_address(url)
    problems: list[str] = []
    snapshot = None
    if use_services and services.are_on() and services.may_be_told(address):
        snapshot = _read_first(_copies(address, permit, problems), address, permit, problems)
    if snapshot is None and (hit := find_hit(address)):
        snapshot = _read_hit(address, hit)
    if snapshot is None:
        raise type(failure)(" ".join([str(failure), *problems])) from failure
    note = f"The {snapshot.via} was read, because {str(failure).partition('. ')[0]}."
    snapshot = replace(snapshot, unread=(note, *problems, *snapshot.unread))
    return _with_registry_record(snapshot) if use_services else snapshot


def _copies(address: str, permit: Permit | None, problems: list[str]) -> Iterator[_Copy]:
    """Yield other copies, best first. A service is asked only when the copies before it have failed."""
    finders = [partial(_archived_copies, address, permit)]
    if paper := _doi_among([identity.address_key(address)]):
        catalogues = (doi.copies_in_europe_pmc, doi.copies_in_openalex)
        finders[:0] = [partial(_open_copies, catalogue, paper) for catalogue in catalogues]
    for find in finders:
        try:
            yield from (copy for copy in find() if copy.url != address)
        except Refusal as refusal:
            problems.append(str(refusal))


def _open_copies(catalogue: Callable[[str], list[doi.OpenCopy]], paper: str) -> list[_Copy]:
    return [_Copy(copy.url, f"open copy ({copy.version})") for copy in catalogue(paper)[:_MOST_OPEN_COPIES]]


def _archived_copies(address: str, permit: Permit | None) -> list[_Copy]:
    if permit:  # an archive that may not be read is not asked either
        permit(f"{services.address_of('wayback')}/web/{address}")
    capture = wayback.newest_capture(address)
    return [_Copy(capture.url, f"Wayback copy of {capture.day}")] if capture else []


def _read_first(
    copies: Iterator[_Copy], address: str, permit: Permit | None, problems: list[str]
) -> Snapshot | None:
    """Return the first copy that can be read, as a snapshot of `address`."""
    for copy in copies:
        try:
            snapshot = reader.read_url(copy.url, permit, _COPY_LIMITS)
        except Refusal as refusal:
            problems.append(f"The {copy.via} was not read: {str(refusal).partition('. ')[0]}.")
            continue
        return replace(
            snapshot,
            id=version_id(address, snapshot.sha256),
            address=address,
            via=copy.via,
            works=tuple(dict.fromkeys([identity.address_key(address), *snapshot.works])),
        )
    return None


def _read_hit(address: str, hit: SearchHit) -> Snapshot | None:
    try:
        snapshot = reader.read_bytes(hit.text.encode(errors="replace"), address, name="hit.md")
    except Refusal:
        return None
    title = metadata.clean_label(hit.title) or snapshot.title
    return replace(snapshot, title=title, via=_SEARCH_HIT, unread=("That may be only a part of the page.",))


def _doi_among(keys: list[str]) -> str:
    return next((key.removeprefix("doi:") for key in keys if key.startswith("doi:")), "")


def _with_registry_record(snapshot: Snapshot) -> Snapshot:
    """Add what the registries know of a public paper: its retraction, and details that the page lacks."""
    # A page's own identifiers come last, and are surer than a DOI that is cut out of an address.
    paper = _doi_among(list(reversed(snapshot.works)))
    own_addresses = [snapshot.address] if snapshot.via else [snapshot.address, snapshot.final_address]
    if not paper or not services.are_on() or not all(map(services.is_public, own_addresses)):
        return snapshot
    try:
        work = doi.look_up(paper)
    except ServiceUnavailable as failure:
        note = f"It was not checked for a retraction. {failure}"
        return replace(snapshot, unread=(*snapshot.unread, note))
    if work is None:
        return snapshot
    registered_title = metadata.clean_label(unescape(re.sub(r"</?[a-z][^<>]*>", "", work.title)))
    return replace(
        snapshot,
        title=snapshot.title if snapshot.has_title else registered_title or snapshot.title,
        authors=snapshot.authors or metadata.clean_authors(work.authors),
        published=snapshot.published or work.published,
        status=statuses.RETRACTED if work.retracted else snapshot.status,
    )
