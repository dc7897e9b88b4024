"""Lessons: whether signatures name causes and, with --data, whether rules and good candidates lead."""

import json
from collections import Counter

from benchmarks.measure import ROOT, data_folder, result, scratch
from pathfinder.memory import api as memory
from pathfinder.memory.parsing.errorline import clean, error_line
from pathfinder.memory.parsing.signature import signature

PAIRS = ROOT / "benchmarks" / "failure_pairs.jsonl"
HALVES = ("tuning", "untouched")


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def signature_of(failure):
    return signature("Bash", error_line(clean(failure["output"]), "Bash"), failure["command"])


def is_grouped(pair):
    one, other = map(signature_of, pair["failures"])
    return one == other and one[0] != ""


def failure_pairs():
    for half in HALVES:
        pairs = [pair for pair in read_lines(PAIRS) if pair["half"] == half]
        tools = len({pair["tool"] for pair in pairs})
        total = Counter(pair["one_cause"] for pair in pairs)
        grouped = Counter(pair["one_cause"] for pair in pairs if is_grouped(pair))
        name = f"Pairs grouped, {half} half, {tools} tools"
        result(
            f"{name}: one cause",
            f"{grouped[True]} of {total[True]}",
            "≥ 70%",
            grouped[True] >= 0.7 * total[True],
        )
        result(
            f"{name}: two causes",
            f"{grouped[False]} of {total[False]}",
            "≤ 5%",
            grouped[False] <= 0.05 * total[False],
        )


def is_offered(rule, texts):
    """A rule is offered if a text holds one of its labelled quotations, or is most of one."""
    quotes = [" ".join(one["quote"].casefold().split()) for one in rule["said"]]
    return any(
        quote in text or (text in quote and 2 * len(text) >= len(quote)) for quote in quotes for text in texts
    )


def real_conversations(folder):
    """`folder` has each half's transcripts in HALF/, with HALF-rules.jsonl and HALF-candidates.jsonl."""
    for half in HALVES:
        with scratch() as project:
            memory.backfill(project, folder / half, lambda done, total: None)
            scanned = memory.scan(project, memory.Selection())
            offers = memory.instruction_page(scanned, 1)["instructions"]
            page = memory.candidate_page(scanned, 1)
        texts = [" ".join(offer["text"].casefold().split()) for offer in offers]
        rules = [rule for rule in read_lines(folder / f"{half}-rules.jsonl") if len(rule["said"]) >= 2]
        found = sum(is_offered(rule, texts) for rule in rules)
        name = f"Rules said twice among the first 40 instructions, {half} half"
        result(name, f"{found} of {len(rules)}", "≥ 80%", found >= 0.8 * len(rules))

        worthy = {one["id"] for one in read_lines(folder / f"{half}-candidates.jsonl") if one["worth"]}
        shown = {one["id"] for one in page["candidates"]}
        figure = f"{len(worthy & shown)} of {len(shown)}; {sum(page['routine_left_out'].values())} left out"
        is_met = 2 * len(worthy & shown) >= len(shown)
        result(f"First page of candidates worth a lesson, {half} half", figure, "≥ 50%", is_met)


def main():
    failure_pairs()
    data = data_folder()
    if data and (data / "transcripts-team-uncut").is_dir():
        real_conversations(data / "transcripts-team-uncut")
    else:
        print("Instructions and candidates need transcripts-team-uncut/ under --data; skipped.")


if __name__ == "__main__":
    main()
