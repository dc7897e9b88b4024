"""Error lines, and the templates and subjects made of them."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathfinder.memory.parsing.errorline import clean, error_line
from pathfinder.memory.parsing.signature import signature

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
    ("ReferenceError: total is not defined", "ReferenceError: myVar is not defined"),
    ("ReferenceError: window is not defined", "ReferenceError: document is not defined"),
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
        (
            "python a.py",
            "AttributeError: 'NoneType' object has no attribute 'close'",
            ("AttributeError: <name> object has no attribute <name>", "close"),
        ),
        (
            "make a",
            "make: *** No rule to make target 'lint', needed by 'a'.  Stop.",
            ("make: <name> No rule to make target <name>", "lint"),
        ),
        ("go vet", "# app\nvet: ./a.go:2:13: undefined: y", ("undefined: <name>", "")),
    ],
)
def test_the_subject_is_what_the_error_is_about(command, output, wanted):
    assert signature("Bash", error_line(output, "Bash"), command) == wanted


CASES = [json.loads(line) for line in Path(__file__).with_name("failures.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize(
    "pair", list(zip(CASES[::2], CASES[1::2], strict=True)), ids=lambda pair: pair[0]["cause"]
)
def test_real_failures_share_a_signature_just_when_they_share_a_cause(pair):
    one, other = (signature("Bash", error_line(clean(one["output"]), "Bash"), one["command"]) for one in pair)
    assert "" not in (one[0], other[0])
    assert (one == other) == (pair[0]["cause"] == pair[1]["cause"])


@pytest.mark.parametrize(
    ("one", "other", "is_one_cause"),
    [
        (
            "a.rb:1:in 'fetch': key not found: \"A\" (KeyError)",
            'KeyError: key not found: "A" (KeyError)',
            True,
        ),
        (
            "a.rb:1:in `<main>': undefined method `a' for nil (NoMethodError)",
            "a.rb:1:in `<main>': undefined method `b' for nil (NoMethodError)",
            False,
        ),
        ("lua: a.lua:1: module 'a' not found:", "lua: module 'a' not found:", True),
        ("--- FAIL: TestA (0.00s)\npanic: no driver [recovered]", "panic: no driver", True),
        (
            "In a.sh line 2:\nrm $1\n   ^-- SC2086 (info): Quote it.",
            "b.sh:3:5: note: Quote it. [SC2086]",
            True,
        ),
        ("╷\n│ Error: Module not installed\n│\n╵", "Error: Module not installed", True),
        ("rake aborted!\nDon't know how to build task 'a'", "Don't know how to build task 'a'", True),
        ("Error: in prepare, file is not a database (26)", "Error: file is not a database", True),
        (
            "Error: UNIQUE constraint failed: a.b",
            "sqlite3.IntegrityError: UNIQUE constraint failed: a.b",
            True,
        ),
        ("Error: UNIQUE constraint failed: a.b", "Error: UNIQUE constraint failed: a.c", False),
        ("Expecting value: line 1 column 1 (char 0)", 'SyntaxError: "<html>" is not valid JSON', True),
        ("go: go.mod file not found", "pattern ./...: directory prefix . does not contain main module", True),
        ('error: context "a" does not exist', "error: cannot locate context a", True),
        ("Fatal error: no f() in /a.php:2", "Fatal error: no f() in Command line code:1", True),
        ("No key at a.pl line 2.\nExecution of a.pl aborted due to errors.", "No key at -e line 1.", True),
        (
            "gpg: directory 'a' created\ngpg: no valid OpenPGP data found.\ngpg: Total number processed: 0",
            "gpg: no valid OpenPGP data found.",
            True,
        ),
        ("zip error: Nothing to do! (a.zip)", "zip error: Nothing to do! (try: zip -r b.zip .)", True),
        ('Load key "a": bad permissions', '@@@@\nLoad key "b": bad permissions', True),
        ("fish: Unknown command: fd", "bash: fd: command not found", True),
        ("[warn] a.js\n[warn] Code style issues found in 2 files.", "Would reformat: a.py", True),
        (
            "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xff in position 0: invalid start byte",
            "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xe9 in position 2: unexpected end",
            True,
        ),
        (
            "a.cc:2:6: error: ‘span’ in namespace ‘std’ is no type",
            "b.cc:2:1: error: ‘span’ is not a member of ‘std’",
            True,
        ),
        ("zsh:1: no matches found: a?b=1", "zsh:1: no matches found: *.log", True),
        ("xz: a.xz: File format not recognized", "xz: b.xz: File format not recognized", True),
        ("xz: a.xz: No such file or directory", "xz: b.xz: No such file or directory", False),
    ],
)
def test_how_an_error_is_wrapped_and_a_chance_operand_change_no_signature(one, other, is_one_cause):
    first, second = (signature("Bash", error_line(output, "Bash")) for output in (one, other))
    assert first[0]
    assert (first == second) == is_one_cause


@pytest.mark.parametrize(
    "margin",
    ["[lint:go] ", "[0] ", "web:build: ", "@shop/ui:test:unit: ", "db-1  | ", "#8 0.412 ", "apps/web build: ",
     "test\tRun tests\t2026-01-02T03:04:05.678Z ", "[ci] web:build: "],
)  # fmt: skip
def test_a_task_runners_prefix_changes_no_signature(margin):
    for output, _ in CAUSES:
        assert template("\n".join(margin + line for line in output.split("\n"))) == template(output)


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
