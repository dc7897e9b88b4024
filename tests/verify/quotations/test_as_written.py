"""Sentences that the first release stored still stand, though their sources are now read in more detail."""

import pytest

from pathfinder.documents.reader import read_bytes
from pathfinder.verify.quotations.as_written import still_stands
from tests.documents.samples import file, pdf

FORMULA = "<span class=mwe-math-element><math><mi>x</mi></math></span>"
INNER_TABLE = "<table><tr><th>Site<th>Nests<tr><td>North<td><table><tr><td>May<td>412</table></table>"


@pytest.mark.parametrize(
    ("name", "text", "sentence", "word"),
    [
        ("a.html", f"<p>It holds if {FORMULA} is real.", "It holds if is real.", "holds"),
        ("a.html", "<p><a href=a>Follow</a><a href=b>Share</a>", "FollowShare", "Share"),
        ("a.html", "<style>.x{display:none}</style><p>Hi.<p class=x>It holds.", "It holds.", "holds"),
        ("a.html", INNER_TABLE, "| May | 412 |", "May"),
        ("a.md", "> <br />\n>\n> 1 - Is it *safe*? It is.", "> 1 - Is it *safe*?", "1 -"),
    ],
)
def test_a_sentence_stands_until_a_word_is_added(name, text, sentence, word):
    assert still_stands(file(name, text), sentence, "", "")
    assert not still_stands(file(name, text.replace(word, f"not {word}")), sentence, "", "")


def test_a_turned_stamp_on_each_page_of_a_pdf_stands():
    def stamp(height):
        return f"BT /F 10 Tf 0 1 -1 0 20 {height} Tm (Printed for the press) Tj ET"

    pages = [[(f"{word} one.", 700), (f"{word} two.", 400), stamp(90 * n)] for n, word in enumerate("ABC", 1)]
    assert still_stands(read_bytes(pdf(*pages), "a.pdf"), "Printed for the press", "", "")
