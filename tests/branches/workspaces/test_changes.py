"""`branch list` gives commits ahead and behind, and the files that two branches both change."""

from tests.branches.probes import commit, git, opened, put, rows


def overlaps(cli):
    listed = rows(cli("branch", "list", "--json"))
    return {name: {o["branch"]: o["paths"] for o in row["overlaps"]} for name, row in listed.items()}


def test_a_branch_with_an_unmerged_commit_is_not_clean(cli, repo):
    _, path = opened(cli, "a")
    opened(cli, "untouched")
    commit(path, {"one": ""})
    commit(path, {"two": ""})
    commit(repo, {"three": ""})
    listed = rows(cli("branch", "list", "--json"))
    counts = {name: (row["base"], row["ahead"], row["behind"]) for name, row in listed.items()}
    assert counts == {"main": ("main", 0, 0), "a": ("main", 2, 1), "untouched": ("main", 0, 1)}
    shown = [line.split("\t")[2] for line in cli("branch", "list").out.splitlines()]
    assert shown == ["changes", "clean", "2 ahead, 1 behind", "clean, 1 behind"]


def test_the_base_outlives_a_switch_a_rename_and_the_workspace(cli, repo):
    git(repo, "switch", "-q", "-c", "develop")
    commit(repo, {"next": ""})
    opened(cli, "a")
    git(repo, "switch", "-q", "main")
    assert cli("branch", "remove", "a").code == 0
    git(repo, "branch", "-m", "a", "b.1")
    opened(cli, "b.1")
    row = rows(cli("branch", "list", "--json"))["b.1"]
    assert (row["base"], row["ahead"]) == ("develop", 0)


def test_committed_uncommitted_new_and_renamed_files_all_overlap(cli, repo):
    commit(repo, {"old": "Some text\n"})
    a, b, c = (opened(cli, name)[1] for name in "abc")
    commit(a, {"README": "A", "new/새 글.md": "A", "old": "Other text\n", "only-a": ""})
    commit(b, {"README": "B"})
    put(b, {"new/새 글.md": "B"})
    git(b, "mv", "old", "renamed")
    commit(c, {"new/other": ""})
    both = ["README", "new/새 글.md", "old"]
    assert overlaps(cli) == {"main": {}, "a": {"b": both}, "b": {"a": both}, "c": {}}
    assert cli("branch", "list").out.count("a and b both change README, new/새 글.md, old\n") == 1


def test_commits_that_two_branches_share_are_no_overlap(cli, repo):
    _, a = opened(cli, "a")
    commit(a, {"first": "", "second": ""})
    _, stacked = opened(cli, "stacked", "--base", "a")
    opened(cli, "forked", "--base", git(a, "rev-parse", "HEAD"))
    commit(stacked, {"first": "More"})
    assert not any(overlaps(cli).values())
    commit(a, {"first": "Other"})
    assert overlaps(cli)["a"] == {"stacked": ["first"]}
