"""Which of the user's words come first, and which are shown together."""

import pytest

from pathfinder.memory.distillation import offers
from pathfinder.memory.instructions import cues
from pathfinder.memory.instructions.stance import agree, stance_of
from tests.memory.transcripts import ran, said


def in_conversations(stop, *texts):
    stop(*(said(text, session=f"s{number}") for number, text in enumerate(texts)))


def texts(call):
    return [one["text"] for one in call("memory_scan")["instructions"]]


@pytest.mark.parametrize(
    "wordings",
    [
        ("did you write a test for the parser?", "please add specs", "we should have a test, no?"),
        ("테스트도 추가해 줘", "テストを追加してください", "bitte schreib noch Tests dazu"),
        ("open the PR as a draft please", "can you make it a draft pull request", "draft MR is enough"),
        (
            "remember the staging bastion",
            "staging sits behind one bastion and two proxies",
            "bastion, as ever",
        ),
    ],
)
def test_one_rule_in_other_words_is_offered_once_with_the_rest(stop, call, wordings):
    in_conversations(stop, "Never push on Fridays.", "Rename the cart page.", *wordings)
    lead, other = call("memory_scan")["instructions"]
    if other["text"] in wordings:
        lead, other = other, lead
    assert {lead["text"], *(one["text"] for one in lead["related"])} == set(wordings)
    assert (lead["sessions"], lead["related_in_all"], "related" in other) == (1, 2, False)


def test_a_lesson_counts_only_the_related_that_it_names_and_the_rest_do_not_return(project, stop, call):
    in_conversations(
        stop, "please add specs", "did you write a test for the parser?", "is there a test for tax?",
        "can we have a test of logins?",
    )  # fmt: skip
    (lead,) = call("memory_scan")["instructions"]
    other = lead["related"][0]
    rule = {"rule": "Cover changes.", "instructions": [lead["id"], other["id"]], "quotes": [other["text"]]}
    (path,) = call("memory_write", rules=[rule])["written"]
    assert "said 2 times in 2 conversations" in (project / path).read_text()
    assert texts(call) == []


def test_two_rules_about_one_practice_are_both_offered(stop, call):
    rules = ["never mock the database", "always mock the payment gateway"]
    in_conversations(stop, *rules)
    assert sorted(texts(call)) == sorted(rules)


def test_an_aside_comes_before_talk_of_what_is_being_built(stop, call):
    task = [
        "show the invoice total",
        "the invoice needs a date",
        "sort by invoice number",
        "print an invoice",
    ]
    stop(*map(said, ["don't wrap long lines", *task, "don't round the invoice"]))
    assert texts(call) == ["don't wrap long lines", "don't round the invoice"]


def test_an_everyday_step_is_no_rule_and_is_not_counted_for_one(stop, call):
    in_conversations(stop, *["commit and push", "let's go with option 2"] * 4)
    assert texts(call) == []
    assert not agree(stance_of("push and open a PR"), stance_of("push and open a draft PR"))


@pytest.mark.parametrize(
    "rule",
    [
        "for migrations we should always add a rollback",
        "our policy is one class to a file",
        "I don't want secrets in fixtures",
        "ab sofort Kommentare auf Deutsch",
        "recuerda actualizar el changelog",
        "не забывай обновлять схему",
        "skriv alltid kommentarer på svenska",
        "हमेशा हिंदी में जवाब दो",
        "älä muokkaa lukitustiedostoa",
    ],
)
def test_a_rule_said_once_sounds_like_one(rule):
    assert cues.rule_score(rule) >= cues.STRONG


def test_output_below_a_prompt_and_a_dash_are_not_the_users_words(stop, call):
    stop(said("look:\n$ deploy\nnever run this as root"), said("Is it done? - Never skip the changelog"))
    assert texts(call) == ["Never skip the changelog"]


def test_an_instruction_is_shown_with_its_message_and_the_call_before_it(stop, call):
    stop(ran("git add notes/plan.md"), said("don't check this in. Those are my scratch notes."), ran("ls"))
    first = call("memory_scan")["instructions"][0]
    (occasion,) = call("memory_scan", cluster=first["id"])["said"]
    assert occasion["after"] == "Bash git add notes/plan.md"
    assert "scratch notes" in occasion["message"]


def test_instructions_beyond_the_limit_are_counted(stop, call, cli, monkeypatch):
    monkeypatch.setattr(offers, "MAX_OFFERED", 1)
    in_conversations(stop, "Never push on Fridays.", "Always write dates in UTC.")
    assert call("memory_scan")["instructions_left_out"] == 1
    assert "1 instruction below the best" in cli("distill").err
