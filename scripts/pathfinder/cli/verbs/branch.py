"""`pathfinder branch`: a worktree and a terminal session for every branch."""

# Evaluating an annotation such as `api.MergeResult` would import its module for every verb.
from __future__ import annotations

import os
import shlex
import sys
import time
from datetime import datetime

import click

from pathfinder.branches import api
from pathfinder.cli import groups, output
from pathfinder.core import strings
from pathfinder.core.errors import Refusal

_PATHS_SHOWN = 5

_discard_ignored_option = click.option(
    "--discard-ignored", is_flag=True, help="Give up ignored files that exist only in the worktree."
)
_remote_option = click.option(
    "--host",
    "remote",
    metavar="HOST[:PATH]",
    help="Work on this ssh host. PATH is the repository there, if it is not where it is here.",
)
_mux_option = click.option(
    "--mux",
    type=click.Choice(api.MULTIPLEXERS),
    help="The multiplexer. Default: the last used, or the one at hand.",
)


@click.group(cls=groups.Group)
def command() -> None:
    """Give each branch its own worktree and tmux or zellij session, here or over ssh."""


@command.command("open")
@click.argument("name")
@click.option("--base", metavar="REVISION", help="Where a new branch starts. Default: this checkout's HEAD.")
@click.option("--no-worktree", is_flag=True, help="Make only a session, in the main checkout.")
@_mux_option
@_remote_option
@click.option(
    "--layout",
    type=click.Choice(list(api.LAYOUTS)),
    help="How to arrange the panes. split-right and split-left have three, and grid has four.",
)
@click.option(
    "--run",
    "commands",
    metavar="COMMAND",
    multiple=True,
    help="A command for the first pane. Repeat it for the next panes; '' leaves one a plain shell.",
)
@output.json_option
def open_(
    name: str,
    base: str | None,
    no_worktree: bool,
    mux: str | None,
    remote: str | None,
    layout: str | None,
    commands: tuple[str, ...],
    as_json: bool,
) -> None:
    """Make or reuse the branch NAME, its worktree and its session. Your screen stays where it is."""
    request = api.OpenRequest(name, base, not no_worktree, mux, remote, layout, commands)
    opened = api.open_branch(output.project_root(), request)
    headline = (
        f"Opened {name} (new: {', '.join(opened.created)})." if opened.created else f"{name} is already open."
    )
    lines = [
        headline,
        f"  folder   {opened.workspace.path}{opened.workspaces.machine.on_remote}",
        f"  session  {opened.terminal.name} ({opened.terminal.mux})",
    ]
    if opened.copied:
        lines.append(f"  copied   {strings.clip(', '.join(opened.copied), 200)}")
    lines += opened.notes
    lines.append(f"Go there with {opened.workspaces.suggest('attach', name)}.")
    output.emit(as_json, opened.to_json(), "\n".join(lines))


@command.command()
@click.argument("name", required=False)
@_mux_option
@_remote_option
@output.json_option
def attach(name: str | None, mux: str | None, remote: str | None, as_json: bool) -> None:
    """Show the session of NAME (default: this checkout), making it again if it is gone.

    Inside tmux this switches your client. With --json it only gets the session ready.
    """
    opened = api.prepare_attach(output.project_root(), name, remote, mux)
    if as_json:
        output.emit(True, opened.to_json(), "")
        return
    attachment = api.attach_command(opened)
    if attachment is None:
        output.say(f"You are in {opened.terminal.name} already.")
    elif not attachment.needs_terminal or (sys.stdin.isatty() and sys.stdout.isatty()):
        os.execvp(attachment.argv[0], attachment.argv)
    else:
        again = opened.workspaces.suggest("attach", opened.workspace.label)
        raise Refusal(
            f"The session {opened.terminal.name} is ready, but this is no terminal. Run {again} in one."
        )


@command.command("list")
@_remote_option
@output.json_option
def list_(remote: str | None, as_json: bool) -> None:
    """Show every worktree with its session, its agent, its changes and the research running in it."""
    result = api.list_workspaces(output.project_root(), remote)
    output.emit(as_json, result, lambda: _show(result, with_repository=False))


@command.command()
@click.argument("folder", metavar="DIR", default=".")
@click.option(
    "--depth", type=click.IntRange(0, 64), default=5, show_default=True, help="How far down to look."
)
@click.option("--host", "remote", metavar="HOST", help="Look on this ssh host, where DIR starts from home.")
@output.json_option
def scan(folder: str, depth: int, remote: str | None, as_json: bool) -> None:
    """List the worktrees of every repository under DIR."""
    result = api.scan_repositories(folder, remote, depth)
    if result["branches"] or result["problems"]:
        output.emit(as_json, result, lambda: _show(result, with_repository=True))
    else:
        output.emit(
            as_json, result, f"No repository within {depth} folders of {folder}. --depth looks further."
        )


@command.command()
@click.argument("name")
@click.option("--session-only", is_flag=True, help="End the session and leave the worktree.")
@_discard_ignored_option
@click.option(
    "--force", is_flag=True, help="Go ahead whatever would be lost or stopped. Research is still moved."
)
@click.option("--delete-branch", is_flag=True, help="Delete the branch too.")
@click.option("--forget", is_flag=True, help="Only stop listing it here: for a host that is gone for good.")
@_remote_option
@output.json_option
def remove(
    name: str,
    session_only: bool,
    discard_ignored: bool,
    force: bool,
    delete_branch: bool,
    forget: bool,
    remote: str | None,
    as_json: bool,
) -> None:
    """End the session of NAME and remove its worktree, unless something would be lost or is running.

    Research sessions made in the worktree move to the main checkout, or into a bare repository. The branch
    stays.
    """
    if session_only + delete_branch + forget > 1:
        raise click.UsageError("Give only one of --session-only, --delete-branch and --forget.")
    if forget:
        addresses = [record.address for record in api.forget_by_name(output.project_root(), name, remote)]
        message = f"Forgot {name} at {', '.join(addresses)}. Nothing was changed there."
        output.emit(as_json, {"branch": name, "forgotten": addresses}, message)
        return
    request = api.RemovalRequest(name, remote, session_only, discard_ignored, force, delete_branch)
    result = api.remove_workspace(output.project_root(), request)
    output.emit(as_json, result, _describe_removal(name, result, delete_branch))


@command.command()
@click.argument("name")
@click.option("--into", metavar="BRANCH", help="The branch to merge into. Default: the one it started from.")
@click.option("--keep", is_flag=True, help="Only merge: leave the session, the worktree and the branch.")
@_discard_ignored_option
@_remote_option
@output.json_option
def merge(
    name: str, into: str | None, keep: bool, discard_ignored: bool, remote: str | None, as_json: bool
) -> None:
    """Merge the branch NAME into its base, and remove its session, its worktree and the branch.

    On a conflict, uncommitted work or a running program, it changes nothing and says why.
    """
    request = api.MergeRequest(name, remote, into, keep, discard_ignored)
    result = api.merge_workspace(output.project_root(), request)
    output.emit(as_json, result, _describe_merge(result))


def _describe_merge(result: api.MergeResult) -> str:
    branch, base = result["branch"], result["base"]
    lines = [f"{base} already has every commit of {branch}."]
    if result["commits"]:
        lines = [f"Merged {strings.counted(result['commits'], 'commit')} of {branch} into {base}."]
    if result["cleanup"]:
        lines.append(_describe_removal(branch, result["cleanup"], delete_branch=True))
    return "\n".join(lines)


def _describe_removal(name: str, result: api.RemovalResult, delete_branch: bool) -> str:
    destination = f"{result['host']}:{result['moved_to']}" if result["host"] else result["moved_to"]
    lines = [f"Moved {session} to {destination}." for session in result["moved"]]
    if result["removed"]:
        *others, last = result["removed"]
        removed = f"{', the '.join(others)} and the {last}" if others else last
        lines.append(f"Removed the {removed} of {name}.")
    else:
        lines.append(f"{name} has no session to end.")
    if result["branch"] and "worktree" in result["removed"] and not delete_branch:
        lines.append(f"The branch stays; `git branch -d {shlex.quote(result['branch'])}` deletes it.")
    return "\n".join(lines)


def _show(result: api.Listing, *, with_repository: bool) -> None:
    headings = ["repository", "branch", "state", "agent", "changes", "session", "path", "research"]
    rows = [_cells(row) for row in result["branches"]]
    if not with_repository:
        headings.remove("repository")
    for optional in ("agent", "research"):
        if not any(row[optional] for row in rows):
            headings.remove(optional)
    output.table(headings, ([row[heading] for heading in headings] for row in rows))
    for line in _describe_overlaps(result["branches"]):
        output.say(line)
    for problem in result["problems"]:
        output.note(problem)


def _cells(row: api.WorkspaceRow) -> dict[str, str]:
    runs = (
        f"{run['iteration']}/{run['budget']} {strings.clip(run['question'], 60)}" for run in row["research"]
    )
    return {
        "repository": row["repository"],
        "branch": row["branch"] or "(detached)",
        "state": row["state"],
        "agent": f"{row['agent']} {_age(row['agent_since'])}" if row["agent_since"] else "",
        "changes": _describe_changes(row),
        "session": row["session"],
        "path": f"{row['host']}:{row['path']}" if row["host"] else row["path"],
        "research": "; ".join(runs),
    }


def _describe_changes(row: api.WorkspaceRow) -> str:
    """Sum up a workspace's changes. It is `clean` only if nothing is uncommitted or unmerged."""
    parts = []
    if row["missing"]:
        parts.append("missing")
    elif row["changes"] is None:
        parts.append("?")
    elif row["changes"]:
        parts.append(f"{row['changes']} uncommitted")
    if row["ahead"]:
        parts.append(f"{row['ahead']} ahead")
    parts = parts or ["clean"]
    if row["behind"]:
        parts.append(f"{row['behind']} behind")
    return ", ".join(parts)


def _describe_overlaps(rows: list[api.WorkspaceRow]) -> list[str]:
    """Write one line for each pair of branches that change the same files."""
    lines = {}
    for row in rows:
        label = row["branch"] or os.path.basename(row["path"])
        for overlap in row["overlaps"]:
            pair = " and ".join(sorted([label, overlap["branch"]]))
            paths = ", ".join(overlap["paths"][:_PATHS_SHOWN])
            if (more := len(overlap["paths"]) - _PATHS_SHOWN) > 0:
                paths += f" and {more:,} more"
            lines[row["repository"], row["host"], pair] = strings.one_line(f"{pair} both change {paths}")
    return list(lines.values())


def _age(since: str) -> str:
    """Say how long ago a time was, in its largest unit, such as `12m`."""
    seconds = max(0, int(time.time() - datetime.fromisoformat(since).timestamp()))
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{seconds // length}{unit}"
    return f"{seconds}s"
