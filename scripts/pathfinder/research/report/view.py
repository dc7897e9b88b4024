"""Building the report's data from a ledger."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime

from pathfinder.core import dates
from pathfinder.core.addresses import is_web
from pathfinder.documents import identity
from pathfinder.documents.identity.local_files import publisher_of_file
from pathfinder.research.answer import checks
from pathfinder.research.answer.flags import AnswerCheck, Flag
from pathfinder.research.answer.sentences import Sentence, judged_sentences
from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.audit import FollowUp
from pathfinder.research.ledger.ledger import Ledger, ScoredClaim
from pathfinder.research.ledger.models import Evidence, Quote, id_number
from pathfinder.research.ledger.scoring import STANDINGS, ScoredLink, is_primary
from pathfinder.research.reading.unread import list_unread
from pathfinder.research.report import brief
from pathfinder.research.report.models import (
    CheckRow,
    ClaimRow,
    EvidenceRow,
    FlagRow,
    FollowUpRow,
    GrowthRow,
    LinkRow,
    QuoteRow,
    Report,
    SentenceRow,
    SourceRow,
)
from pathfinder.store import FORMAT
from pathfinder.text.labels import labels


def build(ledger: Ledger) -> Report:
    """Gather all that a report shows: the answer and its flags, claims, evidence, sources and gaps."""
    label = labels(ledger.language)
    sources = _sources(ledger)
    counter_searched = ledger.verify_targets(ledger.agenda.explored)
    ordered = sorted(
        ledger.scored_claims().values(),
        key=lambda scored: (STANDINGS.index(scored.score.standing), id_number(scored.claim.id)),
    )
    claims = [_claim(scored, scored.claim.id in counter_searched, sources, label) for scored in ordered]
    answer = ledger.answer_text
    checked = checks.check_answer(ledger, answer)
    sentences = judged_sentences(ledger, answer)
    # Once sentences have verdicts, those say more than the flags that an audit settles.
    flags = [flag for sentence in sentences for flag in sentence.flags] if ledger.depth else checked.flags
    return {
        "format": FORMAT,
        "session": ledger.session.id,
        "question": ledger.question,
        "title": brief.title(ledger.question, ledger.agenda.title),
        "language": ledger.language.value,
        "status": ledger.status,
        "stop_reason": ledger.state.meta.get("stop_reason"),
        "iteration": ledger.agenda.iteration,
        "budget": ledger.budget,
        "cost": ledger.state.meta.get("cost", 0),
        "updated_at": ledger.state.meta.get("updated_at", ""),
        "answer": answer,
        "answer_iteration": ledger.answer.meta["iteration"] if ledger.answer else None,
        "flags": [flag_row(flag, label) for flag in flags],
        "depth": ledger.state.meta.get("depth"),
        "sentences": [_sentence(sentence) for sentence in sentences],
        "outline": ledger.agenda.outline,
        "unknowns": [
            {"id": hole.id, "question": hole.question, "answered": hole.answered, "missing": hole.missing}
            for hole in ledger.agenda.explored
            if hole.missing or hole.answered in ("partly", "no")
        ],
        "follow_ups": [_follow_up(ledger, item) for item in ledger.audit.follow_ups if item.finished],
        "checks": _check_counts(ledger, claims, checked),
        "claims": claims,
        "replaced": {
            name: ledger.resolve(name) for name, claim in ledger.claims.items() if claim.replaced_by
        },
        "evidence": [_evidence(evidence, sources) for evidence in ledger.evidence.values()],
        "unjudged": [e.id for e in ledger.evidence.values() if not e.links and not ledger.is_struck(e)],
        "sources": list(sources.values()),
        "unread": [{"source": row["source"], "reason": row["reason"]} for row in list_unread(ledger)],
        "gaps": [
            {"id": hole.id, "question": hole.question, "explored": bool(hole.iteration)}
            for hole in (*ledger.agenda.pending, *agenda.open_gaps(ledger.agenda))
        ],
        "growth": _growth(ledger),
        "import_notes": ledger.state_list("imported"),
    }


def flag_row(flag: Flag, label: Mapping[str, str]) -> FlagRow:
    """Return a flag with its text in the language of `label`."""
    return {
        "kind": flag.kind,
        "subject": flag.subject,
        "text": flag.describe(label),
    }


def _sentence(sentence: Sentence) -> SentenceRow:
    statement = sentence.statement
    return {
        "id": sentence.id,
        "text": statement.text,
        "kind": statement.kind.value,
        "start": statement.start,
        "end": statement.end,
        "claims": sentence.claims,
        "verdict": sentence.verdict.value,
        "reason": sentence.reason,
        "shown_by": [quote["quote"] for quote in sentence.judgement.quotes] if sentence.judgement else [],
    }


def _follow_up(ledger: Ledger, follow_up: FollowUp) -> FollowUpRow:
    return {
        "question": follow_up.question,
        "answer": follow_up.answer,
        "missing": follow_up.missing,
        "sentences": [_sentence(sentence) for sentence in judged_sentences(ledger, follow_up.answer)],
    }


def _sources(ledger: Ledger) -> dict[str, SourceRow]:
    """Return the bibliography by address, numbered in the order of first use."""
    sources: dict[str, SourceRow] = {}
    first_of_work: dict[int, int] = {}
    today = datetime.now(UTC)
    for name, work in ledger.work_numbers().items():
        evidence = ledger.evidence[name]
        earlier = sources.get(evidence.source)
        if earlier and earlier["fetched_at"] >= evidence.fetched_at:
            continue
        position = earlier["n"] if earlier else len(sources) + 1
        published = dates.parse((evidence.published + "-01-01")[:10])
        sources[evidence.source] = {
            "n": position,
            "address": evidence.source,
            "title": evidence.title or evidence.source,
            "authors": list(evidence.authors),
            "site": evidence.site,
            "publisher": _publisher(evidence, ledger.state_list("sources")),
            "published": evidence.published,
            "age_days": max(0, (today - published).days) if published else None,
            "fetched_at": evidence.fetched_at,
            "sha256": evidence.sha256,
            "source_type": evidence.source_type,
            "abstract_only": evidence.abstract_only,
            "status": evidence.status,
            "via": evidence.via,
            "read_at": evidence.final_address if evidence.via else "",
            "supplied": list(evidence.supplied),
            "works": list(evidence.works),
            "work": first_of_work.setdefault(work, position),
            "struck": ledger.is_struck(evidence),
        }
    return sources


def _publisher(evidence: Evidence, named_sources: list[str]) -> str:
    if is_web(evidence.source):
        return identity.publisher(evidence.final_address or evidence.source)
    return publisher_of_file(evidence.source, evidence.works, evidence.site, evidence.authors, named_sources)


def _claim(
    scored: ScoredClaim, counter_searched: bool, sources: Mapping[str, SourceRow], label: Mapping[str, str]
) -> ClaimRow:
    # Copies of one work have one publisher, whoever carries them.
    source_by_work = {
        item.work: item.evidence.source
        for item in reversed(scored.links)
        if item.side == "supports" and not item.discounted
    }
    publishers = sorted({sources[address]["publisher"] for address in source_by_work.values()})
    return {
        "id": scored.claim.id,
        "statement": scored.claim.statement,
        "strength": scored.score.strength,
        "band": scored.score.band,
        "standing": scored.score.standing,
        "conditions": scored.conditions,
        "supporting_works": scored.score.supporting,
        "rebutting_works": scored.score.rebutting,
        "publishers": publishers,
        "publishers_known": identity.LOCAL not in publishers,
        "counter_searched": counter_searched,
        "iteration": scored.claim.iteration,
        "history": list(scored.claim.history),
        "flags": [flag_row(Flag("number", value), label) for value in checks.unquoted_claim_numbers(scored)],
        "evidence": [_link(scored_link) for scored_link in scored.links],
    }


def _link(scored_link: ScoredLink) -> LinkRow:
    return {
        "id": scored_link.evidence.id,
        "verdict": scored_link.link.verdict,
        "side": scored_link.side,
        "condition": scored_link.link.condition,
        "holds": scored_link.link.holds,
        "reason": scored_link.link.reason,
        "discounted": scored_link.discounted,
    }


def _evidence(evidence: Evidence, sources: Mapping[str, SourceRow]) -> EvidenceRow:
    return {
        "id": evidence.id,
        "source": sources[evidence.source]["n"],
        "address": evidence.source,
        "source_type": evidence.source_type,
        "authority": evidence.authority,
        "primary": is_primary(evidence),
        "summary": evidence.summary,
        "iteration": evidence.iteration,
        "note": evidence.note,
        "quotes": [_quote(quote) for quote in evidence.quotes],
    }


def _quote(quote: Quote) -> QuoteRow:
    return {
        "text": quote.text,
        "sentence": quote.whole,
        "before": quote.before,
        "after": quote.after,
        "page": quote.page,
        "line": quote.line,
        "place": quote.place,
        "struck_out": quote.struck_out,
        "heading": quote.heading,
        "columns": list(quote.columns),
        "checked": bool(quote.seal),
    }


def _check_counts(ledger: Ledger, claims: list[ClaimRow], answer: AnswerCheck) -> list[CheckRow]:
    """Count, for each check, how many things passed it and how many were checked."""
    quotes = [quote for evidence in ledger.evidence.values() for quote in evidence.quotes or (Quote(""),)]
    links = [
        link
        for claim in claims
        for link in claim["evidence"]
        if link["discounted"] in ("", "failed_audit", "claim_edited")
    ]
    counts = {
        "quotes": (sum(not quote.seal for quote in quotes), len(quotes)),
        "audits": (sum(not link["holds"] for link in links), len(links)),
        "claim_numbers": (sum(bool(claim["flags"]) for claim in claims), len(claims)),
        "citations": (answer.failed("refuted", "unverified", "missing", "citation"), answer.citations),
        "paragraphs": (answer.failed("uncited"), answer.paragraphs),
        "answer_numbers": (answer.failed("number", "arithmetic"), answer.numbers),
        "answer_quotations": (answer.failed("quotation", "unchecked_quotation"), answer.quotations),
    }
    failed = _failed_claims(ledger, claims)
    return [
        {"check": name, "passed": total - bad, "total": total, "failed_claims": failed.get(name, [])}
        for name, (bad, total) in counts.items()
    ]


def _failed_claims(ledger: Ledger, claims: list[ClaimRow]) -> dict[str, list[str]]:
    """Return, for each check of quotations or claims, the ids of the claims where it failed."""
    failed: dict[str, list[str]] = {"quotes": [], "audits": [], "claim_numbers": []}
    for claim in sorted(claims, key=lambda claim: id_number(claim["id"])):
        evidence = [ledger.evidence[link["id"]] for link in claim["evidence"]]
        if any(not item.checked or item.checked != item.quotes for item in evidence):
            failed["quotes"].append(claim["id"])
        if any(link["holds"] is False for link in claim["evidence"]):
            failed["audits"].append(claim["id"])
        if claim["flags"]:
            failed["claim_numbers"].append(claim["id"])
    return failed


def _growth(ledger: Ledger) -> list[GrowthRow]:
    new_claims = Counter(claim.iteration for claim in ledger.current_claims())
    new_evidence = Counter(item.iteration for item in ledger.evidence.values())
    questions = {hole.iteration: hole.question for hole in ledger.agenda.explored}
    rows: list[GrowthRow] = []
    claims = evidence = 0
    for iteration in range(ledger.agenda.iteration + 1):
        claims += new_claims[iteration]
        evidence += new_evidence[iteration]
        question = questions.get(iteration, "")
        rows.append({"iteration": iteration, "claims": claims, "evidence": evidence, "question": question})
    return rows
