"""What the tool server costs every conversation: its start, and its memory while idle."""

import json
import statistics
import subprocess
import time
from pathlib import Path

from benchmarks.measure import BASELINE, LAUNCHER, cpu_ms, result, scratch, wall_ms

SERVE = [str(LAUNCHER), "serve"]
PAIRS = 41


def request(method: str) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": {}}).encode() + b"\n"


def start(project: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(SERVE, cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def ask(server: subprocess.Popen[bytes], method: str) -> None:
    server.stdin.write(request(method))
    reply = b""
    while not reply.endswith(b"\n"):
        if not (chunk := server.stdout.read(1 << 16)):
            raise SystemExit(f"The server ended without answering {method}.")
        reply += chunk
    if "result" not in json.loads(reply):
        raise SystemExit(f"The server refused {method}: {reply!r}")


def answer_ms(project: Path) -> float:
    """Time the wait from starting the launcher to holding its answer to `initialize`."""
    started = time.perf_counter()
    with start(project) as server:
        ask(server, "initialize")
        return (time.perf_counter() - started) * 1000


def idle_megabytes(project: Path) -> float:
    """Measure resident memory after the requests with which a conversation starts."""
    with start(project) as server:
        ask(server, "initialize")
        ask(server, "tools/list")
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.pid)])) * 1024 / 1e6


def compare(name: str, pairs: list[tuple[float, float]]) -> None:
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    figure = f"{ours:.1f} ms, {ours / bare:.2f}x bare Python's {bare:.1f} ms"
    result(name, figure, "within 3x", ours <= 3 * bare)


def main() -> None:
    with scratch() as project:
        answer_ms(project)  # leaves the bytecode that every later start has

        # Taken in turns, so that a busy moment weighs on both alike.
        walls = [(answer_ms(project), wall_ms(lambda: subprocess.run(BASELINE), 1)) for _ in range(PAIRS)]
        compare("Tool server: launch to the answer to `initialize`", walls)
        hello = request("initialize")
        cpus = [(cpu_ms(SERVE, 1, stdin=hello, cwd=project), cpu_ms(BASELINE, 1)) for _ in range(PAIRS)]
        compare("Tool server: CPU time of launch, `initialize` and exit", cpus)
        idle = idle_megabytes(project)
        result("Tool server: resident memory while idle", f"{idle:.1f} MB", "under 25 MB", idle < 25)


if __name__ == "__main__":
    main()
