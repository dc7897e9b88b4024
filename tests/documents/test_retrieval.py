"""Other copies of a dead or walled page, and retractions, against mocks of the services."""

import pytest

from pathfinder.documents.errors import Forbidden, Gone, Walled
from pathfinder.documents.retrieval import SearchHit, read_page_or_copy

DOI = "10.5555/heron.1"
PAPER = f"http://journal.example.org/doi/{DOI}"
NEWS = "http://news.example.org/herons"
SENTENCE = "The heron colony grew to 412 nests in the spring survey."


def test_a_dead_page_is_read_from_the_wayback_machine(outside):
    outside.archive(NEWS, "20210304120000", SENTENCE)
    page = read_page_or_copy(NEWS)
    assert (page.address, page.text, page.via) == (NEWS, SENTENCE, "Wayback copy of 2021-03-04")
    assert page.unread == (
        f"The Wayback copy of 2021-03-04 was read, because {NEWS} answered 404 Not Found.",
    )


def test_a_walled_paper_is_read_from_its_open_copy_before_the_archive(outside):
    outside.site.serve(PAPER, "", 403)
    outside.site.serve("http://journal.example.org/free.pdf", "", 403)
    preprint = outside.page("http://preprints.example.org/7", SENTENCE)
    copies = [("http://journal.example.org/free.pdf", "publishedVersion"), (preprint, "submittedVersion")]
    outside.openalex(DOI, "Herons and dams", copies)
    outside.archive(PAPER, "20210304120000", "An older wording of the paper.")
    page = read_page_or_copy(PAPER)
    assert (page.text, page.via, page.final_address) == (SENTENCE, "open copy (preprint)", preprint)
    assert f"doi:{DOI}" in page.works and "published version) was not read" in page.unread[1]


def test_europe_pmc_gives_the_full_text(outside):
    outside.site.serve(PAPER, "", 403)
    result = {"doi": DOI, "pmcid": "PMC7", "isOpenAccess": "Y"}
    outside.answer("/europepmc/search", {"hitCount": 1, "resultList": {"result": [result]}})
    article = f"<article><front><article-meta/></front><body><p>{SENTENCE}</p></body></article>"
    outside.site.serve("/europepmc/PMC7/fullTextXML", article, headers={"Content-Type": "application/xml"})
    page = read_page_or_copy(PAPER)
    assert SENTENCE in page.text and page.via == "open copy (published version)"


def test_the_search_hit_comes_last(outside):
    hit = SearchHit("Herons", SENTENCE)
    page = read_page_or_copy(NEWS, find_hit=lambda url: hit)
    assert (page.title, page.text, page.via) == ("Herons", SENTENCE, "search result text")
    outside.archive(NEWS, "20210304120000", SENTENCE)
    assert read_page_or_copy(NEWS, find_hit=lambda url: hit).via.startswith("Wayback")


def test_without_a_copy_dead_stays_apart_from_walled_and_a_service_that_is_down_is_named(outside):
    with pytest.raises(Gone):
        read_page_or_copy(NEWS)
    outside.site.serve(NEWS, "", 403)
    outside.site.serve("/wayback/cdx/search/cdx", "", 503)
    with pytest.raises(Walled, match="The Wayback Machine could not be asked: answered 503"):
        read_page_or_copy(NEWS)


def test_a_retracted_paper_is_marked_and_missing_details_are_filled(outside):
    outside.page(NEWS, SENTENCE, title="", head=f'<meta name="citation_doi" content="{DOI}">')
    outside.crossref(DOI, "<i>Ardea</i> &amp; dams", updated_by=["retraction"])
    page = read_page_or_copy(NEWS)
    assert (page.status, page.title, page.published) == ("Retracted", "Ardea & dams", "2021-03-04")


def test_a_check_for_retraction_that_could_not_be_made_is_said(outside):
    outside.page(PAPER, SENTENCE)
    outside.answer(f"/crossref/works/{DOI}", {}, 500)
    assert read_page_or_copy(PAPER).unread[0].startswith("It was not checked for a retraction. Crossref")


def test_nothing_private_is_sent_to_a_service(outside, monkeypatch):
    monkeypatch.setenv("PATHFINDER_ALLOW_HOSTS", "127.0.0.1,wiki.example.org")
    for url in (
        outside.site.url(f"/papers/{DOI}"),
        "http://wiki.example.org/plans",
        "http://wiki.acme-internal-net/plans",
        f"{NEWS}?access_token=Zk3q9XvB27LmPw0aRt5YhN8c",
    ):
        with pytest.raises(Gone):
            read_page_or_copy(url)
    read_page_or_copy(
        outside.site.article("/p", SENTENCE, head=f'<meta name="citation_doi" content="{DOI}">')
    )
    assert outside.told == []


def test_an_archive_that_may_not_be_read_is_not_asked(outside):
    def permit(url):
        if url != NEWS:
            raise Forbidden("It is not on the allow list.")

    with pytest.raises(Gone, match="allow list"):
        read_page_or_copy(NEWS, permit)
    assert outside.told == []
