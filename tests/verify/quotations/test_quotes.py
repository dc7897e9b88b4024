"""Which quotations count as a source's words, and what is given back for them."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathfinder.documents.passages import passages
from pathfinder.verify.quotations import quotes
from tests.documents.samples import file, page, prose, words

SAME = [
    ("It works. Not all of it, though.", "IT WORKS."),
    ("— It works, he said.", "-- It works"),
    ("It is  fast\u00a0and small.", "it IS fast and\nsmall"),
    ("She said “it’s fine”—twice.", 'She said "it\'s fine" -- twice.'),
    ("She said “yes” at once.", "She said 'yes' at once"),
    ("The ﬁrst oﬃce opened.", "The first office opened."),
    ("The first office opened.", "The ﬁrst oﬃce opened."),
    ("Die Straße ist groß.", "DIE STRASSE IST GROSS"),
    ("An inter\u00adnational zero\u200bwidth word.", "An international zerowidth word"),
    ("An inter- national body.", "An international body"),
    ("An international body.", "An inter-\nnational body"),
    ("It fell by −12% in 2019–2020.", "It fell by -12% in 2019-2020."),
    ("We found p<0.05 there.", "We found p < 0.05 there"),
    ("Up to 10⁶ rows of CO₂ data.", "Up to 10^6 rows of CO2 data"),
    ("Wait… it works.", "Wait... it works."),
    ("It is small, and it is fast.", "“It is small.”"),
    ("Apple's phone sold well.", "Apple"),
    ("In 2019 100 people came.", "100 people came"),
    ("It is old.[12] It is also fast.", "It is old. It is also fast."),
    ("It is old.¹ It is also fast.", "It is old.1 It is also fast."),
    ("The script¹⁰ is run first.", "The script10 is run first."),
    ("The script¹⁰ is run first.", "The script is run first."),
    ("⁵ Normally it is run first.", "5 Normally it is run first."),
    ("¹¹Obviously it is run first.", "Obviously it is run first."),
    ("It covers 5 km² or 9 m³.", "It covers 5 km2 or 9 m3."),
    ("这些特别设备文件很常用。", "设备文件很常用"),
    ("Readers, however many there are, never block writers.", "Readers ... never block writers"),
    ("Readers, however many there are, never block writers.", "…however […] are, never block…"),
    ("It is fast. It is not new. It is small.", "It is fast. [...] It is small."),
    (
        "The engine is very fast today. Its users like the small files.",
        "The engine is very ... the small files",
    ),
    ("데이터베이스는 한 번에 하나의 쓰기만 허용합니다.", "한 번에 하나의 쓰기만 허용합니다"),
    ("데이터베이스는 빠릅니다.", unicodedata.normalize("NFD", "데이터베이스는 빠릅니다.")),
    ("이것은 작은 데이터베이스입니다.", "작은 데이터베이스"),
    ("書き込みは同時に１つだけ許可されます。", "同時に1つだけ 許可されます"),
    ("数据库一次只允许一个写入者，读者不受影响。", "一次只允许一个写入者,读者不受影响"),
    ("यह किताब अच्छी है।", "किताब अच्छी है"),
]

CHANGED = [
    ("It changed by -12% in all.", "It changed by +12% in all."),
    ("It changed by -12% in all.", "It changed by 12% in all."),
    ("It changed by -12% in all.", "12% in all"),
    ("It changed by –12% in all.", "12% in all"),
    ("It changed by 12% in all.", "-12% in all"),
    ("Growth — 5% in all.", "Growth -5% in all."),
    ("Growth - 5% in all.", "-5% in all."),
    ("We found p > 0.05 there.", "We found p < 0.05 there."),
    ("We found p ≤ 0.05 there.", "We found p < 0.05 there."),
    ("We found p > 0.05 there.", "0.05 there"),
    ("It took 1.5 seconds.", "It took 15 seconds."),
    ("It took 1.5 seconds.", "It took 1,5 seconds."),
    ("It took 1.5 seconds.", "It took 1. 5 seconds."),
    ("It took 1.5 seconds.", "5 seconds"),
    ("It took 1.5 seconds.", "It took 1"),
    ("It took 1.5 seconds.", "It took 1."),
    ("It took .5 seconds.", "5 seconds"),
    ("It took .5 seconds.", "It took 5 seconds"),
    ("It holds 12,000 rows.", "000 rows"),
    ("It holds 12,000 rows.", "It holds 12"),
    ("It holds 12\u202f000 rows.", "It holds 12"),
    ("It holds 120 rows.", "20 rows"),
    ("It holds 120 rows.", "It holds 12"),
    ("It holds 1 20 rows.", "It holds 120 rows."),
    ("It holds 10–20 rows.", "20 rows"),
    ("It holds 10-20 rows.", "It holds 10"),
    ("It rose 12% that year.", "It rose 12 that year."),
    ("It rose 12% that year.", "It rose 12"),
    ("It rose 12 that year.", "It rose 12%"),
    ("It cost $5 million.", "It cost €5 million."),
    ("It cost $5 million.", "5 million"),
    ("It cost US$5 million.", "$5 million"),
    ("It cost $5 million.", "It cost $5"),
    ("Up to 10⁶ rows.", "Up to 106 rows."),
    ("Up to 10⁶ rows.", "Up to 10"),
    ("Up to 10⁶ rows.", "6 rows"),
    ("Down to 10⁻⁶ seconds.", "Down to 10⁶ seconds."),
    ("It takes n² steps.", "It takes n2 steps."),
    ("It takes n² steps.", "It takes n"),
    ("It holds 10¹²", "It holds 10^1"),
    ("¹² rows are left.", "2 rows are left."),
    ("ﬁrst comes this.", "irst comes this."),
    ("It covers 5 metres² in all.", "It covers 5 metres in all."),
    ('Set "react": "^18.2.0" there.', 'Set "react": "18.2.0" there.'),
    ("It needs ^18.2.0 there.", "18.2.0 there"),
    ("It is in sys.argv[0], as ever.", "It is in sys.argv, as ever."),
    ("**kwargs keeps its order.", "*kwargs keeps its order."),
    ("Globs may use “**”.", "Globs may use “*”."),
    ("It has == and !=.", "It has == and !."),
    ("Pass --force to it.", "-force to it"),
    ("~/.gnupg holds the keys.", "/.gnupg holds the keys."),
    ("It is no longer safe to use.", "safe to use"),
    ("It is not always safe to use.", "safe to use"),
    ("It is no longer safe to use.", "It is"),
    ("It is sin²x there.", "It is sin2x there."),
    ("²5 people came.", "25 people came."),
    ("Add 1½ cups.", "Add 11/2 cups."),
    ("The wall is 6' high.", 'The wall is 6" high.'),
    ("It is unsafe to do so.", "safe to do so"),
    ("It is non-toxic to pets.", "toxic to pets"),
    ("The gum is sugar-free.", "The gum is sugar"),
    ("You can't write there.", "You can"),
    ("He is not able to go.", "He is notable to go."),
    ("It is nowhere.", "It is now here."),
    ("They re-sign today.", "They resign today."),
    ("It is **not** safe for children.", "safe for children"),
    ("It is _not_ very safe for children.", "It ... safe for children"),
    ("It rose by less than 5% in all.", "It rose by ... 5% in all"),
    ("Not everyone agrees.", "everyone agrees"),
    ("It is not safe for children.", "safe for children"),
    ("It is not safe for children.", "It is ... safe for children"),
    ("It is clearly not very safe for children.", "It is clearly ... safe for children"),
    ("It really doesn't always work well.", "It really … work well"),
    ("It works, unless the disk is full, in every case.", "It works ... in every case"),
    ("The drug is toxic. Water is safe.", "The drug is ... safe"),
    ("First comes this, then comes that.", "then comes that ... First comes this"),
    ("Is it safe? Nobody knows.", "Is it safe."),
    ("Check that a != b first.", "Check that a = b first."),
    ("It is written in C++ now.", "It is written in C"),
    ("Call sqlite3_open_v2 first.", "Call sqlite3_open"),
    ("이 방법은 불안전합니다.", "안전합니다"),
    ("이 방법은 안전하지 않습니다.", "이 방법은 안전하지"),
    ("이 약은 전혀 효과가 없는 것으로 밝혀졌다.", "이 약은 전혀 효과가 ... 것으로 밝혀졌다"),
    ("아버지가 방에 들어가신다.", "아버지 가방에 들어가신다."),
    ("이 약은 효과가 없다.", "이 약은 효과"),
    ("이 방법은 안전하지는 않습니다.", "이 방법은 안전하지"),
    ("이 패키지를 사용하면 안 됩니다.", "이 패키지를 사용하면"),
    ("자료를 목록에 보내지 마십시오.", "자료를 목록에 보내지"),
    ("これを試してはいけません。", "試してはいけま"),
    ("料金を徴収することはありません。", "料金を徴収する"),
    ("影響を理解せずに変更する。", "影響を理解せ"),
    ("你不应该阅读这一节。", "阅读这一节"),
    ("别回避这些文档。", "回避这些文档"),
    ("有些软件包没有 diff 文件。", "diff 文件"),
    ("가격은 5만 원입니다.", "가격은 5"),
    ("この方法は安全ではありません。", "この方法は安全で"),
    ("このデータベースは速い。", "ベースは速い"),
    ("速度は１５倍です。", "5倍です"),
    ("这种方法不安全。", "安全"),
    ("这种方法并不是很安全的。", "这种方法……很安全的"),
    ("共有三十五人参加。", "十五人参加"),
    ("यह किताब अच्छी है।", "ताब अच्छी है"),
    ("Some words.", ""),
    ("Some words... more.", "..."),
]


@pytest.mark.parametrize(("source", "quote"), SAME)
def test_typography_may_differ(source, quote):
    snapshot = prose(source)
    assert quotes.find(snapshot, quote).text in snapshot.text


@pytest.mark.parametrize(("source", "quote"), CHANGED)
def test_meaning_may_not(source, quote):
    assert quotes.find(prose(source), source)
    assert quotes.find(prose(source), quote) is None


def test_a_match_is_the_sources_own_text_in_its_sentence():
    snapshot = prose("Intro here.", "One thing. Dr. Kim’s test ran, slowly, for 2.5 s in all. Then it ended.")
    match = quotes.find(snapshot, "kim's test ran ... for 2.5 s")
    assert match.text == "Kim’s test ran, slowly, for 2.5 s"
    assert match.sentence == "Dr. Kim’s test ran, slowly, for 2.5 s in all."
    assert match.before + match.sentence + match.after == snapshot.text


def test_a_later_place_counts_when_the_first_cuts_a_word():
    assert quotes.find(prose("It was unsafe then. It is safe now."), "safe").sentence == "It is safe now."


def test_a_gap_stays_near_and_in_its_section():
    quote = "The engine is very fast. ... The files are very small."
    first, last = "<p>The engine is very fast.</p>", "<p>The files are very small.</p>"
    assert quotes.find(page(f"{first}<p>Something else.</p>{last}"), quote)
    assert not quotes.find(page(f"{first}<p>{words(1, 300)}.</p>{last}"), quote)
    assert not quotes.find(page(f"{first}<h2>Another product</h2>{last}"), quote)


def test_a_gapped_quotation_of_common_words_is_found_late_in_a_long_page():
    snapshot = prose(*["The cat sat on the mat."] * 6000, "The old grey heron flew away.")
    assert quotes.find(snapshot, "The ... heron flew away").text == "The old grey heron flew away"


def test_a_table_is_quoted_along_a_row_only():
    snapshot = page(
        "<table><tr><th>Drug<th>Risk<tr><td>New drug A<td>toxic<tr><td>Drug B<td>safe<tr><td>12<td>34</table>"
    )
    assert quotes.find(snapshot, "Drug B safe").sentence == "| Drug B | safe |"
    for stitched in ("toxic Drug B", "New drug A ... safe", "1234", "drug A toxic"):
        assert quotes.find(snapshot, stitched) is None


def test_a_list_that_is_set_as_a_table_of_one_column_is_quoted_with_its_lead_in():
    snapshot = page("<p>It can't upgrade these:</p><table><tr><td>regoper<tr><td>regproc</table>")
    assert quotes.find(snapshot, "It can't upgrade these: regoper regproc")


def test_the_columns_of_a_layout_table_are_not_joined():
    snapshot = page("<table><tr><td><h2>News</h2><p>Our product is</p><td><p>dangerous goods</p></table>")
    assert quotes.find(snapshot, "dangerous goods")
    assert not quotes.find(snapshot, "Our product is dangerous goods")


def test_raised_and_lowered_markup_keeps_its_meaning():
    snapshot = page(
        "<p>On the 4<sup>th</sup> it held 2<sup>31</sup> rows of H<sub>2</sub>O in 2<sup>n+1</sup> s."
    )
    assert snapshot.text == "On the 4th it held 2³¹ rows of H₂O in 2^(n+1) s."
    assert quotes.find(snapshot, "held 2^31 rows of H2O")
    assert not quotes.find(snapshot, "held 231 rows")


def test_a_space_is_optional_only_where_elements_touch():
    snapshot = page("<p><span>Updated</span><a href=/x>Police report</a> <b>1</b><b>5</b> cases</p>")
    assert quotes.find(snapshot, "Updated Police report").text == "UpdatedPolice report"
    assert not quotes.find(snapshot, "Up dated Police report")
    assert not quotes.find(snapshot, "report 1 5 cases")


def test_struck_text_is_flagged_and_standing_text_is_preferred():
    snapshot = page("<p><del>It is slow. It is small.</del> It is fast.</p><p>It is small.</p>")
    assert passages(snapshot)[0].text == "~~It is slow. It is small.~~ It is fast."
    found = [quotes.find(snapshot, quote).struck for quote in ("It is slow", "It is fast", "It is small")]
    assert found == [True, False, False]


def test_markdown_and_comment_signs_may_be_left_out():
    notes = file("a.md", "# T\n\nIt is **very** fast, see [the docs](https://x.org/a_(b)) and `run()`.\n")
    assert quotes.find(notes, "It is very fast, see the docs and run().").line == 3
    assert quotes.find(notes, "It is **very** fast")
    assert not quotes.find(file("a.md", "It is 2*3 and 4 * 5."), "It is 23 and 4 5")
    code = file("a.py", "x = 1\n\n\n# Retry once, since the\n# lock may be stale.\n")
    assert quotes.find(code, "since the lock may be stale").line == 4


def test_a_japanese_line_may_break_before_its_negation():
    assert not quotes.find(file("a.txt", "この方法は賢明ではありま\nせん。"), "この方法は賢明ではありま")


def test_the_nearest_passage_is_a_hint():
    snapshot = prose("Yes.", "Readers do not block writers.", "There can only be one writer at a time.")
    assert quotes.nearest(snapshot, "there can be only two writers at a time").n == 3
    assert quotes.nearest(snapshot, "zebra quagga xylophone") is None
    assert quotes.of_passage(snapshot, 2).text == "Readers do not block writers."
    assert quotes.of_passage(snapshot, 0) is quotes.of_passage(snapshot, 4) is None


TOKENS = [
    *[
        "not",
        "The",
        "cat",
        "1.5",
        "-3",
        "%",
        "$",
        "...",
        ".",
        "?",
        ",",
        "’s",
        "ﬁ",
        "ß",
        "10²",
        "한국어",
        "없다",
        "不",
        "安全",
        "。",
        "_x_",
        "**",
        "`",
        "~~",
        "[1]",
        "|",
        "•",
        "é",
    ],
    *["<p>", "<li>", "<td>", "<tr>", "<table>", "<del>", "</del>", "<sup>", "</sup>", "<pre>", "<h2>", "<b>"],
    *[" ", " ", " ", " ", "\n", "\n\n", "# ", "word " * 260],
]


@given(
    st.lists(st.sampled_from(TOKENS), max_size=40),
    st.sampled_from(["a.html", "a.md", "a.txt", "a.py"]),
    st.data(),
)
def test_whatever_is_given_out_is_found_again(tokens, name, data):
    snapshot = file(name, "Start " + "".join(tokens))
    start = data.draw(st.integers(0, len(snapshot.text)))
    matches = [quotes.find(snapshot, snapshot.text[start : start + data.draw(st.integers(1, 40))])]
    for passage in passages(snapshot):
        assert len(passage.text) <= 1204
        assert quotes.find(snapshot, passage.text)
        matches.append(quotes.of_passage(snapshot, passage.n))
    for match in filter(None, matches):
        assert match.text in match.sentence
        assert quotes.find(snapshot, match.text)
        assert quotes.find(snapshot, match.sentence)


@given(st.from_regex(r"[-+<$]?[1-9]\d{0,3}(\.\d\d?)?%?", fullmatch=True).filter(str.isascii), st.data())
def test_no_character_of_a_number_can_be_dropped(number, data):
    snapshot = prose(f"It was {number} then.")
    at = data.draw(st.integers(0, len(number) - 1))
    assert not quotes.find(snapshot, f"It was {number[:at]}{number[at + 1 :]} then.")
    if at:
        assert not quotes.find(snapshot, f"{number[at:]} then.") or not any(map(str.isdigit, number[at:]))
        assert not quotes.find(snapshot, f"It was {number[:at]}") or not any(map(str.isdigit, number[:at]))
