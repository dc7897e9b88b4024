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
    "handoff": "memory",
    "memory-distill": "memory",
    "remember": "memory",
    "research-branch": "branches",
}


def handle(event: dict[str, object]) -> None:
    """Record that the user typed one of our commands, with its arguments, for `approve` to read."""
    name = str(event.get("command_name"))
    if name == "deep-research" and event.get("command_source") != "bundled" and _is_our_alias():
        name = "pathfinder:deep-research"
    plugin, _, command = name.partition(":")
    ours = plugin == "pathfinder" and (
        event.get("command_source") == "plugin" or name != event["command_name"]
    )
    if ours and command in JOBS and event.get("session_id") and not event.get("agent_id"):
        conversation.grant(str(event["session_id"]), JOBS[command], str(event.get("command_args") or ""))


def _is_our_alias() -> bool:
    """Tell whether `/deep-research` is the alias that `pathfinder install` wrote, not the project's own."""
    theirs = ("commands/deep-research.md", "skills/deep-research")
    local = os.path.join(project.root(), ".claude")
    if local != claude_program.config_folder() and any(
        os.path.lexists(os.path.join(local, name)) for name in theirs
    ):
        return False
    alias = os.path.join(claude_program.config_folder(), "commands", "deep-research.md")
    return os.path.isfile(alias) and "pathfinder:deep-research" in files.read_text(alias)
