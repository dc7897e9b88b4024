"""Group observations by the four signals: error, area, keyword and sequence."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from pathfinder.memory.capture.observe import scrub
from pathfinder.memory.grouping import fixes, threads
from pathfinder.memory.grouping.cluster import Cluster, Episode
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.grouping.sequences import sequences

# Error codes (ENOENT, TS2304, ERR_REQUIRE_ESM) and names (parseConfig, load_user), but no part of a path.
_KEYWORD = re.compile(
    r"(?<![\w/\\-])(?:E(?!RROR\b)[A-Z]{4,}|[A-Z]{1,4}\d{3,5}|[A-Za-z]+(?:_[A-Za-z\d]+)+|[A-Z]?[a-z]+(?:[A-Z][a-z\d]+)+)"
    r"(?![\w/\\-]|\.\w)"
)
_FIXES_TRIED = 10


def clusters(
    observations: list[Observation], types: Iterable[str], least: int, earlier: Sequence[Observation] = ()
) -> list[Cluster]:
    """The clusters of at least `least` occurrences, the errors first and the largest of each signal first."""
    in_order = threads.threads(observations)
    found: list[Cluster] = []
    if "gotchas" in types:
        failures = [episode for thread in in_order for episode in threads.episodes(thread)]
        failures.sort(key=lambda episode: episode[0].timestamp)
        errors = list(_errors(failures, least, _fix_finder(in_order)))
        found += [*errors, *_areas(failures, least), *_keywords(failures, least)]
        found += _refusals(observations, least)
    if "learned" in types:
        whole = threads.threads([*earlier, *observations]) if earlier else in_order
        found += sequences(whole, least, set(earlier))
    order = ("error", "area", "keyword", "sequence")
    return sorted(found, key=lambda one: (order.index(one.signal), -one.count, one.template, one.subject))


def _grouped(
    episodes: list[Episode], keys: Callable[[Observation], Iterable[str]]
) -> dict[str, list[Episode]]:
    groups: dict[str, list[Episode]] = defaultdict(list)
    for episode in episodes:
        for key in keys(episode[0]):
            groups[key].append(episode)
    return groups


def _errors(failures: list[Episode], least: int, fix: Callable[[Observation], str]) -> Iterator[Cluster]:
    """By template, then by subject. Subjects too rare to stand alone share one cluster with no subject."""
    for template, same in _grouped(failures, lambda call: filter(None, [call.template])).items():
        if len(same) < least:
            continue
        sizes = Counter(episode[0].raw_subject for episode in same)
        subjects: dict[str, list[Episode]] = defaultdict(list)
        for episode in same:
            subjects[episode[0].subject if sizes[episode[0].raw_subject] >= least else ""].append(episode)
        for subject, episodes in subjects.items():
            if len(episodes) >= least:
                seen = Counter(filter(None, (fix(episode[-1]) for episode in episodes[-_FIXES_TRIED:])))
                yield Cluster(
                    "error", template, subject, episodes, tuple(text for text, _ in seen.most_common(3))
                )


def _fix_finder(in_order: list[list[Observation]]) -> Callable[[Observation], str]:
    places = {
        call: (thread, at) for thread in in_order for at, call in enumerate(thread) if call.kind == "failure"
    }

    def find(failure: Observation) -> str:
        thread, at = places[failure]
        return fixes.fix(failure, thread[at + 1 : at + 1 + fixes.REACH])

    return find


def _areas(failures: list[Episode], least: int) -> Iterator[Cluster]:
    """Failures in one folder, or in one file at the top, unless one error says all there is to say."""

    def area(call: Observation) -> list[str]:
        folder, slash, name = call.raw_file.rpartition("/")
        return [folder + slash or name] if call.raw_file else []

    for name, episodes in _grouped(failures, area).items():
        causes = {episode[0].template for episode in episodes}
        # The host's own messages say nothing of the place, so there the area does add something.
        by_file_tools = all(episode[0].tool != "Bash" for episode in episodes)
        is_news = len(causes) > 1 or causes == {""} or (by_file_tools and len(episodes) > 2)
        if len(episodes) >= max(2, least) and is_news:
            yield Cluster("area", scrub(name), "", episodes)


@lru_cache(maxsize=1 << 14)
def _keywords_in(line: str) -> frozenset[str]:
    if line.islower() and "_" not in line:
        return frozenset()
    return frozenset(word for word in _KEYWORD.findall(line) if not word.endswith(("Error", "Exception")))


def _keywords(failures: list[Episode], least: int) -> Iterator[Cluster]:
    """A code or a name that turns up in different errors."""
    for word, episodes in _grouped(failures, lambda call: _keywords_in(call.raw_said)).items():
        is_shared = len(episodes) >= least and len({episode[0].template for episode in episodes}) > 1
        if is_shared and all(word in episode[0].said for episode in episodes):  # or it is a secret
            yield Cluster("keyword", word, "", episodes)


def _refusals(observations: list[Observation], least: int) -> Iterator[Cluster]:
    """A command that the user keeps turning down, with reasons, points to a rule of the project."""
    refused = [[call] for call in observations if call.kind == "refusal" and call.raw_said]
    for step, episodes in _grouped(refused, lambda call: threads.steps(call.command)[-1:]).items():
        if len(episodes) >= max(2, least):
            yield Cluster("keyword", f"refused by the user: {step}", "", episodes)
