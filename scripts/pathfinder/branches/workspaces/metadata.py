"""Read and write the record that Pathfinder keeps of each workspace."""

import json
from typing import NamedTuple

from pathfinder.branches.machines import ssh
from pathfinder.branches.terminals import layouts
from pathfinder.branches.terminals.registry import MULTIPLEXERS
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core.errors import Refusal

FORMAT = 1


class WorkspaceRecord(NamedTuple):
    """What is remembered of a workspace.

    Each has its own file, so that two commands at once never lose each other's work.
    """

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


def load(repository: Repository) -> dict[str, WorkspaceRecord]:
    """Read the records of a repository, keyed by owner."""
    lines = repository.machine.read_lines(repository.metadata_folder, ".json")
    records = (
        parse(line, repository.metadata_folder + repository.machine.on_remote)
        for line in lines
        if line.strip()
    )
    return {record.owner: record for record in records}


def parse(line: str, where: str) -> WorkspaceRecord:
    """Parse one record, or refuse with a message that names `where` it is."""
    try:
        fields = json.loads(line)
        if fields["format"] > FORMAT:
            raise Refusal(f"A record in {where} has format {fields['format']}. Update Pathfinder to read it.")
        record = WorkspaceRecord(**{key: fields[key] for key in WorkspaceRecord._fields})
    except (ValueError, KeyError, TypeError):
        record = None
    if record is None or not _is_valid(record):
        raise Refusal(
            f"A record in {where} cannot be read: {line[:60]!r}. "
            "Delete the file that holds it; the worktree and its session will still be found."
        )
    return record


def save(repository: Repository, record: WorkspaceRecord) -> None:
    """Write a record, replacing the one of the same owner."""
    content = json.dumps({"format": FORMAT, **record._asdict()}) + "\n"
    repository.machine.write(f"{repository.metadata_folder}/{record.owner}.json", content)


def forget(repository: Repository, owner: str) -> None:
    """Delete a workspace's record and its list of copied files."""
    repository.machine.run(
        ["rm", "-f", *(f"{repository.metadata_folder}/{owner}.{kind}" for kind in ("json", "copies"))]
    )


def remote_of(record: WorkspaceRecord) -> str:
    """Return the remote in the address of a record that points to another machine."""
    return ssh.parse(record.address)[0]


def _is_valid(record: WorkspaceRecord) -> bool:
    texts = [value for key, value in record._asdict().items() if key != "shared"]
    return (
        all(isinstance(value, str) for value in texts)
        and record.owner.isalnum()
        and record.mux in MULTIPLEXERS
        and record.layout in layouts.LAYOUTS
    )
