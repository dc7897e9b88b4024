"""The same verbs on an ssh host: our own sshd on loopback."""

from pathfinder.sessions import catalog
from tests.branches.probes import branches, git, on_a_screen, opened, put, rows, until, written
from tests.rig.host import LAUNCHER


def test_a_workspace_on_a_host_from_open_to_remove(cli, repo, remote, mux, sockets, monkeypatch):
    name = "기능/$(touch${IFS}ran);'#(x)"
    put(remote.clone, {".env": "KEY=far", ".worktreeinclude": ".env"})
    monkeypatch.setenv("LOCAL_SECRET", "stays here")
    command = 'echo "$PWD|$LOCAL_SECRET" > ../seen'
    session, path = opened(cli, name, "--host", "box:~/clone", "--mux", mux, "--run", command)
    assert written(path.parent / "seen") == f"{path}|"
    assert (path / ".env").read_text() == "KEY=far"
    assert (remote.sockets.sessions(mux), sockets.sessions(mux)) == ([session], [])
    assert name in branches(remote.clone)
    assert branches(repo) == ["main"]
    assert opened(cli, name, "--host", "box") == (session, path)

    research = catalog.create(path, "web", "Far away?", iteration=2, budget=5)
    put(path, {"best.ckpt": ""})
    with catalog.live(research):
        row = rows(cli("branch", "list", "--json"))[name]
        refused = cli("branch", "remove", name)
    assert (row["host"], row["state"], row["research"][0]["iteration"]) == ("box", "alive", 2)
    assert refused.code == 1
    assert research.id in refused.err
    assert "best.ckpt" in refused.err

    assert cli("branch", "remove", name, "--discard-ignored").code == 0
    assert (remote.sockets.sessions(mux), path.exists(), catalog.ids(remote.clone)) == (
        [],
        False,
        [research.id],
    )
    assert list(rows(cli("branch", "list", "--json"))) == ["main"]
    assert remote.log.read_text().count("Accepted publickey") == 1
    assert not list(remote.clone.parent.rglob("ran"))


def test_attach_and_scan_work_there_until_the_host_goes_away(cli, repo, remote):
    session, _ = opened(cli, "a", "--host", "box:clone")
    with on_a_screen(LAUNCHER, "branch", "attach", "a"):
        until(lambda: remote.sockets.tmux("list-clients", "-F", "#{client_session}") == [session])
    assert rows(cli("branch", "scan", "~", "--host", "box", "--json"))["a"]["state"] == "alive"

    remote.stop()
    listed = cli("branch", "list", "--json")
    assert {name: row["state"] for name, row in rows(listed).items()} == {"main": "gone", "a": "unreachable"}
    for verb in (["open", "b", "--host", "box"], ["attach", "a"], ["remove", "a"]):
        result = cli("branch", *verb)
        assert result.code == 1
        assert "box is unreachable" in result.err
        assert "`ssh box true`" in result.err
    assert cli("branch", "remove", "a", "--forget").code == 0
    assert list(rows(cli("branch", "list", "--json"))) == ["main"]


def test_the_repository_is_sought_at_the_same_place_under_home(cli, repo, remote, home, monkeypatch):
    git(repo, "clone", "-q", ".", home / "clone")
    monkeypatch.chdir(home / "clone")
    assert opened(cli, "a", "--host", "box")[1] == remote.clone.parent / "clone.worktrees" / "a"
    result = cli("branch", "open", "a", "--host", "box:absent")
    assert result.code == 1
    assert "absent on box is not in a usable git repository" in result.err
