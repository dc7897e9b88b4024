"""Calling a tool by name: `templates/tools/JOB.json` declares it, and `pathfinder.tools.JOB` runs it."""

import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pathfinder.core import bundle
from pathfinder.core.errors import Refusal
from pathfinder.store import Json, schemas
from pathfinder.tools.legacy import import_legacy_research

# The tools of these jobs read web research sessions, so older ones are imported before they run.
_JOBS_READING_SESSIONS = ("research", "knowledge")


@dataclass(frozen=True)
class Call:
    """Who is calling, and from where."""

    project: Path
    conversation: str | None = None


def invoke(name: str, call: Call, arguments: object) -> Json:
    specs: dict[str, Any] = bundle.tool_specs()
    if name not in specs:
        raise Refusal(f'There is no tool "{name}". The tools are {", ".join(specs)}.')
    if not isinstance(arguments, dict):
        raise Refusal(f"The input of {name} must be one JSON object.")
    job = importlib.import_module(f"pathfinder.tools.{specs[name]['job']}")
    arguments = _tidy(arguments, 0)
    if specs[name]["job"] in _JOBS_READING_SESSIONS:
        import_legacy_research(call.project)
    if problems := schemas.problems(arguments, specs[name]["inputSchema"]):
        # A job may look past the malformed parts, so that one refusal names everything.
        further = getattr(job, f"{name}_problems", None) if len(problems) < schemas.MOST_PROBLEMS else None
        raise Refusal(*problems, *(further(call, arguments, problems) if further else ()))
    result: Json = getattr(job, name)(call, arguments)
    return result


def _tidy(value: Any, depth: int) -> Any:
    """Models send null for a field that they mean to leave out; and no file can hold a lone surrogate."""
    if depth > 20:
        raise Refusal("The input is nested more than 20 deep. Send the fields that the tool describes.")
    if isinstance(value, dict):
        return {key: _tidy(item, depth + 1) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_tidy(item, depth + 1) for item in value]
    if isinstance(value, str):
        return value.replace("\0", "").encode(errors="replace").decode()
    if isinstance(value, float):
        if value - value != 0:
            raise Refusal("The input holds NaN or Infinity. Send an ordinary number.")
        return int(value) if value.is_integer() else value
    return value
