"""Where the plugin's own files are: in a checkout, or inside an installed wheel."""

import os
import sys
from functools import cache

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
TOOL_PREFIX = "mcp__plugin_pathfinder_pathfinder__"


def from_wheel() -> bool:
    """Return whether this Pathfinder was installed from a wheel, and is not run from a checkout."""
    return os.path.isdir(os.path.join(PACKAGE, "plugin"))


def root() -> str:
    """Return the folder that holds `skills/`, `templates/` and the rest."""
    if from_wheel():
        return os.path.join(PACKAGE, "plugin")
    return os.path.dirname(os.path.dirname(PACKAGE))


def command() -> list[str]:
    """Return the command line that runs this same Pathfinder in another process."""
    if from_wheel():
        # -P keeps the working folder, which may be anyone's code, off the import path.
        return [sys.executable, "-P", "-m", "pathfinder"]
    return [os.path.join(root(), "pathfinder")]


def version() -> str:
    """Return the version in the plugin's manifest."""
    import json

    with open(os.path.join(root(), ".claude-plugin", "plugin.json"), "rb") as file:
        return str(json.load(file)["version"])


@cache
def tool_specs() -> dict[str, dict[str, object]]:
    """Return every tool's entry in `templates/tools/JOB.json` by name, with its `job` added."""
    import json

    folder = os.path.join(root(), "templates", "tools")
    specs: dict[str, dict[str, object]] = {}
    for name in sorted(os.listdir(folder)):
        if name.endswith(".json") and not name.startswith("."):
            with open(os.path.join(folder, name), "rb") as file:
                for spec in json.load(file):
                    specs[spec["name"]] = {**spec, "job": name.removesuffix(".json")}
    return specs
