"""Ranking a project's files for a task, each with the reason."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase.commits import read_history
from pathfinder.codebase.locate.index import DATABASE, IndexedFile, update_index
from pathfinder.codebase.locate.neighbours import find_ties
from pathfinder.codebase.locate.past_commits import PastCommits
from pathfinder.codebase.locate.signals import Candidate, find_candidates
from pathfinder.codebase.locate.task import parse_task
from pathfinder.codebase.parse_cache import Progress
from pathfinder.codebase.terms import Vocabulary
from pathfinder.core.project import project_cache
from pathfinder.core.sqlite_cache import with_database
from pathfinder.core.strings import clip

CANDIDATES = 40

# Fitted on the repositories that are set aside for tuning, and rounded.
_WEIGHTS = {
    "terms": 4.0,
    "rare_terms": 3.3,
    "passage": 2.3,
    "passages": 1.3,
    "title": 0.8,
    "phrases": 2.0,
    "definition": 3.5,
    "mention": 2.8,
    "file_name": 3.2,
    "own_folder": 1.1,
    "folders": 1.0,
    "size": 1.0,
    "code_names": 3.4,
    "scope": 3.1,
    "wanted_role": 3.0,
    "similar_commits": 2.0,
    "messages": 2.0,
    "scope_commits": 3.3,
    "recent": 4.9,
    "fresh": 2.6,
    "co_change": 4.7,
    "imported": 0.8,
}
_MAX_SUBJECT = 70


class LocatedFile(NamedTuple):
    """A file that matters for a task, and a sentence that says why."""

    path: str
    why: str


class Ranking(NamedTuple):
    """Files, best first, and a sentence for each part of the history that could not be used."""

    files: list[LocatedFile]
    left_out: list[str]


def locate(root: Path, task: str, limit: int = 10, progress: Progress | None = None) -> list[LocatedFile]:
    """Return the `limit` files that matter most for a task, best first. The index is updated on the way."""
    return rank_files(root, task, limit, progress).files


def rank_files(root: Path, task: str, limit: int = 10, progress: Progress | None = None) -> Ranking:
    """Rank files as `locate` does, and also say what was left out."""

    def search(database: sqlite3.Connection) -> Ranking:
        vocabulary = Vocabulary()
        index = update_index(database, root, vocabulary, progress)
        history = read_history(root, {file.path for file in index.files.values()})
        past = PastCommits(history.commits, parse_task(task, vocabulary), index)
        candidates = find_candidates(index, past, vocabulary, max(limit, CANDIDATES))
        ties = find_ties(index, {file: _score(each) for file, each in candidates.items()}, past.files)
        for file, tie in ties.items():
            candidates[file].signals.update(tie.signals)
            candidates[file].reasons.extend(tie.reasons)
        ranked = sorted(candidates, key=lambda file: (-_score(candidates[file]), index.files[file].path))
        files = [_explain(index.files[file], candidates[file]) for file in ranked[:limit]]
        return Ranking(files, history.left_out)

    return with_database(Path(project_cache(root), DATABASE), search)


def _score(candidate: Candidate) -> float:
    return candidate.role_factor * sum(_WEIGHTS[name] * value for name, value in candidate.signals.items())


def _explain(file: IndexedFile, candidate: Candidate) -> LocatedFile:
    reasons = list(candidate.reasons)
    if commit := candidate.commit:
        from pathfinder.core.redact import redact

        reasons.append(f'changed by {commit.id[:7]} "{clip(redact(commit.subject), _MAX_SUBJECT)}"')
    if not reasons and candidate.signals["messages"]:
        reasons.append("the messages of its commits share words with the task")
    why = "; ".join(reasons) or "shares no word with the task"
    if file.role != "source":
        why += f" ({file.role})"
    return LocatedFile(file.path, why)
