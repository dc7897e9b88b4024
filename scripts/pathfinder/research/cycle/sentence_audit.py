"""The verify step: a fresh worker judges sentences of the answer against their quotations in context."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.research.answer import citations, sentences
from pathfinder.research.answer.sentences import Sentence
from pathfinder.research.cycle import evidence_view, stages
from pathfinder.research.cycle.submission import VerdictSubmission, problems_at
from pathfinder.research.ledger.audit import Judgement
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.store import Json
from pathfinder.text.labels import Language, labels
from pathfinder.text.truncate import fit, shorten, size
from pathfinder.verify.statements import Statement, StatementKind
from pathfinder.verify.verdicts import SentenceVerdict

if TYPE_CHECKING:
    from pathfinder.research.reading.source_loader import SourceLoader

_MAX_BATCH_BYTES = 21_000
_MAX_ITEM_EVIDENCE_BYTES = 14_000
# Fewer sentences than this are not worth a worker of their own.
_MIN_SHARE = 40


def lease_key(sentence: Sentence) -> str:
    """Name a sentence with its words and evidence, so that a verdict on one changed meanwhile isn't taken."""
    return f"{sentence.id} {sentence.key} {sentence.seal}"


def waiting(ledger: Ledger) -> list[Sentence]:
    """Return the sentences of the draft that await a verdict."""
    return sentences.awaiting_audit(stages.draft_sentences(ledger))


def take_batch(ledger: Ledger, leased: Collection[str], idle_workers: int) -> list[str]:
    """Choose the sentences of one step, and return their lease keys."""
    free = [sentence for sentence in waiting(ledger) if lease_key(sentence) not in leased]
    share = free[: max(_MIN_SHARE, math.ceil(len(free) / idle_workers))]
    count = max(1, len(fit(_items(ledger, share), _MAX_BATCH_BYTES)))
    return [lease_key(sentence) for sentence in share[:count]]


def items_with_keys(ledger: Ledger, keys: Collection[str]) -> list[Json]:
    """Return what the auditor sees of those of a step's sentences that still await a verdict."""
    return list(_items(ledger, [sentence for sentence in waiting(ledger) if lease_key(sentence) in keys]))


def find_quotes(
    loader: "SourceLoader", verdicts: Mapping[int, VerdictSubmission], problems: list[Problem]
) -> dict[int, list[Json]]:
    """Find in its source each quotation that a verdict gives. Return them by the verdict's position."""
    from pathfinder.research.cycle import findings  # it loads every reader, which `status` has no use for

    found: dict[int, list[Json]] = {}
    for position, verdict in verdicts.items():
        for index, given in enumerate(verdict.quotes):
            try:
                snapshot = loader.open(given["source"], given["quote"])
                match = findings.find_quote(snapshot, given["quote"], None)
            except Refusal as refusal:
                problems += problems_at(("verdicts", position, "quotes", index), refusal.details)
            else:
                found.setdefault(position, []).append({"source": snapshot.address, "quote": match.text})
    return found


def apply(
    ledger: Ledger,
    keys: Sequence[str],
    verdicts: Mapping[int, VerdictSubmission],
    quotes: Mapping[int, list[Json]],
    problems: list[Problem],
) -> None:
    """Store the verdicts. Every item of the step needs exactly one."""
    handed_out = [key.split()[0] for key in keys]
    due = {sentence.id: sentence for sentence in waiting(ledger) if lease_key(sentence) in keys}
    for position, verdict in one_for_each(handed_out, due, verdicts, problems).items():
        sentence = due[verdict.id]
        judgement = Judgement(
            SentenceVerdict(verdict.verdict),
            one_line(verdict.reason),
            sentence.seal,
            quotes.get(position, []) + _found_in_evidence(ledger, sentence, verdict.words),
        )
        # Under its words too, so that one that rests on nothing survives a new citation beside it.
        ledger.audit.judgements |= {sentence.words_key: judgement, sentence.key: judgement}


def _found_in_evidence(ledger: Ledger, sentence: Sentence, picked: Sequence[str]) -> list[Json]:
    """Return those of the auditor's words that stand in the sentence's quotations or next to them.

    They only shorten a footnote. If any is miscopied, none is kept, and the footnote stays whole.
    """
    evidence = [link.evidence for link in sentences.links_of(ledger, sentence.claims)]
    settings = [
        (item.source, one_line(f"{quote.before} {quote.whole} {quote.after}"))
        for item in evidence
        for quote in item.checked
    ]
    found: list[Json] = []
    for words in filter(None, map(one_line, picked)):
        whole_words = re.compile(rf"(?<![A-Za-z0-9]){re.escape(words)}(?![A-Za-z0-9])")
        source = next((source for source, text in settings if whole_words.search(text)), None)
        if source is None:
            return []
        found.append({"source": source, "quote": words})
    return found


def one_for_each(
    handed_out: Collection[str],
    due: Collection[str],
    verdicts: Mapping[int, VerdictSubmission],
    problems: list[Problem],
) -> dict[int, VerdictSubmission]:
    """Return the verdict on each item that is due, by position. Any other, or a lack, is a problem."""
    taken = {}
    given: set[str] = set()
    for position, verdict in verdicts.items():
        place = ("verdicts", position, "id")
        if verdict.id not in handed_out:
            message = f'"{clip(verdict.id, 40)}" is not an item of this step, which has {", ".join(due)}'
            problems.append(Problem("unknown_item", place, message))
        elif verdict.id in given:
            problems.append(Problem("repeated_item", place, f"{verdict.id} has a verdict already"))
        elif verdict.id in due:
            taken[position] = verdict
        given.add(verdict.id)
    if missing := [name for name in due if name not in given]:
        problems.append(
            Problem("missing_item", ("verdicts",), f"give a verdict for {', '.join(missing)} too")
        )
    return taken


def _items(ledger: Ledger, batch: Sequence[Sentence]) -> Iterator[Json]:
    """Yield the items of a batch. A claim's evidence is shown once, with the first item that needs it."""
    every = stages.draft_sentences(ledger)
    previous = {after.id: before for before, after in pairwise(every)}
    in_batch = {sentence.id for sentence in batch}
    shown_claims: set[str] = set()
    heading = ""
    for sentence in batch:
        item = _setting(sentence)
        if sentence.statement.heading != heading:
            item["section"] = heading = sentence.statement.heading
        before = previous.get(sentence.id)
        if before and before.id not in in_batch and before.statement.block == sentence.statement.block:
            item["follows"] = shorten(before.statement.text, 600)
        if evidence := _unshown_evidence(ledger, sentence, shown_claims):
            item["evidence"] = evidence
        yield item


def statement_item(item_id: str, statement: Statement) -> Json:
    """Return a statement's words, with what they can't be understood without."""
    item: Json = {"id": item_id, "text": shorten(statement.text, sentences.MAX_SENTENCE_BYTES)}
    if statement.kind in (StatementKind.HEADING, StatementKind.HEADER_CELL):
        item["is"] = statement.kind.value
    for name, text in (("lead_in", statement.lead_in), ("row", statement.row), ("column", statement.column)):
        if text:
            item[name] = clip(text, 200)
    return item


def _setting(sentence: Sentence) -> Json:
    """Return a sentence as an item, with the claims cited beside it and what code noticed."""
    statement = sentence.statement
    item = statement_item(sentence.id, statement)
    if sentence.claims and not citations.cited_claims(statement.text) and "is" not in item:
        item["cited_beside_it"] = sentence.claims[:20]
    english = labels(Language.ENGLISH)
    if flags := [flag for flag in sentence.flags if flag.kind != "uncited"]:
        item["code_notes"] = fit((flag.describe(english, with_place=False) for flag in flags), 600)
    return item


def _unshown_evidence(ledger: Ledger, sentence: Sentence, shown_claims: set[str]) -> Json:
    """Return the quotations of the sentence's claims that no earlier item has, and note them as shown."""
    evidence: Json = {}
    for name in sentence.claims:
        if name in shown_claims:
            continue
        quotations = evidence_view.quotations(ledger.scored_claims()[name], in_context=True)
        if size(evidence) + size(quotations) > _MAX_ITEM_EVIDENCE_BYTES:
            return evidence | {"not_shown": "There is more. `next` with `find` and a claim's id shows it."}
        evidence[name] = quotations
        shown_claims.add(name)
    return evidence
