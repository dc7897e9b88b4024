"""Group observations by the four signals: error, area, keyword and sequence."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from pathfinder.memory.capture.observe import scrub
from pathfinder.memory.grouping import fixes, threads
from pathfinder.memory.grouping.cluster import Cluster, Episode
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.grouping.sequences import sequence_clusters

# Error codes (ENOENT, TS2304, ERR_REQUIRE_ESM) and names (parseConfig, load_user), but no part of a path.
_KEYWORD = re.compile(
    r"(?<![\w/\\-])(?:E(?!RROR\b)[A-Z]{4,}|[A-Z]{1,4}\d{3,5}|[A-Za-z]+(?:_[A-Za-z\d]+)+|[A-Z]?[a-z]+(?:[A-Z][a-z\d]+)+)"
    r"(?![\w/\\-]|\.\w)"
)
_FIXES_TRIED = 10


def find_clusters(
    observations: list[Observation], types: Iterable[str], min_count: int, earlier: Sequence[Observation] = ()
) -> list[Cluster]:
    """Group observations into clusters of at least `min_count` occurrences, by signal and largest first."""
    agent_threads = threads.split_by_agent(observations)
    clusters: list[Cluster] = []
    if "gotchas" in types:
        failures = [episode for thread in agent_threads for episode in threads.failure_episodes(thread)]
        failures.sort(key=lambda episode: episode[0].timestamp)
        errors = list(_error_clusters(failures, min_count, _fix_finder(agent_threads)))
        clusters += [
            *errors,
            *_area_clusters(failures, min_count),
            *_keyword_clusters(failures, min_count),
        ]
        clusters += _refusal_clusters(observations, min_count)
    if "learned" in types:
        all_threads = threads.split_by_agent([*earlier, *observations]) if earlier else agent_threads
        clusters += sequence_clusters(all_threads, min_count, set(earlier))
    order = ("error", "area", "keyword", "sequence")
    return sorted(
        clusters,
        key=lambda cluster: (order.index(cluster.signal), -cluster.count, cluster.template, cluster.subject),
    )


def _group_by(
    episodes: list[Episode], keys: Callable[[Observation], Iterable[str]]
) -> dict[str, list[Episode]]:
    """Group episodes under each of the keys that `keys` gives for their first call."""
    groups: dict[str, list[Episode]] = defaultdict(list)
    for episode in episodes:
        for key in keys(episode[0]):
            groups[key].append(episode)
    return groups


def _error_clusters(
    failures: list[Episode], min_count: int, find_fix: Callable[[Observation], str]
) -> Iterator[Cluster]:
    """Cluster failures by template and subject. Rare subjects share a pooled cluster with no subject."""
    for template, of_template in _group_by(failures, lambda call: filter(None, [call.template])).items():
        if len(of_template) < min_count:
            continue
        sizes = Counter(episode[0].raw_subject for episode in of_template)
        subjects: dict[str, list[Episode]] = defaultdict(list)
        for episode in of_template:
            subjects[episode[0].subject if sizes[episode[0].raw_subject] >= min_count else ""].append(episode)
        for subject, episodes in subjects.items():
            if len(episodes) >= min_count:
                fix_counts = Counter(
                    filter(None, (find_fix(episode[-1]) for episode in episodes[-_FIXES_TRIED:]))
                )
                yield Cluster(
                    "error", template, subject, episodes, tuple(text for text, _ in fix_counts.most_common(3))
                )


def _fix_finder(agent_threads: list[list[Observation]]) -> Callable[[Observation], str]:
    """Return a function that describes what fixed a failure in one of these threads."""
    positions = {
        call: (thread, index)
        for thread in agent_threads
        for index, call in enumerate(thread)
        if call.kind == "failure"
    }

    def find(failure: Observation) -> str:
        thread, index = positions[failure]
        return fixes.find_fix(failure, thread[index + 1 : index + 1 + fixes.LOOKAHEAD])

    return find


def _area_clusters(failures: list[Episode], min_count: int) -> Iterator[Cluster]:
    """Cluster failures by folder, or by file at the top, unless an error cluster says the same."""

    def area(call: Observation) -> list[str]:
        folder, slash, name = call.raw_file.rpartition("/")
        return [folder + slash or name] if call.raw_file else []

    for name, episodes in _group_by(failures, area).items():
        causes = {episode[0].template for episode in episodes}
        # A file tool's messages don't name the folder, so there the area does add something.
        by_file_tools = all(episode[0].tool != "Bash" for episode in episodes)
        adds_information = len(causes) > 1 or causes == {""} or (by_file_tools and len(episodes) > 2)
        if len(episodes) >= max(2, min_count) and adds_information:
            yield Cluster("area", scrub(name), "", episodes)


@lru_cache(maxsize=1 << 14)
def _keywords_in(line: str) -> frozenset[str]:
    if line.islower() and "_" not in line:
        return frozenset()
    return frozenset(word for word in _KEYWORD.findall(line) if not word.endswith(("Error", "Exception")))


def _keyword_clusters(failures: list[Episode], min_count: int) -> Iterator[Cluster]:
    """Cluster failures by an error code or a name that occurs in different errors."""
    for word, episodes in _group_by(failures, lambda call: _keywords_in(call.raw_message)).items():
        is_shared = len(episodes) >= min_count and len({episode[0].template for episode in episodes}) > 1
        if is_shared and all(word in episode[0].message for episode in episodes):  # or it is a secret
            yield Cluster("keyword", word, "", episodes)


def _refusal_clusters(observations: list[Observation], min_count: int) -> Iterator[Cluster]:
    """Cluster the commands that the user keeps refusing with a reason, which point to a project rule."""
    refused = [[call] for call in observations if call.kind == "refusal" and call.raw_message]
    for step, episodes in _group_by(refused, lambda call: threads.steps(call.command)[-1:]).items():
        if len(episodes) >= max(2, min_count):
            yield Cluster("keyword", f"refused by the user: {step}", "", episodes)
