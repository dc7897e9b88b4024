"""Check that the files which a document names without a line exist, unless it calls them new or absent."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from pathfinder import git
from pathfinder.languages.file_types import is_code
from pathfinder.verify.code.citation_location import PRODUCT_NAME, suggest_files
from pathfinder.verify.code.citations import looks_like_file
from pathfinder.verify.code.prose import Sentence, is_factual, mask_code
from pathfinder.verify.code.results import CodeProblem, ProblemCode
from pathfinder.verify.code.source import SourceTree

_PATH = re.compile(r"(?<![^\s`(|])(?:\./)?([\w-][\w./-]{1,300}\w)(?=[`)|,;]|\.?(?:\s|$))(?!`?(?::|#L)[0-9L])")
_PLACEHOLDER = re.compile(r"\.\.\.|XXX|xxx|NNN|YYYY|\bfoo\b")
# A program's output and another project's files are not in the source tree.
_ELSEWHERE = re.compile(
    r"(?i)\b(?:writes|written|creat\w+|generat\w+|emits?|outputs?|produc\w+|builds?|built|compil\w+|saves?d?"
    r"|optional\w*|if|looks for|upstream|gem|library|package|users?['’]s?)\b"
)


def paths_in(text: str) -> Iterator[re.Match[str]]:
    """Yield each file that a text names without a line. Group 1 is its path."""
    for match in _PATH.finditer(text):
        path = match[1]
        if looks_like_file(path) and not _PLACEHOLDER.search(path) and not PRODUCT_NAME.fullmatch(path):
            yield match


def check_named_files(sentences: Sequence[Sentence], source: SourceTree) -> Iterator[CodeProblem]:
    """Yield a problem for each file that is spoken of as part of the project, and is not."""
    missing: dict[str, int] = {}
    excused = set()
    for sentence in sentences:
        for match in paths_in(sentence.text):
            path = match[1]
            if source.resolve(path) or not _would_be_in_project(match, source):
                continue
            context = f"{sentence.lead_in} {sentence.text}"
            if is_factual(context) and not _ELSEWHERE.search(mask_code(context)):
                missing.setdefault(path, sentence.row_at(match.start()))
            else:
                excused.add(posixpath.basename(path))
    for path, row in missing.items():
        is_ignored = git.attempt(source.root, "check-ignore", "--", path)
        if posixpath.basename(path) not in excused and not is_ignored:
            hint = suggest_files(path, source) or 'Correct it, or call it "new"'
            yield CodeProblem(ProblemCode.NO_SUCH_FILE, row, f"{path} is not in the project. {hint}")


def _would_be_in_project(match: re.Match[str], source: SourceTree) -> bool:
    """Tell whether a path is in a folder of the project, or is a source file that code is said to be in."""
    path = match[1]
    if source.is_excluded(path):
        return False
    if "/" in path and source.has_folder(path.partition("/")[0]):
        # A TypeScript import names the .js file that will be built.
        return not (path.endswith(".js") and source.resolve(path.removesuffix(".js") + ".ts"))
    suffix = posixpath.splitext(path)[1]
    is_a_place = match.string[: match.start()].lower().endswith(("in `", "see `"))
    return is_a_place and is_code(path) and any(other.endswith(suffix) for other in source.paths)
