"""What git's log says: the files that change most, and those that change together."""

from collections import Counter
from itertools import combinations

from pathfinder import git
from pathfinder.codebase.project import Project
from pathfinder.core.errors import Refusal
from pathfinder.filetree.source_text import read_sources
from pathfinder.languages.manifests import Table

MAX_COMMITS = 1000
SHOWN = 15

# A commit this wide is an import, a rename or a reformatting, and ties nothing together.
_MAX_FILES_PER_COMMIT = 30
_MIN_SHARED_COMMITS = 3


def recent_changes(project: Project) -> list[list[str]]:
    """List, for each recent commit, the files it changed that are still there. Wide commits are left out."""
    if git.head(project.root) is None:
        raise Refusal("there is no git history")
    options = ("--no-merges", "--no-renames", "--no-show-signature", "--name-only", "--relative", "-z")
    log = git.run(project.root, "log", f"-{MAX_COMMITS}", *options, "--format=%x01", "--", ".", timeout=30)
    own_files = {path for path, role in project.roles.items() if role not in ("other", "vendored")}
    changes = []
    for entry in log.split("\x01"):
        paths = [name.removeprefix("\n") for name in entry.split("\0") if name]
        if len(paths) <= _MAX_FILES_PER_COMMIT:
            changes.append(sorted(own_files.intersection(paths)))
    return changes


def is_shallow(project: Project) -> bool:
    """Return whether the project is a shallow clone, whose older commits are absent."""
    return (git.attempt(project.root, "rev-parse", "--is-shallow-repository") or "").strip() == "true"


def hotspots(project: Project, changes: list[list[str]]) -> list[Table]:
    """List the source files that changed most often. Of equals, the longest comes first."""
    counts = Counter(path for paths in changes for path in paths if project.roles[path] == "source")
    busiest = [path for path, count in counts.most_common(4 * SHOWN) if count > 1]
    lines = {path: text.count("\n") for path, text in read_sources(project.root, busiest)}
    ranked = sorted(lines, key=lambda path: (-counts[path], -lines[path], path))
    return [{"file": path, "commits": counts[path], "lines": lines[path]} for path in ranked[:SHOWN]]


def co_change(changes: list[list[str]]) -> list[Table]:
    """List the pairs of files that most often change in the same commit.

    `share` is the part of the commits to either file that changed both.
    """
    commit_counts = Counter(path for paths in changes for path in paths)
    together = Counter(pair for paths in changes for pair in combinations(paths, 2))
    shares = {
        pair: count / (commit_counts[pair[0]] + commit_counts[pair[1]] - count)
        for pair, count in together.items()
        if count >= _MIN_SHARED_COMMITS
    }
    ranked = sorted(shares, key=lambda pair: (-shares[pair] * together[pair], pair))
    return [
        {"files": list(pair), "commits": together[pair], "share": round(shares[pair], 2)}
        for pair in ranked[:SHOWN]
    ]
