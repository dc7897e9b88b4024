"""The checks of `pathfinder doctor`. Each says what it found and, if that is wrong, what to do."""

import json
import platform
import shutil
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pathfinder import git
from pathfinder.branches.api import MULTIPLEXERS
from pathfinder.claude_code.installation import alias, libraries, plugin_copy, steps
from pathfinder.claude_code.installation.registry import PLUGIN, PluginRegistry
from pathfinder.core import bundle, claude_program, claude_settings, process, settings
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.project import cache_folder
from pathfinder.core.strings import clip, counted
from pathfinder.memory import api as memory
from pathfinder.research import api as research
from pathfinder.sessions import index
from pathfinder.sessions.catalog import Session

Severity = Literal["ok", "warning", "problem"]
CheckLines = Iterator[tuple[Severity, str]]
LegacyFinder = Callable[[Path], list[str] | None]

_SERVER_SECONDS = 30
_SEARCH_CAP = "CLAUDE_CODE_MAX_WEB_SEARCHES_PER_SESSION"
_USUAL_SEARCH_CAP = 200


@dataclass(frozen=True)
class CheckResult:
    """One line of `pathfinder doctor`."""

    name: str
    status: Severity
    detail: str


def run_checks(project: Path, find_legacy_sessions: LegacyFinder) -> list[CheckResult]:
    """Run every check, even after one has failed, and return their results in order.

    `find_legacy_sessions` names the folders that await import, so that they are not reported as damaged.
    """
    checks: dict[str, Callable[[], CheckLines]] = {
        "python": _check_python,
        "libraries": _check_libraries,
        "git": _check_git,
        "host": _check_claude_code,
        "plugin": _check_plugin,
        "search": lambda: _check_search(project),
        "hooks": lambda: _check_hooks(project),
        "multiplexers": _check_multiplexers,
        "settings": lambda: _check_settings(project),
        "sessions": lambda: _check_sessions(project, find_legacy_sessions),
        "lessons": lambda: _check_lessons(project),
        "memory": lambda: _check_memory(project),
    }
    results = []
    for name, check in checks.items():
        try:
            for status, detail in check():
                results.append(CheckResult(name, status, detail))
        except (OSError, Refusal) as error:
            results += [CheckResult(name, "problem", problem) for problem in explain(error)]
    return results


def _check_python() -> CheckLines:
    yield "ok", f"{platform.python_version()} at {sys.executable}"
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute("create virtual table probe using fts5(text)")
        except sqlite3.OperationalError:
            yield "problem", "Its SQLite lacks FTS5, which search needs. Set PATHFINDER_PYTHON to another."


def _check_libraries() -> CheckLines:
    broken = libraries.find_broken()
    if not broken:
        yield "ok", "all load"
    elif bundle.from_wheel():
        yield "problem", f"Cannot load {', '.join(broken)}. Install Pathfinder's wheel again."
    else:
        folder = Path(cache_folder(), "libraries")
        yield "problem", f"Cannot load {', '.join(broken)}. Delete {folder}, and they are installed afresh."


def _check_git() -> CheckLines:
    if not shutil.which("git"):
        yield "warning", "Not found. Branches need it, and codebase research reads history with it."
    else:
        yield "ok", git.run(Path("/"), "--version").strip().removeprefix("git version ")


def _check_claude_code() -> CheckLines:
    registry = PluginRegistry.find()
    yield "ok", f"Claude Code {registry.version()} at {registry.program}"
    if not registry.is_logged_in():
        yield "warning", f"{claude_program.LOGGED_OUT}. Until then, only what needs no model works."


def _check_plugin() -> CheckLines:
    if not claude_program.program():
        yield "warning", "Not checked, since Claude Code was not found."
        return
    plugins = PluginRegistry.find().plugins()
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
        folder.resolve() == plugin_copy.folder().resolve()
        and not steps.is_marketplace_copy()
        and not plugin_copy.is_current()
    ):
        yield "warning", "It differs from this Pathfinder. Run `pathfinder install` to update it."
    for name in alias.NAMES:
        if not alias.points_to_pathfinder(name):
            yield "ok", f"/{name} is not Pathfinder's here: type /pathfinder:{name}"


def _count_tools(folder: Path) -> int:
    """Start the installed tool server as Claude Code would, and count the tools that it lists."""
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).encode() + b"\n"
    command = [str(folder / plugin_copy.LAUNCHER), "serve"]
    result = process.run(command, stdin=request, timeout=_SERVER_SECONDS)
    if result.start_error:
        reason = result.start_error
    elif result.timed_out:
        reason = f"no answer in {_SERVER_SECONDS} s"
    elif result.code:
        reason = result.error_output.strip().rpartition("\n")[2]
    else:
        try:
            return len(json.loads(result.stdout)["result"]["tools"])
        except (ValueError, KeyError) as error:
            reason = str(error)
    raise Refusal(
        f"The tool server in {folder} does not start ({clip(reason, 200)}). Run `pathfinder install`."
    )


def _check_search(project: Path) -> CheckLines:
    warnings = list(_find_search_limits(project))
    for row in index.listing(project):
        if row["kind"] == "web" and row.get("status") == "paused" and "problem" not in row:
            stop_reason = str(Session(project, row["id"]).read().meta.get("stop_reason"))
            if stop_reason.startswith("web search"):
                warnings.append(f"{row['id']} is paused: {stop_reason}.")
    for warning in warnings:
        yield "warning", warning
    if not warnings:
        yield "ok", "no setting keeps WebSearch from working (no search was made)"


def _find_search_limits(project: Path) -> Iterator[str]:
    """Yield a sentence for each thing in Claude Code's set-up that would pause a research of the web."""
    without = "Until then, only research with --sources works."
    if path := claude_settings.file_with_search_rule("deny", project):
        yield f"WebSearch is denied in {path}. Take it out of `permissions.deny`. {without}"
    if path := claude_settings.file_with_search_rule("ask", None):
        yield f"WebSearch is under `permissions.ask` in {path}, and `run` has nobody to ask. Take it out."
    if claude_settings.uses_bedrock(project):
        yield f"Claude Code has no WebSearch on Amazon Bedrock. Use another provider. {without}"
    cap = claude_settings.variable(_SEARCH_CAP, project)
    if cap.isdecimal() and int(cap) < _USUAL_SEARCH_CAP:
        yield f"{_SEARCH_CAP} caps WebSearch at {cap} searches, and a research pauses there. Raise it."


def _check_hooks(project: Path) -> CheckLines:
    if path := claude_settings.file_disabling_hooks(project):
        yield (
            "warning",
            f"Turned off in {path}. Until they are on, Claude Code asks about Pathfinder's tools, and "
            "nothing is captured or recalled. `pathfinder run` needs none.",
        )
    else:
        yield "ok", "Claude Code's settings leave them on"


def _check_multiplexers() -> CheckLines:
    if installed := [name for name in MULTIPLEXERS if shutil.which(name)]:
        yield "ok", ", ".join(installed)
    else:
        yield "warning", f"No {' or '.join(MULTIPLEXERS)}. Only branches and background runs need one."


def _check_settings(project: Path) -> CheckLines:
    for sentence in settings.find_ignored_keys(project):
        yield "warning", sentence
    keys = [key for key in settings.load(project) if key in settings.KEYS]
    yield "ok", f"set: {', '.join(keys)}" if keys else "all defaults"


def _check_sessions(project: Path, find_legacy_sessions: LegacyFinder) -> CheckLines:
    rows = index.listing(project)
    legacy_ids = find_legacy_sessions(project)
    if legacy_ids is not None:
        yield "warning", "Some research is in an older tool's format. `pathfinder list` imports it."
        rows = [row for row in rows if row["id"] not in legacy_ids]
    problems = [row["problem"] for row in rows if "problem" in row]
    for row in rows:
        if row["kind"] == "web" and "problem" not in row:
            try:
                research.read_ledger(Session(project, row["id"]))
            except (OSError, Refusal) as error:
                problems += explain(error)
    if problems:
        raise Refusal(*problems)
    yield "ok", f"{len(rows):,} in {project}"


def _check_lessons(project: Path) -> CheckLines:
    loaded = memory.load_whole(project)
    if loaded.unreadable:
        raise Refusal(*loaded.unreadable)
    yield "ok", f"{len(loaded.lessons):,} in {loaded.folder}"


def _check_memory(project: Path) -> CheckLines:
    capture = memory.capture_status(project)
    if not capture["enabled"]:
        yield "ok", "off"
        return
    last = f"last capture {capture['last_capture']}" if capture["last_capture"] else "nothing captured yet"
    yield "ok", f"{counted(capture['observations'], 'observation')} in {capture['folder']}; {last}"
    if capture["drops"]:
        yield (
            "warning",
            f"Failed captures: {capture['drops']}, which the next makes up for. {capture['last_drop']}",
        )
