"""Something that code finds doubtful in a model's words, and where it stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Flag:
    """Something doubtful in a model's words: its kind, and the number, claim or text concerned."""

    # number, arithmetic, quotation, unchecked_quotation, citation, uncited, refuted, unverified, missing
    # or address
    kind: str
    subject: str
    # Its offset in the answer, or -1 if it is about a claim.
    start: int = -1
    # The line of the answer that it is on, counted from 1, and the words round it.
    line: int = 0
    excerpt: str = ""

    def describe(self, label: Mapping[str, str], *, with_place: bool = True) -> str:
        """Say what is doubtful and where, in the language of `label`."""
        fault = label[f"flag_{self.kind}"].format(self.subject)
        if not with_place or not self.line:
            return fault
        if not self.excerpt:
            return label["flag_on_line"].format(fault, self.line)
        return label["flag_in_words"].format(fault, self.line, self.excerpt)


@dataclass
class AnswerCheck:
    """An answer's flags, and how many citations, paragraphs, numbers and quotations were checked."""

    flags: list[Flag] = field(default_factory=list)
    citations: int = 0
    paragraphs: int = 0
    numbers: int = 0
    quotations: int = 0

    def failed(self, *kinds: str) -> int:
        """Count the flags of these kinds."""
        return sum(flag.kind in kinds for flag in self.flags)
