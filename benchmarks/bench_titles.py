"""Titles of real documents and pages: python -m benchmarks.bench_titles --data DIR

DIR holds checkouts named `owner+name` of docling-project/docling, microsoft/markitdown, jsvine/pdfplumber and
mozilla/readability. The documents' titles in titles.tsv are model-labelled from each file's first lines, and
are empty for a file that has none. The pages' titles are those that Readability's tests expect.
"""

import csv
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from benchmarks.measure import data_folder, result
from pathfinder.core.errors import Refusal
from pathfinder.documents.reader import read_file

PAGES = "mozilla+readability/test/test-pages"


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def documents(data: Path) -> Iterator[tuple[str, Path, list[str]]]:
    with Path(__file__).with_name("titles.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            yield row["file"], data / row["file"], [row["title"]]


def pages(data: Path) -> Iterator[tuple[str, Path, list[str]]]:
    """Yield the saved pages, not the small made-up ones. A title may lose the name of its site."""
    for path in sorted((data / PAGES).glob("*/source.html")):
        title = json.loads(path.with_name("expected-metadata.json").read_bytes())["title"]
        if path.stat().st_size > 10_000:
            yield path.parent.name, path, [title, max(re.split(r" [-–—|·] ", title), key=len)]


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
    cases = [*documents(data), *pages(data)] if data else []
    if not cases or not all(path.exists() for _, path, _ in cases) or not any(pages(data)):
        print("Skipped: needs --data DIR with the four checkouts that this file names.")
        return
    for parity, half in enumerate(("tuning", "untouched")):
        titled, untitled = Counter(), Counter()
        for name, path, titles in cases:
            if crc32(name.encode()) % 2 == parity:
                verdict, found = judge(path, titles)
                (titled if titles[0] else untitled)[verdict] += 1
                if f"--show-{half}" in sys.argv and verdict != ("right" if titles[0] else "unknown"):
                    print(f"  {name}: {found[:100]!r} for {titles[0]!r}")
        share = titled["right"] / titled.total()
        figure = f"{titled['right']} of {titled.total()} ({share:.1%})"
        result(f"titles right, {half} half", figure, "at least 90%", share >= 0.9)
        result("  unknown", str(titled["unknown"]))
        result("  wrong", str(titled["wrong"]), "none", not titled["wrong"])
        result("  files with no title that were given one", f"{untitled['wrong']} of {untitled.total()}")


if __name__ == "__main__":
    main()
