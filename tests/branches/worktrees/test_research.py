"""Research that the main checkout has too does not come back from a worktree as a second copy."""

import pytest

from pathfinder.sessions import catalog
from tests.branches.probes import commit, git, opened, put
from tests.code_research import sample


@pytest.mark.parametrize("then", ["committed", "forced", "merged"])
def test_a_citation_mended_on_a_branch_makes_no_second_copy(cli, call, repo, monkeypatch, then):
    sample.write(repo, sample.FILES)
    started = call("code_start", task=sample.TASK)
    document = f"{started['work_dir']}/research.md"
    put(repo, {document: sample.document()})
    call("code_finish", session=started["session"])
    commit(repo, {})
    original = (repo / document).read_text()
    _, path = opened(cli, "a")
    commit(path, {"shop/cart.py": "\n\n" + (path / "shop/cart.py").read_text()})
    monkeypatch.chdir(path)
    cli("check")
    monkeypatch.chdir(repo)
    mended = (path / document).read_text()
    assert mended != original

    assert f"Uncommitted changes:\n  {started['work_dir']}/" in cli("branch", "remove", "a").err
    if then != "forced":
        commit(path, {})
    verb = {"committed": ["remove"], "forced": ["remove", "--force"], "merged": ["merge"]}[then]
    assert cli("branch", *verb, "a").code == 0
    assert catalog.ids(repo) == [started["session"]]
    assert (repo / document).read_text() == (mended if then == "merged" else original)


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_continued_research_loses_neither_its_pages_nor_its_work(cli, repo, is_committed):
    session = catalog.create(
        repo, "web", "Begun in main", {".gitignore": "/sources/\n", "sources/old": "Main's"}
    )
    commit(repo, {})
    _, path = opened(cli, "a")
    put(
        path / session.folder.relative_to(repo),
        {"more.md": "", "sources/new": "Read here", "sources/old": ""},
    )
    if is_committed:
        commit(path, {})
        assert cli("branch", "remove", "a").code == 0
        assert catalog.ids(repo) == [session.id]
        assert [(session.folder / "sources" / name).read_text() for name in ("new", "old")] == [
            "Read here",
            "Main's",
        ]
        assert "more.md" in git(repo, "show", "--name-only", "a")
    else:
        assert "more.md" in cli("branch", "remove", "a").err
        (copy,) = cli("branch", "remove", "a", "--force", "--json").json["moved"]
        assert (catalog.Session(repo, copy).folder / "more.md").exists()
