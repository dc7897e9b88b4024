"""Documents of each kind become text, passages and metadata."""

import gzip
import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from pathfinder.core.dates import find_date
from pathfinder.documents.errors import Gone, Unreadable
from pathfinder.documents.formats import metadata
from pathfinder.documents.passages import passages
from pathfinder.documents.reader import read_bytes, read_file
from pathfinder.verify.quotations import quotes
from tests.documents.documents import file, page, pdf, words


def test_passages_follow_the_page_and_leave_out_its_menus():
    snapshot = page(
        "<nav><a href=/>Home</a></nav><main><h1>Guide</h1><h2>Modes<a href=#m>¶</a></h2>"
        "<p>There are two:</p><ol><li><p>Journal</p><li>WAL</ol><p>Pick <b>one</b>.</p>"
        "<h2>Use</h2><pre>if x:\n    run()</pre>"
        "<table><tr><th>Mode<th>Size<tr><td>WAL<td>1<br>2<br></table></main><footer>© Us</footer>"
    )
    assert [(passage.n, passage.heading, passage.text) for passage in passages(snapshot)] == [
        (1, "Guide › Modes", "There are two:\n\n1. Journal\n2. WAL"),
        (2, "Guide › Modes", "Pick one."),
        (3, "Guide › Use", "if x:\n    run()"),
        (4, "Guide › Use", "| Mode | Size |\n| WAL | 1 · 2 |"),
    ]
    assert quotes.find(snapshot, "© Us")


def test_the_title_of_a_warning_heads_nothing_after_its_box():
    snapshot = page("<h2>Commits</h2><div class=caution><h3>Caution</h3><p>Stop.</p></div><p>It is safe.</p>")
    assert [(passage.heading, passage.text) for passage in passages(snapshot)] == [
        ("Commits", "Caution\n\nStop."),
        ("Commits", "It is safe."),
    ]


def test_a_long_table_repeats_its_columns_in_the_heading():
    rows = "".join(f"<tr><td>row {n}<td>{words(n, 20)}" for n in range(30))
    assert passages(page(f"<table><tr><th>Name<th>Use{rows}</table>"))[-1].heading == "| Name | Use |"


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
    ],
    ids=range(11),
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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tue, 5 Mar 2024 10:00", "2024-03-05"),
        ("March 5th, 2024", "2024-03-05"),
        ("2024년 3월 5일", "2024-03-05"),
        ("D:20240305120000Z", "2024-03-05"),
        ("2024/03", "2024-03"),
        ("2024", "2024"),
        ("01/02/2024", ""),
        ("2024-02-30", ""),
    ],
)
def test_dates_are_as_exact_as_they_were_given(text, expected):
    assert find_date(text) == expected


WESTERN = "The café’s “best” naïve guess, as ever, costs £5 in the old part of town."
TOO_SHORT_TO_GUESS = pytest.mark.xfail(strict=True, reason="a few accents do not identify a charset")
KOREAN = "데이터베이스는 한 번에 하나의 쓰기만 허용합니다. 읽는 쪽은 쓰는 쪽을 막지 않습니다."


@pytest.mark.parametrize(
    ("text", "encoding", "content_type", "declaration"),
    [
        (KOREAN, "cp949", "text/html; charset=EUC-KR", ""),
        (KOREAN, "cp949", "text/html; charset=iso-8859-1", "<meta charset=ks_c_5601-1987>"),
        (KOREAN, "cp949", "text/html; charset=utf-8", ""),
        (KOREAN, "cp949", "text/html", ""),
        (KOREAN, "utf-8", "text/html; charset=iso-8859-1", ""),
        (KOREAN, "utf-16", "", ""),
        ("書き込みは同時に一つだけ許可されます。読み取りは妨げられません。", "cp932", "text/html", ""),
        ("数据库一次只允许一个写入者，读者不会受到任何影响。", "gb18030", "text/html", ""),
        ("База данных допускает только одного писателя за раз.", "cp1251", "text/html", ""),
        (WESTERN, "cp1252", "text/html", "<meta charset=windows-1252>"),
        ("5 µm ±2°", "utf-8", "text/html", ""),
        ("It’s one writer.", "utf-8", "text/html", "<meta charset=iso-8859-1>"),
        pytest.param(WESTERN, "cp1252", "text/html", "", marks=TOO_SHORT_TO_GUESS),
        pytest.param("Café", "cp1252", "text/html; charset=rot13", "", marks=TOO_SHORT_TO_GUESS),
    ],
)
def test_charsets(text, encoding, content_type, declaration):
    data = f"<html>{declaration}<p>{text}".encode(encoding)
    assert read_bytes(data, "https://example.org/", content_type).text == text


NOTES = """---
title: "노트"
author: Ann Lee
date: 2024-03-05
---
# Locks

One writer. <!-- SECRET --> It is ~~slow~~ fast.

<div hidden>

SECRET

</div>

```html
<!-- an example -->
```
"""


def test_markdown_keeps_its_lines_and_drops_what_is_hidden():
    snapshot = file("notes.md", NOTES)
    assert (snapshot.title, snapshot.authors, snapshot.published) == ("노트", ("Ann Lee",), "2024-03-05")
    assert [(passage.line, passage.heading, passage.text) for passage in passages(snapshot)] == [
        (8, "Locks", "One writer.  It is ~~slow~~ fast."),
        (16, "Locks", "```html\n<!-- an example -->\n```"),
    ]
    assert quotes.find(snapshot, "It is slow").struck


@pytest.mark.parametrize(
    "saved",
    [
        NOTES.encode("utf-8-sig"),
        NOTES.replace("\n", "\r\n").encode(),
        NOTES.encode("utf-16"),
        NOTES.encode("utf-16-le"),
        unicodedata.normalize("NFD", NOTES).encode(),
        gzip.compress(NOTES.encode(), mtime=0),
    ],
    ids=["bom", "crlf", "utf-16", "unmarked utf-16", "nfd", "gzip"],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    snapshot = read_bytes(saved, "notes.md")
    assert (snapshot.id, snapshot.title) == (file("notes.md", NOTES).id, "노트")


def test_a_pdf_has_pages_headings_and_no_running_footer():
    footer = [("A Study of Locks", 40)]
    data = pdf(
        [("Locks", 740, 18), ("An inter-", 700), ("national team saw that it is", 688), *footer],
        [("not safe in general. It held 10", 700), ("6", 704, 7, 201), ("Nothing more.", 660), *footer],
        [("Results", 740, 18), ("It ends here.", 700), *footer],
        info="/Title (On Locks) /Author (Ann Lee; Bo Li) /CreationDate (D:20200102)",
    )
    snapshot = read_bytes(data, "download")
    assert (snapshot.media, snapshot.title, snapshot.authors) == ("pdf", "On Locks", ("Ann Lee", "Bo Li"))
    assert "A Study" not in snapshot.text
    match = quotes.find(snapshot, "international team")
    assert (match.page, match.sentence) == (
        1,
        "An inter-\nnational team saw that it is\n\nnot safe in general.",
    )
    assert quotes.find(snapshot, match.sentence)
    assert quotes.find(snapshot, "It held 10^6").page == 2
    assert not quotes.find(snapshot, "It held 106")
    assert (passages(snapshot)[-1].page, passages(snapshot)[-1].heading) == (3, "Results")


def test_a_footnote_does_not_interrupt_a_sentence_that_turns_the_page():
    data = pdf(
        [("The lock that the writer takes at first is", 700), ("1 See the manual.", 80, 8)],
        [("never held across a fetch or a call.", 700), ("Nothing else is locked.", 660)],
    )
    snapshot = read_bytes(data, "a.pdf")
    assert quotes.find(snapshot, "the writer takes at first is never held across a fetch").page == 1
    assert quotes.find(snapshot, "See the manual").page == 1
    assert not quotes.find(snapshot, "held across a fetch")


def test_invisible_type_in_a_pdf_counts_only_as_a_scans_text():
    unseen = ("Recognised words.", 600, 10, 72, 3)
    assert read_bytes(pdf([("Words that are printed on the page.", 700), unseen]), "a.pdf").text.endswith(
        "page."
    )
    assert read_bytes(pdf([unseen]), "a.pdf").text == "Recognised words."


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.pdf", b"%PDF-1.4 and then nonsense", "corrupt"),
        ("a.pdf", b"nonsense", "corrupt"),
        ("a.pdf", pdf([]), "no text"),
        ("a.txt", bytes(range(256)) * 8, "binary"),
        ("a.png", b"\x89PNG", "binary"),
        ("a.md", b" \n", "no text"),
    ],
    ids=range(6),
)
def test_a_document_without_words_is_unreadable(name, data, reason):
    with pytest.raises(Unreadable, match=reason):
        read_bytes(data, name)


def test_only_regular_files_are_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", tmp_path):
        with pytest.raises(Unreadable):
            read_file(path, "x")
    with pytest.raises(Gone):
        read_file(tmp_path / "missing", "x")


def test_checking_quotations_loads_no_fetcher_or_parser():
    code = (
        "import sys; from pathfinder.documents import identity, passages, snapshot, snapshot_store;"
        "from pathfinder.documents.web import deep_links; from pathfinder.verify.quotations import quotes;"
        "print(*{'httpx', 'selectolax', 'pypdfium2', 'rapidfuzz', 'publicsuffixlist'} & set(sys.modules))"
    )
    scripts = Path(metadata.__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=scripts).strip() == b""


def test_the_quote_verb(cli, project, site):
    (project / "노트 #1.md").write_text("# WAL\n\nThere is one writer at a time.\n", encoding="utf-8")
    asked = "one writer at a time\r\n\r\nThere is two writers at a time\r\n".encode("utf-16")
    found, missed = cli("quote", "노트 #1.md", "--json", stdin=asked).json["quotes"]
    assert (found["quote"], found["found"], found["line"]) == ("one writer at a time", True, 3)
    assert (missed["found"], missed["nearest"]) == (False, "There is one writer at a time.")
    assert "1 of 1 found" in cli("quote", site.article("/a", "It is fast."), stdin="it is fast").out
    for source, stdin in (("missing.md", "x"), ("노트 #1.md", ""), ("file:///etc/hostname", "x")):
        assert cli("quote", source, stdin=stdin).code == 1


def test_a_page_that_would_take_minutes_to_parse_is_refused():
    with pytest.raises(Unreadable, match="nests"):
        page("<div>" * 50_000 + "Deep" + "</div>" * 50_000)


def test_a_whole_page_that_waits_for_its_scripts_is_read():
    assert words(1, 300) in page(f"<div style='opacity:0'><h1>Title</h1><p>{words(1, 300)}</div>").text
    assert (
        page(f"<h1>Title</h1><p>Seen.<div style='opacity:0'><p>{words(1, 300)}</div>").text
        == "Title\n\nSeen."
    )


def test_a_term_stays_with_its_definition_and_a_footer_dates_the_page():
    long = "It syncs at the most critical moments, and less often than the others do. " * 4
    terms = f"<dl><dt>NORMAL (1)<dd>{long}<dt>OFF (0)<dd>{long}</dl>"
    markup = f"{terms}<p>This page last modified on 2018-11-26 12:01:01 UTC"
    snapshot = page(markup)
    assert [passage.text.split("\n")[0] for passage in passages(snapshot)][:2] == ["NORMAL (1)", "OFF (0)"]
    assert snapshot.published == "2018-11-26"
