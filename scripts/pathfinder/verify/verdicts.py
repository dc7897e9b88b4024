"""The verdicts that a sentence can get when it is checked against its sources."""

from enum import StrEnum


class SentenceVerdict(StrEnum):
    """A worker gives the first six, and code the last three."""

    SUPPORTED = "supported"
    PARTLY = "partly"
    UNSUPPORTED = "unsupported"
    CONTRADICTED = "contradicted"
    # The writer's own inference, estimate or advice, and worded so.
    REASONING = "reasoning"
    NO_CLAIM = "no_claim"
    UNCITED = "uncited"
    UNREADABLE = "unreadable"
    UNCHECKED = "unchecked"

    @property
    def is_sound(self) -> bool:
        """Whether a sentence with this verdict can stand without a warning."""
        return self in (SentenceVerdict.SUPPORTED, SentenceVerdict.REASONING, SentenceVerdict.NO_CLAIM)

    @property
    def is_mismatch(self) -> bool:
        """Whether the verdict says that the sentence and its sources differ."""
        return self in (SentenceVerdict.PARTLY, SentenceVerdict.UNSUPPORTED, SentenceVerdict.CONTRADICTED)
