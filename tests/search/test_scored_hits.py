from pathfinder.search import index, ranking

TEXTS = ["Tea is grown on hills", "A writer waits", "Locks block writers", "Rain", "Snow", "Wind"]


def part(version, *texts):
    return index.Part(version, lambda: [index.Entry("", text, {"text": text}) for text in texts])


def test_texts_are_scored_best_first_and_query_syntax_is_only_text():
    hits = ranking.score_texts('"locking" NEAR(writer*', TEXTS, 10)
    assert [hit.item for hit in hits] == [2, 1]
    assert hits[0].score > hits[1].score > 0


def test_the_index_scores_as_ranking_in_memory_does(tmp_path):
    hits = index.score_entries(tmp_path, {"all": part("1", *TEXTS)}, "locking writer", 10)
    assert [hit.item["text"] for hit in hits] == [TEXTS[2], TEXTS[1]]
    assert hits[0].score > hits[1].score > 0


def test_a_part_is_read_again_only_when_its_version_changes(tmp_path):
    assert index.search(tmp_path, {"a": part("1", "old tea")}, "tea", 5) == [{"text": "old tea"}]
    assert index.search(tmp_path, {"a": part("1", "new tea")}, "tea", 5) == [{"text": "old tea"}]
    assert index.search(tmp_path, {"a": part("2", "new tea")}, "tea", 5) == [{"text": "new tea"}]
    assert index.search(tmp_path, {}, "tea", 5) == []
