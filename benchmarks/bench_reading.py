"""The `read` tool's speed and what it finds: python -m benchmarks.bench_reading [--data DIR]

DIR may hold `trial/corpus/`, `trial/key-facts.tsv` and XQuAD's files as `xquad/xquad.LANGUAGE.json`.
"""

import json
import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from pydoc_data.topics import topics

from benchmarks.measure import data_folder, result, scratch
from pathfinder.documents import folders
from pathfinder.research.ledger import load
from pathfinder.research.reading.corpus import Corpus
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.sessions.catalog import Session
from pathfinder.tools.table import Call, invoke

MAX_RATIO = 6


def start(project: Path, corpus: Path) -> str:
    arguments = {"question": f"What does {corpus.name} hold?", "sources": [str(corpus)], "new": True}
    return invoke("start", Call(project), arguments)["session"]


def made_up_corpus(folder: Path) -> Path:
    """Write 1,000 documents of about 19 KB from the paragraphs of Python's own help."""
    paragraphs = [paragraph for topic in topics.values() for paragraph in topic.split("\n\n")]
    chance = random.Random(1)
    folder.mkdir()
    for n in range(1000):
        suffix = "md" if n % 4 == 0 else "rst"
        (folder / f"{n}.{suffix}").write_text(
            "\n\n".join(chance.choices(paragraphs, k=100)), encoding="utf-8"
        )
    return folder


def fts5_seconds(paths: list[Path], database_path: Path) -> float:
    """Return the CPU time of putting the files' paragraphs into FTS5. PDFs are left out of this baseline."""
    started = time.process_time()
    with closing(sqlite3.connect(database_path)) as database, database:
        database.execute("CREATE VIRTUAL TABLE paragraphs USING fts5(text, tokenize='porter unicode61')")
        for path in paths:
            if path.suffix != ".pdf":
                paragraphs = path.read_text(encoding="utf-8", errors="replace").split("\n\n")
                database.executemany("INSERT INTO paragraphs VALUES (?)", zip(paragraphs))
    return time.process_time() - started


def first_search(project: Path, session: str, corpus: Path, label: str) -> None:
    paths = folders.files_under(corpus)
    baseline = min(fts5_seconds(paths, project / f"baseline-{run}.sqlite") for run in range(3))
    reports = []
    call = Call(project, on_progress=lambda done, total: reports.append(done))
    seconds = []
    for arguments in ({"find": "memory overhead"}, {"find": "thread safety"}, {"exact": "reference count"}):
        started = time.process_time()
        invoke("read", call, {"session": session, **arguments})
        seconds.append(time.process_time() - started)
    first, warm, exact = seconds
    result(
        f"first search, {len(paths):,} {label}",
        f"{first:.2f} CPU s, {first / baseline:.1f}× the baseline, {len(reports):,} reports of progress",
        f"at most {MAX_RATIO}×",
        first <= MAX_RATIO * baseline,
    )
    result("  baseline, their paragraphs into FTS5", f"{baseline:.2f} CPU s")
    result("  a later search; an exact one", f"{warm * 1000:.0f} CPU ms; {exact * 1000:.0f} CPU ms")


def key_facts(project: Path, session: str, path: Path) -> None:
    """Count the facts whose phrase is in the first reply to their query. Every other row was tuned on."""
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    for label, half in (("untouched", rows[0::2]), ("tuning", rows[1::2])):
        by_query = by_phrase = characters = 0
        for query, file, phrase, _ in half:
            reply = invoke("read", Call(project), {"session": session, "find": query})
            by_query += shows(reply, file, phrase)
            characters += len(json.dumps(reply, ensure_ascii=False))
            by_phrase += shows(
                invoke("read", Call(project), {"session": session, "exact": phrase}), file, phrase
            )
        result(
            f"key facts in the first reply, {label} half",
            f"{by_query} of {len(half)} in {characters // len(half):,} characters each; "
            f"{by_phrase} by their exact phrase",
        )


def shows(reply: dict, file: str, phrase: str) -> bool:
    rendered = phrase.replace("*", "").replace("`", "")
    return any(
        hit["source"].endswith(file) and rendered in " ".join(hit["text"].split())
        for hit in reply["passages"]
    )


def xquad(project: Path, path: Path) -> None:
    """Make each paragraph a file, and count the questions whose best match is their own paragraph."""
    corpus = project / path.stem
    corpus.mkdir()
    paragraphs = [each for article in json.loads(path.read_bytes())["data"] for each in article["paragraphs"]]
    questions = []
    for n, paragraph in enumerate(paragraphs):
        (corpus / f"{n}.txt").write_text(paragraph["context"], encoding="utf-8")
        questions += [(entry["question"], f"{path.stem}/{n}.txt") for entry in paragraph["qas"]]
    ledger = load.read_without_records(Session(project, start(project, corpus)))

    def count_right(index) -> int:
        return sum(
            match.source.address == address
            for question, address in questions
            for match in index.matches(question)[:1]
        )

    right = Corpus(SourceLoader(ledger)).search(count_right)
    result(f"first hit right, {path.stem}", f"{right:,} of {len(questions):,} ({right / len(questions):.1%})")


def main() -> None:
    data = data_folder()
    with scratch() as project:
        if data and (data / "trial" / "corpus").is_dir():
            corpus = (data / "trial" / "corpus").resolve()
            session = start(project, corpus)
            first_search(project, session, corpus, "documents of the trial")
            key_facts(project, session, data / "trial" / "key-facts.tsv")
        else:
            print("Skipped: the key facts need --data DIR with trial/corpus. Made-up documents stand in.")
            corpus = made_up_corpus(project / "corpus")
            first_search(project, start(project, corpus), corpus, "made-up documents")
        languages = sorted(data.glob("xquad/xquad.*.json")) if data else []
        if not languages:
            print("Skipped: other languages need --data DIR with xquad/.")
        for path in languages:
            xquad(project, path)


if __name__ == "__main__":
    main()
