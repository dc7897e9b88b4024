"""The report as Markdown."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from pathfinder import store
from pathfinder.core.strings import markdown_text, printable
from pathfinder.documents.identity import is_web
from pathfinder.research.ledger.scoring import STANDINGS
from pathfinder.research.report.checks import CITATION, cited
from pathfinder.store import Json
from pathfinder.text.labels import words


def render(report: Json) -> str:
    label = words(report["language"] == "ko")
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


def source_facts(source: Json, label: Mapping[str, str]) -> list[str]:
    """What a reader should know of a source besides its title: who, when, and any caveat."""
    facts = ["; ".join(source["authors"]), source["site"]]
    if (days := source["age_days"]) is None:
        facts.append(label["undated"])
    else:
        age = label["age_years"].format(days // 365) if days >= 730 else label["age_days"].format(days)
        facts.append(f"{label['published'].format(source['published'])} ({age})")
    facts += [label["fetched"].format(source["fetched_at"][:10])] if source["fetched_at"] else []
    facts += [label[key] for key in ("abstract_only", "struck") if source[key]]
    facts += [label["same_work"].format(source["work"])] if source["work"] != source["n"] else []
    return [fact for fact in facts if fact]


def _link(address: str) -> str:
    return f"<{quote(address, safe=':/?#@!$&()*+,;=%~')}>" if is_web(address) else markdown_text(address)


def _answer(report: Json, label: Mapping[str, str]) -> str:
    """The model's Markdown, with no live markup of its own and with doubtful citations marked."""
    standings = {claim["id"]: claim["standing"] for claim in report["claims"]}

    def mark(match: re.Match[str]) -> str:
        names = [now for name in cited(match[0]) for now in report["replaced"].get(name, [name])]
        doubts = {
            name: label[standings[name]] for name in names if standings.get(name, "supported") != "supported"
        }
        return " ".join(
            f"[{name}]" + (f" ({doubts[name].lower()})" if name in doubts else "") for name in names
        )

    # The model has read untrusted pages: an image or a link in its answer could carry text away.
    inert = re.sub(r"<(?=[A-Za-z/!?])", "&lt;", printable(report["answer"]))
    inert = re.sub(r"\](?=\(|:\s*\S+\s*(?:[\"'(].*)?$)", "]\u200b", inert, flags=re.MULTILINE)
    return CITATION.sub(mark, inert)
