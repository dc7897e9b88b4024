"""What is known about one conversation: the jobs that its user asked for, and its session.

It lives in the user's cache, where a cloned repository can't put anything.
"""

from __future__ import annotations

import json
import os
import re

from pathfinder.core import files, project
from pathfinder.core.errors import Refusal
from pathfinder.core.lock import locked

_MAX_TYPED = 100_000


def _path(conversation: str) -> str:
    name = re.sub(r"[^\w-]", "_", conversation, flags=re.ASCII)[:100]
    return os.path.join(project.cache_folder(), "conversations", f"{name}.json")


def load(conversation: str | None) -> dict[str, object]:
    """Return what is stored about a conversation. A missing or damaged file counts as empty."""
    try:
        state = files.read_json(_path(conversation)) if conversation else {}
    except (OSError, Refusal):
        return {}
    return state if isinstance(state, dict) else {}


def update(conversation: str | None, **fields: object) -> None:
    """Store these fields about a conversation, keeping its others. Without a conversation, do nothing."""
    if conversation:
        path = _path(conversation)
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with locked(os.path.dirname(path), timeout=5):
            files.replace(path, json.dumps(load(conversation) | fields))


def grant(conversation: str, job: str, typed: str) -> None:
    """Note that the user started `job`, with the arguments that they typed."""
    earlier = granted(conversation, job) or ""
    all_typed = f"{earlier}\n{typed}"
    update(conversation, **{f"typed:{job}": all_typed[-_MAX_TYPED:]})


def granted(conversation: str | None, job: str) -> str | None:
    """Return all that the user typed after `job`'s commands, or None if they never typed one."""
    typed = load(conversation).get(f"typed:{job}")
    return typed if isinstance(typed, str) else None
