"""The research sessions in a workspace: which are being run, and moving them to safety or home.

`sessions` and `store` are imported only where there is research, so that a plain listing stays quick.
"""

import glob
import io
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from pathfinder.branches.machines.machine import SLOW, Machine
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core import files, lock
from pathfinder.core.errors import Refusal

SESSIONS = ".research/sessions"
DERIVED = (".research/current", ".research/.gitignore", f"{SESSIONS}/index.json")

_BLANK = {"question": "", "status": "running", "stop_reason": None, "iteration": 0, "budget": 0}
# sh cannot test a lock. A host that has ever run research has a Python, and the launcher noted which.
_WITH_PYTHON = f"""
program=$1; read -r python < "$2/python" && [ -x "$python" ] || python=python3; shift 2
for path; do for live in "$path"/{SESSIONS}/*/live; do
    [ ! -d "$live" ] || exec "$python" -I -c "$program" "$@"
done; done
"""
_FIND_LIVE = f"""
import fcntl, glob, json, os, sys
for path in sys.argv[1:]:
    for live in glob.glob(glob.escape(path) + "/{SESSIONS}/*/live/"):
        try:
            fcntl.flock(os.open(live, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(json.dumps([path, live.split("/")[-3]]))
"""
_OWN_SESSIONS = f"""
main=$1; shift
[ -L .research ] || [ -L {SESSIONS} ] || for folder in {SESSIONS}/research_*; do
    [ -d "$folder" ] && [ ! -L "$folder" ] || continue
    changes=$(git status --porcelain --untracked-files=all --ignored -- ":(literal)$folder" &&
        git rev-list -1 HEAD --not "$@" -- ":(literal)$folder") || changes=all
    [ -n "$changes" ] || continue
    lacking=$(find "$folder" ! -type d ! -exec cmp -s {{}} "$main/{{}}" ";" -print) || lacking=all
    [ -z "$lacking" ] || printf '%s\\0' "${{folder##*/}}"
done
"""
_MOVE = f"""
[ ! -L "$2/.research" ] && [ ! -L "$2/{SESSIONS}" ] && mkdir -p "$2/{SESSIONS}" || exit
[ -e "$2/.research/.gitignore" ] || [ -L "$2/.research/.gitignore" ] || cp .research/.gitignore "$2/.research"
name=$1 number=1
while [ -e "$2/{SESSIONS}/$name" ]; do number=$((number + 1)); name=$1_$number; done
mv "{SESSIONS}/$1" "$2/{SESSIONS}/$name" && printf %s "$name"
"""


def running(machine: Machine, paths: list[str]) -> dict[str, list[dict[str, Any]]]:
    """The runs in each folder that has any, each with its `id` and its progress."""
    found: dict[str, list[dict[str, Any]]] = {}
    for path, name in _live(machine, paths):
        found.setdefault(path, []).append({"id": name, **progress(machine, path, name)})
    return found


def progress(machine: Machine, path: str, name: str) -> dict[str, Any]:
    from pathfinder import store

    state = f"{path}/{SESSIONS}/{name}/session.md"
    try:
        raw = os.fsencode(machine.run(["head", "-c", "1000000", state]).out)
        meta = store.parse(files.decode(raw, state), state, "session").meta
    except Refusal:
        return {**_BLANK, "status": "unreadable"}
    return {key: meta.get(key, blank) for key, blank in _BLANK.items()}


def made_in(repository: Repository, path: str, holders: list[str]) -> list[str]:
    """The ids of a worktree's sessions that neither the refs `holders` nor the `keeper` has in full."""
    done = repository.machine.shell(_OWN_SESSIONS, repository.keeper, *holders, cwd=path, timeout=SLOW)
    return [name for name in done.out.split("\0") if name]


def move_to_safety(repository: Repository, path: str, name: str) -> str:
    """The session's id in the repository's `keeper`, which is new only if its own was taken."""
    if not repository.machine.host:
        from pathfinder.sessions import catalog

        return catalog.adopt(Path(repository.keeper), Path(path, SESSIONS, name)).id
    done = repository.machine.shell(_MOVE, name, repository.keeper, cwd=path, timeout=SLOW)
    if done.code:
        raise Refusal(
            f"Could not move {name} to {repository.keeper}/{SESSIONS}{repository.machine.where} "
            f"({done.reason}), so the worktree stays. Move it by hand and try again."
        )
    return done.out


def bring_home(machine: Machine, path: str, name: str, project: Path) -> str:
    """Copy a session into the project, and give its id there. Nothing at home is ever overwritten."""
    from pathfinder.sessions import catalog

    done = machine.shell("COPYFILE_DISABLE=1 tar -cf - .", cwd=f"{path}/{SESSIONS}/{name}", timeout=SLOW)
    if done.code:
        raise Refusal(
            f"Could not read {name} in {path}{machine.where}: {done.reason}. See `pathfinder list` there."
        )
    contents = _unpack(os.fsencode(done.out))
    for earlier in catalog.ids(project):
        folder = catalog.Session(project, earlier).folder
        if earlier.startswith(name) and _holds(folder, contents):
            return earlier
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(files.inside(scratch, name))
        for relative, data in contents.items():
            files.replace(files.inside(folder, relative), data)
        session = catalog.adopt(project, folder)
    catalog.switch(session)
    return session.id


def _live(machine: Machine, paths: list[str]) -> list[tuple[str, str]]:
    if not machine.host:
        return [
            (path, live.split("/")[-2])
            for path in paths
            for live in sorted(glob.glob(f"{glob.escape(path)}/{SESSIONS}/*/live"))
            if lock.is_locked(live)
        ]
    done = machine.shell(_WITH_PYTHON, _FIND_LIVE, machine.cache, *paths)
    if done.code:
        raise Refusal(
            f"Cannot tell what research runs{machine.where}: {done.reason}. It needs python3 there."
        )
    return [(path, name) for path, name in map(json.loads, done.out.splitlines())]


def _unpack(archive: bytes) -> dict[str, bytes]:
    """Only regular files: a link from another machine could point anywhere on this one."""
    import tarfile

    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        readers = ((member.name, tar.extractfile(member)) for member in tar if member.isfile())
        return {name: reader.read() for name, reader in readers if reader}


def _holds(folder: Path, contents: dict[str, bytes]) -> bool:
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == data for name, data in contents.items()
    )
