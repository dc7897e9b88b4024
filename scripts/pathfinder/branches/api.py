"""What the rest of Pathfinder may use of `branches`."""

from typing import TYPE_CHECKING

from pathfinder.core.lazy import import_on_use

if TYPE_CHECKING:
    from pathfinder.branches.runs.run import (
        DetachedRun,
        DetachedRunRow,
        StartedRun,
        fetch_research,
        find_run,
        follow_run,
        known_runs,
        summarize_runs,
    )
    from pathfinder.branches.runs.start import start_run
    from pathfinder.branches.terminals.layouts import LAYOUTS
    from pathfinder.branches.terminals.registry import MULTIPLEXERS
    from pathfinder.branches.workspaces.attach import attach_command, prepare_attach
    from pathfinder.branches.workspaces.listing import (
        Listing,
        WorkspaceRow,
        list_workspaces,
        local_agents,
        scan_repositories,
    )
    from pathfinder.branches.workspaces.merge import MergeRequest, MergeResult, merge_workspace
    from pathfinder.branches.workspaces.open import OpenRequest, open_branch
    from pathfinder.branches.workspaces.remotes import forget_by_name
    from pathfinder.branches.workspaces.removal import RemovalRequest, RemovalResult, remove_workspace
else:
    __getattr__ = import_on_use(__name__)

__all__ = [
    "LAYOUTS",
    "MULTIPLEXERS",
    "DetachedRun",
    "DetachedRunRow",
    "Listing",
    "MergeRequest",
    "MergeResult",
    "OpenRequest",
    "RemovalRequest",
    "RemovalResult",
    "StartedRun",
    "WorkspaceRow",
    "attach_command",
    "fetch_research",
    "find_run",
    "follow_run",
    "forget_by_name",
    "known_runs",
    "list_workspaces",
    "local_agents",
    "merge_workspace",
    "open_branch",
    "prepare_attach",
    "remove_workspace",
    "scan_repositories",
    "start_run",
    "summarize_runs",
]
