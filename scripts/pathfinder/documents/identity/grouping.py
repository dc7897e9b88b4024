"""Grouping sources that are the same work, so that a copy never counts as a second source."""

from collections.abc import Iterator, Sequence

from pathfinder.documents.identity import fingerprints

# A source's identity keys, and the fingerprint of its text.
WorkIdentity = tuple[Sequence[str], str]


def group(sources: Sequence[WorkIdentity]) -> list[int]:
    """Give each source a group number, which is shared by the sources that are the same work.

    Sources are the same work when a chain of shared keys or near-duplicate texts joins them. Groups are
    numbered from 0 as they first appear. Which sources share a group does not depend on their order.
    """
    parents = list(range(len(sources)))  # a union-find forest

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for one, other in _linked_pairs(sources):
        parents[root(one)] = root(other)
    numbers: dict[int, int] = {}
    return [numbers.setdefault(root(index), len(numbers)) for index in range(len(sources))]


def _linked_pairs(sources: Sequence[WorkIdentity]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of sources that share a key, or whose texts are equal or nearly so."""
    first_with_key: dict[str, int] = {}
    first_with_text: dict[str, int] = {}
    for index, (keys, fingerprint) in enumerate(sources):
        for key in keys:
            if (first := first_with_key.setdefault(key, index)) != index:
                yield first, index
        if fingerprint and (first := first_with_text.setdefault(fingerprint, index)) != index:
            yield first, index
    for one, other in fingerprints.near_duplicates(frozenset(first_with_text)):
        yield first_with_text[one], first_with_text[other]
