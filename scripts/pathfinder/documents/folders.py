"""Which files of a folder that the user named count as sources."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import NamedTuple

from pathfinder.core.errors import Refusal
from pathfinder.documents.formats import detection
from pathfinder.documents.limits import MAX_BYTES
from pathfinder.filetree.walk import is_ignored, walk_folder

MOST_FILES = 5000
MOST_ENTRIES = 200_000

_SECRET = "It looks like a key or a file of secrets."
_UNKNOWN_FORMAT = "It is binary, and of no known format."
_SKIPPED_FOLDERS = {"node_modules", "__pycache__"}
# A page about secrets is a source; a file of them is not. So documents and programs are not judged by name.
_SECRET_NAME = re.compile(
    r"id_(?:rsa|dsa|ecdsa|ed25519)\w*|.*\.(?:pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|gpg|ovpn|env|tfvars|secret)|"
    r".*\.tfstate(?:\.backup)?|kubeconfig|shadow|_?netrc|htpasswd|wp-config\.php|"
    r"(?:.*[._-])?(?:secrets?|credentials?|passwords?|passwd|tokens?|api[_-]?keys?|service[_-]?account)"
    r"(?:(?:[._-].*)?\.(?:json|ya?ml|toml|ini|cfg|conf|xml|csv|properties)|\.txt)?",
    re.I,
)
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)+[\w+/:-]{8}")


class FolderListing(NamedTuple):
    """A folder's source files, and what was passed over, each with the reason. Both are sorted."""

    files: list[Path]
    skipped: dict[Path, str]


def list_folder(folder: Path) -> FolderListing:
    """List all that is below a folder, apart from hidden files and installed libraries."""
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder. Check the name.")
    found = []
    skipped = {}

    def skip(name: str, reason: str) -> None:
        skipped[folder / name] = reason

    for name in walk_folder(folder, _is_skipped, named_by_user=True, max_entries=MOST_ENTRIES, on_skip=skip):
        path = folder / name
        if path.is_symlink() and not holds(folder, path):
            skip(name, "It is a link, and leads to no source file in the named folder.")
        elif reason := _why_no_source(path):
            skip(name, reason)
        else:
            found.append(path)
        if len(found) > MOST_FILES:
            raise Refusal(
                f"{folder} has more than {MOST_FILES:,} source files. Name the folders in it that matter."
            )
    return FolderListing(sorted(found), dict(sorted(skipped.items())))


def files_under(folder: Path) -> list[Path]:
    """List the readable source files below a folder, sorted."""
    return list_folder(folder).files


def holds(folder: Path, path: Path) -> bool:
    """Tell whether `files_under(folder)` would list a file. A relative path starts at the working folder."""
    try:
        top = folder.resolve()
        # A link is judged both by its own name and by what it leads to.
        routes = {(path.parent.resolve() / path.name).relative_to(top), path.resolve().relative_to(top)}
    except (ValueError, OSError, RuntimeError):
        return False
    named = all(route.parts and not any(map(_is_skipped, route.parts)) for route in routes)
    return named and not any(_why_no_source(top / route) or is_ignored(top, route) for route in routes)


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or name in _SKIPPED_FOLDERS


def _why_no_source(path: Path) -> str:
    """Say why a file is not read as a source, or return an empty string if it is."""
    name = path.name.removesuffix(".gz")
    if _SECRET_NAME.fullmatch(name):
        return _SECRET
    if detection.has_binary_suffix(name):
        return f"Files of this kind ({Path(name).suffix.lower()}) are not read."
    try:
        if not path.is_file():
            return "It is not a regular file."
        if path.stat().st_size > MAX_BYTES:
            return f"It is larger than {MAX_BYTES / 1e6:g} MB. Give a part of it."
        with path.open("rb") as file:
            start = file.read(4096)
    except OSError as error:
        return f"It can't be opened: {error.strerror}."
    if not start:
        return "It is empty."
    if name != path.name:  # compressed, so its first bytes tell nothing
        return "" if detection.by_name(name) else _UNKNOWN_FORMAT
    document_format = detection.by_signature(start) or detection.by_name(name)
    if document_format and document_format.is_binary:
        return ""
    if document_format is None and b"\0" in start and not start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return _UNKNOWN_FORMAT  # binary, by the test that git uses
    return _SECRET if _PRIVATE_KEY.search(start) else ""
