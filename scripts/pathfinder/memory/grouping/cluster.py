"""A group of observations that may deserve one lesson."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.models import Signal

# One occurrence: a failure with its retries, or one run of a sequence.
Episode = list[Observation]


def confidence(observations: int) -> float:
    """Return the priority of a lesson with this many occurrences. It is not a probability."""
    for threshold, value in ((11, 0.85), (6, 0.7), (3, 0.5)):
        if observations >= threshold:
            return value
    return 0.3


def cluster_id(signal: str, template: str, subject: str) -> str:
    """Return a cluster's id, which is the same on every machine, so lessons and rejections can name it."""
    key = f"{signal}\n{template}\n{subject}"
    return f"c_{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:10]}"


@dataclass(frozen=True)
class Cluster:
    """The occurrences that share a signal, a template and a subject."""

    signal: Signal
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
    def pooled_id(self) -> str:
        """The id of the pooled cluster, which holds this template's rare subjects."""
        return cluster_id(self.signal, self.template, "")

    @property
    def type(self) -> str:
        """The type of lesson that the cluster would become."""
        return "learned" if self.signal == "sequence" else "gotchas"

    @property
    def count(self) -> int:
        """The number of occurrences. A failure and its retries count once."""
        return len(self.episodes)

    @cached_property
    def observations(self) -> list[Observation]:
        return [observation for episode in self.episodes for observation in episode]

    @property
    def conversations(self) -> int:
        """The number of conversations in which it occurred."""
        return len({episode[0].session for episode in self.episodes})

    @cached_property
    def days(self) -> list[str]:
        """The dates on which it occurred, in order."""
        return sorted({call.timestamp[:10] for call in self.observations if call.timestamp})

    @property
    def name(self) -> str:
        """The template with its subject put back."""
        if not self.subject:
            return self.template
        if self.template.count("<name>") == 1:
            return self.template.replace("<name>", self.subject)
        return f"{self.template} ({self.subject})"
