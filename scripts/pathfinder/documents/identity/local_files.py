"""Who stands behind a file on this machine."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from pathfinder.documents.identity.addresses import LOCAL, publisher

_OTHER_KEYS = ("file:", "doi:", "arxiv:", "manual:")


def publisher_of_file(
    address: str, works: Sequence[str], site: str, authors: Sequence[str], named_folders: Sequence[str]
) -> str:
    """Name a file's publisher, or return "local" if nothing tells it.

    The best sign is the address that a saved page gives as its own, and then the site or journal that it
    names. People keep a folder for each origin, so that comes next, and last the first author.
    """
    for key in works:
        if not key.startswith(_OTHER_KEYS):
            return publisher(f"https://{key}")
    if site:
        return site
    path = PurePosixPath(address)
    holders = [PurePosixPath(name) for name in named_folders if path.parent.is_relative_to(name)]
    if holders:
        folder = max(holders, key=lambda holder: len(holder.parts))
        below = path.parent.relative_to(folder).parts
        if below:
            return f"{below[0]}/"
    return authors[0] if authors else LOCAL
