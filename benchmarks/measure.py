"""What the benchmarks share: options, timing, a scratch environment and one line for each result."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from tests.rig.host import LAUNCHER, ROOT, scratch_cache

__all__ = ["BASELINE", "LAUNCHER", "ROOT", "cpu_ms", "data_folder", "result", "scratch", "wall_ms"]

sys.path.insert(0, str(ROOT / "scripts"))
BASELINE = [os.path.realpath(sys.executable), "-I", "-S", "-c", "import json"]


def data_folder() -> Path | None:
    """Return the `--data` option: the folder of outside data sets, which the repository does not carry."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path)
    folder: Path | None = parser.parse_known_args()[0].data
    return folder.resolve() if folder else None


@contextmanager
def scratch() -> Iterator[Path]:
    """Yield an empty project, with this process's environment cut down to a scratch home and cache."""
    saved = dict(os.environ)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "project").mkdir()
        os.environ.clear()
        os.environ.update(
            PATH=saved["PATH"],
            HOME=str(folder),
            PATHFINDER_CACHE=str(scratch_cache(folder / "cache")),
            PATHFINDER_CLAUDE=str(folder / "no-claude"),
            PATHFINDER_ALLOW_HOSTS="127.0.0.1",
            PATHFINDER_SERVICES="off",
        )
        try:
            yield folder / "project"
        finally:
            os.environ.clear()
            os.environ.update(saved)


def wall_ms(work: Callable[[], object], runs: int = 9) -> float:
    """Return the median wall time of `work`."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def children_cpu_ms() -> float:
    """Return the user and system time that this process's finished children have used so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def cpu_ms(
    command: Sequence[str | Path],
    runs: int = 21,
    *,
    stdin: bytes = b"",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> float:
    """Return the median user and system time of a command and its children."""
    times = []
    for _ in range(runs):
        before = children_cpu_ms()
        subprocess.run(command, input=stdin, cwd=cwd, env=env, capture_output=True, check=True)
        times.append(children_cpu_ms() - before)
    return statistics.median(times)


def result(name: str, figure: str, target: str = "", met: bool | None = None) -> None:
    """Print one measurement. A missed target is shown, not hidden, and doesn't stop the run."""
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"{name:<58} {figure}" + (f"  [{target}: {verdict}]" if target else ""), flush=True)
