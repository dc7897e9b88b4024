"""The sessions of both multiplexers on one machine, and which workspace each belongs to."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property

from pathfinder.branches.machines.machine import Machine
from pathfinder.branches.terminals import layouts
from pathfinder.branches.terminals.multiplexer import Multiplexer, Terminal
from pathfinder.branches.terminals.tmux import Tmux
from pathfinder.branches.terminals.zellij import Zellij
from pathfinder.core import settings
from pathfinder.core.errors import Refusal

MULTIPLEXERS = ("tmux", "zellij")


class Terminals:
    """The terminal sessions of one machine, listed once, when first needed."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.mux: dict[str, Multiplexer] = {"tmux": Tmux(machine), "zellij": Zellij(machine)}

    @cached_property
    def all(self) -> list[Terminal]:
        """The sessions of both multiplexers."""
        return [terminal for mux in self.mux.values() for terminal in mux.terminals()]

    @cached_property
    def preferred(self) -> str:
        """The default multiplexer: the user's setting, else the caller's own, else an installed one."""
        if chosen := settings.of_user().get("multiplexer"):
            if str(chosen).lower() not in MULTIPLEXERS:
                raise Refusal(f'Your setting "multiplexer" is {chosen!r}. Make it "tmux" or "zellij".')
            return str(chosen).lower()
        order = ("zellij", "tmux") if "ZELLIJ" in os.environ and "TMUX" not in os.environ else MULTIPLEXERS
        return next((mux for mux in order if self.machine.has_program(mux)), "tmux")

    def choose(self, mux: str | None) -> str:
        """Return `mux`, or the preferred multiplexer, and refuse if it is not installed."""
        mux = mux or self.preferred
        if not self.machine.has_program(mux):
            other = next(name for name in MULTIPLEXERS if name != mux)
            instead = f", or use --mux {other}" if self.machine.has_program(other) else f" or {other}"
            raise Refusal(f"{mux} is not installed{self.machine.on_remote}. Install it{instead}.")
        return mux

    def find(self, project: str, label: str, owner: str, path: str) -> Terminal | None:
        """Find the session made for `owner`, or else one with the usual name that works in `path`."""
        if owned := [terminal for terminal in self.all if terminal.owner == owner]:
            return max(owned, key=lambda terminal: terminal.alive)
        for kind, mux in self.mux.items():
            unclaimed = {
                terminal.name: terminal
                for terminal in self.all
                if terminal.mux == kind and terminal.alive and not terminal.owner
            }
            usual = unclaimed.get(mux.name(project, label, owner)) if unclaimed else None
            if usual and mux.works_in(usual.name, path):
                return usual
        return None

    def free_name(self, mux: str, project: str, label: str, owner: str, reserved: set[str]) -> str:
        """Choose a session name that is neither `reserved` nor used by another owner's session."""
        others = {terminal.name for terminal in self.all if terminal.mux == mux and terminal.owner != owner}
        return self.mux[mux].name(project, label, owner, others | reserved)

    def create(
        self,
        terminal: Terminal,
        path: str,
        layout: str,
        commands: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
    ) -> None:
        """Make a session in `path` with the named layout, running one command in each pane."""
        panes = layouts.pane_commands(layout, commands)
        self.mux[terminal.mux].create(terminal, path, layouts.LAYOUTS[layout], panes, variables or {})
