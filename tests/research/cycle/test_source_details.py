"""What a source is, as the ledger uses it: supplied details, retractions, copies, works and publishers."""

import json

import pytest

from pathfinder.hooks import searched

FACT = "The heron colony grew to 412 nests."
DOI = "10.5555/heron.1"
PAPER = f"http://journal.example.org/doi/{DOI}"


def finding(source, verdict="NEW", **more):
    claim = {"statement": FACT} if verdict == "NEW" else {"claim": "findings[0]"}
    details = {"source": source, "quote": FACT, "source_type": "paper", "authority": 0.9}
    return {"verdict": verdict, **claim, **details, **more}


def report(session):
    assert session.cli("report", session.id, "--format", "json").code == 0
    return json.loads(session.text("report.json"))


@pytest.fixture
def supported_by(project, begin):
    """Writes files under docs/, and gives the report's claim that all of those with the fact support."""

    def record(files):
        for name, text in files.items():
            (project / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
            (project / "docs" / name).write_text(text)
        session = begin(sources=["docs"])
        first, *others = (f"docs/{name}" for name, text in files.items() if FACT in text)
        session.explore(finding(first), *(finding(other, "SUPPORTS") for other in others))
        return report(session)["claims"][0]

    return record


@pytest.fixture
def untitled(project, begin):
    text = f"{FACT}\n\nMarsh Notes, of 4 March 2021. They are a draft, and were not retracted.\n"
    (project / "2620.txt").write_text(text)
    return begin(sources=["2620.txt"])


def test_a_worker_supplies_details_in_the_sources_words_for_all_its_evidence(untitled):
    about = {"title": "marsh notes", "published": "4 March 2021", "status": "They are a draft"}
    untitled.explore(finding("2620.txt"), finding("2620.txt", "SUPPORTS", quote="Marsh Notes", about=about))
    source = report(untitled)["sources"][0]
    assert (source["title"], source["published"], source["status"]) == ("Marsh Notes", "2021-03-04", "Draft")
    assert source["supplied"] == ["title", "published", "status"]
    assert untitled.cli("check").code == 0


@pytest.mark.parametrize(
    ("about", "problem"),
    [
        ({"published": "5 March 2021"}, 'about.published: "5 March 2021" was not found'),
        ({"published": "Marsh Notes"}, "does not give a date"),
        ({"status": "were not retracted"}, "does not give one status"),
    ],
)
def test_a_detail_that_the_source_does_not_give_is_refused(untitled, about, problem):
    assert problem in untitled.refused(finding("2620.txt", about=about))


def test_a_retracted_paper_has_no_weight_nor_has_a_copy_of_it(web_session, outside):
    outside.crossref(DOI, "Herons", updated_by=["retraction"])
    copy = outside.site.article("/copy", FACT, head=f'<meta name="citation_doi" content="{DOI}">')
    web_session.explore(finding(outside.page(PAPER, FACT)), finding(copy, "SUPPORTS"))
    claim = report(web_session)["claims"][0]
    assert (claim["strength"], claim["standing"]) == (0, "unverified")
    assert [link["discounted"] for link in claim["evidence"]] == ["retracted", "retracted"]
    assert "Retracted" in web_session.report()


def test_refresh_learns_of_a_later_retraction(web_session, outside):
    outside.crossref(DOI, "Herons")
    web_session.explore(finding(outside.page(PAPER, FACT)))
    assert web_session.claim()["strength"] == 0.3
    outside.crossref(DOI, "Herons", updated_by=["retraction"])
    web_session.cli("refresh")
    assert web_session.claim()["strength"] == 0


def test_a_project_can_turn_the_services_off(web_session, outside, project):
    (project / ".pathfinder").mkdir(exist_ok=True)
    (project / ".pathfinder/settings.json").write_text('{"services": false}')
    web_session.read(source=outside.page(PAPER, FACT))
    assert outside.told == []


def test_evidence_says_that_the_search_hit_was_read(web_session, site, monkeypatch):
    url = site.serve("/walled", "", 403)
    monkeypatch.setenv("PATHFINDER_SESSION", web_session.id)
    hits = [{"title": "Herons", "url": url, "snippet": FACT}]
    searched.handle({"tool_response": {"query": "herons", "results": [{"content": hits}, "A summary."]}})
    web_session.explore(finding(url))
    data = report(web_session)
    assert (data["sources"][0]["via"], data["claims"][0]["standing"]) == ("search result text", "supported")
    assert "403" in data["unread"][0]["reason"]


@pytest.mark.parametrize(("second_status", "works"), [("Final", 2), ("Superseded", 1)])
def test_a_superseded_document_is_no_further_work(supported_by, second_status, works):
    notes = {"old.txt": second_status, "new.txt": "Final"}
    claim = supported_by(
        {name: f"Title: {name}\nStatus: {status}\n\n{FACT}" for name, status in notes.items()}
    )
    assert claim["supporting_works"] == works and claim["evidence"][1]["discounted"] == ""


def test_a_superseded_document_still_counts_by_itself(supported_by):
    assert supported_by({"old.txt": f"Status: Superseded\n\n{FACT}"})["standing"] == "supported"


@pytest.mark.parametrize(
    ("files", "works"),
    [
        (
            {
                f"{name}.html": f"<title>{name} — Heron 3 documentation</title><h1>{name}</h1><p>{FACT}"
                for name in "AB"
            },
            1,
        ),
        ({f"{name}.html": f"<title>{name} — Marsh News</title><h1>{name}</h1><p>{FACT}" for name in "AB"}, 2),
        ({"mkdocs.yml": "site_name: Heron", "docs/a.md": FACT, "docs/guide/b.md": FACT}, 1),
        (
            {"conf.py": "x = 1", "index.rst": "Notes"}
            | {f"{n}.rst": f"Author: {n} Kim\nCreated: 2021-03-04\n\n{FACT}" for n in "AB"},
            2,
        ),
    ],
)
def test_the_pages_of_one_manual_are_one_work(supported_by, files, works):
    assert supported_by(files)["supporting_works"] == works


def test_local_files_have_their_own_publishers(supported_by):
    saved_page = f'<link rel="canonical" href="https://news.example.org/herons"><p>{FACT}'
    claim = supported_by(
        {
            "society/a.md": FACT,
            "society/old/b.md": FACT,
            "saved.html": saved_page,
            "c.md": f"By Ada Kim\n\n{FACT}",
        }
    )
    assert (claim["publishers"], claim["publishers_known"]) == (["Ada Kim", "example.org", "society/"], True)
