"""Find the research sessions in a worktree, and move or copy them out of it.

`sessions` and `store` are imported only where there is research, so that a plain listing stays quick.
"""

import glob
import io
import json
import os
import tempfile
from pathlib import Path
from typing import NamedTuple, TypedDict

from pathfinder.branches.machines.machine import LONG_TIMEOUT, Machine
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core import files, lock
from pathfinder.core.errors import Refusal
from pathfinder.core.layout import (
    CURRENT_LINK,
    RESEARCH_FOLDER,
    SESSION_INDEX,
    SESSIONS_FOLDER,
    session_folder,
)

# Files that Pathfinder makes again, so that losing them loses nothing.
DERIVED = (CURRENT_LINK, f"{RESEARCH_FOLDER}/.gitignore", SESSION_INDEX)

# sh cannot test a lock. A remote that has ever run research has a Python, and the launcher noted which.
_WITH_PYTHON = f"""
program=$1; read -r python < "$2/python" && [ -x "$python" ] || python=python3; shift 2
for path; do for live in "$path"/{SESSIONS_FOLDER}/*/live; do
    [ ! -d "$live" ] || exec "$python" -I -c "$program" "$@"
done; done
"""
_FIND_LIVE = f"""
import fcntl, glob, json, os, sys
for path in sys.argv[1:]:
    for live in glob.glob(glob.escape(path) + "/{SESSIONS_FOLDER}/*/live/"):
        try:
            fcntl.flock(os.open(live, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(json.dumps([path, live.split("/")[-3]]))
"""
# Prints `KIND ID` for each session that differs from the main checkout's. See `UnsavedSessions`.
_UNSAVED_SESSIONS = f"""
main=$1; shift
[ -L .research ] || [ -L {SESSIONS_FOLDER} ] || for folder in {SESSIONS_FOLDER}/research_*; do
    [ -d "$folder" ] && [ ! -L "$folder" ] || continue
    changes=$(git status --porcelain --untracked-files=all --ignored -- ":(literal)$folder" &&
        git rev-list -1 HEAD --not "$@" -- ":(literal)$folder") || changes=all
    [ -n "$changes" ] || continue
    kind=own
    if [ -d "$main/$folder" ] && git cat-file -e "HEAD:$folder" 2>/dev/null; then
        kind=continued
        if grep -q '^kind: code' "$folder/session.md" || ! printf '%s\\n' "$changes" | grep -qv '^!!'; then
            kind=inherited
        fi
    fi
    lacking=$(find "$folder" ! -type d ! -exec cmp -s {{}} "$main/{{}}" ";" -print) || lacking=all
    [ -z "$lacking" ] || printf '%s %s\\0' "$kind" "${{folder##*/}}"
done
"""
# The files that git ignores in a session are the pages that it read. None is overwritten.
_HAND_OVER = r"""
git ls-files -z --others --ignored --exclude-standard -- ":(literal)$2" | xargs -0 sh -c '
    for file; do
        [ ! -f "$file" ] || [ -L "$file" ] || [ -e "$0/$file" ] || [ -L "$0/$file" ] ||
            { mkdir -p "$0/${file%/*}" && cp -p "$file" "$0/$file"; } || exit 255
    done' "$1"
"""
_MOVE = f"""
[ ! -L "$2/.research" ] && [ ! -L "$2/{SESSIONS_FOLDER}" ] && mkdir -p "$2/{SESSIONS_FOLDER}" || exit
[ -e "$2/.research/.gitignore" ] || [ -L "$2/.research/.gitignore" ] || cp .research/.gitignore "$2/.research"
name=$1 number=1
while [ -e "$2/{SESSIONS_FOLDER}/$name" ]; do number=$((number + 1)); name=$1_$number; done
mv "{SESSIONS_FOLDER}/$1" "$2/{SESSIONS_FOLDER}/$name" && printf %s "$name"
"""


class ResearchProgress(TypedDict):
    """How far a research session has come."""

    id: str
    question: str
    status: str
    stop_reason: str | None
    iteration: int
    budget: int


class UnsavedSessions(NamedTuple):
    """The ids of the sessions of which a worktree holds something that nothing else has."""

    own: list[str]
    """Those that the main checkout lacks, or has without git's knowing. They must be moved whole."""
    continued: list[str]
    """Committed ones that the main checkout has too, and that were taken further here."""
    inherited: list[str]
    """Other committed ones that it has too. They differ in ignored files, or describe this branch's code."""


def running(machine: Machine, paths: list[str]) -> dict[str, list[ResearchProgress]]:
    """Return the research sessions that are being run now, for each of `paths` that has any."""
    by_path: dict[str, list[ResearchProgress]] = {}
    for path, name in _locked_sessions(machine, paths):
        by_path.setdefault(path, []).append(progress(machine, path, name))
    return by_path


def progress(machine: Machine, path: str, name: str) -> ResearchProgress:
    """Read the progress of the research session `name` in the checkout at `path`."""
    from pathfinder import store

    file = f"{path}/{session_folder(name)}/session.md"
    try:
        raw = os.fsencode(machine.run(["head", "-c", "1000000", file]).out)
        meta = store.parse(files.decode(raw, file), file, "session").meta
    except Refusal:
        meta = {"status": "unreadable"}
    return ResearchProgress(
        id=name,
        question=meta.get("question", ""),
        status=meta.get("status", "running"),
        stop_reason=meta.get("stop_reason"),
        iteration=meta.get("iteration", 0),
        budget=meta.get("budget", 0),
    )


def unsaved_sessions(repository: Repository, path: str, surviving_refs: list[str]) -> UnsavedSessions:
    """Find the research sessions of which something would be lost with the worktree at `path`.

    A session is safe if `surviving_refs` have all of it committed, or the research destination has a copy.
    """
    result = repository.machine.shell(
        _UNSAVED_SESSIONS, repository.research_destination, *surviving_refs, cwd=path, timeout=LONG_TIMEOUT
    )
    by_kind: dict[str, list[str]] = {kind: [] for kind in UnsavedSessions._fields}
    for entry in filter(None, result.out.split("\0")):
        kind, _, name = entry.partition(" ")
        by_kind[kind].append(name)
    return UnsavedSessions(**by_kind)


def uncommitted_files(repository: Repository, path: str) -> list[str]:
    """List the changed and untracked files in those sessions of a worktree that are in its last commit."""
    folders = repository.try_git("ls-tree", "-dz", "--name-only", "HEAD", f"{SESSIONS_FOLDER}/", cwd=path).out
    pathspecs = [f":(literal){folder}" for folder in folders.split("\0") if folder]
    if not pathspecs:
        return []
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
    listed = repository.git("status", *options, "--", *pathspecs, cwd=path, timeout=LONG_TIMEOUT)
    return [entry[3:] for entry in listed.split("\0") if entry]


def hand_over_ignored(repository: Repository, path: str, name: str) -> None:
    """Copy to the main checkout's session `name` the ignored files that only the worktree's has."""
    destination = repository.research_destination
    result = repository.machine.shell(
        _HAND_OVER, destination, session_folder(name), cwd=path, timeout=LONG_TIMEOUT
    )
    if result.code:
        raise Refusal(
            f"Could not copy the saved pages of {name} to {destination}{repository.machine.on_remote} "
            f"({result.reason}), so the worktree stays. Fix that and try again."
        )


def move_session(repository: Repository, path: str, name: str) -> str:
    """Move a session to the repository's research destination, and return its id there.

    The id changes only if it is taken.
    """
    if not repository.machine.remote:
        from pathfinder.sessions import catalog

        return catalog.adopt(Path(repository.research_destination), Path(path, SESSIONS_FOLDER, name)).id
    result = repository.machine.shell(
        _MOVE, name, repository.research_destination, cwd=path, timeout=LONG_TIMEOUT
    )
    if result.code:
        raise Refusal(
            f"Could not move {name} to {repository.research_destination}/{SESSIONS_FOLDER}"
            f"{repository.machine.on_remote} "
            f"({result.reason}), so the worktree stays. Move it by hand and try again."
        )
    return result.out


def copy_to_project(machine: Machine, path: str, name: str, project: Path) -> str:
    """Copy a session into the project without overwriting anything, and return its id there."""
    from pathfinder.sessions import catalog

    result = machine.shell(
        "COPYFILE_DISABLE=1 tar -cf - .", cwd=f"{path}/{session_folder(name)}", timeout=LONG_TIMEOUT
    )
    if result.code:
        raise Refusal(
            f"Could not read {name} in {path}{machine.on_remote}: {result.reason}. "
            "See `pathfinder list` there."
        )
    contents = _unpack(os.fsencode(result.out))
    for earlier in catalog.ids(project):
        folder = catalog.Session(project, earlier).folder
        if earlier.startswith(name) and _has_contents(folder, contents):
            return earlier
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(files.inside(scratch, name))
        for relative, data in contents.items():
            files.replace(files.inside(folder, relative), data)
        session = catalog.adopt(project, folder)
    catalog.switch(session)
    return session.id


def _locked_sessions(machine: Machine, paths: list[str]) -> list[tuple[str, str]]:
    """List the path and id of each session whose `live` folder is locked by a running research."""
    if not machine.remote:
        return [
            (path, live.split("/")[-2])
            for path in paths
            for live in sorted(glob.glob(f"{glob.escape(path)}/{SESSIONS_FOLDER}/*/live"))
            if lock.is_locked(live)
        ]
    result = machine.shell(_WITH_PYTHON, _FIND_LIVE, machine.cache, *paths)
    if result.code:
        raise Refusal(
            f"Cannot tell what research runs{machine.on_remote}: {result.reason}. It needs python3 there."
        )
    return [(path, name) for path, name in map(json.loads, result.out.splitlines())]


def _unpack(archive: bytes) -> dict[str, bytes]:
    """Read the regular files of a tar archive. A link from another machine could point anywhere here."""
    import tarfile

    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        readers = ((member.name, tar.extractfile(member)) for member in tar if member.isfile())
        return {name: reader.read() for name, reader in readers if reader}


def _has_contents(folder: Path, contents: dict[str, bytes]) -> bool:
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == data for name, data in contents.items()
    )
