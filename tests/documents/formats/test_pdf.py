"""A PDF becomes paragraphs with page numbers."""

from pathfinder.documents.passages import passages
from pathfinder.documents.reader import read_bytes
from pathfinder.verify.quotations import quotes
from tests.documents.samples import pdf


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


def test_a_table_whose_cells_do_not_line_up_says_so():
    scattered = [
        (str(100 + 7 * row + column), 700 - 14 * row, 10, 72 + 40 * row + 170 * column)
        for row in range(4)
        for column in range(3)
    ]
    snapshot = read_bytes(pdf(scattered), "a.pdf")
    assert snapshot.text.startswith("[The table below could not be rebuilt.")
    assert "|" not in snapshot.text and "100 101 102" in snapshot.text
    assert snapshot.unread == ("Tables on these pages could not be rebuilt: 1.",)


def test_a_wrapped_cell_stays_in_its_row():
    cells = [("Site", 700, 10, 72), ("Nests", 700, 10, 250), ("North", 680, 10, 72), ("Bank", 668, 10, 72)]
    cells += [("412", 680, 10, 250), ("South", 650, 10, 72), ("90", 650, 10, 250)]
    assert read_bytes(pdf(cells), "a.pdf").text == "| Site | Nests |\n| North Bank | 412 |\n| South | 90 |"


def test_a_label_between_two_rows_belongs_to_both():
    cells = [("Site", 700, 10, 72), ("Year", 700, 10, 200), ("Nests", 700, 10, 300), ("North", 674, 10, 72)]
    cells += [("2021", 680, 10, 200), ("412", 680, 10, 300), ("2022", 668, 10, 200), ("90", 668, 10, 300)]
    assert read_bytes(pdf(cells), "a.pdf").text.endswith("| North | 2021 | 412 |\n| North | 2022 | 90 |")


def test_an_appendix_is_no_title():
    data = pdf([("Appendix A", 740, 18), ("The nests were counted twice in each of the years.", 700)])
    assert not read_bytes(data, "a.pdf").has_title
