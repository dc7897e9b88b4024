from dataclasses import replace

from pathfinder.research.report import bibtex, view
from tests.research.report import inert, sample
from tests.rig.ledgers import large_session


def entries(ledger):
    return inert.bibtex_entries(bibtex.render(view.build(ledger)))


def test_authors_and_dates_come_from_the_page(project):
    found = entries(sample.ledger(project))
    assert list(found) == ["heron2021heron", "muller2023testing", "localops", "blogyear"]
    expected = {
        "author": "{Müller, Ada and Bo Kim}",
        "title": "{{Testing Queues Under Failure}}",
        "year": "{2023}",
        "month": "jul",
        "doi": "{10.1234/queues_42}",
        "url": f"{{{sample.PAPER}}}",
    }
    assert expected.items() <= found["muller2023testing"].items()
    assert not {"author", "year"} & found["blogyear"].keys()
    assert "url" not in found["localops"]


def test_tex_is_escaped_and_an_organisation_stays_one_author(project):
    ledger = sample.ledger(project)
    changes = {"title": r"50% } \input{x} R&D", "authors": ("Food and Drug Office", "김민수"), "works": ()}
    ledger.put(replace(ledger.evidence["ev_3"], source="https://a.example/{x}\\y", **changes))
    entry = entries(ledger)["office50"]
    assert entry["title"] == (
        r"{{50\% \textbraceright{} \textbackslash{}input\textbraceleft{}x\textbraceright{} R\&D}}"
    )
    assert entry["author"] == "{{Food and Drug Office} and 김민수}"
    assert entry["url"] == "{https://a.example/%7Bx%7D%5Cy}"


def test_a_copy_gets_a_key_of_its_own_and_names_the_first(project):
    ledger = sample.ledger(project)
    paper = ledger.evidence["ev_2"]
    works = (*paper.works, "arxiv:2307.00001")
    ledger.put(replace(paper, id="ev_9", source="https://arxiv.org/abs/2307.00001", works=works))
    copy = entries(ledger)["muller2023testing-2"]
    assert copy["eprint"] == "{2307.00001}"
    assert "Same work as muller2023testing" in copy["note"]


def test_the_verb_writes_both_formats(project, cli):
    large_session(project, 2, 1)
    for kind, name, opening in (("html", "report.html", "<!doctype html>"), ("bibtex", "report.bib", "%")):
        path = project / cli("report", "--format", kind, "--json").json["path"]
        assert path.name == name
        assert path.read_text(encoding="utf-8").startswith(opening)
