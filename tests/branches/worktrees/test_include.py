"""Reading `.worktreeinclude`."""

from pathfinder.branches.worktrees import include


def test_include_patterns_read_as_git_reads_them():
    assert include.patterns("# note\n\n.env  \n!x\nend\\ \n") == [".env", "!x", "end\\ "]
