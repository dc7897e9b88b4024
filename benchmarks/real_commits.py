"""Real commits as tasks, each set up at its parent with no later history in view."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import measure  # noqa: F401  It puts the package on the path.
from pathfinder.codebase.commits import read_history
from pathfinder.codebase.roles import role_of


class Repository(NamedTuple):
    """A public repository on GitHub, and the commit from which its tasks are counted back."""

    name: str
    language: str
    commit: str


# The halves were fixed before any result was seen. Fit weights and try ideas on the first only.
TUNING = (
    Repository("pytest-dev/pytest", "Python", "df87db7b0"),
    Repository("caddyserver/caddy", "Go", "0cf03d32f"),
    Repository("google/gson", "Java", "9835b6f90"),
    Repository("honojs/hono", "TypeScript", "28a9c128"),
    Repository("BurntSushi/ripgrep", "Rust", "3fce3b5b"),
    Repository("lobsters/lobsters", "Ruby", "57268d76"),
)
UNTOUCHED = (
    Repository("scrapy/scrapy", "Python", "11079cb1c"),
    Repository("restic/restic", "Go", "a80be1478"),
    Repository("jhy/jsoup", "Java", "46b62086"),
    Repository("fastify/fastify", "JavaScript", "83e69762a"),
    Repository("tokio-rs/axum", "Rust", "3d78036d"),
    Repository("puma/puma", "Ruby", "ff2e2126"),
)
_MAX_FILES = 10
# Some mirrors lack large archives, so none is checked out.
_ARCHIVE = ".tar.gz"
_CHORE = re.compile(r"(?i)^(revert|merge|release|bump|prepare|v?\d+\.\d+)|\b(typos?|pre-commit|bump)\b")
_TRAILER = re.compile(r"(?im)^[\w-]+-(by|id): .*")


class RealCommit(NamedTuple):
    """A commit's id and message, and git's letter (A, M or D) for each file that it changed."""

    id: str
    message: str
    statuses: dict[str, str]

    @property
    def modified(self) -> list[str]:
        return [path for path, status in self.statuses.items() if status == "M"]

    @property
    def sources(self) -> list[str]:
        return [path for path in self.modified if role_of(path) == "source"]


def git(folder: Path, *arguments: str) -> str:
    output = subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True).stdout
    return output.decode(errors="replace")


def clone_of(data: Path, repository: Repository) -> Path:
    return data / "repositories" / repository.name.replace("/", "+")


def commits_of(clone: Path, repository: Repository) -> Iterator[RealCommit]:
    """Yield, newest first, the commits that change at most 10 files and are no chore."""
    options = ("-3000", "--no-merges", "--no-renames", "--name-status", "--format=%x01%H%x02%B%x02")
    for entry in git(clone, "log", *options, repository.commit).split("\x01")[1:]:
        commit_id, message, listing = entry.split("\x02")
        statuses = {line[2:]: line[0] for line in listing.split("\n") if line and not line.endswith(_ARCHIVE)}
        commit = RealCommit(commit_id, _TRAILER.sub("", message).strip(), statuses)
        if 0 < len(statuses) <= _MAX_FILES and not _CHORE.search(message.partition("\n")[0]):
            yield commit


def empty_checkout(clone: Path, folder: Path) -> Path:
    """Make a repository that borrows a clone's objects and has no refs, so that only HEAD's past is seen."""
    folder.mkdir(parents=True)
    git(folder, "init", "-q")
    objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (folder / ".git/objects/info/alternates").write_text(objects)
    git(folder, "config", "core.logAllRefUpdates", "false")
    git(folder, "sparse-checkout", "set", "--no-cone", "/*", f"!*{_ARCHIVE}")
    return folder


def go_to_parent(checkout: Path, commit: RealCommit) -> None:
    git(checkout, "checkout", "-qf", "--detach", f"{commit.id}^")
    git(checkout, "clean", "-qfd")


def apply_files(checkout: Path, commit: RealCommit, paths: list[str]) -> None:
    """Make a commit's change to some of its files, without committing or staging it."""
    git(checkout, "--literal-pathspecs", "restore", "--source", commit.id, "--", *paths)


def locate_tasks(clone: Path, repository: Repository, count: int) -> list[RealCommit]:
    """List, oldest first, the latest commits with a subject of four words and at most three source files."""
    tasks = [
        commit
        for commit in commits_of(clone, repository)
        if 1 <= len(commit.sources) <= 3 and len(commit.message.partition("\n")[0].split()) >= 4
    ]
    return tasks[:count][::-1]


def impact_tasks(clone: Path, repository: Repository, count: int) -> list[tuple[RealCommit, str | None]]:
    """List, oldest first, commits with the file to hide, or with None to leave them complete.

    The latest `count` commits of any kind are left complete. Of the latest `count` that modify source code
    and change several files, the commit's id picks one modified file to hide.
    """
    tasks: list[tuple[RealCommit, str | None]] = []
    hidden = 0
    for age, commit in enumerate(commits_of(clone, repository)):
        if age < count:
            tasks.append((commit, None))
        if hidden < count and commit.sources and len(commit.statuses) > 1:
            tasks.append((commit, commit.modified[int(commit.id, 16) % len(commit.modified)]))
            hidden += 1
    return tasks[::-1]


def co_change_alone(checkout: Path, changed: list[str]) -> list[str]:
    """Rank files by the share of a changed file's commits that also changed them, summed over the change."""
    root_files = set(git(checkout, "ls-files", "-z").split("\0"))
    commits = [set(commit.paths) for commit in read_history(checkout, root_files).commits]
    scores: Counter[str] = Counter()
    for path in changed:
        own = [paths for paths in commits if path in paths]
        for paths in own:
            for other in (paths & root_files).difference(changed):
                scores[other] += 1 / len(own)
    return sorted(scores, key=lambda path: (-scores[path], path))
