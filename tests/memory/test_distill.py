"""Lessons: written, rebuilt and undone without losing a word that a person wrote."""

import json
import os
import unicodedata

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.memory.grouping.cluster import confidence
from pathfinder.memory.lessons import lesson_store
from tests.memory.transcripts import failed, tree

WORDS = {"title": "T", "problem": "P.", "fix": "F.", "lesson": "L.", "tags": ["a", "b", "c"]}


def twice(stop, output, command="run"):
    stop(failed(command, output, session="a"), failed(command, output, session="b"))


def older(project, name, *, fix="chcp 65001을 먼저 실행", day="2026-01-01", count=2, trap="한글이 깨진다"):
    path = project / "memory" / "gotchas" / f"{name}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = ["# 인코딩", "`tags: bat, utf8, 한글`", f"`date: {day}`", f"`observations: {count}`", ""]
    path.write_text("\n".join([*lines, f"**함정**: {trap}", "", f"**해결**: {fix}", ""]), encoding="utf-8")
    return path


def lessons(project):
    return {lesson.stem: lesson for lesson in lesson_store.load_lessons(project).lessons}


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


def test_a_rebuild_merges_supersedes_renumbers_and_can_be_undone(project, cli):
    older(project, "002-first")
    older(project, "005-copy", day="2026-02-01", count=3)
    older(project, "007-newer", fix="UTF-8 BOM으로 저장", day="2026-03-01")
    older(project, "009-other", trap="다른 문제: [[005-copy]], [[007-newer|이것]]")
    note = project / "memory" / "gotchas" / "my-note.md"
    note.write_bytes(b"Just words.\r\n")
    before = tree(project)
    assert len(cli("distill", "--rebuild", "--json").json["archived"]) == 5
    found = lessons(project)
    assert {stem: one.status for stem, one in found.items()} == {
        "001-first": "superseded",
        "002-newer": "active",
        "003-other": "active",
        "my-note": "active",
    }
    assert (found["001-first"].count, found["001-first"].date_field("last_seen")) == (5, "2026-02-01")
    assert "SUPERSEDED by [[002-newer]]" in found["001-first"].document.body
    assert "[[001-first]], [[002-newer|이것]]" in found["003-other"].document.body
    assert note.read_bytes() == b"Just words.\r\n"
    rebuilt = tree(project)
    assert set(before.values()) <= {data for path, data in rebuilt.items() if "/.archive/" in path}
    cli("distill", "--rebuild")
    assert tree(project) == rebuilt
    cli("distill", "--undo")
    assert tree(project).items() >= before.items()
    assert set(tree(project)) - set(before) == {"memory/.gitattributes"}


def test_undo_refuses_to_lose_a_later_edit(project, cli):
    older(project, "004-first")
    cli("distill", "--rebuild")
    (project / "memory" / "gotchas" / "001-first.md").write_text("# Edited")
    assert "001-first.md has changed" in cli("distill", "--undo").err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_hand_edits_survive_as_people_save_them(project, teach, stop, cli, encoding):
    path = project / teach()
    text = path.read_text(encoding="utf-8").replace("Use --name-only.", "내 방식대로.")
    text = text.replace("confidence: 0.3", "# mine\nconfidence:\t0.9").replace(
        'first_seen: "2026-03-01"', "first_seen: 1 Feb 2026"
    )
    path.write_bytes(unicodedata.normalize("NFD", text).replace("\n", "\r\n").encode(encoding))
    stop(failed("gh pr diff 9 --stat", "unknown flag: --stat", session="c"))
    cli("distill", "--rebuild")
    (lesson,) = lessons(project).values()
    assert (lesson.parts["fix"], lesson.meta["confidence"], lesson.count) == ("내 방식대로.", 0.9, 3)
    assert lesson.date_field("first_seen") == "2026-02-01"
    assert "# mine" in lesson.document.text


def test_a_rebuild_is_all_or_nothing(project, cli, monkeypatch):
    older(project, "004-first")
    before = tree(project)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
        assert "No space left" in cli("distill", "--rebuild").err
    assert tree(project) == before
    (project / "memory" / "gotchas" / "005-bad.md").write_text("---\ntags: [\n---\n")
    assert "005-bad.md" in cli("distill", "--rebuild").err
    assert tree(project).keys() - before.keys() == {"memory/gotchas/005-bad.md"}


def test_two_branches_that_both_added_lessons_merge(project, git, teach, cli, call):
    def commit():
        git("add", "-A")
        git("commit", "-qm", "Lessons")

    git("checkout", "-qb", "side")
    teach(title="From the side")
    commit()
    git("checkout", "-q", "main")
    teach("make", "Error: another thing", title="From main")
    commit()
    git("merge", "-q", "side", "-m", "Merge")
    assert any("share number 1" in problem for problem in lesson_store.lesson_problems(project))
    call("memory_write", rebuild=True)
    assert sorted(one.number for one in lessons(project).values()) == [1, 2]
    assert lesson_store.lesson_problems(project) == []
    assert (project / "MEMORY.md").read_text().count("pathfinder:begin") == 1


def test_a_model_may_supersede_but_not_merge_away_a_persons_lesson(project, teach, call):
    older(project, "001-mine")
    theirs = teach()
    with pytest.raises(Refusal, match="a person wrote"):
        call("memory_write", merge=[{"lesson": "001-mine", "into": theirs}])
    answer = call("memory_write", supersede=[{"lesson": "001-mine", "by": theirs}])
    assert answer["superseded"] == ["memory/gotchas/001-mine.md"]
    assert "chcp 65001" in lessons(project)["001-mine"].parts["fix"]


def test_problems_are_named_and_a_spread_out_recall_line_is_mended(project, cli):
    folder = older(project, "001-a", trap="[[009-gone]] and `[[1-code]]`").parent
    (folder / "002-b.md").write_text("---\nrecall:\n  commands:\n    - git push\nconfidence: 7\n---\n# B\n")
    assert [problem.split(": ")[1][:22] for problem in lesson_store.lesson_problems(project)] == [
        "confidence",
        "hooks can't read `reca",
        "the link [[009-gone]] ",
    ]
    cli("distill", "--rebuild")
    assert json.dumps({"errors": [], "commands": ["git push"]}) in (folder / "002-b.md").read_text()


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
