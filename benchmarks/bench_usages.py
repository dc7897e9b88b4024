"""`usages` beside jedi, the TypeScript compiler and javac, and beside a search for the word.

It needs clones of the projects below under `repositories/` in the `--data` folder. jedi and TypeScript are
installed into `.tools/`; Node and a JDK must be on the PATH. Each compiler's answer is kept in `.tools/`.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import ROOT, data_folder, result, scratch
from pathfinder.codebase.project import Project
from pathfinder.codebase.roles import role_of
from pathfinder.codebase.usages.models import Reference
from pathfinder.codebase.usages.search import UsageFinder
from pathfinder.core.errors import Refusal

ORACLES = ROOT / "benchmarks" / "oracles"
TOOLS = ROOT / ".tools" / "usages"
SAMPLE = 200
Line = tuple[str, int]


class Subject(NamedTuple):
    name: str
    commit: str
    files: str
    is_tuned_on: bool


SUBJECTS = (
    Subject("flask", "2ac89889f4cc", r"(src|tests)/.*\.py", True),
    Subject("ky", "3419113b48e0", r"(source|test)/.*\.ts", True),
    Subject("gson", "9835b6f90192", r"gson/src/(main|test)/java/com/.*\.java", True),
    Subject("httpx", "ae1b9f66238f", r"(httpx|tests)/.*\.py", False),
    Subject("hono", "28a9c128912d", r"src/.*\.tsx?", False),
    Subject("jsoup", "46b620860af9", r"src/(main|test)/java/org/.*\.java", False),
)


def oracle_command(ending: str) -> list[str] | None:
    """Install what a language's compiler needs, and return its command, or None if that can't be done."""
    if ending == ".java":
        return ["java", str(ORACLES / "Names.java")] if shutil.which("javac") else None
    if ending == ".py":
        install = [sys.executable, "-m", "pip", "install", "-q", "--target", str(TOOLS), "jedi"]
        is_ready = (TOOLS / "jedi").exists() or not subprocess.run(install).returncode
        return [sys.executable, str(ORACLES / "names.py")] if is_ready else None
    if not shutil.which("npm"):
        return None
    install = ["npm", "install", "--silent", "--prefix", str(TOOLS), "typescript@5"]
    is_ready = (TOOLS / "node_modules").exists() or not subprocess.run(install).returncode
    return ["node", str(ORACLES / "names.js")] if is_ready else None


def oracle_rows(subject: Subject, root: Path, files: list[str]) -> list[list[str]] | None:
    saved = TOOLS / f"{subject.name}-{subject.commit}.tsv"
    if not saved.exists():
        TOOLS.mkdir(parents=True, exist_ok=True)
        command = oracle_command(Path(files[0]).suffix)
        if command is None:
            return None
        env = os.environ | {"PYTHONPATH": str(TOOLS), "NODE_PATH": str(TOOLS / "node_modules")}
        saved.write_bytes(subprocess.check_output([*command, str(root), *files], env=env))
    return [row.split("\t") for row in saved.read_text().splitlines()]


def look_up(finder: UsageFinder, name: str) -> list[Reference]:
    """List a definition's references. If `usages` doesn't know the definition, they are all missed."""
    try:
        return finder.find(name).references
    except Refusal:
        return []


def compare(root: Path, files: list[str], rows: list[list[str]], show_misses: bool) -> Counter[str]:
    """Look up a sample of the definitions that the compiler knows uses of, and count lines by outcome."""
    uses: dict[tuple[str, str], set[Line]] = {}
    unknown: dict[str, set[Line]] = {}
    for path, line, word, kind, target_path, target in rows:
        if kind == "use" and role_of(target_path) == "source":
            uses.setdefault((target_path, target), set()).add((path, int(line)))
        elif kind == "unknown":
            unknown.setdefault(word, set()).add((path, int(line)))
    with_word: dict[str, set[Line]] = {}
    for path in files:
        for number, text in enumerate((root / path).read_text().split("\n"), 1):
            for word in re.findall(r"[\w$]+", text):
                with_word.setdefault(word, set()).add((path, number))
    finder = UsageFinder(Project(root))
    counts: Counter[str] = Counter()
    for path, name in random.Random(1).sample(sorted(uses), min(SAMPLE, len(uses))):
        word, true = name.rpartition(".")[2], uses[path, name]
        unjudged = unknown.get(word, set()) - true
        references = [each for each in look_up(finder, f"{path}:{name}") if each.path in files]
        answers = {
            "usages": {(each.path, each.line) for each in references},
            "certain": {(each.path, each.line) for each in references if each.certain},
            "word": with_word.get(word, set()),
        }
        counts.update(names=1, true=len(true), unjudged=len(answers["usages"] & unjudged))
        for method, lines in answers.items():
            counts.update({f"{method} right": len(lines & true), f"{method} judged": len(lines - unjudged)})
        if show_misses:
            for label, lines in (
                ("missed", true - answers["usages"]),
                ("wrong", answers["usages"] - true - unjudged),
            ):
                if lines:
                    print(f"  {label} {len(lines)} of {name}: {min(lines)}")
    return counts


def report(subject: Subject, counts: Counter[str], seconds: float) -> None:
    label = f"{subject.name} ({'tuned on' if subject.is_tuned_on else 'untouched'})"
    found = counts["usages right"] / counts["true"]
    figure = (
        f"{found:.1%} of {counts['true']:,} lines, for {counts['names']} names, in {seconds:.1f} s of CPU"
    )
    result(f"{label}: references found", figure, "95%", found >= 0.95)
    for method, title in (
        ("usages", "all"),
        ("certain", "those marked certain"),
        ("word", "a search for the word"),
    ):
        right = counts[f"{method} right"]
        figure = f"{right / counts[f'{method} judged']:.1%}, finding {right / counts['true']:.1%}"
        result(f"  precision of {title}", figure)
    result("  listed lines that the compiler could not bind", f"{counts['unjudged']:,}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--only", nargs="+", help="the projects to measure")
    parser.add_argument("--misses", action="store_true", help="list what differs, for the projects tuned on")
    options, data = parser.parse_known_args()[0], data_folder()
    for subject in SUBJECTS:
        if options.only and subject.name not in options.only:
            continue
        if data is None or not (data / "repositories" / subject.name).is_dir():
            result(subject.name, f"not measured: no repositories/{subject.name} in the data folder")
            continue
        root = (data / "repositories" / subject.name).resolve()
        if not subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=root, text=True).startswith(
            subject.commit
        ):
            result(subject.name, f"not measured: check out {subject.commit}")
            continue
        listed = subprocess.check_output(["git", "ls-files"], cwd=root, text=True).splitlines()
        files = [path for path in listed if re.fullmatch(subject.files, path)]
        rows = oracle_rows(subject, root, files)
        if rows is None:
            result(subject.name, "not measured: its compiler is not installed")
            continue
        with scratch():
            started = time.process_time()
            counts = compare(root, files, rows, options.misses and subject.is_tuned_on)
            report(subject, counts, time.process_time() - started)


if __name__ == "__main__":
    main()
