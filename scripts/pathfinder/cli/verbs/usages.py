"""`pathfinder usages`."""

import click

from pathfinder.cli import output
from pathfinder.codebase.usages.models import Reference, Usages
from pathfinder.codebase.usages.search import find_usages
from pathfinder.core.strings import counted

_LIMIT = 60
_JSON_LIMIT = 1000
_FILES_SHOWN = 10


@click.command()
@click.argument("name")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    help=f"List at most this many references: {_LIMIT} by default, or {_JSON_LIMIT:,} with --json.",
)
@output.json_option
def command(name: str, limit: int | None, as_json: bool) -> None:
    """Show where a name is defined and used, and which tests use it.

    NAME is a name such as total, Cart.total or shop/cart.py:total. Comments, strings and local variables are
    left out, and imports are followed through re-exports and renamings.
    """
    with output.progress("Reading files") as advance:
        usages = find_usages(output.project_root(), name, advance)
    output.emit(as_json, usages.as_json(limit or _JSON_LIMIT), lambda: _show(usages, limit or _LIMIT))


def _show(usages: Usages, limit: int) -> None:
    _show_definitions(usages, limit)
    shown = usages.first_references(limit)
    _show_references("Used in", [each for each in shown if not each.test and not each.generated])
    _show_references("Tests", [each for each in shown if each.test])
    _show_references("Generated or vendored", [each for each in shown if each.generated])
    references = usages.references
    files = counted(len({each.path for each in references}), "file")
    in_tests = sum(each.test for each in references)
    output.say(f"\n{counted(len(references), 'reference')} in {files}, {in_tests:,} of them in tests.")
    if len(shown) < len(references):
        output.say(f"{len(references) - len(shown):,} are not listed. Qualify the name, or raise --limit.")
    if not all(each.certain for each in shown):
        output.say("A ? marks a line where only the name matches, so it may mean something else.")
    if usages.aliases:
        output.say(f"Also imported as: {', '.join(usages.aliases)}.")
    if usages.not_checked:
        output.say(f"Not checked: {', '.join(usages.not_checked)}.")
    _show_list("The word also stands in text that is not parsed", _unparsed_places(usages), limit)
    skipped = [f"{path}: {reason}" for path, reason in usages.skipped.items()]
    _show_list("Not fully read", skipped, _FILES_SHOWN)


def _unparsed_places(usages: Usages) -> list[str]:
    """List the unparsed lines, and then the files whose lines are not known, such as a Vue component."""
    with_lines = {each.path for each in usages.unparsed_lines}
    places = [f"{each.path}:{each.line}  {each.text}" for each in usages.unparsed_lines]
    return places + [path for path in usages.unparsed_mentions if path not in with_lines]


def _show_definitions(usages: Usages, limit: int) -> None:
    if not usages.definitions:
        output.say(f"No definition of {usages.name} was found in the code that is parsed.")
        return
    output.say("Defined in", bold=True)
    for each in usages.definitions[:limit]:
        output.say(f"  {each.path}:{each.line}  {each.kind} {each.name}")
    if len(usages.definitions) > limit:
        output.say(f"  and {len(usages.definitions) - limit:,} more")
    if usages.is_ambiguous:
        first = usages.definitions[0]
        output.say(
            f"The name is ambiguous. To pick one, ask for it as {first.path}:{first.name}", colour="yellow"
        )


def _show_references(heading: str, references: list[Reference]) -> None:
    if references:
        output.say(f"\n{heading}", bold=True)
    for each in references:
        mark = " " if each.certain else "?"
        output.say(f"{mark} {each.path}:{each.line}  {each.text}")


def _show_list(heading: str, lines: list[str], limit: int) -> None:
    if lines:
        output.say(f"\n{heading}", bold=True)
        output.say("\n".join(f"  {line}" for line in lines[:limit]))
    if len(lines) > limit:
        output.say(f"  and {len(lines) - limit:,} more")
