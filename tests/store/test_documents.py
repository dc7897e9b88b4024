import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pathfinder import store
from pathfinder.core import clock, dates, files, strings
from pathfinder.core.errors import Refusal
from pathfinder.research.ledger import sections
from pathfinder.store import Document

TRAPS = [
    "no",
    "3.10",
    "010",
    "12:30",
    "0123456",
    "20260201_143022",
    "2026-02-30",
    "null",
    "~",
    "1e3",
    "---",
    "a: b",
]
words = st.one_of(st.sampled_from(TRAPS), st.text(st.characters(exclude_categories=["Cs"])))
values = st.recursive(
    st.one_of(
        words, st.integers(-(10**15), 10**15), st.booleans(), st.none(), st.sampled_from([0.3, 1.0, 12.25])
    ),
    lambda inner: st.one_of(st.lists(inner, max_size=3), st.dictionaries(words, inner, max_size=3)),
    max_leaves=8,
)
headers = st.dictionaries(st.sampled_from(["on", "content", "handler", "a", "키"]), values)


def reread(document):
    return store.parse(files.decode(document.text.encode(), "file"), "file")


@given(headers, headers, st.sampled_from(["", "\n# Title\n", "---\nA rule opens it.\n---\n"]))
def test_what_is_written_is_what_is_read_and_any_yaml_reader_agrees(first, changes, body):
    document = reread(Document.new(first, body)).changed(**changes)
    assert (reread(document).meta, reread(document).body) == (first | changes, body)
    assert (yaml.safe_load(document.header) or {}) == first | changes


@pytest.mark.parametrize("word", TRAPS[:10])
def test_a_bare_word_is_what_the_schema_says(word):
    parsed = store.parse(
        f"---\nformat: 1\nkind: web\nstatus: paused\nquestion: {word}\n---\n", "file", "session"
    )
    assert parsed.meta["question"] == word


def test_a_change_leaves_comments_order_and_other_keys_alone():
    before = "---\n# mine\nb:\n\t- 1  # one\n\t- 2\n# between\nnote: |\n  two\n  lines\n"
    before += "a: 010 # why\nempty:\n---\nBody\n"
    after = store.parse(before, "file").changed(b=[3], note="one", empty=1, new=True).text
    assert (
        after == "---\n# mine\nb: [3]\n# between\nnote: one\na: 010 # why\nempty: 1\nnew: true\n---\nBody\n"
    )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("---\na: 1\n", "no closing"),
        ("---\na: 1\na: 2\n---\n", "line 3: `a` stands twice"),
        ("---\na: &x [1]\nb: *x\n---\n", "aliases"),
        ("---\n- 1\n---\n", "key: value"),
        ("---\na: b: c\n---\n", "line 2: the header is not valid YAML"),
        ("---\na: \x01\n---\n", "control character"),
        ("---\na: " + "[" * 60 + "]" * 60 + "\n---\n", "nested"),
    ],
)
def test_a_bad_header_names_its_cause(content, said):
    with pytest.raises(Refusal, match=said):
        store.parse(content, "file")


def test_text_in_a_legacy_encoding_names_the_cause():
    with pytest.raises(Refusal, match="line 2: not UTF-8"):
        files.decode("a\n한글".encode("cp949"), "file")


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14",
        "2026/3/14",
        "2026. 3. 14.",
        "2026년 3월 14일",
        "14.03.2026",
        "3/14/2026",
        "March 14th, 2026",
        "14 Mar 2026",
        "2026-03-14 9:00:00+09:00",
    ],
)
def test_date_spellings(spelling):
    assert clock.stamp(dates.parse(spelling)) == "2026-03-14T00:00:00Z"


@pytest.mark.parametrize("spelling", ["01/02/2026", "2026-02-30", "soon", ""])
def test_an_unclear_date_is_not_guessed(spelling):
    assert dates.parse(spelling) is None


@given(st.text(st.one_of(st.sampled_from("\\`*_[]<>|~&#;!()lt "), st.characters())))
def test_escaped_text_renders_as_itself_and_reads_back(raw):
    from markdown_it import MarkdownIt

    escaped, line = strings.markdown_text(raw), strings.one_line(raw)
    children = MarkdownIt().enable("strikethrough").parseInline(escaped)[0].children
    assert {child.type for child in children} <= {"text"}
    assert "".join(c.content for c in children) == line
    assert sections.plain(escaped) == line


@given(st.text())
def test_a_slug_is_a_short_safe_file_name(raw):
    slug = strings.slug(raw)
    assert len(slug.encode()) <= 60
    assert not set(slug) & set("/\\. \0$'\"`;")
