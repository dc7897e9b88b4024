"""pathfinder distill"""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from pathfinder.cli import output
from pathfinder.core.strings import clip, counted

if TYPE_CHECKING:
    from pathfinder.memory.distillation.scan import Scan

_SHOWN_A_SIGNAL = 8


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
    from pathfinder.memory.distillation import scan

    if scanning + (applying or rebuild) + undo > 1:
        raise click.UsageError("Choose one of --scan, --apply or --rebuild, and --undo.")
    if undo:
        return _undo(as_json)
    found = scan.scan(output.project_root(), scan.Selection(kind, since, min_cluster))
    problems = [*found.logs.problems, *([] if rebuild else found.lesson_store.unreadable)]
    for problem in problems:
        output.note(problem)
    data: dict[str, object] = {
        "totals": scan.totals(found),
        "skipped": found.logs.skipped,
        "problems": problems,
    }
    if not applying and not rebuild:
        return output.emit(as_json, {**data, "clusters": _clusters(found)}, lambda: _show(found))

    from pathfinder.memory.distillation import apply
    from pathfinder.memory.distillation.decisions import Decisions

    outcome = apply.apply(found, Decisions(), rebuilding=rebuild, drafts=True)
    promotions = outcome.promotion_candidates
    lines = [
        apply.report(outcome, rebuilding=rebuild),
        f"Promotion candidates (reported, never applied): {len(promotions) or 'none'}",
        *(f"  {one['path']} → {one['to']}" for one in promotions),
    ]
    if outcome.written:
        lines.append("Drafts are not recalled. Run /memory-distill --apply, or `pathfinder lessons accept`.")
    if rebuild and outcome.changed:
        lines.append("`pathfinder distill --undo` takes this rebuild back.")
    clusters = _clusters(scan.after_saving(found))
    return output.emit(as_json, {**data, **asdict(outcome), "clusters": clusters}, "\n".join(lines))


def _undo(as_json: bool) -> None:
    from pathfinder.memory.lessons import saving

    root = output.project_root()
    paths = saving.undo_rebuild(root)
    lines = [
        f"  {path}" if (root / path).exists() else f"  {path} (removed)"
        for path in paths
        if "/.archive/" not in path
    ]
    opening = f"Put back {counted(len(lines), 'file')}. Undoing again reverses this."
    output.emit(as_json, {"restored": paths}, "\n".join([opening, *lines]))


def _clusters(found: Scan) -> list[dict[str, object]]:
    from pathfinder.memory.distillation import ownership, scan

    owners = ownership.owners(found.lesson_store.lessons, found.clusters)
    return [
        {
            **scan.describe(cluster, owners.get(cluster.id)),
            "observations": [one.id for one in cluster.observations],
        }
        for cluster in found.clusters
    ]


def _show(found: Scan) -> None:
    from collections import Counter

    from pathfinder.memory.distillation import ownership, scan

    output.say(scan.preview(found))
    if not found.logs.observations:
        output.say("There are no observations to distil. `pathfinder backfill` reads past conversations.")
        return
    owners = ownership.owners(found.lesson_store.lessons, found.clusters)
    new = [cluster for cluster in found.clusters if cluster.id not in owners]
    shown = []
    met: Counter[str] = Counter()
    for cluster in scan.sort_by_priority(new):
        met[cluster.signal] += 1
        if met[cluster.signal] <= _SHOWN_A_SIGNAL:
            shown.append(cluster)
    if shown:
        rows = [
            (one.signal, one.count, clip(one.name, 90), clip("".join(one.fixes[:1]), 60)) for one in shown
        ]
        output.table(("Signal", "Times", "Candidate", "Fix seen"), rows)
    if len(new) > len(shown):
        output.say(f"and {len(new) - len(shown):,} more (--json lists them all)")
    output.say("\n/memory-distill --apply    writes lessons (here, --apply writes drafts)")
    output.say("/memory-distill --rebuild  rebuilds the existing ones too")
