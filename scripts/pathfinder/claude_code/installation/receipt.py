"""What `install` made, so that an upgrade or `uninstall` touches that and nothing else."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pathfinder.claude_code.installation import plugin_copy
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.store import FORMAT, schemas


@dataclass
class Receipt:
    """The contents of `installed.json`."""

    # Claude Code's configuration folders that run the copy. One user may keep several.
    hosts: list[str] = field(default_factory=list)
    # Each alias file, with the SHA-256 of the text that was written.
    aliases: dict[str, str] = field(default_factory=dict)
    # Each link, with where it was pointed.
    links: dict[str, str] = field(default_factory=dict)


_STRING_MAP = {"type": "object", "additionalProperties": {"type": "string"}}
_SCHEMA = {
    "type": "object",
    "properties": {
        "format": {"type": "integer"},
        "hosts": {"type": "array", "items": {"type": "string"}},
        "aliases": _STRING_MAP,
        "links": _STRING_MAP,
    },
}


def path() -> Path:
    """Return the path of `installed.json`."""
    return plugin_copy.data_folder() / "installed.json"


def read() -> Receipt:
    """Read the receipt, which is empty before the first install. A damaged or newer one is refused."""
    if not path().exists():
        return Receipt()
    saved = files.read_json(path())
    if not isinstance(saved, dict) or schemas.validate(saved, _SCHEMA):
        raise Refusal(
            f"{path()} is not the list that `pathfinder install` wrote. Move it away and try again."
        )
    if saved.get("format", FORMAT) > FORMAT:
        raise Refusal(f"{path()} has format {saved['format']}, from a newer Pathfinder. Use that one.")
    return Receipt(saved.get("hosts", []), saved.get("aliases", {}), saved.get("links", {}))


def write(receipt: Receipt) -> None:
    """Save the receipt, or delete its file when nothing is installed any more."""
    if receipt == Receipt():
        path().unlink(missing_ok=True)
    else:
        files.replace(path(), json.dumps({"format": FORMAT, **asdict(receipt)}, indent=2) + "\n")
