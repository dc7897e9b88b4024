"""Titles of real documents and pages: python -m benchmarks.bench_titles --data DIR

DIR holds checkouts named `owner+name` of docling-project/docling, microsoft/markitdown, jsvine/pdfplumber,
Unstructured-IO/unstructured, mozilla/readability and adbar/trafilatura. The documents' titles in titles.tsv
are model-labelled from each file's first page, and are empty for a file that has none. The pages' titles are
those that Readability's tests expect, and those that trafilatura's authors wrote down for its evaluation.
`SHOW_MISSES=1` leaves out the held-out files, and prints the failures in the others.
"""

import csv
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.document_sets import EXAMPLES, is_held_out
from benchmarks.measure import data_folder, result
from pathfinder.core.errors import Refusal
from pathfinder.documents.reader import read_file

PAGES = "mozilla+readability/test/test-pages"
EVALUATION = "adbar+trafilatura/tests"

Case = tuple[str, Path, list[str]]  # its group, the file, and its title in each accepted form


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def documents(data: Path) -> Iterator[Case]:
    with Path(__file__).with_name("titles.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            path = data / row["file"]
            is_new = row["file"].startswith(EXAMPLES) and is_held_out(path)
            yield f"documents, {'held out' if is_new else 'tuning'}", path, [row["title"]]


def pages(data: Path) -> Iterator[Case]:
    """Yield the saved pages, not the small made-up ones. A title may lose the name of its site."""
    for path in sorted((data / PAGES).glob("*/source.html")):
        title = json.loads(path.with_name("expected-metadata.json").read_bytes())["title"]
        if path.stat().st_size > 10_000:
            yield "Readability's pages, tuning", path, [title, max(re.split(r" [-–—|·] ", title), key=len)]


def evaluation_pages(data: Path) -> Iterator[Case]:
    for labels in json.loads((data / EVALUATION / "evaldata.json").read_bytes()).values():
        path = data / EVALUATION / "eval" / labels["file"]
        if labels.get("title") and path.exists():
            yield (
                f"trafilatura's pages, {'held out' if is_held_out(path) else 'tuning'}",
                path,
                [labels["title"]],
            )


def judge(path: Path, titles: list[str]) -> tuple[str, str]:
    """Return `right`, `unknown` or `wrong`, and the title that was found."""
    try:
        snapshot = read_file(path, path.name, fingerprint=False)
    except Refusal as refusal:
        return "unknown", str(refusal)
    found = snapshot.title if snapshot.has_title else ""
    if not found:
        return "unknown", found
    if letters(found) in map(letters, titles):
        return "right", found
    return "wrong", found


def main() -> None:
    data = data_folder()
    if not data or not all((data / folder).is_dir() for folder in (PAGES, EVALUATION, EXAMPLES)):
        print("Skipped: needs --data DIR with the checkouts that this file names.")
        return
    show_misses = "SHOW_MISSES" in os.environ
    counts = defaultdict(lambda: (Counter(), Counter()))
    for group, path, titles in [*documents(data), *pages(data), *evaluation_pages(data)]:
        if not (show_misses and group.endswith("held out")):
            verdict, found = judge(path, titles)
            counts[group][not titles[0]][verdict] += 1
            if show_misses and verdict != ("right" if titles[0] else "unknown"):
                print(f"  {path.parent.name}/{path.name}: {found[:100]!r} for {titles[0]!r}")
    for group, (titled, untitled) in sorted(counts.items()):
        share = titled["right"] / titled.total()
        figure = f"{titled['right']} of {titled.total()} ({share:.1%})"
        result(f"{group}: right", figure, "at least 90%", share >= 0.9)
        result("  unknown", str(titled["unknown"]))
        result("  wrong", str(titled["wrong"]), "none", not titled["wrong"])
        if untitled:
            result("  files with no title that were given one", f"{untitled['wrong']} of {untitled.total()}")


if __name__ == "__main__":
    main()
