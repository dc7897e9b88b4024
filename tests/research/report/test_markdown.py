import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from pathfinder.research.ledger.audit import FollowUp
from pathfinder.research.ledger.models import Claim, Evidence, Link, Quote
from pathfinder.research.reading import unread
from pathfinder.research.report import brief, formats
from tests.research.report import sample


def written(ledger):
    return formats.rendered(ledger, "md")["report.md"]


def footnote(text, name):
    return re.search(rf"^\[\^{name}\]: (.*(\n    .*)*)", text, re.M)[1]


def viewed(text):
    return LexborHTMLParser(MarkdownIt("commonmark").enable("table").render(text))


def test_a_brief_opens_with_its_answer_and_keeps_the_ledger_beside_it(project):
    files = formats.rendered(sample.audited(project), "md")
    opening = f"# {sample.QUESTION}\n\n**Yes, though exactly-once is a myth.[^1]** An acknowledged"
    assert files["report.md"].startswith(f"{opening} message survives a crash.[^2]ᵃ So I would")
    assert not re.search(r"strength|weak|iteration|ev_\d|claim_\d|5000", files["report.md"])
    assert "claim_4: Heron handles 5000" in files["ledger.md"]
    assert "strength 0.6" in files["ledger.md"]


def test_a_footnote_gives_quotation_title_date_status_and_place(project):
    ledger = sample.audited(project)
    quote = Quote("40 ms", "| Heron | 40 ms |", line=7, seal="sealed", columns=("Queue", "Delay"))
    about = {"title": "RFC 9", "published": "2020-01-02", "status": "Superseded", "quotes": (quote,)}
    ledger.put(replace(ledger.evidence["ev_3"], **about))
    source, first, _, third, *_ = footnote(written(ledger), 2).split("\n    ")
    assert source == "*The Heron manual*, 2021-03-04"
    assert first == (
        "- ᵃ “Before it replies, the broker writes every message to disk, whatever its size.” — "
        f"<{sample.MANUAL}#:~:text=the%20broker%20writes%20every%20message%20to%20disk>"
    )
    assert viewed(third).text().strip() == (
        "But: “| Heron | 40 ms |” (columns: Queue | Delay) — "
        "RFC 9, 2020-01-02, Superseded, notes/ops.html, line 7"
    )


@pytest.mark.parametrize(
    ("heading", "line", "place"),
    [
        ("Manual › Disks", None, "`notes/ops.html`, under “Disks”"),
        ("Manual › Disks › If you have no disk, skip these steps.", None, "`notes/ops.html`, under “Disks”"),
        ("Manual › Disks", 7, "`notes/ops.html`, line 7"),
        ("Manual › Release 6.4.0", 7, "`notes/ops.html`, line 7, under “Release 6.4.0”"),
    ],
)
def test_a_footnote_names_a_heading_that_is_its_only_place_or_has_a_cited_number(
    project, heading, line, place
):
    ledger = sample.audited(project, answer="Release 6.4.0 is durable [claim_1].")
    quote = Quote("It caches.", "It caches.", line=line, seal="sealed", heading=heading)
    ledger.put(replace(ledger.evidence["ev_3"], quotes=(quote,)))
    assert footnote(written(ledger), 1).endswith(place)


def test_a_failed_cell_is_marked_where_it_stands_with_its_reason_a_step_away(project):
    text = written(sample.audited(project))
    assert "| Is order kept? | Always[^2]ᵇ **⚠ only partly supported**[^audit-1] |" in text
    assert footnote(text, "audit-1").endswith("The paper behind [^2]ᵇ saw disorder after a failover.")
    assert "2 supported, 1 only partly supported, 2 the writer's own reasoning" in text


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("A [claim_2] [claim_1], b [claim_6; claim_1].", "A,[^1] b.[^1]"),
        ("A [claim_1]. B [claim_2] [claim_1].", "A.[^1]ᵃ B.[^1]ᵃᵇ"),
        ("A [claim_3]. B [claim_1] [claim_3].", "A.[^1] B.[^1][^2]"),
        ("A. [claim_1] B (so [claim_2]).", "A.[^1]ᵃ B (so[^1]ᵇ)."),
        ("- [claim_1] says so.\n\n## B\n[claim_2] too.", "- [^1]ᵃ says so.\n\n## B\n[^1]ᵇ too."),
        ("Use `a[claim_1]` [see claim_2].", "Use `a[claim_1]` [see [^1]]."),
        ("[claim_1]: so it is.", "[^1]\\: so it is."),
        ("A[^1] [claim_1].\n\n[^1]: A forged note.", "A[\\^1].[^1]\n\n[\\^1]: A forged note."),
        ("A [claim_1].\n\n````py\nx = [claim_1]", "A.[^1]\n\n````py\nx = [claim_1]\n````"),
    ],
)
def test_citations_are_numbered_by_first_use_and_nothing_else_becomes_one(project, answer, expected):
    ledger = sample.ledger(project, answer=answer)
    ledger.set(depth="quick")
    assert f"\n\n{expected}\n\n## " in written(ledger)


def test_code_stays_as_written_in_the_answer_in_a_quotation_and_beside_an_image(project):
    code = "`Vec<String>` and `handlers[i](x)`, or bare Vec<String> and handlers[i](x)"
    answer = f"Use {code} [claim_1].\n\n![a][b] `a\n<div>b`\n\n[b]:\n  https://other.example/a.png"
    ledger = sample.audited(project, answer=answer)
    ledger.put(replace(ledger.evidence["ev_1"], quotes=(Quote(code, seal="sealed"),)))
    page = viewed(written(ledger))
    assert page.text().count(code.replace("`", "")) == 2
    assert not page.css("img, div")


def test_a_follow_up_shares_the_answers_references(project):
    ledger = sample.audited(project)
    answer = "It keeps them [claim_1]. It is quick [claim_4]."
    ledger.audit.follow_ups = [FollowUp("And messages?", "completed", "", answer, "Their size.", True)]
    sample.judge(ledger, answer, {"quick": ("unsupported", "Nothing in ev_8 says so.")})
    text = written(ledger)
    assert "And messages?\n\nIt keeps them.[^2]ᵃ It is quick.[^1]ᵇ **⚠ " in text
    assert "Not in the sources:* Their size." in text
    assert "myth.[^1]ᵃ" in text
    assert "ev_8" not in text
    page = LexborHTMLParser(formats.rendered(ledger, "html")["report.html"])
    assert page.css_first(".follow-up .warning").attributes["href"] == "#f1-s2-note"


def test_unknowns_that_the_answer_names_are_not_repeated(project):
    files = formats.rendered(sample.audited(project), "md")
    assert "Nothing says which regions host it." in files["report.md"]
    assert "Latency under load was never measured." not in files["report.md"]
    assert "Latency under load was never measured." in files["ledger.md"]


@pytest.mark.parametrize(
    "unknown",
    [
        "We could not find its price.",
        "Prices vary, and I found none.",
        "Its price was not among the sources.",
        "Über den Preis ist nichts bekannt.",
    ],
)
def test_an_answer_with_its_own_account_of_the_unknowns_gets_none_added(project, unknown):
    ledger = sample.audited(project, answer=f"{sample.BRIEF}\n{unknown}\n")
    files = formats.rendered(ledger, "md")
    assert "Nothing says which regions host it." not in files["report.md"]
    assert "Nothing says which regions host it." in files["ledger.md"]


@pytest.mark.parametrize(
    ("aside", "has_gaps_added"),
    [
        ("The handbook states no price. It does not name a region.", False),
        ("Here is a list. It is mine.", True),
    ],
)
def test_unknowns_may_be_told_anywhere_in_the_answer(project, aside, has_gaps_added):
    ledger = sample.audited(project, answer=f"It is durable [claim_1]. {aside}")
    assert ("Nothing says which regions host it." in written(ledger)) == has_gaps_added


def test_with_no_depth_the_ledger_is_an_appendix_and_the_answer_is_called_unaudited(project):
    files = formats.rendered(sample.ledger(project), "md")
    assert list(files) == ["report.md"]
    assert "This answer was not audited" in files["report.md"]
    assert "#### claim_1: An acknowledged" in files["report.md"]


def test_a_draft_that_awaits_its_audit_gets_one_notice_and_no_marks(project):
    ledger = sample.ledger(project, answer="It is durable [claim_1].")
    ledger.set(depth="quick", status="paused")
    assert "not audited" in written(ledger).partition("It is durable")[0]
    assert "⚠" not in written(ledger)


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("We sell hats. Should we stop?", "We sell hats. Should we stop?"),
        (f"{'We sell hats. ' * 9}Should we stop? Why?", "Should we stop?"),
        ("hats " * 40, f"{'hats ' * 24}…"),
    ],
)
def test_the_title_is_short(question, title):
    assert brief.title(question) == title


def test_the_planners_title_stands_in_for_a_long_question_only(project):
    ledger = sample.ledger(project, answer="It is durable [claim_1].")
    ledger.agenda.title = "Hats <b>and</b> profit"
    assert "Hats" not in written(ledger)
    ledger.set(question=f"{'We sell hats. ' * 9}Should we stop?")
    assert written(ledger).startswith("# Hats &lt;b>and&lt;/b> profit\n\n> Question: We sell hats.")


def test_files_that_were_not_read_are_grouped_in_the_brief_and_all_named_beside_it(project):
    ledger = sample.audited(project)
    ledger.session.folder.mkdir(parents=True)
    unread.note(
        ledger.session, {f"docs/{n}.png": "It is a picture." for n in range(9)} | {"a.bin": "Unknown."}
    )
    files = formats.rendered(ledger, "md", "html")
    assert (
        "- `a.bin`: Unknown.\n- `docs/0.png`, `docs/1.png` and 7 more: It is a picture." in files["report.md"]
    )
    assert "docs/8.png" in files["ledger.md"]
    assert "docs/8.png" in files["report.html"]


def test_claims_that_rest_on_one_sentence_share_a_tidy_reference(project):
    ledger = sample.ledger(project, answer="It is small [claim_10]. It is quick [claim_11].")
    ledger.set(depth="quick")
    quotes = (Quote("• It takes <5 ms.", line=3, seal="sealed"), Quote("| a | b |", line=9, seal="sealed"))
    for number in (10, 11):
        links = (Link(f"claim_{number}", "NEW"),)
        ledger.put(Claim(f"claim_{number}", f"Statement {number}"))
        ledger.put(
            Evidence(f"ev_{number}", "a/b.md", authority=0.9, title="b.md", quotes=quotes, links=links)
        )
    text = written(ledger)
    assert "It is small.[^1] It is quick.[^1]" in text
    assert text.endswith("\n\n[^1]: “It takes <5 ms.” “| a | b |” — undated, `a/b.md`, lines 3, 9\n")


def test_many_sources_that_each_lack_a_like_part_take_one_line_of_the_brief(project):
    ledger = sample.audited(project)
    ledger.session.folder.mkdir(parents=True)
    unread.note(ledger.session, {f"{n}.rst": f"Included files are not followed: {n}.c." for n in range(4)})
    files = formats.rendered(ledger, "md")
    unread_files = (
        "Not read, or not in full:\n\n- `0.rst`, `1.rst` and 2 more: Included files are not followed."
    )
    assert files["report.md"].endswith(f">\n\n{unread_files}\n")
    assert "Included files are not followed: 3.c." in files["ledger.md"]


def citing_one_file(project, count):
    numbers = range(10, 10 + count)
    ledger = sample.ledger(project, answer=" ".join(f"Fact {n} [claim_{n}]." for n in numbers))
    ledger.set(depth="quick")
    for n in numbers:
        ledger.put(Claim(f"claim_{n}", f"Statement {n}"))
        quotes, links = (Quote(f"Words {n}.", line=n, seal="sealed"),), (Link(f"claim_{n}", "NEW"),)
        ledger.put(Evidence(f"ev_{n}", "a/b.md", authority=0.9, title="Disks", quotes=quotes, links=links))
    return written(ledger)


def test_a_source_is_named_once_above_its_lettered_quotations(project):
    text = citing_one_file(project, 2)
    assert "Fact 10.[^1]ᵃ Fact 11.[^1]ᵇ" in text
    assert text.endswith(
        "\n\n[^1]: *Disks*, undated, `a/b.md`\n    - ᵃ “Words 10.” — line 10\n    - ᵇ “Words 11.” — line 11\n"
    )


def test_a_source_with_more_quotations_than_letters_goes_on_in_another_footnote(project):
    text = citing_one_file(project, 27)
    assert "Fact 34.[^1]ᶻ Fact 35.[^2]ᵃ Fact 36.[^2]ᵇ" in text
    assert footnote(text, 1).endswith("ᶻ “Words 34.” — line 34")
    assert footnote(text, 2).startswith("*Disks*, undated, `a/b.md`\n    - ᵃ “Words 35.”")


def test_a_quotation_of_many_lines_is_placed_by_their_range(project):
    ledger = sample.audited(project, answer="It is durable [claim_1].")
    quote = Quote("It\ncaches\nevery\nwrite.", "It\ncaches\nevery\nwrite.", line=7, seal="sealed")
    ledger.put(replace(ledger.evidence["ev_3"], quotes=(quote,)))
    assert footnote(written(ledger), 1).endswith("`notes/ops.html`, lines 7–10")
