import json

import pytest

from pathfinder.codebase.commits import read_history
from pathfinder.codebase.locate.ranking import locate, rank_files

FILES = {f"app/{name}.py": f"def {name}():\n    return 1\n" for name in ("alpha", "beta", "gamma", "omega")}
TASK = "The invoice total is rounded wrongly"


@pytest.fixture
def past(project, write, git, commit):
    commit(FILES)
    for name, message in (
        ("omega", "Round the invoice total\n\nSigned-off-by: A B"),
        ("beta", "Greet users"),
    ):
        write({f"app/{name}.py": f"def {name}():\n    return 2\n"})
        git("commit", "-qam", message)
    return project


def test_a_past_commit_with_a_like_message_leads_to_its_file(past):
    best = locate(past, TASK)[0]
    assert best.path == "app/omega.py"
    assert '"Round the invoice total"' in best.why


def test_a_moved_file_keeps_its_history(past, git):
    git("mv", "app", "src")
    git("commit", "-qm", "Move")
    assert locate(past, TASK)[0].path == "src/omega.py"


def test_commits_that_head_does_not_lead_to_are_forgotten(past, git):
    locate(past, TASK)
    git("checkout", "-q", "HEAD~2")
    assert {file.why for file in locate(past, TASK)} == {"shares no word with the task"}


def test_a_project_in_a_subfolder_sees_its_own_paths(past):
    commits = read_history(past / "app", {"beta.py", "omega.py"}).commits
    assert [(each.subject, each.paths) for each in commits] == [
        ("Greet users", ["beta.py"]),
        ("Round the invoice total", ["omega.py"]),
    ]


def test_an_empty_message_and_an_odd_name_are_read(past, write, git):
    write({"app/한 글\n.py": ""})
    git("add", "-A")
    git("commit", "-q", "--allow-empty-message", "-m", "")
    git("commit", "-q", "--allow-empty", "-m", "Nothing")
    commits = read_history(past, set(FILES)).commits
    assert [each.paths for each in commits] == [["app/한 글\n.py"], ["app/beta.py"], ["app/omega.py"]]


def test_a_shallow_clone_says_so_until_it_is_deepened(past, git, tmp_path):
    clone = tmp_path / "clone"
    git("clone", "-q", "--depth=1", past.as_uri(), str(clone))
    assert "shallow clone" in rank_files(clone, TASK).left_out[0]
    git("-C", str(clone), "fetch", "-q", "--unshallow")
    ranking = rank_files(clone, TASK)
    assert (ranking.files[0].path, ranking.left_out) == ("app/omega.py", [])


def test_without_git_the_words_still_rank_and_the_gap_is_named(write, cli):
    write(FILES)
    answer = json.loads(cli("locate", "gamma fails", "--json").out)
    assert answer["files"][0]["path"] == "app/gamma.py"
    assert "not in a git repository" in answer["left_out"][0]


def test_what_the_best_file_imports_ranks_above_its_equal(project, write):
    rates = "def rate():\n    return 1  # tax\n"
    write({"a/fees.py": rates, "b/levies.py": rates, "c/invoice.py": "from b import levies\ntax = 1\n"})
    ranked = locate(project, "The invoice has no tax")
    assert [file.path for file in ranked] == ["c/invoice.py", "b/levies.py", "a/fees.py"]
    assert "c/invoice.py imports" in ranked[1].why


@pytest.mark.parametrize("title", ["billing: {}", "fix(billing): {}", "[Billing] {}"])
def test_a_scope_leads_to_the_files_of_its_commits_and_not_of_those_that_mention_it(past, write, git, title):
    for name, message in (("gamma", "billing: tidy"), ("alpha", "Tidy billing"), *[("beta", "Greet")] * 9):
        write({f"app/{name}.py": (past / f"app/{name}.py").read_text() + "\n"})
        git("commit", "-qam", message)
    assert locate(past, title.format("wrong sum"))[0].path == "app/gamma.py"
    assert locate(past, "Wrong sum in billing")[0].path == "app/alpha.py"


def test_of_two_equal_files_the_one_changed_lately_comes_first(project, commit):
    commit({"a.py": "", "b.py": ""})
    for path in ("a.py", "b.py"):
        commit({path: "tax = 1\n"})
    assert [file.path for file in locate(project, "tax")] == ["b.py", "a.py"]
