"""What the verbs that work on research sessions share."""

import os
from pathlib import Path

import click

from pathfinder.cli import output
from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.sessions import catalog, index
from pathfinder.sessions.catalog import Session
from pathfinder.tools.legacy import import_legacy_research


def opened_project() -> Path:
    """The project, with any sessions of the older tools brought in."""
    project = output.project_root()
    import_legacy_research(project)
    return project


def find(wanted: str | None) -> Session:
    return catalog.find(opened_project(), wanted)


def find_web(wanted: str | None) -> Session:
    """Find the research of a question, by default the current one, and refuse any other kind of session."""
    session = index.find_web(opened_project(), wanted)
    catalog.require_web(session, session.read())
    return session


def from_here(sources: tuple[str, ...]) -> list[str]:
    """Sources as typed, with paths taken from the working folder."""
    return [
        name if is_web(name) or "://" in name or not name else str(Path(name).expanduser().absolute())
        for name in sources
    ]


def rules_from_here(rules: tuple[str, ...]) -> list[str]:
    """The same for rules, which are paths only if they exist: `example.org` could be either."""
    return [os.path.abspath(rule) if os.path.exists(rule) else rule for rule in rules]


def resume_command(session: Session) -> str:
    return f"pathfinder run --resume {session.id}"


def complete_id(context: click.Context, parameter: click.Parameter, begun: str) -> list[str]:
    try:
        return [name for name in reversed(catalog.ids(output.project_root())) if name.startswith(begun)]
    except (Refusal, OSError):
        return []


id_argument = click.argument("wanted", metavar="ID", shell_complete=complete_id)
optional_id_argument = click.argument("wanted", metavar="[ID]", required=False, shell_complete=complete_id)
