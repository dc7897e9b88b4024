"""Carry out what a model decided about clusters and lessons, unsaved, and list every problem at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from pathfinder.core.errors import Refusal
from pathfinder.memory.distillation import ownership, scan
from pathfinder.memory.grouping.cluster import Cluster
from pathfinder.memory.lessons import builder, lesson_store, rebuild
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.store import Json

_NOT_LITERAL = set("*?|()[]{}^$\\<>;&\"'`")


@dataclass(frozen=True)
class Decisions:
    """The lists of the `memory_write` tool."""

    lessons: Sequence[Json] = ()
    reject: Sequence[Json] = ()
    merge: Sequence[Json] = ()
    supersede: Sequence[Json] = ()


class Desk:
    """The lessons while they are being worked on."""

    def __init__(self, before: lesson_store.Shelf, found: scan.Scan, now: str) -> None:
        self.lessons = list(before.lessons)
        # Each lesson that went into another, with that one's id.
        self.gone: list[tuple[Lesson, str]] = []
        self.rejections: list[Json] = []
        self._clusters = {cluster.id: cluster for cluster in found.clusters}
        self._beside = ownership.beside_pools(found.clusters)
        self._rejected = set(found.rejected)
        self._highest = dict(before.highest)
        self._now = now
        self._problems: list[str] = []

    def decide(self, decisions: Decisions) -> None:
        steps = {
            "lessons": self._write,
            "reject": self._reject,
            "merge": self._merge,
            "supersede": self._supersede,
        }
        for name, carry_out in steps.items():
            for at, decision in enumerate(getattr(decisions, name)):
                with self._noting(f"{name}[{at}]"):
                    carry_out(decision)
        if self._problems:
            raise Refusal(*self._problems, "Nothing was saved. Fix these and send the whole call again.")

    def draft_the_rest(self) -> None:
        clusters = list(self._clusters.values())
        owned = ownership.owners(self.lessons, clusters)
        for cluster in clusters:
            if cluster.id not in owned and cluster.id not in self._rejected:
                self._add(
                    builder.draft(cluster, self._now).changed(**ownership.reach([cluster], self._beside))
                )

    @contextmanager
    def _noting(self, where: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self._problems += [f"{where}: {problem}" for problem in refusal.problems]

    def _write(self, given: Json) -> None:
        problems = [
            f'the trigger "{trigger}" must be literal words, a program first, like "git push --force"'
            for trigger in given.get("triggers", ())
            if _NOT_LITERAL & set(trigger) or not trigger.split() or trigger.lstrip().startswith("-")
        ]
        problems += [self._unknown(name) for name in given["clusters"] if name not in self._clusters]
        if problems:
            raise Refusal(*problems)
        clusters = [self._clusters[name] for name in dict.fromkeys(given["clusters"])]
        said = {
            key: given[key]
            for key in ("title", "problem", "fix", "lesson", "type", "promotion")
            if key in given
        }
        words = builder.Words(**said, tags=tuple(given["tags"]), triggers=tuple(given.get("triggers", ())))
        new = builder.write(clusters, words, self._now).changed(**ownership.reach(clusters, self._beside))
        owners = self._owners(clusters)
        if any(owner.parts == new.parts or owner.id == new.id for owner in owners):
            return  # the same call, sent again
        outdated = [lesson_store.find(self.lessons, name) for name in given.get("supersedes", ())]
        drafts = [owner for owner in owners if owner.status == "draft" and owner.is_untouched]
        for owner in owners:
            if owner.is_current and owner not in drafts and owner not in outdated:
                raise Refusal(
                    f'lesson {owner.id} "{owner.title}" already covers one of these clusters. '
                    "Leave that cluster out, or name the lesson in `supersedes` if it is wrong."
                )
        new = self._add(new, drafts)
        for old in outdated:
            if old not in drafts:
                self._swap(old, rebuild.superseded(old, new))

    def _add(self, lesson: Lesson, drafts: Sequence[Lesson] = ()) -> Lesson:
        """Number a new lesson. It takes the place and the id of the first draft that it replaces."""
        heir_to = next((one for one in drafts if one.type == lesson.type and one.number), None)
        if heir_to:
            lesson = replace(lesson.changed(id=heir_to.id), stem=f"{heir_to.number:03}-{lesson.stem}")
        else:
            self._highest[lesson.type] += 1
            lesson = replace(lesson, stem=f"{self._highest[lesson.type]:03}-{lesson.stem}")
        for draft in drafts:
            self.lessons.remove(draft)
            self.gone.append((draft, lesson.id))
        self.lessons.append(lesson)
        return lesson

    def _reject(self, given: Json) -> None:
        name = given["cluster"]
        if name in self._rejected:
            return
        if name not in self._clusters:
            raise Refusal(self._unknown(name))
        cluster = self._clusters[name]
        for owner in self._owners([cluster]):
            if owner.status == "active":
                raise Refusal(
                    f"cluster {name} has the lesson {owner.id}. Write a cluster or reject it, not both."
                )
            if owner.status == "draft" and owner.is_untouched:
                self._swap(owner, owner.changed(status="retired"))
        self._rejected.add(name)
        self.rejections.append(
            {
                "cluster": name,
                "about": cluster.name,
                "reason": given["reason"],
                **ownership.reach([cluster], self._beside),
            }
        )

    def _merge(self, given: Json) -> None:
        kept, other = self._pair(given["into"], given["lesson"])
        if not other.is_untouched:
            raise Refusal(
                f"a person wrote or edited {other.id}, so it stays. Merge the other lesson into it."
            )
        self.lessons.remove(other)
        self._swap(kept, rebuild.merged(kept, other))
        self.gone.append((other, kept.id))

    def _supersede(self, given: Json) -> None:
        new, old = self._pair(given["by"], given["lesson"])
        self._swap(old, rebuild.superseded(old, new))

    def _pair(self, standing: str, yielding: str) -> tuple[Lesson, Lesson]:
        first, second = lesson_store.find(self.lessons, standing), lesson_store.find(self.lessons, yielding)
        if first is second or first.status != "active":
            raise Refusal(f"{standing} must be another lesson, and an active one.")
        return first, second

    def _owners(self, clusters: list[Cluster]) -> list[Lesson]:
        """A pool's draft is left out for one of its subjects: it has the other subjects to stand for."""
        worded = [lesson for lesson in self.lessons if lesson.status != "draft"]
        found = ownership.owners(worded, clusters) | ownership.owners(
            self.lessons, clusters, through_pools=False
        )
        return list({id(one): one for one in found.values()}.values())

    def _swap(self, old: Lesson, new: Lesson) -> None:
        self.lessons = [new if lesson is old else lesson for lesson in self.lessons]

    def _unknown(self, name: str) -> str:
        if name in self._rejected:
            return f"cluster {name} was rejected. Remove its line from {ownership.REJECTED} to bring it back."
        return f'no cluster "{name}". Use ids from `memory_scan`, with the same type, since and min_cluster.'
