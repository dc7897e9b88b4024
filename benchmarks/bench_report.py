"""The HTML report of a large session, and what looking for older research costs."""

import os
import shutil
import subprocess
from pathlib import Path

from benchmarks.measure import LAUNCHER, cpu_ms, data_folder, result, scratch, wall_ms
from pathfinder.compat.api import migrate
from pathfinder.research import lifecycle
from pathfinder.research.ledger import load
from pathfinder.research.report import formats
from pathfinder.sessions import catalog, index
from tests.rig.ledgers import large_session

CLAIMS, EVIDENCE_EACH, SESSIONS = 500, 4, 500


def large_report(project: Path) -> None:
    session = large_session(project, CLAIMS, EVIDENCE_EACH)
    answer = "\n\n".join(f"This paragraph rests on a claim [claim_{n}]." for n in range(1, 101))
    (session.folder / "answer.md").write_text(f"---\nformat: 1\niteration: 0\n---\n{answer}\n")
    name = f"{CLAIMS} claims, {CLAIMS * EVIDENCE_EACH:,} pieces of evidence"
    ledger = load.read_ledger(session)
    built = {kind: wall_ms(lambda kind=kind: formats.rendered(ledger, kind), 5) for kind in ("html", "md")}
    result(f"HTML of {name}, in process", f"{built['html']:.0f} ms (Markdown: {built['md']:.0f} ms)")

    command = [LAUNCHER, "report", "--format", "html"]
    subprocess.run([LAUNCHER, "--version"], check=True, capture_output=True)
    forget_records()
    first = cpu_ms(command, 1, cwd=project)
    again = cpu_ms(command, 5, cwd=project)
    status = cpu_ms([LAUNCHER, "status"], 5, cwd=project)
    result("`report --format html`, nothing cached, CPU", f"{first:.0f} ms", "under 2 s", first < 2000)
    result(
        "`report --format html`, again, CPU",
        f"{again:.0f} ms (`status`: {status:.0f} ms)",
        "under 2 s",
        again < 2000,
    )
    size = (session.folder / "report.html").stat().st_size / 1e6
    result("Size of that report", f"{size:.2f} MB", "under 5 MB", size < 5)


def forget_records() -> None:
    shutil.rmtree(Path(os.environ["PATHFINDER_CACHE"], "projects"))


def nothing_to_import(project: Path) -> None:
    first = lifecycle.begin(project, "Is there anything to import?", lifecycle.SessionOptions(), 5)
    for number in range(1, SESSIONS):
        shutil.copytree(first.folder, first.folder.with_name(f"{first.id}_{number}"))
    index.listing(project)
    looking, listing = wall_ms(lambda: migrate(project)), wall_ms(lambda: index.listing(project))
    result(
        f"Looking for older research among {SESSIONS} sessions",
        f"{looking:.1f} ms (listing them: {listing:.1f} ms)",
    )


def older_session(project: Path, data: Path) -> None:
    shutil.copytree(data / "prompt-only-session/.research", project / ".research", symlinks=True)
    took = wall_ms(lambda: migrate(project), 1)
    ledger = load.read_ledger(catalog.find(project, None))
    counts = (len(ledger.claims), len(ledger.evidence), len(ledger.agenda.pending))
    figure = "{} claims, {} pieces of evidence, {} pending".format(*counts) + f", in {took:.0f} ms"
    result("Importing a prompt-only session", figure, "10, 19 and 3", counts == (10, 19, 3))


def main() -> None:
    data = data_folder()
    for part in (large_report, nothing_to_import):
        with scratch() as project:
            part(project)
    if data and (data / "prompt-only-session").is_dir():
        with scratch() as project:
            older_session(project, data)
    else:
        result("Importing a prompt-only session", "skipped: it needs --data")


if __name__ == "__main__":
    main()
