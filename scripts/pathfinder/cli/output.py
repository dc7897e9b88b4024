"""What verbs print: results on stdout, progress on stderr, colour only on a terminal, text always as text."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from pathfinder.core import project
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import one_line, printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


def project_root() -> Path:
    """Return the root of the project that the command was run in."""
    return Path(project.root())


def print_json(data: Mapping[str, object]) -> None:
    """Print one JSON object on one line of stdout."""
    print(json.dumps(data, ensure_ascii=False))


def emit(as_json: bool, data: Mapping[str, object], show: Callable[[], object] | str) -> None:
    """Print `data` for a program, or else `show` (text, or a function that prints) for a person."""
    if as_json:
        print_json(data)
    elif isinstance(show, str):
        say(show)
    else:
        show()


def say(text: str = "", *, colour: str | None = None, bold: bool = False) -> None:
    """Print a line of the result on stdout, without any control characters that it holds."""
    text = printable(text)
    if (colour or bold) and not os.environ.get("NO_COLOR"):
        text = click.style(text, fg=colour, bold=bold)
    click.echo(text)


def note(text: str) -> None:
    """Print a line of progress or a warning on stderr."""
    click.echo(printable(text), err=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows: aligned on a terminal, tab-separated and uncut when piped."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        click.echo("\n".join("\t".join(row) for row in [headings, *cells]))
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, header_style="" if os.environ.get("NO_COLOR") else "bold")
    for position, heading in enumerate(headings):
        # Ids and paths stay whole, so that they can be copied; prose wraps.
        grid.add_column(heading, overflow="fold", no_wrap=all(" " not in row[position] for row in cells))
    for row in cells:
        grid.add_row(*map(Text, row))
    Console().print(grid)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield `advance(done, total)`, which redraws one line on a terminal and logs each quarter elsewhere."""
    is_terminal = sys.stderr.isatty()
    shown = -1

    def advance(done: int, total: int) -> None:
        nonlocal shown
        share = done * (100 if is_terminal else 4) // max(total, 1)
        if share != shown:
            shown = share
            line = f"{label}: {done:,} of {total:,}"
            if is_terminal:
                click.echo(f"\r{line}", err=True, nl=False)
            else:
                click.echo(line, err=True)

    try:
        yield advance
    finally:
        if is_terminal and shown >= 0:
            click.echo(err=True)


def confirm(question: str, yes: bool) -> None:
    """Ask the question, and refuse unless the user agrees or `--yes` was given."""
    if yes:
        return
    click.echo(printable(f"{question} [y/N] "), err=True, nl=False)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Refusal("Nothing was changed. Answer y, or pass --yes, to go ahead.")
