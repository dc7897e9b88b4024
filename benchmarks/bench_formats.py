"""Real files of many formats: true sentences and rows found, edited ones refused, and titles.

The truth is the reference output that the docling project keeps beside its test files: `docling/` in the data
folder is its `tests/data`. If `MARKITDOWN_PYTHON` names a Python that has markitdown, that is measured too.
`SHOW_MISSES=1` reads only the tuning half, and prints its failures.
"""

import hashlib
import json
import os
import random
import re
import resource
import subprocess
import sys
import time
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.measure import data_folder, result
from pathfinder.core.errors import Refusal
from pathfinder.documents import reader
from pathfinder.documents.formats import isolation
from pathfinder.text import sentences
from pathfinder.verify.quotations import quotes

MOST_PER_FILE = 30  # sentences, and rows, so that no long file decides the result
WHOLE_SENTENCE = re.compile(r"[A-Z][^$\\<>{}\n]{25,400}[a-z\d)][.?!]")
MARKITDOWN = """
import json, sys, time
from markitdown import MarkItDown
converter, texts, start = MarkItDown(), {}, time.process_time()
for path in json.load(sys.stdin):
    try:
        texts[path] = converter.convert(path).markdown
    except Exception:
        texts[path] = ""
json.dump([texts, time.process_time() - start], sys.stdout)
"""


def labelled_files(folder):
    """Yield each test file that has a reference output, with that output."""
    for reference in sorted(folder.glob("*/groundtruth/*.json")):
        sources = reference.parents[1] / "sources"
        names = (reference.stem, f"{reference.stem}.pdf", reference.stem.replace("_main", "/main"))
        source = next((sources / name for name in names if (sources / name).is_file()), None)
        # The reference output of a LaTeX file holds the files that it includes, which are never followed.
        if source and not (source.suffix == ".tex" and b"\\input{" in source.read_bytes()):
            yield source, json.loads(reference.read_text())


def is_untouched(source):
    """Split the files into halves by name. Only the other half's failures were looked at."""
    return hashlib.sha256(source.name.encode()).digest()[0] % 2 == 0


def true_quotations(reference):
    """Sample a file's whole sentences and its table rows."""
    texts = [item["text"] for item in reference["texts"] if item.get("content_layer", "body") == "body"]
    whole = [each for text in texts for each in sentences.split(text) if WHOLE_SENTENCE.fullmatch(each)]
    rows = []
    for table in reference["tables"]:
        for row in table["data"]["grid"]:
            cells = [" ".join(cell["text"].split()) for cell in row]
            if sum(map(bool, cells)) > 1 and not any(re.search(r"[$\\]\S*[$\\{]", cell) for cell in cells):
                rows.append(" | ".join(cells).strip(" |"))
    chance = random.Random(0)
    distinct = {"sentences": sorted(set(whole)), "rows": sorted(set(rows))}
    return {kind: chance.sample(items, min(MOST_PER_FILE, len(items))) for kind, items in distinct.items()}


def edits(kind, quotation):
    """Yield changes of meaning: another digit, an added or dropped "not", and two cells exchanged."""
    yield re.sub(r"\d(?=\D*\Z)", lambda digit: str((int(digit[0]) + 3) % 10), quotation)
    yield quotation.replace(" not ", " ", 1)
    yield re.sub(r" (is|are|was|were) (?!not)", r" \1 not ", quotation, count=1)
    if kind == "rows" and " | " in quotation:
        *others, first, second = quotation.split(" | ")
        if letters(first) and letters(second):
            yield " | ".join([*others, second, first])


def letters(text):
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def read_all(sources):
    """Return each file's document, or None if it is refused, and the CPU time, the worker's included."""
    documents = {}
    start = cpu_seconds()
    for source in sources:
        try:
            documents[source] = reader.read_source(source)
        except Refusal:
            documents[source] = None
    isolation.stop_worker()
    return documents, cpu_seconds() - start


def read_with_markitdown(sources):
    """Return the letters of each file's Markdown without the addresses of links, and the CPU time."""
    python = os.environ.get("MARKITDOWN_PYTHON")
    if not python:
        return {}, None
    paths = json.dumps([str(source) for source in sources])
    finished = subprocess.run(
        [python, "-c", MARKITDOWN], input=paths, capture_output=True, text=True, check=True
    )
    texts, seconds = json.loads(finished.stdout)
    markup = re.compile(r"!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|</?\w+>")
    return {Path(path): letters(markup.sub("", text)) for path, text in texts.items()}, seconds


def score(source, reference, document, markdown, show_misses):
    counts = Counter(files=1)
    ours = letters(document.text) if document else ""
    cells = [cell for table in reference["tables"] for row in table["data"]["grid"] for cell in row]
    everything = letters("".join(item["text"] for item in [*reference["texts"], *cells]))
    for kind, quotations in true_quotations(reference).items():
        for quotation in quotations:
            found = bool(document and quotes.find(document, quotation))
            counts.update({kind: 1, f"{kind} found": found, "ours by letters": letters(quotation) in ours})
            counts["markitdown by letters"] += letters(quotation) in markdown
            if show_misses and not found:
                print("  missed", source.name, repr(quotation))
            # An edit may happen to give something else that the file says.
            for edited in (each for each in edits(kind, quotation) if letters(each) not in everything):
                accepted = bool(document and quotes.find(document, edited))
                counts.update({"edits": 1, "edits found": accepted})
                if show_misses and accepted:
                    print("  accepted", source.name, repr(edited))
    titles = [letters(item["text"]) for item in reference["texts"] if item["label"] == "title"]
    # A page's own <title> is not in the reference output, which calls each <h1> a title.
    if len(titles) == 1 and source.suffix != ".html":
        verdict = "wrong"
        if not document or document.title == source.name:
            verdict = "unknown"
        elif letters(document.title) == titles[0]:
            verdict = "right"
        counts[f"titles {verdict}"] += 1
        if show_misses and verdict != "right":
            print("  title", source.name, document and document.title, titles)
    return counts


def report(group, counts):
    total = max(1, counts["sentences"] + counts["rows"])
    share = (counts["sentences found"] + counts["rows found"]) / total
    parts = [f"{kind} {counts[f'{kind} found']} of {counts[kind]}" for kind in ("sentences", "rows")]
    result(
        f"{group} ({counts['files']} files): found", f"{share:.1%}; {', '.join(parts)}", "97%", share >= 0.97
    )
    accepted = counts["edits found"]
    result("  edits found", f"{accepted} of {counts['edits']}", "none", not accepted)
    titles = [counts[f"titles {verdict}"] for verdict in ("right", "unknown", "wrong")]
    if any(titles):
        is_met = titles[0] >= 0.9 * sum(titles) and not titles[2]
        result("  titles right, unknown, wrong", ", ".join(map(str, titles)), "90%, none wrong", is_met)
    result("  found by letters alone", f"{counts['ours by letters'] / total:.1%}")
    if "MARKITDOWN_PYTHON" in os.environ:
        result("  the same for markitdown", f"{counts['markitdown by letters'] / total:.1%}")


def main():
    data = data_folder()
    if not data or not (data / "docling").is_dir():
        print("Skipped: it needs DATA with docling/, a copy of that project's tests/data.")
        return
    references = dict(labelled_files(data / "docling"))
    if show_misses := "SHOW_MISSES" in os.environ:
        references = {source: each for source, each in references.items() if not is_untouched(source)}
    documents, seconds = read_all(references)
    markdowns, markitdown_seconds = read_with_markitdown(references)
    totals = defaultdict(Counter)
    for source, reference in references.items():
        counts = score(source, reference, documents[source], markdowns.get(source, ""), show_misses)
        half = "untouched" if is_untouched(source) else "tuning"
        for group in (half, f"{half}, {'PDF' if source.suffix == '.pdf' else 'not PDF'}", source.suffix):
            totals[group].update(counts)
    for group, counts in sorted(totals.items()):
        report(group, counts)
    result(f"CPU to read {len(references)} files", f"{seconds:.1f} s")
    if markitdown_seconds:
        result("CPU of markitdown, without its start", f"{markitdown_seconds:.1f} s")


if __name__ == "__main__":
    sys.exit(main())
