"""Reviews by other vendors' models, through their own command lines.

A state file can only say that such a review is wanted. The programs and their arguments are fixed here, the
host asks the user before each call, and nothing of the project is their working folder or their program.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pathfinder import store
from pathfinder.code_research.session import DOCUMENT, CodeSession
from pathfinder.core import files, process
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip, one_line, printable
from pathfinder.store import Json

SECONDS = 120
_LONGEST_OUTPUT = 100_000
_ARGUMENTS = {
    "codex": ("exec", "--sandbox", "read-only", "--skip-git-repo-check", "-"),
    # Gemini exits in a folder that it was not told to trust. This one is empty and our own.
    "gemini": ("--skip-trust", "-p", "Review the document on standard input as it asks."),
}


def are_wanted(session: CodeSession) -> bool:
    """Tell whether the user or the session asks for reviews by other vendors' models."""
    wanted = session.option("cross_model")
    if wanted is None:
        wanted = session.mapping("cross_model_enabled") or session.meta.get("cross_model_enabled")
    answers = wanted.values() if isinstance(wanted, dict) else [wanted]
    return any(str(answer).lower() in ("true", "yes") for answer in answers)


def installed(project: Path) -> dict[str, str]:
    """Return the path of each reviewing program that is installed outside the project.

    PATH often holds `.` or node_modules/.bin, where a cloned repository could put a program of its own.
    """
    paths = {name: shutil.which(name, path=_search_path(project)) for name in _ARGUMENTS}
    return {name: path for name, path in paths.items() if path and not files.is_inside(project, path)}


def review(session: CodeSession, programs: Sequence[str], checklist: Sequence[str]) -> list[Json]:
    """Run the programs side by side on the document, and return each one's `answer` or why it `failed`."""
    # Gemini reads the file named after an @ sign, and the document may quote anything.
    document = redact(session.read_text(DOCUMENT) or "").replace("@", "＠")
    prompt = store.render("code_research/peer.md.j2", checklist=checklist, document=document)
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda name: {"reviewer": name} | _ask(session.project, name, prompt), programs))


def _search_path(project: Path) -> str:
    folders = os.environ.get("PATH", os.defpath).split(os.pathsep)
    return os.pathsep.join(
        folder for folder in folders if os.path.isabs(folder) and not files.is_inside(project, folder)
    )


def _ask(project: Path, name: str, prompt: str) -> Json:
    program = installed(project).get(name)
    if program is None:
        return {"failed": f"{name} is not installed"}
    # In an empty folder, so that the project's own settings for these programs are never loaded.
    with tempfile.TemporaryDirectory() as empty:
        result = process.run(
            [program, *_ARGUMENTS[name]],
            timeout=SECONDS,
            cwd=empty,
            env=os.environ | {"PATH": _search_path(project), "PWD": empty},
            stdin=prompt.encode(),
        )
    if result.start_error:
        return {"failed": f"{name} could not be started: {result.start_error}"}
    if result.timed_out:
        return {"failed": f"no answer within {SECONDS} s"}
    answer = result.output[:_LONGEST_OUTPUT]
    if result.code or not answer.strip():
        reason = one_line(redact(result.error_output[:_LONGEST_OUTPUT]))[-300:]
        return {"failed": f"exit {result.code}: {reason or 'no answer'}"}
    return {"answer": clip(printable(redact(answer)), 12_000)}
