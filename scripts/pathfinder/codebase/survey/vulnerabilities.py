"""Known vulnerabilities, from each ecosystem's own auditor.

An auditor sends the project's dependency list to a registry and may run its build code, so it runs only when
the user asks.
"""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pathfinder.codebase.project import Project
from pathfinder.codebase.survey.results import CheckStatus, not_checked
from pathfinder.core import process
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip, one_line
from pathfinder.filetree.paths import join
from pathfinder.languages.manifests import Table
from pathfinder.languages.python import locks as python_locks

AUDIT_SECONDS = 120
UNKNOWN: Table = {"critical": None, "high": None, "items": []}

# Each reader gives names and severities, and fails on output that is not a finished report.
_Vulnerabilities = Iterator[tuple[str, str]]


def _read_npm(output: str) -> _Vulnerabilities:
    report = json.loads(output)
    entries = report["vulnerabilities"] if "vulnerabilities" in report else report["advisories"]
    return ((entry.get("module_name", name), entry["severity"]) for name, entry in entries.items())


def _read_pip_audit(output: str) -> _Vulnerabilities:
    return ((entry["name"], "unknown") for entry in json.loads(output)["dependencies"] if entry.get("vulns"))


def _read_cargo_audit(output: str) -> _Vulnerabilities:
    return ((entry["package"]["name"], "unknown") for entry in json.loads(output)["vulnerabilities"]["list"])


def _read_govulncheck(output: str) -> _Vulnerabilities:
    messages: list[Any] = []
    decoder, rest = json.JSONDecoder(), output.strip()
    while rest or not messages:
        message, end = decoder.raw_decode(rest)
        messages.append(message)
        rest = rest[end:].lstrip()
    frames = [each["finding"]["trace"][0] for each in messages if "finding" in each]
    # A finding that names no function is in a module or package whose vulnerable code is never called.
    return ((frame["module"], "unknown") for frame in frames if frame.get("function"))


class _Auditor(NamedTuple):
    ecosystem: str
    marker: str
    command: tuple[str, ...]
    read: Callable[[str], _Vulnerabilities]


# pip-audit reads hardly any lock file, so their pins are given to it in a requirements file at this place.
_PINS_FILE = "<pins>"
_AUDIT_PINS = ("pip-audit", "-f", "json", "--no-deps", "--disable-pip", "-r", _PINS_FILE)
_AUDITORS = (
    _Auditor("npm", "pnpm-lock.yaml", ("pnpm", "audit", "--json"), _read_npm),
    _Auditor("npm", "package.json", ("npm", "audit", "--json"), _read_npm),
    *(_Auditor("pypi", name, _AUDIT_PINS, _read_pip_audit) for name in python_locks.LOCK_FILES),
    _Auditor(
        "pypi", "requirements.txt", ("pip-audit", "-f", "json", "-r", "requirements.txt"), _read_pip_audit
    ),
    _Auditor("pypi", "pyproject.toml", ("pip-audit", "-f", "json", "."), _read_pip_audit),
    _Auditor("cargo", "Cargo.lock", ("cargo-audit", "audit", "--json"), _read_cargo_audit),
    _Auditor("go", "go.mod", ("govulncheck", "-json", "./..."), _read_govulncheck),
)


def audit(project: Project, folders: list[str]) -> Table:
    """Run each ecosystem's auditor at the root and in the given folders, and list the vulnerable packages."""
    runs = []
    items = []
    for folder, auditor in _plan_audits(project, folders):
        outcome, vulnerable = _run_auditor(project, folder, auditor)
        runs.append({"path": folder or ".", "tool": auditor.command[0], "read": auditor.marker} | outcome)
        items += [
            {"name": name, "severity": severity, "ecosystem": auditor.ecosystem, "path": folder or "."}
            for name, severity in vulnerable
        ]
    if not runs:
        return UNKNOWN | not_checked("no manifest that an auditor reads", CheckStatus.NOT_APPLICABLE)
    counts = {level: sum(item["severity"] == level for item in items) for level in ("critical", "high")}
    failed = [run for run in runs if "note" in run]
    result: Table = {"status": "pass", **counts, "items": items, "runs": runs}
    if failed:
        if len(failed) == len(runs):
            result |= UNKNOWN
        result["status"] = failed[0]["status"]
        result["note"] = "; ".join(dict.fromkeys(run["note"] for run in failed))
    if items:
        result["status"] = "required_fail" if any(counts.values()) else "advisory"
    return result


def _plan_audits(project: Project, folders: list[str]) -> Iterator[tuple[str, _Auditor]]:
    """Yield each folder with the auditors to run there, at most one for an ecosystem."""
    audited_at_root: set[str] = set()
    for folder in sorted({"", *folders}):
        # A Node workspace has one lock file at the root, which covers its members.
        has_lock = any(project.exists(join(folder, name)) for name in ("package-lock.json", "pnpm-lock.yaml"))
        audited = set() if has_lock else audited_at_root & {"npm"}
        for auditor in _AUDITORS:
            if auditor.ecosystem not in audited and project.exists(join(folder, auditor.marker)):
                audited.add(auditor.ecosystem)
                yield folder, auditor
        if not folder:
            audited_at_root = audited


def _run_auditor(project: Project, folder: str, auditor: _Auditor) -> tuple[Table, list[tuple[str, str]]]:
    """Run one auditor, and return its status with the name and severity of each vulnerable package."""
    name, *arguments = auditor.command
    program = shutil.which(name)
    if program is None:
        return not_checked(f"{name} is not installed"), []
    if _PINS_FILE not in arguments:
        return _run_command(project, folder, auditor, [program, *arguments])
    lock_file = join(folder, auditor.marker)
    try:
        batches = python_locks.pinned_requirements(lock_file, project.unlisted_text(lock_file))
    except (ValueError, Refusal, OSError) as error:
        return not_checked(f"{lock_file} can't be read: {error}", CheckStatus.ERROR), []
    vulnerable: list[tuple[str, str]] = []
    with tempfile.TemporaryDirectory() as scratch:
        pins = Path(scratch, "requirements.txt")
        for batch in batches:
            pins.write_text("\n".join(batch) + "\n", encoding="utf-8")
            outcome, found = _run_command(project, folder, auditor, [program, *arguments[:-1], str(pins)])
            vulnerable += [each for each in found if each not in vulnerable]
            if "note" in outcome:
                return outcome, vulnerable
    return {"status": "advisory" if vulnerable else "pass"}, vulnerable


def _run_command(
    project: Project, folder: str, auditor: _Auditor, command: list[str]
) -> tuple[Table, list[tuple[str, str]]]:
    name = auditor.command[0]
    result = process.run(command, cwd=project.root / folder, timeout=AUDIT_SECONDS)
    if result.timed_out:
        return not_checked(f"{name} took over {AUDIT_SECONDS} s", CheckStatus.TIMEOUT), []
    try:
        vulnerable = list(dict.fromkeys(auditor.read(result.output)))
    except (ValueError, LookupError, TypeError, AttributeError):
        vulnerable = None
    # Auditors exit with an error when they find something; an error with nothing found is a failure.
    if vulnerable is None or (result.code and not vulnerable):
        detail = clip(one_line(redact(result.start_error or result.error_output or result.output)), 200)
        return not_checked(f"{name} failed: {detail or 'it printed no report'}", CheckStatus.ERROR), []
    return {"status": "advisory" if vulnerable else "pass"}, vulnerable
