"""Find the programs that removing a workspace would end, or leave without their folder."""

import os
import time

from pathfinder.branches.machines import processes
from pathfinder.branches.machines.processes import Process
from pathfinder.branches.workspaces.workspace import Workspace, Workspaces

# The multiplexers, and the helper that some prompts keep beside an idle shell.
_TERMINAL_PROGRAMS = ("tmux", "zellij", "gitstatusd")
_LOOKS = 6
_SECONDS_BETWEEN_LOOKS = 0.15


def running_programs(workspaces: Workspaces, workspace: Workspace, *, in_folder: bool) -> list[Process]:
    """List what runs in the workspace's session and, if `in_folder` is set, anywhere in its folder.

    Idle shells and whatever started this command don't count. Nor does what ends within a second, as the
    programs of a shell's profile or prompt do.
    """
    for _ in range(_LOOKS - 1):
        if not _look(workspaces, workspace, in_folder):
            return []
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return _look(workspaces, workspace, in_folder)


def _look(workspaces: Workspaces, workspace: Workspace, in_folder: bool) -> list[Process]:
    machine, terminal = workspaces.machine, workspace.terminal
    table = processes.list_processes(machine)
    pids = processes.working_in(machine, workspace.path) & table.keys() if in_folder else set()
    if terminal and terminal.alive:
        panes = workspaces.terminals.mux[terminal.mux].pane_processes(terminal.name, table)
        pids |= processes.with_descendants(table, panes)
    if not machine.remote:
        pids -= processes.with_ancestors(table, os.getpid())
    busy = [table[pid] for pid in sorted(pids) if _is_at_work(table[pid])]
    return _main_programs(busy)


def _main_programs(busy: list[Process]) -> list[Process]:
    """Leave out the shells that wait for a command, and the programs that such a command started."""
    parents = {process.parent for process in busy}
    programs = {process.pid: process for process in busy if not (process.is_shell and process.pid in parents)}
    return [process for process in programs.values() if process.parent not in programs]


def _is_at_work(process: Process) -> bool:
    return not process.is_idle_shell and not process.program.startswith(_TERMINAL_PROGRAMS)
