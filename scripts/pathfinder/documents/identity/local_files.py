"""Who stands behind a file on this machine, and which manual it is a part of."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path, PurePosixPath

from pathfinder.documents.identity.addresses import LOCAL, publisher

_OTHER_KEYS = ("file:", "doi:", "arxiv:", "manual:")
_MANUAL_SETTINGS = (
    "mkdocs.yml",
    "mkdocs.yaml",
    "book.toml",
    "antora.yml",
    "docusaurus.config.js",
    "docusaurus.config.ts",
)
_TEXT_FOLDERS = ("docs", "doc", "src", "modules")
_MANUAL_DEPTH = 6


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


def manual_key(path: Path, address: str) -> str:
    """Return an identity key that the source files of one manual share, or "" for any other file.

    A manual is known by the settings of the program that builds it.
    """
    folders = zip(path.parents, PurePosixPath(address).parents, strict=False)
    below = ""
    for folder, name in islice(folders, _MANUAL_DEPTH):
        is_sphinx = (folder / "conf.py").is_file() and (folder / "index.rst").is_file()
        has_settings = below in _TEXT_FOLDERS and any((folder / each).is_file() for each in _MANUAL_SETTINGS)
        if is_sphinx or has_settings:
            return f"manual:{name}"
        below = folder.name
    return ""
