"""`locate` and `impact`, with real commits of twelve repositories as tasks.

It needs a full clone of each repository of `real_commits.py` in the `--data` folder, as
`repositories/OWNER+NAME`. `--half` and `--part` run less of it.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks import real_commits
from benchmarks.compare import export_commit
from benchmarks.measure import BASELINE, LAUNCHER, cpu_ms, data_folder, result, scratch
from benchmarks.real_commits import RealCommit, Repository
from pathfinder.codebase.impact.report import assess
from pathfinder.codebase.locate.ranking import locate

RELEASE = "15705e7"
HALVES = {"untouched": real_commits.UNTOUCHED, "tuning": real_commits.TUNING}
LOCATE_TASKS = 100
IMPACT_TASKS = 45
# The release's `locate` runs in a process of its own, and answers one line with another.
RELEASED_LOCATE = """
import json, pathlib, sys
sys.path.insert(0, sys.argv[1])
from pathfinder.codebase.locate.ranking import locate
for line in sys.stdin:
    root, task = json.loads(line)
    print(json.dumps([hit.path for hit in locate(pathlib.Path(root), task)]), flush=True)
"""


def percent(counts: Counter[str], key: str, of: str) -> float:
    return 100 * counts[key] / max(counts[of], 1)


def count_locate(checkout: Path, tasks: list[RealCommit], release: Path) -> Counter[str]:
    """Count the tasks whose source files are all in the top 5, and those with one of them on top."""
    counts: Counter[str] = Counter()
    command = [sys.executable, "-c", RELEASED_LOCATE, str(release / "scripts")]
    environment = os.environ | {"PATHFINDER_CACHE": str(release / "cache")}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as old:
        assert old.stdin and old.stdout
        for commit in tasks:
            real_commits.go_to_parent(checkout, commit)
            print(json.dumps([str(checkout), commit.message]), file=old.stdin, flush=True)
            rankings = {"now": [file.path for file in locate(checkout, commit.message)]}
            rankings["release"] = json.loads(old.stdout.readline())
            counts["tasks"] += 1
            for name, paths in rankings.items():
                counts[name] += set(commit.sources).issubset(paths[:5])
                counts[f"{name} first"] += not set(commit.sources).isdisjoint(paths[:1])
    return counts


def describe_locate(counts: Counter[str]) -> str:
    now, release, first, released_first = (
        percent(counts, key, "tasks") for key in ("now", "release", "now first", "release first")
    )
    return (
        f"top 5 {now:.1f}% ({RELEASE} {release:.1f}%), top 1 {first:.1f}% ({released_first:.1f}%), "
        f"{counts['tasks']} tasks"
    )


def measure_locate(data: Path, half: str, folder: Path) -> None:
    release = folder / "release"
    export_commit(RELEASE, release)
    total: Counter[str] = Counter()
    warm_ms = []
    for repository in HALVES[half]:
        clone = real_commits.clone_of(data, repository)
        checkout = real_commits.empty_checkout(clone, folder / clone.name)
        tasks = real_commits.locate_tasks(clone, repository, LOCATE_TASKS)
        counts = count_locate(checkout, tasks, release)
        total += counts
        warm_ms.append(cpu_ms([LAUNCHER, "locate", "--json", "--", tasks[-1].message], runs=5, cwd=checkout))
        result(f"locate: {label(repository)}", f"{describe_locate(counts)}, warm {warm_ms[-1]:.0f} ms")
    gain = percent(total, "now", "tasks") - percent(total, "release", "tasks")
    result(f"locate: the {half} half", describe_locate(total), "6 points more", gain >= 6)
    figure = f"{max(warm_ms):.0f} ms of CPU (bare Python {cpu_ms(BASELINE):.0f} ms)"
    result("locate: warm command, slowest repository", figure, "under 500 ms", max(warm_ms) < 500)


def count_impact(checkout: Path, commit: RealCommit, hidden: str | None) -> Counter[str]:
    """Make a commit's change without the hidden file, if there is one, and count what `impact` says."""
    shown = [path for path in commit.statuses if path != hidden]
    real_commits.go_to_parent(checkout, commit)
    real_commits.apply_files(checkout, commit, shown)
    missing = assess(checkout).missing
    likely = [each.path for each in missing if each.likely]
    co_changed = real_commits.co_change_alone(checkout, shown)
    if hidden is None:
        return Counter(
            complete=1,
            speaks=bool(missing),
            warns=bool(likely),
            listed=len(missing),
            co_change_speaks=bool(co_changed),
        )
    return Counter(
        incomplete=1,
        found_first=hidden in [each.path for each in missing[:1]],
        listed_for_incomplete=len(missing),
        found=hidden in [each.path for each in missing[:5]],
        found_likely=hidden in likely,
        co_change=hidden in co_changed[:5],
    )


def describe_impact(counts: Counter[str]) -> str:
    found, likely, alone = (
        percent(counts, key, "incomplete") for key in ("found", "found_likely", "co_change")
    )
    speaks, warns, chatter = (
        percent(counts, key, "complete") for key in ("speaks", "warns", "co_change_speaks")
    )
    return (
        f"hidden file in five {found:.1f}% (as likely {likely:.1f}%; co-change {alone:.1f}%) of "
        f"{counts['incomplete']}; speaks on {speaks:.1f}% (as likely {warns:.1f}%; "
        f"co-change {chatter:.1f}%) of {counts['complete']} complete, "
        f"listing {counts['listed'] / max(counts['speaks'], 1):.1f} ({counts['listed']} files in all)"
    )


def measure_impact(data: Path, half: str, folder: Path) -> None:
    total: Counter[str] = Counter()
    seconds = []
    for repository in HALVES[half]:
        clone = real_commits.clone_of(data, repository)
        checkout = real_commits.empty_checkout(clone, folder / clone.name)
        counts: Counter[str] = Counter()
        for commit, hidden in real_commits.impact_tasks(clone, repository, IMPACT_TASKS):
            started = time.process_time()
            counts += count_impact(checkout, commit, hidden)
            seconds.append(time.process_time() - started)
        total += counts
        result(f"impact: {label(repository)}", describe_impact(counts))
    gain = percent(total, "found", "incomplete") - percent(total, "co_change", "incomplete")
    result(f"impact: the {half} half", describe_impact(total), "10 points more", gain >= 10)
    listed = total["listed_for_incomplete"] / total["incomplete"]
    figure = f"it is first {percent(total, 'found_first', 'incomplete'):.1f}%, of {listed:.1f} files listed"
    result("impact: with a hidden file", figure)
    result("impact: CPU for a task, without git's", f"{statistics.median(seconds):.2f} s")


def label(repository: Repository) -> str:
    return f"{repository.name} ({repository.language})"


def main() -> None:
    parts = {"locate": measure_locate, "impact": measure_impact}
    parser = argparse.ArgumentParser()
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--part", choices=parts)
    options, data = parser.parse_known_args()[0], data_folder()
    for half in [options.half] if options.half else HALVES:
        absent = [
            each.name for each in HALVES[half] if not (data and real_commits.clone_of(data, each).exists())
        ]
        if data is None or absent:
            print(f"The {half} half: skipped, as --data DIR lacks clones of {', '.join(absent)}.")
            continue
        for part in [options.part] if options.part else parts:
            with scratch() as project:
                parts[part](data, half, project.parent)


if __name__ == "__main__":
    main()
