"""Memory: what the hooks cost, how a scan grows, and, with --data, how well grouping and recall do."""

import csv
import json
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from functools import partial
from math import comb
from pathlib import Path

from benchmarks.measure import BASELINE, LAUNCHER, ROOT, data_folder, result, scratch
from pathfinder.core import clock
from pathfinder.memory import recall
from pathfinder.memory.capture import log
from pathfinder.memory.capture.backfill import backfill
from pathfinder.memory.capture.transcript import TranscriptReader
from pathfinder.memory.distillation import apply, scan
from pathfinder.memory.distillation.decisions import Decisions
from pathfinder.memory.distillation.workflow import remember
from pathfinder.memory.grouping import observations, signals
from pathfinder.memory.grouping.cluster import Cluster
from pathfinder.memory.lessons import builder, lesson_store
from tests.memory.transcripts import exchange, failed, ran, recorded

HOOKS = json.loads((ROOT / "hooks" / "hooks.json").read_bytes())["hooks"]
# How a hook's command names the launcher. A test of the environment may come before it.
LAUNCH = '"${CLAUDE_PLUGIN_ROOT}/pathfinder"'
RUNS = 15
TURN = [
    *[
        ("Read", {"file_path": f"src/{name}.py"}, "def load(path):\n    return path;\n" * 60)
        for name in "abc"
    ],
    *[
        ("Edit", {"file_path": f"src/{name}.py", "old_string": "a", "new_string": "b"}, "Done.")
        for name in "abc"
    ],
    ("Bash", {"command": "git status --short"}, " M src/a.py"),
    ("Bash", {"command": "ruff check . && mypy src"}, "All checks passed!"),
    ("Bash", {"command": "pytest -q 2>&1 | tail -5"}, "....\n4 passed in 0.31s"),
    ("Bash", {"command": "git commit -am 'Load the path'"}, "[main 1a2b3c4] Load the path"),
]


def cpu(command, stdin=b"", project=None):
    """One run's CPU time, in ms, children included."""
    env = {**os.environ, "CLAUDE_PLUGIN_ROOT": str(ROOT), "CLAUDE_PROJECT_DIR": str(project)}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=stdin, cwd=project, env=env, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def fire(project, name, shell="", **fields):
    """Every hook that hooks.json has for an event, through a shell, as the host runs them."""
    event = {"session_id": "one", "transcript_path": str(project.parent / "one.jsonl"), "cwd": str(project)}
    stdin = json.dumps({**event, "hook_event_name": name, **fields}).encode()
    groups = [
        one for one in HOOKS.get(name, ()) if re.search(one.get("matcher", ""), fields.get("tool_name", ""))
    ]
    return sum(
        cpu([shell or "sh", "-c", hook["command"].replace(LAUNCH, f"{shell} {LAUNCH}")], stdin, project)
        for one in groups
        for hook in one["hooks"]
    )


def stop(project, *more):
    with (project.parent / "one.jsonl").open("ab") as file:
        file.writelines([*(exchange(*call) for call in TURN), *more])
    return fire(project, "Stop")


def turn(project, shell=""):
    spent = fire(project, "UserPromptSubmit", prompt="Go on.")
    for tool, given, output in TURN:
        call = {"tool_name": tool, "tool_input": given}
        spent += fire(project, "PreToolUse", shell, **call)
        spent += fire(project, "PostToolUse", shell, **call, tool_response=output)
        spent += fire(project, "PostToolBatch", shell, tool_calls=[{**call, "tool_response": output}])
    return spent + stop(project)


def against_baseline(name, work, most=None):
    """Each run is paired with a run of the baseline, so that a busy machine slows both alike."""
    work()
    pairs = [(work(), cpu(BASELINE)) for _ in range(RUNS)]
    spent, baseline = (statistics.median(side) for side in zip(*pairs, strict=True))
    figure = f"{spent:.1f} ms, {spent / baseline:.2f}× the baseline's {baseline:.1f} ms"
    result(name, figure, f"≤ {most}×" if most else "", spent / baseline <= most if most else None)


def write_lessons(project, count, triggers):
    folder = project / "memory" / "gotchas"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, count + 1):
        call = observations.Observation(str(number), "2026-03-01T00:00:00Z", "s", "", "Bash", "failure")
        cluster = Cluster("error", f"rule E{number:04}", "", [[call]])
        commands = (f"git commit --flag{number}",) if triggers else ()
        words = builder.LessonText(
            f"Lesson {number}", "It fails.", "Do it otherwise.", "Check.", triggers=commands
        )
        text = builder.build_lesson([cluster], words, clock.now()).document.text
        (folder / f"{number:03}-lesson-{number}.md").write_text(text, encoding="utf-8")
    time.sleep(0.05)
    fire(project, "SessionStart", source="startup")


def hooks():
    for megabytes in (1, 50):
        with scratch() as project:
            padding = json.dumps({"type": "attachment", "text": "x" * 50_000}).encode() + b"\n"
            (project.parent / "one.jsonl").write_bytes(padding * 20 * megabytes)
            against_baseline(f"Stop, 10 new calls, {megabytes} MB transcript", lambda: stop(project), 2.5)
    with scratch() as project:
        trace = "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'user'"
        against_baseline(
            "Stop, 10 new calls and a failure", lambda: stop(project, failed("python a.py", trace)), 2.5
        )
        against_baseline("All hooks of a turn, no lessons", lambda: turn(project), 5)
        write_lessons(project, 30, triggers=False)
        against_baseline("All hooks of a turn, 30 lessons", lambda: turn(project), 5)
        write_lessons(project, 30, triggers=True)
        against_baseline("All hooks of a turn, 30 lessons with triggers", lambda: turn(project), 13)
        remember(project, {"rule": "Don't edit gen/ by hand"})
        time.sleep(0.05)
        against_baseline("The same, and a rule with a path", lambda: turn(project), 13)
        gates(project)


def gates(project):
    """macOS's `sh` is bash, whose patterns cost far more than dash's."""
    call = {
        "tool_name": "Bash",
        "tool_input": {"command": "make | tail"},
        "tool_response": "built a.o\n" * 10_000,
    }
    long_output = json.dumps({"hook_event_name": "PostToolBatch", "tool_calls": [call]}).encode()
    for shell in filter(shutil.which, ("dash", "bash")):
        against_baseline(f"The same turn under {shell}", lambda shell=shell: turn(project, shell), 13)
        command = [shell, LAUNCHER, "hook", "recall"]
        against_baseline(f"Recall's gate, 100 kB, {shell}", partial(cpu, command, long_output, project))


def fill(project, count, one_in=10):
    """`count` observations made by capture, one in `one_in` a failure, with names that seldom repeat."""
    chance = random.Random(count)
    errors = (
        "a/m{}.go:3:1: undefined: load{}",
        "ModuleNotFoundError: No module named 'm{}'",
        "sh: t{}: not found",
    )
    commands = (
        "go test ./p{} -run Test{}",
        "npm run build",
        "git add f{}.py",
        "git commit -m 'Fix {}'",
        "make t{}",
    )
    path = project.parent / "history.jsonl"
    with path.open("wb") as file:
        for number in range(min(count, 100_000)):
            names, session = (chance.randrange(300), number), f"s{number // 100}"
            command = chance.choice(commands).format(*names)
            if number % one_in == 0:
                file.write(failed(command, chance.choice(errors).format(*names), session=session))
            elif number % 2:
                file.write(ran(command, session=session))
            else:
                file.write(
                    exchange(
                        chance.choice(("Read", "Edit")), {"file_path": f"a/f{number}.py"}, session=session
                    )
                )
    with path.open("rb") as file:
        batches = list(TranscriptReader("s").batches(file))
    for copy in range(max(1, count // 100_000)):
        for batch in batches:
            again = (
                {**one, "tool_use_id": f"{one['tool_use_id']}{copy}", "session": f"{one['session']}-{copy}"}
                for one in batch
            )
            log.append(project, list(again))


def measured_scan(project):
    """CPU seconds and peak MB of a scan, started by a small parent so that our own size doesn't count."""
    script = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)\n"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN)\n"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    command = [sys.executable, "-c", script, LAUNCHER, "distill", "--json"]
    seconds, peak = map(float, subprocess.check_output(command, cwd=project).split())
    return seconds, peak / (1024**2 if sys.platform == "darwin" else 1024)


def growth():
    with scratch() as project:
        fill(project, 100_000, one_in=1)
        seconds, megabytes = measured_scan(project)
        result("Scan of 100,000 failures, few alike", f"{seconds:.1f} s CPU, {megabytes:.0f} MB")
    for count in (100_000, 1_000_000):
        with scratch() as project:
            fill(project, count)
            seconds, megabytes = measured_scan(project)
            figure = f"{seconds:.1f} s CPU, {megabytes:.0f} MB; {seconds / count * 1e6:.0f} µs each"
            target = ("< 5 s, < 300 MB", seconds < 5 and megabytes < 300) if count == 100_000 else ()
            result(f"Scan of {count:,} observations", figure, *target)
            if count > 100_000:
                at_scale(project)


def at_scale(project):
    write_lessons(project, 1000, triggers=True)
    size = "1,000,000 observations, 1,000 lessons"
    failure = {
        "tool_name": "Bash",
        "tool_input": {"command": "cargo build"},
        "error": "error[E0425]: no value",
    }
    against_baseline(f"Stop, {size}", lambda: stop(project), 2.5)
    against_baseline(f"A turn, {size}", lambda: turn(project))
    against_baseline(f"Recall, {size}", lambda: fire(project, "PostToolUseFailure", **failure))
    against_baseline(f"SessionStart, {size}", lambda: fire(project, "SessionStart", source="startup"))
    started = time.process_time()
    listed = len(lesson_store.list_lessons(project))
    result(f"Listing {listed:,} lessons for search", f"{(time.process_time() - started) * 1000:.0f} ms CPU")


def flagged_ids(folder):
    """Read without Pathfinder's reader: the id of every result with `is_error`."""
    lines = (line for path in folder.rglob("*.jsonl") for line in path.read_bytes().splitlines())
    contents = (json.loads(line).get("message", {}).get("content") for line in lines if b'"is_error"' in line)
    return {
        block["tool_use_id"]
        for content in contents
        if isinstance(content, list)
        for block in content
        if block.get("is_error")
    }


def capture(data):
    for name in ("transcripts-2.1.358", "transcripts-versions", "transcripts-team"):
        with scratch() as project:
            for _ in range(2):
                backfill(project, data / name, lambda done, total: None)
            found = recorded(project / "memory", "gotchas")
            times, wanted = Counter(one["tool_use_id"] for one in found), flagged_ids(data / name)
            once, hidden = sum(times[one] == 1 for one in wanted), sum("hidden" in one for one in found)
            figure = f"{once} of {len(wanted)}, and {hidden} behind a pipe"
            result(f"Errors recorded exactly once, {name}", figure, "all", once == len(wanted))
            if (data / name / "causes.tsv").exists():
                with (data / name / "causes.tsv").open() as file:
                    causes = {
                        row["tool_use_id"]: row["cause"] for row in csv.DictReader(file, delimiter="\t")
                    }
                grouping(project, causes)
                replay(project, causes)


def grouping(project, causes):
    for least in (1, 2):
        groups = defaultdict(Counter)
        for cluster in scan.scan(project, scan.Selection("gotchas", None, least)).clusters:
            if cluster.signal == "error":
                groups[cluster.template].update(
                    causes[one.id] for one in cluster.observations if one.id in causes
                )
        right = sum(comb(size, 2) for group in groups.values() for size in group.values())
        precision = right / sum(comb(group.total(), 2) for group in groups.values())
        found = right / sum(comb(size, 2) for size in Counter(causes.values()).values())
        figure = f"pair precision {precision:.3f}, recall {found:.3f}"
        result(
            f"Grouping by template, --min-cluster {least}",
            figure,
            "≥ 0.95, ≥ 0.6",
            precision >= 0.95 and found >= 0.6,
        )


def replay(project, causes):
    """Before each labelled failure, distil what came earlier, accept the drafts, and ask recall."""
    calls = observations.read(project).observations
    earlier, tally = Counter(), Counter()
    for at, call in enumerate(calls):
        if call.id not in causes:
            continue
        clusters = [one for one in signals.find_clusters(calls[:at], ["gotchas"], 2) if one.signal == "error"]
        lessons = [{**builder.build_draft(one, clock.now()).recall, "cluster": one} for one in clusters]
        recalled = recall.for_failure(lessons, call.template, call.subject)
        is_due = earlier[causes[call.id]] >= 2
        tally.update(due=is_due, answered=is_due and bool(recalled), spoke=bool(recalled))
        if recalled:
            # A lesson names the cause of most of its labelled failures. With none labelled, it is wrong.
            named = Counter(causes[one.id] for one in recalled[0]["cluster"].observations if one.id in causes)
            tally.update(right=[cause for cause, _ in named.most_common(1)] == [causes[call.id]])
        earlier[causes[call.id]] += 1
    for name, part, whole, least in (
        ("Replay: shows a lesson when the cause occurred twice before", "answered", "due", 0.4),
        ("Replay: names the labelled cause when it shows one", "right", "spoke", 0.9),
    ):
        share = tally[part] / tally[whole]
        result(name, f"{tally[part]} of {tally[whole]} ({share:.0%})", f"≥ {least:.0%}", share >= least)


def older_memory(data):
    with scratch() as project:
        source = data / "mnemo-memory"
        before = {path.relative_to(source): path.read_bytes() for path in source.rglob("*") if path.is_file()}
        for path, raw in before.items():
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            (project / path).write_bytes(raw)
        apply.apply_decisions(scan.scan(project, scan.Selection()), Decisions(), rebuilding=True, drafts=True)
        entries = before[Path("memory/gotchas.md")].split(b"\n### ")[1:]
        kept = sum(entry in (project / "memory" / "gotchas.md").read_bytes() for entry in entries)
        result(
            "mnemo-memory: people's entries after a rebuild",
            f"{kept} of {len(entries)}",
            "all",
            kept == len(entries),
        )


def main():
    hooks()
    if data := data_folder():
        capture(data)
        older_memory(data)
    else:
        print("Capture, grouping and recall on real transcripts need --data; skipped.")
    growth()


if __name__ == "__main__":
    main()
