"""Fuzz the HTML and BibTeX reports with hostile text: `python -m tests.fuzz.fuzz_report [EXAMPLES]`."""

import sys
from pathlib import Path

from hypothesis import HealthCheck, given, settings

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from tests.research.report import inert

EXAMPLES = int(sys.argv[1]) if len(sys.argv) > 1 else 2000


@settings(max_examples=EXAMPLES, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(inert.TEXTS, inert.ADDRESSES)
def text_stays_text(text, address):
    inert.check(Path("project"), text, address)


if __name__ == "__main__":
    text_stays_text()
    print(f"{EXAMPLES} reports stayed inert.")
