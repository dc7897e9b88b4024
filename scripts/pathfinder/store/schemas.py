"""JSON Schema checks, with messages that name the field."""

import json
from collections.abc import Callable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pathfinder.core import bundle
from pathfinder.core.errors import Problem
from pathfinder.core.strings import clip

if TYPE_CHECKING:
    from jsonschema import ValidationError

Json = dict[str, Any]
MOST_PROBLEMS = 100


@cache
def named(name: str) -> Json:
    """Load the schema `templates/schemas/NAME.json`."""
    schema: Json = json.loads(Path(bundle.root(), "templates", "schemas", f"{name}.json").read_bytes())
    return schema


def is_valid(value: object, name: str) -> bool:
    """Check a value against the named schema quickly. `validate` says why, but is slow over 1,000 files."""
    try:
        _compiled(name)(value)
    except (ValueError, RecursionError):
        return False
    return True


@cache
def _compiled(name: str) -> Callable[[object], object]:
    import fastjsonschema

    check: Callable[[object], object] = fastjsonschema.compile(
        named(name), use_default=False, use_formats=False
    )
    return check


def validate(value: object, schema: Json) -> list[Problem]:
    """Return the ways in which `value` breaks `schema`. A problem's code is the keyword that failed."""
    from jsonschema import Draft202012Validator

    errors = islice(Draft202012Validator(schema).iter_errors(value), MOST_PROBLEMS)
    return [Problem(str(error.validator), tuple(error.absolute_path), _describe(error)) for error in errors]


def _describe(error: "ValidationError") -> str:
    """Word a validation error so that it is short and says what would be accepted."""
    shown = clip(repr(error.instance), 80)
    message = error.message.replace(repr(error.instance), shown)
    schema = error.schema if isinstance(error.schema, dict) else {}
    if error.validator in ("maxLength", "maxItems"):
        return f"too long: the limit is {error.validator_value:,}"
    if error.validator == "additionalProperties":
        return f"{clip(message, 200)}; the fields are {', '.join(schema.get('properties', ()))}"
    if error.validator == "pattern" and schema.get("format") in ("date", "date-time"):
        return f"{shown} is not a clear date; write it as 2026-03-31"
    return message
