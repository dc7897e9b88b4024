"""Real files of many formats: true sentences and rows found, and edited ones refused.

There are two sets. The truth for `docling/` in the data folder, a copy of that project's `tests/data`, is the
reference output beside its files. `oracles/documents.py` writes that for the files of `document_sets.py`.
If `MARKITDOWN_PYTHON` names a Python that has markitdown, that is measured too.
`SHOW_MISSES=1` leaves out the held-out files, and prints the failures in the others.
"""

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

from benchmarks import document_sets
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


def docling_files(folder):
    """Yield each test file that has a reference output, with the texts and tables of that output."""
    for reference in sorted(folder.glob("*/groundtruth/*.json")):
        sources = reference.parents[1] / "sources"
        names = (reference.stem, f"{reference.stem}.pdf", reference.stem.replace("_main", "/main"))
        source = next((sources / name for name in names if (sources / name).is_file()), None)
        # The reference output of a LaTeX file holds the files that it includes, which are never followed.
        if source and not (source.suffix == ".tex" and b"\\input{" in source.read_bytes()):
            yield source, from_docling(json.loads(reference.read_text()))


def from_docling(output):
    texts = [item["text"] for item in output["texts"] if item.get("content_layer", "body") == "body"]
    furniture = [item["text"] for item in output["texts"] if item.get("content_layer", "body") != "body"]
    grids = [table["data"]["grid"] for table in output["tables"]]
    tables = [[[cell["text"] for cell in row] for row in grid] for grid in grids]
    return {"texts": texts, "furniture": furniture, "tables": tables}


def collected_files(data):
    """Yield each file of the other collections that has a reference with something to quote."""
    for source in document_sets.sources(data):
        path = document_sets.reference_path(data, source)
        if path.exists():
            reference = json.loads(path.read_text())
            if any(true_quotations(reference).values()):
                yield source, reference


def true_quotations(reference):
    """Sample a file's whole sentences and its table rows."""
    texts = reference["texts"]
    whole = [each for text in texts for each in sentences.split(text) if WHOLE_SENTENCE.fullmatch(each)]
    rows = []
    for table in reference["tables"]:
        for row in table:
            cells = [" ".join(cell.split()) for cell in row]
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


def unspaced(text):
    return re.sub(r"\s+", "", text.casefold())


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
    ours_unspaced = unspaced(document.text) if document else ""
    cells = [cell for table in reference["tables"] for row in table for cell in row]
    everything = letters("".join([*reference["texts"], *reference.get("furniture", ()), *cells]))
    for kind, quotations in true_quotations(reference).items():
        for quotation in quotations:
            found = bool(document and quotes.find(document, quotation))
            counts.update({kind: 1, f"{kind} found": found, "ours by letters": letters(quotation) in ours})
            counts["markitdown by letters"] += letters(quotation) in markdown
            # The marked tables often lack a space, as in "CzechRepublic".
            counts["other spaces"] += not found and unspaced(quotation) in ours_unspaced
            if show_misses and not found:
                print("  missed", source.name, repr(quotation))
            # An edit may happen to give something else that the file says.
            for edited in (each for each in edits(kind, quotation) if letters(each) not in everything):
                accepted = bool(document and quotes.find(document, edited))
                counts.update({"edits": 1, "edits found": accepted})
                if show_misses and accepted:
                    print("  accepted", source.name, repr(edited))
    return counts


def report(group, counts):
    total = max(1, counts["sentences"] + counts["rows"])
    share = (counts["sentences found"] + counts["rows found"]) / total
    parts = [f"{kind} {counts[f'{kind} found']} of {counts[kind]}" for kind in ("sentences", "rows")]
    result(
        f"{group} ({counts['files']} files): found", f"{share:.1%}; {', '.join(parts)}", "97%", share >= 0.97
    )
    result("  missed, but the same apart from spaces", str(counts["other spaces"]))
    accepted = counts["edits found"]
    result("  edits found", f"{accepted} of {counts['edits']}", "none", not accepted)
    result("  found by letters alone", f"{counts['ours by letters'] / total:.1%}")
    if "MARKITDOWN_PYTHON" in os.environ:
        result("  the same for markitdown", f"{counts['markitdown by letters'] / total:.1%}")


def main():
    data = data_folder()
    docling = dict(docling_files(data / "docling")) if data else {}
    references = docling | dict(collected_files(data)) if data else {}
    if not references:
        print("Skipped: it needs DATA with docling/, or with the collections and their references/.")
        return
    sets = {source: "held out" if document_sets.is_held_out(source) else "tuning" for source in references}
    sets |= dict.fromkeys(docling, "docling")
    if show_misses := "SHOW_MISSES" in os.environ:
        references = {source: each for source, each in references.items() if sets[source] != "held out"}
    documents, seconds = read_all(references)
    markdowns, markitdown_seconds = read_with_markitdown(references)
    totals = defaultdict(Counter)
    for source, reference in references.items():
        counts = score(source, reference, documents[source], markdowns.get(source, ""), show_misses)
        for group in (sets[source], f"{sets[source]}, {source.suffix}"):
            totals[group].update(counts)
    for group, counts in sorted(totals.items()):
        report(group, counts)
    result(f"CPU to read {len(references)} files", f"{seconds:.1f} s")
    if markitdown_seconds:
        result("CPU of markitdown, without its start", f"{markitdown_seconds:.1f} s")


if __name__ == "__main__":
    sys.exit(main())
