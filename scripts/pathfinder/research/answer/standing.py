"""What `check` says of a stored answer: whether it still fits the ledger, and what failed in it."""

from collections.abc import Iterator

from pathfinder.core.strings import clip
from pathfinder.research.answer import checks, citations, sentences
from pathfinder.research.ledger.audit import AUDIT_FILE, FollowUp
from pathfinder.research.ledger.binding import Binding, binding_of_wording
from pathfinder.research.ledger.ledger import ANSWER_FILE, Ledger
from pathfinder.research.ledger.models import checksum
from pathfinder.text.labels import Language, labels


def cited_wordings(ledger: Ledger, answer: str) -> dict[str, str]:
    """Return the seal of each claim that an answer cites, for the header of `answer.md`."""
    cited = (name for name in citations.cited_claims(answer) if name in ledger.claims)
    return {name: checksum(ledger.claims[name].statement) for name in cited}


def changed_citations(ledger: Ledger) -> dict[str, Binding]:
    """Return the claims that the answer cites and that no longer say what they did when it was written."""
    seals = ledger.answer.meta.get("cites", {}) if ledger.answer else {}
    cited = (
        name for name in citations.cited_claims(ledger.answer_text) if name in seals.keys() & ledger.claims
    )
    bindings = {name: binding_of_wording(seals[name], ledger.claims[name]) for name in cited}
    return {name: binding for name, binding in bindings.items() if binding is not Binding.FITS}


def unsettled_sentences(ledger: Ledger) -> Iterator[str]:
    """Name each sentence whose verdict has lapsed, or that was changed after the research was finished."""
    if not ledger.depth:
        return
    for sentence in sentences.awaiting_audit(sentences.judged_sentences(ledger, ledger.answer_text)):
        place = f'{ANSWER_FILE}: "{clip(sentence.statement.text, 100)}"'
        if ledger.audit.judgements.keys() & {sentence.key, sentence.words_key}:
            yield f"{place} is unchecked: its evidence has changed."
        elif ledger.status == "completed":
            yield f"{place} is unchecked: it was never audited."


def failed_sentences(ledger: Ledger) -> Iterator[str]:
    """Name each sentence that failed its audit or, in an answer that has none, each of the flags."""
    if not ledger.depth:
        for flag in checks.check_answer(ledger, ledger.answer_text).flags:
            yield f"{ANSWER_FILE}: {flag.describe(labels(Language.ENGLISH))}"
        return
    for sentence in sentences.judged_sentences(ledger, ledger.answer_text):
        if sentence.judgement and not sentence.verdict.is_sound:
            verdict = ": ".join(filter(None, (sentence.verdict.value, clip(sentence.reason, 200))))
            yield f'{ANSWER_FILE}: "{clip(sentence.statement.text, 100)}" is marked {verdict}'


def doubtful_sentences(ledger: Ledger, follow_up: FollowUp) -> list[sentences.Sentence]:
    """Return the sentences of a follow-up's answer that failed their audit, or whose verdict has lapsed."""
    judged = sentences.judged_sentences(ledger, follow_up.answer)
    return [sentence for sentence in judged if not sentence.verdict.is_sound]


def follow_up_warnings(ledger: Ledger) -> Iterator[str]:
    """Name each doubtful sentence in the answers to follow-up questions."""
    for follow_up in ledger.audit.follow_ups:
        if not follow_up.finished:
            continue
        for sentence in doubtful_sentences(ledger, follow_up):
            verdict = ": ".join(filter(None, (sentence.verdict.value, clip(sentence.reason, 200))))
            advice = "" if sentence.judgement else " Ask the question again."
            yield (
                f'{AUDIT_FILE}: in the answer to "{clip(follow_up.question, 80)}", '
                f'"{clip(sentence.statement.text, 100)}" is marked {verdict}{advice}'
            )
