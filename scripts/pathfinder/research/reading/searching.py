"""What `read` shows for `find` and `exact`: the best passages for each query, within one reply's size."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from pathfinder.core.errors import Refusal
from pathfinder.research.reading import hits
from pathfinder.research.reading.exact import Occurrences, find_exact
from pathfinder.research.reading.hits import Hit, HitPicker
from pathfinder.research.reading.passage_index import PassageIndex
from pathfinder.research.reading.replies import passage_json, source_json, without_blanks
from pathfinder.research.reading.request import ReadRequest
from pathfinder.store import Json
from pathfinder.text.truncate import fit, size

_ONE_QUERY_BYTES = 6000
_FURTHER_QUERY_BYTES = 2500
_MAX_DEFAULT_BYTES = 20_000
_COUNTS_BYTES = 1500
_MAX_ALSO_IN = 3
_MAX_HITS = 600


def search(index: PassageIndex, request: ReadRequest, question: str, *, name_sources: bool = True) -> Json:
    """Return one page of the hits for all of a request's queries, and the counts of its `exact` strings."""
    picker = HitPicker(index)
    topic = " ".join(request.find) or question
    occurrences = {literal: find_exact(index, literal, topic) for literal in request.exact}
    streams = [picker.pick(hits.spread(found.matches), literal=True) for found in occurrences.values()]
    streams += [picker.pick(hits.spread(index.matches(query))) for query in request.find]
    default_bytes = _ONE_QUERY_BYTES + _FURTHER_QUERY_BYTES * (len(streams) - 1)
    max_bytes = request.size or min(default_bytes, _MAX_DEFAULT_BYTES)
    page = request.page or 1
    shown, has_more = _page_of_hits(_in_turns(streams), page, max_bytes, name_sources)

    reply: Json = {}
    if occurrences:
        each_bytes = max(_COUNTS_BYTES // len(occurrences), 400)
        reply["exact"] = [_counts_json(text, found, each_bytes) for text, found in occurrences.items()]
        reply["sources_searched"] = sum(not source.problem for source in index.sources)
    queries = [*request.exact, *request.find]
    reply["passages"] = []
    for position, hit in sorted(shown, key=lambda numbered: numbered[0]):
        label = {"query": queries[position]} if len(queries) > 1 else {}
        reply["passages"].append(label | _hit_json(hit, name_sources))
    if has_more:
        reply["next_page"] = page + 1
    answered = {queries[position] for position, _ in shown}
    unmatched = [query for query in request.find if query not in answered and not index.rough_matches(query)]
    if unmatched and len(queries) > 1:
        reply["no_match"] = unmatched
    if not shown and not any(found.counts for found in occurrences.values()):
        reply["hint"] = "No passage has these words. Try others, in the sources' language."
    return reply


def _in_turns(streams: list[Iterator[Hit]]) -> Iterator[tuple[int, Hit]]:
    """Yield each query's best hit, then each one's second, and so on, after the query's position."""
    waiting = deque(enumerate(streams))
    while waiting:
        position, stream = waiting.popleft()
        if hit := next(stream, None):
            yield position, hit
            waiting.append((position, stream))


def _page_of_hits(
    numbered: Iterator[tuple[int, Hit]], page: int, max_bytes: int, name_sources: bool
) -> tuple[list[tuple[int, Hit]], bool]:
    """Return the hits of one page, and whether there are more."""
    shown: list[tuple[int, Hit]] = []
    current, used = 1, 0
    for position, hit in islice(numbered, _MAX_HITS):
        needed = size(_hit_json(hit, name_sources))
        if shown and used + needed > max_bytes:
            if current == page:
                return shown, True
            shown, current, used = [], current + 1, 0
        shown.append((position, hit))
        used += needed
    if current < page:
        raise Refusal(f"page: this search has pages 1 to {current}. Narrow it to see other passages.")
    return shown, False


def _hit_json(hit: Hit, name_source: bool) -> Json:
    about = source_json(hit.source) if name_source else {}
    copies = without_blanks({"also_in": hit.also_in[:_MAX_ALSO_IN]})
    return about | passage_json(hit.passage) | copies


def _counts_json(literal: str, found: Occurrences, max_bytes: int) -> Json:
    """Say how often a string occurs and in which sources, most first."""
    listed = dict(fit(found.counts.most_common(), max_bytes))
    outside = ({"source": source.address, "n": n, "text": line} for source, n, line in found.outside)
    details = {"sources": listed, "in_headings_or_menus": fit(outside, max_bytes // 2)}
    totals = {"exact": literal, "count": found.counts.total(), "source_count": len(found.counts)}
    return totals | without_blanks(details)
