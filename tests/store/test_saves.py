import errno
import itertools
import json
import os

import pytest

from pathfinder import store
from pathfinder.core.errors import Refusal, explain
from tests.rig.faults import in_child, kill_at

OLD = {"a.md": "old a", "gone.md": "old", "sub/b.md": "old b"}
NEW = {"a.md": "new a", "sub/b.md": "new b", "sub/deep/c.md": "new c"}


def put(folder, contents, *deleted):
    with store.transaction(folder) as save:
        for name, text in contents.items():
            save.write(name, text)
        for name in deleted:
            save.delete(name)


def read(folder):
    with store.reading(folder):
        return {
            str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()
        }


def test_a_kill_at_any_step_leaves_all_old_or_all_new(tmp_path):
    seen = []
    for step in itertools.count():
        folder = tmp_path / str(step)
        put(folder, OLD)
        killed = kill_at(step, lambda folder=folder: put(folder, NEW, "gone.md"))
        kill_at(step % 4, lambda folder=folder: read(folder))  # and the recovery is killed too
        seen.append(read(folder))
        assert seen[-1] in (OLD, NEW)
        if not killed:
            break
    assert OLD in seen
    assert seen.count(NEW) > 3


def test_a_full_disk_saves_nothing_and_says_so(tmp_path, monkeypatch):
    put(tmp_path, OLD)
    calls = itertools.count()

    def fsync(descriptor):
        if next(calls) == 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space") as caught:
        put(tmp_path, NEW)
    assert "Free some disk space" in explain(caught.value)[0]
    assert read(tmp_path) == OLD


def test_processes_at_once_lose_no_update(tmp_path):
    put(tmp_path, {"count": "0"})

    def add():
        for _ in range(15):
            with store.transaction(tmp_path) as save:
                save.write("count", str(int((tmp_path / "count").read_text()) + 1))

    for child in [in_child(add) for _ in range(4)]:
        assert os.waitpid(child, 0)[1] == 0
    assert read(tmp_path) == {"count": "60"}


def test_an_error_inside_the_block_saves_nothing(tmp_path):
    with pytest.raises(Refusal), store.transaction(tmp_path) as save:
        save.write("a.md", "new")
        raise Refusal("no")
    assert read(tmp_path) == {}


def test_permissions_are_kept(tmp_path):
    put(tmp_path, OLD)
    (tmp_path / "a.md").chmod(0o600)
    put(tmp_path, NEW)
    assert (tmp_path / "a.md").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["../outside", ".git/hooks/pre-commit", "link/outside"])
def test_a_planted_save_cannot_write_outside_or_into_git(tmp_path, name):
    folder = tmp_path / "clone"
    (folder / ".saving").mkdir(parents=True)
    (folder / ".git" / "hooks").mkdir(parents=True)
    (folder / "link").symlink_to(tmp_path)
    (folder / ".saving" / "0").write_text("planted")
    (folder / ".saving" / "manifest.json").write_text(json.dumps([[name, True]]))
    with pytest.raises(Refusal):
        read(folder)
    assert not (folder / name).exists()
