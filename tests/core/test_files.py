import os

import pytest

from pathfinder.core import files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_our_own_files_open_in_any_unicode_encoding(encoding):
    assert files.decode("---\r\n질문: cafe\u0301\r\n".encode(encoding), "session.md") == "---\n질문: café\n"


def test_the_change_stamp_sees_a_replacement_with_the_same_size_and_time(tmp_path):
    path = tmp_path / "claim.md"
    path.write_text("one")
    before = path.stat()
    assert files.change_stamp(path.stat()) == files.change_stamp(before)
    files.replace(path, "two")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert files.change_stamp(path.stat()) != files.change_stamp(before)
