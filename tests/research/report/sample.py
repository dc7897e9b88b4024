"""A small ledger with one of everything that a report must show."""

from dataclasses import replace

from pathfinder.core import files
from pathfinder.documents import reader
from pathfinder.research.answer.sentences import judged_sentences
from pathfinder.research.cycle.findings import with_quotes
from pathfinder.research.ledger.audit import Judgement
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Agenda, Claim, Evidence, Hole, Link, Quote
from pathfinder.sessions import catalog
from pathfinder.store import Document
from pathfinder.verify.quotations import quotes
from pathfinder.verify.verdicts import SentenceVerdict

QUESTION = "Can the Heron queue be trusted with payments?"
KOREAN_QUESTION = "Heron 큐에 결제 메시지를 맡겨도 안전한가?"
MANUAL, PAPER, BLOG = "https://heron.example/manual", "https://papers.example/42", "https://blog.example/post"
PAGES = {
    MANUAL: """<title>The Heron manual</title><meta property="article:published_time" content="2021-03-04">
        <p>Heron keeps one journal for each queue. Before it replies, the broker writes every message to
        disk, whatever its size. A crash therefore loses nothing that was acknowledged.</p>
        <p>Consumers receive messages in the order in which they were sent. Replication is optional.</p>""",
    PAPER: """<meta name="citation_title" content="Testing Queues Under Failure">
        <meta name="citation_author" content="Müller, Ada"><meta name="citation_author" content="Bo Kim">
        <meta name="citation_publication_date" content="2023/07/15">
        <meta name="citation_doi" content="10.1234/queues_42">
        <p>We cut the power to five brokers. No acknowledged message was lost in any trial. After a
        failover, however, some messages arrived out of order. Duplicates were delivered in every run.</p>""",
    BLOG: """<title>A year with Heron</title><p>We moved our billing last spring. Heron delivers each
        message exactly once. The dashboard is pleasant to use. Our busiest day had 900 orders.</p>""",
    "notes/ops.html": "<p>Our brokers have disks with a write cache. It was switched off in May.</p>",
}
ANSWER = """**Yes, if your consumers can take a duplicate.** An acknowledged message survives a crash
[claim_1], and independent tests agree with [the manual](https://heron.example/manual).

## What to watch for

- Order is promised, but it broke after a failover [claim_2].
- The idea that delivery is exactly once is refuted [claim_3].

| Property | Holds |
|---|--:|
| Durability | yes [claim_6] |

It handles 5000 messages a second [claim_4].
"""
KOREAN_ANSWER = """**소비자가 중복을 처리할 수 있다면 안전하다.** 확인 응답을 받은 메시지는 장애 뒤에도
남는다 [claim_1]. 순서는 보장된다고 하지만 장애 조치 뒤에는 어긋난 사례가 있다 [claim_2].
"""


def ledger(project, question=QUESTION, answer=ANSWER):
    state = catalog.new_state("web", question, budget=4, status="completed", stop_reason="finished")
    asked = ("Is it durable?", "Is order kept?", "Is anything ever lost?", "What does it cost?")
    explored = [
        Hole(f"hole_{20 + n}", "explore", text, iteration=n, learned=int(n < 4))
        for n, text in enumerate(asked, 1)
    ]
    explored[2].type, explored[2].target_claim = "verify", "claim_1"
    agenda = Agenda(explored=explored, gaps=[Hole("hole_30", "coverage", "Who maintains it?")], iteration=4)
    made = Ledger(catalog.Session(project, "research_20260101_000000_heron"), state, agenda)
    made.answer = Document.new({"format": 1, "iteration": 4}, answer) if answer else None
    merged = ({"change": "merge", "was": "Heron writes to disk.", "reason": "the same point"},)
    for claim in (
        Claim("claim_1", "An acknowledged message survives a crash.", 1, history=merged),
        Claim("claim_2", "Messages arrive in the order in which they were sent.", 2),
        Claim("claim_3", "Each message is delivered exactly once.", 2),
        Claim("claim_4", "Heron handles 5000 messages a second.", 3),
        Claim("claim_6", "Heron writes to disk.", 1, replaced_by=("claim_1",)),
    ):
        made.put(claim)
    for number, (iteration, address, words, link) in enumerate(_FINDINGS, 1):
        page = reader.read_bytes(PAGES[address].encode(), address, "text/html")
        kind = {MANUAL: "official_doc", PAPER: "paper"}.get(address, "blog")
        draft = Evidence(f"ev_{number}", address, kind, 0.9, iteration=iteration, links=(link,))
        found = quotes.find(page, words)
        unfound = replace(draft, quotes=(Quote(words),), note="it was not found in the source")
        made.put(with_quotes(draft, page, [found]) if found else unfound)
    return made


_FINDINGS = (
    (1, MANUAL, "the broker writes every message to disk", Link("claim_1", "NEW", holds=True)),
    (3, PAPER, "No acknowledged message was lost in any trial.", Link("claim_1", "SUPPORTS", holds=True)),
    (3, "notes/ops.html", "disks with a write cache", Link("claim_1", "QUALIFIES", "the write cache is off")),
    (2, MANUAL, "Consumers receive messages in the order", Link("claim_2", "NEW", holds=True)),
    (2, PAPER, "some messages arrived out of order", Link("claim_2", "REBUTS", holds=True)),
    (2, BLOG, "The dashboard is pleasant", Link("claim_3", "NEW", holds=False, reason="about the dashboard")),
    (3, PAPER, "Duplicates were delivered in every run.", Link("claim_3", "REBUTS", holds=True)),
    (3, BLOG, "It easily reaches 5000 messages a second.", Link("claim_4", "NEW")),
)


def with_text_everywhere(project, text, address="https://heron.example/other"):
    """The sample, with `text` in every place that a page, a model or a person fills."""
    # The answer is as its file would hold it.
    made = ledger(project, f"Why {text}", files.encode(f"{text} [claim_1]").decode())
    made.set(status="paused", stop_reason=text, imported=[text])
    made.agenda.gaps[0].question = made.agenda.explored[0].question = text
    history = ({"change": text, "was": text, "reason": text},)
    made.put(Claim("claim_1", text, conditions=(text,), history=history))
    about = dict.fromkeys(("summary", "note", "title", "site", "published", "source_type"), text)
    quote = Quote(text, f"{text} {text}", text, text, seal="sealed")
    links = (Link("claim_1", "SUPPORTS", holds=False, reason=text), Link("claim_2", "REBUTS", text))
    made.put(Evidence("ev_1", address, authors=(text,), quotes=(quote,), links=links, **about))
    made.put(Evidence("ev_9", address, works=(f"doi:{text}",), **about))
    return made


BRIEF = """**Yes, though exactly-once is a myth [claim_3].** An acknowledged message survives a crash
[claim_1]. So I would make each payment idempotent.

| Question | Answer |
|---|---|
| Is order kept? | Always [claim_2] |
| Is it durable? | Yes [claim_6] |

## What is unknown

I found no measurement of latency under load.
"""
_VERDICTS = {
    "So I would": ("reasoning", ""),
    "Always": ("partly", "The paper behind claim_2 saw disorder after a failover."),
    "Yes, though": ("reasoning", ""),
}


def audited(project, question=QUESTION, answer=BRIEF, verdicts=_VERDICTS):
    """The sample with a depth. A sentence that `verdicts` doesn't name is supported if it cites a claim."""
    made = ledger(project, question, answer)
    made.set(depth="standard")
    made.agenda.explored[0].missing = "Latency under load was never measured."
    made.agenda.explored[1].missing = "Nothing says which regions host it."
    judge(made, answer, verdicts)
    return made


def judge(made, answer, verdicts):
    for sentence in judged_sentences(made, answer):
        text = sentence.statement.text
        usual = ("supported" if "[claim_" in text else "no_claim", "")
        verdict, reason = next((given for words, given in verdicts.items() if words in text), usual)
        made.audit.judgements[sentence.key] = Judgement(SentenceVerdict(verdict), reason, sentence.seal)
