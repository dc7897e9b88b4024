"""The one place where a verb or a tool brings in the research of older tools."""

import sys
from pathlib import Path

from pathfinder.compat.api import migrate
from pathfinder.core.strings import printable


def import_legacy_research(project: Path) -> None:
    """Convert any older sessions in the project, and say on stderr what was done."""
    for line in migrate(project):
        print(printable(line), file=sys.stderr)
