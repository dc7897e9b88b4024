import pytest

from pathfinder.core.errors import Refusal
from pathfinder.sessions import catalog, index


def test_a_session_is_found_by_any_part_of_its_id_that_is_its_own(project):
    tea = catalog.create(project, "web", "Green tea?")
    coffee = catalog.create(project, "web", "Green café?")
    assert catalog.find(project, None) == coffee
    assert catalog.find(project, "tea") == tea
    assert catalog.find(project, "cafe\u0301") == coffee
    with pytest.raises(Refusal, match="Several sessions match"):
        catalog.find(project, "green")


def test_deleting_the_current_session_makes_the_latest_current(project):
    first = catalog.create(project, "web", "First?")
    catalog.delete(catalog.create(project, "web", "Second?"))
    assert catalog.current(project) == first.id


def test_a_running_session_cannot_be_run_again_or_deleted(project):
    session = catalog.create(project, "web", "Tea?")
    with catalog.live(session):
        with pytest.raises(Refusal, match="already being run"), catalog.live(session):
            pass
        with pytest.raises(Refusal, match="is being run"):
            catalog.delete(session)
    assert not catalog.is_live(session.folder)


def test_the_listing_follows_edits_and_names_a_damaged_session(project):
    session = catalog.create(project, "web", "Tea?")
    assert index.listing(project)[0]["status"] == "running"
    session.update(status="paused")
    assert index.listing(project)[0]["status"] == "paused"
    (session.folder / catalog.STATE_FILE).write_text("Lost")
    assert "has no header" in index.listing(project)[0]["problem"]
