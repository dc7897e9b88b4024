"""What `branch list` and `branch open` cost beyond the git and tmux commands that do the same work."""

import itertools
import json
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.measure import LAUNCHER, result, scratch

WORKTREES, FILES, ROUNDS, ALLOWED_MS = 30, 200, 21, 200


def run(*argv: str | Path, cwd: Path) -> str:
    return subprocess.run(argv, cwd=cwd, capture_output=True, text=True, check=True).stdout


def make_repository(project: Path) -> None:
    for number in range(FILES):
        (project / f"module_{number}.py").write_text(f"VALUE = {number}\n" * 20)
    run("git", "init", "-q", "-b", "main", cwd=project)
    run("git", "add", ".", cwd=project)
    run("git", "-c", "user.name=B", "-c", "user.email=b@example.org", "commit", "-qm", "Start", cwd=project)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Wall and CPU milliseconds. The tmux server's own CPU time is in neither side's figure."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    work()
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall * 1000, (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def compare(name: str, ours: Callable[[], object], raw: Callable[[], object]) -> None:
    """The two sides take turns, so that a change in the machine's load falls on both."""
    rounds = [(*timed(ours), *timed(raw)) for _ in range(ROUNDS)]
    wall, cpu, raw_wall, raw_cpu = (statistics.median(column) for column in zip(*rounds, strict=True))
    extra = wall - raw_wall
    figure = f"{wall:.0f} ms, raw {raw_wall:.0f} ms: {extra:+.0f} ms (CPU {cpu - raw_cpu:+.0f} ms)"
    result(name, figure, f"at most +{ALLOWED_MS} ms", extra <= ALLOWED_MS)


def measure(project: Path) -> None:
    numbers = itertools.count()

    def pathfinder(*words: str) -> str:
        return run(LAUNCHER, "branch", *words, cwd=project)

    def raw_list() -> None:
        listed: Sequence[str] = run("git", "worktree", "list", "--porcelain", cwd=project).split("\n")
        run("tmux", "list-sessions", "-F", "#{session_name}", cwd=project)
        for line in listed:
            if line.startswith("worktree "):
                run("git", "status", "--porcelain", cwd=Path(line.removeprefix("worktree ")))

    def raw_open() -> None:
        name = f"raw-{next(numbers)}"
        run("git", "worktree", "add", "-q", "-b", name, project.parent / name, cwd=project)
        run("tmux", "new-session", "-d", "-s", f"project/{name}", "-c", project.parent / name, cwd=project)

    for _ in range(WORKTREES):
        pathfinder("open", f"feat/{next(numbers)}")
    # git rereads every file that is as new as the index. A second later, one status ends that for both sides.
    time.sleep(1.1)
    raw_list()
    states = [row["state"] for row in json.loads(pathfinder("list", "--json"))["branches"]]
    assert states.count("alive") == WORKTREES, states
    compare(f"branch list, {WORKTREES} worktrees", lambda: pathfinder("list"), raw_list)
    compare("branch open, a new branch", lambda: pathfinder("open", f"feat/{next(numbers)}"), raw_open)


def main() -> None:
    if not shutil.which("tmux"):
        print("branches: skipped, because tmux is not installed.")
        return
    with scratch() as project, tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        os.environ.update(TMUX_TMPDIR=sockets, ZELLIJ_SOCKET_DIR=f"{sockets}/zellij", SHELL="/bin/sh")
        make_repository(project)
        try:
            measure(project)
        finally:
            subprocess.run(["tmux", "kill-server"], capture_output=True)


if __name__ == "__main__":
    main()
