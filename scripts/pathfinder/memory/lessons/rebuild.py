"""The rules of a rebuild. Each takes lessons and gives lessons, and applying it again changes nothing."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace

from rapidfuzz import fuzz

from pathfinder.memory.grouping.cluster import Cluster, confidence
from pathfinder.memory.lessons import builder, recall_index
from pathfinder.memory.lessons.lesson import BACKTICK_LINE, LINK, Lesson, digest, split_name
from pathfinder.memory.lessons.lesson_store import composed
from pathfinder.store import Document, Json, header

_SAME_WORDS = 95
_NEGATIONS = re.compile(r"\b(?:not|no|never|don't|avoid|without)\b|않|안 |말 것|금지")
_FILE_LINK = re.compile(r"(?<=[(/\[])\d{1,6}-[^\s/()\[\]]{1,200}(?=\.[mM][dD][)\]#])")
_BANNER = "> ❌ SUPERSEDED by [[{}]]\n\n"


def refreshed(lesson: Lesson, clusters: Mapping[str, Cluster]) -> Lesson:
    """With its figures brought up to date. They only grow: a teammate's logs hold a part of the evidence."""
    own = [clusters[name] for name in lesson.listed("clusters") if name in clusters]
    if own and lesson.is_current:
        lesson = _with_evidence(lesson, builder.evidence(own))
    line = recall_index.header_line(lesson.document.text, "recall")
    if line is not None and recall_index.parse_recall(line) is None and any(lesson.recall.values()):
        # An editor spread the line out as YAML, which hooks don't read.
        folded = header.rewrite(lesson.document.header or "", {"recall": lesson.recall})
        lesson = replace(lesson, document=Document(lesson.document.meta, lesson.document.body, folded))
    return lesson


def _with_evidence(lesson: Lesson, facts: Json) -> Lesson:
    fields: Json = {}
    if facts["observations"] > lesson.count:
        fields["observations"] = facts["observations"]
        if lesson.meta.get("confidence") in (None, confidence(lesson.count)):  # or else a person chose it
            fields["confidence"] = confidence(facts["observations"])
    for key, pick in (("first_seen", min), ("last_seen", max)):
        if days := [day for day in (lesson.day(key), facts.get(key)) if day]:
            fields[key] = pick(days)
    return lesson.changed(**fields)


def merged(kept: Lesson, other: Lesson) -> Lesson:
    """`kept`, with the evidence, tags and triggers of `other` added."""
    # Two lessons from one cluster count the same calls.
    is_shared = set(kept.listed("clusters")) & set(other.listed("clusters"))
    count = max(kept.count, other.count) if is_shared else kept.count + other.count
    facts = {
        "observations": count,
        "first_seen": other.day("first_seen") or other.day("date"),
        "last_seen": other.day("last_seen") or other.day("date"),
    }
    fields: Json = {
        key: list(dict.fromkeys([*kept.listed(key), *other.listed(key)]))
        for key in ("tags", "clusters", "except", "variants", "files", "commands")
        if other.listed(key)
    }
    fields |= {key: other.meta[key] for key in ("type", "promotion") if key in other.meta.keys() - kept.meta}
    if any(other.recall.values()):
        fields["recall"] = {
            key: [*own, *(one for one in other.recall[key] if one not in own)]
            for key, own in kept.recall.items()
        }
    return _with_evidence(kept, facts).changed(**fields)


def superseded(old: Lesson, new: Lesson) -> Lesson:
    if old.status == "superseded":
        return old
    return old.changed(
        _BANNER.format(new.stem) + old.document.body, status="superseded", superseded_by=new.id
    )


def reconciled(lessons: list[Lesson]) -> tuple[list[Lesson], list[tuple[Lesson, str]]]:
    """Merge the duplicates, and mark the older side of each contradiction.

    Returns the lessons that stay, and each one that was merged away with the id of its heir.
    """
    result: dict[int, Lesson] = dict(enumerate(lessons))
    gone: list[tuple[Lesson, str]] = []
    about: dict[object, list[int]] = defaultdict(list)
    for at in sorted(result, key=lambda at: _age(lessons[at])):
        subjects = _subjects(lessons[at]) if lessons[at].is_current else []
        for before in sorted({before for subject in subjects for before in about[subject]}):
            if before not in result or not result[before].is_current:
                continue
            older, newer = result[before], result[at]
            if _absorbs(older, newer):
                del result[before]
                result[at] = merged(older, newer)
                gone.append((newer, older.id))
            elif _absorbs(newer, older):
                del result[before]
                result[at] = merged(newer, older)
                gone.append((older, newer.id))
            elif _contradicts(older, newer):
                result[before] = superseded(older, newer)
        for subject in subjects:
            about[subject].append(at)
    return list(result.values()), gone


def _age(lesson: Lesson) -> tuple[str, str, int]:
    return (
        lesson.day("last_seen") or lesson.day("date"),
        lesson.day("created") or lesson.day("date"),
        lesson.number or 0,
    )


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


def _trap(lesson: Lesson) -> tuple[str, frozenset[str], str]:
    """The same keywords and the same message make the same trap."""
    tags = frozenset(map(_plain, lesson.listed("tags")))
    return lesson.type, tags, _plain(lesson.parts.get("problem") or lesson.title)


def _subjects(lesson: Lesson) -> list[object]:
    # A draft's sentences are stock ones, so only its clusters say what it is about.
    is_stock = lesson.is_untouched and lesson.parts.get("lesson") == builder.UNWRITTEN
    return [*lesson.listed("clusters"), *([] if is_stock else [_trap(lesson)])]


def _same_fix(one: Lesson, other: Lesson) -> bool:
    first, second = (_plain(lesson.parts.get("fix", "")) for lesson in (one, other))
    return fuzz.ratio(first, second) >= _SAME_WORDS and _NEGATIONS.findall(first) == _NEGATIONS.findall(
        second
    )


def _absorbs(kept: Lesson, other: Lesson) -> bool:
    """Whether `other` can go into `kept`. A person's lesson can only if none of its words would be lost."""
    if kept.status == "draft" and other.status != "draft":
        return False
    if other.is_untouched:
        return other.status == "draft" or _same_fix(kept, other)
    return _lines(other) <= _lines(kept)


def _lines(lesson: Lesson) -> set[str]:
    body = BACKTICK_LINE.sub("", lesson.document.body)
    return {_plain(line) for line in body.split("\n") if not line.startswith("# ")}


def _contradicts(older: Lesson, newer: Lesson) -> bool:
    """One trap and two fixes. Two edited lessons may share a cluster only because one began as a copy."""
    is_same_trap = _trap(older) == _trap(newer) or older.is_untouched or newer.is_untouched
    has_fixes = older.parts.get("fix") and newer.parts.get("fix")
    return bool(is_same_trap and has_fixes and newer.status == "active" and not _same_fix(older, newer))


def in_order(lessons: list[Lesson]) -> list[Lesson]:
    """By number; of two that a merge of branches left with one number, the earlier first."""
    return sorted(
        lessons, key=lambda one: (one.type, one.number is None, one.number, one.day("date"), one.stem)
    )


def renumbered(lessons: list[Lesson]) -> list[Lesson]:
    """Numbered from 1 with no gaps, each with its own id. Unnumbered names stay."""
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


def link_mender(moved: Mapping[tuple[str, str], str]) -> Callable[[str, str], str]:
    """Given each lesson's new stem by its type and old stem, a function that mends a text of some type."""
    by_slug: dict[str, set[str]] = defaultdict(set)
    exact = {(kind, composed(old)): new for (kind, old), new in moved.items()}
    anywhere = {old: new for (_, old), new in exact.items()}
    for (_, old), new in exact.items():
        by_slug[split_name(old)[1]].add(new)

    def mend(text: str, kind: str) -> str:
        def target(found: re.Match[str]) -> str:
            folder, slash, name = found[0].rpartition("/")
            stem = composed(name.removesuffix(".md"))
            number, slug = split_name(stem)
            new = exact.get((folder or kind, stem)) or anywhere.get(stem)
            # After a merge of branches, a link may carry a number that its lesson no longer has.
            if new is None and number is not None and len(by_slug.get(slug, ())) == 1:
                (new,) = by_slug[slug]
            if new is None or composed(new) == stem:
                return found[0]
            return f"{folder}{slash}{new}{'.md' if name.endswith('.md') else ''}"

        return re.sub(f"{LINK.pattern}|{_FILE_LINK.pattern}", target, text)

    return mend
