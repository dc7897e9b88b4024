"""`branch remove` never loses what exists only in the worktree."""

import shlex
import shutil

import pytest

from pathfinder.sessions import catalog
from tests.branches.probes import branches, commit, git, make_repository, opened, put, rows, until
from tests.rig.host import LAUNCHER


def test_it_ends_exactly_that_session_and_keeps_the_branch(cli, repo, mux, sockets):
    _, path = opened(cli, "feat", "--mux", mux)
    longer, _ = opened(cli, "feat-2", "--mux", mux)
    commit(path, {"work": ""})
    put(path, {"draft": ""})
    assert cli("branch", "remove", "feat", "--session-only", "--json").json["removed"] == ["session"]
    (path / "draft").unlink()
    assert cli("branch", "remove", "feat", "--json").json["removed"] == ["worktree"]
    assert (sockets.sessions(mux), path.exists(), "feat" in branches(repo)) == ([longer], False, True)
    assert cli("branch", "remove", "feat").code == 1
    assert sockets.sessions(mux) == [longer]


def test_every_kind_of_loss_is_listed_and_each_flag_waives_its_own(cli, repo, sockets):
    git(repo, "config", "status.showUntrackedFiles", "no")
    commit(repo, {"settings": "a", "local": "a"})
    session, path = opened(cli, "a")
    git(path, "switch", "-q", "--detach")
    commit(path, {"found": ""}, "A lone commit")
    git(path, "update-index", "--skip-worktree", "settings")
    git(path, "update-index", "--assume-unchanged", "local")
    files = ["README", "settings", "local", "notes/새 글.md", "-rf.ckpt", "data/runs/1.bin"]
    put(path, dict.fromkeys(files, "Only here"))

    refused = cli("branch", "remove", "a")
    assert refused.code == 1
    assert "A lone commit" in refused.err
    assert all(f"  {name}\n" in refused.err for name in files)
    waived = cli("branch", "remove", "a", "--discard-ignored")
    assert waived.code == 1
    assert "새 글.md" in waived.err
    assert "1.bin" not in waived.err
    assert sockets.sessions("tmux") == [session]
    assert all((path / name).exists() for name in files)
    assert cli("branch", "remove", "a", "--force").code == 0
    assert not path.exists()


def test_regenerable_folders_and_unchanged_copies_do_not_count(cli, repo):
    put(repo, {".env": "KEY=1", "data/set": "rows", "same.ckpt": "weights", ".worktreeinclude": ".env"})
    _, path = opened(cli, "a")
    put(
        path,
        {"node_modules/a/b.js": "", ".venv/bin/python": "", "data/__pycache__/a.pyc": "", "data/set": "rows"},
    )
    (path / "same.ckpt").symlink_to(repo / "same.ckpt")
    put(repo, {".env": "KEY=rotated"})
    assert cli("branch", "remove", "a").code == 0
    assert (repo / "same.ckpt").read_text() == "weights"


@pytest.mark.parametrize("change", ["edited", "original deleted", "original is a link"])
def test_a_copy_counts_once_it_is_the_only_one(cli, repo, change):
    put(repo, {".env": "KEY=1", ".worktreeinclude": ".env"})
    _, path = opened(cli, "a")
    if change == "edited":
        put(path, {".env": "KEY=2"})
    else:
        (repo / ".env").unlink()
    if change == "original is a link":
        (repo / ".env").symlink_to(path / ".env")
    refused = cli("branch", "remove", "a")
    assert refused.code == 1
    assert "  .env\n" in refused.err
    assert cli("branch", "remove", "a", "--discard-ignored").code == 0


def test_the_branch_goes_only_when_asked_and_when_its_commits_are_safe(cli, repo):
    _, path = opened(cli, "a")
    commit(path, {"work": ""}, "Unmerged work")
    assert "Unmerged work" in cli("branch", "remove", "a", "--delete-branch").err
    assert path.exists()
    git(repo, "merge", "-q", "a")
    assert cli("branch", "remove", "a", "--delete-branch").code == 0
    assert branches(repo) == ["main"]
    assert cli("branch", "remove", "main", "--delete-branch", "--force").code == 1


def test_work_inside_a_submodule_and_a_lock_both_hold_it(cli, repo, tmp_path):
    allow = ("-c", "protocol.file.allow=always", "submodule", "-q")
    git(repo, *allow, "add", make_repository(tmp_path / "library"), "part")
    commit(repo, {})
    _, path = opened(cli, "a")
    git(path, *allow, "update", "--init")
    git(path / "part", "switch", "-q", "-c", "side")
    commit(path / "part", {"fix": ""}, "An unpushed fix")
    git(path / "part", "switch", "-q", "--detach", "HEAD~")
    put(path, {"part/best.ckpt": ""})
    git(repo, "worktree", "lock", path)
    refused = cli("branch", "remove", "a").err
    assert all(words in refused for words in ("An unpushed fix (in part)", "part/best.ckpt", "is locked"))

    git(repo, "worktree", "unlock", path)
    git(path / "part", "push", "-q", "origin", "side")
    assert cli("branch", "remove", "a", "--discard-ignored").code == 0


@pytest.mark.parametrize(
    "then",
    ["deinitialised", "removed", "updated", "tagged", "deleted by hand", "nested", "added from a clone"],
)
def test_a_commit_in_a_submodule_holds_it_however_it_is_hidden(cli, repo, tmp_path, then):
    git(repo, "config", "--global", "protocol.file.allow", "always")
    library = make_repository(tmp_path / "library")
    git(library, "submodule", "-q", "add", make_repository(tmp_path / "core"), "objects")
    commit(library, {})
    git(repo, "submodule", "-q", "add", library, "part")
    commit(repo, {})
    _, path = opened(cli, "a")
    git(path, "submodule", "-q", "update", "--init", "--recursive")
    name = {"nested": "part/objects", "added from a clone": "other"}.get(then, "part")
    if then == "added from a clone":
        git(path, "clone", "-q", library, name)
        git(path, "submodule", "-q", "add", library, name)
        commit(path, {})
    commit(path / name, {"fix": ""}, "An unpushed fix")
    if then == "tagged":
        git(path / name, "tag", "mine")
    if then in ("updated", "tagged"):
        git(path, "submodule", "-q", "update")
    elif then == "removed":
        git(path, "rm", "-qf", "part")
        commit(path, {})
    elif then == "deleted by hand":
        shutil.rmtree(path)
    else:
        git(path, "submodule", "-q", "deinit", "--force", "part")
    refused = cli("branch", "remove", "a")
    assert refused.code == 1
    assert f"An unpushed fix (in {name})" in refused.err


def test_a_submodule_at_a_fetched_tag_that_no_branch_has_does_not_hold_it(cli, repo, tmp_path):
    git(repo, "config", "--global", "protocol.file.allow", "always")
    library = make_repository(tmp_path / "library")
    git(library, "switch", "-q", "--detach")
    commit(library, {"release": ""})
    git(library, "tag", "v1")
    git(repo, "submodule", "-q", "add", library, "part")
    commit(repo, {})
    _, path = opened(cli, "a")
    git(path, "submodule", "-q", "update", "--init")
    assert cli("branch", "remove", "a").code == 0


@pytest.mark.parametrize(("bare", "keeper"), [("store.git", "store.git"), ("store/.bare", "store")])
@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_a_bare_repository_takes_in_the_research(cli, repo, tmp_path, monkeypatch, bare, keeper, flags):
    git(repo, "clone", "-q", "--bare", ".", tmp_path / bare)
    monkeypatch.chdir(tmp_path / bare)
    session = catalog.create(opened(cli, "a")[1], "web", "Made here")
    assert f"Moved {session.id} to {tmp_path / keeper}." in cli("branch", "remove", "a", *flags).out
    monkeypatch.chdir(tmp_path / keeper)
    assert [row["id"] for row in cli("list", "--json").json["sessions"]] == [session.id]


def test_a_live_run_holds_it_and_ended_research_moves_to_the_main_checkout(cli, repo, sockets):
    inherited = catalog.create(repo, "web", "Committed before")
    commit(repo, {})
    _, path = opened(cli, "a")
    session = catalog.create(path, "web", "Made here", {"sources/.gitignore": "*", "sources/page": "Text"})
    with catalog.live(session):
        for flags in ([], ["--session-only"], ["--discard-ignored"]):
            refused = cli("branch", "remove", "a", *flags)
            assert refused.code == 1
            assert session.id in refused.err
    assert cli("branch", "remove", "a", "--json").json["moved"] == [session.id]
    assert sorted(catalog.ids(repo)) == sorted([inherited.id, session.id])
    assert (catalog.find(repo, session.id).folder / "sources/page").read_text() == "Text"


def test_force_still_saves_the_research(cli, repo):
    _, path = opened(cli, "a")
    session = catalog.create(path, "web", "Made here")
    put(path, {"draft": ""})
    assert cli("branch", "remove", "a", "--force").code == 0
    assert catalog.ids(repo) == [session.id]


def test_a_session_can_remove_itself(cli, repo, mux, sockets):
    _, path = opened(cli, "a", "--mux", mux, "--run", f"{shlex.quote(str(LAUNCHER))} branch remove a")
    until(lambda: sockets.sessions(mux) == [])
    assert not path.exists()
    assert list(rows(cli("branch", "list", "--json"))) == ["main"]


def test_a_session_outliving_a_worktree_that_git_removed_can_be_ended(cli, repo, sockets):
    _, path = opened(cli, "a")
    git(repo, "worktree", "remove", path)
    assert rows(cli("branch", "list", "--json"))["a"]["missing"]
    assert cli("branch", "remove", "a").code == 0
    assert sockets.sessions("tmux") == []


def test_a_worktree_that_was_switched_keeps_its_new_branch(cli, repo):
    _, path = opened(cli, "a")
    git(path, "switch", "-q", "-c", "other")
    assert "not on a branch called a" in cli("branch", "remove", "a", "--delete-branch", "--force").err
    assert cli("branch", "remove", "a").code == 0
    assert branches(repo) == ["a", "main", "other"]


@pytest.mark.parametrize("anchor", ["reflog", "own ref", "autostash", "reflog of a deleted folder"])
def test_commits_that_only_the_worktrees_git_folder_knows_hold_it(cli, repo, anchor):
    _, path = opened(cli, "a")
    commit(path, {"work": ""})
    if anchor == "autostash":
        put(path, {"README": "Only here"})
        git(path, "-c", "sequence.editor=echo break >", "rebase", "-q", "-i", "--autostash", "main")
    else:
        git(path, "switch", "-q", "--detach")
        commit(path, {"found": ""}, "A lone commit")
        if anchor == "own ref":
            git(path, "update-ref", "refs/worktree/keep", "HEAD")
            git(path, "reset", "-q", "--hard", "a")
        git(path, "switch", "-q", "a")
    if "deleted" in anchor:
        shutil.rmtree(path)
    refused = cli("branch", "remove", "a")
    assert refused.code == 1
    assert ("autostash" if anchor == "autostash" else "A lone commit") in refused.err


def test_commits_that_were_amended_or_only_looked_at_do_not_hold_it(cli, repo):
    _, path = opened(cli, "a")
    commit(path, {"work": ""})
    git(path, "switch", "-q", "--detach")
    git(path, "switch", "-q", "a")
    git(path, "commit", "-q", "--amend", "-m", "Better words")
    assert cli("branch", "remove", "a").code == 0


def test_a_folder_called_venv_counts_unless_it_is_an_environment(cli, repo):
    _, path = opened(cli, "a")
    put(path, {"src/venv/builder.py": "Ours", "venv/pyvenv.cfg": "", "venv/lib/site.py": ""})
    refused = cli("branch", "remove", "a")
    assert refused.code == 1
    assert "src/venv/builder.py" in refused.err
    assert "site.py" not in refused.err


def test_a_worktree_inside_it_does_not_pass_for_ignored_files(cli, repo):
    _, path = opened(cli, "a")
    git(repo, "worktree", "add", "-q", path / "data" / "inner")
    put(path, {"data/inner/README": "Uncommitted"})
    refused = cli("branch", "remove", "a", "--discard-ignored")
    assert refused.code == 1
    assert str(path / "data" / "inner") in refused.err


@pytest.mark.parametrize("kept", ["ignored", "on a deleted branch", "on no branch"])
def test_research_moves_whenever_no_branch_will_hold_it(cli, repo, kept):
    _, path = opened(cli, "a")
    session = catalog.create(path, "web", "Made here")
    if kept == "on no branch":
        git(path, "switch", "-q", "--detach")
    commit(path, {".gitignore": ".research/\n"} if kept == "ignored" else {})
    flags = {
        "ignored": [],
        "on a deleted branch": ["--force", "--delete-branch"],
        "on no branch": ["--force"],
    }
    assert cli("branch", "remove", "a", *flags[kept]).code == 0
    assert catalog.ids(repo) == [session.id]


def test_a_name_never_reaches_another_branchs_worktree(cli, repo, tmp_path):
    git(repo, "worktree", "add", "-q", "--detach", tmp_path / "loose")
    assert cli("branch", "attach", "loose", "--json").code == 0
    assert cli("branch", "remove", "").code == 1
    assert (tmp_path / "loose").exists()

    _, first = opened(cli, "a")
    git(first, "switch", "-q", "-c", "other")
    opened(cli, "a")
    assert [cli("branch", "remove", "a").code for _ in range(2)] == [0, 1]
    assert first.exists()


def test_a_branch_comes_before_a_session_of_the_same_name(cli, repo, tmp_path, monkeypatch):
    monkeypatch.chdir(app := make_repository(tmp_path / "app"))
    session, path = opened(cli, "a")
    git(app, "branch", session)
    assert cli("branch", "remove", session).code == 1
    assert path.exists()


def test_a_new_worktree_does_not_inherit_the_session_of_a_removed_one(cli, repo):
    session, path = opened(cli, "feat/a")
    git(repo, "worktree", "remove", path)
    assert opened(cli, "feat-a")[0] != session
