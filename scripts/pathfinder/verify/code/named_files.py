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
_CALLED_NEW = re.compile(
    r"(?i)\b(?:new|absent|missing|gone|removed|deleted|yet|to be|to add|create|add|added|needed|propos\w+"
    r"|would|will|could|should|must|can)\b"
    r"|(?:not|n['’]t|no longer) (?:exist|there|present|checked in|committed)"
    r"|없|않|신규|새 |새로|추가|생성|제안|필요|예정"
)
_OF_ANOTHER_PROJECT = re.compile(r"(?i)\b(?:generat\w+|upstream|gem|library|looks for|optional\w*)\b")
# What a program writes or may be given is not in the source tree, but then it is seldom code.
_AT_RUN_TIME = re.compile(
    r"(?i)\b(?:writes|written|creat\w+|emits?|outputs?|produc\w+|builds?|built|compil\w+|saves?d?|if"
    r"|users?['’]s?)\b"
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
            if _is_said_to_exist(sentence, match):
                missing.setdefault(path, sentence.row_at(match.start()))
            else:
                excused.add(posixpath.basename(path))
    for path, row in missing.items():
        is_ignored = git.attempt(source.root, "check-ignore", "--", path)
        if posixpath.basename(path) not in excused and not is_ignored:
            hint = suggest_files(path, source) or 'Correct it, or call it "new"'
            yield CodeProblem(ProblemCode.NO_SUCH_FILE, row, f"{path} is not in the project. {hint}")


def _is_said_to_exist(sentence: Sentence, match: re.Match[str]) -> bool:
    masked = mask_code(sentence.text)
    before, after = masked[: match.start()], masked[match.end() :]
    if _OF_ANOTHER_PROJECT.search(masked):
        return False
    if _AT_RUN_TIME.search(masked) and (not is_code(match[1]) or match[1].endswith(".js")):
        return False
    return (
        is_factual(sentence.lead_in) and is_factual(before.replace("`", "")) and not _CALLED_NEW.search(after)
    )


def _would_be_in_project(match: re.Match[str], source: SourceTree) -> bool:
    """Tell whether a path is in a folder of the project, or is a source file that code is said to be in."""
    path = match[1]
    is_under_project_name = "/" in path and path.partition("/")[2] in source.paths
    if source.is_excluded(path) or (is_under_project_name and not source.has_folder(path.partition("/")[0])):
        return False
    if "/" in path and source.has_folder(path.partition("/")[0]):
        # A TypeScript import names the .js file that will be built.
        return not (path.endswith(".js") and source.resolve(path.removesuffix(".js") + ".ts"))
    suffix = posixpath.splitext(path)[1]
    is_a_place = match.string[: match.start()].lower().endswith(("in `", "see `"))
    return is_a_place and is_code(path) and any(other.endswith(suffix) for other in source.paths)
