"""Reviews by other vendors' models, through their own command lines.

A state file can only say that such a review is wanted. The programs and their arguments are fixed here, the
host asks the user before each call, and nothing of the project is their working folder or their program.
"""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from pathfinder import store
from pathfinder.code_research.state import DOCUMENT, CodeSession
from pathfinder.core import files
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip, one_line, printable
from pathfinder.store import Json

SECONDS = 120
_ARGUMENTS = {
    "codex": ("exec", "--sandbox", "read-only", "--skip-git-repo-check", "-"),
    "gemini": ("-p", "Review the document on standard input as it asks."),
}


def are_wanted(session: CodeSession) -> bool:
    wanted = session.option("cross_model")
    if wanted is None:
        wanted = session.mapping("cross_model_enabled") or session.meta.get("cross_model_enabled")
    answers = wanted.values() if isinstance(wanted, dict) else [wanted]
    return any(str(answer).lower() in ("true", "yes") for answer in answers)


def installed(project: Path) -> dict[str, str]:
    """Each program's path. PATH often holds `.` or node_modules/.bin, so a clone's copy is passed over."""
    found = {name: shutil.which(name, path=_search_path(project)) for name in _ARGUMENTS}
    return {name: path for name, path in found.items() if path and not files.is_inside(project, path)}


def review(session: CodeSession, programs: Sequence[str], checklist: Sequence[str]) -> list[Json]:
    """Each program's `answer`, or why it `failed`. They run side by side."""
    # Gemini reads the file named after an @ sign, and the document may quote anything.
    document = redact(session.read_text(DOCUMENT) or "").replace("@", "＠")
    prompt = store.render("code_research/peer.md.j2", checklist=checklist, document=document)
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda name: {"reviewer": name} | _ask(session.project, name, prompt), programs))


def _search_path(project: Path) -> str:
    folders = os.environ.get("PATH", os.defpath).split(os.pathsep)
    return os.pathsep.join(
        each for each in folders if os.path.isabs(each) and not files.is_inside(project, each)
    )


def _ask(project: Path, name: str, prompt: str) -> Json:
    program = installed(project).get(name)
    if program is None:
        return {"failed": f"{name} is not installed"}
    # In an empty folder, so that the project's own settings for these programs are never loaded.
    with (
        tempfile.TemporaryDirectory() as empty,
        tempfile.TemporaryFile() as answer,
        tempfile.TemporaryFile() as errors,
    ):
        try:
            process = subprocess.Popen(
                [program, *_ARGUMENTS[name]],
                cwd=empty,
                env=os.environ | {"PATH": _search_path(project), "PWD": empty},
                stdin=subprocess.PIPE,
                stdout=answer,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            return {"failed": f"{name} could not be started: {error.strerror}"}
        try:
            process.communicate(prompt.encode(), timeout=SECONDS)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return {"failed": f"no answer within {SECONDS} s"}
        said, complaint = (
            os.pread(file.fileno(), 100_000, 0).decode(errors="replace") for file in (answer, errors)
        )
    if process.returncode or not said.strip():
        return {"failed": f"exit {process.returncode}: {one_line(redact(complaint))[-300:] or 'no answer'}"}
    return {"answer": clip(printable(redact(said)), 12_000)}
