"""Run programs on this computer or on a remote, in the same way and always with a time limit."""

import contextlib
import os
import shlex
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from pathfinder.branches.machines import ssh
from pathfinder.core import files, process, project, strings
from pathfinder.core.errors import Refusal

COMMAND_TIMEOUT = 15.0
LONG_TIMEOUT = 600.0
# The exit code with which ssh reports a failure of its own.
_SSH_FAILED = 255

# Start-up files may print anything, so each answer from a remote begins after this mark.
_MARK = "\x1epathfinder\x1e"
# Without a login shell, ssh's PATH lacks the places where people install zellij and Pathfinder.
_PROBE = r"""
uname -s; id -u
"${SHELL:-/bin/sh}" -l -c 'echo; printenv PATH' </dev/null 2>/dev/null | grep '^/.*:' | tail -n 1
printf '\0'; env -0
"""
_READ_ALL = 'set -- "$1"/*"$2"; [ ! -e "$1" ] || exec cat "$@"'


class SshError(Refusal):
    """ssh could not reach the remote, or lost the connection."""


class CommandResult(NamedTuple):
    """How a program ended on any machine, with its output as text.

    Bytes that are not UTF-8 survive in `out`, as they do in file names.
    """

    code: int
    out: str
    err: str

    @property
    def reason(self) -> str:
        """One short line for a message, saying why the program failed."""
        printed = strings.one_line(strings.printable(self.err or self.out))
        return strings.clip(printed, 500) or f"exit {self.code}"


class Login(NamedTuple):
    """A machine's system name, and the user id and environment that programs get there."""

    system: str
    uid: str
    env: dict[str, str]


class Machine:
    """This computer, or the machine that ssh knows as `remote`."""

    def __init__(self, remote: str | None = None) -> None:
        self.remote = remote

    @property
    def on_remote(self) -> str:
        """The words ` on NAME` for use in a message, or nothing for this computer."""
        return f" on {self.remote}" if self.remote else ""

    @cached_property
    def login(self) -> Login:
        """The login that programs run under. A remote has its own, so the caller's keys stay here."""
        if self.remote:
            system, uid, env = self._probe(self.remote)
        else:
            system, uid, env = os.uname().sysname, str(os.getuid()), dict(os.environ)
        return Login(
            system, uid, {name: value for name, value in env.items() if name not in project.GIT_LOCATIONS}
        )

    @property
    def cache(self) -> str:
        """The path of Pathfinder's cache folder on this machine."""
        if not self.remote:
            return project.cache_folder()
        env = self.login.env
        parent = env.get("XDG_CACHE_HOME") or f"{env['HOME']}/.cache"
        return env.get("PATHFINDER_CACHE") or f"{parent}/pathfinder"

    def has_program(self, program: str) -> bool:
        """Tell whether `program` is on this machine's PATH."""
        if not self.remote:
            paths = (os.path.join(folder, program) for folder in os.get_exec_path())
            return any(os.path.isfile(path) and os.access(path, os.X_OK) for path in paths)
        return self.shell('command -v "$1"', program).code == 0

    def exists(self, path: str) -> bool:
        """Tell whether anything is at `path`, even a broken link."""
        if not self.remote:
            return os.path.lexists(path)
        return self.shell('[ -e "$1" ] || [ -L "$1" ]', path).code == 0

    def run(
        self,
        argv: Sequence[str],
        *,
        cwd: str = "/",
        stdin: str = "",
        without: Iterable[str] = (),
        timeout: float = COMMAND_TIMEOUT,
    ) -> CommandResult:
        """Run `argv` with the variables in `without` unset. A missing program gives exit code 127."""
        if self.remote:
            return _over_ssh(self.remote, self._shell_line(argv, cwd, without), stdin, timeout)
        dropped = set(without)
        env = {name: value for name, value in self.login.env.items() if name not in dropped}
        if result := _run_here(argv, cwd, env, stdin, timeout):
            return result
        raise Refusal(
            f"`{strings.clip(strings.one_line(shlex.join(argv)), 80)}` gave no answer in "
            f"{timeout:.0f} s and was stopped. See whether {argv[0]} works by hand, then try again."
        )

    def shell(
        self, script: str, *args: str, cwd: str = "/", stdin: str = "", timeout: float = COMMAND_TIMEOUT
    ) -> CommandResult:
        """Run a fixed sh script. Text from users travels in `args` and `stdin`, never in `script`."""
        return self.run(["/bin/sh", "-c", script, "sh", *args], cwd=cwd, stdin=stdin, timeout=timeout)

    def write(self, path: str, content: str) -> None:
        """Replace a file in one step, readable only by its owner."""
        if not self.remote:
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            files.replace(path, os.fsencode(content), private=True)
            return
        script = 'umask 077 && mkdir -p "${1%/*}" && cat > "$1.$$" && mv -f "$1.$$" "$1"'
        result = self.shell(script, path, stdin=content)
        if result.code:
            raise Refusal(f"Could not write {path}{self.on_remote}: {result.reason}. Fix that and try again.")

    def read_lines(self, folder: str, suffix: str) -> list[str]:
        """Return the lines of every file in `folder` whose name ends with `suffix`."""
        if self.remote:
            return self.shell(_READ_ALL, folder, suffix).out.split("\n")
        lines = []
        # Another command may delete a file, or the folder may not be there yet.
        with contextlib.suppress(FileNotFoundError):
            for name in sorted(name for name in os.listdir(folder) if name.endswith(suffix)):
                with contextlib.suppress(FileNotFoundError), open(f"{folder}/{name}", "rb") as file:
                    lines += os.fsdecode(file.read()).split("\n")
        return lines

    def make_folder(self, path: str) -> CommandResult:
        """Make a folder if it is missing. The result's output is its path with links resolved."""
        if self.remote:
            result = self.shell('mkdir -p "$1" && cd "$1" && pwd -P', path)
            return result._replace(out=result.out[:-1])
        try:
            os.makedirs(path, exist_ok=True)
        except OSError as error:
            return CommandResult(1, "", str(error.strerror))
        return CommandResult(0, os.path.realpath(path), "")

    def interactive_command(self, argv: Sequence[str]) -> list[str]:
        """Build the command that runs `argv` on this machine, using the caller's terminal."""
        if not self.remote:
            return list(argv)
        return ssh.command(self.remote, self._shell_line(argv, "/", ()), terminal=True)

    def _shell_line(self, argv: Sequence[str], cwd: str, without: Iterable[str]) -> str:
        unset = [word for name in without for word in ("-u", name)]
        words = ["env", *unset, f"PATH={self.login.env['PATH']}", *argv]
        return f"cd {shlex.quote(cwd)} && exec {shlex.join(words)}"

    @staticmethod
    def _probe(remote: str) -> Login:
        """Ask a remote for its system name, user id, environment and login PATH."""
        result = _over_ssh(remote, shlex.join(["/bin/sh", "-c", _PROBE]), "", COMMAND_TIMEOUT)
        head, *pairs = result.out.split("\0")
        env = {name: value for name, _, value in (pair.partition("=") for pair in pairs) if name}
        if result.code or "HOME" not in env:
            raise Refusal(
                f"{remote} did not run a shell command: {result.reason}. Try `ssh {remote} env -0`."
            )
        system, uid, *login_path = head.strip().split("\n")
        paths = [env.get("PATH", "/usr/bin:/bin"), *login_path]
        paths += [f"{env['HOME']}/.local/bin", f"{env['HOME']}/.cargo/bin"]
        env["PATH"] = ":".join(dict.fromkeys(":".join(paths).split(":")))
        return Login(system, uid, env)


def _over_ssh(remote: str, line: str, stdin: str, timeout: float) -> CommandResult:
    """Run a shell line on a remote, and drop whatever its start-up files printed first."""
    result = _run_here(ssh.command(remote, f"printf {_MARK}; {line}"), "/", dict(os.environ), stdin, timeout)
    if result and result.code == process.NOT_STARTED and _MARK not in result.out:
        raise SshError(f"Cannot reach {remote}: ssh is not installed. Install the OpenSSH client.")
    if result is None or result.code == _SSH_FAILED:
        reason = result.reason.rstrip(".") if result else f"no answer in {timeout:.0f} s"
        raise SshError(
            f"{remote} is unreachable ({reason}). "
            f"Make `ssh {remote} true` work without a prompt, then try again."
        )
    return result._replace(out=result.out.partition(_MARK)[2])


def _run_here(
    argv: Sequence[str], cwd: str, env: dict[str, str], stdin: str, timeout: float
) -> CommandResult | None:
    """Run a program on this computer, and return None if it ran out of time.

    The program gets a process session of its own, so it outlives a pane that it may be ending.
    """
    result = process.run(argv, cwd=cwd, env=env, stdin=os.fsencode(stdin), timeout=timeout)
    if result.timed_out:
        return None
    return CommandResult(result.code, os.fsdecode(result.stdout), result.error_output)
