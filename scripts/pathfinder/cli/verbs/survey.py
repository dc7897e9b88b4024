"""`pathfinder survey`."""

import json
from pathlib import Path

import click

from pathfinder.cli import output
from pathfinder.codebase.survey import report
from pathfinder.core.errors import Refusal
from pathfinder.languages.manifests import Table

_VIOLATIONS_SHOWN = 20


@click.command()
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--audit/--skip-audit",
    help="Run each ecosystem's auditor. It contacts a registry and may run the project's build code.",
)
@click.option(
    "--fitness",
    "fitness_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help=f"Read the rules from this file, not from {report.FITNESS_FILE}.",
)
@click.option("--no-fitness", is_flag=True, help="Run no fitness rule.")
@click.option("--proposals", is_flag=True, help="Print only the proposed rules, as a fitness.json to keep.")
@click.option(
    "--save-baseline", is_flag=True, help="Save the current coverage for later surveys to compare with."
)
@click.option("--strict", is_flag=True, help="Exit 1 if a required rule or audit is unmet, for CI.")
@output.json_option
def command(
    folder: Path | None,
    audit: bool,
    fitness_file: Path | None,
    no_fitness: bool,
    proposals: bool,
    save_baseline: bool,
    strict: bool,
    as_json: bool,
) -> int:
    """Show what kind of project this is, how healthy, and how it is tested.

    Looks at FOLDER, or else the project. Changes nothing unless you pass --save-baseline.
    """
    root = folder.resolve() if folder else output.project_root()
    if save_baseline:
        output.note(f"Saved the baseline in {report.save_coverage_baseline(root)}.")
    with output.progress("Reading files") as advance:
        surveyed = report.survey(
            root, audit=audit, fitness_file=fitness_file, run_fitness=not no_fitness, progress=advance
        )
    if proposals and not surveyed["proposals"]:
        raise Refusal(
            f"Nothing to propose: rules are proposed for a project with code and no {report.FITNESS_FILE}."
        )
    if proposals:
        output.say(json.dumps({"version": 1, "rules": surveyed["proposals"]}, indent=2, ensure_ascii=False))
    else:
        output.emit(as_json, surveyed, lambda: _show(surveyed))
    return 1 if strict and report.has_unmet_requirements(surveyed) else 0


def _show(surveyed: Table) -> None:
    output.say("\n".join(report.summary(surveyed)))
    if len(surveyed["packages"]) > 1:
        output.say()
        rows = [
            (each["path"], each["topology"], "; ".join(each["evidence"])) for each in surveyed["packages"]
        ]
        output.table(["Package", "Topology", "Evidence"], rows)
    rules = surveyed["health"]["fitness"]
    problems = [(rule["id"], "", rule["note"]) for rule in rules["rules"] if "note" in rule]
    violations = sorted(rules["violations"], key=lambda violation: violation["severity"] != "required")
    problems += map(_row, violations[:_VIOLATIONS_SHOWN])
    if problems:
        output.say()
        output.table(["Rule", "Where", "Problem"], problems)
    if len(violations) > _VIOLATIONS_SHOWN:
        output.say("There are more; --json lists them.")


def _row(violation: Table) -> tuple[str, str, str]:
    where = violation["file"] + (f":{violation['line']}" if "line" in violation else "")
    if "lines" in violation:
        return violation["rule"], where, f"{violation['lines']} lines, over {violation['max']}"
    return violation["rule"], where, violation.get("message") or violation["match"]
