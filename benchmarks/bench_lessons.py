"""Lessons: whether signatures name causes and, with --data, whether rules and good candidates lead."""

import json
from collections import Counter, defaultdict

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
    every_pair = read_lines(PAIRS)
    for half in dict.fromkeys(pair["half"] for pair in every_pair):
        pairs = [pair for pair in every_pair if pair["half"] == half]
        tools = len({pair["tool"] for pair in pairs})
        total = Counter(pair["one_cause"] for pair in pairs)
        grouped = Counter(pair["one_cause"] for pair in pairs if is_grouped(pair))
        name = f"Pairs grouped, {half} set, {tools} tools"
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


def repeated_rules(folder, halves):
    """The labelled rules that were said twice or more. A rule has the same name in both halves."""
    said = defaultdict(list)
    for half in halves:
        for rule in read_lines(folder / f"{half}-rules.jsonl"):
            said[rule["rule"]] += rule["said"]
    return [{"rule": rule, "said": quotes} for rule, quotes in said.items() if len(quotes) >= 2]


def real_conversations(folder, name, halves):
    """`folder` has each half's transcripts in HALF/, with HALF-rules.jsonl and NAME-candidates.jsonl."""
    with scratch() as project:
        for half in halves:
            memory.backfill(project, folder / half, lambda done, total: None)
        scanned = memory.scan(project, memory.Selection())
        offers = memory.open_instructions(scanned).instructions
        page = memory.candidate_page(scanned, 1)
    texts = [" ".join(offer["text"].casefold().split()) for offer in offers]
    rules = repeated_rules(folder, halves)
    found = sum(is_offered(rule, texts[:40]) for rule in rules)
    figure = f"{found} of {len(rules)}; {sum(is_offered(rule, texts) for rule in rules)} on any page"
    is_met = found >= 0.8 * len(rules)
    result(f"Rules said twice among the first 40 instructions, {name}", figure, "≥ 80%", is_met)

    is_worthy = {one["id"]: one["worth"] for one in read_lines(folder / f"{name}-candidates.jsonl")}
    shown = [one["id"] for one in page["candidates"]]
    worthy = sum(is_worthy.get(cluster, False) for cluster in shown)
    unlabelled = sum(cluster not in is_worthy for cluster in shown)
    left_out = sum(page["routine_left_out"].values())
    figure = f"{worthy} of {len(shown)}; {unlabelled} unlabelled; {left_out} left out"
    result(f"First page of candidates worth a lesson, {name}", figure, "≥ 50%", 2 * worthy >= len(shown))


def main():
    failure_pairs()
    data = data_folder()
    if data and (data / "transcripts-team-uncut").is_dir():
        for half in HALVES:
            real_conversations(data / "transcripts-team-uncut", half, [half])
        real_conversations(data / "transcripts-team-uncut", "both", HALVES)
    else:
        print("Instructions and candidates need transcripts-team-uncut/ under --data; skipped.")


if __name__ == "__main__":
    main()
