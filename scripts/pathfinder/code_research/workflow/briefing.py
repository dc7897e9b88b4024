"""Hand a run to its workers: the file that they all read first, and the Agent call for each."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pathfinder import store
from pathfinder.code_research import permits
from pathfinder.code_research.document import sections
from pathfinder.code_research.session import DOCUMENT, CodeSession
from pathfinder.code_research.workflow import runs
from pathfinder.code_research.workflow.initial_context import InitialContext
from pathfinder.code_research.workflow.runs import ResearchRun
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip, one_line
from pathfinder.store import Json

CONTEXT = "research-context.md"
_MODELS = ("sonnet", "opus", "haiku")


@dataclass(frozen=True)
class Briefing:
    """What the workers of a run are told in research-context.md."""

    session: CodeSession
    run: ResearchRun
    context: InitialContext

    def publish(self, remembered: Sequence[str] = ()) -> None:
        """Write the context file, with the `remembered` lessons, and let the workers write their files."""
        session, run = self.session, self.run
        text = store.render(
            "code_research/context.md.j2",
            session=session,
            root=session.relative_path(session.source_root()),
            run=run,
            context=self.context,
            remembered=remembered,
            assignments=[self._assignment(area) for area in run.areas],
        )
        with store.transaction(session.work_dir) as save:
            save.write(CONTEXT, redact(text))
        permits.allow_only(session.work_dir, [DOCUMENT, *run.parts])

    def _assignment(self, area: str) -> Json:
        owners = self.run.areas[area]
        shared = [] if self.run.is_partial else [*sections.OPENING, "files"]
        keys = [key for key in sections.ORDER if key in (*shared, *owners)]
        keys += [key for key in owners if key not in keys and not runs.is_finding(key)]
        return {
            "area": area,
            "output": self.run.output(area),
            "titles": [self._title(key) for key in keys],
            "findings": list(filter(runs.is_finding, owners)),
        }

    def _title(self, key: str) -> str:
        return sections.title(key, zero_base=self.session.is_zero_base, language=self.session.language)


def agent_call(session: CodeSession, run: ResearchRun, area: str) -> Json:
    """Build the arguments of one worker's Agent call, with its `area` and its `output` file."""
    commit = session.last_commit
    output = session.work_dir / run.output(area)
    fields = {
        "area": area,
        "work_dir": session.work_dir,
        "output": output,
        "context": session.work_dir / CONTEXT,
        "session": session.id,
        "source": session.source_root(),
        "re_run_area": run.redo[0] if run.mode == "scope" else "null",
        "incremental_since": commit if run.mode == "incremental" and commit else "null",
        # Last and quoted, so that a semicolon in it can't pass for another field.
        "task": json.dumps(clip(one_line(redact(session.task)), 300), ensure_ascii=False),
    }
    call = {
        "subagent_type": f"pathfinder:research-{'zerobase' if session.is_zero_base else 'codebase'}-worker",
        "model": _model(session),
        "description": f"Research: {area}",
        "prompt": "; ".join(f"{key}={value}" for key, value in fields.items()),
    }
    return {
        "area": area,
        "output": session.relative_path(output),
        "agent": {key: value for key, value in call.items() if value},
    }


def _model(session: CodeSession) -> str | None:
    """Choose the workers' model. None leaves them on the conversation's own."""
    named = str(session.option("model") or session.mapping("model_routing").get("research")).lower()
    if named in ("main", "inherit"):
        return None
    return next((model for model in _MODELS if model in named), _MODELS[0])
