"""A web page is read as a person sees it."""

import json

import pytest

from pathfinder.documents.errors import Unreadable
from pathfinder.documents.passages import passages
from tests.documents.samples import page, words


def test_the_title_of_a_warning_heads_nothing_after_its_box():
    snapshot = page("<h2>Commits</h2><div class=caution><h3>Caution</h3><p>Stop.</p></div><p>It is safe.</p>")
    assert [(passage.heading, passage.text) for passage in passages(snapshot)] == [
        ("Commits", "Caution\n\nStop."),
        ("Commits", "It is safe."),
    ]


@pytest.mark.parametrize(
    "concealed",
    [
        "<p hidden>SECRET</p>",
        "<!-- SECRET --><script>SECRET</script><template>SECRET</template><noscript>SECRET</noscript>",
        "<div style='DISPLAY : none !important'><p>SECRET</p></div>",
        "<p style='visibility:hidden'>SECRET</p><p style='opacity:0'>SECRET</p>",
        "<p style='font-size:0'>SECRET</p><p style='position:absolute;left:-9999px'>SECRET</p>",
        "<p style='color:white'>SECRET</p><p style='color:#123;background:#123'>SECRET</p>",
        "<p style='height:0;overflow:hidden'>SECRET</p><dialog>SECRET</dialog>",
        "<span aria-hidden=true>SECRET</span><span class=sr-only>SECRET</span>",
        "<style>.a, #b > i {display:none}</style><p class=a>SECRET</p><p id=b><i>SECRET</i></p>",
        "<p style='transform: scale(0)'>SECRET</p>",
        "<style>.a {transform: scale(0, 0)}</style><p class=a>SECRET</p>",
        "<style>.a::after {content: '}'} .b {content: '{'; display: none}</style><p class=b>SECRET</p>",
        "<style>@media screen {.a {display: /* really */ none}}</style><p class=a>SECRET</p>",
        "\x1b[32m\x1b[0m",
        "<span class=tooltip-text>SECRET</span>",
        "".join(chr(0xE0000 + ord(letter)) for letter in "SECRET"),
    ],
)
def test_hidden_text_is_not_the_sources_words(concealed):
    assert page(f"<p>Plain words.</p>{concealed}").text == "Plain words."


@pytest.mark.parametrize(
    "shown",
    [
        "<style>body {display:none} @media print {p {display:none}}</style><p>Seen",
        "<style>.a {display:none} .a.on {display:block}</style><p class='a on'>Seen",
        "<style>p::before {display:none} p:nonsense( {display:none}</style><p>Seen",
        "<div style='font-size:0'><p style='font-size:16px'>Seen</div>",
        "<div style='background:#000'><p style='color:#fff'>Seen</div>",
        "<div class='hidden md:block'>Seen</div>",
        "<div aria-hidden=true><main>Seen</main></div>",
        "<details><p>Seen</details>",
        "<p style='transform: scale(0.5)'>Seen",
        "<style>p {content: ';display:none'; color: red}</style><p>Seen",
        "<div>" * 3000 + "Seen",
        "<div hidden=until-found>Seen</div>",
        "<style>p {display:none} .x:not(.y), p:not(.a, .b) {display:block}</style><p>Seen",
        "<style>p {display:none} .x {content:'}'; top:0} /* .y */ p {display:block}</style><p>Seen",
        "<style>p {display:none} .md\\:on {display:block}</style><p class=md:on>Seen",
    ],
    ids=range(15),
)
def test_text_that_only_looks_hidden_is_kept(shown):
    assert page(shown).text == "Seen"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("<title>Just a moment...</title><p>This takes a few seconds.", "bot check"),
        ("<p>Please verify you are a human to go on.", "bot check"),
        ("<h1>Sign in</h1><form>Email <input> Password <input type=password></form>", "login wall"),
        ("<p>Subscribe now to continue reading.", "login wall"),
        ("<p>로그인이 필요한 서비스입니다.", "login wall"),
        (
            "<div id=root></div><script src=app.js></script><noscript>Enable JavaScript</noscript>",
            "empty shell",
        ),
        ("<nav>Home</nav><div id=app>Loading…</div><script src=app.js></script>", "empty shell"),
        ("", "no text"),
    ],
)
def test_a_wall_is_unreadable(body, reason):
    with pytest.raises(Unreadable, match=reason):
        page(body)


def test_an_article_about_walls_is_readable():
    body = f"<p>Sites say: please log in, or verify you are a human. {words(1, 300)}<input type=password>"
    assert page(body).text.startswith("Sites say")
    assert page("<p>WAL is fast.</p><script>count()</script>").text == "WAL is fast."


def test_a_forum_is_read_from_its_version_without_scripts():
    assert words(1, 200) in page(f"<script src=a.js></script><noscript><p>{words(1, 200)}</noscript>").text


def test_scholarly_tags_come_first():
    tags = {"title": "On Locks", "author": "Kim, Min", "publication_date": "2021/3/4", "doi": "10.1000/XYZ"}
    head = "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in tags.items())
    snapshot = page("<h2>Abstract</h2><p>We study locks.", head=f"<title>Journal</title>{head}")
    assert (snapshot.title, snapshot.authors, snapshot.published) == ("On Locks", ("Kim, Min",), "2021-03-04")
    assert snapshot.works == ("example.org/a/page", "doi:10.1000/xyz")
    assert snapshot.abstract_only
    assert not page(f"<h2>Methods</h2><p>{words(1, 2000)}", head=head).abstract_only


def test_linked_data_and_links():
    article = {
        "@type": "NewsArticle",
        "headline": "A &amp; B",
        "author": [{"@id": "p"}, "By Ann Lee and Bo Li"],
    }
    data = {"@graph": [{"@id": "p", "name": "Jo"}, {**article, "datePublished": "2020-01-02T23:00:00-05:00"}]}
    snapshot = page(
        "<p>See <a href='b#c'>b</a>, <a href='javascript:x()'>x</a> and <a href='http://['>y</a>.",
        head=f"<script type=application/ld+json>{json.dumps(data)}</script>",
    )
    assert (snapshot.title, snapshot.authors) == ("A & B", ("Jo", "Ann Lee", "Bo Li"))
    assert (snapshot.published, snapshot.site) == ("2020-01-02", "example.org")
    assert snapshot.links == ("https://example.org/a/b",)


def test_a_page_that_would_take_minutes_to_parse_is_refused():
    with pytest.raises(Unreadable, match="nests"):
        page("<div>" * 50_000 + "Deep" + "</div>" * 50_000)


def test_a_whole_page_that_waits_for_its_scripts_is_read():
    assert words(1, 300) in page(f"<div style='opacity:0'><h1>Title</h1><p>{words(1, 300)}</div>").text
    assert (
        page(f"<h1>Title</h1><p>Seen.<div style='opacity:0'><p>{words(1, 300)}</div>").text
        == "Title\n\nSeen."
    )


def test_styles_that_nest_without_end_are_refused():
    with pytest.raises(Unreadable, match="styles nest"):
        page("<style>" + "@media screen {" * 3000 + "p {display: none}</style><p>Deep")


@pytest.mark.parametrize(
    ("stated", "body", "title"),
    [
        ("Herons nest early: what to know", "<h1>Why herons nest so early</h1>", "Why herons nest so early"),
        ("Wildlife: Herons nest early", "<h1>Herons nest early</h1>", "Herons nest early"),
        ("Herons nest early | Forum | Birds", "<h2>Herons nest early</h2>", "Herons nest early"),
        ("Press releases", "<h1>Trust elects a new president</h1>", "Trust elects a new president"),
        (
            "Herons nest early again",
            "<h1>Wildlife<br>Herons nest early again</h1>",
            "Herons nest early again",
        ),
        ("Herons nest early", "<h1><a href=/>The blog of Ada Kim</a></h1>", "Herons nest early"),
        ("How herons nest", "<h1>1. How herons nest in trees</h1><h1>2. Eggs</h1>", "How herons nest"),
        ("Herons nest early", "<h1 hidden>Please accept all our cookies</h1>", "Herons nest early"),
    ],
)
def test_the_title_is_the_headline_that_the_page_shows(stated, body, title):
    assert page(f"{body}<p>They came in May.", head=f"<title>{stated}</title>").title == title


@pytest.mark.parametrize(
    ("stated", "body"),
    [
        ("Herons | Notes from a Small Wet Island", "<h1>Notes from a Small Wet Island</h1><h2>Herons</h2>"),
        ("Notes from a Small Wet Island: Herons", "<h1>Notes from a Small Wet Island</h1><h3>Herons</h3>"),
        ("Herons - The Bird Handbook", "<h1>The Bird Handbook</h1><main><h2>Herons</h2></main>"),
        ("Herons", "<h1>Notes from a Small Wet Island</h1><article><h2>Herons</h2></article>"),
        ("Herons", f"<p>{'They came in May. ' * 12}<h1>Subscribe to our weekly letter</h1>"),
        ("Herons | Birds", f"<h1>Herons</h1><p>{'They came in May. ' * 12}<h3>Birds</h3>"),
        ("Herons | Birds", "<article><h1>Herons</h1><h3>Birds</h3></article>"),
    ],
)
def test_the_name_of_the_site_or_of_a_box_is_not_the_title(stated, body):
    assert page(f"{body}<p>They came in May.", head=f"<title>{stated}</title>").title == "Herons"


@pytest.mark.parametrize("tag", ["citation_title", "bepress_citation_title", "eprints.title", "DC.title"])
def test_a_title_for_citing_beats_the_heading_of_its_repository(tag):
    head = f"<title>Item 7</title><meta name={tag} content='How herons nest'>"
    assert page("<h1>The Open Research Store</h1><p>In trees.", head=head).title == "How herons nest"


def test_home_is_no_title():
    assert not page("<p>They came in May.", head="<title>Home</title>").has_title


def test_a_retraction_in_the_tags_holds_when_the_headline_lacks_it():
    snapshot = page(
        "<h1>Herons nest early</h1><p>They do.", head="<title>RETRACTED: Herons nest early</title>"
    )
    assert (snapshot.title, snapshot.status) == ("Herons nest early", "Retracted")


def test_a_style_sheet_in_cdata_hides_text():
    head = "<style>\n<![CDATA[ .x { display: none } ]]>\n</style>"
    assert page("<p>Seen.<p class=x>SECRET", head=head).text == "Seen."
