from pathfinder.text.terms import terms


def test_a_hyphenated_word_also_matches_its_closed_spelling():
    assert set(terms("subinterpreters")) <= set(terms("Sub-interpreters, again"))
    assert set(terms("interpreter")) <= set(terms("sub-interpreters"))
