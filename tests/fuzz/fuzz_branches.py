"""Fuzz what `branches` parses and quotes: `python -m tests.fuzz.fuzz_branches [EXAMPLES]`.

Random branch names go through real git and a private tmux server, from `open` to `remove`.
"""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from pathfinder.branches import api
from pathfinder.branches.machines import ssh
from pathfinder.branches.workspaces import metadata
from pathfinder.branches.worktrees import include
from pathfinder.core.errors import Refusal

EXAMPLES = int(sys.argv[1]) if len(sys.argv) > 1 else 300
fuzz = settings(max_examples=EXAMPLES, deadline=None, database=None, suppress_health_check=list(HealthCheck))
PIECES = [
    *"ab/-.#$;'\"`(){}%@=!&|<>,+가é\u0301\u2028\x85😀\udcff",
    "HEAD",
    "refs/heads/",
    "#S",
    "#{pid}",
    "##",
]
branch_names = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join) | st.text(max_size=12)
values = st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.lists(st.integers(), max_size=1)


@fuzz
@given(
    st.text()
    | st.dictionaries(st.sampled_from(["format", *metadata.WorkspaceRecord._fields]), values).map(json.dumps)
)
def parsers_read_or_refuse(text):
    assert all(include.patterns(text))
    with suppress(Refusal):
        assert not ssh.parse(text)[0].startswith("-")
    with suppress(Refusal):
        assert metadata.parse(text, "a folder").owner.isalnum()


def output_of(*argv, cwd):
    return os.fsdecode(subprocess.run(argv, cwd=cwd, capture_output=True).stdout)


@fuzz
@given(name=branch_names)
def whatever_git_accepts_opens(project, name):
    try:
        opened = api.open_branch(project, api.OpenRequest(name))
    except Refusal as refusal:
        accepted = (
            "\0" not in name
            and output_of("git", "check-ref-format", "--branch", name, cwd=project) == name + "\n"
        )
        assert not accepted or name.startswith("main"), refusal
        return
    try:
        assert output_of("git", "symbolic-ref", "HEAD", cwd=opened.workspace.path) == f"refs/heads/{name}\n"
        assert (
            output_of("tmux", "-u", "ls", "-F", "#{session_name}", cwd=project) == opened.terminal.name + "\n"
        )
        assert [
            row["branch"] for row in api.list_workspaces(project)["branches"] if row["state"] == "alive"
        ] == [name]
    finally:
        api.remove_workspace(project, api.RemovalRequest(name, delete_branch=True))


def main():
    parsers_read_or_refuse()
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(
            PATH=path, HOME=scratch, TMUX_TMPDIR=scratch, ZELLIJ_SOCKET_DIR=scratch, SHELL="/bin/sh"
        )
        project = Path(scratch, "project").resolve()
        output_of("git", "init", "-b", "main", project, cwd=scratch)
        author = ("-c", "user.name=F", "-c", "user.email=f@example.org")
        output_of("git", *author, "commit", "--allow-empty", "-m", "Start", cwd=project)
        try:
            whatever_git_accepts_opens(project)
        finally:
            output_of("tmux", "kill-server", cwd=scratch)
    print(f"No fault in {EXAMPLES} examples of each kind.")


if __name__ == "__main__":
    main()
