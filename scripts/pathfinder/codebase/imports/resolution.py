"""What each language's resolver answers."""

from typing import NamedTuple, Protocol

from pathfinder.languages.parsed_file import Import


class Resolved(NamedTuple):
    """Files of the project, or a library, or neither: the standard library, an asset, a `missing` file."""

    files: tuple[str, ...] = ()
    library: str = ""
    missing: bool = False


class Resolver(Protocol):
    def resolve(self, source: str, imported: Import) -> Resolved: ...


def shared_depth(first: str, second: str) -> int:
    """How many leading folders two paths share: of two candidates, the nearer is the one meant."""
    depth = 0
    for one, other in zip(first.split("/"), second.split("/"), strict=False):
        if one != other:
            break
        depth += 1
    return depth
