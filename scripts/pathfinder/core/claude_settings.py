"""What Claude Code's own settings say about web search and hooks. They are only ever read."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pathfinder.core import claude_program, files
from pathfinder.core.errors import Refusal
from pathfinder.core.project import StrPath

_MANAGED_FILES = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
)


def file_with_search_rule(kind: str, root: StrPath | None) -> str | None:
    """Return the settings file that has WebSearch in its `deny` or `ask` list, if one does.

    A project's files are looked at only when its `root` is given.
    """
    for path, values in _read_all(root):
        permissions = values.get("permissions")
        rules = permissions.get(kind) if isinstance(permissions, dict) else None
        if isinstance(rules, list) and ("WebSearch" in rules or "WebSearch(*)" in rules):
            return path
    return None


def file_disabling_hooks(root: StrPath) -> str | None:
    """Return the settings file that turns plugins' hooks off, if one does."""
    for path, values in _read_all(root):
        if values.get("disableAllHooks") is False:
            return None
        is_managed_only = path in _MANAGED_FILES and values.get("allowManagedHooksOnly")
        if values.get("disableAllHooks") or is_managed_only:
            return path
    return None


def variable(name: str, root: StrPath | None) -> str:
    """Return a variable as Claude Code sees it: from the `env` of its settings, or else the environment."""
    for _, values in _read_all(root):
        if isinstance(values.get("env"), dict) and name in values["env"]:
            return str(values["env"][name])
    return os.environ.get(name, "")


def uses_bedrock(root: StrPath | None) -> bool:
    """Tell whether the provider is Amazon Bedrock, which offers no web search."""
    return variable("CLAUDE_CODE_USE_BEDROCK", root).lower() in ("1", "true", "yes", "on")


def _read_all(root: StrPath | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each file with its settings, strongest first. Like Claude Code, pass over a damaged one."""
    paths = list(_MANAGED_FILES)
    if root is not None:
        paths += [os.path.join(root, ".claude", name) for name in ("settings.local.json", "settings.json")]
    paths.append(os.path.join(claude_program.config_folder(), "settings.json"))
    for path in paths:
        with suppress(OSError, Refusal):
            if isinstance(values := files.read_json(path), dict):
                yield path, values
