"""What the sources hold: the list that `read` gives, and the overview that a research is planned from."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import urlsplit

from pathfinder.core.addresses import is_web
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading import history
from pathfinder.research.reading.corpus import Corpus
from pathfinder.research.reading.passage_index import IndexedSource, PassageIndex
from pathfinder.research.reading.replies import one_page, source_json, without_blanks
from pathfinder.research.reading.request import ReadRequest
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.search.index import Progress
from pathfinder.store import Json
from pathfinder.text.truncate import fit, size

_PAGE_BYTES = 5000
_OVERVIEW_BYTES = 5000
_FOLDERS_BYTES = 1500
_UNREAD_BYTES = 600
# A source's closeness to the question is the sum of the scores of this many of its best passages.
_BEST_PASSAGES = 3


def overview(ledger: Ledger, on_progress: Progress | None = None) -> Json:
    """Describe a session's sources in about 5,000 bytes: their folders, and those closest to the question."""
    corpus = Corpus(SourceLoader(ledger), on_progress=on_progress)
    sources = corpus.search(lambda index: _closest_first(index, ledger.question))
    reply: Json = {"source_count": len(sources), "folders": _folders(sources)}
    if unread := corpus.left_out():
        reply |= {"unread_count": len(unread), "unread": fit(unread, _UNREAD_BYTES)}
    reply["closest"] = fit(map(source_json, sources), _OVERVIEW_BYTES - size(reply))
    return reply


def list_sources(index: PassageIndex, loader: SourceLoader, request: ReadRequest, question: str) -> Json:
    """Return one page of the sources, closest to the question first. The first page sums up their folders."""
    session = loader.session
    # A named page is stored by the first search, so that alone doesn't show that anyone has read it.
    stored = {snapshot.address for snapshot in loader.snapshots.latest()} - set(loader.listed)
    already_read = stored.union(history.read(session.project, session.id)["opened"])
    sources = _closest_first(index, question)
    rows = (source_json(source) | {"read": source.address in already_read} for source in sources)
    reply: Json = {"source_count": len(sources)}
    if (request.page or 1) == 1:
        reply["folders"] = _folders(sources)
    return reply | one_page("sources", rows, request.page, request.size or _PAGE_BYTES)


def _closest_first(index: PassageIndex, question: str) -> list[IndexedSource]:
    scores = defaultdict(list)
    for match in index.matches(question):
        scores[match.source.id].append(match.score)
    readable = [source for source in index.sources if not source.problem]
    return sorted(readable, key=lambda source: -sum(scores[source.id][:_BEST_PASSAGES]))


def _folders(sources: Sequence[IndexedSource]) -> list[Json]:
    """Count the sources by folder or site, as deep below the folder that they share as there is room for."""
    paths = [source.address for source in sources if not is_web(source.address)]
    shared_depth = len(posixpath.commonprefix([path.split("/")[:-1] for path in paths]))
    rows: list[Json] = []
    for depth in range(shared_depth + 3, shared_depth, -1):
        groups = defaultdict(list)
        for source in sources:
            groups[_folder(source.address, depth)].append(source)
        rows = [_folder_json(name, group) for name, group in groups.items()]
        if size(rows) <= _FOLDERS_BYTES:
            return rows
    shown = fit(rows, _FOLDERS_BYTES)
    return [*shown, {"other_folders": len(rows) - len(shown)}]


def _folder(address: str, depth: int) -> str:
    if is_web(address):
        return urlsplit(address).netloc
    return "/".join(address.split("/")[:-1][:depth]) or "."


def _folder_json(name: str, sources: Sequence[IndexedSource]) -> Json:
    dates = sorted({source.published for source in sources if source.published})
    span = " to ".join(dict.fromkeys(dates[:1] + dates[-1:]))
    return {"folder": name, "sources": len(sources)} | without_blanks({"dates": span})
