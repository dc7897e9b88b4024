"""The report as Markdown: `report.md`, and `ledger.md` beside an audited one."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from pathfinder import store
from pathfinder.core.addresses import is_web
from pathfinder.core.strings import printable
from pathfinder.research.answer.citations import CITATION, cited_claims
from pathfinder.research.ledger.scoring import STANDINGS
from pathfinder.research.report import brief, references
from pathfinder.research.report.answer_markdown import code_span, literal, make_inert, replace_outside_code
from pathfinder.research.report.footnotes import Footnotes
from pathfinder.research.report.models import Report
from pathfinder.text.labels import Language, labels
from pathfinder.verify.page.excerpts import unwrap


def render(report: Report) -> str:
    """Return the text of `report.md`. Unless it is a brief, the ledger is its appendix."""
    label = labels(Language(report["language"]))
    is_brief = brief.is_brief(report)
    answers = [(report["answer"], report["sentences"]) if is_brief else ("", [])]
    answers += [(item["answer"], item["sentences"]) for item in report["follow_ups"]]
    footnotes = Footnotes(report, answers, label)
    answer, *later_answers = footnotes.answers()
    if not is_brief:
        answer = _with_claim_ids(report, label)
    follow_ups = [
        {**item, "answer": text} for item, text in zip(report["follow_ups"], later_answers, strict=True)
    ]
    return _fill(
        "report/report.md.j2", report, answer=answer, follow_ups=follow_ups, footnotes=footnotes.definitions()
    )


def render_ledger(report: Report) -> str:
    """Return the text of `ledger.md`: every claim with its evidence, the gaps, the checks and the sources."""
    return _fill("report/ledger.md.j2", report)


def _fill(template: str, report: Report, **values: object) -> str:
    return store.render(
        template,
        report=report,
        label=labels(Language(report["language"])),
        standings=STANDINGS,
        evidence={item["id"]: item for item in report["evidence"]},
        brief=brief,
        references=references,
        literal=literal,
        lines=_lines,
        link=_link,
        **values,
    )


def _lines(passage: str) -> list[str]:
    """Split a passage into its paragraphs, commands, items and rows, which would run together in one line."""
    return [line for line in unwrap(passage).splitlines() if line.strip()]


def _link(address: str) -> str:
    return f"<{quote(address, safe=':/?#@!$&()*+,;=%~')}>" if is_web(address) else code_span(address)


def _with_claim_ids(report: Report, label: Mapping[str, str]) -> str:
    """Return an answer that cites the claims of its appendix, with the doubtful ones marked."""
    standings = {claim["id"]: claim["standing"] for claim in report["claims"]}

    def mark(match: re.Match[str]) -> str:
        names = [now for name in cited_claims(match[0]) for now in report["replaced"].get(name, [name])]
        doubts = {
            name: label[standings[name]] for name in names if standings.get(name, "supported") != "supported"
        }
        return " ".join(
            f"[{name}]" + (f" ({doubts[name].lower()})" if name in doubts else "") for name in names
        )

    return make_inert(replace_outside_code(CITATION, mark, printable(report["answer"]))).rstrip()
