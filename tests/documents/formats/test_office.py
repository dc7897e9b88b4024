"""Word, PowerPoint, OpenDocument and RTF files read as a person sees them."""

from pathfinder.documents.reader import read_bytes
from pathfinder.verify.quotations import quotes
from tests.documents.samples import archive, file


def relationships(**targets):
    links = (f'<Relationship Id="{kind}" Type="x/{kind}" Target="{name}"/>' for kind, name in targets.items())
    return f"<Relationships>{''.join(links)}</Relationships>"


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def word(body, **parts):
    members = {f"word/{kind}.xml": f"<w:{kind}>{xml}</w:{kind}>" for kind, xml in parts.items()}
    members["word/document.xml"] = f"<w:document><w:body>{body}</w:body></w:document>"
    members["word/_rels/document.xml.rels"] = relationships(**{kind: f"{kind}.xml" for kind in parts})
    return read_bytes(archive(members), "a.docx")


def test_word_leaves_out_deleted_and_hidden_text_and_comments():
    raised = '<w:vertAlign w:val="superscript"/>'
    document = word(
        f"<w:p>{run('We saw ')}<w:del>{run('90')}</w:del><w:ins>{run('10')}</w:ins>{run('6', raised)}"
        f"{run(' SECRET', '<w:vanish/>')}{run(' old', '<w:strike/>')}{run(' nests.')}"
        '<w:r><w:commentReference w:id="1"/><w:footnoteReference w:id="4"/></w:r></w:p>',
        comments=f'<w:comment w:id="1"><w:p>{run("SECRET")}</w:p></w:comment>',
        footnotes=f'<w:footnote w:id="4"><w:p>{run("By boat.")}</w:p></w:footnote>',
    )
    assert document.text == "We saw 10⁶ ~~old~~ nests. [1]\n\n[1] By boat."


def test_word_repeats_merged_cells():
    def row(*cells):
        parts = (f"<w:tc><w:tcPr>{merge}</w:tcPr><w:p>{run(text)}</w:p></w:tc>" for text, merge in cells)
        return f"<w:tr>{''.join(parts)}</w:tr>"

    rows = [
        row(("Drug", ""), ("Dose", ""), ("Deaths", "")),
        row(("Placebo", '<w:gridSpan w:val="2"/>'), ("35", '<w:vMerge w:val="restart"/>')),
        row(("A", ""), ("", ""), ("", "<w:vMerge/>")),
    ]
    document = word(f"<w:tbl>{''.join(rows)}</w:tbl>")
    assert document.text == "| Drug | Dose | Deaths |\n| Placebo | Placebo | 35 |\n| A | | 35 |"
    assert quotes.find(document, "Placebo | 35").columns == ("Drug", "Dose", "Deaths")


def test_word_numbers_its_lists():
    item = '<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>{}</w:p>'
    document = word(
        f"<w:p>{run('Do not:')}</w:p>{item.format(run('Run'))}{item.format(run('Shout'))}",
        numbering='<w:abstractNum w:abstractNumId="7"><w:lvl w:ilvl="0"><w:numFmt w:val="lowerLetter"/>'
        '<w:lvlText w:val="(%1)"/></w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>',
    )
    match = quotes.find(document, "Shout")
    assert (match.sentence, match.heading) == ("(b) Shout", "Do not:")


def test_slides_are_numbered_as_shown_and_a_hidden_one_is_named():
    def slide(text, attributes=""):
        shape = f"<sp><nvSpPr><nvPr><ph/></nvPr></nvSpPr><p><r><t>{text}</t></r></p></sp>"
        return f"<p:sld {attributes}>{shape}</p:sld>"

    order = '<p:sldId id="1" r:id="b"/><p:sldId id="2" r:id="a"/>'
    members = {
        "ppt/presentation.xml": f"<p:presentation><p:sldIdLst>{order}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": relationships(a="slides/a.xml", b="slides/b.xml"),
        "ppt/slides/a.xml": slide("412 nests"),
        "ppt/slides/b.xml": slide("SECRET", 'show="0"'),
        "ppt/slides/_rels/a.xml.rels": relationships(notesSlide="../notes.xml"),
        "ppt/notes.xml": slide("Counted twice"),
    }
    document = read_bytes(archive(members), "a.pptx")
    assert quotes.find(document, "412 nests").place == "slide 2"
    assert quotes.find(document, "Counted twice").place == "slide 2, notes"
    assert "SECRET" not in document.text
    assert document.unread == ("Hidden slides are left out: 1.",)


def open_document_file(body, name):
    return read_bytes(archive({"content.xml": f"<o:content><o:body>{body}</o:body></o:content>"}), name)


def test_open_document_text_leaves_out_comments_and_deleted_text():
    document = open_document_file(
        "<o:text><t:tracked-changes><t:p>SECRET</t:p></t:tracked-changes>"
        "<t:p>It<t:s/>grew<o:annotation><t:p>SECRET</t:p></o:annotation> fast.</t:p></o:text>",
        "a.odt",
    )
    assert document.text == "It grew fast."


def test_an_open_document_sheet_counts_its_repeated_rows():
    document = open_document_file(
        '<o:spreadsheet><t:table t:name="Sites"><t:table-row t:number-rows-repeated="999999"/><t:table-row>'
        '<t:table-cell t:number-columns-spanned="2"><t:p>North</t:p></t:table-cell><t:covered-table-cell/>'
        '<t:table-cell o:value="0.31"><t:p>31%</t:p></t:table-cell></t:table-row></t:table></o:spreadsheet>',
        "a.ods",
    )
    assert quotes.find(document, "North | 31%").place == "sheet Sites, row 1000000"


def test_rtf_has_its_tables_and_not_its_deleted_text():
    document = file(
        "memo.doc",
        r"{\rtf1\ansi Caf\'e9 {\deleted SECRET }had 10{\super 6} nests.{\*\annotation SECRET}\par"
        r"\trowd\cellx1\cellx2\cellx3 Drug\cell Dose\cell Deaths\cell\row"
        r"\trowd\cellx2\cellx3 Placebo\cell 35\cell\row\pard The end.\par}",
    )
    assert document.text == (
        "Café had 10⁶ nests.\n\n| Drug | Dose | Deaths |\n| Placebo | Placebo | 35 |\n\nThe end."
    )
