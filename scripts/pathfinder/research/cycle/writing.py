"""The report step of a session with a depth: what the writer is shown, and saving what it wrote."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import zip_longest

from pathfinder.core.errors import Problem
from pathfinder.core.strings import clip, one_line
from pathfinder.research.answer import citations
from pathfinder.research.answer.sentences import Sentence
from pathfinder.research.cycle import evidence_view, outline, review, stages
from pathfinder.research.cycle.finding_recorder import FindingRecorder
from pathfinder.research.cycle.pages import Pages
from pathfinder.research.cycle.stages import Stage
from pathfinder.research.cycle.submission import EditSubmission, Submission
from pathfinder.research.ledger.depth import DEPTHS
from pathfinder.research.ledger.ledger import Ledger, ScoredClaim
from pathfinder.research.ledger.models import id_number
from pathfinder.search.ranking import rank
from pathfinder.store import Json
from pathfinder.text.truncate import fit, shorten

MAX_ANSWER_LENGTH = 100_000
# A later version may be this much longer. With no room, its writer drops main facts for new, smaller ones.
_ADDED_WORDS = 250
_MAX_FAILED_BYTES = 40_000
_FINDING_POSITION = re.compile(r"findings\[\d+\]")
_CITE = "citing as [claim_3] or [passage 12 of SOURCE], and `record` it as `report`."
_FIRST_DRAFT = f"Write the answer, {_CITE}"
_NOTHING_FOUND = (
    "There are no claims. Search with `read`, or `record` a `report` that says nothing was found."
)
_AFTER_REVIEW = (
    "Improve `last_answer` with the `notes` and the new claims. `record` `edits`, or a whole `report`."
)
_EXTENDED = (
    "The research was extended after `last_answer`. Bring it up to date with the new claims, and say in a "
    "section of its own what changed. `record` `edits`, or a whole `report`."
)
_MEND = "Mend each sentence in `failed`, and change nothing else. `record` `edits`, or a whole `report`."
_FOLLOW_UP = (
    f"Answer `follow_up` briefly from the claims and the stored sources, {_CITE} "
    "If they do not answer all of it, also give `missing`."
)


def writer_pages(ledger: Ledger, header: Json, opening: Json) -> Pages:
    """Return all that the writer is shown. The number of pages is bounded, whatever the ledger's size."""
    last_answer = stages.draft_text(ledger)
    failed = [sentence for sentence in stages.draft_sentences(ledger) if sentence.needs_mending]
    is_mending = stages.current_stage(ledger) is Stage.MEND
    follow_up = ledger.audit.open_follow_up
    opening = opening | {"do": _instruction(ledger, is_mending), "claims": []}
    if follow_up:
        pages = Pages(header, opening)
        pages.add_text("follow_up", follow_up.question)
    elif is_mending:
        pages = Pages(header, opening)
    else:
        if ledger.depth:
            words = ledger.depth.answer_words + (_ADDED_WORDS if last_answer else 0)
            opening["length"] = f"At most {words:,} words."
        pages = outline.opening_pages(ledger, header, opening)
    for note in () if follow_up else ledger.audit.notes:
        pages.append("notes", note)
    failures = fit(map(_failure, failed), _MAX_FAILED_BYTES)
    for failure in failures:
        pages.append("failed", failure)
    if left_out := len(failed) - len(failures):
        pages.add_text("failed_not_shown", f"{left_out}. They come later in the answer than those shown.")
    pages.add_text("last_answer", last_answer)
    if is_mending:
        names = [name for sentence in failed for name in sentence.claims]
    elif follow_up:
        names = [scored.claim.id for scored in related_claims(ledger, follow_up.question, 30)]
    else:
        names = _claims_to_write_from(ledger)
    shown = _add_claims(ledger, pages, list(dict.fromkeys(names)))
    if not is_mending and not follow_up:
        # Without these, a fact that did not fit, or that the first draft passed over, could never be used.
        others = (scored for scored in review.unused_claims(ledger) if scored.claim.id not in shown)
        for line in review.claim_lines(others):
            pages.append("unused_claims", line)
        if not last_answer:
            review.add_unquoted_sources(ledger, pages)
    return pages


def related_claims(ledger: Ledger, words: str, limit: int) -> list[ScoredClaim]:
    """Return the claims that `words` names by id, or else those that are closest to it in wording."""
    named = [current for name in citations.CLAIM_ID.findall(words) for current in ledger.resolve(name)]
    if named:
        return [ledger.scored_claims()[name] for name in dict.fromkeys(named)]
    claims = list(ledger.scored_claims().values())
    return [claims[place] for place in rank(words, [scored.claim.statement for scored in claims], limit)]


def new_answer(
    ledger: Ledger, submitted: Submission, recorder: FindingRecorder, problems: list[Problem]
) -> str:
    """Return the answer that the writer sent, whole or as edits, with ids in place of `findings[0]`."""
    answer = submitted.report
    if "report" not in submitted.given:
        answer = _edited(stages.draft_text(ledger), submitted.edits, problems)
    elif submitted.edits:
        problems.append(Problem("conflict", ("edits",), "give `edits` or a whole `report`, not both"))
    answer = with_claim_ids(answer, recorder, ("report",), problems).strip()
    if submitted.edits and not problems:
        from pathfinder.research.cycle import cited_passages  # it loads every reader

        problems += cited_passages.unconverted(answer)
    if len(answer) > MAX_ANSWER_LENGTH:
        message = f"the answer would have {len(answer):,} characters, and may have {MAX_ANSWER_LENGTH:,}"
        problems.append(Problem("too_long", ("edits",), message))
    return answer


def with_claim_ids(
    text: str, recorder: FindingRecorder, place: tuple[str | int, ...], problems: list[Problem]
) -> str:
    """Replace each `findings[0]` in a text with the id of the claim that this finding made or backed."""

    def claim_id(match: re.Match[str]) -> str:
        if name := recorder.claim_of(match[0]):
            return name
        problems.append(Problem("unknown_claim", place, f"{match[0]} gave no claim in this call"))
        return match[0]

    return _FINDING_POSITION.sub(claim_id, text)


def _edited(answer: str, edits: Mapping[int, EditSubmission], problems: list[Problem]) -> str:
    for position, edit in edits.items():
        count = answer.count(edit.old)
        if count == 1:
            answer = answer.replace(edit.old, edit.new)
            continue
        message = (
            f'"{clip(edit.old, 60)}" stands {count} times in the answer. Copy words that stand there once'
        )
        problems.append(Problem("edit_not_unique", ("edits", position, "old"), message))
    return answer


def _instruction(ledger: Ledger, is_mending: bool) -> str:
    if is_mending:
        return _MEND
    if ledger.audit.open_follow_up:
        return _FOLLOW_UP
    if ledger.answer_text and ledger.answer_text == ledger.audit.earlier_answer:
        return _EXTENDED
    if ledger.answer_text:
        return _AFTER_REVIEW
    return _FIRST_DRAFT if ledger.scored_claims() else _NOTHING_FOUND


def _failure(sentence: Sentence) -> Json:
    failure: Json = {
        "text": shorten(sentence.statement.text, 3000),
        "verdict": sentence.verdict.value,
        "reason": shorten(sentence.reason, 1500),
    }
    if sentence.judgement and sentence.judgement.quotes:
        failure["quotes"] = fit(sentence.judgement.quotes, 3000)
    return failure


def _claims_to_write_from(ledger: Ledger) -> list[str]:
    """Return the ids of the claims that the writer needs: all at first, and later the new and the noted."""
    if not ledger.answer:
        return _in_turns_by_hole(ledger.scored_claims().values())
    written_at = ledger.answer.meta["iteration"]
    already_cited = citations.cited_claims(ledger.answer_text)
    noted = []
    for name in citations.CLAIM_ID.findall(" ".join(ledger.audit.notes)):
        if name not in already_cited:
            noted += ledger.resolve(name)
    new = []
    for name, scored in ledger.scored_claims().items():
        has_new_evidence = any(link.evidence.iteration > written_at for link in scored.links)
        if has_new_evidence or id_number(name) >= ledger.audit.unseen_from:
            new.append(scored)
    return noted + _in_turns_by_hole(new)


def _in_turns_by_hole(claims: Iterable[ScoredClaim]) -> list[str]:
    """Order claims so that every hole gives its strongest before any gives its second."""
    by_iteration: dict[int, list[str]] = defaultdict(list)
    for scored in claims:
        by_iteration[scored.claim.iteration].append(scored.claim.id)
    return [name for turn in zip_longest(*by_iteration.values()) for name in turn if name]


def _add_claims(ledger: Ledger, pages: Pages, names: list[str]) -> set[str]:
    """Add as many of the first claims as the depth allows, in the order of finding. Return their ids."""
    max_bytes = (ledger.depth or DEPTHS["quick"]).quotation_pages * 20_000
    shown = fit(
        (evidence_view.claim_with_quotations(ledger.scored_claims()[name]) for name in names), max_bytes
    )
    shown.sort(key=lambda claim: id_number(claim["id"]))
    evidence_view.shorten_repeated_sources(shown)
    for claim in shown:
        pages.append("claims", claim)
    if left_out := len(ledger.scored_claims()) - len(shown):
        pages.add_text(
            "claims_not_shown", f"{left_out}. `next` with `find`, ids or words, shows any of them."
        )
    return {claim["id"] for claim in shown}


def note_answer(ledger: Ledger, answer: str, submitted: Submission, stage: Stage) -> None:
    """Count a round of mending, and keep a follow-up's answer. Call it before the answer is replaced."""
    audit = ledger.audit
    if stage is Stage.MEND:
        # A writer who changed nothing would change nothing next time either.
        changed = answer != stages.draft_text(ledger) or bool(submitted.findings)
        audit.mends = audit.mends + 1 if changed else stages.max_mends(ledger)
    if follow_up := audit.open_follow_up:
        follow_up.answer = answer
        follow_up.missing = one_line(submitted.missing) or follow_up.missing
    else:
        audit.notes = []
        audit.unseen_from = ledger.agenda.next_claim
