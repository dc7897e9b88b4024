"""Whatever was not read is named to the worker, in `status`, in `run --json` and in the report."""

import json
import shutil
from pathlib import Path

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.documents.limits import MAX_BYTES

NOTE = "The warden guesses that the heron colony has about 90 nests in this spring's survey.\n"
REASONS = {
    "docs/damaged.pdf": "corrupt",
    "docs/huge.txt": "larger than 30 MB",
    "docs/scores.hwp": "(.hwp) are not read",
    "docs/dump.dat": "no known format",
    "docs/ignored.md": "Git ignores it",
    "docs/teaser.html": "Only a teaser",
    "docs/chart.png": "(.png) are not read",
}


@pytest.fixture
def docs(project):
    folder = project / "docs"
    folder.mkdir()
    contents = {
        "note.md": NOTE,
        "damaged.pdf": "%PDF-1.4 cut short",
        "scores.hwp": "x",
        "dump.dat": "\0\1\2",
        "ignored.md": NOTE,
        ".gitignore": "ignored.md\n",
        "teaser.html": f"<p>{NOTE * 4}<p>Subscribe to read the full story.",
        "chart.png": "x",
    }
    for name, text in contents.items():
        (folder / name).write_text(text)
    with (folder / "huge.txt").open("w") as file:
        file.truncate(MAX_BYTES + 1)
    return folder


def report_data(cli):
    return json.loads(Path(cli("report", "--format", "json", "--json").json["path"]).read_text())


def reasons(data):
    return {row["source"]: row["reason"] for row in data["unread"]}


def test_a_run_names_every_file_that_it_did_not_read(docs, cli, project):
    run = cli("run", "How many heron nests?", "--sources", "docs", "--no-model", "--json").json
    assert reasons(run).keys() == REASONS.keys() and run["unread"][-1]["source"] == "docs/chart.png"
    assert all(words in reasons(run)[name] for name, words in REASONS.items())
    assert cli("status", "--json").json["unread"] == report_data(cli)["unread"] == run["unread"]
    for shown in (cli("status").out, (project / run["report_html"]).read_text()):
        assert all(name in shown for name in REASONS)


def test_the_worker_is_told_and_a_mended_file_leaves_the_list(docs, begin):
    session = begin(sources=["docs"])
    assert "docs/huge.txt" in reasons(session.status())
    assert session.read(find="heron nests")["unread_count"] == len(REASONS)
    (docs / "huge.txt").write_text(NOTE)
    (docs / "damaged.pdf").unlink()
    session.read(find="heron nests")
    assert reasons(session.status()).keys() == REASONS.keys() - {"docs/huge.txt", "docs/damaged.pdf"}


def test_a_dead_link_is_named_until_it_is_read(web_session, site):
    url = site.url("/herons")
    before = web_session.contents()
    with pytest.raises(Refusal):
        web_session.read(source=url)
    assert "404" in reasons(web_session.status())[url] and web_session.contents() == before
    web_session.explore()
    assert url in json.loads(web_session.text("unread.json"))
    web_session.read(source=site.article("/herons", NOTE))
    assert web_session.status()["unread"] == []


def test_a_copy_of_the_project_names_the_closed_folder(docs, begin, project, cli, tmp_path, monkeypatch):
    (docs / "huge.txt").unlink()
    begin(sources=["docs"])
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "copy", symlinks=True))
    for data in (cli("status", "--json").json, report_data(cli)):
        assert "closed" in reasons(data)["docs"]


def test_a_folder_with_nothing_to_read_is_refused_with_the_reasons(begin, project):
    (project / "docs").mkdir()
    (project / "docs/scores.hwp").write_text("x")
    with pytest.raises(Refusal, match=r"scores\.hwp: Files of this kind"):
        begin(sources=["docs"])
