"""What the user asks for when starting a research."""

from dataclasses import dataclass, field

from pathfinder.store import Json


@dataclass(frozen=True)
class StartRequest:
    """The arguments of the code_start tool."""

    task: str | None = None
    session: str | None = None
    scope: str | None = None
    incremental: bool = False
    force_rerun: bool = False
    new: bool = False
    baseline: str | None = None
    options: Json = field(default_factory=dict)
    """`team_mode`, `cross_model`, `worktree_path`, `project_type` and `model`, which outrank the state's."""

    @property
    def asks_for_rerun(self) -> bool:
        return bool(self.scope or self.incremental or self.force_rerun)
