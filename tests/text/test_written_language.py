import Stemmer

from pathfinder.text import written_language


def test_every_language_that_snowball_has_can_be_chosen():
    chosen = set()
    for languages in written_language._COMMON_WORDS.values():
        chosen |= {written_language.detect(words) for words in languages.values()}
    chosen |= {written_language.of_word(word, "english") for word in ("գիրք", "βιβλίο", "ביכער", "நூல்")}
    assert chosen == set(Stemmer.algorithms()) - {"porter", "dutch_porter"}


def test_a_text_that_gives_no_clue_is_english():
    assert written_language.detect("parse headers, la.py") == "english"
