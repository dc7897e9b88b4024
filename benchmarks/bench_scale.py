"""`list`, `status` and `search` at the usual size and at ten times that."""

import os
import statistics
import subprocess
import sys
import time

from benchmarks.measure import BASELINE, LAUNCHER, result, scratch
from tests.rig.ledgers import large_session

VERBS = (("list",), ("status",), ("search", "bacodi", "heron"), ())
# A small parent, because a child's peak memory starts from that of the process that forked it.
_MEASURE = """
import os, sys
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)
_, status, usage = os.wait4(child, 0)
print(usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""


def measure(command, project):
    """Seconds, and peak megabytes."""
    started = time.perf_counter()
    done = subprocess.run([*BASELINE[:4], _MEASURE, *command], cwd=project, capture_output=True, check=True)
    return time.perf_counter() - started, int(done.stderr.split()[-1]) / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def build(project, scale):
    for number in range(50 * scale - 1):
        large_session(project, 5, 2, f"Question {number} about the Heron engine?")
    large_session(project, 500 * scale, 4)
    folder = project / "memory" / "gotchas"
    folder.mkdir(parents=True)
    for number in range(100 * scale):
        lesson = f"# Heron trap {number}\n\n`tags: heron, trap`\n\n**Trap**: {number} fails.\n"
        (folder / f"{number + 1:03}-trap.md").write_text(lesson)
    os.sync()


def main():
    figures = {}
    for scale in (1, 10):
        with scratch() as project:
            build(project, scale)
            for verb in VERBS:
                first, *later = (measure([LAUNCHER, *verb], project) for _ in range(6))
                figures[verb, scale] = (
                    first[0],
                    statistics.median(s for s, _ in later),
                    max(mb for _, mb in later),
                )
            floor = statistics.median(measure([LAUNCHER, "--version"], project)[0] for _ in range(5))
    result("baseline: pathfinder --version", f"{floor:.2f} s")
    print("50 sessions, 500 claims in one, 100 lessons -> 500 sessions, 5,000 claims in one, 1,000 lessons")
    for verb in VERBS:
        (cold, time_1, memory_1), (cold_10, time_10, memory_10) = figures[verb, 1], figures[verb, 10]
        figure = f"{time_1:.2f} -> {time_10:.2f} s, {memory_1:.0f} -> {memory_10:.0f} MB"
        figure += f" (first call {cold:.1f} -> {cold_10:.1f} s)"
        met = time_10 < 2 and time_10 <= 10 * time_1 and memory_10 <= 10 * memory_1
        result(" ".join(("pathfinder", *verb[:1])), figure, "under 2 s, at most 10x", met)


if __name__ == "__main__":
    main()
