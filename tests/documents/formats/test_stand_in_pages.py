"""Pages that are not the article, or not all of it, and pages whose title holds more than the work's."""

import json

import pytest

from pathfinder.documents.errors import Walled
from pathfinder.documents.reader import read_bytes
from pathfinder.verify.quotations import quotes

FILLER = "The survey team walked each transect twice and wrote down every nest that it saw. "
FACT = "The heron colony grew to 412 nests in the spring survey."
COOKIES = "<p>We and our partners use cookies to personalise ads.</p><button>Accept all</button>"


def read(markup, **article):
    data = json.dumps({"@type": "NewsArticle", **article}).replace("</", "<\\/")
    markup = f'<script type="application/ld+json">{data}</script>{markup}'
    return read_bytes(markup.encode(), "https://marsh.example.org/a", "text/html")


@pytest.mark.parametrize("body", [f"{FILLER * 4}\n{FACT}", f"<p>{FILLER * 4}</p><p>{FACT}</p>"])
@pytest.mark.parametrize("shown", ["<p>Wardens report on a busy season.", "<script src=a.js></script>"])
def test_a_body_that_stands_only_in_json_ld_is_read(shown, body):
    snapshot = read(shown, articleBody=body)
    assert quotes.find(snapshot, FACT) and "<p>" not in snapshot.text and snapshot.unread == ()


def test_json_ld_adds_nothing_to_a_page_that_shows_its_article():
    assert not quotes.find(read(f"<p>{FILLER * 9}", articleBody=FILLER * 9 + FACT), FACT)


@pytest.mark.parametrize(
    ("markup", "article", "note"),
    [
        (f"<p>{FILLER * 5}<p>Subscribe to keep reading.", {}, "Only a teaser"),
        (f"<p>{FILLER * 5}", {"isAccessibleForFree": "False"}, "Only a teaser"),
        (f'<p>Posted by the wardens.<div style="visibility: hidden"><p>{FILLER * 9}</div>', {}, "Nearly all"),
    ],
)
def test_a_part_of_an_article_is_said_to_be_one(markup, article, note):
    assert read(markup, **article).unread[0].startswith(note)


def test_a_whole_article_of_a_paid_site_is_no_teaser():
    assert read(f"<p>{FILLER * 60}", isAccessibleForFree=False).unread == ()


@pytest.mark.parametrize(
    ("markup", "kind"),
    [
        (f"<title>Marsh News</title>{COOKIES}", "consent page"),
        (f"<title>Before you continue to Marsh</title><p>{FILLER * 20}{COOKIES}", "consent page"),
        ("<title>Preparing to download ...</title><p>Vulnerability Disclosure", "waiting page"),
        ("<p>Your download will start shortly.", "waiting page"),
    ],
)
def test_a_page_in_the_place_of_the_document_is_refused(markup, kind):
    with pytest.raises(Walled, match=kind):
        read(markup)


def test_a_short_article_under_a_cookie_banner_is_read():
    assert FACT in read(f"{COOKIES}<p>{FACT}").text


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<title>Grey heron - Examplepedia</title><h1>Grey heron</h1>", "Grey heron"),
        ("<title>Example | Grey heron</title>", "Grey heron"),
        ("<title>Grey heron - a life</title><h1>Grey heron - a life</h1>", "Grey heron - a life"),
        ("<title>Herons - the facts</title><h1>Menu</h1>", "Herons - the facts"),
    ],
)
def test_a_title_loses_the_sites_name_and_is_no_description(markup, title):
    assert read(f"{markup}<p>{FILLER}", headline="species of bird").title == title


def test_a_brace_in_a_string_does_not_unhide_what_a_later_rule_hides():
    style = '<style>.q::before{content:"{"} .x{display:none}</style>'
    assert read(f'{style}<p>{FACT}<p class="x">The colony was wiped out.').text == FACT
