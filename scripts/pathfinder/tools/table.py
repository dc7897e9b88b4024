"""Calling a tool by name: `templates/tools/JOB.json` declares it, and `pathfinder.tools.JOB` runs it."""

import importlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pathfinder.core import bundle
from pathfinder.core.errors import Problem, Refusal
from pathfinder.store import Json, schemas
from pathfinder.tools.legacy import import_legacy_research

# The tools of these jobs read web research sessions, so older ones are imported before they run.
_JOBS_READING_SESSIONS = ("research", "knowledge")
_MAX_DEPTH = 20
# These tools look past malformed list entries, so that one refusal names every problem.
_TOOLS_TAKING_MALFORMED_ENTRIES = ("record",)


@dataclass(frozen=True)
class Call:
    """The project that a tool is called in, and the id of the conversation that calls it."""

    project: Path
    conversation: str | None = None
    # What the schema found wrong with entries of the arguments' lists. The tool must then refuse.
    malformed: tuple[Problem, ...] = ()
    # Told how many sources have been indexed and how many there are, while a tool indexes many.
    on_progress: Callable[[int, int], object] | None = None


def invoke(name: str, call: Call, arguments: object) -> Json:
    """Check the arguments against the tool's schema, run the tool, and return its answer."""
    specs: dict[str, Any] = bundle.tool_specs()
    if name not in specs:
        raise Refusal(f'There is no tool "{name}". The tools are {", ".join(specs)}.')
    if not isinstance(arguments, dict):
        raise Refusal(f"The input of {name} must be one JSON object.")
    job = importlib.import_module(f"pathfinder.tools.{specs[name]['job']}")
    arguments = _clean_input(arguments, 0)
    if specs[name]["job"] in _JOBS_READING_SESSIONS:
        import_legacy_research(call.project)
    if problems := schemas.validate(arguments, specs[name]["inputSchema"]):
        if name not in _TOOLS_TAKING_MALFORMED_ENTRIES or not _only_in_list_entries(problems):
            raise Refusal(*problems)
        call = replace(call, malformed=tuple(problems))
    result: Json = getattr(job, name)(call, arguments)
    return result


def _only_in_list_entries(problems: list[Problem]) -> bool:
    """Tell whether the arguments are sound but for the list entries that these problems name."""
    if len(problems) >= schemas.MOST_PROBLEMS:
        return False  # there may be more that were not listed
    return all(len(problem.place) > 1 and isinstance(problem.place[1], int) for problem in problems)


def _clean_input(value: Any, depth: int) -> Any:
    """Drop null fields, which models send in place of none, and characters that no file can hold."""
    if depth > _MAX_DEPTH:
        raise Refusal(
            f"The input is nested more than {_MAX_DEPTH} deep. Send the fields that the tool describes."
        )
    if isinstance(value, dict):
        return {key: _clean_input(item, depth + 1) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_clean_input(item, depth + 1) for item in value]
    if isinstance(value, str):
        return value.replace("\0", "").encode(errors="replace").decode()
    if isinstance(value, float):
        if not math.isfinite(value):
            raise Refusal("The input holds NaN or Infinity. Send an ordinary number.")
        return int(value) if value.is_integer() else value
    return value
