"""A project's recent commits, kept in the user's cache so that git is asked only for the new ones."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from pathfinder import git
from pathfinder.codebase.terms import Vocabulary
from pathfinder.core.project import git_top, project_cache
from pathfinder.core.sqlite_cache import with_database
from pathfinder.core.strings import counted, one_line

MAX_COMMITS = 5000
# A wider commit is an import, a rename or a reformatting, and ties nothing together.
MAX_FILES_PER_COMMIT = 30

# Raise the number when terms or tables change, so that an older cache is not used.
_DATABASE = "commits-1.sqlite"
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS commits (id TEXT PRIMARY KEY, fields)",
    "CREATE TABLE IF NOT EXISTS listing (revision, ids)",
)
_COMMITS_PER_CALL = 1000
_TIMEOUT_SECONDS = 30
_MAX_MESSAGE = 1000
# With no protocol allowed, a partial clone fails instead of fetching each tree that it lacks. The first
# commit of a shallow clone would seem to add every file, so a commit without a parent shows none.
_LOG = (
    *("-c", "protocol.allow=never", "-c", "log.showRoot=false", "log", "--no-walk=unsorted", "--no-renames"),
    *("--no-show-signature", "--name-status", "--relative", "--encoding=UTF-8", "-z"),
    "--format=%x00%x00%H%x00%s%x00.%b",
)
_TRAILER = re.compile(r"(?im)^[\w-]+-(?:by|id): .*|https?://\S+")


class Commit(NamedTuple):
    """A commit, with the files that it changed and, among them, those that it added.

    The terms of its subject and of its body are each joined by spaces.
    """

    id: str
    subject: str
    subject_terms: str
    body_terms: str
    paths: list[str]
    added: list[str]


class History(NamedTuple):
    """Commits, newest first, and a sentence for each part of the history that could not be read."""

    commits: list[Commit]
    left_out: list[str]


def read_history(root: Path, files: Collection[str], revision: str = "HEAD") -> History:
    """Read the latest commits that lead to a revision, leaving out merges and wide commits.

    `files` are the project's present files. One that was moved goes by its present path in every commit.
    """
    if not git_top(root):
        return History([], ["History was not used, because this folder is not in a git repository."])
    state = git.attempt(root, "rev-parse", "--is-shallow-repository", "--show-prefix", revision)
    if state is None:
        return History([], ["History was not used, because git shows no commit here."])
    shallow, prefix, commit_id = state.split("\n")[:3]

    def refresh(database: sqlite3.Connection) -> list[Commit]:
        for statement in _SCHEMA:
            database.execute(statement)
        listed = database.execute("SELECT ids FROM listing WHERE revision = ?", (commit_id,)).fetchone()
        # A shallow clone can be deepened while its HEAD stays the same.
        ids = listed[0].split() if listed else _update(database, root, commit_id, prefix, shallow == "true")
        stored = dict(database.execute("SELECT id, fields FROM commits"))
        rows = json.loads(f"[{','.join(stored[each] for each in ids if each in stored)}]")
        return list(map(Commit._make, rows))

    try:
        commits = with_database(Path(project_cache(root), _DATABASE), refresh)
    except git.GitError as error:
        return History([], [f"History was not used: {one_line(str(error))}"])
    left_out = []
    if shallow == "true":
        left_out.append(
            f"This is a shallow clone, so history was read from only {counted(len(commits), 'commit')}. "
            "`git fetch --unshallow` brings the rest."
        )
    return History(_with_present_paths([commit for commit in commits if commit.paths], files), left_out)


def _update(
    database: sqlite3.Connection, root: Path, commit_id: str, prefix: str, is_shallow: bool
) -> list[str]:
    """Store the commits that lead to `commit_id` and are not stored yet, and return the ids of them all."""
    only_here = ["."] if prefix else []
    listing = ("-c", "protocol.allow=never", "rev-list", "--no-merges", f"-{MAX_COMMITS}", commit_id, "--")
    ids = git.run(root, *listing, *only_here, timeout=_TIMEOUT_SECONDS).split()
    stored = {each for (each,) in database.execute("SELECT id FROM commits")}
    missing = [each for each in ids if each not in stored]
    vocabulary = Vocabulary()
    for start in range(0, len(missing), _COMMITS_PER_CALL):
        log = git.run(
            root, *_LOG, *missing[start : start + _COMMITS_PER_CALL], "--", timeout=_TIMEOUT_SECONDS
        )
        rows = [(commit.id, json.dumps(commit)) for commit in _parse_log(log, vocabulary)]
        database.executemany("INSERT OR REPLACE INTO commits VALUES (?, ?)", rows)
        database.commit()
    if len(stored) > 2 * MAX_COMMITS:
        database.executemany("DELETE FROM commits WHERE id = ?", [(each,) for each in stored.difference(ids)])
    database.execute("DELETE FROM listing")
    if not is_shallow:
        database.execute("INSERT INTO listing VALUES (?, ?)", (commit_id, " ".join(ids)))
    return ids


def _parse_log(log: str, vocabulary: Vocabulary) -> Iterator[Commit]:
    """Yield the commits of a log in the format of `_LOG`."""
    parts = re.split(r"\0\0+([0-9a-f]{40,64})\0", log)[1:]
    entries = [entry.rstrip("\0").split("\0") for entry in parts[1::2]]
    subjects = [one_line(entry[0][:_MAX_MESSAGE]) for entry in entries]
    bodies = [one_line(_TRAILER.sub("", entry[1][1:_MAX_MESSAGE])) for entry in entries]
    terms = zip(vocabulary.joined_terms(subjects), vocabulary.joined_terms(bodies), strict=True)
    for commit_id, entry, subject, both_terms in zip(parts[::2], entries, subjects, terms, strict=True):
        statuses = dict(zip(entry[3::2], map(str.strip, entry[2::2]), strict=False))
        if len(statuses) > MAX_FILES_PER_COMMIT:
            statuses = {}
        added = [path for path, status in statuses.items() if status == "A"]
        yield Commit(commit_id, subject, *both_terms, list(statuses), added)


def _with_present_paths(commits: list[Commit], files: Collection[str]) -> list[Commit]:
    """Replace each path that is gone with the file that it was most likely moved to, if there is one."""
    gone = {path for commit in commits for path in commit.paths}.difference(files)
    by_name = defaultdict(list)
    for path in files:
        by_name[path.rpartition("/")[2]].append(path)
    moved = {}
    for path in gone:
        namesakes = by_name.get(path.rpartition("/")[2], [])
        if len(namesakes) > 1:
            ending = "/" + "/".join(path.split("/")[-2:])
            namesakes = [each for each in namesakes if each.endswith(ending)]
        if len(namesakes) == 1:
            moved[path] = namesakes[0]
    for commit in commits:
        if not moved.keys().isdisjoint(commit.paths):
            commit.paths[:] = dict.fromkeys(moved.get(path, path) for path in commit.paths)
    return commits
