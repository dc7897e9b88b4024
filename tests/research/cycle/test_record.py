import pytest

from pathfinder.core.errors import Refusal


def problems_of(web_session, step, **arguments):
    before = web_session.contents()
    with pytest.raises(Refusal) as caught:
        web_session.record(step, **arguments)
    assert web_session.contents() == before
    return [(problem.code, problem.place) for problem in caught.value.details if problem.place]


def test_every_problem_has_a_code_and_a_place(web_session, site):
    url = site.article("/heron", "Heron waits for the disk before it answers a write.")
    sound = {
        "verdict": "SUPPORTS",
        "claim": "claim_9",
        "source": url,
        "source_type": "blog",
        "authority": 0.5,
    }
    findings = [{"verdict": "AGREES"}, sound | {"quote": "Heron never waits"}, {"verdict": "SKIP"}]
    holes = [{"type": "verify", "question": "Is that so?"}]
    assert problems_of(web_session, web_session.hole(), findings=findings, holes=holes) == [
        ("enum", ("findings", 0, "verdict")),
        ("quote_not_found", ("findings", 1, "quote")),
        ("required", ("findings", 2, "reason")),
        ("unknown_claim", ("findings", 1, "claim")),
        ("required", ("holes", 0, "target_claim")),
    ]


@pytest.mark.parametrize(
    ("between", "cause"),
    [
        ("</p><h2>Replicas</h2><p>", "a heading"),
        (" It is never safe to assume that ", "a negation"),
        (" The log is kept for a week. " * 30, "within 600 characters"),
    ],
    ids=["heading", "negation", "distance"],
)
def test_a_refused_ellipsis_names_its_cause_and_its_advice_works(web_session, site, between, cause):
    first, second = "Heron waits for the disk before it answers", "Replicas follow within a second"
    url = site.serve("/heron", f"<html><body><main><p>{first}.{between}{second}.</p>")
    source = {"source": url, "source_type": "blog", "authority": 0.5}
    new = source | {"verdict": "NEW", "statement": "Heron is durable."}
    step = web_session.hole()
    with pytest.raises(Refusal) as caught:
        web_session.record(step, findings=[new | {"quote": f"{first} ... {second}"}])
    assert [problem.code for problem in caught.value.details if problem.place] == ["bad_ellipsis"]
    assert cause in str(caught.value)

    backing = source | {"verdict": "SUPPORTS", "claim": "findings[0]", "quote": second}
    reply = web_session.record(step, findings=[new | {"quote": first}, backing])
    assert [finding["verdict"] for finding in reply["findings"]] == ["NEW", "SUPPORTS"]


def test_a_malformed_entry_saves_nothing_though_the_rest_is_sound(web_session):
    problems = problems_of(web_session, web_session.hole(), findings=[], queries=["disk", 7])
    assert problems == [("type", ("queries", 1))]


def test_a_step_is_what_its_lease_says_whatever_its_id(web_session):
    step = web_session.hole()
    web_session.edit("live/steps.json", step["step"], "renamed")
    reply = web_session.record({"step": "renamed"}, findings=[{"verdict": "SKIP", "reason": "off topic"}])
    assert [finding["verdict"] for finding in reply["findings"]] == ["SKIP"]
