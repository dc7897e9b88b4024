"""What a brief says around its answer, in any format: title, notices, how it was checked, and unknowns."""

import re
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence

from pathfinder.core.strings import one_line
from pathfinder.documents.errors import without_advice
from pathfinder.research.report.models import CheckRow, Report, SentenceRow
from pathfinder.research.web_search.outage import THE_WEB
from pathfinder.text import sentences
from pathfinder.text.negation import negations
from pathfinder.text.terms import term_set
from pathfinder.verify.verdicts import SentenceVerdict

# The checks that code makes of an answer. Where its sentences have verdicts, those say more.
ANSWER_CHECKS = ("citations", "paragraphs", "answer_numbers", "answer_quotations")
_TITLE_LENGTH = 120
_GAP_LENGTH = 200
_MAX_GAPS = 5
_ALIKE_REASONS = 3
# An unknown is the answer's own when one section of the answer has this share of its words.
_REPEATED_SHARE = 0.6
# An answer with this many sentences on what was not found has its own account of the unknowns.
_OWN_UNKNOWNS = 2
_SECTION = re.compile(r"^#{1,6} ", re.MULTILINE)


def is_brief(report: Report) -> bool:
    """Tell whether the report is an audited answer with references, with its ledger set apart."""
    return bool(report["depth"] and report["answer"])


def title(question: str, planned: str = "") -> str:
    """Return a short question whole. For a long one, take the planner's title or what it asks first."""
    question = one_line(question)
    if len(question) <= _TITLE_LENGTH:
        return question
    if planned:
        return planned
    asking = (sentence for sentence in sentences.split(question) if sentence.endswith(("?", "？")))
    return _shorten(next(asking, question), _TITLE_LENGTH)


def notices(report: Report, label: Mapping[str, str]) -> list[str]:
    """List what a reader must know before relying on the answer. A finished, audited one needs nothing."""
    if not report["evidence"] and report["status"] == "paused" and not report["iteration"]:
        return [label["paused_before_exploring"].format(report["session"])]
    if not report["evidence"]:
        return [label["nothing_found"]]
    if not report["answer"]:
        key = "no_answer" if report["claims"] else "no_model_answer"
        return [label[key].format(report["session"])]
    found = []
    if not report["depth"] or not was_audited(report["sentences"]):
        found.append(label["not_audited"])
    if report["depth"] and report["status"] != "completed":
        found.append(label["unfinished"].format(report["session"]))
    elif (report["answer_iteration"] or 0) < report["iteration"]:
        found.append(label["old_answer"].format(report["answer_iteration"]))
    return found


def was_audited(rows: Sequence[SentenceRow]) -> bool:
    """Tell whether an auditor has ever judged any of these sentences."""
    return any(row["verdict"] != SentenceVerdict.UNCHECKED or row["reason"] for row in rows)


def failed_sentences(rows: Sequence[SentenceRow]) -> list[SentenceRow]:
    """Return the sentences to mark. An answer that was never audited gets one notice in place of marks."""
    if not was_audited(rows):
        return []
    return [row for row in rows if not SentenceVerdict(row["verdict"]).is_sound]


def how_checked(report: Report, label: Mapping[str, str]) -> str:
    """Say how the answer and its follow-ups were checked, with the count of each verdict."""
    rows = _all_sentences(report)
    if not was_audited(rows):
        return label["not_audited"]
    counts = Counter(row["verdict"] for row in rows)
    tally = [
        label[f"count_{verdict}"].format(counts[verdict]) for verdict in SentenceVerdict if counts[verdict]
    ]
    outcome = label["some_failed"] if failed_sentences(rows) else label["none_failed"]
    return f"{label['how_checked'].format(', '.join(tally))} {outcome} {label['uncited_means']}"


def how_checked_briefly(report: Report, label: Mapping[str, str]) -> str:
    """Say how the answer was checked, and count the verdicts only if something failed."""
    rows = _all_sentences(report)
    if not was_audited(rows) or failed_sentences(rows):
        return how_checked(report, label)
    return f"{label['all_passed']} {label['uncited_means']}"


def further_unknowns(report: Report, label: Mapping[str, str]) -> list[str]:
    """List what was looked for in vain or never looked for, except what the answer itself speaks of.

    The writer was shown all of it. If it wrote of what was not found, it has chosen what matters to a reader,
    and the workers' own notes stay in the ledger.
    """
    if _has_own_unknowns(report["sentences"]):
        return []
    sections = [term_set(section) for section in _SECTION.split(report["answer"])]

    def is_new(text: str) -> bool:
        words = term_set(text)
        return not words or all(len(words & section) < _REPEATED_SHARE * len(words) for section in sections)

    lines = []
    for unknown in report["unknowns"]:
        text = unknown["missing"] or _first_sentence(unknown["question"])
        if is_new(text):
            lines.append(text)
    told = {unknown["id"] for unknown in report["unknowns"]}
    gaps = [
        gap for gap in report["gaps"] if gap["id"] not in told and is_new(_first_sentence(gap["question"]))
    ]
    for gap in gaps[:_MAX_GAPS]:
        outcome = label["nothing_new"] if gap["explored"] else label["not_explored"]
        lines.append(f"{_first_sentence(gap['question'])} ({outcome})")
    if len(gaps) > _MAX_GAPS:
        lines.append(label["more"].format(len(gaps) - _MAX_GAPS))
    return list(dict.fromkeys(lines))


def open_questions(report: Report, label: Mapping[str, str]) -> list[tuple[str, str]]:
    """List every question that the research left open, each with what came of it."""
    questions = {}
    for gap in report["gaps"]:
        outcome = label["nothing_new"] if gap["explored"] else label["not_explored"]
        questions[gap["id"]] = (gap["question"], outcome)
    for unknown in report["unknowns"]:
        outcome = label["not_fully_answered"]
        if unknown["missing"]:
            outcome = label["progress_missing"].format(unknown["missing"])
        questions[unknown["id"]] = (unknown["question"], outcome)
    return list(questions.values())


def web_note(report: Report) -> str:
    """Return a short sentence, after a space, if the web was not searched. The ledger has the cause."""
    reasons = [row["reason"] for row in report["unread"] if row["source"] == THE_WEB]
    return f" {reasons[0].partition(',')[0]}." if reasons else ""


def unread_by_reason(report: Report, *, with_web: bool = True) -> dict[str, list[str]]:
    """Group the sources that were not read, or not in full, by the reason."""
    groups: dict[str, list[str]] = {}
    for row in report["unread"]:
        if with_web or row["source"] != THE_WEB:
            groups.setdefault(without_advice(row["reason"]), []).append(row["source"])
    return groups


def unread_by_kind(report: Report) -> dict[str, list[str]]:
    """Group the unread sources for `report.md`. Many reasons that differ after a colon become one."""
    groups = unread_by_reason(report, with_web=False)
    kinds = Counter(reason.partition(": ")[0] for reason in groups)
    merged: dict[str, list[str]] = {}
    for reason, sources in groups.items():
        kind = reason.partition(": ")[0]
        merged.setdefault(f"{kind}." if kinds[kind] >= _ALIKE_REASONS else reason, []).extend(sources)
    return merged


def ledger_checks(report: Report) -> list[CheckRow]:
    """Return the checks that had something to check, except those that the audit of sentences replaces."""
    replaced = ("audits", *ANSWER_CHECKS) if report["depth"] else ()
    return [row for row in report["checks"] if row["total"] and row["check"] not in replaced]


def _all_sentences(report: Report) -> list[SentenceRow]:
    return [*report["sentences"], *(row for item in report["follow_ups"] for row in item["sentences"])]


def _has_own_unknowns(rows: Sequence[SentenceRow]) -> bool:
    """Tell whether an answer gives its own account of what was not found.

    Its wording may show that. In any language, so does a sentence in which the auditor found no claim, if it
    denies something or stands in the closing section.
    """
    from pathfinder.verify.wording import says_not_found  # slow to import, and `status` has no use for it

    last_heading = max((row["start"] for row in rows if row["kind"] == "heading"), default=None)

    def tells_of_a_gap(row: SentenceRow) -> bool:
        claims_nothing = row["kind"] == "sentence" and row["verdict"] == SentenceVerdict.NO_CLAIM
        is_closing = last_heading is not None and row["start"] > last_heading
        return says_not_found(row["text"]) or (
            claims_nothing and (is_closing or bool(negations(row["text"])))
        )

    return sum(tells_of_a_gap(row) for row in rows if row["kind"] != "heading") >= _OWN_UNKNOWNS


def _first_sentence(text: str) -> str:
    return _shorten(next(iter(sentences.split(text)), text), _GAP_LENGTH)


def _shorten(text: str, length: int) -> str:
    lines = textwrap.wrap(text, length, break_on_hyphens=False)
    return f"{lines[0]} …" if len(lines) > 1 else text
