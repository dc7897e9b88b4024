"""The report as Markdown."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from pathfinder import store
from pathfinder.core.addresses import is_web
from pathfinder.core.strings import markdown_text, printable
from pathfinder.research.answer.checks import CITATION, cited_claims
from pathfinder.research.ledger.scoring import STANDINGS
from pathfinder.research.report.answer_markdown import make_inert
from pathfinder.research.report.models import (
    Report,
    SourceRow,
)
from pathfinder.text.labels import Language, labels


def render(report: Report) -> str:
    """Return the text of `report.md`."""
    label = labels(Language(report["language"]))
    return store.render(
        "report.md.j2",
        report=report,
        label=label,
        standings=STANDINGS,
        evidence={item["id"]: item for item in report["evidence"]},
        answer=_answer(report, label),
        link=_link,
        facts=lambda source: source_facts(source, label),
    )


def source_facts(source: SourceRow, label: Mapping[str, str]) -> list[str]:
    """List what a reader should know of a source besides its title: who, when, and any caveat."""
    facts = ["; ".join(source["authors"]), source["site"]]
    if (days := source["age_days"]) is None:
        facts.append(label["undated"])
    else:
        age = label["age_years"].format(days // 365) if days >= 730 else label["age_days"].format(days)
        facts.append(f"{label['published'].format(source['published'])} ({age})")
    if source["fetched_at"]:
        facts.append(label["fetched"].format(source["fetched_at"][:10]))
    if source["abstract_only"]:
        facts.append(label["abstract_only"])
    if source["struck"]:
        facts.append(label["struck"])
    if source["work"] != source["n"]:
        facts.append(label["same_work"].format(source["work"]))
    return [fact for fact in facts if fact]


def _link(address: str) -> str:
    return f"<{quote(address, safe=':/?#@!$&()*+,;=%~')}>" if is_web(address) else markdown_text(address)


def _answer(report: Report, label: Mapping[str, str]) -> str:
    """Return the answer with its doubtful citations marked, and with no live markup."""
    standings = {claim["id"]: claim["standing"] for claim in report["claims"]}

    def mark(match: re.Match[str]) -> str:
        names = [now for name in cited_claims(match[0]) for now in report["replaced"].get(name, [name])]
        doubts = {
            name: label[standings[name]] for name in names if standings.get(name, "supported") != "supported"
        }
        return " ".join(
            f"[{name}]" + (f" ({doubts[name].lower()})" if name in doubts else "") for name in names
        )

    return make_inert(CITATION.sub(mark, printable(report["answer"])))
