"""The references of a brief: the evidence of each cited claim, numbered in the order of first use."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pathfinder.documents.web.deep_links import deep_link
from pathfinder.research.report.models import ClaimRow, EvidenceRow, LinkRow, QuoteRow, Report, SourceRow

# A reference shows this many pieces of evidence for a claim, and as many against it. The ledger has them all.
_MAX_PER_SIDE = 3
# A quotation is shown in its whole sentence, unless that adds more characters than this.
_MAX_ADDED = 240
# A quotation with more line breaks than this is placed by a range of lines.
_MAX_BREAKS = 2
_EVIDENCE_ID = re.compile(r"\bev_\d+\b")


@dataclass(frozen=True)
class CitedEvidence:
    """One piece of evidence behind a reference, with how it counts and where it is from."""

    link: LinkRow
    evidence: EvidenceRow
    source: SourceRow


@dataclass(frozen=True)
class Reference:
    """What one citation mark leads to."""

    number: int
    claim: ClaimRow
    shown: list[CitedEvidence]
    # How many more pieces of evidence count for or against the claim.
    omitted: int


class References:
    """Hands out the numbers of references as an answer's citations are met."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._claims = {claim["id"]: claim for claim in report["claims"]}
        self._evidence = {item["id"]: item for item in report["evidence"]}
        self._by_content: dict[object, Reference] = {}

    @property
    def cited(self) -> list[Reference]:
        """The references that have been handed out, in the order of their numbers."""
        return list(self._by_content.values())

    def cite(self, name: str) -> list[Reference]:
        """Return the references of a claim, or of those that replaced it. An unknown claim has none."""
        current = [now for now in self._report["replaced"].get(name, [name]) if now in self._claims]
        references = []
        for now in current:
            reference = self._reference(self._claims[now])
            references.append(self._by_content.setdefault(_content(reference), reference))
        return references

    def with_titles(self, text: str) -> str:
        """Return a worker's words with each evidence id replaced by the title of its source."""

        def title(match: re.Match[str]) -> str:
            if match[0] not in self._evidence:
                return match[0]
            return f"“{self._source_of(self._evidence[match[0]])['title']}”"

        return _EVIDENCE_ID.sub(title, text)

    def _reference(self, claim: ClaimRow) -> Reference:
        links = [link for link in claim["evidence"] if not link["discounted"]]
        if not any(link["side"] == "supports" for link in links):
            # The reader must see what the claim stood on, and why that does not count.
            links = claim["evidence"]
        shown = []
        for side in ("supports", "qualifies", "rebuts"):
            for link in [link for link in links if link["side"] == side][:_MAX_PER_SIDE]:
                evidence = self._evidence[link["id"]]
                shown.append(CitedEvidence(link, evidence, self._source_of(evidence)))
        return Reference(len(self._by_content) + 1, claim, shown, len(links) - len(shown))

    def _source_of(self, evidence: EvidenceRow) -> SourceRow:
        return self._report["sources"][evidence["source"] - 1]


def _content(reference: Reference) -> object:
    """Return what a reference shows, so that claims which rest on the same sentences share one number."""
    if reference.omitted or not all(cited.evidence["quotes"] for cited in reference.shown):
        return reference.claim["id"]
    shown = tuple(
        (
            cited.source["n"],
            cited.link["side"],
            cited.link["discounted"],
            quote["heading"],
            quoted_words(quote),
        )
        for cited in reference.shown
        for quote in cited.evidence["quotes"]
    )
    return reference.claim["standing"], shown


def quoted_words(quote: QuoteRow) -> str:
    """Return a quotation in its whole sentence or, if that is very long, with ellipses for the rest."""
    opening, quoted, closing = quote["sentence"].partition(quote["text"] or quote["sentence"] or " ")
    if not quoted or len(opening) + len(closing) <= _MAX_ADDED:
        return quote["sentence"].removeprefix("• ")
    if opening:
        quoted = f"… {quoted}"
    if closing:
        quoted = f"{quoted} …"
    return quoted


def place_of(quote: QuoteRow, label: Mapping[str, str]) -> str:
    """Say where in its source a quotation stands, such as "p. 3", "slide 2" or "line 120"."""
    if quote["place"]:
        return quote["place"]
    if quote["page"]:
        return label["page"].format(quote["page"])
    if quote["line"]:
        lines = _lines_of(quote)
        return label["line" if lines.isdigit() else "lines"].format(lines)
    return ""


def _lines_of(quote: QuoteRow) -> str:
    """Return a quotation's first line or, as only part of a long one may be shown, its range of lines."""
    first, breaks = quote["line"] or 0, quote["text"].count("\n")
    return f"{first}–{first + breaks}" if breaks > _MAX_BREAKS else str(first)


def places_of(quotes: Sequence[QuoteRow], label: Mapping[str, str]) -> str:
    """Say where several quotations of one source stand, such as "lines 12, 40"."""
    places = list(dict.fromkeys(filter(None, (place_of(quote, label) for quote in quotes))))
    if len(places) > 1 and all(
        quote["line"] and not quote["place"] and not quote["page"] for quote in quotes
    ):
        return label["lines"].format(", ".join(dict.fromkeys(map(_lines_of, quotes))))
    return ", ".join(places)


def dated_status(source: SourceRow, label: Mapping[str, str]) -> list[str]:
    """List what decides how far a source can be relied on today: its date, its status and any caveat."""
    return [source["published"] or label["undated"], *status_of(source, label)]


def status_of(source: SourceRow, label: Mapping[str, str]) -> list[str]:
    """List what a source says of itself, such as "Draft", and whether only a copy or a part was read."""
    facts = [source["status"], source["via"]]
    if source["abstract_only"]:
        facts.append(label["abstract_only"])
    return [fact for fact in facts if fact]


def quotation_link(source: SourceRow, quote: QuoteRow | None) -> str | None:
    """Return a link that opens the copy that was read, at a quotation. A local file has none."""
    address = source["read_at"] or source["address"]
    if quote is None:
        return deep_link(address, "", None)
    return deep_link(address, quote["text"], quote["page"])


def caveat_of(link: LinkRow, evidence: EvidenceRow, label: Mapping[str, str]) -> str:
    """Say why a piece of evidence does not count, or what has happened to it since it was recorded."""
    discounted = link["discounted"]
    detail = link["reason"] if discounted == "failed_audit" else evidence["note"]
    if not discounted:
        return detail
    return "; ".join(filter(None, [f"{label['no_weight']}: {label[discounted]}", detail]))


def source_facts(source: SourceRow, label: Mapping[str, str]) -> list[str]:
    """List what a bibliography says of a source besides its title: who, when, and any caveat."""
    published = label["published"].format(source["published"]) if source["published"] else label["undated"]
    facts = ["; ".join(source["authors"]), source["site"], published, *status_of(source, label)]
    if source["supplied"]:
        facts.append(label["supplied_by_worker"])
    if source["fetched_at"]:
        facts.append(label["fetched"].format(source["fetched_at"][:10]))
    if source["struck"]:
        facts.append(label["struck"])
    if source["work"] != source["n"]:
        facts.append(label["same_work"].format(source["work"]))
    return [fact for fact in facts if fact]
