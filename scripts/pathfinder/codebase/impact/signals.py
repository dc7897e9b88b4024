"""Gathering every clue about a change, and turning those of each file into its signals."""

import sqlite3
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase.commits import Commit, read_history
from pathfinder.codebase.impact import structure
from pathfinder.codebase.impact.change import Change
from pathfinder.codebase.impact.clue import Clue
from pathfinder.codebase.impact.co_change import co_change_clues
from pathfinder.codebase.impact.completeness import completeness_signals
from pathfinder.codebase.impact.definitions import ChangedDefinition, Effect, find_changed_definitions
from pathfinder.codebase.impact.lock_files import lock_file_clues
from pathfinder.codebase.impact.users import UserSearch
from pathfinder.codebase.impact.words import WordSearch
from pathfinder.codebase.locate.index import DATABASE, update_index
from pathfinder.codebase.parse_cache import Progress
from pathfinder.codebase.project import Project
from pathfinder.codebase.roles import role_of
from pathfinder.codebase.terms import Vocabulary
from pathfinder.core.project import project_cache
from pathfinder.core.sqlite_cache import with_database
from pathfinder.filetree.paths import parent

# In these signals many slight clues add up, towards 1.
_CUMULATIVE = frozenset({"shared_word", "reworked_word", "leftover_phrase", "tests_definition"})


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
    history = read_history(project.root, project.files | change.deleted, change.base)
    left_out += history.left_out
    folders = {parent(path) + "/" for path in project.files}
    possible = (project.files | folders).difference(change.paths)
    by_path = defaultdict(list)
    for clue in _gather_clues(project, change, definitions, history.commits, left_out, progress):
        if clue.path in possible:
            by_path[clue.path].append(clue)
    combined = (_combine(path, clues) for path, clues in by_path.items())
    candidates = [candidate for candidate in combined if candidate.reasons]
    _add_roles(project, change, candidates)
    shared = completeness_signals(change, history.commits)
    shared["new_definition"] = float(any(each.effect is Effect.ADDED for each in definitions))
    for candidate in candidates:
        candidate.signals.update(shared)
    return candidates


def _gather_clues(
    project: Project,
    change: Change,
    definitions: list[ChangedDefinition],
    commits: list[Commit],
    left_out: list[str],
    progress: Progress | None,
) -> list[Clue]:
    vocabulary = Vocabulary()

    def search_words(database: sqlite3.Connection) -> list[Clue]:
        index = update_index(database, project.root, vocabulary, progress)
        return list(WordSearch(project.root, index, vocabulary, change, left_out).clues(definitions))

    return [
        *UserSearch(project, left_out).clues(definitions),
        *co_change_clues(change, commits),
        *lock_file_clues(project, change),
        *structure.namesake_clues(project, change),
        *structure.broken_import_clues(project, change),
        *structure.missing_name_clues(project, change),
        *structure.path_clues(project, change, vocabulary),
        *with_database(Path(project_cache(project.root), DATABASE), search_words),
    ]


def _add_roles(project: Project, change: Change, candidates: list[Candidate]) -> None:
    """Add the signal for whether the change has a file of each candidate's role yet."""
    changed_roles = set(map(role_of, change.paths))
    for path, signals, _ in candidates:
        role = project.roles.get(path, "folder")
        signals["role_covered" if role in changed_roles else f"first_{role}"] = 1.0


def _combine(path: str, clues: list[Clue]) -> Candidate:
    """Give each signal its strongest clue's strength and a little more for the next two, or add all up."""
    by_signal = defaultdict(list)
    for clue in sorted(clues, key=lambda clue: (-clue.strength, clue.why)):
        by_signal[clue.signal].append(clue)
    candidate = Candidate(path, {}, {})
    for signal, found in by_signal.items():
        strengths = [clue.strength for clue in found]
        if signal in _CUMULATIVE:
            candidate.signals[signal] = sum(strengths) / (sum(strengths) + 1)
        else:
            candidate.signals[signal] = sum(each / 3**rank for rank, each in enumerate(strengths[:3]))
        if why := next((clue.why for clue in found if clue.why), ""):
            candidate.reasons[signal] = why
    return candidate
