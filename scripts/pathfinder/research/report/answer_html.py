"""A report's answers as HTML. Citations lead to its evidence, and links only to its sources."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import unquote

from pathfinder.documents.web.deep_links import deep_link
from pathfinder.research.answer.citations import CITATION, CLAIM_ID, cited_claims
from pathfinder.research.report import brief
from pathfinder.research.report.models import Report, SentenceRow
from pathfinder.research.report.references import References
from pathfinder.verify.page import marked_text
from pathfinder.verify.page.marked_text import MarkedStatement
from pathfinder.verify.verdicts import SentenceVerdict

_SPACED_CITATION = re.compile(rf" ?{CITATION.pattern}")


@dataclass(frozen=True)
class SentenceNote:
    """What the page says of one audited sentence, with the ids of the references that it rests on."""

    id: str
    text: str
    verdict: SentenceVerdict
    reason: str
    evidence: list[str]


class AnswerRenderer:
    """Renders the answer and follow-ups of one report, and keeps their references and sentences."""

    def __init__(self, report: Report, label: Mapping[str, str]) -> None:
        self.references = References(report)
        self._label = label
        self._is_brief = brief.is_brief(report)
        self._replaced = report["replaced"]
        self._standings = {claim["id"]: claim["standing"] for claim in report["claims"]}
        addresses = (source["address"] for source in report["sources"])
        self._links = {_page_of(address): deep_link(address, "", None) for address in addresses}
        self._audited: dict[str, SentenceRow] = {}

    def render(self, answer: str, sentences: Sequence[SentenceRow], id_prefix: str = "") -> str:
        """Return an answer as HTML. If it was audited, each of its sentences can be selected."""
        statements = []
        for row in sentences if brief.was_audited(sentences) else ():
            name = id_prefix + row["id"]
            self._audited[name] = row
            statements.append(
                MarkedStatement(name, row["start"], row["end"], SentenceVerdict(row["verdict"]))
            )
        return marked_text.render(
            answer, statements, self._label, link_target=self._link_target, citation_html=self._citation
        )

    def notes(self) -> list[SentenceNote]:
        """Return a note for each audited sentence of the answers that have been rendered."""
        return [
            SentenceNote(
                name,
                marked_text.plain_text(_SPACED_CITATION.sub("", row["text"])),
                SentenceVerdict(row["verdict"]),
                CLAIM_ID.sub(self._in_reason, self.references.with_titles(row["reason"])),
                [self._target(claim)[0] for claim in row["claims"]],
            )
            for name, row in self._audited.items()
        ]

    def _link_target(self, address: str) -> str | None:
        # The source's own address is used, since the model's could have text added after a `#`.
        return self._links.get(_page_of(address))

    def _citation(self, brackets: str) -> str | None:
        if CITATION.fullmatch(brackets):
            return "".join(dict.fromkeys(map(self._marks, cited_claims(brackets))))
        if cited_claims(brackets):
            return " " + CLAIM_ID.sub(lambda match: self._marks(match[0]), escape(brackets))
        return None

    def _marks(self, name: str) -> str:
        return "".join(map(self._mark, self._replaced.get(name) or [name]))

    def _mark(self, name: str) -> str:
        if name not in self._standings:
            return f' <span class="caveat">{escape(self._label["flag_missing"].format(name))}</span>'
        standing = self._standings[name]
        target, number = self._target(name)
        spoken = self._label["html_reference" if self._is_brief else "html_claim"].format(number)
        shown = number
        if standing != "supported":
            # Doubt is spelled out, so that it doesn't depend on colour.
            shown = f"{number} {self._label[standing].lower()}"
            spoken = f"{spoken}, {self._label[standing]}"
        return f'<a class="cite {standing}" href="#{target}" aria-label="{spoken}"><span>{shown}</span></a>'

    def _target(self, claim: str) -> tuple[str, str]:
        """Return the id and number of what a claim's citation opens: a reference in a brief, or the claim."""
        if not self._is_brief:
            return claim, claim.removeprefix("claim_")
        [reference] = self.references.cite(claim)
        return f"reference_{reference.number}", str(reference.number)

    def _in_reason(self, match: re.Match[str]) -> str:
        return f"[{self._target(match[0])[1]}]" if match[0] in self._standings else match[0]


def _page_of(address: str) -> str:
    return unquote(address.partition("#")[0])
