from pathfinder.core.sqlite_cache import with_database


def count_visits(database):
    database.execute("CREATE TABLE IF NOT EXISTS visits (one)")
    database.execute("INSERT INTO visits VALUES (1)")
    return database.execute("SELECT count(*) FROM visits").fetchone()[0]


def test_a_cache_is_kept_and_made_again_when_damaged(tmp_path):
    path = tmp_path / "new" / "cache.sqlite"
    assert [with_database(path, count_visits) for _ in range(2)] == [1, 2]
    path.write_bytes(b"not a database" * 100)
    assert [with_database(path, count_visits) for _ in range(2)] == [1, 2]


def test_work_is_done_in_memory_when_the_cache_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert [with_database(tmp_path / "file" / "cache.sqlite", count_visits) for _ in range(2)] == [1, 1]
