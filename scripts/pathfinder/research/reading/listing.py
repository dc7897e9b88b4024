"""What the sources hold: the list that `read` gives, and the overview that a research is planned from."""

import math
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import urlsplit

from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading import history
from pathfinder.research.reading.corpus import Corpus
from pathfinder.research.reading.hits import closeness, matches_by_source
from pathfinder.research.reading.passage_index import IndexedSource, PassageIndex
from pathfinder.research.reading.replies import source_json, without_blanks
from pathfinder.research.reading.request import ReadRequest
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.search.index import Progress
from pathfinder.store import Json
from pathfinder.text.truncate import fit, size

_PAGE_BYTES = 6000
_ROW_BYTES = 200  # about what one source takes in the list
_OVERVIEW_BYTES = 9000
_FOLDERS_BYTES = 1500
_UNREAD_BYTES = 600


def overview(ledger: Ledger, on_progress: Progress | None = None) -> Json:
    """Describe a session's sources in about 9,000 bytes: their folders, and those closest to the question."""
    corpus = Corpus(SourceLoader(ledger), on_progress=on_progress)

    def describe(index: PassageIndex) -> tuple[Json, list[Json]]:
        sources = _closest_first(index, ledger.question)
        closest = fit((source_json(index.read_in_full(source)) for source in sources), _OVERVIEW_BYTES)
        return {"source_count": len(sources), "folders": _folders(index, sources)}, closest

    reply, closest = corpus.search(describe)
    if unread := corpus.left_out():
        reply |= {"unread_count": len(unread), "unread": fit(unread, _UNREAD_BYTES)}
    reply["closest"] = fit(closest, _OVERVIEW_BYTES - size(reply))
    return reply


def list_sources(index: PassageIndex, loader: SourceLoader, request: ReadRequest) -> Json:
    """Return one page of the sources, by address. The first page sums up their folders."""
    session = loader.session
    # A named page is stored by the first search, so that alone doesn't show that anyone has read it.
    stored = {snapshot.address for snapshot in loader.snapshots.latest()} - set(loader.listed)
    already_read = stored.union(history.read(session.project, session.id)["opened"])
    sources = _readable(index)
    per_page = (request.size or _PAGE_BYTES) // _ROW_BYTES
    page, pages = request.page or 1, max(1, math.ceil(len(sources) / per_page))
    if page > pages:
        raise Refusal(f"page: the list has pages 1 to {pages}.")
    reply: Json = {"source_count": len(sources), "page": page, "pages": pages}
    if page < pages:
        reply["next_page"] = page + 1
    if page == 1:
        reply["folders"] = _folders(index, sources)
    shown = map(index.read_in_full, sources[(page - 1) * per_page : page * per_page])
    reply["sources"] = [source_json(source) | {"read": source.address in already_read} for source in shown]
    return reply


def _closest_first(index: PassageIndex, question: str) -> list[IndexedSource]:
    matches = matches_by_source(index.matches(question))
    return sorted(_readable(index), key=lambda source: -closeness(matches.get(source.address, ())))


def _readable(index: PassageIndex) -> list[IndexedSource]:
    return [source for source in index.sources if not source.problem]


def _folders(index: PassageIndex, sources: Sequence[IndexedSource]) -> list[Json]:
    """Count the sources by folder or site, as deep below the folder that they share as there is room for."""
    paths = [source.address for source in sources if not is_web(source.address)]
    shared_depth = len(posixpath.commonprefix([path.split("/")[:-1] for path in paths]))
    dates = {source.address: index.published(source) for source in sources}
    rows: list[Json] = []
    for depth in range(shared_depth + 3, shared_depth, -1):
        groups = defaultdict(list)
        for address, date in dates.items():
            groups[_folder(address, depth)].append(date)
        rows = [_folder_json(name, group) for name, group in groups.items()]
        if size(rows) <= _FOLDERS_BYTES:
            return rows
    shown = fit(rows, _FOLDERS_BYTES)
    return [*shown, {"other_folders": len(rows) - len(shown)}]


def _folder(address: str, depth: int) -> str:
    if is_web(address):
        return urlsplit(address).netloc
    return "/".join(address.split("/")[:-1][:depth]) or "."


def _folder_json(name: str, source_dates: Sequence[str]) -> Json:
    dates = sorted(filter(None, source_dates))
    span = " to ".join(dict.fromkeys(dates[:1] + dates[-1:]))
    return {"folder": name, "sources": len(source_dates)} | without_blanks({"dates": span})
