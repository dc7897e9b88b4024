from tests.codebase.conftest import commit, git, write

__all__ = ["commit", "git", "write"]
