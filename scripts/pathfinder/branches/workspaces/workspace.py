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
from pathfinder.branches.workspaces.metadata import WorkspaceRecord
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core import lock
from pathfinder.core.project import main_checkout, project_cache
from pathfinder.git import Worktree


class Workspace(NamedTuple):
    """A branch with its folder, its record and its terminal session, as far as each exists."""

    owner: str
    """Its id, with which its record and its terminal session are marked."""
    branch: str | None
    path: str
    worktree: Worktree | None
    """Its entry in git's list; None if it shares the main checkout, or git has forgotten its worktree."""
    record: WorkspaceRecord | None
    terminal: Terminal | None

    @property
    def label(self) -> str:
        """The name to show: the branch, or the folder's name if HEAD is detached."""
        return self.branch or os.path.basename(self.path)

    @property
    def alive(self) -> bool:
        """Whether its terminal session is running."""
        return self.terminal is not None and self.terminal.alive

    @property
    def shared(self) -> bool:
        """Whether its folder is the main checkout, which is never removed."""
        return self.worktree.main if self.worktree else bool(self.record and self.record.shared)

    @property
    def missing(self) -> bool:
        """Whether its worktree has been deleted or moved."""
        return self.worktree.missing if self.worktree else not self.shared


class Workspaces:
    """A repository's workspaces at one moment, whether Pathfinder or a person made them."""

    def __init__(self, repository: Repository, terminals: Terminals | None = None) -> None:
        self.repository = repository
        self.machine = repository.machine
        self.terminals = terminals or Terminals(repository.machine)
        self.records = metadata.load(repository)

    @cached_property
    def all(self) -> list[Workspace]:
        """One workspace for each worktree, and those without one that are shared or still have a session."""
        workspaces = [
            self.for_worktree(worktree.branch, worktree)
            for worktree in self.repository.worktrees
            if not worktree.bare
        ]
        listed = {workspace.owner for workspace in workspaces}
        for record in self._own_records:
            if record.owner not in listed:
                path = self.repository.main.path if record.shared else record.path
                workspace = self._workspace(record.owner, record.branch or None, path, None)
                if workspace.alive or record.shared:
                    workspaces.append(workspace)
        return workspaces

    def for_worktree(self, branch: str | None, worktree: Worktree) -> Workspace:
        """Return the workspace of `branch` in a worktree.

        A linked worktree is identified by its path, so it keeps its session when its branch is renamed or
        switched. The main checkout has one workspace for each branch. Once recorded, a workspace keeps its
        id, even if the project or the worktree is moved.
        """
        if records := self._records_of(branch, worktree):
            recorded = (self._workspace(record.owner, branch, worktree.path, worktree) for record in records)
            return max(recorded, key=lambda workspace: workspace.alive)
        key = f"branch {branch or ''}" if worktree.main else worktree.path
        owner = names.digest(self.repository.common_dir, key)
        while owner in self.records:
            # A workspace that has moved away keeps the id that it got here.
            owner = names.digest(owner)
        return self._workspace(owner, branch, worktree.path, worktree)

    def named(self, name: str) -> Workspace | None:
        """Find a workspace by its branch, or else by its folder, its former branch or its session's name."""
        exact = [workspace for workspace in self.all if workspace.branch == name]
        if exact:
            return max(exact, key=lambda workspace: workspace.alive)
        if not name:
            return None
        for workspace in self.all:
            record = workspace.record
            if name in (workspace.label, workspace.path) or (record and name == record.branch):
                return workspace
            if record and name == record.session and not self.repository.has_ref(f"refs/heads/{name}"):
                return workspace
        return None

    def current(self) -> Workspace | None:
        """Return the workspace that holds the folder from which the repository was reached."""
        top = self.repository.try_git("rev-parse", "--show-toplevel", cwd=self.repository.start_folder).out[
            :-1
        ]
        return next((workspace for workspace in self.all if workspace.path == top), None)

    def session_name(self, workspace: Workspace, mux: str, reserved: Iterable[str] = ()) -> str:
        """Choose the name for a workspace's new session, avoiding those in other workspaces' records."""
        others = (other.record for other in self.all if other.owner != workspace.owner)
        held = {other.session for other in others if other and other.mux == mux}.union(reserved)
        return self.terminals.free_name(mux, self.repository.name, workspace.label, workspace.owner, held)

    def suggest(self, verb: str, name: str, *flags: str) -> str:
        """Format a `pathfinder branch` command for a message, with `--host` if it needs one."""
        argv = ["pathfinder", "branch", verb, name, *flags]
        if self.address:
            argv += ["--host", self.address]
        return f"`{shlex.join(argv)}`"

    @property
    def address(self) -> str:
        """The repository's `HOST:PATH`, or nothing if it is on this computer."""
        return f"{self.machine.remote}:{self.repository.main.path}" if self.machine.remote else ""

    @cached_property
    def _own_records(self) -> list[WorkspaceRecord]:
        """The records of workspaces on this machine, less those that came along with a copied project."""
        main = self.repository.main.path
        records = []
        for record in self.records.values():
            is_copied = record.shared and record.path != main and self.machine.exists(f"{record.path}/.git")
            if not record.address and not is_copied:
                records.append(record)
        return records

    def _records_of(self, branch: str | None, worktree: Worktree) -> list[WorkspaceRecord]:
        """Find the records that were made for `branch` in a worktree, wherever that was then."""
        records = [record for record in self._own_records if record.shared == worktree.main]
        if worktree.main:
            return [record for record in records if record.branch == (branch or "")]
        if in_place := [record for record in records if record.path == worktree.path]:
            return in_place
        paths = {other.path for other in self.repository.worktrees}
        return [record for record in records if record.branch == branch and record.path not in paths]

    def _workspace(self, owner: str, branch: str | None, path: str, worktree: Worktree | None) -> Workspace:
        terminal = self.terminals.find(self.repository.name, branch or os.path.basename(path), owner, path)
        return Workspace(owner, branch, path, worktree, self.records.get(owner), terminal)


def workspace_lock(project: Path) -> AbstractContextManager[object]:
    """Lock the project's workspaces, so that two commands at once cannot choose the same names."""
    folder = os.path.join(project_cache(main_checkout(project)), "branches")
    os.makedirs(folder, exist_ok=True)
    return lock.locked(folder)
