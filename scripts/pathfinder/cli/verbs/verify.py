"""`pathfinder verify`: check a document against its own sources."""

import os
import shlex
from pathlib import Path
from typing import Any

import click

from pathfinder.cli import output, sessions
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, counted, one_line
from pathfinder.research import api as research
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json

_SHOWN = 20
_NOT_JUDGED = {"unchecked": "not judged"}
_SUFFIXES = {".html": "report_html", ".md": "report", ".json": "report_json"}


@click.command()
@click.argument("document", type=click.Path(path_type=str))
@click.option(
    "--sources",
    multiple=True,
    metavar="PATH",
    help="A file, folder or URL to check uncited statements against. Cited files must be in one. Repeatable.",
)
@click.option("--list", "only_list", is_flag=True, help="Only show what each statement cites. Fetch nothing.")
@click.option("--no-model", is_flag=True, help="Find what code can, and judge nothing.")
@click.option("--model", metavar="NAME", help="The model for each step.")
@click.option("--parallel", type=click.IntRange(1, 16), help="Workers at once (default 3).")
@click.option(
    "--max-cost",
    type=click.FloatRange(0, min_open=True),
    metavar="USD",
    help="Pause once this run has cost so much.",
)
@click.option("--refetch", is_flag=True, help="Fetch the pages again that an earlier run stored.")
@click.option("--strict", is_flag=True, help="Also exit 1 if any statement could not be checked.")
@click.option(
    "--output", "-o", "target", type=click.Path(path_type=Path), help="Also write a .html, .md or .json here."
)
@click.option("--open", "launch", is_flag=True, help="Open the page afterwards.")
@click.option("--research", "follow_up", is_flag=True, help="Begin a research on the statements that fail.")
@output.json_option
def command(document: str, only_list: bool, as_json: bool, **flags: Any) -> int:
    """Check each statement of DOCUMENT against the sources that it cites. The file is never changed.

    Run it again to resume, or to check what an edit has changed. Exits 1 when a statement or a link fails,
    or when the judging is cut short. Having no model is no failure, unless you pass --strict.
    """
    project = output.project_root()
    opened = research.open_document(project, *sessions.from_here((document,)))
    sources = sessions.from_here(flags["sources"])
    if only_list or not (sources or opened.cited.addresses):
        listed = research.list_citations(opened)
        output.emit(as_json, listed, lambda: _print_citations(listed) if only_list else None)
        for notice in listed["notices"]:
            output.note(notice)
        return 0 if only_list else 1
    _check_target(flags["target"], project / opened.address)
    session = research.find_or_begin(opened, sources, flags["parallel"])
    is_whole = _run(session, opened, flags)
    result = research.full_result(research.write_reports(session))
    if flags["target"]:
        report = project / result[_SUFFIXES[flags["target"].suffix.lower()]]
        files.replace(flags["target"].absolute(), report.read_bytes())
    if flags["follow_up"] and result["failed_statements"]:
        begun, result["research_left_out"] = research.research_failures(session)
        result["research"] = begun.id
    output.emit(as_json, result, lambda: _print_result(result, _again(document, flags["sources"]), is_whole))
    if flags["launch"]:
        click.launch(str(project / result["report_html"]))
    has_failed = result["failed_statements"] or result["failed_sources"]
    return 1 if has_failed or not is_whole or (flags["strict"] and _count_gaps(result)) else 0


def _count_gaps(result: Json) -> int:
    """Count the statements that no model has judged."""
    return sum(result["counts"].get(verdict, 0) for verdict in ("uncited", "unreadable", "unchecked"))


def _check_target(target: Path | None, document: Path) -> None:
    if target is None:
        return
    if target.suffix.lower() not in _SUFFIXES or not target.absolute().parent.is_dir():
        raise Refusal(f"--output {target}: name a .html, .md or .json file in a folder that exists.")
    if target.exists() and os.path.samefile(target, document):
        raise Refusal(f"--output {target} is the document itself, which is never changed. Name another file.")


def _run(session: Session, opened: "research.OpenedDocument", flags: dict[str, Any]) -> bool:
    from pathfinder.claude_code.runner import verification
    from pathfinder.claude_code.runner.loop import RunLimits
    from pathfinder.claude_code.runner.workflow import RunListener, RunSettings

    settings = RunSettings(RunLimits(dollars=flags["max_cost"]), flags["model"], flags["no_model"])
    listener = RunListener(output.note, output.note, output.progress)
    return verification.check_document(session, opened, settings, listener, flags["refetch"])


def _again(document: str, sources: tuple[str, ...]) -> str:
    named = [word for source in sources for word in ("--sources", source)]
    return shlex.join(["pathfinder", "verify", document, *named])


def _print_citations(listed: Json) -> None:
    cited = [statement for statement in listed["statements"] if statement["sources"]]
    for statement in cited:
        output.say(_words(statement))
        for address in statement["sources"]:
            output.say(f"    {one_line(address)}")
    total = counted(len(listed["statements"]), "statement")
    output.say(f"{len(cited):,} of {total} cite {counted(len(listed['sources']), 'source')}.", bold=True)


def _words(statement: Json) -> str:
    setting = ", ".join(filter(None, [statement["row"], statement["column"]]))
    return one_line(f"({clip(setting, 80)}) {statement['text']}" if setting else statement["text"])


def _print_result(result: Json, again: str, is_whole: bool) -> None:
    failed = [statement for statement in result["statements"] if statement["failed"]]
    for statement in failed[:_SHOWN]:
        verdict = "false quotation" if statement["false_quotations"] else statement["verdict"]
        output.say(f"\n{verdict}: {clip(_words(statement), 300)}", colour="red")
        output.say(f"    {clip(statement['reason'], 400)}")
    bad = [source for source in result["sources"] if source["state"] != "read" or source["problems"]]
    bad.sort(key=lambda source: source["state"] == "unreadable" and not source["problems"])
    for source in bad[:_SHOWN]:
        problems = [problem["text"] for problem in source["problems"]]
        fault = "bad reference" if problems else source["state"]
        output.say(f"\n{fault}: {one_line(source['address'])}", colour="yellow")
        output.say(f"    {clip(one_line(' '.join(problems) or source['reason']), 300)}")
    if hidden := len(failed[_SHOWN:]) + len(bad[_SHOWN:]):
        output.say(f"\n...and {hidden:,} more in the report.")
    output.say()
    for notice in result["notices"]:
        output.say(notice)
    for title, counts in (("Statements", result["counts"]), ("Sources", result["source_counts"])):
        parts = [f"{count:,} {_NOT_JUDGED.get(name, name)}" for name, count in counts.items()]
        output.say(f"{title}: {', '.join(parts).replace('no_claim', 'stating no fact') or 'none cited'}.")
    failures = f"{counted(len(failed), 'statement')} and {counted(result['failed_sources'], 'source')} failed"
    if gaps := _count_gaps(result):
        failures += f". Not judged: {gaps:,} of {counted(len(result['statements']), 'statement')}"
    output.say(f"{failures}. Cost: ${result['cost']:.2f}", bold=True)
    output.say(f"Report: {result['report_html']}\n        {result['report']}")
    if not is_whole:
        output.say(f"Paused: {result['stop_reason']}\nTo go on: {again}")
    elif result["status"] != "completed":
        output.say(f"To have a model judge the statements: {again}")
    if "research" in result:
        if result["research_left_out"]:
            output.say(f"The research leaves out the {result['research_left_out']} mildest failures.")
        output.say(
            f"To run the research: /dr in Claude Code, or pathfinder run --resume {result['research']}"
        )
    elif failed:
        output.say(f"To research what failed: {again} --research")
