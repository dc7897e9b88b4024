"""The exact versions that a Python project's lock file pins."""

import json
import re
import tomllib
from collections.abc import Iterator
from itertools import zip_longest

from pathfinder.languages.manifests import Table, table_at

LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock")

_PIN = re.compile(r"\w[\w.-]*==\w[\w.!+-]*")
# The ways in which lock files say that a package comes from somewhere other than an index.
_NOT_FROM_AN_INDEX = frozenset({"directory", "editable", "file", "git", "path", "url", "vcs", "virtual"})


def pinned_requirements(path: str, text: str) -> list[list[str]]:
    """List a lock file's pins as `name==version`, in as few batches as hold no package twice.

    A lock file may pin a package differently for each platform. Raises ValueError if it is malformed.
    """
    pins: dict[str, list[str]] = {}
    for package in _packages(path, text):
        source = table_at(package, "source")
        kinds = {str(source.get("type"))} if "type" in source else {*package, *source}
        pin = f"{package.get('name')}=={str(package.get('version', '')).removeprefix('==')}"
        if kinds.isdisjoint(_NOT_FROM_AN_INDEX) and _PIN.fullmatch(pin):
            versions = pins.setdefault(pin.partition("==")[0], [])
            if pin not in versions:
                versions.append(pin)
    return [list(filter(None, batch)) for batch in zip_longest(*pins.values())]


def _packages(path: str, text: str) -> Iterator[Table]:
    if path.endswith("Pipfile.lock"):
        lock = json.loads(text)
        for group in ("default", "develop"):
            yield from (table_at(entry) | {"name": name} for name, entry in table_at(lock, group).items())
        return
    lock = tomllib.loads(text)
    packages = lock.get("package", lock.get("packages"))
    if not isinstance(packages, list):
        raise ValueError("it lists no packages")
    yield from map(table_at, packages)
