"""The report as one HTML file that needs nothing else, and whose policy lets it fetch nothing."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

from pathfinder import store
from pathfinder.core import bundle
from pathfinder.core.strings import printable
from pathfinder.documents.web.deep_links import deep_link
from pathfinder.research.ledger.scoring import STANDINGS
from pathfinder.research.report import answer_html, charts
from pathfinder.research.report.models import (
    EvidenceRow,
    QuoteRow,
    Report,
    SourceRow,
)
from pathfinder.research.report.references import source_facts
from pathfinder.store import Json
from pathfinder.text.labels import Language, labels

# Characters shown on either side of a quoted sentence. With more, the quotation is hard to find on a phone.
_CONTEXT = 220


def render(report: Report) -> str:
    """Return the text of `report.html`."""
    label = labels(Language(report["language"]))
    style, script = _asset("page.css"), _asset("page.js")
    sources = {source["n"]: _source(source, label) for source in report["sources"]}
    evidence = {item["id"]: _evidence(item, sources[item["source"]]) for item in report["evidence"]}
    page = store.render(
        "report/page.html.j2",
        report=report,
        label=label,
        style=style,
        script=script,
        policy=(
            f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
            "base-uri 'none'; form-action 'none'"
        ),
        answer=answer_html.render(report, label),
        groups={
            standing: claims
            for standing in STANDINGS
            if (claims := [claim for claim in report["claims"] if claim["standing"] == standing])
        },
        sources=sources,
        evidence=evidence,
        support=charts.support(report),
        growth=charts.growth(report["growth"]),
    )
    # Escaping leaves the characters that reverse the direction of the text around them.
    return printable(page)


@cache
def _asset(name: str) -> str:
    return Path(bundle.root(), "templates", "report", name).read_text(encoding="utf-8")


def _digest(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


def _source(source: SourceRow, label: dict[str, str]) -> Json:
    # Beside a quotation there is room for who and when, not for a list of authors.
    brief = source.copy()
    brief["authors"] = []
    if source["published"]:
        brief["fetched_at"] = ""
    link = deep_link(source["address"], "", None)
    if not link and source["address"] != source["title"]:
        brief["site"] = source["address"]
    return {
        **source,
        "link": link,
        "facts": source_facts(source, label),
        "brief": source_facts(brief, label),
    }


def _evidence(item: EvidenceRow, source: Json) -> Json:
    return {**item, "source": source, "quotes": [_quote(quote, item["address"]) for quote in item["quotes"]]}


def _quote(quote: QuoteRow, address: str) -> Json:
    """Split a quotation's sentence into the quoted words and the text on either side."""
    opening, quoted, closing = quote["sentence"].partition(quote["text"]) if quote["text"] else ("", "", "")
    if not quoted:
        opening, quoted, closing = "", quote["sentence"], ""
    link = deep_link(address, quoted, quote["page"])
    around = {"before": _clip_context(quote["before"][::-1])[::-1], "after": _clip_context(quote["after"])}
    return {**quote, **around, "opening": opening, "quoted": quoted, "closing": closing, "link": link}


def _clip_context(context: str) -> str:
    """Return the start of the context, cut at a word where the script has spaces."""
    context = re.sub(r"\n\s*", "\n", context).rstrip()
    if len(context) <= _CONTEXT:
        return context
    return re.sub(r"\s+\S{0,30}\Z", "", context[:_CONTEXT]) + " …"
