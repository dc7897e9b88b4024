from pathfinder.verify.page.excerpts import excerpt

LINE = "The broker writes every message to the disk before it sends"


def test_wrapped_prose_is_joined_and_the_quoted_words_are_still_found():
    shown = excerpt("it sends\nits reply", f"{LINE}\nits reply, always.", "", "")
    assert (shown.quoted, shown.closing) == ("it sends its reply", ", always.")


def test_commands_and_list_items_keep_their_lines():
    text = f"{LINE}:\n- one\n- two\n\n$ {LINE}\nfound"
    assert excerpt(text, text, "", "").quoted == text


def test_a_wrapped_line_may_begin_with_a_flag_or_a_sign():
    for word in ("--strict", "-5", "*.lock"):
        assert excerpt("", f"{LINE}\n{word} too.", "", "").quoted == f"{LINE} {word} too."
