"""`branch remove` refuses while anything but an idle shell runs in the workspace."""

import subprocess

import pytest

from tests.branches.probes import opened, put, written


def test_a_command_of_the_session_holds_it_even_from_another_folder(cli, repo, mux, sockets, tmp_path):
    session, path = opened(cli, "a", "--mux", mux, "--run", f"cd /; echo > {tmp_path}/up; sleep 600")
    written(tmp_path / "up")
    refused = cli("branch", "remove", "a", "--session-only")
    assert refused.code == 1
    assert "  sleep 600 (pid " in refused.err
    assert sockets.sessions(mux) == [session]
    assert cli("branch", "remove", "a", "--force").code == 0
    assert not path.exists()


@pytest.mark.parametrize("argv", [["sleep", "600"], ["sh", "-c", "read line"]])
def test_a_process_outside_the_session_holds_its_worktree_only(cli, repo, argv):
    _, path = opened(cli, "a")
    opened(cli, "a-2")
    _, longer = opened(cli, "a-2b")
    put(path, {"node_modules/deep/a.js": ""})
    with (
        subprocess.Popen(argv, cwd=path / "node_modules/deep", stdin=subprocess.PIPE) as worker,
        subprocess.Popen(["cat"], cwd=longer, stdin=subprocess.PIPE),
        subprocess.Popen(["sh"], cwd=path, stdin=subprocess.PIPE) as idle,
    ):
        try:
            refused = cli("branch", "remove", "a")
            assert (refused.code, path.exists()) == (1, True)
            assert f"(pid {worker.pid})" in refused.err
            assert f"(pid {idle.pid})" not in refused.err
            assert cli("branch", "remove", "a-2").code == 0
        finally:
            worker.kill()
            worker.wait()
        assert cli("branch", "remove", "a").code == 0


def test_a_job_in_the_background_of_a_remote_session_holds_it(cli, remote, tmp_path):
    session, path = opened(cli, "a", "--host", "box:clone")
    remote.sockets.tmux("send-keys", "-t", f"={session}:", f"sleep 600 & echo > {tmp_path}/up", "Enter")
    written(tmp_path / "up")
    assert "sleep 600" in cli("branch", "remove", "a").err
    remote.sockets.tmux("send-keys", "-t", f"={session}:", "kill $!", "Enter")
    assert cli("branch", "remove", "a").code == 0
    assert not path.exists()
