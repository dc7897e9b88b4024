"""Remove what a task runner writes before each line of the programs that it runs."""

from __future__ import annotations

import re

_MARGIN = r"""(?mx)^(?:
    \[(?!(?:error|warn|warning|info)\])[a-z0-9@][\w@:./ -]{0,40}\]:?  # mise, concurrently
    | [@a-z][\w@/-]*(?::[a-z][\w-]*)+:                        # turbo: `web:build:`
    | (?:\d\d:\d\d:\d\d\ )?[a-z][\w.-]*\ +\|                  # docker compose, foreman: `db-1  |`
    | \#\d+\ \d+\.\d+                                         # docker build: `#8 0.41`
    | (?:packages|apps|libs)/[\w./-]+\ [a-z][\w:-]*:          # pnpm -r: `apps/web build:`
    | (?:[^\t\n]+\t[^\t\n]+\t)?\d{4}-\d\d-\d\dT[\d:.]+Z       # gh run view --log
    | [│┃]                                                    # the side of a box, as Terraform draws one
)(?:\ |$)"""


def without_margins(output: str) -> str:
    """Return the output as its programs wrote it, even from under two runners."""
    for _ in range(2):
        if any(map(_may_have_margin, output.split("\n"))):
            output = re.sub(_MARGIN, "", output)
    return output


def _may_have_margin(line: str) -> bool:
    """Rule out most lines cheaply, since a hook pays for every pattern that it compiles."""
    first = line[:80].partition(" ")[0]
    if first.startswith(("[", "#", "│", "┃", "packages/", "apps/", "libs/")) or first.count(":") > 1:
        return True
    return " |" in line[:60] or "Z " in line[:200]
