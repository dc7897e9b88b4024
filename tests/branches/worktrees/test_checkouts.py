"""Worktrees of repositories that are encrypted, or lie inside another."""

import pytest

from tests.branches.probes import commit, git, make_repository, need, opened


def test_an_unlocked_git_crypt_repository_is_unlocked_in_its_worktrees(cli, repo):
    need("git-crypt")
    git(repo, "crypt", "init")
    commit(repo, {".gitattributes": "secret filter=git-crypt diff=git-crypt\n", "secret": "One\n"})
    _, path = opened(cli, "a")
    assert ((path / "secret").read_text(), git(path, "status", "--porcelain")) == ("One\n", "")
    commit(path, {"secret": "Two\n"})
    assert git(path, "grep", "-c", "GITCRYPT", "HEAD", "--", "secret") == "HEAD:secret:1"
    assert cli("branch", "merge", "a").code == 0
    assert (repo / "secret").read_text() == "Two\n"
    assert (repo / ".git/git-crypt/keys/default").is_file()


@pytest.mark.parametrize("kind", ["submodule", "ignored clone"])
def test_the_checkout_around_a_repository_stays_clean(cli, repo, tmp_path, monkeypatch, kind):
    library = make_repository(tmp_path / "library")
    if kind == "submodule":
        git(repo, "-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "vendor/lib")
        commit(repo, {})
    else:
        git(repo, "clone", "-q", library, "vendor/lib")
        commit(repo, {".gitignore": "/vendor/lib\n"})
    monkeypatch.chdir(repo / "vendor/lib")
    session, path = opened(cli, "a")
    assert git(repo, "status", "--porcelain") == ""
    assert (path / "README").exists()
    monkeypatch.chdir(path)
    assert opened(cli, "a") == (session, path)
    assert opened(cli, "b")[1].parent == path.parent
    monkeypatch.chdir(repo / "vendor/lib")
    assert [cli("branch", "remove", name).code for name in "ab"] == [0, 0]
    assert not path.parent.exists()
