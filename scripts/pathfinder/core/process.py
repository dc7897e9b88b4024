"""Running another program, with a time limit that also ends whatever it started."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import BufferedRandom

from pathfinder.core.project import StrPath

# The exit codes that a shell and `timeout` give for the same failures.
NOT_STARTED = 127
TIMED_OUT = 124


class ProcessResult:
    """How a program ended and what it printed.

    `start_error` is the system's reason when the program could not be started, and is otherwise empty.
    """

    def __init__(
        self, code: int, stdout: bytes, stderr: bytes, *, timed_out: bool = False, start_error: str = ""
    ) -> None:
        self.code = code
        self.stdout = stdout
        self.stderr = stderr
        self.timed_out = timed_out
        self.start_error = start_error

    @property
    def output(self) -> str:
        """Standard output as text to show. Use `os.fsdecode(stdout)` when it holds file names."""
        return self.stdout.decode(errors="replace")

    @property
    def error_output(self) -> str:
        """Standard error as text to show."""
        return self.stderr.decode(errors="replace")


def run(
    command: Sequence[StrPath],
    *,
    timeout: float,
    cwd: StrPath | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> ProcessResult:
    """Run a program to its end and return the result. A failure is reported there, and never raised.

    The program gets a session of its own, so it has no terminal to prompt on, and its whole process group
    is killed after `timeout` seconds or on Ctrl-C. Output goes to files, because a server that the program
    leaves running would hold a pipe open for ever.
    """
    with _anonymous_file() as stdout, _anonymous_file() as stderr:
        try:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            reason = error.strerror or str(error)
            message = os.fsencode(f"{error.filename}: {reason}")
            return ProcessResult(NOT_STARTED, b"", message, start_error=reason)
        timed_out = _wait(process, stdin, timeout)
        stdout.seek(0)
        stderr.seek(0)
        code = TIMED_OUT if timed_out else process.returncode
        return ProcessResult(code, stdout.read(), stderr.read(), timed_out=timed_out)


def kill_group(process: subprocess.Popen[bytes], signal_number: int = signal.SIGKILL) -> None:
    """Send a signal to a process that was started in its own session, and to everything that it started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal_number)


def _wait(process: subprocess.Popen[bytes], stdin: bytes, timeout: float) -> bool:
    """Feed the process and wait for its end. Return True if it was killed for taking too long."""
    timed_out = threading.Event()

    def expire() -> None:
        timed_out.set()
        kill_group(process)

    # `communicate(timeout=...)` polls with growing sleeps, which would slow every short command.
    timer = threading.Timer(timeout, expire)
    timer.start()
    try:
        process.communicate(stdin)
    except BaseException:
        kill_group(process)
        process.wait()
        raise
    finally:
        timer.cancel()
    return timed_out.is_set()


def _anonymous_file() -> BufferedRandom:
    """Open a file that has no name: in memory where the system can, so that a full disk doesn't matter."""
    if hasattr(os, "memfd_create"):
        return open(os.memfd_create("output"), "w+b")
    import tempfile

    return tempfile.TemporaryFile()
