"""Runs one hook: the event comes on stdin, the answer goes to stdout, and nothing ever fails."""

import json
import os
import sys


def run(name: str) -> None:
    """Pass the event on stdin to `pathfinder.hooks.NAME.handle`, and print its answer, if any."""
    if os.environ.get("PATHFINDER_DISABLE") == "1":
        return
    try:
        event = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
        if not isinstance(event, dict):
            return
    except (ValueError, RecursionError):
        return
    try:
        # Not importlib: it would add `warnings` and more to every hook's start.
        answer = __import__(f"pathfinder.hooks.{name}", fromlist=["handle"]).handle(event)
        if answer:
            sys.stdout.write(json.dumps(answer))
    except Exception as error:
        from pathfinder.core.errors import explain

        # The host shows this only in its debug log, since the exit status is 0.
        print(*explain(error), sep="\n", file=sys.stderr)
