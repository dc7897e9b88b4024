"""Read what is particular to mnemo's logs: JSON that was cut short, and errors that were none."""

import json
import re

from pathfinder.memory.parsing import errorline, shell

_FIELD = re.compile(r'"(command|file_path|notebook_path|path|stdout|stderr)": ?"((?:[^"\\]++|\\.)*+)')
_decode = json.JSONDecoder(strict=False).decode


def recover_fields(text: str) -> dict[str, str]:
    """Return the command, path and output fields of a JSON object that may be cut short anywhere.

    Text that is no JSON at all is taken for a command.
    """
    fields: dict[str, str] = {}
    for name, value in _FIELD.findall(text):
        try:
            fields.setdefault(name, _decode(f'"{value}"') if "\\" in value else value)
        except ValueError:
            fields.setdefault(name, value)
    if fields or text.lstrip().startswith(("{", "null")):
        return fields
    return {"command": text}


def is_completed_call(output: str) -> bool:
    """Return whether a record's output is a tool's own JSON, which only a call that completed has."""
    return output.lstrip().startswith(("{", "[{"))


def error_in_completed_call(command: str, output: str) -> str:
    """Return the error line of a completed call, or "" if it only mentioned an error.

    mnemo labelled every call whose output mentioned an error as failed.
    """
    if all(map(shell.is_read_only, shell.commands(command))):
        return ""
    streams = recover_fields(output)
    return errorline.hidden_error(
        errorline.clean(f"{streams.get('stdout', '')}\n{streams.get('stderr', '')}")
    )
