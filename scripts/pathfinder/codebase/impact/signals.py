"""Gathering every clue about a change, and turning those of each file into its signals."""

import math
import sqlite3
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase.commits import read_history
from pathfinder.codebase.impact import structure
from pathfinder.codebase.impact.change import Change
from pathfinder.codebase.impact.clue import Clue
from pathfinder.codebase.impact.co_change import co_change_clues
from pathfinder.codebase.impact.definitions import ChangedDefinition, Effect, find_changed_definitions
from pathfinder.codebase.impact.users import UserSearch
from pathfinder.codebase.impact.words import WordSearch
from pathfinder.codebase.locate.index import DATABASE, update_index
from pathfinder.codebase.parse_cache import Progress
from pathfinder.codebase.project import Project
from pathfinder.codebase.roles import role_of
from pathfinder.codebase.terms import Vocabulary
from pathfinder.core.project import project_cache
from pathfinder.core.sqlite_cache import with_database


class Candidate(NamedTuple):
    """An untouched file, the value of each of its signals, and each signal's strongest reason."""

    path: str
    signals: dict[str, float]
    reasons: dict[str, str]


def find_candidates(
    project: Project, change: Change, left_out: list[str], progress: Progress | None
) -> list[Candidate]:
    """List the untouched files for which some reason can be given. Note in `left_out` what wasn't read."""
    definitions = find_changed_definitions(project, change, left_out)
    folders = {path.rpartition("/")[0] + "/" for path in project.files}
    possible = (project.files | folders).difference(change.paths)
    by_path = defaultdict(list)
    for clue in _gather_clues(project, change, definitions, left_out, progress):
        if clue.path in possible:
            by_path[clue.path].append(clue)
    combined = (_combine(path, clues) for path, clues in by_path.items())
    candidates = [candidate for candidate in combined if candidate.reasons]
    _add_context(project, change, definitions, candidates)
    return candidates


def _gather_clues(
    project: Project,
    change: Change,
    definitions: list[ChangedDefinition],
    left_out: list[str],
    progress: Progress | None,
) -> list[Clue]:
    history = read_history(project.root, project.files | change.deleted, change.base)
    left_out += history.left_out

    def search_words(database: sqlite3.Connection) -> list[Clue]:
        vocabulary = Vocabulary()
        index = update_index(database, project.root, vocabulary, progress)
        return list(WordSearch(project.root, index, vocabulary, change).clues(definitions))

    return [
        *UserSearch(project, left_out).clues(definitions),
        *co_change_clues(change, history.commits),
        *structure.namesake_clues(project, change),
        *structure.import_clues(project, change),
        *structure.missing_name_clues(project, change),
        *structure.folder_clues(project, change),
        *with_database(Path(project_cache(project.root), DATABASE), search_words),
    ]


def _add_context(
    project: Project, change: Change, definitions: list[ChangedDefinition], candidates: list[Candidate]
) -> None:
    """Add the signals for each file's role, and for whether the change has a file of that role yet."""
    changed_roles = set(map(role_of, change.paths))
    added_lines = sum(len(edit.added_lines) for edit in change.edits)
    adds_definition = any(each.effect is Effect.ADDED for each in definitions)
    for path, signals, _ in candidates:
        role = project.roles.get(path, "folder")
        signals[f"is_{role}"] = 1.0
        signals["change_size"] = math.log(min(len(change.paths), 10))
        if adds_definition:
            signals["new_definition"] = 1.0
        if role not in changed_roles:
            signals[f"first_{role}"] = 1.0
        if "first_test" in signals:
            signals["untested_lines"] = math.log(1 + min(added_lines, 100)) / 4
        if "first_source" in signals:
            signals["unwritten_definition"] = signals.get("definition", 0)


def _combine(path: str, clues: list[Clue]) -> Candidate:
    """Give each signal its strongest clue's strength, and a little more for the second and third."""
    by_signal = defaultdict(list)
    for clue in sorted(clues, key=lambda clue: (-clue.strength, clue.why)):
        by_signal[clue.signal].append(clue)
    candidate = Candidate(path, {}, {})
    for signal, found in by_signal.items():
        candidate.signals[signal] = sum(clue.strength / 3**rank for rank, clue in enumerate(found[:3]))
        if why := next((clue.why for clue in found if clue.why), ""):
            candidate.reasons[signal] = why
    return candidate
