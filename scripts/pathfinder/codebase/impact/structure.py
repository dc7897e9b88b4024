"""Clues from how files are named and what they import."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from pathfinder.codebase.impact.change import Change
from pathfinder.codebase.impact.clue import BROKEN, Clue
from pathfinder.codebase.project import Project
from pathfinder.codebase.roles import subject_of
from pathfinder.filetree.paths import extension, join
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


def import_clues(project: Project, change: Change) -> Iterator[Clue]:
    """Yield clues for the neighbours of changed files in the import graph, and for imports that now fail."""
    changed = set(change.paths)
    edges = project.graph.edges
    importer_counts = Counter(edge.target for edge in edges)
    import_counts = Counter(edge.source for edge in edges)
    for source, target, *_ in edges:
        if target in changed:
            yield Clue(source, "importer", importer_counts[target] ** -0.5, f"imports {target}")
        if source in changed:
            yield Clue(target, "imported", import_counts[source] ** -0.5, f"is imported by {source}")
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


def folder_clues(project: Project, change: Change) -> Iterator[Clue]:
    """Yield a clue for each file beside a changed one. It is weaker in a fuller folder."""
    folders = {path.rpartition("/")[0] for path in change.paths}
    sizes = Counter(path.rpartition("/")[0] for path in project.files)
    for path in project.files:
        if (folder := path.rpartition("/")[0]) in folders:
            yield Clue(path, "same_folder", sizes[folder] ** -0.5)
