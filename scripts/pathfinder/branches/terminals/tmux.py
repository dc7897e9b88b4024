"""Sessions in tmux 3.1 or later, on the server that `$TMUX` or `TMUX_TMPDIR` selects."""

import os
import re
from collections.abc import Collection, Sequence
from functools import cached_property

from pathfinder.branches import names
from pathfinder.branches.machines.machine import Done, Machine
from pathfinder.branches.terminals.layouts import Layout
from pathfinder.branches.terminals.multiplexer import Terminal, session_environment
from pathfinder.core.errors import Refusal

_OWNER = "@pathfinder-owner"
_NO_SERVER = re.compile(r"no server running|error connecting .*\((No such file|Connection refused)")
# A server whose last session has just ended drops the clients that arrive while it shuts down.
_SERVER_LEFT = re.compile(r"server exited|lost server")


class Tmux:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def terminals(self) -> list[Terminal]:
        done = self._run("list-sessions", "-F", f"#{{{_OWNER}}} #{{session_name}}")
        if done.code == 127 or _NO_SERVER.search(done.err):
            return []
        rows = (line.partition(" ") for line in self._checked(done, "list its sessions").split("\n") if line)
        return [Terminal("tmux", name, owner) for owner, _, name in rows]

    def name(self, project: str, branch: str, owner: str, taken: Collection[str] = ()) -> str:
        return names.for_tmux(project, branch, owner, taken)

    def works_in(self, name: str, path: str) -> bool:
        return f"\n{name}:{path}\n" in self._folders

    def create(self, terminal: Terminal, path: str, layout: Layout, panes: Sequence[Sequence[str]]) -> None:
        target = ["-t", _exact(terminal.name)]
        env = session_environment(self.machine)
        # A pane takes the server's environment, which is that of whoever started it. So `cat` holds the
        # session open until the caller's is in place.
        commands = [
            [
                "new-session",
                "-d",
                "-x",
                "200",
                "-y",
                "50",
                "-s",
                terminal.name.replace("#", "##"),
                "cat",
                "-",
            ],
            ["set-option", *target, "destroy-unattached", "off"],
            ["set-option", *target, _OWNER, terminal.owner],
            *(["set-environment", *target, "-r", "--", name] for name in self._server_variables() - set(env)),
            *(["set-environment", *target, "--", name, value] for name, value in env.items()),
            ["new-window", "-k", "-t", _exact(terminal.name) + "^", *panes[0]],
            *(
                ["split-window", how, *target, *argv]
                for how, argv in zip(layout.tmux, panes[1:], strict=True)
            ),
            ["select-pane", "-t", _exact(terminal.name) + ".{top-left}"],
        ]
        # On stdin, keys stay out of `ps` and no length limit applies. On one line, a failure stops the rest.
        # The folder is the client's own, because `-c` is expanded as a format and can run commands.
        script = " ; ".join(" ".join(map(_quote, command)) for command in commands) + "\n"
        done = self._run("start-server", ";", "source-file", "-", cwd=path, stdin=script)
        if done.code and terminal in self.terminals():
            self.end(terminal.name)
        self._checked(done, f"make the session {terminal.name}")

    def launch(self, name: str, title: str, argv: Sequence[str]) -> None:
        command = ["new-window", "-d", "-n", title, "-t", _exact(name), *argv]
        done = self._run("source-file", "-", stdin=" ".join(map(_quote, command)) + "\n")
        self._checked(done, f"open a window in {name}")

    def end(self, name: str) -> None:
        done = self._run("kill-session", "-t", _exact(name))
        if done.code and any(terminal.name == name for terminal in self.terminals()):
            self._checked(done, f"end the session {name}")

    def surrounds(self, name: str) -> bool:
        return self._own_session() == name

    def attachment(self, name: str) -> list[str]:
        if self.machine.host or not os.environ.get("TMUX"):
            return self.machine.interactive(["tmux", "-u", "attach-session", "-t", _exact(name)])
        # Left to choose, tmux would move a client that is looking at some other session.
        own = self._own_session()
        listed = self._run("list-clients", "-F", "#{client_activity} #{client_name} #{client_session}").out
        clients = [line.split(" ", 2) for line in listed.split("\n") if line]
        watching = [
            (int(activity), client) for activity, client, session in clients if own in (None, session)
        ]
        if not watching:
            raise Refusal(
                f"The session {name} is ready, but no screen shows the tmux session that this ran in. "
                "Run the same command in your own terminal."
            )
        return ["tmux", "-u", "switch-client", "-c", max(watching)[1], "-t", _exact(name)]

    @cached_property
    def _folders(self) -> str:
        """One question for all sessions. The answer is not split, as a path may hold a line break."""
        return "\n" + self._run("list-sessions", "-F", "#{session_name}:#{session_path}").out

    def _own_session(self) -> str | None:
        pane = os.environ.get("TMUX_PANE")
        if self.machine.host or not pane or not os.environ.get("TMUX"):
            return None
        return self._run("display-message", "-p", "-t", pane, "#{session_name}").out[:-1] or None

    def _server_variables(self) -> set[str]:
        """What a pane would inherit: from the server, or from us if we are about to start it."""
        listed = self._run("show-environment", "-g").out
        return set(re.findall(r"^([A-Za-z_]\w*)=", listed, re.MULTILINE)) | set(self.machine.login.env)

    def _run(self, *args: str, cwd: str = "/", stdin: str = "") -> Done:
        # Without -u, tmux prints `_` for all that is not ASCII in the C locale.
        argv = ["tmux", "-u", *args]
        done = self.machine.run(argv, cwd=cwd, stdin=stdin)
        return self.machine.run(argv, cwd=cwd, stdin=stdin) if _SERVER_LEFT.search(done.err) else done

    def _checked(self, done: Done, action: str) -> str:
        if done.code:
            raise Refusal(
                f"tmux could not {action}{self.machine.where}: {done.reason}. "
                "See that `tmux ls` works and `tmux -V` says 3.1 or later, then try again."
            )
        return done.out


def _exact(name: str) -> str:
    """A bare name would also match as a prefix or a pattern."""
    return f"={name}:"


def _quote(word: str) -> str:
    """One word of tmux's command language, with every byte that could mean something written in octal."""
    escaped = re.sub(rb"[^A-Za-z0-9 /_.,:=+-]", lambda match: b"\\%03o" % match[0][0], os.fsencode(word))
    return f'"{escaped.decode()}"'
