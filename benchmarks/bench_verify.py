"""Checking a document, without a model: python -m benchmarks.bench_verify [--data DIR]

DIR holds `wice-dev.jsonl.gz` and, if exported reports are to be measured, `reports/` with Markdown files.
"""

import json
import re
import subprocess
import time
from collections import Counter
from pathlib import Path

from benchmarks import wice
from benchmarks.measure import LAUNCHER, children_cpu_ms, data_folder, result, scratch
from pathfinder.core.strings import markdown_text
from pathfinder.research import api as research
from pathfinder.search.ranking import rank
from tests.rig.site import Site

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
NUMBERED = "{n}. A page, accessed May 1, 2025, [{url}]({url})"
# Each style's file suffix, its cited sentence and its entry in the reference list.
STYLES = {
    "ChatGPT": ("md", "{words} ([[PDF] A page | Site]({url}#:~:text=first words,last words)){stop}", ""),
    "Gemini": ("md", "{words}{stop}{n}", NUMBERED),
    "Perplexity": ("md", "{words}{stop}[^1_{n}]", "[^1_{n}]: {url}"),
    "[3]": ("txt", "{words} [{n}]{stop}", "[{n}] {url} - A page"),
    "superscript": ("md", "{words}{stop}{raised}", NUMBERED),
    "author and year": ("md", "{words} ({author} et al., 2020){stop}", "{author}, A. (2020). A page. {url}"),
    "HTML": ("html", '<p>{words}{stop}<sup><a href="{url}">{n}</a></sup>', ""),
}
# What a plain search takes for a citation in an export, with no knowledge of sentences or of the product.
LINKED = re.compile(r"\]\((https?://[^\s#)]+)")
NUMBER_AFTER_STOP = re.compile(r"(?<=[a-z)\"”*])\.[\"”*]*(\d{1,3})(?=\s)")
WORK_CITED = re.compile(r"(?m)^(\d+)\. .*\]\((https?://[^\s#)\\]+)")


def share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.1%})"


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def write_document(project: Path, style: str, claims: list[dict], urls: list[str]) -> str:
    """Write the claims in one style, three to a paragraph, and return the file's name."""
    suffix, sentence, entry = STYLES[style]
    body, entries = "", []
    for n, (claim, url) in enumerate(zip(claims, urls, strict=True), 1):
        words, stop = re.fullmatch(r"(?s)(.*?)([.!?][\"”')]*|)", claim["claim"].strip()).groups()
        words = words.replace("<", "&lt;") if suffix == "html" else markdown_text(words)
        author = "Au" + "".join(chr(ord("a") + int(digit)) for digit in str(n))
        values = {"n": n, "url": url, "raised": str(n).translate(RAISED), "author": author}
        body += sentence.format(words=words, stop=stop or ".", **values) + (" " if n % 3 else "\n\n")
        entries.append(entry.format(**values))
    references = "\n\n## Works cited\n\n" + "\n".join(entries) if entry else ""
    (project / f"claims.{suffix}").write_text(body + references, encoding="utf-8")
    return f"claims.{suffix}"


def verify(project: Path, name: str, flag: str) -> dict:
    return json.loads(
        subprocess.run([LAUNCHER, "verify", name, flag, "--json"], cwd=project, capture_output=True).stdout
    )


def is_tied(claim: dict, url: str, statements: list[dict]) -> bool:
    """Tell whether just one statement cites the claim's page, cites nothing else, and ends the claim."""
    citing = [statement for statement in statements if url in statement["sources"]]
    if len(citing) != 1 or citing[0]["sources"] != [url]:
        return False
    return letters(claim["claim"]).endswith(letters(citing[0]["text"]))


def has_whole_set(claim: dict, shown: list[str]) -> bool:
    text = letters(" ".join(shown))
    sets = filter(None, claim["supporting_sentences"])
    return any(all(letters(claim["evidence"][n]) in text for n in numbers) for numbers in sets)


def measure_wice(claims: list[dict], half: str) -> None:
    with scratch() as project, Site() as site:
        urls = [site.serve(f"/{claim['meta']['id']}", wice.page_of(claim)) for claim in claims]
        counts = {}
        for style in STYLES:
            document = research.open_document(project, write_document(project, style, claims, urls))
            statements = research.list_citations(document)["statements"]
            counts[style] = sum(map(is_tied, claims, urls, [statements] * len(claims)))
        print(f"  of {len(claims)}: {counts}")
        tied, total = sum(counts.values()), len(claims) * len(STYLES)
        result(f"{half}: tied to the right source", share(tied, total), "98%", tied >= 0.98 * total)

        statements = verify(project, write_document(project, "[3]", claims, urls), "--no-model")["statements"]
        found = plain = total = length = 0
        for claim, url in zip(claims, urls, strict=True):
            if any(claim["supporting_sentences"]):
                shown = [
                    each["text"] for one in statements if url in one["sources"] for each in one["passages"]
                ]
                best = rank(claim["claim"], claim["evidence"], 5)
                found += has_whole_set(claim, shown)
                plain += has_whole_set(claim, [claim["evidence"][n] for n in best])
                total += 1
                length += len("".join(shown))
        result(f"{half}: a whole supporting set is shown", share(found, total), "85%", found >= 0.85 * total)
        print(f"  in {length // total:,} characters a claim; BM25's best 5 sentences: {share(plain, total)}")


def measure_time(claims: list[dict]) -> None:
    with scratch() as project, Site() as site:
        urls = [site.serve(f"/{claim['meta']['id']}", wice.page_of(claim)) for claim in claims]
        name = write_document(project, "[3]", claims, urls)
        started, cpu_before = time.perf_counter(), children_cpu_ms()
        states = Counter(source["state"] for source in verify(project, name, "--no-model")["sources"])
        seconds, cpu = time.perf_counter() - started, (children_cpu_ms() - cpu_before) / 1000
    figure = f"{seconds:.1f} s, {cpu:.1f} s of CPU; {dict(states)}"
    result(f"--no-model with {len(claims)} sources on loopback", figure, "under 20 s", seconds < 20)


def plain_citations(text: str) -> list[tuple[str, str]]:
    """Return the word before each citation that a plain search finds in an export, with its address."""
    text = re.sub(r"(?ms)^ *```.*?^ *```", "", text)
    body, *rest = re.split(
        r"(?im)^[#* ]*(?:works cited|references|sources|参考文献)[*:： ]*$", text, maxsplit=1
    )
    works = dict(WORK_CITED.findall("".join(rest))) | dict(
        re.findall(r"(?m)^\[(\d+)\] (https?://[^\s#]+)", text)
    )
    body = re.sub(r"(?m)^\[\d+\] http.*", "", body)
    found = [(match, match[1]) for match in LINKED.finditer(body)]
    for pattern in (NUMBER_AFTER_STOP, re.compile(r"\[(\d+)\](?!\()")):
        found += [(match, works[match[1]]) for match in pattern.finditer(body) if match[1] in works]
    citations = []
    for match, address in found:
        before = body[max(0, match.start() - 3000) : match.start()]
        before = re.sub(r"\[(?:[^\[\]]|\[[^\[\]]*\])*(?:\]\((?:[^()]|\([^()]*\))*\)|\Z)|\[\w+\]", " ", before)
        words = re.findall(r"[^\W\d_]{2,}", before)
        citations.append(("".join(words[-1:])[-6:], address))
    return citations


def measure_reports(folder: Path) -> None:
    """Count the citations for which a statement has both the address and the word before the marker."""
    tied = total = reports = 0
    for path in sorted(folder.glob("*.md")):
        citations = plain_citations(path.read_text(encoding="utf-8"))
        statements = research.list_citations(research.open_document(folder, path.name))["statements"]
        for word, address in citations:
            citing = (each for each in statements if any(one.startswith(address) for one in each["sources"]))
            tied += any(word in each["text"] for each in citing)
        total += len(citations)
        reports += bool(citations)
    result(f"citations tied in {reports} exported reports", share(tied, total), "97%", tied >= 0.97 * total)


def main() -> None:
    data = data_folder()
    if data and (data / "reports").is_dir():
        measure_reports(data / "reports")
    else:
        print("Exported reports were not measured: DATA has no folder reports/.")
    if not data or not (data / wice.FILE_NAME).exists():
        print(f"WiCE was not measured: DATA has no {wice.FILE_NAME}.")
        return
    claims = wice.read_claims(data)
    measure_wice(claims[::2], "WiCE, tuning half")
    measure_wice(claims[1::2], "WiCE, untouched half")
    measure_time(claims[:100])


if __name__ == "__main__":
    main()
