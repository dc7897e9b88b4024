"""Start `pathfinder run` in a terminal session, where it outlives its caller."""

import contextlib
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from pathfinder.branches import names
from pathfinder.branches.machines import ssh
from pathfinder.branches.machines.machine import Machine
from pathfinder.branches.runs.launch import SECONDS_TO_START, launch
from pathfinder.branches.runs.run import SESSION_ID, DetachedRun, FinishedRun, StartedRun, save_run
from pathfinder.branches.terminals.multiplexer import Terminal
from pathfinder.branches.terminals.registry import Terminals
from pathfinder.branches.workspaces import remotes
from pathfinder.branches.workspaces.open import (
    OpenRequest,
    OpenResult,
    check_name,
    ensure_session,
    open_branch,
)
from pathfinder.branches.workspaces.removal import RemovalRequest, remove_workspace
from pathfinder.branches.workspaces.workspace import Workspaces, workspace_lock
from pathfinder.branches.worktrees import research
from pathfinder.branches.worktrees.repository import (
    NoRepository,
    absolute_path,
    find_clone,
    read_repository,
)
from pathfinder.core import bundle
from pathfinder.core.errors import Refusal
from pathfinder.core.project import main_checkout


class _Target(NamedTuple):
    """The terminal session and folder for a run, and what was created to get them."""

    terminal: Terminal
    path: str
    branch: str | None
    research_destination: str | None = None
    created: Sequence[str] = ()


def start_run(
    project: Path, run_args: list[str], *, branch: str | None, remote: str | None, mux: str | None
) -> StartedRun:
    """Run `pathfinder run RUN_ARGS` in the session of `branch`, or of the project's checkout.

    Returns once the research is under way, so a run that cannot start is refused here, with its own words.
    """
    if branch is not None:
        check_name(branch)
    address = remotes.complete_address(project, remote)
    machine = Machine(ssh.parse(address)[0] if address else None)
    program = _pathfinder_command(machine)
    if machine.remote:
        run_args = _map_sources_to_remote(project, machine, address, run_args)
    if branch is None:
        target = _open_checkout_target(project, machine, address, mux)
    else:
        target = _open_branch_target(project, branch, address, mux)
    name = f"run_{datetime.now(UTC):%Y%m%d_%H%M%S_%f}"
    terminal = target.terminal
    run = DetachedRun(
        id=name,
        folder=f"{machine.cache}/runs/{name}",
        path=target.path,
        terminal=terminal.name,
        mux=terminal.mux,
        branch=target.branch,
        remote=machine.remote,
        session=_resumed_id(run_args),
        research_destination=target.research_destination,
    )
    before = _running_ids(machine, run.path)
    try:
        launch(machine, run, [*program, "run", *run_args])
        save_run(project, run)
        run = replace(run, session=_await_start(run, before))
    except Refusal:
        _undo_open(project, run, address, target.created)
        raise
    save_run(project, run)
    started: StartedRun = {**run.to_json(), "follow": f"pathfinder logs {run.id}"}
    if run.session and started["state"] == "finished":
        progress = research.progress(machine, run.path, run.session)
        return FinishedRun(**started, status=progress["status"], stop_reason=progress["stop_reason"])
    return started


def _pathfinder_command(machine: Machine) -> list[str]:
    """Return the command that starts Pathfinder on a machine.

    A remote that shares our disks can run this very copy. Any other needs its own.
    """
    ours = bundle.command()
    if not machine.remote or (len(ours) == 1 and machine.run(["test", "-x", ours[0]]).code == 0):
        return ours
    if installed := machine.shell("command -v pathfinder").out.strip():
        return [installed]
    raise Refusal(
        f"Pathfinder is not installed{machine.on_remote}, so nothing was started. Install it and Claude Code "
        "there, with `pathfinder` on the login PATH or in ~/.local/bin."
    )


def _map_sources_to_remote(
    project: Path, machine: Machine, address: str | None, run_args: list[str]
) -> list[str]:
    """Rewrite each `--sources` path in the project to the same file in the remote's checkout.

    No file is sent, so a source that the remote lacks is refused.
    """
    argv = list(run_args)
    for position, word in enumerate(_options(run_args)):
        source = word.removeprefix("--sources=")
        option = word.removesuffix(source)
        if not source.startswith("/") or not (option or argv[position - 1] == "--sources"):
            continue
        if Path(source).is_relative_to(project):
            source = str(Path(_remote_checkout(project, machine, address), Path(source).relative_to(project)))
        if not machine.exists(source):
            raise Refusal(
                f"The source {source} does not exist{machine.on_remote}. Copy it there, or leave it out."
            )
        argv[position] = option + source
    return argv


def _remote_checkout(project: Path, machine: Machine, address: str | None) -> str:
    """Choose the folder for a run on a remote: the named one, the project's clone, or one of ours.

    Web research needs no code, so a clone is not required.
    """
    if named := ssh.parse(address or "")[1]:
        if not machine.exists(path := absolute_path(machine, named)):
            raise Refusal(f"{path} does not exist{machine.on_remote}. Make it, or name another folder.")
        return path
    try:
        return find_clone(project, machine, None).main.path
    except NoRepository:
        name = next(names.folders(os.path.basename(main_checkout(project))))
        return absolute_path(machine, f".local/share/pathfinder/projects/{name}")


def _open_branch_target(project: Path, branch: str, address: str | None, mux: str | None) -> _Target:
    """Open the workspace of `branch` for a run."""
    opened = open_branch(project, OpenRequest(branch, mux=mux, remote=address, own_folder=False))
    research_destination = opened.workspaces.repository.research_destination
    return _Target(opened.terminal, opened.workspace.path, branch, research_destination, opened.created)


def _undo_open(project: Path, run: DetachedRun, address: str | None, created: Sequence[str]) -> None:
    """Remove what was opened for a run that never began, unless that would lose something."""
    # The first failure is the one to report.
    with contextlib.suppress(Refusal):
        if run.branch and created and run.research_location() != run.path:
            session_only = "worktree" not in created
            request = RemovalRequest(run.branch, address, session_only, delete_branch="branch" in created)
            remove_workspace(project, request)


def _open_checkout_target(project: Path, machine: Machine, address: str | None, mux: str | None) -> _Target:
    """Open the terminal session of the project's own checkout for a run."""
    path = _remote_checkout(project, machine, address) if machine.remote else str(project)
    machine.run(["mkdir", "-p", path])
    with workspace_lock(project):
        if opened := _session_of_checkout(machine, path, mux):
            remotes.remember(project, opened.workspaces, opened.workspace, opened.terminal)
            return _Target(
                opened.terminal,
                path,
                opened.workspace.branch,
                opened.workspaces.repository.research_destination,
            )
        return _Target(_session_of_folder(machine, path, mux), path, None)


def _session_of_checkout(machine: Machine, path: str, mux: str | None) -> OpenResult | None:
    """Return the session of the workspace at `path`, or None outside a repository's worktrees."""
    try:
        workspaces = Workspaces(read_repository(machine, path))
    except NoRepository:
        return None
    workspace = workspaces.current()
    return ensure_session(workspaces, workspace, OpenRequest(workspace.label, mux=mux)) if workspace else None


def _session_of_folder(machine: Machine, path: str, mux: str | None) -> Terminal:
    """Find or make the session `FOLDER/research`, for a folder that has no branch."""
    terminals, project, owner = Terminals(machine), os.path.basename(path), names.digest(path)
    terminal = terminals.find(project, "research", owner, path)
    if terminal is None or not terminal.alive:
        mux = terminals.choose(mux)
        terminal = Terminal(mux, terminals.free_name(mux, project, "research", owner, set()), owner)
        terminals.create(terminal, path, "single")
    return terminal


def _await_start(run: DetachedRun, before: set[str]) -> str | None:
    """Wait until the run holds its research session, and return that session's id.

    A run that fails first is refused. If the wait runs out, as a first launch may, the id may be None.
    """
    deadline = time.monotonic() + SECONDS_TO_START
    while time.monotonic() < deadline:
        state = run.state()
        if state.status in ("failed", "lost"):
            last = "\n".join(run.log_text().strip().split("\n")[-10:])
            raise Refusal(f"The run stopped at once{run.machine.on_remote}. Its log, {run.log}, ends:", last)
        if (state.ended or _running_ids(run.machine, run.path) - before) and (session := run.research_id()):
            return session
        if state.ended:
            break
        time.sleep(0.1)
    return run.session


def _running_ids(machine: Machine, path: str) -> set[str]:
    return {row["id"] for row in research.running(machine, [path]).get(path, [])}


def _options(run_args: list[str]) -> list[str]:
    """Return the arguments before `--`, after which only the question follows."""
    return list(takewhile(lambda word: word != "--", run_args))


def _resumed_id(run_args: list[str]) -> str | None:
    """Return the research id after `--resume`, if it is given in full."""
    named = (word for flag, word in pairwise(_options(run_args)) if flag == "--resume")
    return next((word for word in named if SESSION_ID.fullmatch(word)), None)
