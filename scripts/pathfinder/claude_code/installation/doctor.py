"""The checks of `pathfinder doctor`. Each says what it found and, if that is wrong, what to do."""

import importlib
import json
import platform
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pathfinder import git
from pathfinder.branches.api import MULTIPLEXERS
from pathfinder.claude_code.installation import alias, layout, steps
from pathfinder.claude_code.installation.registry import PLUGIN, Registry
from pathfinder.core import bundle, claude_program, settings
from pathfinder.core import project as places
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.strings import clip, counted
from pathfinder.memory import api as memory
from pathfinder.research.ledger import load
from pathfinder.sessions import index
from pathfinder.sessions.catalog import Session

Status = Literal["ok", "warning", "problem"]
Findings = Iterator[tuple[Status, str]]
LegacyFinder = Callable[[Path], list[str] | None]

LIBRARIES = (
    "charset_normalizer",
    "click",
    "frontmatter",
    "httpx",
    "jinja2",
    "fastjsonschema",
    "json_repair",
    "jsonschema",
    "markdown_it",
    "publicsuffixlist",
    "pypdfium2",
    "rapidfuzz",
    "regex",
    "rich",
    "selectolax.lexbor",
    "snowballstemmer",
    "tree_sitter",
    "tree_sitter_go",
    "tree_sitter_java",
    "tree_sitter_javascript",
    "tree_sitter_python",
    "tree_sitter_rust",
    "tree_sitter_typescript",
    "wcmatch.glob",
    "yaml",
)
_SERVER_SECONDS = 30


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str


def examine(project: Path, find_legacy_sessions: LegacyFinder) -> list[Check]:
    """Run every check, even after one has failed, and return their results in order.

    `find_legacy_sessions` names the folders that await import, so that they are not reported as damaged.
    """
    checks: dict[str, Callable[[], Findings]] = {
        "python": _python,
        "libraries": _libraries,
        "git": _git,
        "host": _host,
        "plugin": _plugin,
        "multiplexers": _multiplexers,
        "settings": lambda: _settings(project),
        "sessions": lambda: _sessions(project, find_legacy_sessions),
        "lessons": lambda: _lessons(project),
        "memory": lambda: _memory(project),
    }
    found = []
    for name, check in checks.items():
        try:
            for status, detail in check():
                found.append(Check(name, status, detail))
        except (OSError, Refusal) as error:
            found += [Check(name, "problem", problem) for problem in explain(error)]
    return found


def _python() -> Findings:
    yield "ok", f"{platform.python_version()} at {sys.executable}"
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute("create virtual table probe using fts5(text)")
        except sqlite3.OperationalError:
            yield "problem", "Its SQLite lacks FTS5, which search needs. Set PATHFINDER_PYTHON to another."


def _libraries() -> Findings:
    broken = []
    for name in LIBRARIES:
        try:
            importlib.import_module(name)
        except Exception as error:  # a damaged library can raise anything
            broken.append(f"{name} ({clip(str(error), 100)})")
    if not broken:
        yield "ok", "all load"
    elif bundle.from_wheel():
        yield "problem", f"Cannot load {', '.join(broken)}. Install Pathfinder's wheel again."
    else:
        folder = Path(places.cache_folder(), "libraries")
        yield "problem", f"Cannot load {', '.join(broken)}. Delete {folder}, and they are installed afresh."


def _git() -> Findings:
    if not shutil.which("git"):
        yield "warning", "Not found. Branches need it, and codebase research reads history with it."
    else:
        yield "ok", git.run(Path("/"), "--version").strip().removeprefix("git version ")


def _host() -> Findings:
    registry = Registry.find()
    yield "ok", f"Claude Code {registry.version()} at {registry.program}"
    if not registry.is_logged_in():
        yield "warning", "Not logged in. Run `claude auth login`; until then only `run --no-model` works."


def _plugin() -> Findings:
    if not claude_program.program():
        yield "warning", "Not checked, since Claude Code was not found."
        return
    plugins = Registry.find().plugins()
    plugin = next((row for row in plugins if row.get("enabled")), None)
    if plugin is None:
        yield "warning", f"{'Disabled' if plugins else 'Not installed'}. Run `pathfinder install`."
        return
    if errors := plugin.get("errors"):
        yield (
            "problem",
            f"Claude Code cannot load it: {'; '.join(map(str, errors))}. Run `pathfinder install`.",
        )
        return
    folder = Path(plugin.get("readFromFolder") or plugin["installPath"])
    tools = _count_tools(folder)
    yield "ok", f"{PLUGIN} {plugin.get('version')} in {folder}; its server offers {tools} tools"
    if (
        folder.resolve() == layout.folder().resolve()
        and not steps.is_hosts_copy()
        and not layout.is_current()
    ):
        yield "warning", "It differs from this Pathfinder. Run `pathfinder install` to update it."
    if not alias.leads_here():
        yield "ok", f"/deep-research is not Pathfinder's here: type /{alias.FULL_NAME}"


def _count_tools(folder: Path) -> int:
    """Start the installed tool server as the host would."""
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).encode() + b"\n"
    command = [str(folder / layout.LAUNCHER), "serve"]
    try:
        done = subprocess.run(command, input=request, capture_output=True, timeout=_SERVER_SECONDS)
        if not done.returncode:
            return len(json.loads(done.stdout)["result"]["tools"])
        why = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    except (OSError, ValueError, KeyError, subprocess.TimeoutExpired) as error:
        why = str(error)
    raise Refusal(f"The tool server in {folder} does not start ({clip(why, 200)}). Run `pathfinder install`.")


def _multiplexers() -> Findings:
    if found := [name for name in MULTIPLEXERS if shutil.which(name)]:
        yield "ok", ", ".join(found)
    else:
        yield "warning", f"No {' or '.join(MULTIPLEXERS)}. Only branches and background runs need one."


def _settings(project: Path) -> Findings:
    keys = settings.load(project)
    yield "ok", f"set: {', '.join(keys)}" if keys else "all defaults"


def _sessions(project: Path, find_legacy_sessions: LegacyFinder) -> Findings:
    rows = index.listing(project)
    legacy_ids = find_legacy_sessions(project)
    if legacy_ids is not None:
        yield "warning", "Some research is in an older tool's format. `pathfinder list` imports it."
        rows = [row for row in rows if row["id"] not in legacy_ids]
    problems = [row["problem"] for row in rows if "problem" in row]
    for row in rows:
        if row["kind"] == "web" and "problem" not in row:
            try:
                load.read_ledger(Session(project, row["id"]))
            except (OSError, Refusal) as error:
                problems += explain(error)
    if problems:
        raise Refusal(*problems)
    yield "ok", f"{len(rows):,} in {project}"


def _lessons(project: Path) -> Findings:
    found = memory.load_lessons(project)
    if found.unreadable:
        raise Refusal(*found.unreadable)
    yield "ok", f"{len(found.lessons):,} in {found.folder}"


def _memory(project: Path) -> Findings:
    found = memory.capture_status(project)
    if not found["enabled"]:
        yield "ok", "off"
        return
    last = f"last capture {found['last_capture']}" if found["last_capture"] else "nothing captured yet"
    yield "ok", f"{counted(found['observations'], 'observation')} in {found['folder']}; {last}"
    if found["drops"]:
        yield (
            "warning",
            f"Failed captures: {found['drops']}, which the next makes up for. {found['last_drop']}",
        )
