"""Copy into a new worktree the ignored files, such as `.env`, that `.worktreeinclude` lists."""

import json
import os
import unicodedata
from collections.abc import Iterable

from pathfinder.branches.machines.machine import LONG_TIMEOUT
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core.errors import Refusal
from pathfinder.core.files import decode

FILE = ".worktreeinclude"
_READ = '[ -f "$1" ] && [ ! -L "$1" ] && head -c 100000 "$1"'
# sh has no pipefail, so the reading side reports a failure on descriptor 3.
_COPY = '{ { tar -cf - --null -T - || echo failed >&3; } | tar -xpf - -C "$1"; } 3>&1'
_HASH = "xargs -0 git hash-object --no-filters --"


def patterns(content: str) -> list[str]:
    """Parse the file's lines, which have the syntax of `.gitignore`.

    A name on disk may be in either Unicode form, so each pattern is returned composed and decomposed.
    """
    parsed: list[str] = []
    for line in content.replace("\0", "").split("\n"):
        pattern = line.rstrip(" \t")
        if pattern.endswith("\\") and pattern != line:
            pattern += " "  # The backslash escapes a trailing space, which is part of the name.
        if pattern and not pattern.startswith("#"):
            parsed += dict.fromkeys(unicodedata.normalize(form, pattern) for form in ("NFC", "NFD"))
    return parsed


def copy(repository: Repository, path: str, owner: str) -> list[str]:
    """Copy from the main checkout the files that are both listed and ignored, and return their names."""
    machine, source = repository.machine, repository.main.path
    if repository.main.bare or not machine.exists(f"{source}/{FILE}"):
        return []
    raw = os.fsencode(machine.shell(_READ, f"{source}/{FILE}").out)
    wanted = patterns(decode(raw, f"{source}/{FILE}"))
    if not wanted:
        return []
    excludes = (f"--exclude={pattern}" for pattern in wanted)
    listed = repository.git("ls-files", "-z", "--others", "--ignored", *excludes, timeout=LONG_TIMEOUT)
    ignored = repository.try_git(
        "check-ignore", "-z", "--stdin", stdin=_nul_separated(listed.split("\0")), timeout=LONG_TIMEOUT
    )
    tracked = {name.casefold() for name in repository.git("ls-files", "-z", cwd=path).split("\0")}
    files = [name.removeprefix("./") for name in ignored.out.split("\0") if name]
    files = [name for name in files if not _collides(name, tracked)]
    if not files:
        return []
    result = machine.shell(_COPY, path, cwd=source, stdin=_nul_separated(files), timeout=LONG_TIMEOUT)
    if result.code or result.out:
        raise Refusal(
            f"Could not copy what {FILE} lists: {result.reason}. Fix the file or its line, and try again."
        )
    machine.write(_copied_files_path(repository, owner), json.dumps(_hashes(repository, path, files)))
    return files


def untouched(repository: Repository, path: str, owner: str, files: Iterable[str]) -> set[str]:
    """Return those of `files` that are still as they were copied, even if the original has changed."""
    try:
        copied = dict(json.loads(repository.machine.run(["cat", _copied_files_path(repository, owner)]).out))
    except (ValueError, TypeError):
        return set()
    current = _hashes(repository, path, [name for name in files if name in copied])
    return {name for name, fingerprint in current.items() if fingerprint == copied[name]}


def _collides(name: str, tracked: set[str]) -> bool:
    """Tell whether the branch tracks this path, or a link on the way that could lead the copy elsewhere."""
    parts = name.casefold().rstrip("/").split("/")
    return any("/".join(parts[: depth + 1]) in tracked for depth in range(len(parts)))


def _hashes(repository: Repository, path: str, files: list[str]) -> dict[str, str]:
    """Map each regular file among `files` to the hash of its content."""
    regular = 'for name; do [ -L "$name" ] || [ ! -f "$name" ] || printf "%s\\0" "$name"; done'
    listed = repository.machine.shell(
        'xargs -0 sh -c "$1" sh', regular, cwd=path, stdin=_nul_separated(files)
    ).out
    hashed = repository.machine.shell(_HASH, cwd=path, stdin=listed, timeout=LONG_TIMEOUT)
    regular_files = [name.removeprefix("./") for name in listed.split("\0") if name]
    return {} if hashed.code else dict(zip(regular_files, hashed.out.split(), strict=True))


def _nul_separated(files: Iterable[str]) -> str:
    # With `./`, no program takes a name for an option or for pathspec magic.
    return "".join(f"./{name}\0" for name in files if name)


def _copied_files_path(repository: Repository, owner: str) -> str:
    """Return the file that holds the hashes of what was copied into a workspace."""
    return f"{repository.metadata_folder}/{owner}.copies"
