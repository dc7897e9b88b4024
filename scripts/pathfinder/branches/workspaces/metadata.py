"""What is remembered about each workspace. It is in the git folder, which no clone carries."""

import json
from typing import NamedTuple

from pathfinder.branches.machines import ssh
from pathfinder.branches.terminals import layouts
from pathfinder.branches.terminals.registry import MULTIPLEXERS
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core.errors import Refusal

FORMAT = 1


class Record(NamedTuple):
    """One file for each workspace, so that two commands at once never lose each other's work."""

    owner: str
    branch: str
    path: str
    mux: str
    session: str
    layout: str = "single"
    shared: bool = False
    """It works in the main checkout and has no worktree of its own."""
    address: str = ""
    """`HOST:PATH` of the repository, when this only points to a workspace on another machine."""


def folder(repository: Repository) -> str:
    return f"{repository.common}/pathfinder/branches"


def load(repository: Repository) -> dict[str, Record]:
    lines = repository.machine.read_all(folder(repository), ".json")
    found = (parse(line, folder(repository) + repository.machine.where) for line in lines if line.strip())
    return {record.owner: record for record in found}


def parse(line: str, where: str) -> Record:
    try:
        fields = json.loads(line)
        if fields["format"] > FORMAT:
            raise Refusal(f"A record in {where} has format {fields['format']}. Update Pathfinder to read it.")
        record = Record(**{key: fields[key] for key in Record._fields})
    except (ValueError, KeyError, TypeError):
        record = None
    if record is None or not _is_sound(record):
        raise Refusal(
            f"A record in {where} cannot be read: {line[:60]!r}. "
            "Delete the file that holds it; the worktree and its session will still be found."
        )
    return record


def save(repository: Repository, record: Record) -> None:
    content = json.dumps({"format": FORMAT, **record._asdict()}) + "\n"
    repository.machine.write(f"{folder(repository)}/{record.owner}.json", content)


def forget(repository: Repository, owner: str) -> None:
    repository.machine.run(
        ["rm", "-f", *(f"{folder(repository)}/{owner}.{kind}" for kind in ("json", "copies"))]
    )


def host_of(record: Record) -> str:
    return ssh.parse(record.address)[0]


def _is_sound(record: Record) -> bool:
    texts = [value for key, value in record._asdict().items() if key != "shared"]
    return (
        all(isinstance(value, str) for value in texts)
        and record.owner.isalnum()
        and record.mux in MULTIPLEXERS
        and record.layout in layouts.LAYOUTS
    )
