"""Make a lesson of a rule that the user gave, and compare such a lesson with what was said."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pathfinder.core import strings
from pathfinder.core.redact import redact
from pathfinder.memory.grouping.cluster import confidence
from pathfinder.memory.instructions import stance
from pathfinder.memory.instructions.sayings import Saying
from pathfinder.memory.lessons import builder
from pathfinder.memory.lessons.lesson import Lesson, digest
from pathfinder.store import FORMAT, Document, Json, render
from pathfinder.text.labels import Language, labels

MAX_RULE_LENGTH = 300
_MAX_TITLE_LENGTH = 120


@dataclass(frozen=True)
class RuleText:
    """A rule, the user's words that it quotes, and when it applies. With no scope, it is general."""

    rule: str
    quotes: Sequence[str] = ()
    triggers: Sequence[str] = ()
    paths: Sequence[str] = ()


def build_rule(text: RuleText, sayings: Sequence[Saying], now: str) -> Lesson:
    """Build an unnumbered lesson from a rule and the sayings behind it. `/remember` has none."""
    rule = builder.safe_paragraph(text.rule)
    language = Language.of(rule)
    moments = sorted(saying.timestamp for saying in sayings if saying.timestamp) or [now]
    times = len(sayings) or 1
    recall: Json = {"errors": [], "commands": [strings.one_line(redact(words)) for words in text.triggers]}
    if text.paths:
        recall["paths"] = [strings.one_line(redact(path)) for path in text.paths]
    meta = {
        "format": FORMAT,
        "id": f"l_{digest(rule, recall, now)}",
        "status": "active",
        "kind": "rule",
        "tags": list(dict.fromkeys(["rule", *(words.split()[0] for words in recall["commands"])])),
        "type": labels(language)["lesson_user_rule"],
        "date": now[:10],
        "source": "memory-distill" if sayings else "remember",
        "observations": times,
        "confidence": confidence(times),
        "first_seen": moments[0][:10],
        "last_seen": moments[-1][:10],
        "last_said": moments[-1],
        "created": now,
        "clusters": list(dict.fromkeys(saying.id for saying in sayings)),
        "recall": recall,
    }
    title = strings.clip(rule, _MAX_TITLE_LENGTH)
    body = render(
        "rule.md.j2",
        title=title,
        rule=rule,
        korean=language is Language.KOREAN,
        quotes=[strings.markdown_text(quote) for quote in text.quotes],
        times=times,
        conversations=len({saying.session for saying in sayings}),
    )
    return Lesson("learned", builder.file_stem(title), Document.new(meta, body)).with_fingerprint()


def rule_of(lesson: Lesson) -> str:
    """Return the sentence that a rule's lesson recalls."""
    return html.unescape(lesson.parts.get("fix") or lesson.title)


def stances_of(lesson: Lesson) -> list[stance.Stance]:
    """Return the stances of a rule and of the user's words that it quotes."""
    quotes = re.findall(r"(?m)^> (?!❌)(.+)", lesson.document.body)
    return [stance.stance_of(html.unescape(text.replace("\\", ""))) for text in (rule_of(lesson), *quotes)]


def repetitions(lesson: Lesson, sayings: Sequence[Saying]) -> list[Saying]:
    """Return the sayings that a rule was made from, and those that say the same."""
    ids, stances = set(lesson.list_field("clusters")), stances_of(lesson)
    return [
        saying
        for saying in sayings
        if saying.id in ids or any(stance.agree(own, saying.stance) for own in stances)
    ]


def is_contrary(lesson: Lesson, other: stance.Stance) -> bool:
    """Return whether a sentence plainly says the opposite of a rule."""
    return any(stance.conflict(own, other) for own in stances_of(lesson))


def have_separate_paths(one: Lesson, other: Lesson) -> bool:
    """Return whether two rules hold in different places, so that neither can overrule the other."""
    paths, other_paths = set(one.recall.get("paths", ())), set(other.recall.get("paths", ()))
    return bool(paths and other_paths) and paths.isdisjoint(other_paths)


def given_at(lesson: Lesson) -> str:
    """Return when the user last gave a rule, as far as its lesson knows."""
    return lesson.date_field("last_said") or lesson.date_field("created") or lesson.date_field("date")
