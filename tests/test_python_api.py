"""The Python API, as docs/python-api.md describes it."""

import subprocess
import sys
from pathlib import Path

import pytest

import pathfinder
from pathfinder.core.errors import Refusal


def test_a_quotation_is_found_in_a_file_with_its_offsets_and_heading(tmp_path):
    path = tmp_path / "notes.md"
    path.write_text("# Locks\n\nNo one writer is slow.\n\n## WAL\n\nOne writer.\n")
    document = pathfinder.open_document(path)
    assert document.title == "Locks"
    assert pathfinder.open_document(str(path)).text == document.text

    match = pathfinder.find_quote(document, "one writer")
    assert (match.text, match.line, match.heading) == ("One writer", 7, "Locks › WAL")
    assert document.text[match.start : match.end] == match.text
    assert pathfinder.find_quote(document, "WAL").heading == ""
    assert pathfinder.find_quote(document, "two writers") is None


def test_a_web_address_is_fetched(site):
    document = pathfinder.open_document(site.article("/a", "It is fast."))
    assert pathfinder.find_quote(document, "IT IS FAST").text == "It is fast"


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(Refusal, match="no such file"):
        pathfinder.open_document(tmp_path / "missing.md")


def test_importing_the_package_imports_nothing_else():
    code = "import sys; before = set(sys.modules); import pathfinder; print(*set(sys.modules) - before)"
    scripts = Path(pathfinder.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-S", "-c", code], cwd=scripts).split() == [b"pathfinder"]
