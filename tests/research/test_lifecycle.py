import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.sessions import catalog
from pathfinder.tools.table import Call, invoke
from tests.rig.researcher import finding


def test_a_second_question_offers_matches_and_leaves_the_first_whole(web_session, call, facts, project):
    web_session.explore(finding(*facts[0]))
    before = web_session.contents()
    offered = call("start", question="does heron wait for the disk?")
    assert "session" not in offered
    assert [m["id"] for m in offered["matches"]] == [web_session.id]
    assert offered["matches"][0]["same_words"]
    second = call("start", question="What is LangGraph?", new=True)["session"]
    assert web_session.contents() == before
    assert os.readlink(project / ".research" / "current") == f"sessions/{second}"
    assert call("start", resume=web_session.id)["iteration"] == 1


def test_candidates_are_the_recent_and_the_lexically_near_among_all(call):
    old = call("start", question="양자 컴퓨팅 최신 동향", new=True)["session"]
    for n in range(14):
        call("start", question=f"Topic {n}", new=True)
    matches = [match["id"] for match in call("start", question="양자 컴퓨터 동향은?")["matches"]]
    assert matches[0] == old
    assert 10 <= len(matches) <= 11


@pytest.mark.parametrize(
    ("question", "slug"),
    [
        ("LangGraph vs CrewAI 성능 비교", "langgraph_vs_crewai"),
        ("양자 컴퓨팅 최신 동향", "양자_컴퓨팅_최신"),
        ("../../$(rm -rf) what's up", "rm_rf_whats"),
        ("क्या यह सुरक्षित है", "क्या_यह_सुरक्षित"),
        ("量" * 500, "量" * 20),
        ("???", "question"),
    ],
)
def test_slugs(call, question, slug):
    assert re.fullmatch(rf"research_\d{{8}}_\d{{6}}_{slug}", call("start", question=question)["session"])


def test_starts_at_the_same_moment_get_their_own_ids(call, cli):
    with ThreadPoolExecutor(4) as pool:
        made = set(pool.map(lambda _: call("start", question="Same?", new=True)["session"], range(4)))
    assert len(made) == 4
    assert {row["id"] for row in cli("list", "--json").json["sessions"]} == made


def test_each_conversation_resumes_its_own_session(project):
    one, other = Call(project, "one"), Call(project, "other")
    first = invoke("start", one, {"question": "First?"})["session"]
    second = invoke("start", other, {"question": "Second?", "new": True})["session"]
    assert invoke("research_status", one, {})["status"] == "running"
    assert [invoke("start", talk, {})["session"] for talk in (one, other)] == [first, second]
    invoke("start", one, {"question": "Third?", "new": True})
    assert [catalog.find(project, name).read().meta["status"] for name in (first, second)] == [
        "paused",
        "running",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"question": " \n"}, "empty"),
        ({"question": "x" * 9000}, "over 8,000"),
        ({"question": "Q", "iterations": 0}, "iterations"),
        ({"question": "Q", "iteration": 3}, "the fields are question"),
        (
            {"question": "Q", "sources": ["nowhere", "ftp://example.org/x"]},
            "no file or folder.*\n.*only http",
        ),
        ({"resume": "research_1"}, "No session found"),
        ({}, "No session found"),
    ],
)
def test_a_bad_start_makes_nothing(call, project, arguments, message):
    with pytest.raises(Refusal, match=message):
        call("start", **arguments)
    assert not list(project.iterdir())


def test_wrong_ids_are_named(web_session, cli, call):
    for wanted in ("nope", "../..", ""):
        result = cli("status", wanted, "--json")
        assert result.code == 1
        assert web_session.id in result.json["errors"][0]
    with pytest.raises(Refusal, match="whole id"):
        call("next", session="does_heron")
    with pytest.raises(Refusal, match="not an open step"):
        call("record", session=web_session.id, step="explore_1", findings=[])


def test_the_index_is_only_a_cache(begin, cli, project):
    first, second = begin("First?"), begin("Second?")
    expected = cli("list", "--json").json
    path = project / ".research" / "sessions" / "index.json"
    for junk in ("{broken", "[]", json.dumps({"sessions": {first.id: {"question": 5}}})):
        path.write_text(junk)
        assert cli("list", "--json").json == expected
    second.edit("session.md", "status: running", "status: paused")
    first.edit("session.md", "format: 1", "format: 2")
    rows = {row["id"]: row for row in cli("list", "--json").json["sessions"]}
    assert rows[second.id]["status"] == "paused"
    assert "format 2" in rows[first.id]["problem"]


def test_switch_works_where_links_cannot_be_made(begin, cli, project, monkeypatch):
    first, _ = begin("First?"), begin("Second?")

    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "symlink", refuse)
    assert cli("switch", "first").code == 0
    assert (project / ".research" / "current").read_text() == f"sessions/{first.id}\n"
    assert cli("status", "--json").json["session"] == first.id


def test_delete_asks_first(begin, cli):
    first, second = begin("First?"), begin("Second?")
    assert cli("delete", second.id).code == cli("delete", second.id, stdin="n\n").code == 1
    with catalog.live(second.session):
        assert "being run" in cli("delete", second.id, "--yes").err
    assert second.folder.exists()
    assert cli("delete", second.id, stdin="y\n").code == 0
    assert not second.folder.exists()
    assert cli("status", "--json").json["session"] == first.id


def test_cleanup_shows_asks_and_takes_only_empty_sessions(begin, cli, facts):
    empty, full, noted, damaged, busy = (begin(f"{name}?") for name in ("A", "B", "C", "D", "E"))
    full.explore(finding(*facts[0]))
    (noted.folder / "notes.txt").write_text("mine")
    (damaged.folder / "holes.json").write_text("{")
    busy.next()
    assert cli("cleanup", "--dry-run", "--json").json == {"empty": [empty.id], "deleted": []}
    declined = cli("cleanup", stdin="n\n")
    assert empty.id in declined.out
    assert empty.folder.exists()
    assert cli("cleanup", "--yes", "--json").json["deleted"] == [empty.id]
    assert [web_session.folder.exists() for web_session in (empty, full, noted, damaged, busy)] == [
        False,
        *[True] * 4,
    ]


def test_a_link_in_a_clone_cannot_lead_a_write_out_of_the_project(
    web_session, facts, tmp_path, call, project
):
    outside = tmp_path / "outside"
    outside.mkdir()
    web_session.hole()
    (web_session.folder / "claims").symlink_to(outside)
    with pytest.raises(Refusal, match="leads outside"):
        web_session.explore(finding(*facts[0]))
    shutil.rmtree(project / ".research")
    (project / ".research").symlink_to(outside)
    with pytest.raises(Refusal, match="leads outside"):
        call("start", question="Again?")
    assert not list(outside.iterdir())
