"""How a lesson shows the calls that it rests on."""

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pathfinder.core.strings import one_line
from pathfinder.memory.lessons import examples


@given(st.text("`<>&\\*[]|a \n", min_size=1).filter(str.strip))
def test_a_code_span_shows_its_text_as_it_is(text):
    (span,) = MarkdownIt().parseInline(examples.code_span(text))[0].children
    assert (span.type, span.content) == ("code_inline", one_line(text))


@given(st.integers(0, 400), st.integers(0, 400))
def test_shortening_keeps_the_part_that_failed(before, after):
    short = examples.shorten(f"{'a' * before} --stat {'b' * after}", 200, "--stat")
    assert "--stat" in short
    assert len(short) <= 202
