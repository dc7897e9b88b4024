"""The six pane layouts, and what each pane runs."""

from collections.abc import Sequence
from typing import NamedTuple

from pathfinder.core.errors import Refusal


class PaneLayout(NamedTuple):
    """One arrangement in both multiplexers' terms, with the panes in the same order."""

    tmux: tuple[str, ...]
    """The flags of each split, which divides the newest pane or, with `f`, the whole window."""
    zellij: str
    """KDL with `@` for each pane."""

    @property
    def panes(self) -> int:
        """The number of panes."""
        return len(self.tmux) + 1


def _side_by_side(*parts: str) -> str:
    return 'pane split_direction="vertical" {\n' + "\n".join(parts) + "\n}"


def _stacked(*parts: str) -> str:
    return 'pane split_direction="horizontal" {\n' + "\n".join(parts) + "\n}"


LAYOUTS = {
    "single": PaneLayout((), "@"),
    "stacked": PaneLayout(("-v",), _stacked("@", "@")),
    "side-by-side": PaneLayout(("-h",), _side_by_side("@", "@")),
    "split-right": PaneLayout(("-h", "-v"), _side_by_side("@", _stacked("@", "@"))),
    "split-left": PaneLayout(("-v", "-hf"), _side_by_side(_stacked("@", "@"), "@")),
    "grid": PaneLayout(("-h", "-vf", "-h"), _stacked(_side_by_side("@", "@"), _side_by_side("@", "@"))),
}

# The trap keeps Ctrl-C from taking the pane along with its command.
_THEN_A_SHELL = 'trap : INT; "${SHELL:-/bin/sh}" -c "$1"; exec "${SHELL:-/bin/sh}"'


def pane_commands(layout: str, commands: Sequence[str]) -> list[list[str]]:
    """Return the argv of each pane in a layout, which is empty for a plain shell.

    A pane becomes a shell when its command ends. More commands than panes are refused.
    """
    panes = LAYOUTS[layout].panes
    if len(commands) > panes:
        raise Refusal(
            f"There are {len(commands)} commands, but the layout {layout} has room for {panes}. "
            "Give fewer, or choose a --layout with more panes."
        )
    argvs: list[list[str]] = [[] for _ in range(panes)]
    for pane, command in enumerate(commands):
        if command.strip():
            argvs[pane] = ["/bin/sh", "-c", _THEN_A_SHELL, "sh", command]
    return argvs
