"""After a call fails, show the model the lesson that has the failure's signature."""

from pathfinder.memory import hook_api


def handle(event: dict[str, object]) -> dict[str, object] | None:
    """Return the hook's reply to an event, or None when there is nothing to say."""
    return hook_api.recall_for_failure(hook_api.HookEvent(event))
