"""Grouping: one cause is one template in any language's words, and two causes are two."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathfinder.memory.distillation.scan import Selection, scan
from pathfinder.memory.grouping.threads import steps
from pathfinder.memory.parsing.errorline import error_line
from pathfinder.memory.parsing.signature import signature
from tests.memory.transcripts import exchange, failed, ran, tree

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n    go()\n'
# Each entry is one cause, as it looks on two occasions.
CAUSES = [
    (
        f"{TRACEBACK}ModuleNotFoundError: No module named 'yaml'",
        "E   ModuleNotFoundError: No module named 'a.b'",
    ),
    (f"{TRACEBACK}KeyError: 'a'", f"{TRACEBACK}OSError: x\n\nDuring handling:\n\n{TRACEBACK}KeyError: 'b'"),
    (
        f"{TRACEBACK}NameError: name 'a' is not defined",
        "NameError: name 'pth' is not defined. Did you mean: 'path'?",
    ),
    (
        f"{TRACEBACK}TypeError: load() missing 1 required positional argument: 'a'",
        "TypeError: A.b() missing 1 required positional argument: 'c'",
    ),
    (
        "E   assert 1 == 2\nFAILED t.py::test_a - assert 1 == 2\n1 failed",
        "FAILED t.py::test_a[x] - AssertionError",
    ),
    ("FAILED t.py::test_b - assert 0", "FAILED t.py::test_b"),
    ("a.py:1:8: F401 `os` imported but unused", "F401 [*] `re` imported but unused\n --> b.py:1:8"),
    (
        'a.py:3: error: Name "x" is not defined  [name-defined]',
        'b.py:9:1: error: Name "y" is not defined  [name-defined]',
    ),
    (
        "node:internal/modules/cjs/loader:1\n  throw err;\n\nError: Cannot find module 'express'\n    at x",
        "Error: Cannot find module './a'",
    ),
    (
        "TypeError: Cannot read properties of undefined (reading 'a')\n    at f (a.js:1:2)",
        "TypeError: Cannot read properties of undefined (reading 'map')",
    ),
    ("TypeError: foo is not a function", "TypeError: a.map is not a function"),
    ("ReferenceError: window is not defined", "ReferenceError: myVar is not defined"),
    (
        "Error: listen EADDRINUSE: address already in use :::3000",
        "Error: listen EADDRINUSE: address already in use 127.0.0.1:80",
    ),
    ('npm error Missing script: "lint"\nnpm error', 'npm ERR! Missing script: "dev"'),
    ("a.ts(3,1): error TS2304: Cannot find name 'x'.", "b.ts:9:2 - error TS2304: Cannot find name 'y'."),
    (
        "/a.js\n  1:7  error  'a' is unused  no-unused-vars\n✖ 1 problem",
        "  9:1  error  'b' is never used  no-unused-vars",
    ),
    (
        "warning: unused\nerror[E0425]: cannot find value `a`\nerror: could not compile `x`",
        "error[E0425]: cannot find function `b`",
    ),
    (
        "error[E0308]: mismatched types\n --> src/a.rs:1:2",
        "   Compiling x\nerror[E0308]: `if` and `else` differ",
    ),
    ("# app\na.go:3:2: undefined: a", "b/c.go:9:1: undefined: pkg.Other (typecheck)"),
    ('a.go:3:2: "fmt" imported and not used', 'b.go:4:2: "a/b" imported and not used'),
    ("bash: line 1: jq: command not found", "zsh: command not found: rg"),
    ("/bin/sh: 1: cd: can't cd to a", "(eval):cd:1: no such file or directory: b/c"),
    ("ls: cannot access 'a': No such file or directory", "cat: b/c.txt: No such file or directory"),
    ("bash: ./a.sh: Permission denied", "/bin/bash: line 1: ./b: Permission denied"),
    ("gh: Not Found (HTTP 404)", "gh: Not Found (HTTP 404)\n{}"),
    ("gh: Not Found (HTTP 403)", "gh: Not Found (HTTP 403)"),
    (
        "==== ERRORS ====\n___ ERROR at setup of test_a ___\nE       fixture 'db' not found",
        "E       fixture 'client' not found\n=== 1 passed, 1 error in 0.1s ===",
    ),
    (
        "  + Exception Group Traceback:\n  | ExceptionGroup: g\n    | ValueError: bad port",
        "ValueError: bad port",
    ),
    ("✖ adds two (2.69ms)\n  AssertionError [ERR_ASSERTION]: 1 == 2", "not ok 1 - adds two"),
    (
        "npm error code ENOENT\nnpm error syscall open\nnpm error enoent Could not read package.json",
        "npm ERR! path /a/b\nnpm ERR!\nnpm ERR! enoent Could not read package.json",
    ),
    (
        "npm error code EUSAGE\nnpm error\nnpm error The `npm ci` command needs a lock file",
        "npm error The `npm ci` command needs a lock file\nnpm error A complete log is in: /a",
    ),
    (
        "thread 'main' (27) panicked at src/a.rs:1:31:\nindex out of bounds: the len is 0",
        "thread 'main' panicked at src/a.rs:9:2:\nindex out of bounds: the len is 4",
    ),
    (
        "thread 'main' panicked at src/a.rs:1:31:\nno database",
        "thread 'b' panicked at src/a.rs:2:1:\nno database",
    ),
    (
        "a.c:(.text+0xa): undefined reference to `f'\ncollect2: error: ld returned 1 exit status",
        "b.c:(.text+0x1): undefined reference to `pow'",
    ),
]


def template(output):
    return signature("Bash", error_line(f"Exit code 1\n{output}", "Bash"), "run")[0]


@pytest.mark.parametrize(("one", "other"), CAUSES)
def test_one_cause_has_one_template(one, other):
    assert template(one) == template(other) != ""


def test_different_causes_have_different_templates():
    assert len({template(one) for one, _ in CAUSES}) == len(CAUSES)


@pytest.mark.parametrize(
    "output",
    [
        "",
        "make: *** [Makefile:3: all] Error 2",
        "[lint] ERROR task failed",
        "Running all of the tests...",
        "AssertionError [ERR_ASSERTION]: 1 == 2",
        "==== ERRORS ====",
    ],
)
def test_output_that_names_no_cause_has_no_template(output):
    assert template(output) == ""


@pytest.mark.parametrize(
    ("command", "output", "wanted"),
    [
        (
            "python -m pytest --cov=a",
            "ERROR: usage: pytest [options]\npytest: error: unrecognized arguments: --cov=a",
            ("pytest: unrecognized argument <name>", "--cov"),
        ),
        ("./a --fast", "Error: No such option '--fast'.", ("a: no such option <name>", "--fast")),
        ("git commit --foo", "error: unknown option `foo'", ("git commit: unknown option <name>", "--foo")),
        (
            "jest --foo",
            '● Unrecognized CLI Parameter:\n\n  Unrecognized option "foo". Did you mean "o"?',
            ("jest: unrecognized option <name>", "--foo"),
        ),
        (
            "python -m ruff",
            "/usr/bin/python: No module named ruff",
            ("ModuleNotFoundError: No module named <name>", "ruff"),
        ),
        (
            "./a.py",
            "a.py: error: the following arguments are required: --db",
            ("<name> error: the following arguments are required: <name>", "--db"),
        ),
        (
            "gcc a.c",
            "a.c:1:10: fatal error: z.h: No such file or directory",
            ("fatal error: <name> No such file or directory", "z.h"),
        ),
        ("go vet", "# app\nvet: ./a.go:2:13: undefined: y", ("undefined: <name>", "")),
    ],
)
def test_the_subject_is_what_the_error_is_about(command, output, wanted):
    assert signature("Bash", error_line(output, "Bash"), command) == wanted


PIECES = [
    "a.go:1:2:",
    "--- FAIL:",
    "FAILED",
    "FAIL",
    "1",
    "✖",
    "E",
    "error",
    "Error:",
    "cd:",
    "unknown flag",
    "'",
    "(",
    ")",
    ": ",
    " ",
    "\n",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join), st.text(max_size=9))
def test_any_output_has_a_signature_of_one_line(output, command):
    assert "\n" not in signature("Bash", error_line(output, "Bash"), command)[0]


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
