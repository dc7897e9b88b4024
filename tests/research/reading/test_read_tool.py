import json
import shutil

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.documents import reader
from pathfinder.research.reading import passage_index
from pathfinder.tools.table import Call, invoke

DESIGN = """---
title: Lock design
date: 2024-03-05
status: Superseded
---
# Locks

Heron takes one lock for each
table, and it isn't released early.

## Timeouts

A lock is given up after `30` seconds (see f(x) * 2).

### Retries

A client tries three times.

## Backups

Backups run at night.
"""


@pytest.fixture
def write(project):
    def write(name, text):
        path = project / "docs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    write("design.md", DESIGN)
    write("notes/logo.txt", "The logo is grey, and shows no lock.\n")
    return write


@pytest.fixture
def read(begin, write):
    return begin("How long is a lock held?", sources=["docs"]).read


def places(reply):
    return [(hit["source"], hit["n"]) for hit in reply["passages"]]


def test_a_hit_shows_its_sources_title_date_and_status(read):
    hit = read(find="timeout in seconds")["passages"][0]
    assert (hit["title"], hit["published"], hit["status"]) == ("Lock design", "2024-03-05", "Superseded")
    assert hit["heading"] == "Locks › Timeouts"


@pytest.mark.parametrize(
    ("literal", "n"),
    [("EACH TABLE", 1), ("isn’t", 1), ("after `30` seconds", 2), ("f(x) * 2", 2), ("hree ti", 3)],
)
def test_exact_finds_a_literal_string_however_it_is_wrapped_or_typed(read, literal, n):
    assert places(read(exact=literal)) == [("docs/design.md", n)]


def test_exact_counts_every_occurrence_and_shows_absence(read):
    reply = read(exact=["a lock", "lock.*table", "Retries"])
    present, absent, heading = reply["exact"]
    assert present["sources"] == {"docs/design.md": 1}
    assert (absent["count"], reply["sources_searched"]) == (0, 2)
    assert heading["in_headings_or_menus"][0]["n"] == 3


def test_several_queries_are_answered_in_one_reply(read):
    reply = read(find=["backup", "grey", "volcano"])
    assert [(hit["query"], hit["n"]) for hit in reply["passages"]] == [("backup", 4), ("grey", 1)]
    assert reply["no_match"] == ["volcano"]


def test_a_folder_or_a_file_narrows_a_search(read):
    assert places(read(source="notes", find="lock")) == [("docs/notes/logo.txt", 1)]
    assert read(source="design.md", exact="grey")["exact"][0]["count"] == 0
    with pytest.raises(Refusal, match="named sources"):
        read(source="docs/..", find="lock")


def test_the_list_says_what_has_been_read(read):
    read(source="docs/design.md")
    listed = read()
    assert [(row["source"], row["read"]) for row in listed["sources"]] == [
        ("docs/design.md", True),
        ("docs/notes/logo.txt", False),
    ]
    assert listed["folders"][0] == {"folder": "docs", "sources": 1, "dates": "2024-03-05"}


def test_headings_lead_to_sections_and_ranges(read):
    def numbers(**arguments):
        return [passage["n"] for passage in read(source="design.md", **arguments)["passages"]]

    headings = read(source="design.md", headings=True)["headings"]
    assert [row["passages"] for row in headings] == ["1-4", "2-3", "3-3", "4-4"]
    assert numbers(section="timeouts") == [2, 3]
    assert numbers(section="Timeouts › Retries") == [3]
    assert numbers(passages="1, 3-99") == [1, 3, 4]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": "design.md", "section": "Prices"}, "Its headings: Locks; Timeouts"),
        ({"source": "design.md", "passages": "9"}, "passages 1 to 4"),
        ({"source": "design.md", "passages": "all"}, "numbers and ranges"),
        ({"source": "notes", "headings": True}, "is a folder"),
        ({"headings": True}, "give the `source` too"),
        ({"find": "lock", "page": 2}, "pages 1 to 1"),
    ],
)
def test_a_request_that_cannot_be_met_says_what_can(read, arguments, message):
    with pytest.raises(Refusal, match=message):
        read(**arguments)


def test_a_near_copy_is_named_but_a_changed_figure_is_shown(read, write):
    text = "The cache of every worker holds {} entries and drops its oldest entry first when memory runs {}."
    write("a.txt", text.format(40, "low"))
    write("b.txt", text.format(40, "short"))
    write("c.txt", text.format(50, "low"))
    first, second = read(find="cache")["passages"]
    assert (first["also_in"], second["source"]) == (["docs/b.txt"], "docs/c.txt")


def test_one_file_does_not_crowd_out_another_and_pages_give_the_rest(read, write):
    write("many.txt", "\n\n".join(f"Quota {n} is a quota of quotas." for n in range(60)))
    write("one.txt", "Somewhere in this much longer sentence about other things stands the word quota.")
    first = read(find="quota")
    second = read(find="quota", page=first["next_page"])
    assert places(first)[4] == ("docs/one.txt", 1)
    assert len(json.dumps(first)) < 6500
    assert len(set(places(first) + places(second))) == len(places(first) + places(second)) == 61


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Он читал старые книги в библиотеке.", "книга"),
        ("Die Häuser in der Stadt sind nicht billig.", "Haus"),
        ("Los niños de la escuela cantaron en el patio.", "cantar"),
        ("Kirjat ovat taloissa ja se on hyvä.", "talo"),
        ("Les chevaux sont dans le pré.", "cheval"),
    ],
)
def test_each_source_is_stemmed_in_its_own_language(read, write, text, query):
    write("other.txt", text)
    assert places(read(find=query)) == [("docs/other.txt", 1)]


def test_an_edited_or_removed_file_leaves_the_index(read, write, project):
    assert read(find="grey")["passages"]
    write("notes/logo.txt", "The logo is now blue.\n")
    (project / "docs" / "design.md").unlink()
    assert places(read(find=["grey", "backup", "blue"])) == [("docs/notes/logo.txt", 1)]


def test_a_copied_project_is_told_that_its_folder_is_closed(begin, write, project, tmp_path):
    session = begin(sources=["docs"])
    copy = Call(shutil.copytree(project, tmp_path / "copy", symlinks=True))
    reply = invoke("read", copy, {"session": session.id, "find": "lock"})
    assert reply["passages"] == []
    assert reply["unread"][0].startswith("docs: It is closed")


def test_a_file_whose_reader_fails_is_named_and_the_rest_are_searched(read, monkeypatch):
    read_file = reader.read_file

    def fail_on_the_logo(path, address, **options):
        if "logo" in address:
            raise ValueError("a bug")
        return read_file(path, address, **options)

    monkeypatch.setattr(reader, "read_file", fail_on_the_logo)
    reply = read(find="lock")
    assert {source for source, _ in places(reply)} == {"docs/design.md"}
    assert "logo.txt" in reply["unread"][0]


@pytest.mark.parametrize("arguments", [{}, {"find": "timeout"}, {"exact": "a lock"}, {"find": "secret"}])
def test_skimming_a_folder_changes_no_reply(begin, write, monkeypatch, arguments):
    write("hidden.md", "A visible line.\n\n<!-- a lock is secret -->\n")
    in_full = begin("Locks?", sources=["docs"]).read(**arguments)
    monkeypatch.setattr(passage_index, "_MIN_SOURCES_FOR_SKIMMING", 1)
    assert begin("Locks?", sources=["docs"]).read(**arguments) == in_full


def test_the_planner_sees_the_sources_closest_to_the_question(call, write):
    session = call("start", question="What colour is the logo?", sources=["docs"], depth="quick")["session"]
    overview = call("next", session=session)["overview"]
    assert [row["source"] for row in overview["closest"]] == ["docs/notes/logo.txt", "docs/design.md"]
    assert overview["closest"][1]["status"] == "Superseded"
