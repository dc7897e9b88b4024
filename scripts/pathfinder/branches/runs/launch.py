"""Launch a command in a terminal session, so that it leaves a log, a pid and an exit status."""

import os
import re
import shlex
import time

from pathfinder.branches.machines.machine import Machine
from pathfinder.branches.runs.run import DetachedRun
from pathfinder.branches.terminals.multiplexer import session_environment
from pathfinder.branches.terminals.registry import Terminals
from pathfinder.core.errors import Refusal

SECONDS_TO_START = 20
# A closing terminal signals the first shell alone. As that dies, the kernel signals the rest: the run stops,
# and the second shell lives to record its status.
_IN_THE_PANE = 'trap : INT; env -i /bin/sh "$1"; exit'
# The file holds the caller's environment, so it deletes itself first. The run writes straight to the log,
# which the pane only shows: a lost terminal cannot break its output.
_START = """\
folder={folder} PATH={search_path}
echo $$ > "$folder/pid"
rm -f "$0"
: >> "$folder/log"
tail -n +1 -f "$folder/log" &
trap : INT HUP TERM
(
{exports}
cd {path} && exec {command}
) >> "$folder/log" 2>&1 < /dev/null
echo $? > "$folder/exit.part"
mv "$folder/exit.part" "$folder/exit"
kill $!
"""
# People keep their keys and PATH in their profile, which ssh does not read for a command.
_AS_AT_LOGIN = 'exec "${SHELL:-/bin/sh}" -l -c "$1"'


def launch(machine: Machine, run: DetachedRun, argv: list[str]) -> None:
    """Start `argv` in a new window of the run's terminal session, and wait until its script has begun.

    The session may be older than this call, so the script carries the caller's environment itself.
    """
    env = {**session_environment(machine), "CLAUDE_PROJECT_DIR": run.path}
    # With `command`, a name that the shell keeps read-only does not end the script.
    exports = (
        f"command export {name}={shlex.quote(value)}"
        for name, value in env.items()
        if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
    )
    if machine.remote:
        line = f"cd {shlex.quote(run.path)} && exec {shlex.join(argv)}"
        argv = ["/bin/sh", "-c", _AS_AT_LOGIN, "sh", f'PATH="$PATH":{shlex.quote(env["PATH"])}; {line}']
    script = _START.format(
        folder=shlex.quote(run.folder),
        search_path=shlex.quote(env.get("PATH", os.defpath)),
        exports="\n".join(exports),
        path=shlex.quote(run.path),
        command=shlex.join(argv),
    )
    file = f"{run.folder}/start.sh"
    machine.write(file, script)
    try:
        Terminals(machine).mux[run.mux].launch(
            run.terminal, "research", ["/bin/sh", "-c", _IN_THE_PANE, "sh", file]
        )
        deadline = time.monotonic() + SECONDS_TO_START
        while machine.exists(file):
            if time.monotonic() > deadline:
                raise Refusal(
                    f"{run.mux} did not start the run in {run.terminal}. Look at that session, and try again."
                )
            time.sleep(0.02)
    except BaseException:
        machine.run(["rm", "-f", file])
        raise
