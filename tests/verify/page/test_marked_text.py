import pytest
from selectolax.lexbor import LexborHTMLParser

from pathfinder.text.labels import Language, labels
from pathfinder.verify.page.marked_text import MarkedStatement, render
from pathfinder.verify.statements import split_statements
from pathfinder.verify.verdicts import SentenceVerdict


def rendered(markdown, verdict=SentenceVerdict.SUPPORTED, marked=True):
    found = split_statements(markdown) if marked else []
    statements = [MarkedStatement(f"s{n}", one.start, one.end, verdict) for n, one in enumerate(found)]
    return LexborHTMLParser(
        render(markdown, statements, labels(Language.ENGLISH), link_target=lambda _: None)
    )


def structure(page):
    page.unwrap_tags(["span"])
    return page.body.html


@pytest.mark.parametrize(
    "markdown",
    [
        '**"No."** It is *not* ready. _Wait._',
        "**One. Two.** Three, with `a. B` in it.",
        "# Title\n\n> Quoted. And\n> continued.\n\n1. First.\n   - Nested.\n2. Second.",
        "| a | `b` |\n|---|--:|\n| x \\| y | **z** |\n|  | w |",
        "- [ ] Measure it.\n- [x] Ask.",
        "**WAL(로그)**은 안전하다. 그렇다.\r\n\r\n```\ncode. More.\n```",
    ],
)
def test_marking_statements_changes_nothing_else(markdown):
    assert structure(rendered(markdown)) == structure(rendered(markdown, marked=False))


def test_a_statement_holds_its_own_words_even_where_emphasis_crosses_its_end():
    page = rendered("It is **safe. Use** `it` now.")
    words = ["".join(span.text() for span in page.css(f'[data-statement="s{n}"]')) for n in (0, 1)]
    assert words == ["It is safe.", "Use it now."]
    assert [span.id for span in page.css("[id]")] == ["s0", "s1"]


def test_each_failed_statement_is_followed_by_a_link_to_its_note():
    page = rendered("It flies. It swims.", SentenceVerdict.UNSUPPORTED)
    assert " ".join(page.body.text().split()) == "It flies. ⚠ unsupported It swims. ⚠ unsupported"
    assert [link.attributes["href"] for link in page.css("a")] == ["#s0-note", "#s1-note"]
