"""Find the file and the lines that a `path:line` citation means."""

from __future__ import annotations

import posixpath
import re

from rapidfuzz import fuzz, process

from pathfinder.verify.code.citations import CodeCitation, format_location, looks_like_file
from pathfinder.verify.code.results import NO_CLAIM, CodeLocation, LocateResult, ProblemCode, failure
from pathfinder.verify.code.source import SourceTree

PRODUCT_NAME = re.compile(r"(?:Node|Next|Nuxt|Vue|React|Express)\.js")
_HOST = re.compile(r"(?:[a-z0-9-]+\.)+(?:ac|am|as|cc|cl|in|ml|mk|mm|pl|pm|ps|sc|sh|so|st|sv|tf)")
_PORTS = (22, 80, 443)
# A dot-file, or a file of any kind in a folder. A registry's image has its dot before the first slash.
_OTHER_FILE = re.compile(r"\.[a-z]{3,}|[\w-]+/(?:[\w.-]+/)*[\w-]*\.[a-z]+")


def locate_citation(citation: CodeCitation, source: SourceTree, document_text: str) -> LocateResult:
    """Find the cited lines in the source. A port, an image tag or the like makes no claim.

    If several files have the cited name, the one whose whole path is in `document_text` is meant.
    """
    written, paths = _resolve(citation, source)
    cited = format_location(written, citation.start, citation.end)
    if paths != [written] and not _is_path(written, source):
        return NO_CLAIM  # `redis:7` does not mean scripts/redis
    if not paths and _is_host_and_port(written, citation):
        return NO_CLAIM
    if not paths:
        hint = suggest_files(written, source) or "Name a file that is yet to be written without a line"
        message = f"{cited}: no such file in the project. {hint}"
        return failure(ProblemCode.NO_SUCH_FILE, citation.row, message)
    if len(paths) > 1:
        spelled_out = [path for path in paths if path in document_text]
        if len(spelled_out) != 1:
            message = f"{cited}: several files have this name ({', '.join(paths[:4])}); write the whole path"
            return failure(ProblemCode.AMBIGUOUS_PATH, citation.row, message)
        paths = spelled_out
    file = source.file(paths[0])
    if file is None:
        reason = source.why_unreadable(paths[0])
        message = f"{cited}: the file has no lines to cite ({reason}); name it without a line"
        return failure(ProblemCode.UNREADABLE_FILE, citation.row, message)
    if not 1 <= citation.start <= citation.end <= len(file.lines):
        message = f"{cited}: no such line; {file.path} has lines 1 to {len(file.lines)}"
        return failure(ProblemCode.NO_SUCH_LINE, citation.row, message)
    return LocateResult(CodeLocation(written, file, citation.start, citation.end))


def _resolve(citation: CodeCitation, source: SourceTree) -> tuple[str, list[str]]:
    """Return the longest reading of the cited path that names any file, and the files that it names."""
    for spelling in citation.spellings:
        if paths := source.resolve(spelling):
            return spelling, paths
    return citation.path, []


def _is_host_and_port(written: str, citation: CodeCitation) -> bool:
    """Tell `x.ac:443` from a file's line, where a country's domain is also a file's extension."""
    is_port = citation.start == citation.end and (citation.start in _PORTS or citation.start >= 3000)
    return is_port and bool(_HOST.fullmatch(written))


def _is_path(written: str, source: SourceTree) -> bool:
    if PRODUCT_NAME.fullmatch(written):
        return False
    if looks_like_file(written) or _OTHER_FILE.fullmatch(written):
        return True
    return "/" in written and source.has_folder(written.split("/")[0])


def suggest_files(written: str, source: SourceTree) -> str:
    """Suggest the files that a wrong path may have meant, or return "" if none is like it."""
    nearest = source.resolve(posixpath.basename(written))[:3]
    if not nearest:
        similar = process.extract(written, source.paths, scorer=fuzz.ratio, limit=2, score_cutoff=75)
        nearest = [path for path, _, _ in similar]
    return f"Nearest: {', '.join(nearest)}" if nearest else ""
