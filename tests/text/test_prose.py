import re

import pytest

from pathfinder.text import markdown, sentences
from pathfinder.text.labels import Language, labels
from pathfinder.text.negation import negations
from pathfinder.text.terms import terms


def test_abbreviations_and_decimals_do_not_end_a_sentence():
    expected = ["Dr. Lee saw 3.5 mm, e.g. Fig. 2.", "“Why?”", "끝입니다.", "終わり。"]
    assert sentences.split(" ".join(expected)) == expected


def test_a_citation_after_the_full_stop_stays_with_its_sentence():
    citations = re.compile(r"(?:\s*\[claim_\d+\])+")
    split = sentences.split("It locks. [claim_1] [claim_2] It waits.", trailing=citations)
    assert split == ["It locks. [claim_1] [claim_2]", "It waits."]


def test_an_endless_sentence_is_divided_between_words_and_loses_none():
    pieces = sentences.split("word " * 1000)
    assert max(map(len, pieces)) <= sentences.MAX_LENGTH
    assert " ".join(pieces).split() == ["word"] * 1000


@pytest.mark.parametrize(
    "text", ["It is NOT safe", "It isn’t safe", "안전하지 않다", "安全ではない", "不安全"]
)
def test_negation_is_seen_in_each_language(text):
    assert len(negations(text)) == 1


def test_a_word_that_only_holds_a_negator_is_none():
    assert negations("Note the knot in the canon") == []


def test_forms_of_a_word_share_a_term_and_cjk_is_paired():
    assert terms("The parsing of headers") == terms("parsed header")
    assert terms("잠금은 x86") == ["잠금", "금은", "x86"]


def test_every_label_is_in_every_language():
    assert Language.of("SQLite WAL은 안전한가?") is Language.KOREAN
    assert Language.of("") is Language.ENGLISH
    assert labels(Language.KOREAN).keys() == labels(Language.ENGLISH).keys()
    assert labels(Language.KOREAN) != labels(Language.ENGLISH)


def test_html_and_link_definitions_in_markdown_stay_text():
    html = markdown.new_parser().render("[claim_3]: https://example.org\n\n<b>[claim_3]</b>")
    assert html == "<p>[claim_3]: https://example.org</p>\n<p>&lt;b&gt;[claim_3]&lt;/b&gt;</p>\n"
