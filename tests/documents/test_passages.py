"""A document is split into numbered passages under their headings."""

from pathfinder.documents.passages import passages
from pathfinder.verify.quotations import quotes
from tests.documents.samples import page, words


def test_passages_follow_the_page_and_leave_out_its_menus():
    snapshot = page(
        "<nav><a href=/>Home</a></nav><main><h1>Guide</h1><h2>Modes<a href=#m>¶</a></h2>"
        "<p>There are two:</p><ol><li><p>Journal</p><li>WAL</ol><p>Pick <b>one</b>.</p>"
        "<h2>Use</h2><pre>if x:\n    run()</pre>"
        "<table><tr><th>Mode<th>Size<tr><td>WAL<td>1<br>2<br></table></main><footer>© Us</footer>"
    )
    assert [(passage.n, passage.heading, passage.text) for passage in passages(snapshot)] == [
        (1, "Guide › Modes", "There are two:\n\n1. Journal\n2. WAL"),
        (2, "Guide › Modes", "Pick one."),
        (3, "Guide › Use", "if x:\n    run()"),
        (4, "Guide › Use", "| Mode | Size |\n| WAL | 1 · 2 |"),
    ]
    assert quotes.find(snapshot, "© Us")


def test_a_long_table_repeats_its_columns_in_the_heading():
    rows = "".join(f"<tr><td>row {n}<td>{words(n, 20)}" for n in range(30))
    assert passages(page(f"<table><tr><th>Name<th>Use{rows}</table>"))[-1].heading == "| Name | Use |"


def test_a_term_stays_with_its_definition_and_a_footer_dates_the_page():
    long = "It syncs at the most critical moments, and less often than the others do. " * 4
    terms = f"<dl><dt>NORMAL (1)<dd>{long}<dt>OFF (0)<dd>{long}</dl>"
    markup = f"{terms}<p>This page last modified on 2018-11-26 12:01:01 UTC"
    snapshot = page(markup)
    assert [passage.text.split("\n")[0] for passage in passages(snapshot)][:2] == ["NORMAL (1)", "OFF (0)"]
    assert snapshot.published == "2018-11-26"


def test_the_day_on_which_sphinx_built_a_page_is_not_its_date():
    footer = "<p>Last updated on October 07, 2026.<br>Created using <a href='/s'>Sphinx</a> 5.3.0."
    assert page(f"<p>{'Threads share their memory. ' * 20}{footer}").published == ""
