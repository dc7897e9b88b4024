import gzip
import zipfile
from email.message import EmailMessage

import pytest

from pathfinder.documents.formats import hyperlinks
from pathfinder.documents.formats.extraction import RawDocument
from pathfinder.verify.citing.conversion import read_as_markdown
from pathfinder.verify.citing.document import parse_document
from tests.research.report.conftest import browser  # noqa: F401

A, B, C = "https://a.example/wade_1", "https://b.example/eat", "https://c.example/nest"
EXPECTED = [
    ("Herons wade in shallow rivers.", [A]),
    ("They eat fish.", [B]),
    ("Nobody knows why.", []),
    ("They nest in trees.", [C]),
]
PAGE = f"""<html><title>Herons</title><body><nav><a href="https://menu.example/">Home page</a></nav>
<h1>Herons</h1><p>Herons <a href="{A}">wade</a> in shallow rivers.
They eat fish.<sup><a href="#n1">1</a></sup>
Nobody knows why. They nest in trees.<sup><a href="{C}">[7]</a></sup></p>
<h2>References</h2><ol><li id="n1"><a href="{B}">What herons eat</a></li></ol>"""


def tied(path):
    converted = read_as_markdown(path, path.name)
    assert converted.unread == []
    return [(each.statement.text, each.addresses) for each in parse_document(converted.markdown).statements]


def test_html_keeps_links_and_superscripts(tmp_path):
    (tmp_path / "a.html").write_text(PAGE)
    assert tied(tmp_path / "a.html") == EXPECTED


def test_a_printed_page_keeps_links_and_superscripts(tmp_path, browser):  # noqa: F811
    page = browser.new_page()
    page.set_content(PAGE.replace("<nav>", "<nav hidden>"))
    page.pdf(path=tmp_path / "a.pdf")
    assert tied(tmp_path / "a.pdf") == EXPECTED


def test_word_keeps_links_fields_and_footnotes(tmp_path):
    def run(text):
        return f"<w:r><w:t>{text}</w:t></w:r>"

    def mark(kind):
        return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'

    def related(*rows):
        entries = (
            f'<Relationship Id="{id}" Type="x/{kind}" Target="{to}" {more}/>' for id, kind, to, more in rows
        )
        return f"<Relationships>{''.join(entries)}</Relationships>"

    field = f'{mark("begin")}<w:r><w:instrText> HYPERLINK "{C}" </w:instrText></w:r>{mark("separate")}'
    body = (
        f'{run("Herons ")}<w:hyperlink r:id="a">{run("wade")}</w:hyperlink>'
        f'{run(" in shallow rivers. They eat fish.")}<w:r><w:footnoteReference w:id="2"/></w:r>'
        f"{run(' Nobody knows why. They ')}{field}{run('nest')}{mark('end')}{run(' in trees.')}"
    )
    note = f'<w:footnote w:id="2"><w:p><w:hyperlink r:id="a">{run("Diet")}</w:hyperlink></w:p></w:footnote>'
    outside = 'TargetMode="External"'
    parts = {
        "word/document.xml": f"<w:document><w:body><w:p>{body}</w:p></w:body></w:document>",
        "word/footnotes.xml": f"<w:footnotes>{note}</w:footnotes>",
        "word/_rels/document.xml.rels": related(
            ("a", "hyperlink", A, outside), ("f", "footnotes", "footnotes.xml", "")
        ),
        "word/_rels/footnotes.xml.rels": related(("a", "hyperlink", B, outside)),
    }
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    assert tied(tmp_path / "a.docx") == EXPECTED


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.rst",
            f"Herons `wade <{A}>`_ in shallow rivers. They eat fish [1]_. "
            "Nobody knows why. They nest_ in trees."
            f"\n\n.. [1] {B}\n.. _nest: {C}\n",
        ),
        (
            "a.tex",
            rf"\begin{{document}}Herons \href{{{A}}}{{wade}} in shallow rivers. They eat fish \cite{{eat}}. "
            rf"Nobody knows why. They nest in trees.\footnote{{\url{{{C}}}}}"
            f"\n\n\\begin{{thebibliography}}{{9}}\n\\bibitem{{eat}} Diet. \\url{{{B}}}\n"
            r"\end{thebibliography}\end{document}",
        ),
        (
            "a.txt",
            "    Herons wade in shallow\nrivers [1]. They eat fish [2]. "
            "Nobody knows why. They nest in trees [3]."
            f"\n\nSources:\n[1] Wading,\n    {A}\n[2] {B}\n[3] {C}",
        ),
    ],
)
def test_text_formats_keep_their_citations(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-16" if name == "a.txt" else "utf-8")
    assert tied(tmp_path / name) == EXPECTED


def test_a_saved_page_keeps_its_links(tmp_path):
    message = EmailMessage()
    message.set_content(PAGE, subtype="html")
    message.make_related()
    (tmp_path / "a.mhtml").write_bytes(bytes(message))
    assert tied(tmp_path / "a.mhtml") == EXPECTED


def test_a_journal_article_keeps_its_links_and_notes(tmp_path):
    (tmp_path / "a.xml").write_text(
        '<article><front><article-meta><ext-link xlink:href="https://terms.example/">Terms</ext-link>'
        "</article-meta></front>"
        f'<body><p>Herons <ext-link xlink:href="{A}">wade</ext-link> in shallow rivers. '
        'They eat fish.<xref ref-type="fn" rid="n1">1</xref> Nobody knows why. '
        f'They <ext-link xlink:href="{C}">nest</ext-link> in trees.</p></body>'
        "<back><fn-group><title>Notes</title>"
        f'<fn id="n1"><label>1</label><p>{B}</p></fn></fn-group></back></article>'
    )
    assert tied(tmp_path / "a.xml") == EXPECTED


def test_a_book_keeps_its_links_and_notes_and_its_own_chapters_are_no_sources(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.epub", "w") as book:
        book.writestr("META-INF/container.xml", '<container><rootfile full-path="book.opf"/></container>')
        book.writestr("book.opf", '<package><item id="c" href="c.xhtml"/><itemref idref="c"/></package>')
        book.writestr(
            "c.xhtml",
            f'<html><body><p>Herons <a href="{A}">wade</a> in shallow rivers. '
            'They eat fish.<a href="c.xhtml#n1" epub:type="noteref">1</a> '
            f'<a href="d.xhtml">Nobody knows</a> why. They <a href="{C}">nest</a> in trees.</p>'
            f'<h2>Notes</h2><ol><li id="n1">{B}<a href="#back">↩︎</a></li></ol></body></html>',
        )
    assert tied(tmp_path / "a.epub") == EXPECTED


def test_a_compressed_page_keeps_its_links(tmp_path):
    (tmp_path / "a.html.gz").write_bytes(gzip.compress(PAGE.encode()))
    assert tied(tmp_path / "a.html.gz") == EXPECTED


def test_an_abstract_keeps_its_links_and_a_note_mark_is_raised_only_once(tmp_path):
    (tmp_path / "a.xml").write_text(
        "<article><front><article-meta><abstract>"
        f'<p>Herons <ext-link xlink:href="{A}">wade</ext-link> in shallow rivers.</p>'
        "</abstract></article-meta></front>"
        '<body><p>They eat fish.<sup><xref ref-type="fn" rid="n1">1</xref></sup></p></body>'
        f"<back><fn-group><title>Notes</title><fn><label>1</label><p>{B}</p></fn></fn-group></back></article>"
    )
    assert tied(tmp_path / "a.xml") == EXPECTED[:2]


def test_a_link_to_another_slide_is_no_source(tmp_path):
    def run(text, link):
        return f'<a:r><a:rPr><a:hlinkClick r:id="{link}"/></a:rPr><a:t>{text}</a:t></a:r>'

    with zipfile.ZipFile(tmp_path / "a.pptx", "w") as slides:
        slides.writestr("ppt/slides/slide1.xml", f"<a:p>{run('wade', 'web')}{run('next', 'slide')}</a:p>")
        slides.writestr(
            "ppt/slides/_rels/slide1.xml.rels",
            f'<Relationships><Relationship Id="web" Target="{A}" TargetMode="External"/>'
            '<Relationship Id="slide" Target="slide2.xml"/></Relationships>',
        )
    found = hyperlinks.extract(RawDocument((tmp_path / "a.pptx").read_bytes(), "a.pptx")).hyperlinks
    assert [(link.label, link.target) for link in found] == [("wade", A)]
