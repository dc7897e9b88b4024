"""The result as the document itself, marked up: one HTML page, and the same as Markdown and JSON."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from html import escape

from pathfinder import store
from pathfinder.core import files
from pathfinder.core.addresses import is_web
from pathfinder.core.strings import clip, markdown_text
from pathfinder.documents.web.deep_links import deep_link
from pathfinder.research.document_check import results, state
from pathfinder.research.document_check.results import REPORT_FILES, Outcome
from pathfinder.research.document_check.state import Check
from pathfinder.research.report import answer_markdown, references
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.text.labels import Language, labels
from pathfinder.verify.citing.document import TOKEN
from pathfinder.verify.page import excerpts, frame, marked_text
from pathfinder.verify.verdicts import SentenceVerdict

_NO_PLACE = {"place": "", "page": None, "line": None, "text": ""}
_COUNT_ORDER = "contradicted unsupported partly supported reasoning no_claim unreadable uncited unchecked"


def write_reports(session: Session) -> Check:
    """Write a check's reports as it stands, and return it."""
    check = state.read_check(session)
    for name, text in rendered(check).items():
        files.replace(files.inside(session.folder, name), text)
    return check


def rendered(check: Check) -> dict[str, str]:
    """Return the text of each report, by its file's name."""
    language = Language.of(check.findings.markdown)
    label = labels(language)
    outcomes = results.outcomes(check)
    verdicts = Counter(outcome.verdict.value for outcome in outcomes)
    values = {
        "check": check,
        "name": check.document.rpartition("/")[2],
        "failures": results.failures(check),
        "counts": [(name, verdicts[name]) for name in _COUNT_ORDER.split() if verdicts[name]],
        "sources": list(check.findings.sources.values()),
        "mark_of": lambda outcome: _mark(outcome, label),
    }
    page = frame.render_page(
        "verify/page.html.j2",
        language,
        ["verify/page.css"],
        text=_marked_html(check, outcomes, label),
        outcomes=outcomes,
        excerpt=excerpts.excerpt,
        deep_link=deep_link,
        place_of=lambda found: references.place_of(_NO_PLACE | found, label),
        **values,
    )
    markdown = store.render(
        "verify/report.md.j2", label=label, text=_marked_markdown(check, outcomes, label), **values
    )
    result: Json = results.full_result(check)
    return {
        REPORT_FILES["html"]: page,
        REPORT_FILES["md"]: markdown,
        REPORT_FILES["json"]: json.dumps(result, ensure_ascii=False, indent=1) + "\n",
    }


def _mark(outcome: Outcome, label: Mapping[str, str]) -> str:
    """Return the words that say what became of a statement."""
    if outcome.item.false_quotations and outcome.verdict is not SentenceVerdict.CONTRADICTED:
        return label["verify_false_quotation"]
    if outcome.verdict is SentenceVerdict.UNCHECKED:
        return label["verify_not_judged"]
    return label[f"verdict_{outcome.verdict}"]


def _marked_html(check: Check, outcomes: list[Outcome], label: Mapping[str, str]) -> str:
    findings = check.findings
    statements = []
    holders: dict[str, str] = {}
    for outcome in outcomes:
        item, warning = outcome.item, _mark(outcome, label) if outcome.fails else ""
        start, end = item.statement.start, item.statement.end
        statements.append(marked_text.MarkedStatement(item.id, start, end, outcome.verdict, warning))
        holders |= dict.fromkeys(TOKEN.findall(findings.markdown, start, end), item.id)
    cards = {address: f"source-{number}" for number, address in enumerate(findings.sources, 1)}

    def citation_html(brackets: str) -> str | None:
        token = TOKEN.fullmatch(brackets)
        if token is None:
            return None
        name, address = findings.citations[int(token[1])]
        source = findings.sources.get(address)
        tone = "unverified" if not source or not source.snapshot else ""
        tone = "refuted" if source and source.fails else tone
        target = f"{holders[token[1]]}-note" if token[1] in holders else cards.get(address, "sources")
        return f'<a class="cite {tone}" href="#{target}"><span>{escape(clip(name, 24))}</span></a>'

    def link_target(address: str) -> str | None:
        source = findings.sources.get(address)
        return address if source and source.snapshot and is_web(address) else None

    return marked_text.render(
        findings.markdown, statements, label, link_target=link_target, citation_html=citation_html
    )


def _marked_markdown(check: Check, outcomes: list[Outcome], label: Mapping[str, str]) -> str:
    """Return the document with a mark after each statement that failed, and with no live markup."""
    markdown = check.findings.markdown
    pieces, position = [], 0
    for outcome in outcomes:
        if outcome.fails or outcome.verdict is SentenceVerdict.UNREADABLE:
            sign = "⚠" if outcome.fails else "?"
            end = outcome.item.statement.end
            pieces += [markdown[position:end], f" **{sign} {_mark(outcome, label)}**"]
            position = end
    numbers = {address: number for number, address in enumerate(check.findings.sources, 1)}

    def cite(token: re.Match[str]) -> str:
        name, address = check.findings.citations[int(token[1])]
        return f"\\[{numbers.get(address) or markdown_text(name) + '?'}\\]"

    return answer_markdown.make_inert(TOKEN.sub(cite, "".join([*pieces, markdown[position:]]))).strip()
