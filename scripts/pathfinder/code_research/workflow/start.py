"""Open a research: choose its session, see how far it has come, and plan what is left."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path

from pathfinder import store
from pathfinder.code_research import lookup
from pathfinder.code_research.baseline import citation_baseline, storage
from pathfinder.code_research.context import earlier
from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.code_research.session import DOCUMENT, CodeSession
from pathfinder.code_research.state import NOT_APPROVED, NOT_REVIEWED, StateChanges
from pathfinder.code_research.workflow import briefing, gate, initial_context, runs
from pathfinder.code_research.workflow.briefing import Briefing
from pathfinder.code_research.workflow.runs import ResearchRun
from pathfinder.code_research.workflow.start_request import StartRequest
from pathfinder.core import clock, files
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.languages.file_types import Category, file_type
from pathfinder.sessions import catalog
from pathfinder.store import Json
from pathfinder.text.labels import labels


@dataclass(frozen=True)
class StartResult:
    """The tool's result and, when there is work for workers, their briefing."""

    result: Json
    briefing: Briefing | None = None
    """For the caller to publish, when there is work for workers."""


def start(project: Path, request: StartRequest, last_used: object = None) -> StartResult:
    """Open or create a session, and plan a run or send a finished research on to its next step.

    `last_used` is the id of the session that this conversation last worked on.
    """
    session = _choose_session(project, request, last_used)
    _require_startable(session, request)
    unfinished = runs.pending(session)
    resumes = session.is_own or unfinished or not request.asks_for_rerun
    options = (session.options if resumes else {}) | request.options
    if os.path.isabs(str(options.get("worktree_path"))):  # The state file is committed.
        options["worktree_path"] = os.path.relpath(
            os.path.realpath(options["worktree_path"]), project.resolve()
        )
    if not request.asks_for_rerun and not unfinished and (result := gate.resume(session, options)):
        return StartResult(result)
    session = session.with_unsaved(research_options=options)
    # A guess is made again until there is a document, since code may have arrived meanwhile.
    guessed = options.pop("project_type_guessed", False) and "project_type" not in request.options
    if not session.option("project_type") or (guessed and not session.document.exists()):
        options |= {"project_type": _guess_project_type(session), "project_type_guessed": True}
        session = session.with_unsaved(research_options=options)
    session.source_root()
    baseline = earlier.choose(session, request.baseline) if request.baseline else None
    session, run = _plan(session, request, unfinished)
    if not run.areas:
        return StartResult(gate.result_header(session, "research") | _nothing_to_redo(session))
    run = replace(run, baseline=baseline or run.baseline)
    return _begin(session, run, request, options, unfinished)


def _choose_session(project: Path, request: StartRequest, last_used: object) -> CodeSession:
    if request.session:
        return lookup.find(project, request.session)
    if request.task is None:
        return lookup.active(project, last_used)
    if not request.task.strip():
        raise Refusal('The task is empty. Give one, such as "add coupon codes to checkout".')
    task = redact(request.task)
    if not request.new and (same := lookup.with_task(project, task)):
        return same
    # What can be refused is tried on a session that isn't saved, so that a refusal leaves none behind.
    trial = CodeSession(
        project,
        "",
        catalog.sessions_folder(project) / "new" / catalog.STATE_FILE,
        request.options,
        is_own=True,
    )
    trial.source_root()
    if request.scope:
        runs.parse_scope(request.scope, zero_base=trial.is_zero_base)
    if request.baseline:
        earlier.choose(trial, request.baseline)
    return lookup.find(project, catalog.create(project, "code", task).id)


def _require_startable(session: CodeSession, request: StartRequest) -> None:
    where = session.relative_path(session.state_file)
    gate.require_research_phase(session)
    if not session.task.strip():
        raise Refusal(f"{where}: task_description is empty. Write the task there.")
    if "research" in str(session.meta.get("skipped_phases")) and not request.force_rerun:
        raise Refusal(f"{where}: skipped_phases holds research. --force-rerun does it anyway.")


def _guess_project_type(session: CodeSession) -> str:
    paths = session.source().paths
    categories = {known_type.category for path in paths if (known_type := file_type(path))}
    has_code = Category.CODE in categories or Category.MARKUP in categories
    return "existing" if has_code or len(paths) > 10 else "zero-base"


def _plan(
    session: CodeSession, request: StartRequest, unfinished: ResearchRun | None
) -> tuple[CodeSession, ResearchRun]:
    """Plan the run. `scope` outranks `incremental`, and with neither or with no document it is a full one."""
    scope = runs.parse_scope(request.scope, zero_base=session.is_zero_base) if request.scope else None
    if unfinished and not request.asks_for_rerun:
        return session, unfinished if unfinished.is_partial else replace(
            unfinished, areas=runs.assign_all(session)
        )
    if not (scope or request.incremental) or not session.document.exists():
        return session, ResearchRun("full", runs.assign_all(session), session.fingerprint(), [])
    checked, drift = storage.check_drift(
        session, fix=not unfinished or unfinished.base == session.fingerprint()
    )
    session = session.with_unsaved(research_approved_hash=checked.approved_hash)
    owners, reasons = runs.outdated(drift)
    if scope:
        # A citation that has become false stops any run, so the worker is told of those too.
        return session, ResearchRun("scope", runs.assign(session, [scope]), session.fingerprint(), reasons)
    return session, ResearchRun("incremental", runs.assign(session, owners), session.fingerprint(), reasons)


def _begin(
    session: CodeSession,
    run: ResearchRun,
    request: StartRequest,
    options: Json,
    unfinished: ResearchRun | None,
) -> StartResult:
    """Save the run as started, and build the result that tells the conversation which workers to start."""
    context = initial_context.gather(session)
    continues = bool(unfinished and (not request.asks_for_rerun or unfinished.mode == run.mode == "full"))
    changes = context.state | {
        "research_options": options,
        "research_run": run.as_state(),
        "status": "running",
    }
    if not continues:
        changes |= _back_up_last_version(session) | NOT_APPROVED
        changes |= {"research_started_at": clock.now(), "research_complete": False}
        changes |= NOT_REVIEWED
    session = session.update(**changes)
    written = [area for area in run.areas if _is_written(session, run, area) and not request.asks_for_rerun]
    warnings = context.warnings
    if (request.scope or request.incremental) and not run.is_partial:
        warnings.append(f"There is no {DOCUMENT} to update yet, so every area is researched.")
    if not context.files and not session.is_zero_base:
        warnings.append(
            "No file ranks for this task. For a project that is yet to be written, pass --zero-base."
        )
    if session.is_zero_base and options.get("project_type_guessed"):
        warnings.append(
            f"No source was found in {session.source_root()}, so this is researched as a new project."
        )
    announcement = labels(session.language)[
        "code_announce_partial" if run.is_partial else "code_announce_full"
    ]
    offers_earlier = not (unfinished or request.asks_for_rerun or request.baseline)
    result = gate.result_header(session, "research") | {
        "announcement": announcement.format(", ".join(run.redo)),
        "mode": run.mode,
        "team_mode": "team" if session.is_team else "solo",
        "project_type": "zero-base" if session.is_zero_base else "existing",
        "topology": context.state.get("topology"),
        "survey": context.survey,
        "files": list(context.files),
        "libraries": context.libraries,
        "harnessability": context.harnessability.lines,
        "insights": context.insights.lines,
        "cross_project_memory": context.brief.provenance,
        "warnings": warnings,
        "earlier": earlier.suggest(session) if offers_earlier else [],
        "redo": run.redo if run.is_partial else [],
        "reasons": run.reasons,
        "kept": [session.relative_path(session.work_dir / run.output(area)) for area in written],
        "workers": [briefing.agent_call(session, run, area) for area in run.areas if area not in written],
        "next": "Start every worker in one message. When all have returned, call code_finish.",
    }
    return StartResult(result, Briefing(session, run, context))


def _is_written(session: CodeSession, run: ResearchRun, area: str) -> bool:
    """Tell whether the worker of this area has already written its file in this run."""
    if run.output(area) == DOCUMENT:
        return session.fingerprint() not in (None, run.base)
    return bool((session.read_bytes(run.output(area)) or b"").strip())


def _back_up_last_version(session: CodeSession) -> StateChanges:
    """Back up the document, and move its parts aside so that they can't pass for this run's."""
    raw = session.read_bytes(DOCUMENT)
    if raw is None:
        return {}
    number = session.next_version_number()
    text = files.decode(raw, session.relative_path(session.document))
    baseline = (
        storage.load_or_rebuild_baseline(session, ResearchDocument.parse(text))
        if storage.was_completed(session)
        else None
    )
    with store.transaction(session.work_dir) as save:
        save.write(f"research.v{number}.md", raw if redact(text) == text else redact(text))
        if baseline:
            save.write(citation_baseline.NAME, baseline.dump())
        for name in runs.PARTS:
            if (part := session.read_bytes(name)) is not None:
                save.write(name.replace("research-", f"research.v{number}-"), part)
                save.delete(name)
    return {"iteration_count": number}


def _nothing_to_redo(session: CodeSession) -> Json:
    return {
        "announcement": labels(session.language)["code_announce_nothing"],
        "mode": "incremental",
        "redo": [],
        "workers": [],
        "next": "Every finding holds and there are no new files. Call code_finish.",
    }
