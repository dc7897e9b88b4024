"""`pathfinder branch`: a worktree and a terminal session for every branch."""

import os
import shlex
import sys
from typing import Any

import click

from pathfinder.branches.terminals.layouts import LAYOUTS
from pathfinder.branches.terminals.registry import MULTIPLEXERS
from pathfinder.cli import output
from pathfinder.core import strings
from pathfinder.core.errors import Refusal

_host_option = click.option(
    "--host",
    metavar="HOST[:PATH]",
    help="Work on this ssh host. PATH is the repository there, if it is not where it is here.",
)
_mux_option = click.option(
    "--mux",
    type=click.Choice(MULTIPLEXERS),
    help="The multiplexer. Default: the last used, or the one at hand.",
)


@click.group()
def command() -> None:
    """Give each branch its own worktree and tmux or zellij session, here or over ssh."""


@command.command("open")
@click.argument("name")
@click.option("--base", metavar="REVISION", help="Where a new branch starts. Default: this checkout's HEAD.")
@click.option("--no-worktree", is_flag=True, help="Make only a session, in the main checkout.")
@_mux_option
@_host_option
@click.option(
    "--layout",
    type=click.Choice(list(LAYOUTS)),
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
    host: str | None,
    layout: str | None,
    commands: tuple[str, ...],
    as_json: bool,
) -> None:
    """Make or reuse the branch NAME, its worktree and its session. Your screen stays where it is."""
    from pathfinder.branches.workspaces import open as opening

    request = opening.Request(name, base, not no_worktree, mux, host, layout, commands)
    opened = opening.open_branch(output.project_root(), request)
    made = (
        f"Opened {name} (new: {', '.join(opened.created)})." if opened.created else f"{name} is already open."
    )
    lines = [
        made,
        f"  folder   {opened.workspace.path}{opened.workspaces.machine.where}",
        f"  session  {opened.terminal.name} ({opened.terminal.mux})",
        *([f"  copied   {strings.clip(', '.join(opened.copied), 200)}"] if opened.copied else []),
        *opened.notes,
        f"Go there with {opened.workspaces.command('attach', name)}.",
    ]
    output.emit(as_json, opened.report(), "\n".join(lines))


@command.command()
@click.argument("name", required=False)
@_mux_option
@_host_option
@output.json_option
def attach(name: str | None, mux: str | None, host: str | None, as_json: bool) -> None:
    """Show the session of NAME (default: this checkout), making it again if it is gone.

    Inside tmux this switches your client. With --json it only gets the session ready.
    """
    from pathfinder.branches.workspaces import attach as attaching

    opened = attaching.prepare(output.project_root(), name, host, mux)
    if as_json:
        output.emit(True, opened.report(), "")
        return
    argv = attaching.command(opened)
    if argv is None:
        output.say(f"You are in {opened.terminal.name} already.")
    elif "switch-client" in argv or (sys.stdin.isatty() and sys.stdout.isatty()):
        os.execvp(argv[0], argv)
    else:
        again = opened.workspaces.command("attach", opened.workspace.label)
        raise Refusal(
            f"The session {opened.terminal.name} is ready, but this is no terminal. Run {again} in one."
        )


@command.command("list")
@_host_option
@output.json_option
def list_(host: str | None, as_json: bool) -> None:
    """Show every worktree with its session, its changes and the research running in it."""
    from pathfinder.branches.workspaces import listing

    report = listing.of_project(output.project_root(), host)
    output.emit(as_json, report, lambda: _show(report, with_repository=False))


@command.command()
@click.argument("folder", metavar="DIR", default=".")
@click.option(
    "--depth", type=click.IntRange(0, 64), default=5, show_default=True, help="How far down to look."
)
@click.option("--host", metavar="HOST", help="Look on this ssh host, where DIR starts from home.")
@output.json_option
def scan(folder: str, depth: int, host: str | None, as_json: bool) -> None:
    """List the worktrees of every repository under DIR."""
    from pathfinder.branches.workspaces import listing

    report = listing.scan(folder, host, depth)
    if report["branches"] or report["problems"]:
        output.emit(as_json, report, lambda: _show(report, with_repository=True))
    else:
        output.emit(
            as_json, report, f"No repository within {depth} folders of {folder}. --depth looks further."
        )


@command.command()
@click.argument("name")
@click.option("--session-only", is_flag=True, help="End the session and leave the worktree.")
@click.option(
    "--discard-ignored", is_flag=True, help="Give up ignored files that exist only in the worktree."
)
@click.option("--force", is_flag=True, help="Go ahead whatever would be lost. Research is still moved.")
@click.option("--delete-branch", is_flag=True, help="Delete the branch too.")
@click.option("--forget", is_flag=True, help="Only stop listing it here: for a host that is gone for good.")
@_host_option
@output.json_option
def remove(
    name: str,
    session_only: bool,
    discard_ignored: bool,
    force: bool,
    delete_branch: bool,
    forget: bool,
    host: str | None,
    as_json: bool,
) -> None:
    """End the session of NAME and remove its worktree, unless something would be lost.

    Research sessions made in the worktree move to the main checkout, or into a bare repository. The branch
    stays.
    """
    from pathfinder.branches.workspaces import remotes, removal

    if session_only + delete_branch + forget > 1:
        raise click.UsageError("Give only one of --session-only, --delete-branch and --forget.")
    if forget:
        addresses = [record.address for record in remotes.abandon(output.project_root(), name, host)]
        said = f"Forgot {name} at {', '.join(addresses)}. Nothing was changed there."
        output.emit(as_json, {"branch": name, "forgotten": addresses}, said)
        return
    request = removal.Request(name, host, session_only, discard_ignored, force, delete_branch)
    report = removal.remove(output.project_root(), request)
    place = f"{report['host']}:{report['moved_to']}" if report["host"] else report["moved_to"]
    lines = [f"Moved {session} to {place}." for session in report["moved"]]
    if report["removed"]:
        *others, last = report["removed"]
        removed = f"{', the '.join(others)} and the {last}" if others else last
        lines.append(f"Removed the {removed} of {name}.")
    else:
        lines.append(f"{name} has no session to end.")
    if report["branch"] and "worktree" in report["removed"] and not delete_branch:
        lines.append(f"The branch stays; `git branch -d {shlex.quote(report['branch'])}` deletes it.")
    output.emit(as_json, report, "\n".join(lines))


def _show(report: dict[str, Any], *, with_repository: bool) -> None:
    headings = ["repository", "branch", "state", "changes", "session", "path", "research"]
    rows = [_cells(row) for row in report["branches"]]
    first = 0 if with_repository else 1
    last = len(headings) if any(row[-1] for row in rows) else -1
    output.table(headings[first:last], (row[first:last] for row in rows))
    for problem in report["problems"]:
        output.note(problem)


def _cells(row: dict[str, Any]) -> list[str]:
    changes = "?" if row["changes"] is None else str(row["changes"] or "clean")
    runs = (
        f"{run['iteration']}/{run['budget']} {strings.clip(run['question'], 60)}" for run in row["research"]
    )
    return [
        row["repository"],
        row["branch"] or "(detached)",
        row["state"],
        "missing" if row["missing"] else changes,
        row["session"],
        f"{row['host']}:{row['path']}" if row["host"] else row["path"],
        "; ".join(runs),
    ]
