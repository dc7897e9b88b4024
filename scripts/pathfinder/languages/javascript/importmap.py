"""The names that a Rails import map, `config/importmap.rb`, gives to a project's own scripts."""

import re
from collections.abc import Iterator

from pathfinder.filetree.paths import join, parent
from pathfinder.languages.manifests import Manifests

_PIN = re.compile(r"""^[ \t]*(pin|pin_all_from)[ (]+["']([^"']+)["']([^#\n]*)""", re.MULTILINE)
_OPTION = re.compile(r"""(\w+): *["']([^"']*)["']""")
_SCRIPTS = "app/javascript"


class ImportMaps:
    """The pins of each Rails application in a project. What is pinned outside its scripts is a library."""

    def __init__(self, project: Manifests) -> None:
        self._pins = {
            parent(parent(path)): _PIN.findall(project.text(path)) for path in project.named("importmap.rb")
        }

    def targets(self, source: str, specifier: str) -> Iterator[str]:
        """Yield the project paths that a specifier in the file `source` is pinned to."""
        for application, pins in self._pins.items():
            if application and not source.startswith(f"{application}/"):
                continue
            for method, name, written_options in pins:
                options = dict(_OPTION.findall(written_options))
                under = options.get("under", "")
                if method == "pin" and name == specifier:
                    yield join(application, _SCRIPTS, options.get("to", name))
                elif method == "pin_all_from" and (not under or f"{specifier}/".startswith(f"{under}/")):
                    yield join(application, name, specifier.removeprefix(under).lstrip("/"))
