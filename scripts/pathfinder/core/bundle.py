"""Where the plugin's own files are: in a checkout, or inside an installed wheel."""

import os
import sys
from functools import cache

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
TOOL_PREFIX = "mcp__plugin_pathfinder_pathfinder__"


def from_wheel() -> bool:
    return os.path.isdir(os.path.join(PACKAGE, "plugin"))


def root() -> str:
    """The folder that holds `skills/`, `templates/` and the rest."""
    return os.path.join(PACKAGE, "plugin") if from_wheel() else os.path.dirname(os.path.dirname(PACKAGE))


def command() -> list[str]:
    """The words that run this same Pathfinder in another process."""
    if from_wheel():
        # -P keeps the working folder, which may be anyone's code, off the import path.
        return [sys.executable, "-P", "-m", "pathfinder"]
    return [os.path.join(root(), "pathfinder")]


def version() -> str:
    import json

    with open(os.path.join(root(), ".claude-plugin", "plugin.json"), "rb") as file:
        return str(json.load(file)["version"])


@cache
def tool_specs() -> dict[str, dict[str, object]]:
    """Every tool's entry in `templates/tools/JOB.json` by name, with its `job` added."""
    import json

    folder = os.path.join(root(), "templates", "tools")
    specs: dict[str, dict[str, object]] = {}
    for name in sorted(os.listdir(folder)):
        if name.endswith(".json") and not name.startswith("."):
            with open(os.path.join(folder, name), "rb") as file:
                specs |= {spec["name"]: {**spec, "job": name[:-5]} for spec in json.load(file)}
    return specs
