"""Quote checking and the identity of works: python -m benchmarks.bench_sources [--data DIR]"""

import gzip
import json
import random
import re
import time
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.measure import data_folder, result, wall_ms
from pathfinder.core.errors import Refusal
from pathfinder.documents import identity
from pathfinder.documents.identity import fingerprints
from pathfinder.documents.reader import read_bytes
from pathfinder.verify.quotations import quotes

# Further edits that change the meaning, made here from the true quotations: (pattern, replacement).
EDITS = {
    "sign added": (r"(?<=[a-z] )(?=\d)", "-"),
    "bound added": (r"(?<=[a-z] )(?=\d)", "<"),
    "percent dropped": (r"(?<=\d)%", ""),
    "currency changed": (r"\$(?=\d)", "€"),
    "digit raised": (r"(?<=\d)2\b", "²"),
    "negation in a gap": (r"(?<=\w) (?:not|never) (?=\w)", " ... "),
    "start in mid-word": (r"\A[A-Za-z]{2}(?=[a-z]{3})", ""),
    "end in mid-word": (r"(?<=[a-z]{3})[a-z]{2}\W*\Z", ""),
}


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.2%})"


def read_pages(folder: Path) -> dict:
    pages = {}
    addresses = json.loads((folder / "urls.json").read_bytes())
    started = time.process_time()
    for name, address in addresses.items():
        markup = gzip.decompress((folder / "html" / f"{name}.html.gz").read_bytes())
        try:
            pages[name] = read_bytes(markup, address, "text/html")
        except Refusal as refusal:
            print(f"  its quotations count as not found: {refusal}")
    each = (time.process_time() - started) * 1000 / len(addresses)
    result("pages read", f"{share(len(pages), len(addresses))}, {each:.0f} CPU ms each")
    return pages


def count_found(pages: dict, cases: list[tuple[str, str]], check=quotes.find) -> int:
    return sum(page in pages and bool(check(pages[page], quote)) for page, quote in cases)


def as_substring(snapshot, quote: str) -> bool:
    return quote in snapshot.text


def quotations(folder: Path) -> None:
    pages = read_pages(folder)
    true = [(row["page"], row["quote"]) for row in rows(folder / "true_quotes.jsonl")]
    edited = [(row["page"], row["edited"]) for row in rows(folder / "edited_quotes.jsonl")]
    found, accepted = count_found(pages, true), count_found(pages, edited)
    result("true quotations found", share(found, len(true)), "at least 99.8%", found >= 0.998 * len(true))
    result("  baseline, exact substring", share(count_found(pages, true, as_substring), len(true)))
    result("edited quotations accepted", share(accepted, len(edited)), "none", accepted == 0)
    result("  baseline, exact substring", share(count_found(pages, edited, as_substring), len(edited)))
    for name, (pattern, replacement) in EDITS.items():
        cases = [(page, re.sub(pattern, replacement, quote, count=1)) for page, quote in true]
        cases = [case for case, original in zip(cases, true, strict=True) if case != original]
        accepted = count_found(pages, cases)
        result(f"accepted with {name}", share(accepted, len(cases)), "none", accepted == 0)
    typed = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "—": "--", "–": "-", "…": "..."})
    retyped = [(page, quote.translate(typed).upper().replace(" ", "  ")) for page, quote in true]
    result(
        "found in capitals, with plain marks and double spaces", share(count_found(pages, retyped), len(true))
    )
    started = time.process_time()
    count_found(pages, true)
    result("one find on a warm page", f"{(time.process_time() - started) * 1000 / len(true):.2f} CPU ms")
    groups = identity.group([(page.works, page.fingerprint) for page in pages.values()])
    result("different articles kept apart", share(len(set(groups)), len(pages)))


def address_pairs(path: Path) -> None:
    pairs = rows(path)
    totals = Counter(row["kind"] for row in pairs)
    merged = Counter(
        row["kind"] for row in pairs if identity.address_key(row["a"]) == identity.address_key(row["b"])
    )
    targets = {
        "amphtml": ("at least 80%", 0.8, 1),
        "wayback": ("at least 95%", 0.95, 1),
        "different_work_same_path": ("at most 2%", 0, 0.02),
    }
    for kind, total in totals.items():
        target, low, high = targets.get(kind, ("", 0, 1))
        result(
            f"merged by address: {kind}",
            share(merged[kind], total),
            target,
            low <= merged[kind] / total <= high,
        )


def grouping() -> None:
    chance = random.Random(1)
    texts = (" ".join(map(str, chance.choices(range(10_000), k=60))) for _ in range(20_000))
    items = [((f"example.org/{n}",), fingerprints.sketch(text, str(n), "a")) for n, text in enumerate(texts)]
    for size in (2_000, 20_000):
        first = wall_ms(partial(identity.group, items[:size]), runs=1)
        grown = wall_ms(partial(identity.group, items[1:size]), runs=1)
        warm = wall_ms(partial(identity.group, items[:size]))
        figure = f"{first:.0f} ms cold, {grown:.0f} ms after a change, {warm:.1f} ms warm"
        result(f"grouping {size:,} works into {len(set(identity.group(items[:size]))):,}", figure)


def main() -> None:
    if data := data_folder():
        quotations(data / "web-pages")
        address_pairs(data / "url-pairs.jsonl")
    else:
        print("Skipped: quotations and address pairs need --data DIR.")
    grouping()


if __name__ == "__main__":
    main()
