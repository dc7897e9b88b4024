"""The naming rules."""

import subprocess
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathfinder.branches import names

texts = st.text(min_size=1, max_size=60) | st.text("ab/-.:$#({[;' 가é\udcff", min_size=1, max_size=40)
budgets = st.integers(names.SHORTEST_BUDGET, 100)


@pytest.mark.parametrize(
    ("branch", "expected"),
    [
        ("feat/login", "feat-login"),
        ("v1.2", "v1_2"),
        ("fix#12", "fix#12"),
        ("기능/가", "기능-가"),
        ("a;b'", "a;b'"),
    ],
)
def test_an_ordinary_name_has_no_hash(branch, expected):
    assert names.for_tmux("app", branch, "owner") == f"app/{expected}"
    assert names.for_zellij("app", branch, "owner", 40) == f"app-{expected}"


@given(texts, texts)
def test_a_tmux_name_has_one_slash_and_nothing_that_tmux_would_rewrite(project, branch):
    name = names.for_tmux(project, branch, "owner")
    assert name.count("/") == 1
    assert name.isprintable()
    assert not any(mark in name for mark in (".", ":", "$", "\\", "#(", "#{", "#["))


@given(texts, texts, budgets)
def test_a_zellij_name_fits_and_is_cut_only_when_it_must_be(project, branch, budget):
    whole = names.for_tmux(project, branch, "owner").replace("/", "-")
    name = names.for_zellij(project, branch, "owner", budget)
    assert len(name.encode()) <= budget
    assert "/" not in name
    assert name.strip(". ")
    assert (name == whole) == (len(whole.encode()) <= budget)


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4), budgets)
def test_names_given_in_turn_never_collide(pairs, budget):
    taken = set()
    for owner, (project, branch) in enumerate(pairs * 3):
        fresh = {
            names.for_tmux(project, branch, str(owner), taken),
            names.for_zellij(project, branch, str(owner), budget, taken),
        }
        assert not fresh & taken
        taken |= fresh


def test_a_cut_name_keeps_the_branch_before_the_project():
    assert names.for_zellij("a-very-long-project-name", "feat/pay", "owner", 24).startswith(
        "a-very-l-feat-pay-"
    )


@given(texts)
def test_a_folder_name_is_one_short_visible_component(branch):
    found = list(islice(names.folders(branch), 3))
    assert len(set(found)) == 3
    for folder in found:
        assert "/" not in folder
        assert folder[0] not in ".-"
        assert len(folder.encode()) <= names.FOLDER_BYTES


@pytest.mark.parametrize(
    ("env", "system", "version", "budget"),
    [
        ({"ZELLIJ_SOCKET_DIR": "/tmp/zellij-0"}, "Linux", "0.43.1", 86),
        ({}, "Linux", "0.43.1", 84),
        ({"XDG_RUNTIME_DIR": "/run/user/501"}, "Linux", "0.43.1", 79),
        ({"TMPDIR": "/var/folders/ab/" + "x" * 30 + "/T/"}, "Darwin", "0.43.1", 36),
        ({"TMPDIR": "/var/folders/ab/" + "x" * 30 + "/T/"}, "Darwin", "0.44.0", 24),
    ],
)
def test_the_budget_follows_the_socket_path(env, system, version, budget):
    assert (
        names.zellij_budget(names.zellij_sockets(names.zellij_home(env, system, "501"), version), system)
        == budget
    )


@given(st.lists(st.sampled_from([*"aaa가/.@{}-~^:?*[]\\ \t\x7f#$", ".lock", "HEAD", "/", "."]), max_size=4))
def test_a_name_is_a_branch_when_git_says_so(pieces):
    name = "".join(pieces)
    accepted = subprocess.run(["git", "check-ref-format", f"refs/heads/{name}"]).returncode == 0
    assert names.is_branch(name) == (accepted and name != "HEAD" and not name.startswith("-"))
