"""A group of observations that may deserve one lesson."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from pathfinder.memory.grouping.observations import Observation

# One occurrence: a failure with its retries, or one run of a sequence.
Episode = list[Observation]


def confidence(observations: int) -> float:
    """A priority that grows with the evidence. It is not a probability."""
    for least, value in ((11, 0.85), (6, 0.7), (3, 0.5)):
        if observations >= least:
            return value
    return 0.3


def cluster_id(signal: str, template: str, subject: str) -> str:
    """The same on every machine and in every scan, so lessons and rejections can name it."""
    key = f"{signal}\n{template}\n{subject}"
    return f"c_{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:10]}"


@dataclass(frozen=True)
class Cluster:
    signal: str  # error, sequence, area or keyword
    template: str
    subject: str
    episodes: list[Episode]
    fixes: tuple[str, ...] = ()
    # The shorter or reordered sequences whose runs are counted with this one.
    variants: tuple[str, ...] = ()

    @cached_property
    def id(self) -> str:
        return cluster_id(self.signal, self.template, self.subject)

    @property
    def pool(self) -> str:
        """The id of the cluster that the rare subjects of this template share."""
        return cluster_id(self.signal, self.template, "")

    @property
    def type(self) -> str:
        return "learned" if self.signal == "sequence" else "gotchas"

    @property
    def count(self) -> int:
        return len(self.episodes)

    @cached_property
    def observations(self) -> list[Observation]:
        return [observation for episode in self.episodes for observation in episode]

    @property
    def conversations(self) -> int:
        return len({episode[0].session for episode in self.episodes})

    @cached_property
    def days(self) -> list[str]:
        return sorted({one.timestamp[:10] for one in self.observations if one.timestamp})

    @property
    def name(self) -> str:
        """The template with its subject put back."""
        if not self.subject:
            return self.template
        if self.template.count("<name>") == 1:
            return self.template.replace("<name>", self.subject)
        return f"{self.template} ({self.subject})"
