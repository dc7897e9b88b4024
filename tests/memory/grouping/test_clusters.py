"""Grouping: one cause is one template in any language's words, and two causes are two."""

import json

import pytest

from pathfinder.memory.distillation.scan import Selection, scan
from pathfinder.memory.grouping.threads import steps
from tests.memory.transcripts import exchange, failed, ran, tree


def clusters(cli, signal, *flags):
    return [one for one in cli("distill", "--json", *flags).json["clusters"] if one["signal"] == signal]


def test_errors_group_by_template_and_then_by_subject(project, stop, cli):
    modules = ["yaml", "yaml", "toml", "toml", "rare", "rarer"]
    stop(
        *(
            failed("python a.py", f"ModuleNotFoundError: No module named '{name}'", session=str(at))
            for at, name in enumerate(modules)
        )
    )
    before = tree(project)
    found = clusters(cli, "error")
    assert [(one["subject"], one["count"]) for one in found] == [("", 2), ("toml", 2), ("yaml", 2)]
    assert len({one["template"] for one in found}) == 1
    assert tree(project) == before


def test_retries_count_once_and_are_listed(stop, cli):
    edit = exchange("Edit", {"file_path": "a.go"})
    stop(
        failed("go build", "a.go:1:1: undefined: a"), edit, failed("go build ./...", "a.go:2:1: undefined: a")
    )
    assert clusters(cli, "error") == []
    stop(failed("go build", "a.go:1:1: undefined: a", session="two"))
    assert [(one["count"], len(one["observations"])) for one in clusters(cli, "error")] == [(2, 3)]


@pytest.mark.parametrize(
    ("following", "fixes"),
    [
        (["gh pr diff 7 --name-only"], ["run instead: gh pr diff 7 --name-only"]),
        (["brew upgrade gh", "ls", "gh pr diff 7 --stat"], ["run first: brew upgrade gh"]),
        (["gh pr diff 7 --stat 2>&1 | head"], []),
        (["gh pr diff 7 --stat || true"], []),
        (["gh issue list"], []),
        (["make a", "make b", "gh pr diff 7 --stat"], []),
    ],
)
def test_a_fix_is_paired_only_when_the_link_is_clear(stop, cli, following, fixes):
    stop(failed("gh pr diff 7 --stat", "unknown flag: --stat"), *map(ran, following))
    assert clusters(cli, "error", "--min-cluster", "1")[0]["fixes"] == fixes


MISSING = ("pytest", "bash: line 1: pytest: command not found")
NO_SCRIPT = ("npm run test", 'npm error Missing script: "test"')


@pytest.mark.parametrize(
    ("failure", "following", "how"),
    [
        (MISSING, ["uv run pytest"], "run instead"),
        (MISSING, [".venv/bin/pytest"], "run instead"),
        (MISSING, ["source .venv/bin/activate && pytest"], "run instead"),
        (MISSING, ["cd api && PYTHONPATH=. pytest"], "run instead"),
        (MISSING, ["pip install pytest && pytest"], "run instead"),
        (MISSING, ["pip install pytest", "pytest --version", "pytest"], "run first"),
        (MISSING, ["pip install pytest"], None),
        (MISSING, ["which pytest"], None),
        (MISSING, ["pytest --collect-only"], None),
        (MISSING, ["pytest\necho done"], None),
        (MISSING, ["(cd api && pytest) | tail"], None),
        (MISSING, ["git stash", "pytest"], None),
        (MISSING, ["make docs", "PATH=.venv/bin pytest"], None),
        (NO_SCRIPT, ["npm run test:unit"], "run instead"),
        (NO_SCRIPT, ["npm run build"], None),
        (("cat a.txt", "cat: a.txt: No such file or directory"), ["cat b.txt"], None),
    ],
)
def test_a_fix_is_the_same_work_done_otherwise(project, stop, failure, following, how):
    stop(failed(*failure), failed("which nothing", ""), *map(ran, following))
    (cluster,) = scan(project, Selection("gotchas", None, 1)).clusters
    assert cluster.fixes == ((f"{how}: {following[0]}",) if how else ())


def test_a_sequence_is_specific_and_recurs_across_conversations(stop, cli):
    def work(session):
        edit = exchange("Edit", {"file_path": f"{session}.proto"}, session=session)
        return [
            edit,
            *(ran(line, session=session) for line in ("ls", "buf generate", f"go test ./{session}", "cat x")),
        ]

    stop(*work("a"), *work("a"))
    assert clusters(cli, "sequence") == []
    stop(*work("b"))
    assert [one["template"] for one in clusters(cli, "sequence")] == ["edit *.proto → buf generate → go test"]


def test_areas_and_keywords_join_different_errors(project, stop, cli):
    stop(
        exchange(
            "Edit", {"file_path": f"{project}/src/auth/a.py"}, "String to replace not found", error=True
        ),
        exchange("Read", {"file_path": f"{project}/src/auth/b.py"}, "File does not exist.", error=True),
        failed("python a.py", "ImportError: cannot import name 'load_user' from 'a'"),
        failed("python b.py", "NameError: name 'load_user' is not defined"),
    )
    assert [one["template"] for one in clusters(cli, "area")] == ["src/auth/"]
    assert [one["template"] for one in clusters(cli, "keyword")] == ["load_user"]


def test_a_here_document_is_no_command():
    assert steps("python3 gen.py <<'END'\nrm -r a\nEND\nmake all") == ("python gen.py", "make all")


def test_a_command_with_no_program_still_makes_a_draft(stop, cli):
    stop(failed("/", "bash: /: Is a directory"))
    assert len(cli("distill", "--apply", "--min-cluster", "1", "--json").json["written"]) == 1


def test_the_flags_choose_what_is_scanned(stop, cli):
    stop(*(failed("a", "Error: broken", session=day, when=f"2026-04-0{day}T00:00:00.000Z") for day in "123"))
    assert [one["count"] for one in clusters(cli, "error", "--since", "2026-04-02")] == [2]
    assert clusters(cli, "error", "--min-cluster", "4") == clusters(cli, "error", "--type", "learned") == []
    bad = cli("distill", "--since", "01/02/2026")
    assert (bad.code, "01/02/2026" in bad.err) == (1, True)
    assert cli("distill", "--scan", "--apply").code == 2


def test_a_secret_in_an_older_log_is_no_subject(project, cli):
    token = "gh" + "p_a1B2c3D4e5F6g7H8i9J0"
    log = project / "memory" / "gotchas" / "observations.jsonl"
    log.parent.mkdir(parents=True)
    records = (
        {
            "event": "tool_error",
            "tool": "Bash",
            "session": str(at),
            "output": f"Error: no access for '{name}'",
        }
        for at, name in enumerate(["bob", token, token])
    )
    log.write_text("\n".join(map(json.dumps, records)))
    result = cli("distill", "--apply", "--json")
    assert [(one["subject"], one["count"]) for one in result.json["clusters"]] == [("", 3)]
    assert token not in result.out + (project / result.json["written"][0]).read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_older_observations_are_read_relabelled_and_scrubbed(project, cli, encoding):
    def older(session, tool, output):
        given = '{"command": "deploy --password ' + 'hunter2x", "description": "cut sho'
        record = {"timestamp": "2026-03-28 09:08", "event": "tool_error", "tool": tool, "session": session}
        return json.dumps({**record, "input": given, "output": output})

    lines = [older(name, "Bash", "Error: login failed with token=" + "abc123xyz") for name in "ab"]
    lines += [older(name, "Edit", '{\n "filePath": "a", "oldString": "catch (error') for name in "ab"]
    log = project / "memory" / "gotchas" / "observations.jsonl"
    log.parent.mkdir(parents=True)
    log.write_bytes(raw := "\r\n".join([*lines, "{torn"]).encode(encoding))
    result = cli("distill", "--apply", "--json")
    assert ([one["count"] for one in result.json["clusters"]], result.json["skipped"]) == ([2], 1)
    assert log.read_bytes() == raw
    assert "observations.jsonl" in (project / "memory" / ".gitignore").read_text()
    written = result.out + (project / result.json["written"][0]).read_text(encoding="utf-8")
    assert "hunter2x" not in written
    assert "abc123xyz" not in written
