"""The review gate: who reviews, the score of each round, and what became of each issue."""

from __future__ import annotations

import json
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from pathfinder import store
from pathfinder.code_research.state import DOCUMENT, CodeSession
from pathfinder.code_research.workflow import cross_review, gate
from pathfinder.core import clock, files
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.store import Json, frontmatter

MOST_ROUNDS = 3
_REPORT = "research-review.json"
_SHORTEST_SCORED = 500
_SEVERITIES = ("critical", "major", "minor")
_CHECKLISTS = (
    ("the architecture is fully analysed", "the patterns are identified", "no risk is missing"),
    (
        "each choice of stack compares alternatives and gives URLs",
        "the conventions are complete",
        "the data model fits the task",
    ),
)


def checklist(session: CodeSession) -> tuple[str, ...]:
    return _CHECKLISTS[session.is_zero_base]


def plan(session: CodeSession) -> Json:
    """The reviews to run. Other models are only named here: running one is a call of its own."""
    wanted = cross_review.are_wanted(session)
    present = list(cross_review.installed(session.project)) if wanted else []
    reviewers = [_reviewer(session, "independent", "opus")]
    if present and len(session.read_text(DOCUMENT) or "") >= _SHORTEST_SCORED:
        reviewers.append(_reviewer(session, "structural", "haiku"))
    planned = {"checklist": checklist(session), "reviewers": reviewers, "cross_model": present}
    absent = "cross_model is on, but neither codex nor gemini is installed."
    return planned | ({"note": absent} if wanted and not present else {})


def verdict(score: float | None) -> str:
    if score is None:
        return "unscored"
    return "pass" if score >= 7 else "warn" if score >= 5 else "fail"


def record_round(session: CodeSession, reviews: Sequence[Json]) -> tuple[CodeSession, Json]:
    """Save a round with a snapshot. If the last fixes lowered the score, the snapshot before them returns."""
    gate.require_checked(session)
    last = _open_round(session)
    if last.get("round", 0) >= MOST_ROUNDS:
        raise Refusal(f"{MOST_ROUNDS} rounds are the most. Send `judgments`, and let the user decide.")
    if all(review["reviewer"] == "self" for review in reviews):
        raise Refusal(
            "reviews: the independent reviewer is missing. Run it; if it fails, send it with `failed`."
        )
    this = _round(reviews) | {"round": last.get("round", 0) + 1}
    number, raw = session.next_version_number(), session.read_bytes(DOCUMENT) or b""
    this["snapshot"] = f"research.v{number}.md"
    before = session.read_bytes(last["snapshot"]) if last else None
    fell = bool(
        before
        and before != raw
        and None not in (this["score"], last["score"])
        and this["score"] < last["score"]
    )
    shown = last | {"round": this["round"]} if fell else this
    with store.transaction(session.work_dir) as save:
        save.write(this["snapshot"], raw)
        if fell and before:
            save.write(DOCUMENT, before)
        _write_report(save, shown)
    session = session.update(
        iteration_count=number, review_state="in_progress", research_review_round=this["round"]
    )
    result = {**shown, "verdict": verdict(shown["score"]), "rounds_left": MOST_ROUNDS - this["round"]}
    if fell:
        result["reverted"] = (
            f"The fixes lowered the score to {this['score']}; that text is in {this['snapshot']}."
        )
    return session, result


def close(session: CodeSession, judgments: Sequence[Json]) -> Json:
    gate.require_checked(session)
    last = _open_round(session)
    if not last:
        raise Refusal("There is no open review. Send `reviews` first.")
    issues = {issue["id"]: issue for issue in last["issues"]}
    judged = {each["id"]: _cleaned(each) for each in judgments}
    problems = [f'judgments: there is no issue "{name}".' for name in judged if name not in issues]
    problems += [
        f"judgments: {name} is critical and needs one."
        for name, issue in issues.items()
        if issue["severity"] == "critical" and name not in judged
    ]
    if problems:
        raise Refusal(*problems)
    own = sum(issue["reviewer"] == "self" for issue in issues.values())
    phase = {
        "reviewed": True,
        "reviewers": last["reviewers"],
        "self_issues": own,
        "external_issues": len(issues) - own,
        "resolved": sum(each["judgment"] == "fixed" for each in judged.values()),
    }
    results = {
        "score": last["score"],
        "iterations": last["round"],
        "judgments": list(judged.values()),
        "judgments_timestamp": clock.now(),
    }
    with store.transaction(session.work_dir) as save:
        _write_report(
            save, last | {"issues": [issue | judged.get(name, {}) for name, issue in issues.items()]}
        )
    session.update(
        review_state="completed",
        research_review_round=0,
        phase_review=session.mapping("phase_review") | {"research": phase},
        review_results=session.mapping("review_results") | {"research": results},
    )
    return {"review_state": "completed", "next": "Ask the user to approve, and send the answer to code_gate."}


def _reviewer(session: CodeSession, role: str, model: str) -> Json:
    prompt = (
        f"role={role}; document={session.document}; source={session.source_root()}; "
        f"checklist={', '.join(checklist(session))}"
    )
    call = {"subagent_type": "pathfinder:research-reviewer", "model": model, "description": f"Review: {role}"}
    return {"reviewer": role, "agent": call | {"prompt": prompt}}


def _round(reviews: Sequence[Json]) -> Json:
    """The author's own scores don't count."""
    answered = [review for review in reviews if not review.get("failed")]
    scores = [
        fmean(each["scores"].values()) for each in answered if "scores" in each and each["reviewer"] != "self"
    ]
    raised = [
        _cleaned(issue) | {"reviewer": each["reviewer"]}
        for each in answered
        for issue in each.get("issues", ())
    ]
    raised.sort(key=lambda issue: _SEVERITIES.index(issue["severity"]))
    return {
        "score": round(fmean(scores), 1) if scores else None,
        "reviewers": [review["reviewer"] for review in answered],
        "left_out": {
            review["reviewer"]: redact(review["failed"]) for review in reviews if review.get("failed")
        },
        "issues": [issue | {"id": f"I{number}"} for number, issue in enumerate(raised, 1)],
    }


def _cleaned(fields: Json) -> Json:
    return {key: redact(value) for key, value in fields.items()}


def _open_round(session: CodeSession) -> Json:
    if not session.meta.get("research_review_round"):
        return {}
    where = session.relative_path(session.work_dir / _REPORT)
    report: Any = files.parse_json(session.read_text(_REPORT) or "{}", where)
    frontmatter.check(report, where, "research-review")
    return dict(report)


def _write_report(save: store.Save, round_: Json) -> None:
    save.write(_REPORT, json.dumps(round_, ensure_ascii=False, indent=1) + "\n")
    save.write(
        "research-review.md",
        store.render("code_research/review.md.j2", verdict=verdict(round_["score"]), **round_),
    )
