"""Rebuilding lessons, and undoing a rebuild."""

import json
import os
import unicodedata

import pytest

from pathfinder.memory.lessons import lesson_store
from tests.memory.samples import lessons, older
from tests.memory.transcripts import failed, tree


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


def test_problems_are_named_and_a_spread_out_recall_line_is_fixed(project, cli):
    folder = older(project, "001-a", trap="[[009-gone]] and `[[1-code]]`").parent
    (folder / "002-b.md").write_text("---\nrecall:\n  commands:\n    - git push\nconfidence: 7\n---\n# B\n")
    assert [problem.split(": ")[1][:22] for problem in lesson_store.lesson_problems(project)] == [
        "confidence",
        "hooks can't read `reca",
        "the link [[009-gone]] ",
    ]
    cli("distill", "--rebuild")
    assert json.dumps({"errors": [], "commands": ["git push"]}) in (folder / "002-b.md").read_text()


@pytest.mark.parametrize("opposite", ["Never run", "Avoid: run", "Nicht run"])
def test_a_fix_and_its_negation_are_not_merged(project, cli, opposite):
    rest = "the migration against the shared staging database " * 5
    older(project, "001-first", fix=f"Run {rest}")
    older(project, "002-second", fix=f"{opposite} {rest}", day="2026-02-01")
    cli("distill", "--rebuild")
    assert [lesson.status for lesson in lessons(project).values()] == ["superseded", "active"]
