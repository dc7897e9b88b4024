"""`.worktreeinclude`: ignored files, such as `.env`, that a new worktree needs a copy of."""

import json
import os
import unicodedata
from collections.abc import Iterable

from pathfinder.branches.machines.machine import SLOW
from pathfinder.branches.workspaces import metadata
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core.errors import Refusal
from pathfinder.core.files import decode

FILE = ".worktreeinclude"
_READ = '[ -f "$1" ] && [ ! -L "$1" ] && head -c 100000 "$1"'
# sh has no pipefail, so the reading side reports a failure on descriptor 3.
_COPY = '{ { tar -cf - --null -T - || echo failed >&3; } | tar -xpf - -C "$1"; } 3>&1'
_HASH = "xargs -0 git hash-object --no-filters --"


def patterns(content: str) -> list[str]:
    """The file's lines, in .gitignore's syntax. A name may be composed or not on disk, so both are given."""
    found: list[str] = []
    for line in content.replace("\0", "").split("\n"):
        pattern = line.rstrip(" \t")
        pattern += " " if pattern.endswith("\\") and pattern != line else ""
        if pattern and not pattern.startswith("#"):
            found += dict.fromkeys(unicodedata.normalize(form, pattern) for form in ("NFC", "NFD"))
    return found


def copy(repository: Repository, path: str, owner: str) -> list[str]:
    """Copy from the main checkout the files that are both listed and ignored by git."""
    machine, source = repository.machine, repository.main.path
    if repository.main.bare or not machine.exists(f"{source}/{FILE}"):
        return []
    raw = os.fsencode(machine.shell(_READ, f"{source}/{FILE}").out)
    wanted = patterns(decode(raw, f"{source}/{FILE}"))
    if not wanted:
        return []
    excludes = (f"--exclude={pattern}" for pattern in wanted)
    listed = repository.git("ls-files", "-z", "--others", "--ignored", *excludes, timeout=SLOW)
    ignored = repository.attempt(
        "check-ignore", "-z", "--stdin", stdin=_joined(listed.split("\0")), timeout=SLOW
    )
    tracked = {name.casefold() for name in repository.git("ls-files", "-z", cwd=path).split("\0")}
    files = [name.removeprefix("./") for name in ignored.out.split("\0") if name]
    files = [name for name in files if not _lands_on(name, tracked)]
    if not files:
        return []
    done = machine.shell(_COPY, path, cwd=source, stdin=_joined(files), timeout=SLOW)
    if done.code or done.out:
        raise Refusal(
            f"Could not copy what {FILE} lists: {done.reason}. Fix the file or its line, and try again."
        )
    machine.write(_ledger(repository, owner), json.dumps(_hashes(repository, path, files)))
    return files


def untouched(repository: Repository, path: str, owner: str, files: Iterable[str]) -> set[str]:
    """Those of `files` that are still as they were copied, though the original may have changed since."""
    try:
        copied = dict(json.loads(repository.machine.run(["cat", _ledger(repository, owner)]).out))
    except (ValueError, TypeError):
        return set()
    now = _hashes(repository, path, [name for name in files if name in copied])
    return {name for name, fingerprint in now.items() if fingerprint == copied[name]}


def _lands_on(name: str, tracked: set[str]) -> bool:
    """Whether the branch has a file here, or on the way here a link that could lead the copy anywhere."""
    parts = name.casefold().rstrip("/").split("/")
    return any("/".join(parts[: depth + 1]) in tracked for depth in range(len(parts)))


def _hashes(repository: Repository, path: str, files: list[str]) -> dict[str, str]:
    regular = 'for name; do [ -L "$name" ] || [ ! -f "$name" ] || printf "%s\\0" "$name"; done'
    listed = repository.machine.shell('xargs -0 sh -c "$1" sh', regular, cwd=path, stdin=_joined(files)).out
    hashed = repository.machine.shell(_HASH, cwd=path, stdin=listed, timeout=SLOW)
    found = [name.removeprefix("./") for name in listed.split("\0") if name]
    return {} if hashed.code else dict(zip(found, hashed.out.split(), strict=True))


def _joined(files: Iterable[str]) -> str:
    # With `./`, no program takes a name for an option or for pathspec magic.
    return "".join(f"./{name}\0" for name in files if name)


def _ledger(repository: Repository, owner: str) -> str:
    return f"{metadata.folder(repository)}/{owner}.copies"
