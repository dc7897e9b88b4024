"""Finding the libraries that do not load. The list of them comes from the package's own requirements."""

import importlib
import re
from collections import defaultdict
from importlib import metadata
from pathlib import Path

from pathfinder.core import bundle
from pathfinder.core.strings import clip

# GitPython refuses to load without git, which is optional and has a check of its own.
_NOT_CHECKED = {"gitpython"}


def required_distributions() -> list[str]:
    """List the wheel's dependencies, or the launcher's pins, leaving out those for some platforms only."""
    if bundle.from_wheel():
        lines = metadata.requires("pathfinder-research") or []
    else:
        lines = Path(bundle.root(), "requirements.txt").read_text(encoding="utf-8").splitlines()
    requirements = defaultdict(list)
    for line in lines:
        if match := re.match(r"\w[\w.-]*", line):
            requirements[_normalize_name(match[0])].append(line)
    names = []
    for name, pins in requirements.items():
        # A library with several pins is always needed, in a version that depends on the Python.
        is_conditional = len(pins) == 1 and ";" in pins[0]
        if not is_conditional and name not in _NOT_CHECKED:
            names.append(name)
    return names


def find_broken() -> list[str]:
    """Import the modules of every required library, and name each failure with its reason."""
    modules = defaultdict(list)
    for module, distributions in metadata.packages_distributions().items():
        if module.isidentifier() and not module.startswith("_"):
            for distribution in distributions:
                modules[_normalize_name(distribution)].append(module)
    broken = []
    for distribution in required_distributions():
        if distribution not in modules:
            broken.append(f"{distribution} (not installed)")
        for module in modules[distribution]:
            try:
                importlib.import_module(module)
            except Exception as error:  # a damaged library can raise anything
                broken.append(f"{module} ({clip(str(error), 100)})")
    return broken


def _normalize_name(distribution: str) -> str:
    return re.sub(r"[-_.]+", "-", distribution).lower()
