"""pathfinder distill"""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from pathfinder.cli import output
from pathfinder.core.strings import clip, counted

if TYPE_CHECKING:
    from pathfinder.memory.api import Scan
    from pathfinder.store import Json

_MAX_ROWS_PER_SIGNAL = 8
_MAX_INSTRUCTIONS = 15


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
@click.option("--all", "with_routine", is_flag=True, help="Also list the clusters that look routine.")
@output.json_option
def command(
    scanning: bool,
    applying: bool,
    rebuild: bool,
    undo: bool,
    kind: str,
    since: str | None,
    min_cluster: int,
    with_routine: bool,
    as_json: bool,
) -> None:
    """Offer your repeated instructions, and groups of captured tool calls, as lessons.

    With no model to word them, --apply writes drafts, which are never recalled and never quote you.
    /memory-distill in Claude Code takes the same flags and writes finished lessons.
    """
    from pathfinder.memory import api as memory

    if [scanning, applying or rebuild, undo].count(True) > 1:
        raise click.UsageError("Choose one of --scan, --apply or --rebuild, and --undo.")
    if undo:
        return _undo(as_json)
    scanned = memory.scan(output.project_root(), memory.Selection(kind, since, min_cluster))
    problems = [*scanned.logs.problems, *scanned.said.problems]
    if not rebuild:  # a rebuild refuses, and names them itself
        problems += scanned.lesson_store.unreadable
    for problem in problems:
        output.note(problem)
    offered = memory.open_instructions(scanned)
    instructions = offered.instructions
    if offered.left_out:
        output.note(f"Left out: {counted(offered.left_out, 'instruction')} below the best. Try --since.")
    data: dict[str, object] = {
        "instructions": instructions,
        "instructions_left_out": offered.left_out,
        "transcripts": {"read": scanned.said.read, "gone": scanned.said.gone},
        "totals": memory.scan_totals(scanned),
        "skipped": scanned.logs.skipped,
        "problems": problems,
    }
    if not applying and not rebuild:
        return output.emit(
            as_json,
            {**data, "clusters": memory.describe_clusters(scanned)},
            lambda: _show(scanned, instructions, with_routine),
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


def _show_instructions(instructions: list[Json], limit: int) -> None:
    """Print the first of the user's instructions that have no lesson."""
    rows = [
        (one["times"], one["sessions"], one.get("related_in_all", 0), one["text"])
        for one in instructions[:limit]
    ]
    output.table(("Times", "Conversations", "Related", "You said"), rows)
    if len(instructions) > limit:
        output.say(f"and {len(instructions) - limit:,} more (--all lists them)")
    output.say('`pathfinder remember "RULE"` keeps one.\n')


def _show(scanned: Scan, instructions: list[Json], with_routine: bool) -> None:
    """Print a scan's totals, the user's instructions and the most promising new clusters."""
    from collections import Counter

    from pathfinder.memory import api as memory

    output.say(memory.scan_preview(scanned))
    if instructions:
        _show_instructions(instructions, len(instructions) if with_routine else _MAX_INSTRUCTIONS)
    elif scanned.logs.observations and not scanned.said.read:
        output.say("No transcript was read for your instructions. `pathfinder backfill` finds past ones.")
    if not scanned.logs.observations:
        output.say("There are no observations to distil. `pathfinder backfill` reads past conversations.")
        return
    candidates = memory.open_candidates(scanned, with_routine=with_routine)
    new = [candidate.cluster for candidate in candidates if candidate.lesson is None]
    shown = []
    counts: Counter[str] = Counter()
    for cluster in new:
        counts[cluster.signal] += 1
        if with_routine or counts[cluster.signal] <= _MAX_ROWS_PER_SIGNAL:
            shown.append(cluster)
    if shown:
        rows = [
            (cluster.signal, cluster.count, clip(cluster.name, 90), clip("".join(cluster.fixes[:1]), 60))
            for cluster in shown
        ]
        output.table(("Signal", "Times", "Candidate", "Fix seen"), rows)
    if len(new) > len(shown):
        output.say(f"and {len(new) - len(shown):,} more (--all lists them)")
    if not with_routine and (routine := memory.count_routine(scanned)):
        kinds = ", ".join(f"{count} {signal}" for signal, count in routine.items())
        output.say(
            f"Left out as routine: {counted(sum(routine.values()), 'cluster')} ({kinds}). --all lists them."
        )
    output.say("\n/memory-distill --apply    writes lessons (here, --apply writes drafts)")
    output.say("/memory-distill --rebuild  rebuilds the existing ones too")
