"""What the user is told after each step, and when a follow-up question has been answered."""

from pathfinder.core.strings import clip
from pathfinder.research.answer import marks, sentences
from pathfinder.research.cycle import stages
from pathfinder.research.cycle.steps import Action, Step
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.report import summary, view, write
from pathfinder.store import Json
from pathfinder.text.labels import labels
from pathfinder.text.truncate import shorten

_MAX_OUTLINE_BYTES = 12_000


def progress_after_step(ledger: Ledger, step: Step) -> str:
    """Return one line on what a recorded step did. A session with no depth gets its whole status block."""
    label = labels(ledger.language)
    plan = ledger.agenda
    if ledger.depth is None and not ledger.audit.follow_ups:
        return summary.status_block(ledger, step.hole)
    if step.action is Action.SPAWN:
        lines = [label["progress_spawn"].format(len(plan.pending))]
        if plan.outline and not plan.explored:
            parts = shorten("\n".join(f"- {part}" for part in plan.outline), _MAX_OUTLINE_BYTES)
            lines = [label["progress_outline"], parts, *lines]
        return "\n".join(lines)
    if step.action is Action.EXPLORE:
        hole = next(hole for hole in plan.explored if hole.id == step.hole)
        question = clip(hole.question, 100)
        line = label["progress_explore"].format(hole.iteration, ledger.budget, question, hole.learned)
        return f"{line} {label['progress_missing'].format(clip(hole.missing, 100))}" if hole.missing else line
    if step.action is Action.REVIEW:
        asked = sum(hole.by == "review" for hole in plan.pending)
        return label["progress_review"].format(len(ledger.audit.notes), asked)
    judged = stages.draft_sentences(ledger)
    waiting = sum(sentence.judgement is None for sentence in judged)
    if step.action is Action.REPORT:
        return label["progress_report"].format(waiting)
    failed = sum(sentence.needs_mending for sentence in judged)
    return label["progress_verify"].format(len(judged) - waiting, len(judged), failed)


def last_follow_up(ledger: Ledger) -> Json:
    """Return the latest follow-up question as the field `follow_up`, with its answer once that is audited."""
    if not ledger.audit.follow_ups:
        return {}
    follow_up = ledger.audit.follow_ups[-1]
    shown: Json = {"question": follow_up.question}
    if follow_up.finished:
        judged = sentences.judged_sentences(ledger, follow_up.answer)
        shown["answer"] = marks.with_marks(follow_up.answer, judged, labels(ledger.language))
        shown["missing"] = follow_up.missing
        shown["cited_sources"] = write.cited_sources(view.build(ledger), follow_up.answer)
    return {"follow_up": shown}
