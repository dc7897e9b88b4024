import pytest

from pathfinder import store
from pathfinder.core import frontmatter


@pytest.mark.parametrize(
    ("text", "header", "body"),
    [
        ("---\na: 1\n---\n\nBody\n---\nMore", "a: 1\n", "\nBody\n---\nMore"),
        ("\n--- \na: 1\n---\t", "a: 1\n", ""),
        ("---\n---\nBody", "", "Body"),
        ("Body\n---\na: 1\n---\n", None, "Body\n---\na: 1\n---\n"),
    ],
)
def test_hooks_and_the_store_split_a_file_alike(text, header, body):
    document = store.parse(text, "lesson.md")
    assert frontmatter.split(text) == (header, body)
    assert (document.header, document.body) == (header, body)


@pytest.mark.parametrize("line", ["status: retired", '"status" : "retired" # old', "status: retired  # old"])
def test_a_plain_value_is_what_yaml_reads(line):
    header = f"nested:\n  status: active\n{line}\n"
    assert frontmatter.plain_value(header, "status") == "retired"
    assert store.parse(f"---\n{header}---\n", "lesson.md").meta["status"] == "retired"
