"""`branch list` and `branch scan`."""

import shlex
import shutil
from pathlib import Path

from pathfinder.sessions import catalog
from tests.branches.probes import git, make_repository, need, opened, put, rows, written


def test_the_list_shows_state_changes_and_running_research(cli, repo, mux, sockets, tmp_path):
    _, busy = opened(cli, "busy", "--mux", mux)
    ended, _ = opened(cli, "bus", "--mux", mux)
    sockets.kill(mux, ended)
    git(repo, "worktree", "add", "-q", "--detach", tmp_path / "by hand")
    put(tmp_path / "by hand", {"README": "Changed", "new": ""})
    catalog.create(busy, "web", "An earlier question")
    session = catalog.create(busy, "web", "Is WAL safe?", iteration=3, budget=10)

    with catalog.live(session):
        listed, shown = rows(cli("branch", "list", "--json")), cli("branch", "list").out
    assert {name: row["state"] for name, row in listed.items()} == {
        "main": "gone",
        "busy": "alive",
        "bus": "gone",
        None: "gone",
    }
    assert (listed["bus"]["session"], listed["bus"]["changes"], listed[None]["changes"]) == (ended, 0, 2)
    assert [(run["id"], run["iteration"]) for run in listed["busy"]["research"]] == [(session.id, 3)]
    assert "3/10 Is WAL safe?" in shown
    assert str(tmp_path / "by hand") in shown
    assert rows(cli("branch", "list", "--json"))["busy"]["research"] == []


def test_a_session_made_by_hand_counts_only_if_it_is_in_the_worktree(cli, repo, mux, sockets, tmp_path):
    made = {}
    for branch, folder in (("ours", tmp_path / "ours"), ("theirs", tmp_path)):
        git(repo, "worktree", "add", "-q", tmp_path / branch)
        if mux == "tmux":
            made[branch] = f"{repo.name}/{branch}"
            sockets.tmux("new-session", "-d", "-s", made[branch], cwd=folder)
        else:
            made[branch] = f"{repo.name}-{branch}"
            put(tmp_path, {"up.kdl": 'layout { pane command="sh" { args "-c" "echo > up; exec sh"; }; }'})
            sockets.run("zellij", "--layout", tmp_path / "up.kdl", "attach", "-b", made[branch], cwd=folder)
            written(folder / "up")
    listed = rows(cli("branch", "list", "--json"))
    assert (listed["ours"]["state"], listed["theirs"]["state"]) == ("alive", "gone")
    assert [cli("branch", "remove", branch, "--force").code for branch in made] == [0, 0]
    assert sockets.sessions(mux) == [made["theirs"]]


def test_a_renamed_branch_keeps_its_session(cli, repo):
    session, path = opened(cli, "before")
    git(path, "branch", "-m", "after")
    assert opened(cli, "after") == (session, path)


def test_scan_finds_each_repository_once(cli, repo, tmp_path):
    opened(cli, "a")
    make_repository(tmp_path / "deep" / "er" / "tool")
    make_repository(tmp_path / "node_modules" / "package")
    put(tmp_path, {"broken/.git": "gitdir: nowhere"})
    (tmp_path / "loop").symlink_to(tmp_path)
    found = cli("branch", "scan", tmp_path, "--json").json
    assert sorted((row["repository"], row["branch"], row["state"]) for row in found["branches"]) == [
        (repo.name, "a", "alive"),
        (repo.name, "main", "gone"),
        ("tool", "main", "gone"),
    ]
    assert len(found["problems"]) == 1
    assert "broken" in found["problems"][0]
    assert len(cli("branch", "scan", tmp_path, "--depth", "2", "--json").json["repositories"]) == 1
    assert "is not a folder" in cli("branch", "scan", tmp_path / "absent").err


def test_a_damaged_or_newer_record_is_named_and_left_alone(cli, repo):
    opened(cli, "a")
    record = next((repo / ".git/pathfinder/branches").glob("*.json"))
    for content, message in (("{oops", "cannot be read"), ('{"format": 2}', "has format 2")):
        record.write_text(content)
        result = cli("branch", "open", "a")
        assert result.code == 1
        assert message in result.err
        assert record.read_text() == content
    record.unlink()
    assert rows(cli("branch", "list", "--json"))["a"]["state"] == "alive"


def test_a_session_that_zellij_overlooks_is_still_alive(cli, repo, sockets):
    """A busy server can fail zellij's own probe. Here every listing does."""
    session, _ = opened(cli, "a", "--mux", need("zellij"))
    real, wrapper = Path(shutil.which("zellij")).resolve(), sockets.folder / "bin" / "zellij"
    wrapper.unlink(missing_ok=True)
    overlook = '[ "$2" != --no-formatting ] || { echo No active zellij sessions found. >&2; exit 1; }'
    wrapper.write_text(f'#!/bin/sh\n{overlook}\nexec {shlex.quote(str(real))} "$@"\n')
    wrapper.chmod(0o755)
    assert cli("branch", "open", "a", "--json").json["created"] == []
    assert sockets.sessions("zellij") == [session]
