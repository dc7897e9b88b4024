"""The review gate: who reviews, the score of each round, and what became of each issue."""

from __future__ import annotations

import json
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from pathfinder import store
from pathfinder.code_research.session import DOCUMENT, CodeSession
from pathfinder.code_research.workflow import cross_review, gate
from pathfinder.core import clock, files
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.store import Json, frontmatter

MOST_ROUNDS = 3
_REPORT = "research-review.json"
_SHORTEST_SCORED = 500
_SEVERITIES = ("critical", "major", "minor")
_CHECKLIST = ("the architecture is fully analysed", "the patterns are identified", "no risk is missing")
_ZERO_BASE_CHECKLIST = (
    "each choice of stack compares alternatives and gives URLs",
    "the conventions are complete",
    "the data model fits the task",
)


def checklist(session: CodeSession) -> tuple[str, ...]:
    """Return the points that a reviewer is asked to judge."""
    return _ZERO_BASE_CHECKLIST if session.is_zero_base else _CHECKLIST


def plan(session: CodeSession) -> Json:
    """List the reviewers to start. Other vendors' models are only named: running one is a separate call."""
    wanted = cross_review.are_wanted(session)
    present = list(cross_review.installed(session.project)) if wanted else []
    reviewers = [_reviewer(session, "independent", "opus")]
    if present and len(session.read_text(DOCUMENT) or "") >= _SHORTEST_SCORED:
        reviewers.append(_reviewer(session, "structural", "haiku"))
    planned: Json = {"checklist": checklist(session), "reviewers": reviewers, "cross_model": present}
    if wanted and not present:
        planned["note"] = "cross_model is on, but neither codex nor gemini is installed."
    return planned


def review_grade(score: float | None) -> str:
    """Turn a mean score out of 10 into "pass", "warn" or "fail", or "unscored" if there is none."""
    if score is None:
        return "unscored"
    if score >= 7:
        return "pass"
    if score >= 5:
        return "warn"
    return "fail"


def record_round(session: CodeSession, reviews: Sequence[Json]) -> tuple[CodeSession, Json]:
    """Save a round of reviews with a snapshot of the document, and return its score and issues.

    If the fixes since the last round lowered the score, the document goes back to that round's snapshot.
    """
    gate.require_checked(session)
    last = _load_open_round(session)
    if last.get("round", 0) >= MOST_ROUNDS:
        raise Refusal(f"{MOST_ROUNDS} rounds are the most. Send `judgments`, and let the user decide.")
    if all(review["reviewer"] == "self" for review in reviews):
        raise Refusal(
            "reviews: the independent reviewer is missing. Run it; if it fails, send it with `failed`."
        )
    current = _summarize_reviews(reviews) | {"round": last.get("round", 0) + 1}
    number, raw = session.next_version_number(), session.read_bytes(DOCUMENT) or b""
    current["snapshot"] = f"research.v{number}.md"
    before = session.read_bytes(last["snapshot"]) if last else None
    score_fell = bool(
        before
        and before != raw
        and None not in (current["score"], last["score"])
        and current["score"] < last["score"]
    )
    shown = last | {"round": current["round"]} if score_fell else current
    with store.transaction(session.work_dir) as save:
        save.write(current["snapshot"], raw)
        if score_fell and before:
            save.write(DOCUMENT, before)
        _write_report(save, shown)
    session = session.update(
        iteration_count=number, review_state="in_progress", research_review_round=current["round"]
    )
    result = {**shown, "verdict": review_grade(shown["score"]), "rounds_left": MOST_ROUNDS - current["round"]}
    if score_fell:
        result["reverted"] = (
            f"The fixes lowered the score to {current['score']}; that text is in {current['snapshot']}."
        )
    return session, result


def close(session: CodeSession, judgments: Sequence[Json]) -> Json:
    """Close the review with a judgment of its issues. Every critical issue needs one."""
    gate.require_checked(session)
    last = _load_open_round(session)
    if not last:
        raise Refusal("There is no open review. Send `reviews` first.")
    issues = {issue["id"]: issue for issue in last["issues"]}
    judged = {each["id"]: _redacted(each) for each in judgments}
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


def _summarize_reviews(reviews: Sequence[Json]) -> Json:
    """Average the reviewers' scores, without the author's own, and number their issues by severity."""
    answered = [review for review in reviews if not review.get("failed")]
    scores = [
        fmean(each["scores"].values()) for each in answered if "scores" in each and each["reviewer"] != "self"
    ]
    raised = [
        _redacted(issue) | {"reviewer": each["reviewer"]}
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


def _redacted(fields: Json) -> Json:
    return {key: redact(value) for key, value in fields.items()}


def _load_open_round(session: CodeSession) -> Json:
    """Load the report of the round that is open. It is empty if none is."""
    if not session.has_open_review_round:
        return {}
    where = session.relative_path(session.work_dir / _REPORT)
    report: Any = files.parse_json(session.read_text(_REPORT) or "{}", where)
    frontmatter.check(report, where, "research-review")
    return dict(report)


def _write_report(save: store.Save, round_: Json) -> None:
    save.write(_REPORT, json.dumps(round_, ensure_ascii=False, indent=1) + "\n")
    save.write(
        "research-review.md",
        store.render("code_research/review.md.j2", verdict=review_grade(round_["score"]), **round_),
    )
