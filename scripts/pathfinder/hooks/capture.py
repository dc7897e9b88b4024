"""Stop records a turn's calls. SessionStart, PreCompact and SessionEnd catch up when it didn't fire."""

from pathfinder.memory import hook_api


def handle(event: dict[str, object]) -> dict[str, object] | None:
    """Return the hook's reply to an event, or None when there is nothing to say."""
    return hook_api.capture(hook_api.HookEvent(event))
