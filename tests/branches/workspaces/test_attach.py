"""`branch attach`."""

import re
import shlex

from tests.branches.probes import on_a_screen, opened, until, written
from tests.rig.host import LAUNCHER


def test_attach_brings_back_a_lost_session_but_not_its_command(cli, repo, mux, sockets):
    session, path = opened(cli, "a", "--mux", mux, "--layout", "stacked", "--run", "echo once >> ran")
    opened(cli, "a-2", "--mux", mux)
    written(path / "ran")
    sockets.kill(mux, session)
    with on_a_screen(LAUNCHER, "branch", "attach", "a") as shown:
        if mux == "tmux":
            until(
                lambda: (
                    sockets.tmux("list-clients", "-F", "#{client_session} #{window_panes}")
                    == [f"{session} 2"]
                )
            )
        else:
            until(lambda: f"({session})" in re.sub(r"\x1b\[[0-9;]*m", "", shown.decode(errors="ignore")))
    assert written(path / "ran") == "once"


def test_inside_tmux_only_attach_moves_the_screen_and_only_ones_own(cli, repo, sockets):
    (a, path), (b, _), (c, unwatched) = (opened(cli, name) for name in "abc")

    def type_in(session, words, done):
        sockets.tmux(
            "new-window",
            "-t",
            f"={session}:",
            f"cd {shlex.quote(str(repo))}; {LAUNCHER} {words}; echo $? > {shlex.quote(str(done))}",
        )
        return written(done)

    def screens():
        return sockets.tmux("list-clients", "-F", "#{client_session}")

    with on_a_screen("tmux", "-u", "attach", "-t", f"={a}:"):
        until(screens)
        assert type_in(a, "branch open d", path / "opened") == "0"
        assert type_in(c, "branch attach b", unwatched / "refused") == "1"
        assert screens() == [a]
        assert type_in(a, "branch attach b", path / "switched") == "0"
        assert screens() == [b]


def test_attach_says_what_to_do_when_it_cannot(cli, repo, sockets):
    session, _ = opened(cli, "a")
    sockets.kill("tmux", session)
    assert "is no terminal" in cli("branch", "attach", "a").err
    assert sockets.sessions("tmux") == [session]
    assert "pathfinder branch open b" in cli("branch", "attach", "b").err
    assert "--session-only" in cli("branch", "attach", "a", "--mux", "zellij").err
