"""WiCE's claims as documents to check, and an auditor's verdicts scored against its labels.

python -m benchmarks.wice write FOLDER --data DIR    # 100 claims as four documents, each with a session
python -m benchmarks.wice score FOLDER --data DIR    # once the sessions have been judged
"""

import argparse
import gzip
import html
import json
import random
from collections import Counter
from pathlib import Path

from benchmarks.measure import data_folder, result
from pathfinder.core.strings import markdown_text
from pathfinder.research import api as research
from pathfinder.sessions import catalog
from pathfinder.tools.table import Call, invoke

FILE_NAME = "wice-dev.jsonl.gz"
_SEED, _CLAIMS, _CLAIMS_A_DOCUMENT = 13, 100, 25
_LABELS = {
    "supported": "supported",
    "partly": "partially_supported",
    "unsupported": "not_supported",
    "contradicted": "not_supported",
}


def read_claims(data: Path) -> list[dict]:
    with gzip.open(data / FILE_NAME, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def page_of(claim: dict) -> str:
    """Return the page that a claim cites as HTML, with one sentence a paragraph."""
    paragraphs = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in claim["evidence"])
    return f'<!doctype html><html><head><meta charset="utf-8"></head><body><main>{paragraphs}</main>'


def _documents(data: Path) -> dict[str, list[dict]]:
    chosen = random.Random(_SEED).sample(read_claims(data), _CLAIMS)
    starts = range(0, _CLAIMS, _CLAIMS_A_DOCUMENT)
    return {f"claims-{n}.md": chosen[start : start + _CLAIMS_A_DOCUMENT] for n, start in enumerate(starts, 1)}


def write(folder: Path, data: Path) -> None:
    """Write the documents and their pages, with no label anywhere, and begin a check of each."""
    for name, claims in _documents(data).items():
        paragraphs, pages = [], []
        for claim in claims:
            meta = claim["meta"]
            page = f"pages/{meta['id']}.html"
            (folder / page).parent.mkdir(parents=True, exist_ok=True)
            (folder / page).write_text(page_of(claim), encoding="utf-8")
            pages.append(page)
            # WiCE labels a claim whole, so it is a cell, which is never split into sentences.
            context = markdown_text(meta["claim_context"][-180:].partition(" ")[2])
            heading = markdown_text(f"{meta['claim_title']}: {meta['claim_section']}")
            cell = f"{markdown_text(claim['claim'])} [1]({page})"
            paragraphs.append(f"## {heading}\n\n| Follows: …{context} |\n|---|\n| {cell} |")
        (folder / name).write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
        started = invoke("verify_start", Call(folder), {"document": name, "sources": pages})
        print(name, started["session"])


def score(folder: Path, data: Path) -> None:
    """Print how the verdicts in the folder's sessions agree with the labels."""
    labels = {
        f"pages/{claim['meta']['id']}.html": claim["label"]
        for claims in _documents(data).values()
        for claim in claims
    }
    pairs: Counter[tuple[str, str]] = Counter()
    for name in catalog.ids(folder):
        for statement in research.full_result(research.read_check(catalog.Session(folder, name)))[
            "statements"
        ]:
            if statement["sources"]:
                pairs[labels[statement["sources"][0]], statement["verdict"]] += 1
    for (label, verdict), count in sorted(pairs.items()):
        print(f"  labelled {label:<20} judged {verdict:<13} {count}")
    judged = Counter({pair: count for pair, count in pairs.items() if pair[1] != "unchecked"})
    result("claims judged", f"{judged.total()} of {_CLAIMS}")
    recalls = []
    for is_supported in (True, False):
        side = [verdict for label, verdict in judged.elements() if (label == "supported") == is_supported]
        if side:
            recalls.append(sum((verdict == "supported") == is_supported for verdict in side) / len(side))
    if len(recalls) == 2:
        result("supported claims passed, and others not", f"{recalls[0]:.0%}, {recalls[1]:.0%}")
        result("balanced accuracy, supported against the rest", f"{sum(recalls) / 2:.1%}")
        same = sum(_LABELS.get(verdict) == label for label, verdict in judged.elements())
        result("the same label of three", f"{same / judged.total():.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("write", "score"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    action = write if arguments.action == "write" else score
    action(arguments.folder.resolve(), data_folder())


if __name__ == "__main__":
    main()
