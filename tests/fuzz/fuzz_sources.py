"""Mutate small documents and read them: python -m tests.fuzz.fuzz_sources [ROUNDS] [SEED]

Reading may refuse but never crash, and whatever is given out as a quotation must be found again.
"""

import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "scripts"))

from pathfinder.core.errors import Refusal
from pathfinder.documents.passages import passages
from pathfinder.documents.reader import read_bytes
from pathfinder.documents.web.deep_links import deep_link
from pathfinder.verify.quotations import quotes
from tests.documents.samples import pdf

HTML = """<html><head><meta charset=utf-8><title>T</title><base href=/b/><link rel=canonical href=/c>
<meta name=citation_date content=2020/1/2><meta http-equiv=refresh content="x"><style>.a{display:none}
@media screen{p>b,#c{color:#fff}}</style><script type=application/ld+json>{"@type":"Article",
"author":[{"@id":"p","name":"A"}],"datePublished":"2020-01-02"}</script></head>
<body><nav><a href=x>Home</a></nav>
<h1>제목</h1><p class=a>No.</p><p style="opacity:1">It is <del>not <b>very</b></del> fast: 10<sup>-6</sup> s.
<ol start=3><li>H<sub>2</sub>O<li><pre>a\n b</pre></ol>
<table><tr><th>A<th>B<tr><td>1<br>2<td><s>−3%</s></table>
<math alttext="x^2"></math><p>速い。ﬁne… “Yes.”[1]"""
MARKDOWN = """---\ntitle: T\ndate: 2020-01-02\n---\n# A

It is **very** ~~slow~~ [fast](http://x.org/a). <!-- c -->
\n| a | b |\n|---|---|\n| 1 | _2_ |\n\n- one\n- `two`\n\n> Quoted\n> text.\n\n```\ncode\n```\n\nB\n---\n"""
SEEDS = {
    "https://example.org/a.html": HTML.encode(),
    "a.md": MARKDOWN.encode(),
    "a.txt": MARKDOWN.encode(),
    "a.py": b"# One, and\n# two.\n\ndef f():\n    return -1\n",
    "a.pdf": pdf(
        [("Title", 740, 18), ("An inter-", 700), ("national 10", 688)], [("go on.", 700)], info="/Title (T)"
    ),
}


def mutated(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.randint(1, 6)):
        at, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        piece = data[other : other + chance.randint(1, 30)]
        inserted = chance.choice([b"", chance.randbytes(1), piece, piece, piece * 80])
        data = data[:at] + inserted + data[at + chance.choice([0, 0, 1, 8]) :]
    return data


def check(data: bytes, address: str, chance: random.Random) -> None:
    try:
        snapshot = read_bytes(data, address)
    except Refusal:
        return
    start = chance.randrange(len(snapshot.text))
    words = snapshot.text[start : start + 40]
    matches = [quotes.find(snapshot, words), quotes.find(snapshot, f"{words[:15]} ... {words[25:]}")]
    for passage in passages(snapshot):
        assert quotes.find(snapshot, passage.text), passage.text
        matches.append(quotes.of_passage(snapshot, passage.n))
    for match in filter(None, matches):
        assert match.text in match.sentence
        assert quotes.find(snapshot, match.text), match.text
        assert quotes.find(snapshot, match.sentence), match.sentence
        deep_link(address, match.text, match.page)
    quotes.nearest(snapshot, words)


def main(rounds: int = 5000, seed: int = 0) -> None:
    for number in range(seed, seed + rounds):
        chance = random.Random(number)
        address = chance.choice(list(SEEDS))
        try:
            check(mutated(SEEDS[address], chance), address, chance)
        except Exception as error:
            error.add_note(f"Seed {number}, {address}")
            raise
    print(f"{rounds} documents read.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
