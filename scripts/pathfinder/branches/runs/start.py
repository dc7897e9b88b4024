"""Start `pathfinder run` in a terminal session, where it outlives its caller."""

import contextlib
import os
import re
import shlex
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from pathfinder.branches import names
from pathfinder.branches.machines import ssh
from pathfinder.branches.machines.machine import Machine
from pathfinder.branches.runs import run as runs
from pathfinder.branches.runs.run import Run
from pathfinder.branches.terminals.multiplexer import Terminal, session_environment
from pathfinder.branches.terminals.registry import Terminals
from pathfinder.branches.workspaces import open, remotes, removal
from pathfinder.branches.workspaces.open import Opened, Request
from pathfinder.branches.workspaces.workspace import Workspaces, one_at_a_time
from pathfinder.branches.worktrees import repository as repositories
from pathfinder.branches.worktrees import research
from pathfinder.branches.worktrees.repository import NoRepository
from pathfinder.core import bundle
from pathfinder.core import project as projects
from pathfinder.core.errors import Refusal

_SECONDS_TO_START = 20
# A closing terminal signals the first shell alone. As that dies, the kernel signals the rest: the run stops,
# and the second shell lives to record its status.
_IN_THE_PANE = 'trap : INT; env -i /bin/sh "$1"; exit'
# The file holds the caller's environment, so it deletes itself first. The run writes straight to the log,
# which the pane only shows: a lost terminal cannot break its output.
_START = """\
folder={folder} PATH={search_path}
echo $$ > "$folder/pid"
rm -f "$0"
: >> "$folder/log"
tail -n +1 -f "$folder/log" &
trap : INT HUP TERM
(
{exports}
cd {path} && exec {command}
) >> "$folder/log" 2>&1 < /dev/null
echo $? > "$folder/exit.part"
mv "$folder/exit.part" "$folder/exit"
kill $!
"""
# People keep their keys and PATH in their profile, which ssh does not read for a command.
_AS_AT_LOGIN = 'exec "${SHELL:-/bin/sh}" -l -c "$1"'


class _Place(NamedTuple):
    """Where a run goes."""

    terminal: Terminal
    path: str
    branch: str | None
    keeper: str | None = None
    created: Sequence[str] = ()


def start(
    project: Path, run_args: list[str], *, branch: str | None, host: str | None, mux: str | None
) -> dict[str, Any]:
    """Run `pathfinder run RUN_ARGS` in the session of `branch`, or of the project's checkout.

    Returns once the research is under way, so a run that cannot start is refused here, with its own words.
    """
    if branch is not None:
        open.check_name(branch)
    address = remotes.address(project, host)
    machine = Machine(ssh.parse(address)[0] if address else None)
    program = _program(machine)
    if machine.host:
        run_args = _with_sources_there(project, machine, address, run_args)
    if branch is None:
        place = _in_the_checkout(project, machine, address, mux)
    else:
        place = _in_a_branch(project, branch, address, mux)
    name = f"run_{datetime.now(UTC):%Y%m%d_%H%M%S_%f}"
    terminal = place.terminal
    run = Run(
        name,
        f"{machine.cache}/runs/{name}",
        place.path,
        terminal.name,
        terminal.mux,
        place.branch,
        machine.host,
        _resumed(run_args),
        place.keeper,
    )
    before = _live_ids(machine, run.path)
    try:
        _launch(machine, run, [*program, "run", *run_args])
        runs.save(project, run)
        run = replace(run, session=_await_start(run, before))
    except Refusal:
        _take_back(project, run, address, place.created)
        raise
    runs.save(project, run)
    report = {**run.report(), "follow": f"pathfinder logs {run.id}"}
    if run.session and report["state"] == "finished":
        ended = research.progress(machine, run.path, run.session)
        report |= {"status": ended["status"], "stop_reason": ended["stop_reason"]}
    return report


def _program(machine: Machine) -> list[str]:
    """A host that shares our disks can run this very copy; any other needs its own."""
    ours = bundle.command()
    if not machine.host or (len(ours) == 1 and machine.run(["test", "-x", ours[0]]).code == 0):
        return ours
    if found := machine.shell("command -v pathfinder").out.strip():
        return [found]
    raise Refusal(
        f"Pathfinder is not installed{machine.where}, so nothing was started. Install it and Claude Code "
        "there, with `pathfinder` on the login PATH or in ~/.local/bin."
    )


def _with_sources_there(
    project: Path, machine: Machine, address: str | None, run_args: list[str]
) -> list[str]:
    """No file is sent to a host: a source in the project means that file in the checkout there."""
    words = list(run_args)
    for position, word in enumerate(words[: words.index("--")] if "--" in words else words):
        option, source = ("--sources=", word[10:]) if word.startswith("--sources=") else ("", word)
        if not source.startswith("/") or not (option or words[position - 1] == "--sources"):
            continue
        if Path(source).is_relative_to(project):
            source = str(Path(_checkout_there(project, machine, address), Path(source).relative_to(project)))
        if not machine.exists(source):
            raise Refusal(
                f"The source {source} does not exist{machine.where}. Copy it there, or leave it out."
            )
        words[position] = option + source
    return words


def _checkout_there(project: Path, machine: Machine, address: str | None) -> str:
    """The named folder, else the project's clone, else a folder of our own: web research needs no code."""
    if named := ssh.parse(address or "")[1]:
        if not machine.exists(path := repositories.absolute(machine, named)):
            raise Refusal(f"{path} does not exist{machine.where}. Make it, or name another folder.")
        return path
    try:
        return repositories.counterpart(project, machine, None).main.path
    except NoRepository:
        name = next(names.folders(os.path.basename(projects.main_checkout(project))))
        return repositories.absolute(machine, f".local/share/pathfinder/projects/{name}")


def _in_a_branch(project: Path, branch: str, address: str | None, mux: str | None) -> _Place:
    opened = open.open_branch(project, Request(branch, mux=mux, host=address, own_folder=False))
    keeper = opened.workspaces.repository.keeper
    return _Place(opened.terminal, opened.workspace.path, branch, keeper, opened.created)


def _take_back(project: Path, run: Run, address: str | None, created: Sequence[str]) -> None:
    """Remove what was opened for a run that never began, unless that would lose something."""
    # The first failure is the one to report.
    with contextlib.suppress(Refusal):
        if run.branch and created and run.whereabouts() != run.path:
            session_only = "worktree" not in created
            request = removal.Request(run.branch, address, session_only, delete_branch="branch" in created)
            removal.remove(project, request)


def _in_the_checkout(project: Path, machine: Machine, address: str | None, mux: str | None) -> _Place:
    path = _checkout_there(project, machine, address) if machine.host else str(project)
    machine.run(["mkdir", "-p", path])
    with one_at_a_time(project):
        if opened := _session_of_checkout(machine, path, mux):
            remotes.remember(project, opened.workspaces, opened.workspace, opened.terminal)
            return _Place(opened.terminal, path, opened.workspace.branch, opened.workspaces.repository.keeper)
        return _Place(_session_of_folder(machine, path, mux), path, None)


def _session_of_checkout(machine: Machine, path: str, mux: str | None) -> Opened | None:
    try:
        workspaces = Workspaces(repositories.read(machine, path))
    except NoRepository:
        return None
    workspace = workspaces.current()
    return open.revive(workspaces, workspace, Request(workspace.label, mux=mux)) if workspace else None


def _session_of_folder(machine: Machine, path: str, mux: str | None) -> Terminal:
    """Outside a repository there is no branch, so the session is called `FOLDER/research`."""
    terminals, project, owner = Terminals(machine), os.path.basename(path), names.digest(path)
    terminal = terminals.find(project, "research", owner, path)
    if terminal is None or not terminal.alive:
        mux = terminals.choose(mux)
        terminal = Terminal(mux, terminals.free_name(mux, project, "research", owner, set()), owner)
        terminals.create(terminal, path, "single")
    return terminal


def _launch(machine: Machine, run: Run, argv: list[str]) -> None:
    """The session may be older than this call, so the run is given this caller's environment itself."""
    env = {**session_environment(machine), "CLAUDE_PROJECT_DIR": run.path}
    # With `command`, a name that the shell keeps read-only does not end the script.
    exports = (
        f"command export {name}={shlex.quote(value)}"
        for name, value in env.items()
        if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
    )
    if machine.host:
        line = f"cd {shlex.quote(run.path)} && exec {shlex.join(argv)}"
        argv = ["/bin/sh", "-c", _AS_AT_LOGIN, "sh", f'PATH="$PATH":{shlex.quote(env["PATH"])}; {line}']
    script = _START.format(
        folder=shlex.quote(run.folder),
        search_path=shlex.quote(env.get("PATH", os.defpath)),
        exports="\n".join(exports),
        path=shlex.quote(run.path),
        command=shlex.join(argv),
    )
    file = f"{run.folder}/start.sh"
    machine.write(file, script)
    try:
        Terminals(machine).mux[run.mux].launch(
            run.terminal, "research", ["/bin/sh", "-c", _IN_THE_PANE, "sh", file]
        )
        deadline = time.monotonic() + _SECONDS_TO_START
        while machine.exists(file):
            if time.monotonic() > deadline:
                raise Refusal(
                    f"{run.mux} did not start the run in {run.terminal}. Look at that session, and try again."
                )
            time.sleep(0.02)
    except BaseException:
        machine.run(["rm", "-f", file])
        raise


def _await_start(run: Run, before: set[str]) -> str | None:
    """The research id, once the run holds its session. None if that takes long, as a first launch may."""
    deadline = time.monotonic() + _SECONDS_TO_START
    while time.monotonic() < deadline:
        state = run.state()
        if state.status in ("failed", "lost"):
            last = "\n".join(run.text().strip().split("\n")[-10:])
            raise Refusal(f"The run stopped at once{run.machine.where}. Its log, {run.log}, ends:", last)
        if (state.over or _live_ids(run.machine, run.path) - before) and (session := run.research_id()):
            return session
        if state.over:
            break
        time.sleep(0.1)
    return run.session


def _live_ids(machine: Machine, path: str) -> set[str]:
    return {row["id"] for row in research.running(machine, [path]).get(path, [])}


def _resumed(run_args: list[str]) -> str | None:
    """The research id after `--resume`, if it is given whole."""
    options = run_args[: run_args.index("--")] if "--" in run_args else run_args
    named = (word for flag, word in pairwise(options) if flag == "--resume")
    return next((word for word in named if runs.SESSION_ID.fullmatch(word)), None)
