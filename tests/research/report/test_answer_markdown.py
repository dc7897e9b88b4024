import pytest
from hypothesis import given
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from pathfinder.research.report.answer_markdown import make_inert
from tests.research.report import inert


def live_elements(markdown):
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    return LexborHTMLParser(html).css("a, img, script, div")


@pytest.mark.parametrize(
    "answer",
    [
        "Use `List<int>` and `handlers[0](event)` [claim_1].",
        "```html\n<img src=x>\n[a](b)\n```",
        "It takes <5 ms, and a < b [claim_1]: that is what was measured.",
    ],
)
def test_code_and_plain_text_stay_as_written(answer):
    assert make_inert(answer) == answer


@pytest.mark.parametrize(
    "answer",
    [
        "![x](https://other.example/a)",
        "`code` <img src=x> `more`",
        "<1@other.example>",
        "[x]\n\n[x]: https://other.example/",
        "`a\n<div>b`",
        "| a | b |\n|-|-|\n| `x | <img src=x>` |",
    ],
)
def test_links_images_and_html_become_text(answer):
    assert live_elements(answer)
    assert not live_elements(make_inert(answer))


@given(inert.TEXTS)
def test_no_text_stays_live(answer):
    assert not live_elements(make_inert(answer).encode(errors="replace").decode())
