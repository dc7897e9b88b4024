from pathfinder.cli import verbs
from pathfinder.core import bundle
from tests.docs import reference
from tests.rig.host import ROOT


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "Run `make docs`."


def test_it_has_every_verb_and_tool():
    page = reference.page()
    modules = (ROOT / "scripts").joinpath(*verbs.__name__.split(".")).glob("[a-z]*.py")
    assert [path.stem for path in modules if f"\n### pathfinder {path.stem}\n" not in page] == []
    assert [name for name in bundle.tool_specs() if f"\n#### {name}\n" not in page] == []
    assert "\n### pathfinder branch open\n" in page
    assert "| `findings[].verdict` | `NEW`" in page


def test_it_does_not_depend_on_the_terminal(monkeypatch):
    usual = reference.page()
    monkeypatch.setenv("COLUMNS", "40")
    assert reference.page() == usual
