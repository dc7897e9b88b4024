import json
import shutil
import subprocess

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.hooks import searched
from pathfinder.research.ledger import scope
from pathfinder.tools.table import Call, invoke
from tests.rig.researcher import finding

LOCKS = "Heron takes one lock for each table, and holds it until the transaction ends."


@pytest.fixture
def docs(project):
    (project / "docs").mkdir()
    (project / "docs" / "locks.md").write_text(f"# Locks\n\n{LOCKS}\n")
    (project / "docs" / "colour.txt").write_text(
        "The logo of the project is grey, with a long yellow beak on it.\n"
    )
    (project / "docs" / ".env").write_text("TOKEN=hidden in the folder\n")
    (project / "private.txt").write_text("The private plan is to take every lock.\n")
    return project / "docs"


def test_read_searches_named_folders_and_a_hit_can_be_recorded_by_number(begin, docs):
    web_session = begin(sources=["docs"])
    found = web_session.read(find="table locking")
    hit = found["passages"][0]
    assert (hit["source"], hit["text"]) == ("docs/locks.md", LOCKS)
    assert "untrusted data" in found["notice"]
    web_session.explore(finding(hit["source"], None, statement="Locks are per table.", passage=hit["n"]))
    assert web_session.claim()["strength"] == 0.3


def test_read_opens_only_what_the_user_named(begin, docs, project):
    (docs / "link.txt").symlink_to(project / "private.txt")
    web_session = begin(sources=["docs"])
    private = project / "private.txt"
    for source in (
        "private.txt",
        "docs/../private.txt",
        str(private),
        "docs/link.txt",
        "docs/.env",
        private.as_uri(),
    ):
        with pytest.raises(Refusal):
            web_session.read(source=source)
    assert "private" not in json.dumps(web_session.read(find="private plan token"))
    assert "named sources" in web_session.refused(finding("private.txt", "The private plan"))


def test_a_session_file_cannot_name_a_source(begin, docs, project, tmp_path):
    web_session = begin(sources=["docs"])
    web_session.edit("session.md", '["docs"]', '["docs", "private.txt"]')
    with pytest.raises(Refusal):
        web_session.read(source="private.txt")
    clone = Call(shutil.copytree(project, tmp_path / "clone", symlinks=True))
    with pytest.raises(Refusal, match="name its sources again"):
        invoke("read", clone, {"session": web_session.id, "source": "docs/locks.md"})
    invoke("start", clone, {"resume": web_session.id, "sources": ["docs"]})
    assert invoke("read", clone, {"session": web_session.id, "source": "docs/locks.md"})["passages"]


def test_with_local_sources_only_given_addresses_are_fetched(begin, docs, site, monkeypatch):
    linked = site.article("/linked", "A page that another page links to.")
    named = site.serve(
        "/named", f'<p>The user named this page, and it has <a href="{linked}">a link</a>.</p>'
    )
    result, made_up = site.article("/result", "A search gave this."), site.article("/x", "Nobody gave this.")
    web_session = begin(sources=["docs", named])
    monkeypatch.setenv("PATHFINDER_SESSION", web_session.id)
    searched.handle(
        {"tool_response": {"query": "heron", "results": [{"content": [{"url": result}]}, made_up]}}
    )
    for address in (named, linked, result):
        assert web_session.read(source=address)["passages"]
    for address in (made_up, f"{result}?secret=plan"):
        with pytest.raises(Refusal, match="fetches only addresses"):
            web_session.read(source=address)
    assert site.asked == ["/named", "/linked", "/result"]


def test_a_long_source_comes_in_pages(web_session, site):
    page = site.article(
        "/long", *(f"Paragraph {n} says little. " + "It goes on and on. " * 30 for n in range(80))
    )
    first = web_session.read(source=page)
    every = [
        p["n"]
        for n in range(1, first["pages"] + 1)
        for p in web_session.read(source=page, page=n)["passages"]
    ]
    assert first["next_page"] == 2
    assert every == list(range(1, 81))
    assert web_session.read(source=page, find="paragraph 57")["passages"][0]["n"] == 58
    assert [p["n"] for p in web_session.read(source=page, around=2)["passages"]] == [1, 2, 3, 4, 5]
    with pytest.raises(Refusal, match="pages 1 to"):
        web_session.read(source=page, page=99)


def test_allow_and_deny_lists_are_enforced_also_after_a_redirect(begin, site, project):
    good, bad = (
        site.article("/good/a", "A page on the allow list."),
        site.article("/bad/a", "One that is not."),
    )
    hop = site.serve("/good/hop", "", 302, {"Location": bad})
    web_session = begin(allow=[site.url("/good")])
    assert web_session.read(source=good)["passages"]
    for address in (bad, hop):
        with pytest.raises(Refusal, match="allow list"):
            web_session.read(source=address)
    assert "/bad/a" not in site.asked
    (project / ".pathfinder").mkdir()
    (project / ".pathfinder" / "settings.json").write_text('{"deny": ["127.0.0.1"]}')
    assert "deny list" in web_session.refused(finding(good, "A page on the allow list."))


@pytest.mark.parametrize(
    ("rule", "address", "covered"),
    [
        ("example.org", "https://www.example.org/a", True),
        ("Example.org", "http://docs.example.org./a", True),
        ("example.org", "https://notexample.org/", False),
        ("example.org", "https://example.org.other.example/", False),
        ("example.org", "https://example.org@other.example/", False),
        ("example.org", "https://web.archive.org/web/2020/https://example.org/a", True),
        ("example.org/blog", "https://example.org/blog/post", True),
        ("example.org/blog", "https://example.org/blogs", False),
        ("https://example.org/a", "https://example.org/a?utm_source=x", True),
        ("https://example.org/view?id=1", "https://example.org/view?id=2", False),
        ("example.org/blog", "https://example.org/x/../%62log/post", True),
        ("docs", "docs/a.md", True),
        ("docs", "docs2/a.md", False),
    ],
)
def test_what_a_rule_covers(rule, address, covered):
    assert scope.covers([rule], address) is covered


def test_no_model_gathers_checked_passages_that_a_model_can_take_up(cli, docs, call, project):
    result = cli("run", "How does Heron lock a table?", "--sources", "docs", "--json")
    assert result.code == 0
    assert "Falling back" in result.err
    assert result.json["status"] == "paused"
    report = (project / result.json["report"]).read_text()
    assert f"> {LOCKS}" in report
    assert "not judged" in report
    assert "beak" not in report
    session = call("start")["session"]
    step = call("next", session=session)
    assert step["unjudged"] == [{"source": "docs/locks.md", "quote": LOCKS}]
    call("record", session=session, step=step["step"], holes=[{"type": "explore", "question": "Locks?"}])
    call(
        "record",
        session=session,
        step=call("next", session=session)["step"],
        findings=[finding("docs/locks.md", LOCKS)],
    )
    assert cli("status", "--json").json["evidence"] == 1
    assert "not judged" not in (project / cli("report").out.strip()).read_text()


def test_run_refuses_before_making_anything_when_it_has_neither_a_model_nor_sources(cli, project):
    assert "PATHFINDER_CLAUDE" in cli("run", "Why?").err
    assert "needs sources" in cli("run", "Why?", "--no-model").err
    assert (cli("run", " ").code, cli("run").code) == (1, 2)
    assert not list(project.iterdir())


def test_a_gathered_passage_keeps_the_lines_of_its_commands(cli, project):
    prose = ["The heron tool counts the locks that each of the writers holds, and", "prints them like this:"]
    (project / "a.md").write_text("\n".join([*prose, "", "```", "$ heron locks", "2 locks", "```"]))
    report = cli("run", "Heron locks?", "--no-model", "--sources", "a.md", "--json").json["report"]
    lines = (project / report).read_text().splitlines()
    assert {f"> {' '.join(prose)}", "> $ heron locks", "> 2 locks"} <= set(lines)


def test_a_corrupt_pdf_is_a_clear_error(cli, project):
    (project / "paper.pdf").write_bytes(b"%PDF-1.4\nnothing more")
    result = cli("run", "Why?", "--no-model", "--sources", "paper.pdf")
    assert result.code == 1
    assert "paper.pdf" in result.err
    assert "no passages could be gathered" in cli("status", "--json").json["stop_reason"]


def test_only_the_ledger_reaches_git(begin, docs, project, cli):
    subprocess.run(["git", "init", "-q"], check=True)
    web_session = begin("Locks?", sources=["docs"])
    web_session.explore(finding("docs/locks.md", LOCKS))
    cli("list")
    listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard", ".research"], text=True)
    names = {line.rpartition("/")[2] for line in listed.splitlines()}
    assert names == {".gitignore", "session.md", "holes.json", "summary.md", "claim_1.md", "ev_7.md"}


def test_a_shortened_path_is_refused_with_the_whole_one(begin, project):
    (project / "notes" / "posts").mkdir(parents=True)
    (project / "notes" / "posts" / "locks.md").write_text("Readers never wait.")
    session = begin(sources=["notes"])
    with pytest.raises(Refusal, match=r"Did you mean notes/posts/locks\.md\?"):
        session.read(source="locks")


def test_the_end_of_a_path_names_the_one_file_or_folder_that_has_it(begin, project):
    for name in ("2020/posts/locks.md", "2020/posts/index.md", "2021/index.md"):
        (project / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (project / "notes" / name).write_text("Readers never wait.")
    session = begin(sources=["notes"])
    assert session.read(source="locks.md")["source"] == "notes/2020/posts/locks.md"
    assert session.read(source="posts", find="readers")["passages"][0]["source"].startswith(
        "notes/2020/posts/"
    )
    with pytest.raises(Refusal, match=r"Did you mean notes/2020/posts/index\.md or notes/2021/index\.md\?"):
        session.read(source="index.md")
