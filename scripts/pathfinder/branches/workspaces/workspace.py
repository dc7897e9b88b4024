"""A workspace is a branch, the folder where it is worked on, and its terminal session."""

import os
import shlex
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pathfinder.branches import names
from pathfinder.branches.terminals.multiplexer import Terminal
from pathfinder.branches.terminals.registry import Terminals
from pathfinder.branches.workspaces import metadata
from pathfinder.branches.workspaces.metadata import Record
from pathfinder.branches.worktrees.repository import Repository, Worktree
from pathfinder.core import lock
from pathfinder.core import project as projects


class Workspace(NamedTuple):
    owner: str
    branch: str | None
    path: str
    tree: Worktree | None
    """Its entry in git's list; None if it shares the main checkout, or git has forgotten its worktree."""
    record: Record | None
    terminal: Terminal | None

    @property
    def label(self) -> str:
        return self.branch or os.path.basename(self.path)

    @property
    def alive(self) -> bool:
        return self.terminal is not None and self.terminal.alive

    @property
    def shared(self) -> bool:
        """Whether its folder is the main checkout, which is never removed."""
        return self.tree.main if self.tree else bool(self.record and self.record.shared)

    @property
    def missing(self) -> bool:
        return self.tree.missing if self.tree else not self.shared


class Workspaces:
    """One look at a repository's workspaces, however they were made."""

    def __init__(self, repository: Repository, terminals: Terminals | None = None) -> None:
        self.repository = repository
        self.machine = repository.machine
        self.terminals = terminals or Terminals(repository.machine)
        self.records = metadata.load(repository)

    @cached_property
    def all(self) -> list[Workspace]:
        found = [self.at(tree.branch, tree) for tree in self.repository.worktrees if not tree.bare]
        listed = {workspace.owner for workspace in found}
        for record in self.records.values():
            if record.owner not in listed and not record.address:
                workspace = self._workspace(record.owner, record.branch or None, record.path, None)
                if workspace.alive or record.shared:
                    found.append(workspace)
        return found

    def at(self, branch: str | None, tree: Worktree) -> Workspace:
        """A linked worktree keeps its session when its branch is renamed or switched."""
        key = f"branch {branch or ''}" if tree.main else tree.path
        owner = names.digest(self.repository.common, key)
        return self._workspace(owner, branch, tree.path, tree)

    def named(self, name: str) -> Workspace | None:
        """By branch, else by the branch it was opened as, its session's name, or its folder if detached."""
        exact = [workspace for workspace in self.all if workspace.branch == name]
        if exact:
            return max(exact, key=lambda workspace: workspace.alive)
        for workspace in self.all if name else []:
            record = workspace.record
            if name in (workspace.label, workspace.path) or (record and name == record.branch):
                return workspace
            if record and name == record.session and not self.repository.has_ref(f"refs/heads/{name}"):
                return workspace
        return None

    def current(self) -> Workspace | None:
        """The workspace around the folder from which the repository was reached."""
        top = self.repository.attempt("rev-parse", "--show-toplevel", cwd=self.repository.here).out[:-1]
        return next((workspace for workspace in self.all if workspace.path == top), None)

    def session_name(self, workspace: Workspace, mux: str, reserved: Iterable[str] = ()) -> str:
        """The name that a new session would get. A workspace keeps its name while its session is gone."""
        others = (other.record for other in self.all if other.owner != workspace.owner)
        held = {other.session for other in others if other and other.mux == mux}.union(reserved)
        return self.terminals.free_name(mux, self.repository.name, workspace.label, workspace.owner, held)

    def command(self, verb: str, name: str, *flags: str) -> str:
        """A command line to suggest in a message."""
        host = ["--host", self.address] if self.address else []
        return "`" + shlex.join(["pathfinder", "branch", verb, name, *flags, *host]) + "`"

    @property
    def address(self) -> str:
        return f"{self.machine.host}:{self.repository.main.path}" if self.machine.host else ""

    def _workspace(self, owner: str, branch: str | None, path: str, tree: Worktree | None) -> Workspace:
        terminal = self.terminals.find(self.repository.name, branch or os.path.basename(path), owner, path)
        return Workspace(owner, branch, path, tree, self.records.get(owner), terminal)


def one_at_a_time(project: Path) -> AbstractContextManager[object]:
    """Two commands that make or remove a project's workspaces must not choose the same names."""
    folder = os.path.join(projects.project_cache(projects.main_checkout(project)), "branches")
    os.makedirs(folder, exist_ok=True)
    return lock.locked(folder)
