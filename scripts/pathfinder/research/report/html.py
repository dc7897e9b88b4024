"""The report as one HTML page."""

from collections import defaultdict
from collections.abc import Mapping

from pathfinder.research.ledger.models import id_number
from pathfinder.research.ledger.scoring import STANDINGS
from pathfinder.research.report import brief, charts, references
from pathfinder.research.report.models import Report
from pathfinder.text.labels import Language, labels


def render(report: Report) -> str:
    """Return the text of `report.html`."""
    from pathfinder.research.report.answer_html import AnswerRenderer
    from pathfinder.verify.page import excerpts, frame

    language = Language(report["language"])
    answers = AnswerRenderer(report, labels(language))
    answer = answers.render(report["answer"], report["sentences"])
    follow_ups = [
        {**item, "html": answers.render(item["answer"], item["sentences"], f"f{number}-")}
        for number, item in enumerate(report["follow_ups"], 1)
    ]
    notes = answers.notes()
    claims = sorted(report["claims"], key=lambda claim: id_number(claim["id"]))
    standings = [claim["standing"] for claim in claims]
    return frame.render_page(
        "report/page.html.j2",
        language,
        ("report/ledger.css", "report/ledger.js"),
        report=report,
        answer=answer,
        follow_ups=follow_ups,
        notes=notes,
        cited=answers.references.cited,
        claims=claims,
        standing_counts={name: standings.count(name) for name in STANDINGS if name in standings},
        evidence={item["id"]: item for item in report["evidence"]},
        claims_by_source=_claims_by_source(report),
        support=charts.support(report),
        growth=charts.growth(report["growth"]),
        brief=brief,
        references=references,
        excerpt=excerpts.excerpt,
    )


def _claims_by_source(report: Report) -> Mapping[int, list[str]]:
    """Return, for the number of each source, the claims that its evidence bears on."""
    source_of = {item["id"]: item["source"] for item in report["evidence"]}
    found: dict[int, set[str]] = defaultdict(set)
    for claim in report["claims"]:
        for link in claim["evidence"]:
            found[source_of[link["id"]]].add(claim["id"])
    return {source["n"]: sorted(found[source["n"]], key=id_number) for source in report["sources"]}
