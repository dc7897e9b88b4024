"""Looking a DOI up, against mocks of Crossref, OpenAlex and doi.org."""

import pytest

from pathfinder.documents.web import doi
from pathfinder.documents.web.services import ServiceUnavailable

DOI = "10.5555/heron.1"


def test_crossref_names_the_work(outside):
    outside.crossref(DOI, "Herons and dams")
    assert doi.look_up(DOI) == doi.Work(
        DOI, "Herons and dams", ("Ada Kim", "The Marsh Society"), "2021-03-04"
    )


@pytest.mark.parametrize(
    ("updates", "retracted"),
    [
        ({"updated_by": ["correction", "retraction"]}, True),
        ({"updated_by": ["correction"]}, False),
        ({"update_to": ["retraction"]}, False),
    ],
)
def test_the_paper_is_retracted_and_its_notice_is_not(outside, updates, retracted):
    outside.crossref(DOI, "Herons and dams", **updates)
    assert doi.look_up(DOI).retracted is retracted


def test_openalex_stands_in_while_crossref_is_down_and_crossref_is_asked_once(outside):
    outside.answer(f"/crossref/works/{DOI}", {}, 503)
    outside.openalex(DOI, "Herons and dams", retracted=True)
    assert doi.look_up(DOI).retracted and doi.look_up(DOI).title == "Herons and dams"
    assert outside.told.count(f"/crossref/works/{DOI}") == 1


def test_only_the_doi_system_can_say_that_a_doi_does_not_exist(outside):
    outside.answer(f"/doi/api/handles/{DOI}", {"responseCode": 1, "handle": DOI, "values": []})
    outside.answer("/doi/api/handles/10.5555/made.up", {"responseCode": 100}, 404)
    assert doi.look_up(DOI) == doi.Work(DOI)
    assert doi.look_up("10.5555/made.up") is None


def test_a_spent_budget_is_reported_and_not_waited_for(outside):
    outside.site.serve(f"/openalex/works/doi:{DOI}", "", 429, {"Retry-After": "7200"})
    with pytest.raises(ServiceUnavailable, match="OpenAlex is out of budget for 120 minutes"):
        doi.look_up(DOI)


@pytest.mark.parametrize("body", ["<html>Maintenance", '{"message": 3}', '["a"]'])
def test_an_answer_of_another_shape_is_no_answer(outside, body):
    outside.site.serve(f"/crossref/works/{DOI}", body)
    with pytest.raises(ServiceUnavailable, match="Crossref"):
        doi.look_up(DOI)


def test_one_setting_turns_all_services_off(outside):
    outside.settings_file.write_text('{"services": false}')
    with pytest.raises(ServiceUnavailable, match="turned off"):
        doi.look_up(DOI)
    assert outside.site.asked == []
