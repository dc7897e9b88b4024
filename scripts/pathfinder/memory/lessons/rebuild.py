"""The rules of a rebuild. Each takes lessons and gives lessons, and applying it again changes nothing."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from pathfinder.memory.grouping.cluster import Cluster, confidence
from pathfinder.memory.lessons import builder, syntax
from pathfinder.memory.lessons.lesson import BACKTICK_LINE, LINK, Lesson, digest, split_number
from pathfinder.memory.lessons.lesson_store import normalize_name
from pathfinder.memory.models import Occurrences
from pathfinder.store import Document, Json, header
from pathfinder.text.negation import negations

_SAME_WORDS = 95
# In advice these reverse the meaning too, although they negate no statement.
_PROHIBITIONS = re.compile(r"\bavoid\b|금지")
_FILE_LINK = re.compile(r"(?<=[(/\[])\d{1,6}-[^\s/()\[\]]{1,200}(?=\.[mM][dD][)\]#])")
_BANNER = "> ❌ SUPERSEDED by [[{}]]\n\n"


def refresh(lesson: Lesson, clusters: Mapping[str, Cluster]) -> Lesson:
    """Return the lesson with its counts and dates updated from its clusters.

    The figures only grow, because a teammate's logs may hold a part of the evidence.
    """
    own = [clusters[name] for name in lesson.list_field("clusters") if name in clusters]
    if own and lesson.is_current:
        lesson = _with_evidence(lesson, builder.evidence(own))
    line = lesson.recall_line
    if line is not None and syntax.parse_recall(line) is None and any(lesson.recall.values()):
        # An editor spread the line out as YAML, which hooks don't read.
        folded = header.rewrite(lesson.document.header or "", {"recall": lesson.recall})
        lesson = replace(lesson, document=Document(lesson.document.meta, lesson.document.body, folded))
    return lesson


def _with_evidence(lesson: Lesson, evidence: Occurrences) -> Lesson:
    """Return the lesson with its count and its range of dates widened to include `evidence`."""
    fields: Json = {}
    if evidence["observations"] > lesson.count:
        fields["observations"] = evidence["observations"]
        if lesson.meta.get("confidence") in (None, confidence(lesson.count)):  # or else a person chose it
            fields["confidence"] = confidence(evidence["observations"])
    if first_days := [day for day in (lesson.date_field("first_seen"), evidence.get("first_seen")) if day]:
        fields["first_seen"] = min(first_days)
    if last_days := [day for day in (lesson.date_field("last_seen"), evidence.get("last_seen")) if day]:
        fields["last_seen"] = max(last_days)
    return lesson.changed(**fields)


def merge(kept: Lesson, other: Lesson) -> Lesson:
    """Return `kept` with the evidence, tags and triggers of `other` added."""
    # Two lessons from one cluster count the same calls.
    is_shared = set(kept.list_field("clusters")) & set(other.list_field("clusters"))
    count = max(kept.count, other.count) if is_shared else kept.count + other.count
    evidence: Occurrences = {
        "observations": count,
        "first_seen": other.date_field("first_seen") or other.date_field("date"),
        "last_seen": other.date_field("last_seen") or other.date_field("date"),
    }
    fields: Json = {
        key: list(dict.fromkeys([*kept.list_field(key), *other.list_field(key)]))
        for key in ("tags", "clusters", "except", "variants", "files", "commands")
        if other.list_field(key)
    }
    fields |= {key: other.meta[key] for key in ("type", "promotion") if key in other.meta.keys() - kept.meta}
    if any(other.recall.values()):
        fields["recall"] = {
            "errors": _union(kept.recall["errors"], other.recall["errors"]),
            "commands": _union(kept.recall["commands"], other.recall["commands"]),
        }
        if paths := _union(kept.recall.get("paths", []), other.recall.get("paths", [])):
            fields["recall"]["paths"] = paths
    return _with_evidence(kept, evidence).changed(**fields)


def _union(first: Sequence[object], second: Sequence[object]) -> list[object]:
    return [*first, *(item for item in second if item not in first)]


def supersede(old: Lesson, new: Lesson) -> Lesson:
    """Return `old` marked as superseded by `new`, with a banner that links to it."""
    if old.status == "superseded":
        return old
    return old.changed(
        _BANNER.format(new.stem) + old.document.body, status="superseded", superseded_by=new.id
    )


def reconcile(lessons: list[Lesson]) -> tuple[list[Lesson], list[tuple[Lesson, str]]]:
    """Merge the duplicates, and mark the older side of each contradiction as superseded.

    Returns the lessons that stay, and each one that was merged away with the id of the lesson that took it
    in.
    """
    result: dict[int, Lesson] = dict(enumerate(lessons))
    merged_away: list[tuple[Lesson, str]] = []
    by_subject: dict[object, list[int]] = defaultdict(list)
    for index in sorted(result, key=lambda index: _recency_key(lessons[index])):
        subjects = _topic_keys(lessons[index]) if lessons[index].is_current else []
        for before in sorted({before for subject in subjects for before in by_subject[subject]}):
            if before not in result or not result[before].is_current:
                continue
            older, newer = result[before], result[index]
            if _can_absorb(older, newer):
                del result[before]
                result[index] = merge(older, newer)
                merged_away.append((newer, older.id))
            elif _can_absorb(newer, older):
                del result[before]
                result[index] = merge(newer, older)
                merged_away.append((older, newer.id))
            elif _contradicts(older, newer):
                result[before] = supersede(older, newer)
        for subject in subjects:
            by_subject[subject].append(index)
    return list(result.values()), merged_away


def _recency_key(lesson: Lesson) -> tuple[str, str, int]:
    return (
        lesson.date_field("last_seen") or lesson.date_field("date"),
        lesson.date_field("created") or lesson.date_field("date"),
        lesson.number or 0,
    )


def _normalize(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


def _problem_key(lesson: Lesson) -> tuple[str, frozenset[str], str]:
    """Return a key that is equal for two lessons with the same type, tags and problem."""
    tags = frozenset(map(_normalize, lesson.list_field("tags")))
    return lesson.type, tags, _normalize(lesson.parts.get("problem") or lesson.title)


def _topic_keys(lesson: Lesson) -> list[object]:
    """Return the keys under which a lesson may duplicate or contradict another."""
    if lesson.is_rule:  # one sentence may hold two rules, so only its own words say what a rule is about
        return [(_normalize(lesson.parts.get("fix") or lesson.title), str(lesson.recall))]
    # A draft's sentences are stock ones, so only its clusters say what it is about.
    is_stock = lesson.is_unedited and lesson.parts.get("lesson") == builder.UNWRITTEN
    return [*lesson.list_field("clusters"), *([] if is_stock else [_problem_key(lesson)])]


def _same_fix(one: Lesson, other: Lesson) -> bool:
    """Return whether two lessons give nearly the same fix, with the same negations."""
    first = _normalize(one.parts.get("fix", ""))
    second = _normalize(other.parts.get("fix", ""))
    if fuzz.ratio(first, second) < _SAME_WORDS or negations(first) != negations(second):
        return False
    return _PROHIBITIONS.findall(first) == _PROHIBITIONS.findall(second)


def _can_absorb(kept: Lesson, other: Lesson) -> bool:
    """Return whether `other` can be merged into `kept` without losing any words that a person wrote."""
    if kept.status == "draft" and other.status != "draft":
        return False
    if other.is_unedited:
        return other.status == "draft" or _same_fix(kept, other)
    return _lines(other) <= _lines(kept)


def _lines(lesson: Lesson) -> set[str]:
    body = BACKTICK_LINE.sub("", lesson.document.body)
    return {_normalize(line) for line in body.split("\n") if not line.startswith("# ")}


def _contradicts(older: Lesson, newer: Lesson) -> bool:
    """Return whether two lessons give different fixes for one problem.

    Two edited lessons may share a cluster only because one began as a copy, so their text must agree too.
    """
    is_same_trap = _problem_key(older) == _problem_key(newer) or older.is_unedited or newer.is_unedited
    has_fixes = older.parts.get("fix") and newer.parts.get("fix")
    return bool(is_same_trap and has_fixes and newer.status == "active" and not _same_fix(older, newer))


def sort_by_number(lessons: list[Lesson]) -> list[Lesson]:
    """Sort lessons by type and number. Of two that share a number after a merge, the earlier is first."""
    return sorted(
        lessons,
        key=lambda lesson: (
            lesson.type,
            lesson.number is None,
            lesson.number,
            lesson.date_field("date"),
            lesson.stem,
        ),
    )


def renumber(lessons: list[Lesson]) -> list[Lesson]:
    """Number each type's lessons from 1 with no gaps, and make their ids unique. Unnumbered names stay."""
    counts: dict[str, int] = defaultdict(int)
    ids: set[str] = set()
    result = []
    for lesson in lessons:
        if lesson.id in ids:
            lesson = lesson.changed(id=f"l_{digest(lesson.id, lesson.stem)}")
        ids.add(lesson.id)
        if lesson.number is not None:
            counts[lesson.type] += 1
            lesson = replace(lesson, stem=f"{counts[lesson.type]:03}-{lesson.slug}")
        result.append(lesson)
    return result


def link_fixer(moved: Mapping[tuple[str, str], str]) -> Callable[[str, str], str]:
    """Return a function that updates the links in a text to lessons that were renamed.

    `moved` gives each lesson's new stem by its type and old stem. The function takes the text and the type of
    the folder that it is in.
    """
    by_slug: dict[str, set[str]] = defaultdict(set)
    exact = {(kind, normalize_name(old)): new for (kind, old), new in moved.items()}
    anywhere = {old: new for (_, old), new in exact.items()}
    for (_, old), new in exact.items():
        by_slug[split_number(old)[1]].add(new)

    def fix_links(text: str, kind: str) -> str:
        def target(match: re.Match[str]) -> str:
            folder, slash, name = match[0].rpartition("/")
            stem = normalize_name(name.removesuffix(".md"))
            number, slug = split_number(stem)
            new = exact.get((folder or kind, stem)) or anywhere.get(stem)
            # After a merge of branches, a link may carry a number that its lesson no longer has.
            if new is None and number is not None and len(by_slug.get(slug, ())) == 1:
                (new,) = by_slug[slug]
            if new is None or normalize_name(new) == stem:
                return match[0]
            return f"{folder}{slash}{new}{'.md' if name.endswith('.md') else ''}"

        return re.sub(f"{LINK.pattern}|{_FILE_LINK.pattern}", target, text)

    return fix_links
