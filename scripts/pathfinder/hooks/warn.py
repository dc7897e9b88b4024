"""Before a command runs, show the model the lesson that it triggers. The command is never blocked."""

from pathfinder.memory import hook_api


def handle(event: dict[str, object]) -> dict[str, object] | None:
    """Return the hook's reply to an event, or None when there is nothing to say."""
    return hook_api.recall_for_command(hook_api.HookEvent(event))
