"""What `check` can't see, what it shows, and what a research leaves in the repository."""

import pytest

from pathfinder.cli.verbs import check as verb
from pathfinder.code_research import check
from pathfinder.knowledge.check import check_project
from tests.code_research.sample import SECTIONS, TASK, commit, document, edit, git, write


def with_finding(text):
    return document({"Key Findings": f"{SECTIONS['Key Findings']}\n- [RF-004] {text}"})


def status(shop):
    return next(row for row in check.check(shop) if row["id"] == "RF-004")


@pytest.mark.parametrize("named", ["`db/0009_items.sql:1`", "`db/0009_items.sql`"])
def test_the_newest_migration_is_stale_once_it_has_a_successor(research, shop, named):
    write(shop, {"db/0009_items.sql": "create table items;\n"})
    research.finish(with_finding(f"The newest migration is {named}."))
    write(shop, {"db/0008_old.sql": "select 1;\n", "db/seed.sql": "select 1;\n"})
    assert status(shop)["state"] == "holds"
    assert 'whether it is still the "newest"' in status(shop)["unchecked"]
    write(shop, {"db/0010_coupons.sql": "create table coupons;\n"})
    assert (status(shop)["state"], status(shop)["path"]) == ("changed", "db/0010_coupons.sql")


def test_check_lists_the_stale_and_the_unchecked_and_counts_the_rest(research, shop, capsys):
    research.finish(with_finding("There is no discount in `shop/models.py:5`."))
    edit(shop / "shop/settings.py", '"0.1"', '"0.2"')
    verb._show(check_project(shop, None, fix=False))
    shown = capsys.readouterr().out
    assert "3 holds, 1 changed, 1 not fully checked" in shown
    assert "RF-004: not checked: an absence" in shown
    assert "RF-002" in shown
    assert "RF-001" not in shown


@pytest.mark.parametrize(
    ("before", "old", "new", "cited"),
    [
        (
            {"a.js": "function due(net) {\n  return net\n    * TAX_RATE\n}\n"},
            "TAX_RATE",
            "DISCOUNT * 0",
            "a.js:1",
        ),
        (
            {"A.cs": "class A\n{\n  int Due()\n  {\n" + "    Log();\n" * 6 + "    return 1;\n  }\n}\n"},
            "return 1",
            "return 0",
            "A.cs:3",
        ),
    ],
)
def test_an_edit_below_the_cited_line_of_a_function_is_a_change(research, shop, before, old, new, cited):
    write(shop, before)
    research.finish(with_finding(f"The amount due is computed at `{cited}`."))
    edit(shop / next(iter(before)), old, new)
    assert status(shop)["state"] == "changed"


def test_a_memory_folder_of_the_project_is_code_like_any_other(finished, shop):
    write(shop, {"memory/gotchas.md": "# Gotchas\n", "memory/rejected.jsonl": "{}\n"})
    assert finished("start", incremental=True)["redo"] == []
    write(shop, {"memory/pool.py": "SIZE = 1\n"})
    assert "memory/pool.py" in finished("start", incremental=True)["reasons"][0]


def test_no_file_of_a_research_holds_a_path_of_this_machine(begin, shop, tmp_path):
    commit(shop)
    tree = tmp_path / "tree"
    git(shop, "worktree", "add", "-q", str(tree))
    research = begin(task=TASK, worktree_path=str(tree))
    assert f"source={tree}" in research.started["workers"][0]["agent"]["prompt"]
    research.finish(with_finding(f"Items are in `{tree}/shop/models.py:5`."))
    assert "Items are in `shop/models.py:5`" in research.text
    for path in filter(lambda path: path.is_file(), (shop / ".research").rglob("*")):
        assert str(tmp_path) not in path.read_text("utf-8"), path


def test_gemini_is_told_to_trust_its_empty_folder(begin, tmp_path, monkeypatch):
    write(tmp_path, {"bin/gemini": '#!/bin/sh\n[ "$1" = --skip-trust ] || exit 55\necho fine\n'})
    (tmp_path / "bin/gemini").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:/usr/bin:/bin")
    research = begin(task=TASK, cross_model=True)
    research.finish()
    assert research("cross_review", programs=["gemini"])["reviews"][0]["answer"] == "fine\n"


def test_a_worker_is_told_of_an_absence_that_has_no_search(research):
    def warnings(text):
        write(research.folder, {"research.md": with_finding(text)})
        return research("verify", document="research.md")["warnings"]

    [warning] = warnings("There is no discount in `shop/models.py:5`.")
    assert 'says "There is no" with no search' in warning
    assert warnings('There is no discount: `search "discount" in shop/** => none`.') == []


def test_an_edited_line_of_a_class_is_reported_at_that_line(research, shop):
    write(shop, {"a.rb": "class A\n  include B\n\n  scope :by, -> { 1 }\n  def c; end\nend\n"})
    research.finish(with_finding("A scope is declared at `a.rb:4`."))
    edit(shop / "a.rb", "{ 1 }", "{ 2 }")
    assert (status(shop)["state"], status(shop)["line"]) == ("changed", 4)
