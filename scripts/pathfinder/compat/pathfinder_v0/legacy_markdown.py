"""The title and the sections of an older Markdown file, however its headings were spelled."""

import re
from dataclasses import dataclass

from pathfinder.compat.pathfinder_v0 import values
from pathfinder.core import frontmatter
from pathfinder.core.strings import one_line

# Each section by the words that its heading may begin with.
_SECTION_PATTERNS = {
    "related": "related|관련|연관",
    "pending": "pending|대기",
    "gaps": "미탐색|open gaps|gaps|unexplored",
    "claims": "claims|주장 목록",
    "statement": "statement|claim$|주장$|진술",
    "strength": "strength|강도",
    "rebuttals": "rebuttal|counter|반박|반증",
    "evidence": "evidences?$|supporting|근거$|증거$",
    "conditions": "condition|조건",
    "source": "source|출처",
    "summary": "summary|요약",
    "quotes": "quot|인용",
    "question": "(research )?question|(연구 )?질문",
}
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_LABEL = re.compile(r"\*\*([^*]{1,30}?)(?::\*\*|\*\*:|\*\*$)(.*)")
_BULLET = re.compile(r"^\s*(?:[-*+•]|\d+[.)])\s+")


@dataclass(frozen=True)
class LegacyMarkdown:
    """A Markdown file as its title and the lines of each known section."""

    title: str
    # Lines before the first section are under "", and those of an unknown one under "other".
    sections: dict[str, list[str]]

    def lines(self, *names: str) -> list[str]:
        """Return the lines of these sections without their bullets, leaving out blanks and placeholders."""
        stripped = (
            one_line(_BULLET.sub("", line)).strip() for name in names for line in self.sections.get(name, ())
        )
        return [line for line in stripped if not values.is_placeholder(line)]

    def field(self, labels: str) -> str:
        """Return the value of the first `label: value` line in the file. `labels` is a regular expression."""
        pattern = re.compile(rf"[*_]*(?:{labels})[*_]*\s*[:：][*_]*\s*(.*)", re.IGNORECASE)
        lines = self.lines("source", *self.sections)
        return next((match[1] for line in lines if (match := pattern.match(line))), "")


def read(text: str) -> LegacyMarkdown:
    """Split a file into its title and sections. Headings and bold labels both begin a section."""
    title = ""
    name = ""
    sections: dict[str, list[str]] = {}
    header, body = frontmatter.split(text)
    # The lines of a header are read like any other `label: value` lines.
    for line in ((header or "") + body).split("\n"):
        heading, label = _HEADING.match(line), _LABEL.match(line.strip())
        if heading and heading[1] == "#" and not title and not name:
            title = one_line(heading[2])
        elif heading:
            words, _, rest = heading[2].partition(":")
            # A question may have headings of its own.
            if known := _section_name(words):
                name = known
                sections.setdefault(name, []).append(rest)
            elif name == "question":
                sections[name].append(line)
            else:
                name = "other"
        elif label and (known := _section_name(label[1])):
            name = known
            sections.setdefault(name, []).append(label[2])
        elif re.fullmatch(r"\s*(-{3,}|\*{3,})\s*", line):
            name = "other" if name else ""
        else:
            sections.setdefault(name, []).append(line)
    return LegacyMarkdown(title, sections)


def _section_name(heading: str) -> str:
    words = one_line(re.sub(r"\(.*|[\W\d_]+", " ", heading)).lower()
    words = re.sub("^(key|main|핵심|주요|원문) ", "", words)
    return next((name for name, opening in _SECTION_PATTERNS.items() if re.match(opening, words)), "")
