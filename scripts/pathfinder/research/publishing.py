"""Writing the report on request. It needs no model, so it works at any moment."""

from pathlib import Path

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.research.ledger import book
from pathfinder.research.report import formats, view
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json


def publish(session: Session, kind: str, output: Path | None = None) -> Json:
    report = view.build(book.read(session))
    name, render = formats.FORMATS[kind]
    if output and output.is_dir():
        output /= name
    if output and not output.parent.is_dir():
        raise Refusal(f"There is no folder {output.parent}. Make it, or choose another.")
    path = output.absolute() if output else Path(files.inside(session.folder, name))
    files.replace(path, render(report))
    shown = path.relative_to(session.project) if path.is_relative_to(session.project) else path
    return {
        "session": session.id,
        "path": str(shown),
        **{key: report[key] for key in ("status", "answer", "checks")},
        "flags": [flag["text"] for flag in report["flags"]],
    }
