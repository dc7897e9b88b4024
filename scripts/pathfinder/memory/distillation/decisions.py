"""Carry out what a model decided about clusters and lessons, unsaved, and list every problem at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from pathfinder.core.errors import Refusal
from pathfinder.memory.distillation import offers, ownership, rule_requests, scan
from pathfinder.memory.grouping.cluster import Cluster
from pathfinder.memory.instructions.sayings import Saying
from pathfinder.memory.lessons import builder, lesson_store, rebuild, rules
from pathfinder.memory.lessons.lesson import Lesson, digest
from pathfinder.store import Json


@dataclass(frozen=True)
class Decisions:
    """The lists of the `memory_write` tool."""

    lessons: Sequence[Json] = ()
    rules: Sequence[Json] = ()
    reject: Sequence[Json] = ()
    merge: Sequence[Json] = ()
    supersede: Sequence[Json] = ()


class LessonEditor:
    """Applies decisions to a copy of the lessons in memory. Nothing is saved here."""

    def __init__(self, before: lesson_store.LessonStore, scanned: scan.Scan, now: str) -> None:
        self.lessons = list(before.lessons)
        # Each lesson that went into another, with that one's id.
        self.merged_away: list[tuple[Lesson, str]] = []
        self.rejections: list[Json] = []
        self._clusters = {cluster.id: cluster for cluster in scanned.clusters}
        self._siblings = ownership.sibling_clusters(scanned.clusters)
        self._rejected = set(scanned.rejected)
        self._highest = dict(before.highest)
        self._now = now
        self._scanned = scanned
        self._problems: list[str] = []

    def decide(self, decisions: Decisions) -> None:
        """Carry out every decision, and then refuse with all the problems that were met, if any."""
        steps = {
            "lessons": self._write,
            "rules": self._write_rule,
            "reject": self._reject,
            "merge": self._merge,
            "supersede": self._supersede,
        }
        for name, carry_out in steps.items():
            for index, decision in enumerate(getattr(decisions, name)):
                with self._collecting_problems(f"{name}[{index}]"):
                    carry_out(decision)
        if self._problems:
            raise Refusal(*self._problems, "Nothing was saved. Fix these and send the whole call again.")

    def draft_remaining_clusters(self) -> None:
        """Add a draft for each cluster that has no lesson and was not rejected."""
        clusters = list(self._clusters.values())
        owned = ownership.owners(self.lessons, clusters)
        for cluster in clusters:
            if cluster.id not in owned and cluster.id not in self._rejected:
                self._add(
                    builder.build_draft(cluster, self._now).changed(
                        **ownership.scope_fields([cluster], self._siblings)
                    )
                )

    def _write_rule(self, request: Json) -> None:
        """Add a rule unless it is there already, and supersede the earlier ones that say the opposite."""
        sayings = self._sayings if "instructions" in request else {}
        new = rule_requests.lesson_for(request, sayings, self._now)
        active = [lesson for lesson in self.lessons if lesson.is_rule and lesson.status == "active"]
        outdated = [lesson_store.find(self.lessons, name) for name in request.get("supersedes", ())]
        same = [rule for rule in active if rules.rule_of(rule).casefold() == rules.rule_of(new).casefold()]
        for rule in active:
            if rule in outdated or rule in same or not rules.is_contrary(rule, rules.stances_of(new)[0]):
                continue
            if rules.have_separate_paths(rule, new):
                continue
            if rules.given_at(rule) > rules.given_at(new):
                raise Refusal(
                    f'the user has since said the opposite, in {rule.id} "{rule.title}". Leave it out.'
                )
            outdated.append(rule)
        unchanged = next((rule for rule in same if rule.recall == new.recall), None)
        new = unchanged or self._add(new)
        for old in [*outdated, *same]:
            if old is not new:
                self._replace(old, rebuild.supersede(old, new))

    @cached_property
    def _sayings(self) -> dict[str, list[Saying]]:
        return offers.sayings_by_id(self._scanned.said)

    @contextmanager
    def _collecting_problems(self, where: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self._problems += [f"{where}: {problem}" for problem in refusal.problems]

    def _write(self, request: Json) -> None:
        """Add the lesson that the model wrote, in place of the unedited drafts of its clusters."""
        problems = rule_requests.trigger_problems(request.get("triggers", []))
        problems += [
            self._unknown_cluster_problem(name) for name in request["clusters"] if name not in self._clusters
        ]
        if problems:
            raise Refusal(*problems)
        clusters = [self._clusters[name] for name in dict.fromkeys(request["clusters"])]
        fields = {
            key: request[key]
            for key in ("title", "problem", "fix", "lesson", "type", "promotion", "any_subject")
            if key in request
        }
        text = builder.LessonText(
            **fields, tags=tuple(request["tags"]), triggers=tuple(request.get("triggers", ()))
        )
        new = builder.build_lesson(clusters, text, self._now).changed(
            **ownership.scope_fields(clusters, self._siblings)
        )
        owners = self._owners(clusters)
        if any(owner.parts == new.parts or owner.id == new.id for owner in owners):
            return  # the same call, sent again
        outdated = [lesson_store.find(self.lessons, name) for name in request.get("supersedes", ())]
        drafts = [owner for owner in owners if owner.status == "draft" and owner.is_unedited]
        for owner in owners:
            if owner.is_current and owner not in drafts and owner not in outdated:
                raise Refusal(
                    f'lesson {owner.id} "{owner.title}" already covers one of these clusters. '
                    "Leave that cluster out, or name the lesson in `supersedes` if it is wrong."
                )
        new = self._add(new, drafts)
        for old in outdated:
            if old not in drafts:
                self._replace(old, rebuild.supersede(old, new))

    def _add(self, lesson: Lesson, drafts: Sequence[Lesson] = ()) -> Lesson:
        """Number a new lesson. It takes the place and the id of the first draft that it replaces."""
        replaced = next((one for one in drafts if one.type == lesson.type and one.number), None)
        if replaced:
            lesson = replace(lesson.changed(id=replaced.id), stem=f"{replaced.number:03}-{lesson.stem}")
        else:
            self._highest[lesson.type] += 1
            if any(other.id == lesson.id for other in self.lessons):  # a rule that the user returned to
                lesson = lesson.changed(id=f"l_{digest(lesson.id, self._highest[lesson.type])}")
            lesson = replace(lesson, stem=f"{self._highest[lesson.type]:03}-{lesson.stem}")
        for draft in drafts:
            self.lessons.remove(draft)
            self.merged_away.append((draft, lesson.id))
        self.lessons.append(lesson)
        return lesson

    def _reject(self, request: Json) -> None:
        """Record a cluster's rejection, and retire its unedited draft."""
        name = request["cluster"]
        if name in self._rejected:
            return
        if name not in self._clusters:
            self._reject_instruction(name, request["reason"])
            return
        cluster = self._clusters[name]
        for owner in self._owners([cluster]):
            if owner.status == "active":
                raise Refusal(
                    f"cluster {name} has the lesson {owner.id}. Write a cluster or reject it, not both."
                )
            if owner.status == "draft" and owner.is_unedited:
                self._replace(owner, owner.changed(status="retired"))
        self._rejected.add(name)
        self.rejections.append(
            {
                "cluster": name,
                "about": cluster.name,
                "reason": request["reason"],
                **ownership.scope_fields([cluster], self._siblings),
            }
        )

    def _reject_instruction(self, name: str, reason: str) -> None:
        """Record an instruction's rejection by ids alone: its words must not be committed."""
        if name not in self._sayings:
            raise Refusal(self._unknown_cluster_problem(name))
        wordings = sorted({saying.id for saying in self._sayings[name]} - {name})
        self._rejected |= {name, *wordings}
        self.rejections.append(
            {"cluster": name, "about": "an instruction", "reason": reason, "variants": wordings}
        )

    def _merge(self, request: Json) -> None:
        kept, other = self._find_pair(request["into"], request["lesson"])
        if not other.is_unedited:
            raise Refusal(
                f"a person wrote or edited {other.id}, so it stays. Merge the other lesson into it."
            )
        self.lessons.remove(other)
        self._replace(kept, rebuild.merge(kept, other))
        self.merged_away.append((other, kept.id))

    def _supersede(self, request: Json) -> None:
        new, old = self._find_pair(request["by"], request["lesson"])
        self._replace(old, rebuild.supersede(old, new))

    def _find_pair(self, surviving_name: str, other_name: str) -> tuple[Lesson, Lesson]:
        """Find two lessons by name, and refuse unless they differ and the first is active."""
        first, second = (
            lesson_store.find(self.lessons, surviving_name),
            lesson_store.find(self.lessons, other_name),
        )
        if first is second or first.status != "active":
            raise Refusal(f"{surviving_name} must be another lesson, and an active one.")
        return first, second

    def _owners(self, clusters: list[Cluster]) -> list[Lesson]:
        """Return the lessons that cover these clusters.

        The draft of a pooled cluster doesn't cover a single subject, because the other subjects still need
        it.
        """
        finished = [lesson for lesson in self.lessons if lesson.status != "draft"]
        owned = ownership.owners(finished, clusters) | ownership.owners(
            self.lessons, clusters, through_pools=False
        )
        return list({id(lesson): lesson for lesson in owned.values()}.values())

    def _replace(self, old: Lesson, new: Lesson) -> None:
        self.lessons = [new if lesson is old else lesson for lesson in self.lessons]

    def _unknown_cluster_problem(self, name: str) -> str:
        if name in self._rejected:
            return f"cluster {name} was rejected. Remove its line from {ownership.REJECTED} to bring it back."
        return f'no cluster "{name}". Use ids from `memory_scan`, with the same type, since and min_cluster.'
