from dataclasses import replace

import pytest
from hypothesis import given, settings
from selectolax.lexbor import LexborHTMLParser

from pathfinder.research.ledger.models import Claim, Evidence, Link, Quote
from pathfinder.research.report import charts, html, view
from tests.research.report import inert, sample


def parsed(ledger):
    return LexborHTMLParser(html.render(view.build(ledger)))


def words(page, selector):
    return " ".join(page.css_first(selector).text().split())


def answered(project, answer):
    return parsed(sample.ledger(project, answer=answer)).css_first(".prose")


def test_the_page_says_all_that_the_ledger_knows(project):
    page = parsed(sample.ledger(project))
    expected = {
        "#answer": ["The number 5000 is in none", "claim_4 is unverified, but is cited as fact"],
        "#claim_1": [
            "strength 0.6 (uncertain)",
            "independent publishers: 2",
            "counter-search done",
            "Condition: the write cache is off",
            "Formerly (merge): Heron writes to disk.",
        ],
        "#claim_3": ["No weight: it did not hold in the audit; about the dashboard", "The dashboard is"],
        "#claim_4": ["the quotation is not checked; it was not found", "no counter-search"],
        "#gaps": ["Who maintains it?", "What does it cost? (nothing new)"],
        "#checks": ["in their sourceFailed in: 4 7 of 8", "that it coversFailed in: 3 5 of 7"],
        "#source_1": ["Claims: 1 2"],
        "#source_2": ["Müller, Ada", "published 2023-07-15", "abstract only"],
        "#growth": ["Is order kept?34"],
    }
    for selector, phrases in expected.items():
        assert [phrase for phrase in phrases if phrase not in words(page, selector)] == []
    assert not page.css("#claim_4 mark"), "only a quotation that was found is highlighted"


def test_an_empty_an_unanswered_and_an_outdated_report_say_so(project):
    ledger = sample.ledger(project, answer="")
    assert "No answer has been written yet" in words(parsed(ledger), "#answer")
    ledger = replace(sample.ledger(project, answer=""), claims={}, evidence={})
    page = parsed(ledger)
    assert "Nothing was found" in words(page, "#answer")
    assert not page.css("svg")
    ledger = sample.ledger(project)
    ledger.agenda.iteration = 6
    assert "written at iteration 4" in words(parsed(ledger), "#answer")


def test_unjudged_passages_copies_and_struck_sources_are_marked(project):
    ledger = sample.ledger(project)
    ledger.put(replace(ledger.evidence["ev_1"], id="ev_9", links=()))
    ledger.put(replace(ledger.evidence["ev_2"], id="ev_10", source="https://mirror.example/42"))
    ledger.set(struck=["blog.example"])
    page = parsed(ledger)
    assert "no model has read them" in words(page, "#passages")
    assert page.css("#passages mark")
    assert "same work as [2]" in words(page, "#source_5")
    assert "the source was struck" in words(page, "#source_4")
    assert not page.css('.map [data-node="source_5"]')


@pytest.mark.parametrize(
    ("answer", "targets"),
    [
        ("A [claim_1, claim_2][claim_3].", ["#claim_1", "#claim_2", "#claim_3"]),
        ("Merged [claim_6].", ["#claim_1"]),
        ("[see claim_2 and <b>]", ["#claim_2"]),
        ("`[claim_1]` and [claim_99]", []),
        ("[claim_1](https://other.example/)", ["#claim_1"]),
        ("[claim_1]: https://other.example/\n\nSo [claim_1].", ["#claim_1", "#claim_1"]),
        (f"[it]({sample.MANUAL}#secret) <{sample.BLOG}>", [sample.MANUAL, sample.BLOG]),
        (f"[it]({sample.MANUAL}?secret) [it]({sample.MANUAL}.other.example)", []),
        ("[it](notes/ops.html) [it](javascript:alert(1)) <a href='https://other.example'>it</a>", []),
        ("![it](https://other.example/a.png) <https://other.example/> [it](#claim_1)", []),
    ],
)
def test_the_answer_links_only_to_claims_and_sources(project, answer, targets):
    prose = answered(project, answer)
    assert [link.attributes["href"] for link in prose.css("a")] == targets
    assert not prose.css("img, b")


def test_a_dead_link_and_a_missing_claim_stay_readable(project):
    text = answered(project, "[A web_session](https://other.example/x) agrees [claim_99].").text()
    assert " ".join(text.split()) == "A web_session (https://other.example/x) agrees claim_99 does not exist."


def test_the_answers_headings_go_under_the_pages_and_korean_bold_ends(project):
    prose = answered(project, "# Top\n## Under\n**WAL(로그)**은 안전하다")
    assert [node.tag for node in prose.css("h1, h2, h3, h4")] == ["h3", "h4"]
    assert prose.css_first("strong").text().startswith("WAL(로그)")


def checked(claim):
    return {"quotes": (Quote("Words.", seal="sealed"),), "links": (Link(claim, "NEW"),)}


def test_a_large_picture_keeps_the_claims_of_the_answer_and_those_in_doubt(project):
    ledger = sample.ledger(project, answer="So [claim_69].")
    for n in range(10, 70):
        ledger.put(Claim(f"claim_{n}", f"Statement {n}"))
        ledger.put(Evidence(f"ev_{n}", f"https://s{n}.example/", authority=0.9, **checked(f"claim_{n}")))
    drawn = charts.support(view.build(ledger))
    assert len(drawn["works"]) == charts.MAX_ROWS
    assert drawn["partial"]
    assert {"claim_69", "claim_2", "claim_3", "claim_4"} <= {line["claim"] for line in drawn["lines"]}
    ledger.answer = ledger.answer.changed(" ".join(f"So [claim_{n}]." for n in range(10, 70)))
    drawn = charts.support(view.build(ledger))
    assert (len(drawn["claims"]), len(drawn["works"])) == (63, 63)


def test_long_context_is_cut_at_a_word_on_the_far_side(project):
    ledger = sample.ledger(project)
    evidence = ledger.evidence["ev_1"]
    quote = replace(evidence.quotes[0], before="distant " * 40 + "near. ", after=" Next" + " further" * 40)
    ledger.put(replace(evidence, quotes=(quote,)))
    shown = words(parsed(ledger), "#claim_1 blockquote")
    assert shown.startswith("… distant ")
    assert shown.endswith(" further …")
    assert len(shown) < 560
    assert (
        "near. Before it replies, the broker writes every message to disk, whatever its size. Next" in shown
    )


def test_growth_is_drawn_to_scale():
    rows = [{"claims": 0, "evidence": 0}, {"claims": 1, "evidence": 2}, {"claims": 2, "evidence": 3}]
    assert charts.growth(rows) == {
        "top": 4,
        "claims": "0,100 50,75 100,50",
        "evidence": "0,100 50,50 100,25",
    }


@settings(max_examples=40)
@given(text=inert.TEXTS, address=inert.ADDRESSES)
def test_any_text_stays_text(tmp_path_factory, text, address):
    inert.check(tmp_path_factory.getbasetemp(), text, address)


@pytest.mark.parametrize("markup", ["<script>", "<img src=x>", '<a href="file:///x">', "<p onclick=x>"])
def test_the_check_for_live_markup_notices_some(markup):
    with pytest.raises(AssertionError):
        inert.check_page(f"<style></style><script></script><body>{markup}")


def test_claims_are_in_numerical_order_whatever_their_standing(project):
    ledger = sample.ledger(project)
    ledger.put(Claim("claim_10", "It is small."))
    ledger.put(Evidence("ev_10", "https://s.example/", authority=0.9, **checked("claim_10")))
    assert [node.id for node in parsed(ledger).css(".claim")] == [f"claim_{n}" for n in (1, 2, 3, 4, 10)]


def test_a_row_is_shown_as_a_table_under_its_header(project):
    ledger = sample.ledger(project)
    row = Quote("9 ms", "| Heron |  | 9 ms |", seal="sealed", columns=("Queue", "Size", "Delay"))
    ledger.put(replace(ledger.evidence["ev_1"], quotes=(row,)))
    rows = [[cell.text() for cell in row.css("th, td")] for row in parsed(ledger).css("#claim_1 tr")]
    assert rows == [["Queue", "Size", "Delay"], ["Heron", "", "9 ms"]]


def test_a_page_with_only_passages_says_how_to_get_an_answer(project):
    ledger = replace(sample.ledger(project, answer=""), claims={})
    ledger.evidence = {"ev_1": replace(ledger.evidence["ev_1"], links=())}
    page = parsed(ledger)
    assert words(page, "#answer code") == f"pathfinder run --resume {ledger.session.id}"
    assert "claims so far" not in words(page, "main")
    assert words(page, "#passages .evidence").startswith("The Heron manual 2021-03-04")
