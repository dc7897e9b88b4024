"""Imports and locate, measured on the Django 4.0 source distribution.

`--source DIR` names an unpacked copy; without it, pip downloads one into `.tools/`. Accuracy needs
`django-tasks.jsonl` in the `--data` folder.
"""

import argparse
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import grimp

from benchmarks.measure import BASELINE, LAUNCHER, ROOT, cpu_ms, data_folder, result, scratch
from pathfinder.codebase.locate.ranking import locate
from pathfinder.core.project import project_cache

TOPS = (1, 5, 10)
FLOOR, GOAL = (60, 82, 89), (70, 90, 94)
SAMPLE_TASK = "Allow a file field's upload path to be a callable, and keep it when writing migrations"
PARSE_ALL = """
import ast, pathlib, time
sources = [path.read_bytes() for path in pathlib.Path().rglob("*.py")]
started = time.process_time()
for source in sources:
    try:
        ast.parse(source)
    except SyntaxError:
        pass
print(time.process_time() - started)
"""


class Run(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    out: str
    err: str


def distribution() -> Path | None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--source", type=Path)
    folder = parser.parse_known_args()[0].source or ROOT / ".tools" / "Django-4.0"
    if not folder.exists():
        with tempfile.TemporaryDirectory() as download:
            command = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-binary", "Django"]
            if subprocess.run([*command, "-d", download, "Django==4.0"]).returncode:
                return None
            with tarfile.open(next(Path(download).glob("*.tar.gz"))) as archive:
                archive.extractall(download, filter="data")
            folder.parent.mkdir(exist_ok=True)
            shutil.move(Path(download, "Django-4.0"), folder)
    return folder.resolve()


def pathfinder(root: Path, *arguments: str) -> Run:
    """The real command, from the start of its process to the end."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        environment = os.environ | {"CLAUDE_PROJECT_DIR": str(root)}
        process = subprocess.Popen([LAUNCHER, *arguments], cwd=root, env=environment, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise SystemExit(err.read())
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Run(usage.ru_utime + usage.ru_stime, wall, megabytes, out.read(), err.read())


def edges(root: Path) -> None:
    def module(path: str) -> str:
        return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    listed = json.loads(pathfinder(root, "imports", "--json").out)["edges"]
    ours = {(module(a), module(b)) for a, b in listed if a.startswith("django/") and a.endswith(".py")}
    sys.path.insert(0, str(root))
    graph = grimp.build_graph("django", cache_dir=None)
    theirs = {(a, b) for a in graph.modules for b in graph.find_modules_directly_imported_by(a)}
    figure = f"{len(ours):,} ours, {len(theirs):,} grimp's, {len(ours ^ theirs)} differ"
    result("imports: edges in the django package", figure, "equal", ours == theirs)


def cold(root: Path) -> Run:
    shutil.rmtree(project_cache(root), ignore_errors=True)
    return pathfinder(root, "locate", SAMPLE_TASK, "--json")


def speed(root: Path, tasks: list[str]) -> None:
    def parse_all() -> float:
        return float(subprocess.check_output([sys.executable, "-W", "ignore", "-c", PARSE_ALL], cwd=root))

    # The baseline runs on both sides, since a machine's speed drifts.
    before, run, after = parse_all(), cold(root), parse_all()
    parsing = (before + after) / 2
    figure = f"{run.cpu:.1f} s, {run.cpu / parsing:.2f}x ast.parse ({parsing:.1f} s)"
    result("locate: cold index, CPU", figure, "at most 2.5x", run.cpu <= 2.5 * parsing)
    result("locate: cold index, peak memory", f"{run.megabytes:.0f} MB", "under 400", run.megabytes < 400)
    result("locate: lines of progress", str(run.err.count("\n")), "shown", "Indexing" in run.err)
    warm("without git", root, tasks)
    for command in (["init", "-q"], ["add", "-A"]):
        subprocess.run(["git", *command], cwd=root, check=True, capture_output=True)
    warm("in a git repository", root, tasks)


def warm(where: str, root: Path, tasks: list[str]) -> None:
    runs = [pathfinder(root, "locate", "--json", "--", task) for task in tasks]
    cpu, wall = (statistics.median(times) for times in zip(*(run[:2] for run in runs), strict=True))
    figure = f"{cpu:.2f} s CPU, {wall:.2f} s wall (bare Python {cpu_ms(BASELINE) / 1000:.3f} s CPU)"
    result(f"locate: warm command {where}, median", figure, "CPU under 0.4 s", cpu < 0.4)


def scaling(root: Path, project: Path) -> None:
    """One and ten copies of a part of the distribution, less the cost of the command on no files."""
    folders = [project / str(copies) for copies in (0, 1, 10)]
    for folder in folders:
        folder.mkdir()
        for number in range(int(folder.name)):
            shutil.copytree(root / "django" / "db", folder / f"copy{number}")
    rounds = [[cold(folder).cpu for folder in folders] for _ in range(3)]
    empty, *totals = (statistics.median(times) for times in zip(*rounds, strict=True))
    costs = [total - empty for total in totals]
    ratio = costs[1] / costs[0]
    figure = f"{ratio:.1f}x ({costs[0]:.2f} s, {costs[1]:.2f} s)"
    result("locate: cold index of ten times the files", figure, "about 10x", ratio <= 12)


def plain_bm25(root: Path, tasks: list[str]) -> list[list[str]]:
    """The baseline: whole words, every Python file, no other signal."""
    documents = {
        str(path.relative_to(root)): Counter(re.findall(r"\w+", path.read_text(errors="replace").lower()))
        for path in root.rglob("*.py")
    }
    lengths = {path: words.total() for path, words in documents.items()}
    average = statistics.mean(lengths.values())
    holders: dict[str, list[str]] = {}
    for path, words in documents.items():
        for word in words:
            holders.setdefault(word, []).append(path)
    rankings = []
    for task in tasks:
        scores: Counter[str] = Counter()
        for word in set(re.findall(r"\w+", task.lower())) & holders.keys():
            rarity = math.log(1 + (len(documents) - len(holders[word]) + 0.5) / (len(holders[word]) + 0.5))
            for path in holders[word]:
                count = documents[path][word]
                scores[path] += rarity * count / (count + 1.2 * (0.25 + 0.75 * lengths[path] / average))
        rankings.append([path for path, _ in scores.most_common(10)])
    return rankings


def accuracy(root: Path, tasks: list[str], answers: list[set[str]]) -> None:
    def report(name: str, rankings: list[list[str]], part: slice, target: tuple[int, ...] = ()) -> None:
        cases = list(zip(rankings, answers, strict=True))[part]
        rates = [
            100 * sum(bool(right & set(found[:top])) for found, right in cases) / len(cases) for top in TOPS
        ]
        figure = " / ".join(f"{rate:.1f}" for rate in rates) + f" % of {len(cases)}"
        met = all(rate >= wanted for rate, wanted in zip(rates, target, strict=False))
        result(f"top 1 / 5 / 10: {name}", figure, " / ".join(map(str, target)), met)

    whole = slice(None)
    rankings = [[hit.path for hit in locate(root, task)] for task in tasks]
    titles = [[hit.path for hit in locate(root, task.partition("\n")[0])] for task in tasks]
    report("plain BM25", plain_bm25(root, tasks), whole)
    report("locate, against the floor", rankings, whole, FLOOR)
    report("locate, against the goal", rankings, whole, GOAL)
    report("locate, the half used for tuning", rankings, slice(0, None, 2))
    report("locate, the other half", rankings, slice(1, None, 2))
    report("locate, titles alone", titles, whole)


def main() -> None:
    source, data = distribution(), data_folder()
    if source is None:
        print("Code analysis: skipped, as pip could not get Django 4.0. Pass --source DIR.")
        return
    listed = data / "django-tasks.jsonl" if data else None
    cases = (
        [json.loads(line) for line in listed.read_bytes().splitlines()] if listed and listed.exists() else []
    )
    tasks = [case["task"] for case in cases]
    with scratch() as project:
        root = shutil.copytree(source, project.parent / "distribution", ignore=shutil.ignore_patterns(".git"))
        pathfinder(project, "locate", SAMPLE_TASK)  # The launcher's own first start is not the index's cost.
        edges(root)
        speed(root, tasks[::10] or [SAMPLE_TASK] * 9)
        scaling(root, project)
        if cases:
            accuracy(root, tasks, [set(case["files"]) for case in cases])
        else:
            print("locate's accuracy: skipped, as it needs --data DIR with django-tasks.jsonl.")


if __name__ == "__main__":
    main()
