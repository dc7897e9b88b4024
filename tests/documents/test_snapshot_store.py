"""Storing the versions of a source."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.documents.snapshot_store import SnapshotStore
from tests.documents.samples import page


def test_versions_stay_and_the_last_put_is_the_newest(project):
    store = SnapshotStore(project / "sources")
    old, new = page("<p><del>Old</del> 한글 <b>a</b>b."), page("<p>New.")
    assert (store.get(old.address), store.latest(), store.folder.exists()) == (None, [], False)
    store.put(old)
    assert store.get(f"{old.address}#part") == old
    SnapshotStore(store.folder).put(new)
    assert (store.get(old.address), store.version(old.id), store.latest()) == (new, old, [new])
    assert store.version("../../x") is None
    subprocess.run(["git", "init", "-q"], check=True)
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""


def test_writers_do_not_disturb_each_other(project):
    def put_and_get(n):
        store = SnapshotStore(project / "sources")
        store.put(page(f"<p>Version {n}.", f"https://x.org/{n % 2}"))
        return store.get(f"https://x.org/{n % 2}").text

    with ThreadPoolExecutor(8) as pool:
        assert all(text.startswith("Version") for text in pool.map(put_and_get, range(40)))


@pytest.mark.parametrize(
    ("suffix", "content"),
    [("txt", "It is safe, truly."), ("json", "{"), ("json", "[]"), ("json", '{"format":9}')],
)
def test_a_changed_file_is_named_and_a_new_reading_repairs_it(project, suffix, content):
    store, snapshot = SnapshotStore(project / "sources"), page("<p>It is unsafe.")
    store.put(snapshot)
    assert store.get(snapshot.address)
    (store.folder / f"{snapshot.id}.{suffix}").write_text(content)
    with pytest.raises(Refusal, match=f"{snapshot.id}.{suffix}"):
        store.get(snapshot.address)
    store.put(snapshot)
    assert store.get(snapshot.address) == snapshot


def test_links_are_not_followed(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (project / "sources").symlink_to(tmp_path / "outside")
    with pytest.raises(Refusal, match="link"):
        SnapshotStore(project / "sources").put(page("<p>Words."))
    assert not list((tmp_path / "outside").iterdir())
