"""The users and tests of the files and names that a task touches, in a few lines for a model's prompt."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pathfinder.codebase.project import Project
from pathfinder.codebase.terms import STOP_WORDS
from pathfinder.codebase.usages.models import Reference, Usages
from pathfinder.codebase.usages.search import UsageFinder
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import counted
from pathfinder.filetree.paths import file_name
from pathfinder.languages.api import family_of
from pathfinder.languages.parsed_file import Symbol
from pathfinder.text.stemming import stem_words

_FILES = 5
_NAMES_IN_A_FILE = 3
_NAMES_TRIED = 8
_PLACES = 6
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_TEST_AFFIX = re.compile(r"^test_|([-_.](tests?|spec)|Tests?)$")
_CONTROLLER = re.compile(r"(.+)(?:_controller|Controller)")
_REQUEST_TESTS = re.compile(r"(?i)(^|/)(requests|integration|features?|system)/")
_NOT_WORTH_ASKING = ("declaration", "extension", "impl", "module")


def describe_users(project: Project, task: str, ranked_paths: list[str]) -> list[str]:
    """Say who imports and tests each of the best source files, and who uses its names that fit the task."""
    finder = UsageFinder(project)
    sources = [path for path in ranked_paths if project.roles.get(path) == "source"]
    lines = []
    for path in sources[:_FILES]:
        if path not in project.parsed_files:
            lines.append(f"`{path}`: not checked, since its language is not parsed. Search for its users.")
            continue
        lines.append(_describe_file(project, path))
        lines += islice(
            _describe_names(finder, path, project.parsed_files[path].symbols, task), _NAMES_IN_A_FILE
        )
    return lines


def _describe_names(finder: UsageFinder, path: str, symbols: list[Symbol], task: str) -> Iterator[str]:
    """Describe a file's names that fit the task and that other files use, best first."""
    for symbol in _names_for_task(symbols, task):
        try:
            usages = finder.find(f"{path}:{symbol.name}")
        except Refusal:  # It only restates a definition in another file.
            continue
        is_itself = any(each.name == symbol.name for each in usages.definitions)
        if is_itself and (usages.unparsed_mentions or any(each.path != path for each in usages.references)):
            yield _describe_name(symbol.name, usages)


def _describe_file(project: Project, path: str) -> str:
    importers = [edge.source for edge in project.graph.edges if edge.target == path]
    users = [file for file in importers if project.roles[file] not in ("test", "vendored")]
    tests = [
        *_tests_named_after(project, path),
        *(file for file in importers if project.roles[file] == "test"),
    ]
    return (
        f"`{path}` is imported by {_first_few(users) or 'no other source file'}. "
        f"Tests that import it or are named after it: {_first_few(tests) or 'none'}."
    )


def _tests_named_after(project: Project, path: str) -> Iterator[str]:
    """Yield the tests named after a file, and for a controller those that send requests to its resource."""
    stem = file_name(path).rpartition(".")[0]
    resource = _CONTROLLER.fullmatch(stem)
    for file, role in project.roles.items():
        name = file_name(file).rpartition(".")[0]
        if role != "test" or family_of(file) != family_of(path) or name == stem:
            continue
        subject = _TEST_AFFIX.sub("", name)
        if subject == stem.lstrip("_") or (
            resource and subject == resource[1] and _REQUEST_TESTS.search(file)
        ):
            yield file


def _names_for_task(symbols: list[Symbol], task: str) -> list[Symbol]:
    """Pick the definitions that the task names, and then those that share the most words with it."""
    candidates = {
        symbol.name: symbol
        for symbol in symbols
        if symbol.kind not in _NOT_WORTH_ASKING and re.fullmatch(r"[\w.]+[?!]?", symbol.name)
    }
    written = set(re.findall(r"\w+", task))
    task_words = _stems(task)
    scores = {}
    for name in candidates:
        last_part = name.rpartition(".")[2]
        words = _stems(last_part)
        if shared := len(words & task_words):
            scores[name] = (last_part in written and len(words) > 1, shared * shared / len(words))
    return [candidates[name] for name in sorted(scores, key=scores.__getitem__, reverse=True)[:_NAMES_TRIED]]


def _stems(text: str) -> set[str]:
    words = {word.lower() for word in _WORD.findall(text) if len(word) > 2} - STOP_WORDS
    return set(stem_words(sorted(words)).values())


def _describe_name(name: str, usages: Usages) -> str:
    references = [each for each in usages.references if not each.generated and not each.is_import]
    users = _places([each for each in references if not each.test])
    tests = _places([each for each in references if each.test])
    definition = usages.definitions[0]
    line = f"`{name}` (`{definition.path}:{definition.line}`). Uses: {users}. In tests: {tests}."
    if usages.unparsed_mentions:
        line += f" The word also stands in {_first_few(usages.unparsed_mentions)}."
    return line


def _places(references: list[Reference]) -> str:
    """List the first reference in each file, certain ones first, with a `?` after the others."""
    counts = Counter(each.path for each in references)
    firsts: dict[str, Reference] = {}
    for each in sorted(references, key=lambda each: (not each.certain, -counts[each.path])):
        firsts.setdefault(each.path, each)
    places = [f"`{each.path}:{each.line}`{'' if each.certain else '?'}" for each in firsts.values()]
    if len(references) > min(len(places), _PLACES):
        return f"{', '.join(places[:_PLACES])} ({len(references):,} lines in {counted(len(counts), 'file')})"
    return ", ".join(places) or "none found"


def _first_few(paths: list[str]) -> str:
    paths = list(dict.fromkeys(paths))
    text = ", ".join(f"`{path}`" for path in paths[:_PLACES])
    if len(paths) > _PLACES:
        text += f" and {len(paths) - _PLACES:,} more"
    return text
