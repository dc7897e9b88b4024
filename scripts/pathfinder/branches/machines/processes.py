"""List the processes of a machine, and tell an idle shell from a program at work."""

import os
import re
from collections.abc import Collection
from typing import NamedTuple

from pathfinder.branches.machines.machine import Machine
from pathfinder.core.errors import Refusal

_SHELLS = frozenset(
    {"sh", "ash", "bash", "dash", "zsh", "fish", "ksh", "mksh", "csh", "tcsh", "nu", "elvish", "xonsh"}
)
_OPTIONS_WITH_A_VALUE = ("--rcfile", "--init-file", "--init-command", "-o", "-O", "-C")

# Each script prints its own id and the time first. Linux is read in /proc, as containers often lack `ps`.
_READ_PROC = """
echo $$ "$(date +%s)"; getconf CLK_TCK || echo 100
cd /proc && head -c 2000 uptime [0-9]*/stat [0-9]*/cmdline
"""
_RUN_PS = 'echo $$ "$(date +%s)"; ps -A -ww -o pid= -o ppid= -o stat= -o etime= -o args='
_FOLDERS_FROM_PROC = r"""
for process in /proc/[0-9]*; do
    ! cd -P "$process/cwd" 2>/dev/null || printf 'p%s\nn%s\n' "${process#/proc/}" "$PWD"
    cd /
done
"""
_FOLDERS_FROM_LSOF = "LC_ALL=en_US.UTF-8 lsof -w -d cwd -Fpn"


class Process(NamedTuple):
    """A process that has not ended."""

    pid: int
    parent: int
    started: float
    """When it began, in seconds since 1970 by its machine's clock."""
    is_computing: bool
    argv: list[str]

    @property
    def program(self) -> str:
        """The name of its program, without the `-` that marks a login shell."""
        return os.path.basename(self.argv[0]).removeprefix("-")

    @property
    def command(self) -> str:
        """Its command line, without the folder of its program."""
        return " ".join([self.program, *self.argv[1:]])

    @property
    def is_shell(self) -> bool:
        """Whether its program is a shell."""
        return self.program in _SHELLS

    @property
    def is_idle_shell(self) -> bool:
        """Whether it is a shell that runs no script, `-c` command or loop. Its children are not looked at."""
        if not self.is_shell or self.is_computing:
            return False
        words = zip(self.argv, self.argv[1:], strict=False)
        return all(word.startswith("-") or previous in _OPTIONS_WITH_A_VALUE for previous, word in words)


Processes = dict[int, Process]


def list_processes(machine: Machine) -> Processes:
    """List the machine's processes by id, leaving out those that make the list."""
    has_proc = machine.login.system == "Linux"
    result = machine.shell(_READ_PROC if has_proc else _RUN_PS)
    header = re.match(r"(\d+) (\d+)\n", result.out)
    parse = _parse_proc if has_proc else _parse_ps
    if not header or not (processes := parse(result.out[header.end() :], int(header[2]))):
        raise Refusal(
            f"Cannot list the processes{machine.on_remote}: {result.reason}. Fix that and try again."
        )
    for pid in with_descendants(processes, [int(header[1])]):
        del processes[pid]
    return processes


def working_in(machine: Machine, folder: str) -> set[int]:
    """Return the ids of the processes whose working folder is `folder`, or is inside it."""
    result = machine.shell(_FOLDERS_FROM_PROC if machine.login.system == "Linux" else _FOLDERS_FROM_LSOF)
    if not result.out:
        raise Refusal(f"Cannot tell what runs in {folder}: {result.reason}. Fix that, or use --force.")
    pattern = rf"^p(\d+)\n(?:fcwd\n)?n{re.escape(folder)}[/\n]"
    return {int(pid) for pid in re.findall(pattern, result.out, re.MULTILINE)}


def with_descendants(processes: Processes, roots: Collection[int]) -> set[int]:
    """Return those of `roots` that are running, and everything that they started."""
    family = {pid for pid in roots if pid in processes}
    while children := {process.pid for process in processes.values() if process.parent in family} - family:
        family |= children
    return family


def with_ancestors(processes: Processes, pid: int) -> set[int]:
    """Return `pid`, its parent, that one's parent, and so on."""
    line = set()
    while pid in processes and pid not in line:
        line.add(pid)
        pid = processes[pid].parent
    return line


def _parse_proc(listed: str, now: int) -> Processes:
    """Parse the clock's ticks a second, and then files of /proc under the headings that `head` prints."""
    ticks, *parts = re.split(r"\n==> (\S+) <==\n", listed)
    contents = dict(zip(parts[::2], parts[1::2], strict=True))
    if "uptime" not in contents:
        return {}
    booted = now - float(contents["uptime"].split()[0])
    processes = {}
    for name, text in contents.items():
        pid = name.removesuffix("/stat")
        # A process that has ended, or is the kernel's own, has no command line.
        command_line = contents.get(f"{pid}/cmdline")
        if command_line and text:
            state, parent, *others = text.rpartition(")")[2].split()
            started = booted + int(others[17]) / int(ticks)
            argv = command_line.rstrip("\0").split("\0")
            processes[int(pid)] = Process(int(pid), int(parent), started, state == "R", argv)
    return processes


def _parse_ps(listed: str, now: int) -> Processes:
    """Parse the lines of `ps`, in which a process's age reads `[[DAYS-]HOURS:]MINUTES:SECONDS`."""
    processes = {}
    rows = re.findall(r"^ *(\d+) +(\d+) +([^Z\s])\S* +([\d:-]+) +(\S.*)", listed, re.MULTILINE)
    for pid, parent, state, age, command_line in rows:
        counts = reversed(re.split("[:-]", age))
        seconds = sum(int(count) * unit for count, unit in zip(counts, (1, 60, 3600, 86400), strict=False))
        started = now - seconds
        processes[int(pid)] = Process(int(pid), int(parent), started, state == "R", command_line.split())
    return processes
