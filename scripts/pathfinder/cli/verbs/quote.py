"""`pathfinder quote`: check quotations against one source."""

import sys
from typing import TypedDict

import click

from pathfinder.cli import output
from pathfinder.core import project, settings
from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.documents import reader
from pathfinder.documents.head import statuses
from pathfinder.documents.snapshot import Snapshot
from pathfinder.text import decoding
from pathfinder.verify.quotations import quotes


class QuoteResult(TypedDict, total=False):
    """One entry of `--json`. `nearest` is given when the quotation is not found, and the rest when it is."""

    quote: str
    found: bool
    text: str
    sentence: str
    page: int | None
    line: int | None
    place: str
    columns: list[str]
    struck: bool
    nearest: str | None


@click.command("quote")
@click.argument("source")
@output.json_option
def command(source: str, as_json: bool) -> None:
    """Check whether quotations stand in SOURCE, a file or an http(s) address.

    Quotations come on stdin, one a line. Case, spacing and typography may differ, and "..." may stand
    for a gap; words, digits and signs may not. Nothing is stored. The exit code is 0 whenever the
    source could be read, whether or not they were found.
    """
    quotations = _read_quotations()
    snapshot = _open(source)
    results = [_check(snapshot, quotation) for quotation in quotations]
    data = {
        "source": source,
        "title": snapshot.title,
        "authors": list(snapshot.authors),
        "published": snapshot.published,
        "status": snapshot.status,
        "via": snapshot.via,
        "unread": list(snapshot.unread),
        "quotes": results,
    }
    output.emit(as_json, data, lambda: _show(results))


def _open(source: str) -> Snapshot:
    """Read the source, and warn of whatever makes it less than the whole, current document."""
    if is_web(source):
        from pathfinder.documents import retrieval

        use_services = settings.of_project(project.root()).get("services") is not False
        snapshot = retrieval.read_page_or_copy(source, use_services=use_services)
    else:
        snapshot = reader.read_source(source, fingerprint=False)
    if statuses.is_retracted(snapshot.status) or statuses.is_superseded(snapshot.status):
        output.note(f"Status: {snapshot.status}")
    for part in snapshot.unread:
        output.note(f"Note: {part}")
    return snapshot


def _read_quotations() -> list[str]:
    if sys.stdin.isatty():
        output.note("Type the quotations, one a line, then press Ctrl-D.")
    text = decoding.decode(sys.stdin.buffer.read())
    if text is None:
        raise Refusal("The quotations on stdin are not text. Give them as UTF-8, one a line.")
    lines = [line for line in text.split("\n") if line.strip()]
    if not lines:
        raise Refusal("There is no quotation on stdin. Give one a line: pathfinder quote SOURCE < quotes.txt")
    return lines


def _check(snapshot: Snapshot, quote: str) -> QuoteResult:
    match = quotes.find(snapshot, quote)
    if match is None:
        passage = quotes.nearest(snapshot, quote)
        return QuoteResult(quote=quote, found=False, nearest=passage.text if passage else None)
    return QuoteResult(
        quote=quote,
        found=True,
        text=match.text,
        sentence=match.sentence,
        page=match.page,
        line=match.line,
        place=match.place,
        columns=list(match.columns),
        struck=match.struck,
    )


def _show(results: list[QuoteResult]) -> None:
    for result in results:
        quote = one_line(result["quote"])
        if result["found"]:
            output.say(f"found      {quote}{_notes(result)}", colour="green")
            continue
        output.say(f"not found  {quote}", colour="red")
        if result["nearest"]:
            output.say(f"  nearest  {clip(one_line(result['nearest']), 600)}")
    output.say(f"{sum(result['found'] for result in results)} of {len(results)} found.")


def _notes(result: QuoteResult) -> str:
    notes = []
    if result["page"]:
        notes.append(f"page {result['page']}")
    if result["line"]:
        notes.append(f"line {result['line']}")
    if result["place"]:
        notes.append(result["place"])
    if result["columns"]:
        notes.append(f"columns: {' | '.join(result['columns'])}")
    if result["struck"]:
        notes.append("struck out in the source")
    return f"  ({', '.join(notes)})" if notes else ""
