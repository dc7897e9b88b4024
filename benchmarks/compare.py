"""This tree beside an earlier commit: `python -m benchmarks.compare COMMIT`.

Both are driven through their launchers alone, so their code may differ in any way. They take turns, so that
a busy moment weighs on both alike, and every answer is checked, so that failing early is not taken for speed.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import ROOT, children_cpu_ms, result
from tests.rig.host import scratch_cache

SAMPLE = ROOT / "tests" / "formats" / "format-1"
SESSION = "research_20261225_111607_can_two_processes"
ERROR = "Exit code 1\nTraceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'"
SENTENCES = [
    f"In trial {number}, the starter rose {number * 7 % 90} percent within {number % 11 + 2} hours."
    for number in range(5000)
]


@dataclass
class Version:
    """One version of Pathfinder, with a home, a cache and a project of its own."""

    plugin: Path
    home: Path
    calls_made: int = 0

    @property
    def project(self) -> Path:
        return self.home / "project"

    def run(self, *arguments: str, stdin: str = "") -> tuple[float, str]:
        """Run the launcher, and return its CPU time in ms and its output."""
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "PATHFINDER_CACHE": str(self.home / "cache"),
            "PATHFINDER_CLAUDE": str(self.home / "no-claude"),
            "CLAUDE_PROJECT_DIR": str(self.project),
        }
        command = [self.plugin / "pathfinder", *arguments]
        before = children_cpu_ms()
        done = subprocess.run(
            command, input=stdin, cwd=self.project, env=environment, capture_output=True, encoding="utf-8"
        )
        spent = children_cpu_ms() - before
        # A hook exits 0 whatever happens, and reports its failure on stderr.
        if done.returncode or (arguments[0] == "hook" and done.stderr):
            sys.exit(f"`pathfinder {' '.join(arguments)}` failed in {self.plugin}: {done.stderr}")
        return spent, done.stdout

    def hook(self, name: str, event_name: str, **fields: object) -> tuple[float, str]:
        """Run a hook on an event, which belongs to a new conversation unless `session_id` is given."""
        self.calls_made += 1
        event = {
            "hook_event_name": event_name,
            "session_id": f"conversation-{self.calls_made}",
            "cwd": str(self.project),
            "transcript_path": str(self.home / "transcript.jsonl"),
        }
        return self.run("hook", name, stdin=json.dumps(event | fields))

    def require(self, holds: object, failure: str) -> None:
        """End the comparison if this version gave a wrong answer."""
        if not holds:
            sys.exit(f"{self.plugin}: {failure}")


def stop_hook(version: Version) -> float:
    """Capture ten new tool calls, one of which failed."""
    with (version.home / "transcript.jsonl").open("a", encoding="utf-8") as transcript:
        for position in range(10):
            call_id = f"toolu_{version.calls_made}_{position}"
            call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": "python a.py"}}
            answer = {"type": "tool_result", "tool_use_id": call_id, "content": "Done."}
            if position == 0:
                answer |= {"content": ERROR, "is_error": True}
            for role, block in (("assistant", call), ("user", answer)):
                line = {"type": role, "sessionId": "one", "cwd": str(version.project)}
                line |= {"timestamp": "2026-01-01T12:00:00Z", "message": {"role": role, "content": [block]}}
                print(json.dumps(line), file=transcript)
    before = observation_bytes(version)
    spent, _ = version.hook("capture", "Stop", session_id="one")
    version.require(observation_bytes(version) > before, "the Stop hook captured nothing.")
    return spent


def observation_bytes(version: Version) -> int:
    return sum(path.stat().st_size for path in version.project.rglob("observations.jsonl"))


def recall_hook(version: Version) -> float:
    """Show the lesson for a failure."""
    call = {"tool_name": "Bash", "tool_input": {"command": "python a.py"}}
    spent, output = version.hook("recall", "PostToolUseFailure", error=ERROR, **call)
    version.require("yaml" in output, "the lesson was not recalled.")
    return spent


def warn_hook(version: Version) -> float:
    """Let a command pass that no lesson is about."""
    spent, output = version.hook("warn", "PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    version.require(not output, "a harmless command drew a warning.")
    return spent


def approve_hook(version: Version) -> float:
    """Decide on a tool call in a conversation in which no command has granted it."""
    tool = "mcp__plugin_pathfinder_pathfinder__start"
    spent, output = version.hook("approve", "PreToolUse", tool_name=tool, tool_input={"question": "Why?"})
    version.require('"allow"' not in output, "a call was approved without a grant.")
    return spent


def server_start(version: Version) -> float:
    """Start the tool server, list its tools and end it."""
    requests = [
        json.dumps({"jsonrpc": "2.0", "id": method, "method": method}) + "\n"
        for method in ("initialize", "tools/list")
    ]
    spent, output = version.run("serve", stdin="".join(requests))
    version.require(json.loads(output.splitlines()[-1])["result"]["tools"], "the server lists no tools.")
    return spent


def quotations(version: Version) -> float:
    """Check 100 true quotations, and 20 with a word changed, against a page of 5,000 sentences."""
    true = SENTENCES[::50]
    altered = [sentence.replace("rose", "fell") for sentence in SENTENCES[::250]]
    spent, output = version.run("quote", "../page.html", "--json", stdin="\n".join(true + altered))
    verdicts = [quote["found"] for quote in json.loads(output)["quotes"]]
    version.require(verdicts == [True] * len(true) + [False] * len(altered), "a quotation was misjudged.")
    return spent


def locate(version: Version) -> float:
    """Rank the project's files for a task."""
    spent, output = version.run("locate", "redact secrets in a transcript", "--json")
    version.require("redact.py" in output, "locate missed the file.")
    return spent


def locate_without_index(version: Version) -> float:
    """Rank the project's files with an empty cache, so that all of them are indexed first."""
    shutil.rmtree(version.home / "cache")
    scratch_cache(version.home / "cache")
    return locate(version)


def verb(*arguments: str, expected: str) -> Callable[[Version], float]:
    """Return a measure that runs a verb on the frozen sample, whose output must hold `expected`."""

    def measure(version: Version) -> float:
        spent, output = version.run(*arguments)
        version.require(expected in output, f"`{arguments[0]}` did not print {expected!r}.")
        return spent

    return measure


def session_start_hook(version: Version) -> float:
    """List the project's lessons at the start of a conversation."""
    spent, output = version.hook("capture", "SessionStart", source="startup")
    version.require("yaml" in output, "the lessons were not listed.")
    return spent


# Each measure, with its number of runs.
MEASURES: dict[str, tuple[Callable[[Version], float], int]] = {
    "Hook: Stop, 10 new calls": (stop_hook, 41),
    "Hook: SessionStart": (session_start_hook, 41),
    "Hook: recall of a lesson": (recall_hook, 41),
    "Hook: before a harmless command": (warn_hook, 41),
    "Hook: approval of a tool call": (approve_hook, 41),
    "Tool server: start, list of tools and exit": (server_start, 41),
    "quote: 120 quotations in 5,000 sentences": (quotations, 9),
    "locate: first call": (locate_without_index, 5),
    "locate: later call": (locate, 9),
    "status": (verb("status", SESSION, expected=SESSION), 9),
    "report": (verb("report", SESSION, expected="report.md"), 9),
    "search": (verb("search", "yaml", expected="lesson"), 9),
    "backfill: empty file": (
        verb("backfill", "--from", "../transcripts", expected="1 transcript"),
        9,
    ),
    "branch list": (verb("branch", "list", "--json", expected="trunk"), 9),
}


def export_commit(commit: str, folder: Path) -> None:
    """Write the files of a commit of this repository into a new folder."""
    archive = subprocess.run(["git", "archive", "--end-of-options", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        sys.exit(f"{commit} is not a commit of this repository. Name one that `git log` shows.")
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)


def prepare(plugin: Path, home: Path, code: Path) -> Version:
    """Install a version's libraries, and give it a project with this code and the frozen sample's data."""
    version = Version(plugin, home)
    cache = scratch_cache(home / "cache")
    # With the user's environment, since it may hold the settings that pip needs.
    environment = os.environ | {"PATHFINDER_CACHE": str(cache)}
    subprocess.run([plugin / "pathfinder", "--version"], env=environment, check=True, stdout=subprocess.PIPE)
    shutil.copytree(code, version.project, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in ("memory", ".research"):
        shutil.copytree(SAMPLE / folder, version.project / folder)
    (home / "transcripts").mkdir()
    (home / "transcripts" / "empty.jsonl").touch()
    subprocess.run(["git", "init", "--quiet", "--initial-branch=trunk", version.project], check=True)
    paragraphs = [f"<p>{' '.join(SENTENCES[start : start + 5])}</p>" for start in range(0, len(SENTENCES), 5)]
    (home / "page.html").write_text(f"<html><body>{''.join(paragraphs)}</body></html>", encoding="utf-8")
    return version


def compare(name: str, measure: Callable[[Version], float], runs: int, ours: Version, old: Version) -> None:
    """Print the median CPU time of each version, after one run that leaves bytecode and caches."""
    measure(ours)
    measure(old)
    our_times, old_times = [], []
    turns = [(ours, our_times), (old, old_times)]
    for _ in range(runs):
        for version, times in turns:
            times.append(measure(version))
        turns.reverse()
    our_ms, old_ms = statistics.median(our_times), statistics.median(old_times)
    result(name, f"{our_ms:.1f} ms against {old_ms:.1f} ms, {our_ms / old_ms:.2f}x ({runs} runs each)")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure this tree beside an earlier commit.")
    parser.add_argument("commit")
    parser.add_argument("--runs", type=int, help="Runs of each measure, in place of its usual number.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        baseline = folder / "baseline"
        export_commit(options.commit, baseline)
        ours = prepare(ROOT, folder / "new", baseline / "scripts")
        old = prepare(baseline, folder / "old", baseline / "scripts")
        print(f"Median CPU time of this tree against {options.commit}")
        for title, (measure, runs) in MEASURES.items():
            compare(title, measure, options.runs or runs, ours, old)


if __name__ == "__main__":
    main()
