"""What `install` made, so that an upgrade or `uninstall` touches that and nothing else."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pathfinder.claude_code.installation import layout
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.store import FORMAT, schemas


@dataclass
class Receipt:
    # Claude Code's configuration folders that run the copy. One user may keep several.
    hosts: list[str] = field(default_factory=list)
    # Each alias file, with the SHA-256 of the text that was written.
    aliases: dict[str, str] = field(default_factory=dict)
    # Each link, with where it was pointed.
    links: dict[str, str] = field(default_factory=dict)


_TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}
_SCHEMA = {
    "type": "object",
    "properties": {
        "format": {"type": "integer"},
        "hosts": {"type": "array", "items": {"type": "string"}},
        "aliases": _TEXTS,
        "links": _TEXTS,
    },
}


def path() -> Path:
    return layout.data_folder() / "installed.json"


def read() -> Receipt:
    if not path().exists():
        return Receipt()
    found = files.read_json(path())
    if not isinstance(found, dict) or schemas.problems(found, _SCHEMA):
        raise Refusal(
            f"{path()} is not the list that `pathfinder install` wrote. Move it away and try again."
        )
    if found.get("format", FORMAT) > FORMAT:
        raise Refusal(f"{path()} has format {found['format']}, from a newer Pathfinder. Use that one.")
    return Receipt(found.get("hosts", []), found.get("aliases", {}), found.get("links", {}))


def write(receipt: Receipt) -> None:
    if receipt == Receipt():
        path().unlink(missing_ok=True)
    else:
        files.replace(path(), json.dumps({"format": FORMAT, **asdict(receipt)}, indent=2) + "\n")
