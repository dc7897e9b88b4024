"""A PDF's tables are rebuilt from their rules, or else from where their words stand."""

import pytest

from pathfinder.documents.reader import read_bytes
from pathfinder.verify.quotations import quotes
from tests.documents.samples import pdf


def read(*drawn):
    return read_bytes(pdf(drawn), "a.pdf")


def rows(*drawn):
    return [line[2:-2] for line in read(*drawn).text.split("\n") if line.startswith("| ")]


def line(height, texts, lefts=(72, 200, 300, 400, 500)):
    return [(text, height, 10, left) for text, left in zip(texts.split("|"), lefts, strict=False) if text]


def level(height, left=70, right=390):
    return f"{left} {height} m {right} {height} l S"


def upright(left, top, foot):
    return f"{left} {top} m {left} {foot} l S"


def turned(text, height, left):
    return f"BT /F 10 Tf 0 1 -1 0 {left} {height} Tm ({text}) Tj ET"


def grid(heights, lefts=(70, 190, 290, 390)):
    levels = [level(height, lefts[0], lefts[-1]) for height in heights]
    return [*levels, *(upright(left, heights[0], heights[-1]) for left in lefts)]


def test_ruled_cells_span_the_boxes_that_no_rule_parts():
    rules = [level(712), level(696, 190), level(680), level(664, 190), level(648)]
    rules += [upright(left, 712, 648) for left in (70, 190, 390)] + [upright(290, 696, 648)]
    words = [*line(692, "Site"), ("Nests", 700, 10, 275), *line(684, "|Found|Lost")]
    words += [*line(668, "North|412|7"), *line(652, "|90|3")]
    document = read(*rules, *words)
    assert document.text.endswith("| North | 412 | 7 |\n| North | 90 | 3 |")
    assert quotes.find(document, "North | 90 | 3").columns == ("Site", "Nests / Found", "Nests / Lost")


@pytest.mark.parametrize("is_filled", [False, True])
def test_rules_decide_which_lines_are_one_row(is_filled):
    rules = grid([712, 696, 668, 652])
    if is_filled:
        rules = [f"70 {height} 320 0.5 re f" for height in (712, 696, 668, 652)]
        rules += [f"{left} 652 0.5 60 re f" for left in (70, 190, 290, 390)]
    words = [*line(700, "Drug|Form|Use"), *line(684, "Aspirin|Tablet|Pain"), *line(672, "Forte|Syrup|Fever")]
    assert rows(*rules, *words, *line(656, "Saline||Thirst")) == [
        "Drug | Form | Use",
        "Aspirin Forte | Tablet Syrup | Pain Fever",
        "Saline | | Thirst",
    ]


def test_rows_of_numbers_between_two_rules_stay_apart():
    words = [*line(700, "Site|Found|Lost"), *line(684, "North|412|7"), *line(672, "South|90|3")]
    assert rows(*grid([712, 696, 668]), *words)[1:] == ["North | 412 | 7", "South | 90 | 3"]


def test_values_stay_apart_where_only_the_labels_are_ruled():
    rules = [*grid([712, 696, 664]), level(680, 70, 190)]
    words = [*line(700, "Site|Found|Lost"), *line(684, "North|412|7"), *line(668, "South|90|3")]
    assert rows(*rules, *words)[1:] == ["North | 412 | 7", "South | 90 | 3"]


@pytest.mark.parametrize("rules", [grid([750, 696, 680, 664]), []], ids=["ruled", "unruled"])
def test_turned_headings_head_their_columns(rules):
    header = [*line(700, "Site"), turned("Found", 700, 210), turned("Lost", 700, 307)]
    document = read(*rules, *header, *line(684, "North|412|7"), *line(668, "South|90|3"))
    assert document.text == "| Site | Found | Lost |\n| North | 412 | 7 |\n| South | 90 | 3 |"


def test_prose_beside_a_ruled_table_is_no_part_of_it():
    prose = ["The birds came back in May, and", "most of them built their nests on", "the northern bank."]
    drawn = grid([712, 700, 688, 676], (290, 390, 490))
    for height, words, cells in zip(
        (702, 690, 678), prose, ("Site|Nests", "North|412", "South|90"), strict=True
    ):
        drawn += [(words, height), *line(height, cells, (300, 400))]
    assert rows(*drawn) == ["Site | Nests", "North | 412", "South | 90"]


def test_the_grid_of_a_chart_is_no_table():
    rules = grid([700, 680, 660, 640, 620, 600], (70, 130, 190, 250, 310, 370))
    assert not rows(*rules, ("Peak", 685, 10, 200), ("Trough", 605, 10, 80))


@pytest.mark.parametrize(
    "rules", [[], [level(709, 198, 330), level(709, 398, 530)]], ids=["bare", "underlined"]
)
def test_a_centred_heading_spans_its_columns(rules):
    header = [("Adults", 714, 10, 248), ("Chicks", 714, 10, 448), *line(698, "Site|Found|Lost|Found|Lost")]
    document = read(*rules, *header, *line(680, "North|412|7|51|2"), *line(666, "South|90|3|18|4"))
    assert quotes.find(document, "South | 90").columns == (
        "Site",
        "Adults / Found",
        "Adults / Lost",
        "Chicks / Found",
        "Chicks / Lost",
    )


def test_a_heading_of_several_lines_is_one_name():
    header = [*line(724, "||Nests"), *line(712, "|Nests|lost to"), *line(700, "Site|found|floods")]
    body = [*line(680, "North|412|7"), *line(666, "South|90|3")]
    assert rows(*header, *body)[0] == "Site | Nests found | Nests lost to floods"


def test_a_caption_is_not_a_header():
    body = [*line(700, "Site|Found|Lost"), *line(686, "North|412|7"), *line(672, "South|90|3")]
    assert rows(*line(716, "Table 2.|Nests by site"), *body)[0] == "Site | Found | Lost"


def test_a_second_header_starts_another_table():
    first = [*line(700, "Site|Found|Lost"), *line(688, "North|412|7"), *line(676, "South|90|3")]
    second = [*line(650, "Site|Eggs|Chicks"), *line(638, "East|51|2"), *line(626, "West|18|4")]
    assert quotes.find(read(*first, *second), "West | 18").columns == ("Site", "Eggs", "Chicks")


def test_values_beside_the_middle_of_a_wrapped_label_are_its_row():
    body = [*line(700, "Site|Found|Lost"), *line(680, "North|412|7"), *line(662, "South"), *line(650, "Bank")]
    assert rows(*body, *line(656, "|90|3"), *line(630, "East|5|1"))[2] == "South Bank | 90 | 3"


def test_a_title_with_a_date_beside_it_is_not_a_header():
    body = [*line(700, "Site|Found|Lost"), *line(686, "North|412|7"), *line(672, "South|90|3")]
    assert rows(("Heron nests", 724, 20), ("May", 724, 10, 300), *body)[0] == "Site | Found | Lost"


def test_a_label_out_of_line_adds_no_column():
    body = [*line(700, "Site|Found|Lost"), *line(686, "North|412|7"), *line(672, "South|90|3")]
    assert rows(*body, *line(658, "Total|502|10", (150, 200, 300)))[-2:] == [
        "South | 90 | 3",
        "Total | 502 | 10",
    ]


def test_a_first_row_of_dashes_is_no_part_of_the_header():
    body = [*line(700, "|Found|Lost"), *line(686, "North|many|-"), *line(672, "South|90|3")]
    assert rows(*body)[:2] == ["| Found | Lost", "North | many | -"]


def test_labels_stay_apart_where_only_the_values_are_ruled():
    rules = [level(712), level(648), *grid([712, 696, 680, 664, 648], (190, 290, 390))]
    body = [*line(684, "North|412|7"), *line(668, "South|90|3"), *line(652, "East|5|1")]
    assert rows(*rules, *line(700, "Site|Found|Lost"), *body)[-2:] == ["South | 90 | 3", "East | 5 | 1"]


def test_numbers_that_nearly_touch_are_two_cells_unless_the_space_marks_thousands():
    body = [*line(700, "Site|No.|Rate|Area", (72, 200, 226, 300)), *line(686, "North|5,100 160.1|150 000")]
    assert rows(*body, *line(672, "South|3,548 158.7|20 000"))[1] == "North | 5,100 | 160.1 | 150 000"


TWO_COLUMNS = [
    ("and the birds that came back in May built their nests", height, 10, left)
    for left in (72, 320)
    for height in range(500, 440, -12)
]


def test_a_table_runs_across_a_page_of_two_columns():
    body = [*line(700, "Site|Found|Lost", (72, 400, 500)), *line(684, "North|412|7", (72, 400, 500))]
    body += [("Sites on the banks of the lower river", 672), *line(660, "South|90|3", (72, 400, 500))]
    rules = [level(height, 70, 560) for height in (712, 696, 654)]
    assert rows(*rules, *body, *TWO_COLUMNS)[-1] == "South | 90 | 3"


def test_a_wrapped_label_keeps_its_values_on_a_page_of_two_columns():
    lefts = (72, 200, 260, 310, 400, 460)
    body = [*line(700, "Site|One|Two|Three|Four|Five", lefts), *line(680, "North|1.5|2.5|3.5|4.5|5.5", lefts)]
    body += [("South", 662), ("bank", 650), *line(656, "|6.5|7.5|8.5|9.5|1.5", lefts)]
    assert rows(*body, *TWO_COLUMNS)[-1] == "South bank | 6.5 | 7.5 | 8.5 | 9.5 | 1.5"


SENTENCES = [
    ["Licence", "What it allows", "What it requires"],
    ["MIT", "You may use the code in any/product that you sell.", "You must keep the notice/in every copy."],
    ["GPL", "You may change the code and/share it with anyone.", "You must publish all of/your source/code."],
    ["BSL", "You may read the code and run/it outside production.", "You must buy a licence/to host it."],
]


def wrapped(table, lefts=(72, 150, 350)):
    """A table drawn a cell at a time. A slash ends a line."""
    drawn, top = [], 700
    for row in table:
        for cell, left in zip(row, lefts[-len(row) :], strict=True):
            drawn += [(text, top - 12 * index, 10, left) for index, text in enumerate(cell.split("/"))]
        top -= 20 + 12 * max(cell.count("/") for cell in row)
    return drawn


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("case", [str, str.lower])
def test_wrapped_sentences_stay_in_their_rows(first, case):
    table = [[case(cell) for cell in row[first:]] for row in SENTENCES]
    assert rows(*wrapped(table)) == [" | ".join(row).replace("/", " ") for row in table]


@pytest.mark.parametrize("first", [0, 1])
def test_a_table_of_sentences_drawn_a_line_at_a_time_has_a_notice(first):
    drawn = wrapped([row[first:] for row in SENTENCES])
    document = read(*sorted(drawn, key=lambda each: -each[1]))
    assert document.text.startswith("[The table below could not be rebuilt.")
    assert "could not be rebuilt" in document.unread[0]


def test_labels_beside_uncapitalised_sentences_have_a_notice():
    table = [[name, "you may use the code in any product"] for name in ("MIT", "BSD", "ISC")]
    assert read(*wrapped(table)).text.startswith("[The table below could not be rebuilt.")


def test_columns_of_prose_whose_paragraphs_line_up_are_no_table():
    drawn = wrapped([row[1:] for row in SENTENCES[1:]])
    text = read(*sorted(drawn, key=lambda each: each[3])).text
    assert "|" not in text
    assert "table" not in text


def test_columns_of_prose_drawn_a_line_of_each_at_a_time_are_no_table():
    sentence = "and the text of this column goes on"
    assert not rows(*((sentence, 700 - 6 * number, 10, (72, 320)[number % 2]) for number in range(16)))
