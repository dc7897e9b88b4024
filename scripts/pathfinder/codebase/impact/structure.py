"""Clues from how files are named and what they import."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import splitext

from pathfinder.codebase.impact.change import Change
from pathfinder.codebase.impact.clue import BROKEN, Clue
from pathfinder.codebase.project import Project
from pathfinder.codebase.roles import subject_of
from pathfinder.codebase.terms import Vocabulary
from pathfinder.filetree.paths import extension, file_name, join
from pathfinder.languages.parsed_file import ALL_NAMES, INLINE_USE, REEXPORT_ALL

_MAX_NAMESAKES = 5


def namesake_clues(project: Project, change: Change) -> Iterator[Clue]:
    """Pair each changed file with its test, the code that it tests, or a namesake such as its header."""
    by_subject = defaultdict(list)
    for path in project.own_files:
        by_subject[subject_of(path)].append(path)
    for path in change.paths:
        if path not in project.files:
            continue
        by_kind = defaultdict(list)
        for each in by_subject[subject_of(path)]:
            by_kind[project.roles[each], extension(each)].append(each)
        rivals = by_kind.pop((project.roles[path], extension(path)), [path])
        for namesakes in by_kind.values():
            nearest = _nearest(path, namesakes)
            if len(nearest) > _MAX_NAMESAKES:
                continue
            for other in nearest:
                if path in _nearest(other, rivals):
                    yield _pair(project, path, other, 1 / len(nearest))


def _nearest(path: str, others: list[str]) -> list[str]:
    """Keep the paths whose folders are most like those of `path`."""
    folders = set(path.split("/")[:-1])
    distances = {other: len(folders.symmetric_difference(other.split("/")[:-1])) for other in others}
    least = min(distances.values())
    return [other for other in others if distances[other] == least]


def _pair(project: Project, changed: str, other: str, strength: float) -> Clue:
    roles = project.roles[changed], project.roles[other]
    if roles == ("source", "test"):
        return Clue(other, "its_test", strength, f"is the test of {changed}")
    if roles == ("test", "source"):
        return Clue(other, "tested", strength, f"is what {changed} tests")
    return Clue(other, "namesake", strength, f"is named like {changed}")


def broken_import_clues(project: Project, change: Change) -> Iterator[Clue]:
    """Yield a clue for each file that imports a deleted one."""
    deleted = {subject_of(path): path for path in sorted(change.deleted)}
    for entry in project.graph.unresolved:
        parts = entry.module.replace("::", "/").replace(".", "/").split("/")
        for subject in map(subject_of, parts[-2:]):
            if subject in deleted:
                why = f"imports {entry.module} at line {entry.line}, and {deleted[subject]} is gone"
                yield Clue(entry.file, BROKEN, 1.0, why)
    # Once a top-level module is gone, its name looks like that of a library.
    for importer, libraries in project.graph.external.items():
        for library in sorted(libraries):
            for folder in ("", importer.rpartition("/")[0]):
                if (path := join(folder, f"{library}.{extension(importer)}")) in change.deleted:
                    yield Clue(importer, BROKEN, 1.0, f"imports {library}, and {path} is gone")


def missing_name_clues(project: Project, change: Change) -> Iterator[Clue]:
    """Find the files from which new lines import a name that is not there."""
    for edit in change.edits:
        new_words = _words("\n".join(edit.added_lines)) - _words(edit.old) - {"default", "self"}
        for imported, target in project.imports.of(edit.path):
            names = sorted(new_words.intersection(imported.names))
            if not names or len(target.files) != 1 or INLINE_USE in imported.names:
                continue
            (home,) = target.files
            if _imports_every_name(project, home):
                continue
            for name in names:
                if name not in project.text(home) and name.lower() not in home.lower():
                    yield Clue(home, BROKEN, 1.0, f"has no {name}, which {edit.path} now imports from it")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _imports_every_name(project: Project, path: str) -> bool:
    """Tell whether a file takes all the names of another, and so may offer one that it doesn't spell."""
    return any({ALL_NAMES, REEXPORT_ALL}.intersection(each.names) for each, _ in project.imports.of(path))


def path_clues(project: Project, change: Change, vocabulary: Vocabulary) -> Iterator[Clue]:
    """Yield clues for the files whose paths share rare words with the changed paths, or with new lines."""
    paths = sorted(project.files.union(change.paths))
    stems = [splitext(path)[0] for path in paths]
    in_path = dict(zip(paths, _term_sets(stems, vocabulary), strict=True))
    in_name = dict(zip(paths, _term_sets(list(map(file_name, stems)), vocabulary), strict=True))
    counts = Counter(term for terms in in_path.values() for term in terms)

    def share(terms: set[str], wanted: set[str]) -> float:
        rarities = {term: math.log(len(paths) / counts[term]) for term in terms}
        return math.fsum(rarities[term] for term in terms & wanted) / (1 + math.fsum(rarities.values()))

    in_changed_paths = {term for path in change.paths for term in in_path[path]}
    in_new_lines = set(
        vocabulary.terms("\n".join(line for edit in change.edits for line in edit.added_lines))
    )
    for path in paths:
        if strength := share(in_path[path], in_changed_paths):
            yield Clue(path, "similar_path", strength)
        if strength := share(in_name[path], in_new_lines):
            why = "the new lines mention its name" if in_name[path] <= in_new_lines else ""
            yield Clue(path, "named", strength, why)


def _term_sets(texts: list[str], vocabulary: Vocabulary) -> list[set[str]]:
    return [set(terms.split()) for terms in vocabulary.joined_terms(texts)]
