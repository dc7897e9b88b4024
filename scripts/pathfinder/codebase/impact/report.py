"""Weighing the clues about a change, and choosing what is worth saying."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase.impact.change import find_base, read_change
from pathfinder.codebase.impact.clue import BROKEN
from pathfinder.codebase.impact.signals import Candidate, find_candidates
from pathfinder.codebase.parse_cache import Progress
from pathfinder.codebase.project import Project
from pathfinder.languages.manifests import Table

# A logistic regression, fitted on the repositories that the benchmark sets aside for tuning, and rounded.
_BIAS = -7.5
_WEIGHTS = {
    # What the code shows.
    BROKEN: 2.2,
    "possible_user": 2.2,
    "affected_user": 0.5,
    "user": 0.2,
    "its_test": 1.6,
    "tested": 0.9,
    "namesake": 0.4,
    "importer": 0.05,
    "imported": 0.05,
    "same_folder": 1.5,
    # What the words of the change show.
    "copied_line": 1.2,
    "leftover_word": 0.9,
    "shared_word": 0.9,
    "mention": 0.1,
    "definition": 0.1,
    "similar_rank": 1.3,
    "similar_text": 1.0,
    # What history shows.
    "co_change": 3.2,
    "similar_change": 3.4,
    "busy": 0.6,
    # What kind of file it is, and what the change lacks.
    "is_source": -0.5,
    "is_test": -0.9,
    "is_folder": -2.4,
    "first_source": 1.5,
    "first_test": 0.6,
    "first_docs": 0.9,
    "untested_lines": 1.0,
    "unwritten_definition": 1.1,
    "change_size": -0.45,
}
# The order in which reasons are told. A sufficient one is told alone, and a weak one lists nothing.
_SUFFICIENT_REASONS = (BROKEN, "possible_user", "affected_user")
_GOOD_REASONS = (
    *_SUFFICIENT_REASONS,
    *("its_test", "tested", "co_change", "leftover_word", "copied_line", "namesake", "definition"),
)
_WEAK_REASONS = ("user", "mention", "shared_word", "importer", "imported", "similar_rank")
_REASONS_TOLD = 2

# A file is "likely" from this chance on. The others are listed only if the best few together reach the
# second figure.
_LIKELY = 0.3
_WORTH_SAYING = 0.075
_WORTH_LISTING = 0.004
_BEST_FEW = 5
_USUAL_FOLDER = 0.7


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
    """Keep the best few files and every one that a rule asks for, or none if there is no good reason."""
    chances = {each.path: max(_chance(each), _least_chance(each)) for each in candidates}
    ranked = sorted(candidates, key=lambda each: (BROKEN not in each.signals, -chances[each.path], each.path))
    best = [each for each in ranked[:_BEST_FEW] if chances[each.path] >= _WORTH_LISTING]
    has_good_reason = any(not each.reasons.keys().isdisjoint(_GOOD_REASONS) for each in best)
    if not has_good_reason or sum(chances[each.path] for each in best) < _WORTH_SAYING:
        return []
    chosen = best + [each for each in ranked[_BEST_FEW:] if chances[each.path] >= _WORTH_SAYING]
    return [Missing(each.path, _explain(each), chances[each.path] >= _LIKELY) for each in chosen]


def _chance(candidate: Candidate) -> float:
    score = _BIAS + sum(weight * candidate.signals.get(name, 0) for name, weight in _WEIGHTS.items())
    return 1 / (1 + math.exp(-score))


def _least_chance(candidate: Candidate) -> float:
    """Return the chance that a rule gives a file. Rules cover what is too rare in commits to be fitted."""
    signals = candidate.signals
    if BROKEN in signals:
        return 0.9
    if "is_folder" in signals and signals.get("co_change", 0) >= _USUAL_FOLDER:
        return _LIKELY
    if signals.keys() & {"affected_user", "possible_user"}:
        return _WORTH_SAYING
    if signals.keys() >= {"its_test", "first_test", "new_definition"}:
        return _WORTH_SAYING
    return 0.0


def _explain(candidate: Candidate) -> str:
    for name in _SUFFICIENT_REASONS:
        if name in candidate.reasons:
            return candidate.reasons[name]
    reasons = [candidate.reasons[name] for name in _GOOD_REASONS + _WEAK_REASONS if name in candidate.reasons]
    return "; ".join(reasons[:_REASONS_TOLD])
