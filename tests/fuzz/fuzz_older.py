"""Fuzz the import of older sessions by seeded mutation: `python -m tests.fuzz.fuzz_older [EXAMPLES]`.

However its files are damaged, a session must import, keep its originals, pass `check` and report.
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from pathfinder.compat.api import migrate
from pathfinder.research import check
from pathfinder.research.ledger import load
from pathfinder.research.report import formats
from pathfinder.sessions.catalog import Session
from tests.compat.samples import ID, PROMPT_ONLY, STATE_FILES, contents, put
from tests.research.report import inert

PIECES = [
    *"\"'\\{}[],:#>|*`-\n\t\0\x85\u2028\u202e\ufeff٣가",
    *("\n## Quotes\n", "\n---\n", "\n# ", "claim_0", "ev_99999999", "hole_" + "9" * 30, "https://[", "단, "),
    *("\\ud800", "NaN", "1e999", "<script>", "&lt;", "[" * 2000, "\n- claim_1: REBUTS\n", "\n> \n", "1/0"),
]
VALUES = [None, True, -1, 0, 1e308, 10**12, "", " ", "\ud800", "x" * 9000, [], {}, [[]], [None], {"id": {}}]
VALUES += ["0001-01-01", "9999-12-31T23:59:59", "- ev_1: x", "## Quotes", "hole_1", "---", "\u0301", "a\nb"]
INDEX = {
    "version": "1.0",
    "sessions": {ID: {"question": "Q", "created_at": "", "iteration": 1, "status": ""}},
}


def other_value(chance, value):
    if not value or not isinstance(value, dict | list) or chance.random() < 0.1:
        return chance.choice(VALUES)
    changed = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    changed[key] = other_value(chance, value[key])
    return changed


def damaged(chance, name, text):
    if name.endswith(".json") and chance.random() < 0.6:
        return json.dumps(other_value(chance, other_value(chance, json.loads(text))))
    data = text.encode()
    for _ in range(chance.randint(1, 6)):
        start = chance.randint(0, len(data))
        piece = chance.choice(PIECES).encode() if chance.random() < 0.9 else chance.randbytes(2)
        data = data[:start] + piece + data[start + chance.choice([0, 0, 0, 1, 20, 200]) :]
    return data


def attempt(seed, project):
    chance = random.Random(seed)
    old = chance.choice([PROMPT_ONLY, STATE_FILES, PROMPT_ONLY | STATE_FILES])
    changes = {name: damaged(chance, name, text) for name, text in old.items() if chance.random() < 0.6}
    session = Session(project, ID)
    written = put(session.folder, old | changes)
    put(session.folder.parent, {"index.json": damaged(chance, "index.json", json.dumps(INDEX))})
    lines = migrate(project)
    assert any(line.startswith("Imported") for line in lines), lines
    assert contents(session.folder / "original") == written
    assert not (problems := check.check_session(session)["problems"]), problems
    inert.check_page(formats.rendered(load.read_ledger(session), *formats.REPORT_FORMATS)["report.html"])
    assert migrate(project) == []


if __name__ == "__main__":
    examples, failures = int(sys.argv[1]) if len(sys.argv) > 1 else 1000, 0
    for seed in range(examples):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["PATHFINDER_CACHE"] = f"{folder}/cache"
            try:
                attempt(seed, Path(folder))
            except Exception as error:
                failures += 1
                print(f"seed {seed}: {error!r:.400}")
    sys.exit(f"{failures} of {examples} failed." if failures else print(f"{examples} sessions imported."))
