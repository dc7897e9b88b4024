"""`pathfinder quote`: check quotations against one source."""

import re
import sys
from pathlib import Path

import click

from pathfinder.cli import output
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.documents import decoding, reader
from pathfinder.documents.snapshot import Snapshot
from pathfinder.verify.quotations import quotes


@click.command("quote")
@click.argument("source")
@output.json_option
def command(source: str, as_json: bool) -> None:
    """Check whether quotations stand in SOURCE, a file or an http(s) address.

    Quotations come on stdin, one a line. Case, spacing and typography may differ, and "..." may stand
    for a gap; words, digits and signs may not. Nothing is stored. The exit code is 0 whenever the
    source could be read, whether or not they were found.
    """
    if sys.stdin.isatty():
        output.note("Type the quotations, one a line, then press Ctrl-D.")
    text = decoding.decode(sys.stdin.buffer.read())
    if text is None:
        raise Refusal("The quotations on stdin are not text. Give them as UTF-8, one a line.")
    lines = [line for line in text.split("\n") if line.strip()]
    if not lines:
        raise Refusal("There is no quotation on stdin. Give one a line: pathfinder quote SOURCE < quotes.txt")
    is_address = re.match(r"[a-z][a-z\d+.-]*://", source, re.I)
    snapshot = reader.read_url(source) if is_address else reader.read_file(Path(source), source)
    results = [_check(snapshot, line) for line in lines]
    output.emit(
        as_json, {"source": source, "title": snapshot.title, "quotes": results}, lambda: _show(results)
    )


def _check(snapshot: Snapshot, quote: str) -> dict[str, object]:
    if match := quotes.find(snapshot, quote):
        place = {"page": match.page, "line": match.line, "struck": match.struck}
        return {"quote": quote, "found": True, "text": match.text, "sentence": match.sentence, **place}
    passage = quotes.nearest(snapshot, quote)
    return {"quote": quote, "found": False, "nearest": passage.text if passage else None}


def _show(results: list[dict[str, object]]) -> None:
    for result in results:
        notes = [f"{unit} {result[unit]}" for unit in ("page", "line") if result.get(unit)]
        notes += ["struck out in the source"] if result.get("struck") else []
        verdict, colour = ("found    ", "green") if result["found"] else ("not found", "red")
        output.say(
            f"{verdict}  {one_line(str(result['quote']))}" + (f"  ({', '.join(notes)})" if notes else ""),
            colour=colour,
        )
        if result.get("nearest"):
            output.say(f"  nearest  {clip(one_line(str(result['nearest'])), 600)}")
    output.say(f"{sum(bool(result['found']) for result in results)} of {len(results)} found.")
