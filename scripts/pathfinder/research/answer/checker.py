"""Going through an answer, and flagging what its evidence does not bear out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from pathfinder.core import addresses
from pathfinder.core.strings import clip, one_line
from pathfinder.research.answer import citations, grounds
from pathfinder.research.answer.citations import BRACKETS, CITATION, CLAIM_ID, cited_claims
from pathfinder.research.answer.flags import AnswerCheck, Flag
from pathfinder.research.answer.grounds import CitedSources
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.verify import numbers, quoted_words, wording
from pathfinder.verify.quantities import Quantity, find_quantities
from pathfinder.verify.quoted_words import QuotedWords
from pathfinder.verify.statements import CODE_SPAN, Statement, StatementKind

_LOOKS_LIKE_A_CITATION = re.compile(
    r"(?i)[\[(【{]\s*(?:see |cf\. )?(?:claims?[ _#:-]*|(?:ev|hole)_)\d+[^\[\]()\n]{0,40}[\])】}]|"
    r"\[\s*(?:sources?|refs?|citation|evidence|findings?|[cs])[ _#:.-]*\d+\s*\]|\bclaim_\d+|"
    r"[\[【]\^?[1-9]\d{0,2}(?:\s*[,;–-]\s*\d{1,3})*(?:†[^】]*)?[\]】](?!\()|\[\^\w+\]"
)
_INTERVAL_BEFORE = re.compile(r"(?:\b(?:range|interval|CI|IQR|list|array|shape)|[=∈])[ :,]*(?:of |is )?\Z")
# Emphasis, the marks that continue a block quote, and the target of a link. `2 * 3` and `2*3` stay.
_MARKUP = re.compile(r"\*\*|__|(?<![\w)%])[*_](?=\S)|(?<=\S)[*_](?![\w(])|(?<=\n)[ >]+|(?<=\])\([^()\s]*\)")
_DATE_OF_READING = re.compile(r"(?i)\b(?:as of|as at|read|retrieved|accessed|fetched|today|now)\b|기준|현재")
_IN_TABLE = (StatementKind.HEADER_CELL, StatementKind.CELL)
_MIN_STATEMENT_BYTES = 25
_EXCERPT_LENGTH = 80


class AnswerChecker:
    """Goes through an answer a paragraph or row at a time, and remembers the numbers that it has assumed."""

    def __init__(self, ledger: Ledger, answer: str) -> None:
        self._ledger = ledger
        self._answer = answer
        self._statements = citations.split_answer(answer)
        self._claims = dict(
            zip(self._statements, citations.claims_behind(ledger, self._statements), strict=True)
        )
        self._questions = [ledger.question, *(item.question for item in ledger.audit.follow_ups)]
        self._established: list[Quantity] = []
        self._check = AnswerCheck()
        # The answer with all that is not prose blanked out, so that offsets hold.
        citing = [match.span() for match in BRACKETS.finditer(answer) if CLAIM_ID.search(match[0])]
        self._prose = _blank(answer, [*citing, *addresses.find_spans(answer), *_spans(_MARKUP, answer)])

    def run(self) -> AnswerCheck:
        """Make every check, and return the flags in the order of the answer, after those of addresses."""
        self._check_addresses()
        table_is_own_view = False
        previous: Sequence[Statement] = ()
        for _, group in groupby(self._statements, key=lambda statement: statement.block):
            block = list(group)
            if block[0].kind is StatementKind.HEADER_CELL:
                table_is_own_view = any(wording.is_own_view(each.text) for each in previous)
            self._check_block(block, table_is_own_view and block[0].kind in _IN_TABLE)
            previous = block
        return self._check

    @cached_property
    def _all_claims(self) -> list[str]:
        """The claims that are cited anywhere in the answer."""
        return list(dict.fromkeys(citations.current_claims(self._ledger, self._answer)))

    @cached_property
    def _all_sources(self) -> CitedSources:
        return CitedSources(self._ledger, self._all_claims)

    def _flag(self, kind: str, subject: str, start: int, statement: Statement | None = None) -> None:
        excerpt = ""
        if statement:
            first = max(statement.start, min(start - _EXCERPT_LENGTH // 2, statement.end - _EXCERPT_LENGTH))
            words = self._answer[first : statement.end]
            if first > statement.start:
                words = "…" + words.partition(" ")[2]
            words = one_line(re.sub(rf"\s*{CITATION.pattern}|\*\*", "", words))
            row = one_line(CITATION.sub("", statement.row))
            excerpt = clip(f"{clip(row, 30)} | {words}" if row else words, _EXCERPT_LENGTH + 20)
        self._check.flags.append(Flag(kind, subject, start, self._answer.count("\n", 0, start) + 1, excerpt))

    def _check_addresses(self) -> None:
        known = set(addresses.find_all(" ".join(self._questions)))
        for item in self._ledger.evidence.values():
            known.update((item.source, item.final_address))
            known.update(address for quote in item.checked for address in addresses.find_all(quote.whole))
        known = {address.partition("#")[0] for address in known}
        for start, end in addresses.find_spans(self._answer):
            if self._answer[start:end].partition("#")[0] not in known:
                self._flag("address", self._answer[start:end], start)

    def _check_block(self, block: Sequence[Statement], is_own_view: bool) -> None:
        """Check one paragraph, list item, table row or heading."""
        first = block[0]
        is_own_view = is_own_view or wording.is_own_view(f"{first.lead_in} {first.heading} {first.row}")
        quoted = self._check_quotations(block)
        needs_citation = False
        for statement in block:
            cites = bool(cited_claims(statement.text))
            says_own_view = wording.is_own_view(f"{statement.text} {statement.column}")
            is_own = not cites and (is_own_view or says_own_view or wording.says_not_found(statement.text))
            prose = _blank(self._prose[statement.start : statement.end], quoted, statement.start)
            prose = self._check_lookalikes(statement, prose)
            self._check_numbers(statement, prose, block, is_own)
            self._check_citations(statement, block)
            needs_citation |= not is_own and not prose.rstrip().endswith((":", "?", "：", "？"))
            # What follows "I assume ..." in a paragraph that cites nothing goes on from it.
            is_own_view |= says_own_view and not self._claims[statement]
        if first.kind in (StatementKind.SENTENCE, StatementKind.CELL):
            self._check_is_cited(block, needs_citation)

    def _check_is_cited(self, block: Sequence[Statement], needs_citation: bool) -> None:
        text = " | " if block[0].kind is StatementKind.CELL else " "
        text = text.join(statement.text for statement in block)
        prose = one_line(self._prose[block[0].start : block[-1].end])
        is_statement = len(prose.encode()) >= _MIN_STATEMENT_BYTES or any(
            quantity.unit for quantity in find_quantities(prose)
        )
        is_lead_in = prose.endswith((":", "："))
        if cited_claims(text) or any(self._claims[statement] for statement in block):
            self._check.paragraphs += 1
        elif needs_citation and is_statement and not is_lead_in:
            self._check.paragraphs += 1
            self._flag("uncited", clip(text, 100), block[0].start)

    def _claims_in_reach(self, statement: Statement) -> list[str]:
        """Return the claims that a statement is held against: the nearest that are cited round it."""
        if cited_claims(statement.text):
            return self._claims[statement]
        section = statement.text if statement.kind is StatementKind.HEADING else statement.heading
        if statement.kind in (StatementKind.HEADING, StatementKind.HEADER_CELL):
            nearby = [
                name for each, names in self._claims.items() if each.heading == section for name in names
            ]
        else:
            nearby = self._claims[statement]
        return list(dict.fromkeys(nearby)) or self._all_claims

    def _check_quotations(self, block: Sequence[Statement]) -> list[tuple[int, int]]:
        """Flag words given as a quotation that the cited sources lack. Return where the true ones stand."""
        true_spans = []
        for quoted in self._quoted_in(block):
            holders = [each for each in block if each.start < quoted.end and quoted.start < each.end]
            if not holders or not (quoted.is_attributed or cited_claims(holders[-1].text)):
                continue
            self._check.quotations += 1
            sources = CitedSources(self._ledger, self._claims_in_reach(holders[-1]))
            is_asked = not quoted.is_attributed and quoted_words.stands_in(quoted.text, self._questions)
            if is_asked or sources.have_words(quoted.text):
                true_spans.append((quoted.start, quoted.end))
            else:
                kind = "quotation" if sources.are_stored else "unchecked_quotation"
                self._flag(kind, clip(one_line(quoted.text), 100), max(quoted.start, holders[0].start))
        return true_spans

    def _quoted_in(self, block: Sequence[Statement]) -> list[QuotedWords]:
        start, end = block[0].start, block[-1].end
        prose = self._prose[start:end]
        outside_code = CODE_SPAN.sub(lambda match: re.sub("[\"'“”‘’]", " ", match[0]), prose)
        found = [
            replace(quoted, start=start + quoted.start, end=start + quoted.end)
            for quoted in quoted_words.find_quoted_words(outside_code)
        ]
        if not block[0].in_block_quote or block[0].kind is not StatementKind.SENTENCE:
            return found
        if found or quoted_words.is_callout(block[0].text):
            return found
        for statement in block:
            words = re.split(r"(?:^|\s)(?:—|--) ?(?=[A-Z])", self._prose[statement.start : statement.end])[0]
            found.append(QuotedWords(words, statement.start, statement.start + len(words), True))
        return [quoted for quoted in found if quoted.text.strip()]

    def _check_lookalikes(self, statement: Statement, prose: str) -> str:
        """Flag what looks like a citation and is none. Return the prose without it."""
        outside_code = _blank(prose, _spans(CODE_SPAN, prose))
        spans = _spans(_LOOKS_LIKE_A_CITATION, outside_code)
        spans = [(start, end) for start, end in spans if not _INTERVAL_BEFORE.search(prose, 0, start)]
        for start, end in spans:
            self._check.citations += 1
            self._flag("citation", prose[start:end], statement.start + start, statement)
        return _blank(prose, spans)

    def _check_numbers(
        self, statement: Statement, prose: str, block: Sequence[Statement], is_own: bool
    ) -> None:
        is_row_number = statement.kind is StatementKind.CELL and not statement.row and prose.strip().isdigit()
        if not find_quantities(prose) or (is_row_number and len(prose.strip()) < 3):
            return
        cites = bool(cited_claims(statement.text))
        sources = CitedSources(self._ledger, self._claims_in_reach(statement))
        code = [match for match in CODE_SPAN.finditer(prose) if find_quantities(match[0])]
        prose = _blank(prose, [match.span() for match in code if not cites or sources.have_words(match[0])])
        backing = self._grounds(statement, block, sources)
        result = numbers.check_numbers(prose, backing)
        self._established += result.established
        self._check.numbers += len(result.checked)
        for wrong in result.wrong_calculations:
            shown = one_line(prose[wrong.start : wrong.end])
            self._flag("arithmetic", shown, statement.start + wrong.start, statement)
        if is_own:
            self._established += result.unbacked
            return
        unbacked = {numbers.describe(quantity, backing): quantity for quantity in result.unbacked}
        if not cites and unbacked:
            # An uncited sentence may name what is cited anywhere in the answer.
            sources = self._all_sources
        for subject, quantity in unbacked.items():
            if not self._is_known_name(quantity, sources):
                self._flag("number", subject, statement.start + quantity.start, statement)

    def _grounds(
        self, statement: Statement, block: Sequence[Statement], sources: CitedSources
    ) -> numbers.Grounds:
        """Return all that a statement's numbers may stand in."""
        # A number that was moved from a neighbour's claim must not pass as this one's context.
        neighbours = CitedSources(self._ledger, {name for each in block for name in self._claims[each]})
        others = [quote.whole for item in neighbours.evidence for quote in item.checked]
        found = grounds.grounds_of(sources.evidence, leave_out=others)
        labels = list(found.labels)
        if _DATE_OF_READING.search(statement.text):
            labels += [item.fetched_at[:10] for item in sources.evidence]
        if cited_claims(statement.text):
            # A cited sentence may use an earlier assumption only where it is worded as reasoning.
            established = self._established if wording.is_own_view(statement.text) else []
        else:
            established = self._established
        return numbers.Grounds(found.quotations, [*found.context, *self._questions], labels, established)

    def _is_known_name(self, quantity: Quantity, sources: CitedSources) -> bool:
        """Tell whether a number is part of a name, such as `PEP 703`, that the research has met."""
        if not quantity.is_plain:
            return False
        if not quantity.name:
            return self._is_known_version(quantity, sources)
        titles = [f"{item.title} {item.source}" for item in self._ledger.evidence.values()]
        name = re.compile(rf"(?i)\b{quantity.name}\W?0*{re.escape(quantity.text)}(?!\.?\d)")
        if any(map(name.search, titles)):
            return True
        # A clone lacks the stored pages, and must not fail a sentence that passed where it was written.
        return sources.have_name(quantity.name, quantity.text) or not sources.are_stored

    def _is_known_version(self, quantity: Quantity, sources: CitedSources) -> bool:
        """Tell whether a number with no name before it is a version or a clause that the sources speak of."""
        points = quantity.text.count(".")
        # "3.14" alone could be a measure. It is a version if the answer also says "Python 3.14".
        named = rf"(?<=[a-z,] )[A-Z]\w+ {re.escape(quantity.text)}(?!\.?\d)"
        if not points or (points == 1 and not re.search(named, self._prose)):
            return False
        if sources.have_name("", quantity.text) or not sources.are_stored:
            return True
        # A rule's own words seldom give its number, so another cited source may. It must not replace
        # a number that the quotation does give.
        quotations = (quote.whole for item in sources.evidence for quote in item.checked)
        has_rival = any(
            each.text.count(".") == points for text in quotations for each in find_quantities(text)
        )
        return not has_rival and self._all_sources.have_name("", quantity.text)

    def _check_citations(self, statement: Statement, block: Sequence[Statement]) -> None:
        """Flag citations of missing claims, and of refuted or unverified ones with no word of doubt."""
        setting = [each.text for each in block] if statement.kind is StatementKind.CELL else [statement.text]
        words = " | ".join([statement.lead_in, statement.column, *setting])
        text = self._answer[statement.start : statement.end]
        for name in cited_claims(text):
            self._check.citations += 1
            start = statement.start + max(0, text.find(name))
            claims = [self._ledger.scored_claims()[current] for current in self._ledger.resolve(name)]
            doubtful = [scored for scored in claims if scored.score.standing in ("refuted", "unverified")]
            if not claims:
                self._flag("missing", name, start, statement)
            elif doubtful and not wording.expresses_doubt(words, doubtful[0].claim.statement):
                self._flag(doubtful[0].score.standing, name, start, statement)


def _spans(pattern: re.Pattern[str], text: str) -> list[tuple[int, int]]:
    return [match.span() for match in pattern.finditer(text)]


def _blank(text: str, spans: Iterable[tuple[int, int]], offset: int = 0) -> str:
    """Return a text with spaces in place of these spans, which count from `offset` before its start."""
    characters = list(text)
    for start, end in spans:
        for position in range(max(0, start - offset), min(len(text), end - offset)):
            characters[position] = " "
    return "".join(characters)
