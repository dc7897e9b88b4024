from pathfinder.research.report.excerpts import cited_rows, excerpt

HISTORY = (
    "Heron began as a student project, and has been rewritten several times over the last decade. "
    "It has been ported to a dozen systems by volunteers, who meet once a year to plan what comes next. "
    "A history of those meetings, with photographs and minutes, is kept on the project's own web site. "
)
QUOTATION = HISTORY * 3 + (
    "Its readers never wait for the disk. The authors thank their funders for all of their generous support. "
    "In the benchmark, throughput was 41% higher than that of the next engine."
)


def test_a_long_quotation_keeps_the_sentences_with_the_cited_words_and_numbers():
    assert (
        excerpt(QUOTATION, "Readers don't wait for the disk.") == "… Its readers never wait for the disk. …"
    )
    assert excerpt(QUOTATION, "Readers never wait, so it is 41% faster.").endswith(
        "disk. … " + QUOTATION[-73:]
    )


def test_a_short_quotation_and_one_in_another_language_stay_whole():
    assert excerpt("Readers never wait. Writers do.", "Readers") == "Readers never wait. Writers do."
    assert excerpt(QUOTATION, "읽기는 기다리지 않는다") == QUOTATION


def test_a_quotation_of_a_few_sentences_keeps_the_one_that_the_answer_paraphrases():
    quotation = (
        "Heron can load its whole index before the first request arrives. "
        "Two public libraries have run it that way for years, and their searches start at once. "
        "On a small machine, however, the memory that this takes outweighs the gain."
    )
    assert excerpt(quotation, "Libraries preload it, though memory can outweigh the gain.") == quotation


def test_the_rows_of_a_table_stand_apart_and_a_long_table_keeps_those_that_are_cited():
    rows = [f"| package{number} | released | {number}.0 | on every system |" for number in range(30)]
    assert cited_rows("\n".join(rows[:2]), "Nothing is named.", []) == rows[:2]
    assert cited_rows("\n".join(rows), "Neither package3 nor package17 is late.", []) == [rows[3], rows[17]]
    assert cited_rows("\n".join(rows), "모두 출시되었다", []) == rows
    assert cited_rows("\n".join(rows[:3]), "It is late.", ["package1 "]) == [rows[1]]


def test_a_row_with_a_cited_number_is_kept_beside_the_picked_one():
    rows = ["| Heron | 5 |", "| Egret | 7 |", "| Crane | 9 |"]
    assert cited_rows("\n".join(rows), "Heron takes 5 and Egret takes 7.", ["Heron | 5"]) == rows[:2]
