"""pathfinder distill"""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from pathfinder.cli import output
from pathfinder.core.strings import clip, counted

if TYPE_CHECKING:
    from pathfinder.memory.api import Scan

_MAX_ROWS_PER_SIGNAL = 8


@click.command()
@click.option("--scan", "scanning", is_flag=True, help="Show the candidates and write nothing. The default.")
@click.option("--apply", "applying", is_flag=True, help="Write a factual draft for each new cluster.")
@click.option(
    "--rebuild", is_flag=True, help="Apply, then archive, merge, supersede and renumber the lessons."
)
@click.option("--undo", is_flag=True, help="Put back what the last rebuild changed.")
@click.option(
    "--type", "kind", type=click.Choice(["gotchas", "learned", "both"]), default="both", help="Which lessons."
)
@click.option("--since", metavar="DATE", help="Only observations from this date on, such as 2026-04-01.")
@click.option(
    "--min-cluster",
    type=click.IntRange(min=1),
    default=2,
    show_default=True,
    help="The fewest occurrences that make a cluster. Retries in a row count once.",
)
@output.json_option
def command(
    scanning: bool,
    applying: bool,
    rebuild: bool,
    undo: bool,
    kind: str,
    since: str | None,
    min_cluster: int,
    as_json: bool,
) -> None:
    """Group captured tool calls into candidate lessons.

    With no model to word them, --apply writes drafts, which are never recalled. /memory-distill in Claude
    Code takes the same flags and writes finished lessons.
    """
    from pathfinder.memory import api as memory

    if [scanning, applying or rebuild, undo].count(True) > 1:
        raise click.UsageError("Choose one of --scan, --apply or --rebuild, and --undo.")
    if undo:
        return _undo(as_json)
    scanned = memory.scan(output.project_root(), memory.Selection(kind, since, min_cluster))
    problems = list(scanned.logs.problems)
    if not rebuild:  # a rebuild refuses, and names them itself
        problems += scanned.lesson_store.unreadable
    for problem in problems:
        output.note(problem)
    data: dict[str, object] = {
        "totals": memory.scan_totals(scanned),
        "skipped": scanned.logs.skipped,
        "problems": problems,
    }
    if not applying and not rebuild:
        return output.emit(
            as_json, {**data, "clusters": memory.describe_clusters(scanned)}, lambda: _show(scanned)
        )

    result = memory.apply_decisions(scanned, memory.Decisions(), rebuilding=rebuild, drafts=True)
    promotions = result.promotion_candidates
    lines = [
        memory.describe_result(result, rebuilding=rebuild),
        f"Promotion candidates (reported, never applied): {len(promotions) or 'none'}",
        *(f"  {lesson['path']} → {lesson['to']}" for lesson in promotions),
    ]
    if result.written:
        lines.append("Drafts are not recalled. Run /memory-distill --apply, or `pathfinder lessons accept`.")
    if rebuild and result.changed:
        lines.append("`pathfinder distill --undo` takes this rebuild back.")
    clusters = memory.describe_clusters(memory.after_saving(scanned))
    return output.emit(as_json, {**data, **asdict(result), "clusters": clusters}, "\n".join(lines))


def _undo(as_json: bool) -> None:
    from pathfinder.memory import api as memory

    root = output.project_root()
    paths = memory.undo_rebuild(root)
    lines = [
        f"  {path}" if (root / path).exists() else f"  {path} (removed)"
        for path in paths
        if "/.archive/" not in path
    ]
    opening = f"Put back {counted(len(lines), 'file')}. Undoing again reverses this."
    output.emit(as_json, {"restored": paths}, "\n".join([opening, *lines]))


def _show(scanned: Scan) -> None:
    """Print a scan's totals and its most promising new clusters."""
    from collections import Counter

    from pathfinder.memory import api as memory

    output.say(memory.scan_preview(scanned))
    if not scanned.logs.observations:
        output.say("There are no observations to distil. `pathfinder backfill` reads past conversations.")
        return
    new = [candidate.cluster for candidate in memory.open_candidates(scanned) if candidate.lesson is None]
    shown = []
    counts: Counter[str] = Counter()
    for cluster in new:
        counts[cluster.signal] += 1
        if counts[cluster.signal] <= _MAX_ROWS_PER_SIGNAL:
            shown.append(cluster)
    if shown:
        rows = [
            (cluster.signal, cluster.count, clip(cluster.name, 90), clip("".join(cluster.fixes[:1]), 60))
            for cluster in shown
        ]
        output.table(("Signal", "Times", "Candidate", "Fix seen"), rows)
    if len(new) > len(shown):
        output.say(f"and {len(new) - len(shown):,} more (--json lists them all)")
    output.say("\n/memory-distill --apply    writes lessons (here, --apply writes drafts)")
    output.say("/memory-distill --rebuild  rebuilds the existing ones too")
