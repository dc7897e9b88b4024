"""`pathfinder check` over a real release: findings made on Django 4.1 are checked against Django 4.2.

Each sampled function is cited at its `def` line. The truth comes from Python's own syntax trees, which the
anchors never compare: a function is the same if its tree is, wherever it stands in the package.
"""

import ast
import random
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path

from benchmarks.measure import result, scratch
from pathfinder.code_research import check
from pathfinder.tools.table import Call, invoke

BEFORE, AFTER = "4.1", "4.2"
FINDINGS = 1000
SKELETON = """# Research: querysets
## Executive Summary
A sample of functions.
## Key Findings
{findings}
## Risk & Blockers
None.
## 1. Architecture & Structure
```python
# django/__init__.py:1
from django.utils.version import get_version
```
- [RA-001] `django/__init__.py:8` — `setup()`
"""
REST = ("2. Relevant Patterns", "3. Data Layer", "4. API", "5. Infrastructure", "6. Dependencies")
CLOSING = ("Key Files", "Constraints", "Testing Patterns")


def download(version, folder):
    command = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary=:all:"]
    subprocess.run([*command, "-d", folder / version, f"django=={version}"], check=True, capture_output=True)
    return next((folder / version).glob("*.whl"))


def unpack(wheel, project):
    """Its functions by (path, qualified name), each as the list of its (line, tree)."""
    shutil.rmtree(project / "django", ignore_errors=True)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(project, [name for name in archive.namelist() if name.endswith(".py")])
    functions = {}
    for file in sorted(project.glob("django/**/*.py")):
        pending = [("", node) for node in ast.parse(file.read_bytes()).body]
        while pending:
            outer, node = pending.pop()
            if isinstance(node, ast.ClassDef):
                pending += [(f"{outer}{node.name}.", inner) for inner in node.body]
            elif isinstance(node, ast.If | ast.Try):
                pending += [(outer, inner) for inner in node.body + node.orelse]
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                key = (file.relative_to(project).as_posix(), outer + node.name)
                functions.setdefault(key, []).append((node.lineno, ast.dump(node)))
    return functions


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def measure(project, wheels):
    before = unpack(wheels[0], project)
    texts = {path: (project / path).read_bytes() for path, _ in before}
    sample = [(key, *before[key][0]) for key in random.Random(0).sample(sorted(before), FINDINGS)]
    lines = [f"- [RF-{n:03d}] `{path}:{line}`" for n, ((path, _), line, _) in enumerate(sample, 1)]
    text = SKELETON.format(findings="\n".join(lines))
    text += "".join(f"## {title}\nNot applicable.\n" for title in (*REST, *CLOSING))
    started = invoke("code_start", Call(project), {"task": "querysets"})
    (project / started["document"]).write_text(text, "utf-8")
    _, seconds = timed(lambda: invoke("code_finish", Call(project), {"session": started["session"]}))
    result(f"code_finish, {FINDINGS} findings", f"{seconds:.1f} s CPU")

    after = unpack(wheels[1], project)
    rows, seconds = timed(lambda: check.check(project))
    result(f"check, {FINDINGS} findings, Django {BEFORE} to {AFTER}", f"{seconds:.1f} s CPU")
    places = {}
    for (path, name), definitions in after.items():
        for line, tree in definitions:
            places.setdefault((name, tree), set()).add((path, line))
    counts = Counter()
    for ((path, name), line, tree), row in zip(sample, rows, strict=False):
        now = places.get((name, tree), set())
        counts["changed"] += not now
        counts["missed"] += not now and not check.is_stale(row)
        counts["alarms"] += bool(now) and check.is_stale(row)
        counts["moved"] += row["state"] == "moved"
        counts["misplaced"] += bool(now) and not check.is_stale(row) and (row["path"], row["line"]) not in now
        counts["by file"] += bool(now) and (
            not (project / path).exists() or (project / path).read_bytes() != texts[path]
        )
        counts["by line"] += bool(now) and (path, line) not in now
    same = FINDINGS - counts["changed"]
    result("changed or removed functions reported as true", f"{counts['missed']} of {counts['changed']}")
    result("unchanged functions reported as stale", f"{counts['alarms']} of {same}")
    result("  baseline: stale when the file changed", f"{counts['by file']} of {same}")
    result("  baseline: stale when the line number changed", f"{counts['by line']} of {same}")
    result("citations mended to a wrong place", f"{counts['misplaced']} of {counts['moved']}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        try:
            wheels = [download(version, Path(folder)) for version in (BEFORE, AFTER)]
        except subprocess.CalledProcessError:
            print(f"Skipped: pip could not download Django {BEFORE} and {AFTER}.")
            return
        with scratch() as project:
            measure(project, wheels)


if __name__ == "__main__":
    main()
