"""UserPromptExpansion: a Pathfinder command that the user typed grants its job to the conversation."""

from __future__ import annotations

import os

from pathfinder.core import claude_program, conversation, files, project

JOBS = {
    "dr": "research",
    "pathfinder-cycle": "research",
    "research-ask": "research",
    "research-list": "research",
    "research-report": "research",
    "research-status": "research",
    "research-steer": "research",
    "research-switch": "research",
    "deep-research": "codebase",
    "verify": "verify",
    "verify-document": "verify",
    "handoff": "memory",
    "memory-distill": "memory",
    "remember": "memory",
    "research-branch": "branches",
}
# Claude Code has commands of these names, so `install` adds a user command for each.
_ALIASES = ("deep-research", "verify")


def handle(event: dict[str, object]) -> None:
    """Record that the user typed one of our commands, with its arguments, for `approve` to read."""
    name = str(event.get("command_name"))
    if name in _ALIASES and event.get("command_source") != "bundled" and _is_our_alias(name):
        name = f"pathfinder:{name}"
    plugin, _, command = name.partition(":")
    ours = plugin == "pathfinder" and (
        event.get("command_source") == "plugin" or name != event["command_name"]
    )
    if ours and command in JOBS and event.get("session_id") and not event.get("agent_id"):
        conversation.grant(str(event["session_id"]), JOBS[command], str(event.get("command_args") or ""))


def _is_our_alias(command: str) -> bool:
    """Tell whether the bare command is the alias that `pathfinder install` wrote, not the project's own."""
    theirs = (f"commands/{command}.md", f"skills/{command}")
    local = os.path.join(project.root(), ".claude")
    if local != claude_program.config_folder() and any(
        os.path.lexists(os.path.join(local, name)) for name in theirs
    ):
        return False
    alias = os.path.join(claude_program.config_folder(), "commands", f"{command}.md")
    return os.path.isfile(alias) and f"pathfinder:{command}" in files.read_text(alias)
