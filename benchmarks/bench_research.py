"""The cost of keeping the books in a warm server, and what parallel workers gain."""

import itertools
import json
import statistics
import subprocess
import time

from benchmarks.measure import LAUNCHER, result, scratch, wall_ms
from tests.rig.host import CLAUDE, Host
from tests.rig.ledgers import large_session
from tests.rig.researcher import WORKER_LANE, Researcher, publish
from tests.rig.site import Site

ROUNDS = 21
ITERATIONS = 32


class Client:
    """The least of MCP, so that the client's own cost stays out of the figure."""

    def __init__(self, server):
        self._server = server
        self._numbers = itertools.count()
        self.longest = 0

    def __call__(self, tool, **arguments):
        params = {"name": tool, "arguments": arguments}
        request = {"jsonrpc": "2.0", "id": next(self._numbers), "method": "tools/call", "params": params}
        self._server.stdin.write(json.dumps(request).encode() + b"\n")
        self._server.stdin.flush()
        answer = json.loads(self._server.stdout.readline())["result"]
        text = answer["content"][0]["text"]
        if answer["isError"]:
            raise RuntimeError(text)
        if tool == "next":
            self.longest = max(self.longest, len(text))
        return json.loads(text)


def bookkeeping(claims, target):
    with scratch() as project, Site() as site:
        session = large_session(project, claims, 4)
        researcher = Researcher(publish(site, ROUNDS))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([LAUNCHER, "serve"], cwd=project, **pipes) as server:
            call = Client(server)
            for source, _ in researcher.facts:
                call("read", session=session.id, source=source)
            times = []
            while len(times) < ROUNDS:
                started = time.perf_counter()
                step = call("next", session=session.id)
                call("record", **researcher.payload(step))
                times += [time.perf_counter() - started] if step["action"] == "explore" else []
        paths = list(session.folder.glob("[ce]*/*.md"))
        baseline = wall_ms(lambda: [path.read_bytes() for path in paths])
    taken = statistics.median(times) * 1000
    name = f"{claims:,} claims and {4 * claims:,} pieces of evidence"
    figure = f"{taken:.0f} ms (reading those files: {baseline:.0f} ms)"
    result(f"next + record, {name}", figure, *(("under 100 ms", taken < 100) if target else ()))
    result("  the longest next", f"{call.longest:,} characters", "under 24,000", call.longest < 24_000)


def run_seconds(workers):
    with scratch() as project, Site() as site:
        host = Host(project, project.parent, project.parent / "cache")
        lanes = {WORKER_LANE: Researcher(publish(site, ITERATIONS), seconds_a_turn=2)}
        started = time.perf_counter()
        run = host.pathfinder(
            "run", "Heron?", ITERATIONS, "--parallel", workers, "--json", lanes=lanes, timeout=1200
        )
        if (run.json["status"], run.json["iteration"]) != ("completed", ITERATIONS):
            raise RuntimeError(run.stderr)
        return time.perf_counter() - started


def parallel():
    if not CLAUDE.exists():
        print("Parallel workers: skipped, as Claude Code is not in .tools/host (`make host` installs it).")
        return
    one, four = run_seconds(1), run_seconds(4)
    figure = f"{one / four:.2f}x sooner ({four:.0f} s against {one:.0f} s)"
    result(
        f"4 workers against 1, {ITERATIONS} iterations, 2 s a turn", figure, "at least 3x", one / four >= 3
    )


if __name__ == "__main__":
    bookkeeping(500, target=True)
    bookkeeping(5000, target=False)
    parallel()
