"""Known vulnerabilities, from each ecosystem's own auditor.

An auditor sends the project's dependency list to a registry and may run its build code, so it runs only when
the user asks.
"""

import json
import shutil
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pathfinder.codebase.survey.project import Project, not_checked
from pathfinder.core import process
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip, one_line
from pathfinder.filetree.paths import join
from pathfinder.languages.manifests import Table

AUDIT_SECONDS = 120
UNKNOWN: Table = {"critical": None, "high": None, "items": []}

# Each reader gives names and severities, and fails on output that is not a finished report.
_Found = Iterator[tuple[str, str]]


def _npm(output: str) -> _Found:
    report = json.loads(output)
    entries = report["vulnerabilities"] if "vulnerabilities" in report else report["advisories"]
    return ((entry.get("module_name", name), entry["severity"]) for name, entry in entries.items())


def _pip_audit(output: str) -> _Found:
    return ((entry["name"], "unknown") for entry in json.loads(output)["dependencies"] if entry.get("vulns"))


def _cargo_audit(output: str) -> _Found:
    return ((entry["package"]["name"], "unknown") for entry in json.loads(output)["vulnerabilities"]["list"])


def _govulncheck(output: str) -> _Found:
    messages: list[Any] = []
    decoder, rest = json.JSONDecoder(), output.strip()
    while rest or not messages:
        message, end = decoder.raw_decode(rest)
        messages.append(message)
        rest = rest[end:].lstrip()
    return ((each["finding"]["trace"][0]["module"], "unknown") for each in messages if "finding" in each)


class _Auditor(NamedTuple):
    ecosystem: str
    marker: str
    command: tuple[str, ...]
    read: Callable[[str], _Found]


_AUDITORS = (
    _Auditor("npm", "pnpm-lock.yaml", ("pnpm", "audit", "--json"), _npm),
    _Auditor("npm", "package.json", ("npm", "audit", "--json"), _npm),
    _Auditor("pypi", "requirements.txt", ("pip-audit", "-f", "json", "-r", "requirements.txt"), _pip_audit),
    _Auditor("pypi", "pyproject.toml", ("pip-audit", "-f", "json", "."), _pip_audit),
    _Auditor("cargo", "Cargo.lock", ("cargo-audit", "audit", "--json"), _cargo_audit),
    _Auditor("go", "go.mod", ("govulncheck", "-json", "./..."), _govulncheck),
)


def audit(project: Project, folders: list[str]) -> Table:
    runs, items = [], []
    for folder, auditor in _planned(project, folders):
        outcome, found = _run(project, folder, auditor)
        runs.append({"path": folder or ".", "tool": auditor.command[0]} | outcome)
        items += [
            {"name": name, "severity": severity, "ecosystem": auditor.ecosystem, "path": folder or "."}
            for name, severity in found
        ]
    if not runs:
        return UNKNOWN | not_checked("no manifest that an auditor reads", "not_applicable")
    counts = {level: sum(item["severity"] == level for item in items) for level in ("critical", "high")}
    failed = [run for run in runs if "note" in run]
    result: Table = {"status": "pass", **counts, "items": items, "runs": runs}
    if failed:
        result |= UNKNOWN if len(failed) == len(runs) else {}
        result |= {
            "status": failed[0]["status"],
            "note": "; ".join(dict.fromkeys(run["note"] for run in failed)),
        }
    if items:
        result["status"] = "required_fail" if any(counts.values()) else "advisory"
    return result


def _planned(project: Project, folders: list[str]) -> Iterator[tuple[str, _Auditor]]:
    at_root: set[str] = set()
    for folder in sorted({"", *folders}):
        # A Node workspace has one lock file at the root, which covers its members.
        has_lock = any(project.exists(join(folder, name)) for name in ("package-lock.json", "pnpm-lock.yaml"))
        done = set() if has_lock else at_root & {"npm"}
        for auditor in _AUDITORS:
            if auditor.ecosystem not in done and project.exists(join(folder, auditor.marker)):
                done.add(auditor.ecosystem)
                yield folder, auditor
        at_root = at_root if folder else done


def _run(project: Project, folder: str, auditor: _Auditor) -> tuple[Table, list[tuple[str, str]]]:
    name, *arguments = auditor.command
    program = shutil.which(name)
    if program is None:
        return not_checked(f"{name} is not installed"), []
    result = process.run([program, *arguments], cwd=project.root / folder, timeout=AUDIT_SECONDS)
    if result.timed_out:
        return not_checked(f"{name} took over {AUDIT_SECONDS} s", "timeout"), []
    try:
        found = list(dict.fromkeys(auditor.read(result.output)))
    except (ValueError, LookupError, TypeError, AttributeError):
        found = None
    # Auditors exit with an error when they find something; an error with nothing found is a failure.
    if found is None or (result.code and not found):
        message = clip(one_line(redact(result.error_output or result.output)), 200)
        return not_checked(f"{name} failed: {message or 'it printed no report'}", "error"), []
    return {"status": "advisory" if found else "pass"}, found
