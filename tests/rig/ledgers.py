"""Large sessions, written straight into the ledger."""

import random

from pathfinder.documents import reader
from pathfinder.research import lifecycle
from pathfinder.research.cycle import saving
from pathfinder.research.cycle.findings import with_quotes
from pathfinder.research.ledger.models import Claim, Evidence, Link
from pathfinder.research.reading.source_loader import open_snapshot_store
from pathfinder.verify.quotations import quotes

_SYLLABLES = ("ba", "co", "di", "fen", "gu", "hal", "ki", "lo", "mer", "nu", "pra", "ros", "sil", "tu", "ven")
_SENTENCES_A_PAGE = 10


def sentence(chance):
    words = ("".join(chance.choices(_SYLLABLES, k=3)) for _ in range(chance.randint(12, 20)))
    return " ".join(words).capitalize() + "."


def large_session(project, claims, evidence_each, question="How does the Heron engine behave?"):
    """A session at its first iteration, with ten checked quotations from each of its stored pages."""
    chance = random.Random(f"{question} {claims}")
    session = lifecycle.begin(project, question, lifecycle.SessionOptions(), 1000)
    supply = _evidence(session, chance)
    with saving.editing(session) as ledger:
        made = [Claim(ledger.agenda.new_id("claim"), sentence(chance)) for _ in range(claims)]
        for turn in range(evidence_each):
            for claim in made:
                ledger.put(claim)
                verdict = chance.choices(["SUPPORTS", "REBUTS", "QUALIFIES"], [8, 1, 1])[0] if turn else "NEW"
                link = Link(claim.id, verdict, "only on Tuesdays" if verdict == "QUALIFIES" else "")
                page, match = next(supply)
                kind = chance.choice(["paper", "blog"])
                draft = Evidence(
                    ledger.agenda.new_id("ev"), page.address, kind, 0.9, sentence(chance), links=(link,)
                )
                ledger.put(with_quotes(draft, page, [match]))
    return session


def _evidence(session, chance):
    while True:
        sentences = [sentence(chance) for _ in range(_SENTENCES_A_PAGE)]
        address = f"https://site{chance.randrange(60)}.example/{chance.randrange(10**9)}"
        page = reader.read_bytes("\n\n".join(sentences).encode(), address, "text/plain")
        open_snapshot_store(session).put(page)
        yield from ((page, quotes.find(page, text)) for text in sentences)
