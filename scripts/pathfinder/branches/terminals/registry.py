"""The sessions of both multiplexers on one machine, and which workspace each belongs to."""

import os
from collections.abc import Sequence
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
    """One look at a machine's sessions, taken when first needed."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.mux: dict[str, Multiplexer] = {"tmux": Tmux(machine), "zellij": Zellij(machine)}

    @cached_property
    def all(self) -> list[Terminal]:
        return [terminal for mux in self.mux.values() for terminal in mux.terminals()]

    @cached_property
    def preferred(self) -> str:
        """The user's setting, else the multiplexer around the caller, else the one that is installed."""
        if chosen := settings.of_user().get("multiplexer"):
            if chosen not in MULTIPLEXERS:
                raise Refusal(f'Your setting "multiplexer" is {chosen!r}. Make it "tmux" or "zellij".')
            return str(chosen)
        order = ("zellij", "tmux") if "ZELLIJ" in os.environ and "TMUX" not in os.environ else MULTIPLEXERS
        return next((mux for mux in order if self.machine.has(mux)), "tmux")

    def choose(self, mux: str | None) -> str:
        """The multiplexer to use, which is installed."""
        mux = mux or self.preferred
        if not self.machine.has(mux):
            other = next(name for name in MULTIPLEXERS if name != mux)
            instead = f", or use --mux {other}" if self.machine.has(other) else f" or {other}"
            raise Refusal(f"{mux} is not installed{self.machine.where}. Install it{instead}.")
        return mux

    def find(self, project: str, label: str, owner: str, path: str) -> Terminal | None:
        """The session made for `owner`, else one that a person gave the usual name and started in `path`."""
        if owned := [terminal for terminal in self.all if terminal.owner == owner]:
            return max(owned, key=lambda terminal: terminal.alive)
        for kind, mux in self.mux.items():
            unclaimed = {one.name: one for one in self.all if one.mux == kind and one.alive and not one.owner}
            usual = unclaimed.get(mux.name(project, label, owner)) if unclaimed else None
            if usual and mux.works_in(usual.name, path):
                return usual
        return None

    def free_name(self, mux: str, project: str, label: str, owner: str, reserved: set[str]) -> str:
        """A name that neither another session nor another workspace's record holds."""
        others = {terminal.name for terminal in self.all if terminal.mux == mux and terminal.owner != owner}
        return self.mux[mux].name(project, label, owner, others | reserved)

    def create(self, terminal: Terminal, path: str, layout: str, commands: Sequence[str] = ()) -> None:
        panes = layouts.programs(layout, commands)
        self.mux[terminal.mux].create(terminal, path, layouts.LAYOUTS[layout], panes)
