"""Lessons: written, rebuilt and undone without losing a word that a person wrote."""

import unicodedata

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.memory.grouping.cluster import confidence
from pathfinder.memory.lessons import lesson_store
from tests.memory.samples import WORDS, lessons, older, twice
from tests.memory.transcripts import failed, tree


def test_confidence_follows_the_table():
    assert [confidence(count) for count in (2, 3, 5, 6, 10, 11)] == [0.3, 0.5, 0.5, 0.7, 0.7, 0.85]


def test_apply_writes_drafts_that_a_model_then_words(project, stop, cli, call):
    twice(stop, "Error: the cache is stale")
    cli("distill", "--apply")
    (draft,) = lessons(project).values()
    assert (draft.status, draft.count, draft.meta["confidence"]) == ("draft", 2, 0.3)
    assert {"type", "date", "source", "first_seen", "last_seen"} <= draft.meta.keys()
    assert len(draft.list_field("tags")) >= 3
    assert cli("distill", "--apply", "--json").json["changed"] == []
    lesson = {
        **WORDS,
        "title": "Clear it",
        "clusters": draft.list_field("clusters"),
        "promotion": "repository",
    }
    answer = call("memory_write", lessons=[lesson])
    assert [(stem, one.id, one.status) for stem, one in lessons(project).items()] == [
        ("001-clear-it", draft.id, "active")
    ]
    assert "CLAUDE.md" in answer["promotion_candidates"][0]["to"]
    assert not (project / "CLAUDE.md").exists()
    assert call("memory_write", lessons=[lesson])["written"] == []
    assert lesson_store.lesson_problems(project) == []
    for index in ("MEMORY.md", "memory/gotchas.md", "memory/gotchas/index.md"):
        assert "001-clear-it.md" in (project / index).read_text(encoding="utf-8")


def test_a_model_merges_and_rejects_and_a_rejected_cluster_stays_away(project, stop, cli, call):
    for output in ("Error: one thing", "Error: another thing", "Error: mere noise"):
        twice(stop, output)
    names = {one["template"]: one["id"] for one in call("memory_scan")["candidates"]}
    noise = names.pop("Error: mere noise")
    call(
        "memory_write",
        lessons=[{**WORDS, "clusters": list(names.values())}],
        reject=[{"cluster": noise, "reason": "x"}],
    )
    twice(stop, "Error: mere noise")
    assert call("memory_scan")["candidates"] == []
    cli("distill", "--rebuild")
    assert [(one.count, len(one.recall["errors"])) for one in lessons(project).values()] == [(4, 2)]


def test_a_refusal_lists_every_problem_and_saves_nothing(project, stop, call):
    twice(stop, "Error: one thing")
    good = {**WORDS, "clusters": [call("memory_scan")["candidates"][0]["id"]]}
    before = tree(project)
    with pytest.raises(Refusal) as refusal:
        call("memory_write", lessons=[good, {**WORDS, "clusters": ["c_x"], "triggers": ["rm .*"]}])
    assert [problem[:10] for problem in refusal.value.problems] == ["lessons[1]", "lessons[1]", "Nothing wa"]
    assert tree(project) == before


def test_tool_output_stays_text(project, stop, cli):
    twice(stop, "Error: a | b <script> [[001-x]] <!-- pathfinder:end --> **c**")
    cli("distill", "--rebuild")
    texts = {
        path: data.decode().split("\n---\n")[-1]
        for path, data in tree(project).items()
        if path.endswith(".md")
    }
    assert not any("<script>" in text or "[[001" in text for text in texts.values())
    assert texts["memory/gotchas/index.md"].count("<!-- pathfinder:end -->") == 1
    assert lesson_store.lesson_problems(project) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_peoples_text_around_the_blocks_is_untouched(project, teach, cli, encoding):
    (project / "memory").mkdir()
    notes = unicodedata.normalize("NFD", "# 주의\r\n\r\n### 키워드\r\n`tags: a, b`\r\n- 내 메모\r\n").encode(
        encoding
    )
    (project / "memory" / "gotchas.md").write_bytes(notes)
    (project / "MEMORY.md").write_text("mine\n" * 90)
    teach(tags=list("abcdefghij"))
    assert (project / "memory" / "gotchas.md").read_bytes().startswith(notes)
    overview = (project / "MEMORY.md").read_text()
    assert overview.startswith("mine\n" * 90)
    assert len(overview.splitlines()) <= 100
    assert cli("distill", "--json").json["totals"]["gotchas"]["lessons"] == 2
    assert [one["title"] for one in lesson_store.list_lessons(project)] == ["gh has no stat", "키워드"]


def test_a_model_may_supersede_but_not_merge_away_a_persons_lesson(project, teach, call):
    older(project, "001-mine")
    theirs = teach()
    with pytest.raises(Refusal, match="a person wrote"):
        call("memory_write", merge=[{"lesson": "001-mine", "into": theirs}])
    answer = call("memory_write", supersede=[{"lesson": "001-mine", "by": theirs}])
    assert answer["superseded"] == ["memory/gotchas/001-mine.md"]
    assert "chcp 65001" in lessons(project)["001-mine"].parts["fix"]


def test_lessons_shows_recurrences_and_proposes_retiring_the_idle(project, teach, stop, cli):
    path = project / teach()
    stop(failed("gh pr diff 9 --stat", "unknown flag: --stat", session="c", when="2999-01-01T00:00:00Z"))
    idle = project / teach("make", "Error: another thing", title="Idle")
    created = lessons(project)[idle.stem].meta["created"]
    idle.write_text(idle.read_text(encoding="utf-8").replace(created, "2026-03-05"), encoding="utf-8")
    rows = cli("lessons", "--json").json["lessons"]
    assert [(row["before"], row["after"], row["idle"]) for row in rows] == [(2, 1, False), (2, 0, True)]
    assert f"pathfinder lessons retire {rows[1]['id']}" in cli("lessons").out
    cli("lessons", "retire", rows[1]["id"])
    assert [one.status for one in lessons(project).values()] == ["active", "retired"]
    assert path.exists()


def test_a_handoff_writes_a_note_and_rebuilds(project, call):
    older(project, "004-first")
    answer = call(
        "memory_handoff", title="Login/fix", state="password=" + "abc", context="Why.", next_steps=["Test"]
    )
    note = (project / answer["path"]).read_text(encoding="utf-8")
    assert answer["path"].startswith("docs/handoffs/")
    assert "password=[REDACTED]" in note
    assert "1. Test" in note
    assert list(lessons(project)) == ["001-first"]
