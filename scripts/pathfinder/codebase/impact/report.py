"""Weighing the clues about a change, and choosing what is worth saying."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase.impact.chance import LIKELY, fitted_chances, least_chance
from pathfinder.codebase.impact.change import find_base, read_change
from pathfinder.codebase.impact.clue import BROKEN
from pathfinder.codebase.impact.signals import Candidate, find_candidates
from pathfinder.codebase.parse_cache import Progress
from pathfinder.codebase.project import Project
from pathfinder.codebase.roles import role_of
from pathfinder.languages.manifests import Table

# The order in which reasons are told. A sufficient one is told alone, and a weak one lists nothing.
_SUFFICIENT_REASONS = (BROKEN, "lock_file", "possible_user", "affected_user")
_GOOD_REASONS = (
    *_SUFFICIENT_REASONS,
    *("its_test", "tested", "leftover_word", "co_change", "tests_definition", "leftover_phrase", "namesake"),
)
_WEAK_REASONS = ("user", "shared_word", "named", "similar_text")
_REASONS_TOLD = 2

# A file with one of these signals is listed whatever its chance.
_ALWAYS_LISTED = (BROKEN, "lock_file", "possible_user", "habit")
_UNTOUCHED_TEST = frozenset({"its_test", "first_test"})
# The best few files are listed if together they reach the first chance, and of them those with the second.
_WORTH_SAYING = 0.14
_WORTH_LISTING = 0.02
_BEST_FEW = 5


class Missing(NamedTuple):
    """A file that the change leaves untouched, and why it may have to change.

    A path that ends with a slash stands for a new file in that folder.
    """

    path: str
    why: str
    likely: bool


@dataclass(frozen=True)
class Impact:
    """What a change probably still has to touch, likeliest first.

    `base` is the commit that the change starts from, if there is one. `broken` are the missing files that no
    longer build or run. `research` names the one whose Key Files were used.
    """

    base: str | None
    changed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    missing: list[Missing] = field(default_factory=list)
    broken: frozenset[str] = frozenset()
    left_out: list[str] = field(default_factory=list)
    research: str | None = None

    def as_json(self, limit: int) -> Table:
        """Return the result with at most `limit` files, and say how many more there are."""
        left_out = list(self.left_out)
        if len(self.missing) > limit:
            left_out.append(f"Only the first {limit:,} of {len(self.missing):,} missing files are listed.")
        return {
            "base": self.base,
            "changed": len(self.changed),
            "research": self.research,
            "missing": [each._asdict() for each in self.missing[:limit]],
            "left_out": left_out,
        }


def assess(root: Path, base: str | None = None, progress: Progress | None = None) -> Impact:
    """Assess the uncommitted change or, with `base`, everything since HEAD's branch left that commit."""
    project = Project(root, progress)
    commit = find_base(project, base)
    if commit is None:
        reason = (
            "Not checked: git has no commit of this folder to compare it with. Commit it before a change."
        )
        return Impact(None, left_out=[reason])
    change = read_change(project, commit)
    left_out = list(change.left_out)
    candidates = [] if change.is_cosmetic else find_candidates(project, change, left_out, progress)
    broken = frozenset(each.path for each in candidates if BROKEN in each.signals)
    return Impact(commit, change.paths, sorted(change.added), _choose(candidates), broken, left_out)


def _choose(candidates: list[Candidate]) -> list[Missing]:
    """Keep every file that a rule asks for, and the best few if there is good reason to think one missing."""
    fitted = fitted_chances(candidates)
    chances = {each.path: max(fitted[each.path], least_chance(each)) for each in candidates}
    ranked = sorted(candidates, key=lambda each: (BROKEN not in each.signals, -chances[each.path], each.path))
    best = ranked[:_BEST_FEW]
    listed = {each.path for each in ranked if not each.signals.keys().isdisjoint(_ALWAYS_LISTED)}
    listed.update(each.path for each in best if _is_affected(each))
    # Broken files take nearly all of the chance, and would crowd out the test of the code that broke them.
    if any(BROKEN in each.signals for each in best):
        listed.update(each.path for each in ranked if each.signals.keys() >= _UNTOUCHED_TEST)
    # The users of a new type stand equal, so naming only some would clear the others.
    retyped = {each.path for each in ranked if _uses_a_new_type(each)}
    if retyped & listed:
        listed |= retyped
    plausible = [each for each in best if chances[each.path] >= _WORTH_LISTING and not _is_coincidence(each)]
    has_good_reason = any(not each.reasons.keys().isdisjoint(_GOOD_REASONS) for each in plausible)
    if has_good_reason and sum(fitted[each.path] for each in best) >= _WORTH_SAYING:
        listed.update(each.path for each in plausible)
    chosen = [each for each in ranked if each.path in listed]
    return [Missing(each.path, _explain(each), chances[each.path] >= LIKELY) for each in chosen]


def _is_affected(candidate: Candidate) -> bool:
    """Tell whether a file uses a changed signature, or is the test of new code that has no test yet."""
    signals = candidate.signals
    lacks_test = signals.keys() >= _UNTOUCHED_TEST and signals["new_definition"] > 0
    return lacks_test or "affected_user" in signals


def _uses_a_new_type(candidate: Candidate) -> bool:
    """Tell whether a file that is no test uses a signature whose types changed."""
    return "affected_user" in candidate.signals and role_of(candidate.path) != "test"


def _is_coincidence(candidate: Candidate) -> bool:
    """Tell whether only shared words speak for a file of a young project, where every word looks rare."""
    has_reason = not candidate.reasons.keys().isdisjoint((*_GOOD_REASONS, "user"))
    return bool(candidate.signals.get("young_project")) and not has_reason


def _explain(candidate: Candidate) -> str:
    for name in _SUFFICIENT_REASONS:
        if name in candidate.reasons:
            return candidate.reasons[name]
    reasons = [candidate.reasons[name] for name in _GOOD_REASONS + _WEAK_REASONS if name in candidate.reasons]
    return "; ".join(reasons[:_REASONS_TOLD])
