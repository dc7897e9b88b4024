"""Make a lesson from clusters, in a model's words or as a factual draft. Code supplies every figure."""

import re
from dataclasses import dataclass

from pathfinder.core import strings
from pathfinder.core.redact import redact
from pathfinder.memory.grouping.cluster import Cluster, confidence
from pathfinder.memory.grouping.threads import steps
from pathfinder.memory.lessons import examples
from pathfinder.memory.lessons.lesson import Lesson, digest
from pathfinder.memory.models import ErrorSignature, Occurrences
from pathfinder.memory.parsing import errorline
from pathfinder.store import FORMAT, Document, render
from pathfinder.text.labels import Language, labels

# The label of each category that a lesson's `type` field can name.
_CATEGORY_LABELS = {
    "CLI mistake": "lesson_cli_mistake",
    "environment trap": "lesson_environment_trap",
    "workflow pattern": "lesson_workflow_pattern",
    "verified success": "lesson_verified_success",
}
_STOP_WORDS = frozenset(
    "the and not for has was are but with been does name one your that this from could edit".split()  # noqa: SIM905
)
_TRAILING_STOP_WORDS = re.compile(r"(?:-(?:a|an|the|and|or|so|of|to|in|for|with|when|is|are))+$")
# An escaped character, a code span, or a `<` outside both.
_CODE_OR_TAG = re.compile(r"\\[^<]|(?<!`)(`++).*?(?<!`)\1(?!`)|<")
_EXAMPLES = 5
UNWRITTEN = "Not written yet."


@dataclass(frozen=True)
class LessonText:
    """What a lesson says, as Markdown."""

    title: str
    problem: str
    fix: str
    lesson: str
    tags: tuple[str, ...] = ()
    type: str = ""
    triggers: tuple[str, ...] = ()
    promotion: str = "unclear"
    any_subject: bool = False


def build_lesson(clusters: list[Cluster], text: LessonText, now: str, *, draft: bool = False) -> Lesson:
    """Build an unnumbered lesson from its text and the clusters that are its evidence."""
    paragraphs = {part: safe_paragraph(getattr(text, part)) for part in ("title", "problem", "fix", "lesson")}
    language = Language.ENGLISH if draft else Language.of(" ".join(paragraphs.values()))
    kind = text.type or _category(clusters[0])
    figures = evidence(clusters)
    identity = (
        f"l_{digest(sorted(cluster.id for cluster in clusters), paragraphs['title'], paragraphs['fix'])}"
    )
    meta = {
        "format": FORMAT,
        "id": identity,
        "status": "draft" if draft else "active",
        "tags": _tags([safe_paragraph(tag) for tag in text.tags], clusters),
        "type": labels(language)[_CATEGORY_LABELS[kind]],
        "date": now[:10],
        "source": "memory-distill",
        "observations": figures["observations"],
        "confidence": confidence(figures["observations"]),
        "first_seen": figures.get("first_seen", now[:10]),
        "last_seen": figures.get("last_seen", now[:10]),
        "created": now,
        "promotion": text.promotion,
        **examples.files_and_commands(clusters, _EXAMPLES),
        "clusters": [cluster.id for cluster in clusters],
        "recall": {
            "errors": [
                _signature(cluster, text.any_subject) for cluster in clusters if cluster.signal == "error"
            ],
            "commands": [strings.one_line(redact(trigger)) for trigger in text.triggers],
        },
    }
    body = render(
        "lesson.md.j2",
        **paragraphs,
        draft=draft,
        korean=language is Language.KOREAN,
        is_trap=clusters[0].type == "gotchas",
        examples=examples.related_observations(clusters, _EXAMPLES),
    )
    return Lesson(
        clusters[0].type, file_stem(paragraphs["title"]), Document.new(meta, body)
    ).with_fingerprint()


def file_stem(title: str) -> str:
    """Return the name, without a number or a suffix, of the file for a lesson with this title."""
    plain = re.sub(r"&lt;(?:\w+>)?|[\W_]", " ", re.sub("['’]", "", title))
    slug = (
        _TRAILING_STOP_WORDS.sub("", strings.slug(plain, words=10, separator="-", max_bytes=80)) or "lesson"
    )
    # A slug that opened with digits would be taken for a number.
    return f"lesson-{slug}" if slug[0].isdigit() else slug


def evidence(clusters: list[Cluster]) -> Occurrences:
    """Return how often the clusters occurred, and the first and last dates. A shared call counts once."""
    count = len({episode[0].id for cluster in clusters for episode in cluster.episodes})
    days = sorted(day for cluster in clusters for day in cluster.days)
    if not days:
        return {"observations": count}
    return {"observations": count, "first_seen": days[0], "last_seen": days[-1]}


def build_draft(cluster: Cluster, now: str) -> Lesson:
    """Build a draft lesson that states only what was observed."""
    name = strings.markdown_text(strings.clip(cluster.name, 120))
    times = strings.counted(cluster.count, "time")
    often = f"{times} in {strings.counted(cluster.conversations, 'conversation')}"
    fix = "No clear fix was seen."
    if cluster.signal == "sequence":
        what = "This sequence, or a variant of it," if cluster.variants else "This sequence"
        title, problem, fix = name, f"{what} ran without a failure {often}.", f"In order: {name}."
    elif cluster.signal == "error":
        last = cluster.episodes[-1][0]
        title = name
        problem = f'Seen {often}, most recently as: "{strings.markdown_text(last.message)}"'
        if cluster.fixes:
            how, _, command = cluster.fixes[0].partition(": ")
            is_command = how.startswith("run ")
            done = (
                f"{how}: {examples.code_span(command)}"
                if is_command
                else strings.markdown_text(cluster.fixes[0])
            )
            fix = f"What worked next: {done}"
    else:
        title = f"Repeated trouble {'in' if cluster.signal == 'area' else 'with'} {name}"
        problem = f"Calls went wrong here {often}."
    text = LessonText(title, problem, fix, UNWRITTEN, triggers=tuple(suggested_triggers(cluster)))
    return build_lesson([cluster], text, now, draft=True)


def suggested_triggers(cluster: Cluster) -> list[str]:
    """Return the trigger for an unknown flag, which fails every time; other clusters get none."""
    is_usage = cluster.signal == "error" and errorline.usage_error(cluster.template)
    if not is_usage or not cluster.subject.startswith("-"):
        return []
    return [f"{cluster.template.partition(': ')[0]} {cluster.subject}"]


def safe_paragraph(markdown: str) -> str:
    """Return Markdown as one line, with secrets removed and HTML outside code escaped."""
    line = strings.one_line(redact(markdown))
    return _CODE_OR_TAG.sub(lambda match: "&lt;" if match[0] == "<" else match[0], line)


def _signature(cluster: Cluster, any_subject: bool) -> ErrorSignature:
    """Return what recalls a cluster's lesson. A pooled cluster's is kept to its subjects."""
    if cluster.subject:
        return {"template": cluster.template, "subject": cluster.subject}
    subjects = sorted({episode[0].subject for episode in cluster.episodes} - {""})
    if any_subject:
        return {"template": cluster.template, "subjects": ["*"]}
    if subjects:
        return {"template": cluster.template, "subjects": subjects}
    return {"template": cluster.template}


def _category(cluster: Cluster) -> str:
    """Return the category for a lesson's `type` field, such as "CLI mistake"."""
    if cluster.signal == "sequence":
        return "workflow pattern"
    is_misuse = errorline.usage_error(cluster.template) or cluster.episodes[0][0].tool != "Bash"
    return "CLI mistake" if is_misuse else "environment trap"


def _tags(given: list[str], clusters: list[Cluster]) -> list[str]:
    """Return the given tags, filled up to three from the evidence; with none given, five."""
    first = clusters[0].episodes[-1][0]
    programs = [step.split()[0] for step in steps(first.command)]
    named = re.findall(r"[^\W\d][\w.-]{2,30}", f"{clusters[0].subject} {clusters[0].template}".lower())
    derived = [*programs, *(word for word in named if word not in _STOP_WORDS), first.tool.lower()]
    tags = list(
        dict.fromkeys(filter(None, [*given, *derived, clusters[0].signal, clusters[0].type, "distilled"]))
    )
    return tags[: max(3, len(set(given))) if given else 5]
