from pathfinder.research.report.excerpts import excerpt

QUOTATION = (
    "Heron began as a student project, and has been rewritten several times over the last decade. "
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
