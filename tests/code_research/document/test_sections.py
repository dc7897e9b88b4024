"""An honest research completes however its sections are titled and nested."""

import re

import pytest

from pathfinder.code_research.document import sections
from pathfinder.code_research.document.research_document import ResearchDocument
from tests.code_research.sample import document

STYLES = {
    "nested": re.sub(r"(?m)^## (?=[0-9])", "### ", document()).replace("### 1.", "## In Detail\n\n### 1."),
    "two subjects": document()
    .replace("Architecture & Structure", "Architecture & Data Flow")
    .replace("Shared Infrastructure", "Shared Infrastructure & Test Utilities"),
    "tests inside": document().replace("## Testing Patterns", "### Testing Patterns"),
    "no appendix": document({"Key Files": None, "Constraints": None}),
}


@pytest.mark.parametrize("style", STYLES)
def test_an_honest_outline_completes(research, style):
    assert research.finish(STYLES[style])["research_complete"]
    assert set(sections.SCOPES) <= set(ResearchDocument.parse(research.text).bodies)
    assert set(research.states().values()) == {"holds"}


def test_a_known_title_outranks_its_number():
    assert sections.key_of("2. Testing Patterns") == "testing"


def test_a_rerun_that_wrote_nothing_is_pointed_out(finished):
    finished("start", force_rerun=True)
    assert any("as it was before" in warning for warning in finished("finish")["warnings"])
    finished("start", force_rerun=True)
    assert not finished.finish(document({"Constraints": "- New."}))["warnings"]
