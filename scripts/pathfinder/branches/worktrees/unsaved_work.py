"""Find the files that exist only in a worktree and would be lost with it. git's own check misses most."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from pathfinder.branches.machines.machine import LONG_TIMEOUT
from pathfinder.branches.worktrees import include, unsaved_commits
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
_SAME = "="
_DIFFERENT = "~"
_SUBMODULE_MODE = "160000"
_EDITED = """
while [ $# -gt 1 ]; do
    [ ! -f "$2" ] || [ -L "$2" ] || [ "$(git hash-object -- "$2")" = "$1" ] || printf '%s\\0' "$2"
    shift 2
done
"""


@dataclass
class UnsavedWork:
    """The files and commits that removing a worktree would lose, by kind."""

    uncommitted: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)

    def without(self, is_safe: Callable[[str], bool]) -> "UnsavedWork":
        """Return a copy without the files for which `is_safe` is true."""
        return UnsavedWork(
            uncommitted=[name for name in self.uncommitted if not is_safe(name)],
            untracked=[name for name in self.untracked if not is_safe(name)],
            ignored=[name for name in self.ignored if not is_safe(name)],
            commits=self.commits,
        )


def is_regenerable(name: str) -> bool:
    """Tell whether a path lies in a folder that a tool makes again. A folder's name ends in `/`."""
    *folders, last = name.split("/")
    return last == ".DS_Store" or any(part in REGENERABLE or part.endswith(".egg-info") for part in folders)


def of_worktree(repository: Repository, path: str, owner: str) -> UnsavedWork:
    """Find the work that exists only in the worktree at `path`.

    Virtual environments, files that equal the main checkout's, and untouched copies are left out.
    """
    unsaved = _of_checkout(repository, path)
    # Source folders are called `venv` too, so one counts as an environment only by its marker.
    markers = (
        name for name in unsaved.untracked + unsaved.ignored if f"/{name}".endswith("/venv/pyvenv.cfg")
    )
    environments = tuple(name.removesuffix("pyvenv.cfg") for name in markers)
    unsaved = unsaved.without(lambda name: name.startswith(environments))
    marks = _compare_with_main(repository, path, unsaved.untracked + unsaved.ignored)
    differing = [name for name, mark in marks.items() if mark == _DIFFERENT]
    safe = {name for name, mark in marks.items() if mark == _SAME}
    if differing:
        safe |= include.untouched(repository, path, owner, differing)
    return unsaved.without(lambda name: name in safe)


def _of_checkout(repository: Repository, path: str) -> UnsavedWork:
    """Find the changed, untracked and ignored files of a checkout and its submodules.

    Each option of `git status` here overrides a setting with which git would hide something.
    """
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
    status = repository.git(
        "status", *options, "--ignore-submodules=untracked", cwd=path, timeout=LONG_TIMEOUT
    )
    entries = [(entry[:2], entry[3:]) for entry in status.split("\0") if entry]
    unsaved = UnsavedWork(
        uncommitted=[name for code, name in entries if code not in ("??", "!!")],
        untracked=_list_files(repository, path, (name for code, name in entries if code == "??")),
        ignored=_list_files(repository, path, (name for code, name in entries if code == "!!")),
    )
    hidden = ""
    for entry in filter(None, repository.git("ls-files", "-z", "--stage", "-v", cwd=path).split("\0")):
        details, _, name = entry.partition("\t")
        tag, mode, blob, _ = details.split(" ")
        if mode == _SUBMODULE_MODE:
            _add_submodule(unsaved, repository, path, name)
        elif tag == "S" or tag.islower():
            # Marked skip-worktree or assume-unchanged: status never looks at the file.
            hidden += f"{blob}\0{name}\0"
    if hidden:
        edited = _run_check(repository, path, 'xargs -0 -n 200 sh -c "$1" sh', _EDITED, stdin=hidden)
        unsaved.uncommitted += edited
    return unsaved


def _add_submodule(unsaved: UnsavedWork, repository: Repository, path: str, name: str) -> None:
    """Add the unsaved work of the submodule `name` to `unsaved`."""
    submodule = f"{path}/{name}"
    if not repository.machine.exists(f"{submodule}/.git"):
        if repository.machine.exists(submodule):
            unsaved.untracked += _list_files(repository, path, [f"{name}/"])
        return
    inner = _of_checkout(repository, submodule)
    unsaved.uncommitted += [f"{name}/{file}" for file in inner.uncommitted]
    unsaved.untracked += [f"{name}/{file}" for file in inner.untracked]
    unsaved.ignored += [f"{name}/{file}" for file in inner.ignored]
    # A submodule that was added from a clone keeps its git folder to itself.
    unsaved.commits += unsaved_commits.of_clones(repository, f"{submodule}/.git", name) + inner.commits


def _list_files(repository: Repository, path: str, names: Iterable[str]) -> list[str]:
    """Replace each folder among `names` by its files, leaving out what is regenerable."""
    kept = [name for name in names if not is_regenerable(name)]
    files = [name for name in kept if not name.endswith("/")]
    if folders := "".join(f"./{name.rstrip('/')}\0" for name in kept if name.endswith("/")):
        pruned = " ".join(f"-type d -name {name} -prune -o" for name in sorted(REGENERABLE))
        search = f'find "$@" {pruned} "(" -type f -o -type l ")" -print0'
        inside = _run_check(repository, path, 'xargs -0 sh -c "$1" sh', search, stdin=folders)
        files += [name.removeprefix("./") for name in inside if not is_regenerable(name)]
    return sorted(files)


def _compare_with_main(repository: Repository, path: str, files: list[str]) -> dict[str, str]:
    """Map each file to the mark of `_COMPARE` that says how the main checkout's copy differs."""
    if not files:
        return {}
    listed = "".join(f"./{name}\0" for name in files)
    marked = _run_check(
        repository, path, 'xargs -0 sh -c "$1" "$2"', _COMPARE, repository.research_destination, stdin=listed
    )
    return {entry[1:]: entry[0] for entry in marked}


def _run_check(repository: Repository, path: str, script: str, *args: str, stdin: str) -> list[str]:
    """Run a script that prints names ended by NUL, and return them.

    A failure is refused, so that it stops the removal and is not taken for an empty list.
    """
    result = repository.machine.shell(script, *args, cwd=path, stdin=stdin, timeout=LONG_TIMEOUT)
    if result.code:
        raise Refusal(f"Could not look through {path}: {result.reason}. Fix that, or use --force.")
    return [entry for entry in result.out.split("\0") if entry]
