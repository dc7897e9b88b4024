"""What exists only in a worktree, and would be lost with it. git's own check misses most of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from pathfinder.branches.machines.machine import SLOW
from pathfinder.branches.worktrees import include
from pathfinder.branches.worktrees import unsaved_commits as commits
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core.errors import Refusal

# Only names that a tool owns. `build`, `dist`, `target` and `out` often hold results, so they are not here.
REGENERABLE = frozenset(
    {
        *("node_modules", "bower_components", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".turbo"),
        *(".parcel-cache", "__pycache__", ".venv", ".tox", ".nox", ".mypy_cache", ".pytest_cache"),
        *(".ruff_cache", ".hypothesis", ".gradle", ".dart_tool", ".direnv"),
    }
)

# For each name: `=` if the main checkout ($0) has the same, `~` if it has another, `+` if it has none.
# A link in the main checkout may well point back here, so it never counts as a copy.
_COMPARE = r"""
for name; do
    other=$0/$name
    if [ -L "$name" ]; then
        if [ "$name" -ef "$other" ] || [ "$(readlink "$name")" = "$(readlink "$other")" ]; then mark==
        else mark=+; fi
    elif [ ! -f "$name" ] || [ ! -f "$other" ]; then mark=+
    elif [ "$name" -ef "$other" ]; then mark=+
    elif cmp -s "$name" "$other"; then mark==
    else mark='~'; fi
    printf '%s%s\0' "$mark" "${name#./}"
done
"""
_EDITED = """
while [ $# -gt 1 ]; do
    [ ! -f "$2" ] || [ -L "$2" ] || [ "$(git hash-object -- "$2")" = "$1" ] || printf '%s\\0' "$2"
    shift 2
done
"""


@dataclass
class Losses:
    uncommitted: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)

    def without(self, is_safe: Callable[[str], bool]) -> "Losses":
        kinds = (self.uncommitted, self.untracked, self.ignored)
        uncommitted, untracked, ignored = ([name for name in kind if not is_safe(name)] for kind in kinds)
        return Losses(uncommitted, untracked, ignored, self.commits)


def regenerable(name: str) -> bool:
    """Whether a path lies in a folder that a tool makes again. A folder's own name ends in `/`."""
    *folders, last = name.split("/")
    return last == ".DS_Store" or any(part in REGENERABLE or part.endswith(".egg-info") for part in folders)


def of_worktree(repository: Repository, path: str, owner: str) -> Losses:
    found = _of_checkout(repository, path)
    # Source folders are called `venv` too, so one counts as an environment only by its marker.
    markers = (name for name in found.untracked + found.ignored if f"/{name}".endswith("/venv/pyvenv.cfg"))
    environments = tuple(name.removesuffix("pyvenv.cfg") for name in markers)
    found = found.without(lambda name: name.startswith(environments))
    marks = _compare(repository, path, found.untracked + found.ignored)
    differing = [name for name, mark in marks.items() if mark == "~"]
    safe = {name for name, mark in marks.items() if mark == "="}
    if differing:
        safe |= include.untouched(repository, path, owner, differing)
    return found.without(safe.__contains__)


def _of_checkout(repository: Repository, path: str) -> Losses:
    """Each option overrides a setting with which git would hide something."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
    status = repository.git("status", *options, "--ignore-submodules=untracked", cwd=path, timeout=SLOW)
    entries = [(entry[:2], entry[3:]) for entry in status.split("\0") if entry]
    found = Losses(
        uncommitted=[name for code, name in entries if code not in ("??", "!!")],
        untracked=_expand(repository, path, (name for code, name in entries if code == "??")),
        ignored=_expand(repository, path, (name for code, name in entries if code == "!!")),
    )
    hidden = ""
    for entry in filter(None, repository.git("ls-files", "-z", "--stage", "-v", cwd=path).split("\0")):
        details, _, name = entry.partition("\t")
        tag, mode, blob, _ = details.split(" ")
        if mode == "160000":
            _add_submodule(found, repository, path, name)
        elif tag == "S" or tag.islower():
            # Marked skip-worktree or assume-unchanged: status never looks at the file.
            hidden += f"{blob}\0{name}\0"
    if hidden:
        edited = _each(repository, path, 'xargs -0 -n 200 sh -c "$1" sh', _EDITED, stdin=hidden)
        found.uncommitted += edited
    return found


def _add_submodule(found: Losses, repository: Repository, path: str, name: str) -> None:
    place = f"{path}/{name}"
    if not repository.machine.exists(f"{place}/.git"):
        found.untracked += _expand(repository, path, [f"{name}/"] if repository.machine.exists(place) else [])
        return
    inner = _of_checkout(repository, place)
    found.uncommitted += [f"{name}/{file}" for file in inner.uncommitted]
    found.untracked += [f"{name}/{file}" for file in inner.untracked]
    found.ignored += [f"{name}/{file}" for file in inner.ignored]
    # A submodule that was added from a clone keeps its git folder to itself.
    found.commits += commits.of_clones(repository, f"{place}/.git", name) + inner.commits


def _expand(repository: Repository, path: str, names: Iterable[str]) -> list[str]:
    """git names a whole folder where it can; we need its files."""
    kept = [name for name in names if not regenerable(name)]
    files = [name for name in kept if not name.endswith("/")]
    if folders := "".join(f"./{name.rstrip('/')}\0" for name in kept if name.endswith("/")):
        pruned = " ".join(f"-type d -name {name} -prune -o" for name in sorted(REGENERABLE))
        search = f'find "$@" {pruned} "(" -type f -o -type l ")" -print0'
        inside = _each(repository, path, 'xargs -0 sh -c "$1" sh', search, stdin=folders)
        files += [name.removeprefix("./") for name in inside if not regenerable(name)]
    return sorted(files)


def _compare(repository: Repository, path: str, files: list[str]) -> dict[str, str]:
    if not files:
        return {}
    listed = "".join(f"./{name}\0" for name in files)
    marked = _each(repository, path, 'xargs -0 sh -c "$1" "$2"', _COMPARE, repository.keeper, stdin=listed)
    return {entry[1:]: entry[0] for entry in marked}


def _each(repository: Repository, path: str, script: str, *args: str, stdin: str) -> list[str]:
    """A check that fails must stop the removal, not pass for "nothing found"."""
    done = repository.machine.shell(script, *args, cwd=path, stdin=stdin, timeout=SLOW)
    if done.code:
        raise Refusal(f"Could not look through {path}: {done.reason}. Fix that, or use --force.")
    return [entry for entry in done.out.split("\0") if entry]
