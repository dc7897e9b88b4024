"""The six pane layouts, and what each pane runs."""

from collections.abc import Sequence
from typing import NamedTuple

from pathfinder.core.errors import Refusal


class Layout(NamedTuple):
    """One arrangement in both multiplexers' terms, with the panes in the same order."""

    tmux: tuple[str, ...]
    """The flags of each split, which divides the newest pane or, with `f`, the whole window."""
    zellij: str
    """KDL with `@` for each pane."""

    @property
    def panes(self) -> int:
        return len(self.tmux) + 1


def _beside(*parts: str) -> str:
    return 'pane split_direction="vertical" {\n' + "\n".join(parts) + "\n}"


def _above(*parts: str) -> str:
    return 'pane split_direction="horizontal" {\n' + "\n".join(parts) + "\n}"


LAYOUTS = {
    "single": Layout((), "@"),
    "stacked": Layout(("-v",), _above("@", "@")),
    "side-by-side": Layout(("-h",), _beside("@", "@")),
    "split-right": Layout(("-h", "-v"), _beside("@", _above("@", "@"))),
    "split-left": Layout(("-v", "-hf"), _beside(_above("@", "@"), "@")),
    "grid": Layout(("-h", "-vf", "-h"), _above(_beside("@", "@"), _beside("@", "@"))),
}

# The trap keeps Ctrl-C from taking the pane along with its command.
_THEN_A_SHELL = 'trap : INT; "${SHELL:-/bin/sh}" -c "$1"; exec "${SHELL:-/bin/sh}"'


def programs(layout: str, commands: Sequence[str]) -> list[list[str]]:
    """The words that each pane runs; none for a plain shell. A pane stays open after its command."""
    panes = LAYOUTS[layout].panes
    if len(commands) > panes:
        raise Refusal(
            f"There are {len(commands)} commands, but the layout {layout} has room for {panes}. "
            "Give fewer, or choose a --layout with more panes."
        )
    padded = [*commands, *[""] * (panes - len(commands))]
    return [["/bin/sh", "-c", _THEN_A_SHELL, "sh", command] if command.strip() else [] for command in padded]
