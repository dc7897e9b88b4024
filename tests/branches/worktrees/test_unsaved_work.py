"""Which files count as work."""

from pathfinder.branches.worktrees import unsaved_work


def test_only_folders_that_tools_own_are_regenerable():
    assert all(
        map(unsaved_work.is_regenerable, ["node_modules/", "a/__pycache__/b.pyc", "a.egg-info/PKG-INFO"])
    )
    assert not any(
        map(unsaved_work.is_regenerable, ["build/model.bin", "venv", "my_node_modules/a", "dist/"])
    )
