"""How verbs talk: results on stdout, progress on stderr, colour only on a terminal, text always as text."""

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
    return Path(project.root())


def emit(as_json: bool, data: Mapping[str, object], show: Callable[[], object] | str) -> None:
    """Print `data` for a program, or else `show` (text, or a function that prints) for a person."""
    if as_json:
        print(json.dumps(data, ensure_ascii=False))
    elif isinstance(show, str):
        say(show)
    else:
        show()


def say(text: str = "", *, colour: str | None = None, bold: bool = False) -> None:
    text = printable(text)
    if (colour or bold) and not os.environ.get("NO_COLOR"):
        text = click.style(text, fg=colour, bold=bold)
    click.echo(text)


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned on a terminal; tab-separated and uncut when piped."""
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
    """Gives `advance(done, total)`. A terminal sees one changing line; a log, a line every quarter."""
    live = sys.stderr.isatty()
    shown = -1

    def advance(done: int, total: int) -> None:
        nonlocal shown
        share = done * (100 if live else 4) // max(total, 1)
        if share != shown:
            shown = share
            line = f"{label}: {done:,} of {total:,}"
            click.echo(f"\r{line}" if live else line, err=True, nl=not live)

    try:
        yield advance
    finally:
        if live and shown >= 0:
            click.echo(err=True)


def confirm(question: str, yes: bool) -> None:
    """Go on only if `--yes` was given or the user agrees."""
    if yes:
        return
    click.echo(printable(f"{question} [y/N] "), err=True, nl=False)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Refusal("Nothing was changed. Answer y, or pass --yes, to go ahead.")
