import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from pathfinder.core import bundle
from tests.rig.host import LAUNCHER, ROOT

PYTHON = os.path.realpath(sys.executable)
VERSION = f"pathfinder {bundle.version()}\n"


def launch(*command, stdin="", **env):
    command = [str(word) for word in command]
    return subprocess.run(command, env=os.environ | env, input=stdin, capture_output=True, encoding="utf-8")


def test_a_projects_own_modules_are_never_imported(project):
    for name in ("yaml", "click", "json", "pathfinder", "sitecustomize"):
        (project / f"{name}.py").write_text("raise SystemExit('the project ran')")
    done = launch(LAUNCHER, "call", PYTHONPATH=str(project), LC_ALL="C")
    assert (done.returncode, done.stderr) == (0, "")


def test_it_runs_through_a_chain_of_links_under_the_name_that_was_typed(project):
    (project / "bin").mkdir()
    (project / "first").symlink_to(LAUNCHER)
    (project / "bin" / "pathfinder-status").symlink_to("../first")
    assert "pathfinder status" in launch("bin/pathfinder-status", "--help").stdout


def test_a_stub_and_a_vanished_python_are_passed_over(home, tmp_path):
    (home / "cache" / "python").write_text("/gone/python3\n")
    (tmp_path / "python3").write_text("#!/bin/sh\nexit 49\n")
    (tmp_path / "python3").chmod(0o755)
    (tmp_path / "python3.13").symlink_to(PYTHON)
    assert launch(LAUNCHER, "--version", PATH=f"{tmp_path}:/usr/bin:/bin").stdout == VERSION
    assert (home / "cache" / "python").read_text() == f"{PYTHON}\n"


def test_the_chosen_python_may_be_a_name_and_a_wrong_one_is_refused(tmp_path):
    (tmp_path / "snake").symlink_to(PYTHON)
    assert launch(LAUNCHER, "--version", PATHFINDER_PYTHON="snake", PATH=str(tmp_path)).stdout == VERSION
    for wrong in ("no-such-python", str(tmp_path)):
        done = launch(LAUNCHER, "--version", PATHFINDER_PYTHON=wrong)
        assert done.returncode == 1
        assert f"PATHFINDER_PYTHON is {wrong}" in done.stderr
    hook = launch(LAUNCHER, "hook", "grant", stdin="{}", PATHFINDER_PYTHON="no-such-python")
    assert (hook.returncode, hook.stdout, hook.stderr) == (0, "", "")


def test_with_no_python_one_line_says_how_to_get_it_and_hooks_stay_silent(tmp_path):
    # The launcher also looks in the usual folders, where this machine may well have one.
    (tmp_path / "pathfinder").write_text(LAUNCHER.read_text().replace("/bin/python3", "/bin/no-python3"))
    bare = {"PATH": str(tmp_path), "PATHFINDER_CACHE": str(tmp_path)}
    done = launch("/bin/sh", tmp_path / "pathfinder", "list", **bare)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Python 3.11 or later" in done.stderr
    hook = launch("/bin/sh", tmp_path / "pathfinder", "hook", "grant", stdin="{}", **bare)
    assert (hook.returncode, hook.stdout, hook.stderr) == (0, "", "")


def says_once(words, *command, **env):
    """The command says the words in one line, and so does the hook at the start of a conversation."""
    done = launch(*command, "list", **env)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert words in done.stderr
    hook = launch(*command, "hook", "capture", stdin='{"hook_event_name": "SessionStart"}', **env)
    assert hook.returncode == 0
    assert words in json.loads(hook.stdout)["systemMessage"]
    assert launch(*command, "hook", "capture", stdin='{"hook_event_name": "Stop"}', **env).stdout == ""


def test_native_windows_gets_one_line(home, tmp_path):
    says_once("WSL", LAUNCHER, OS="Windows_NT")
    (home / "cache" / "python").unlink()
    (tmp_path / "uname").write_text("#!/bin/sh\necho MINGW64_NT-10.0\n")
    (tmp_path / "uname").chmod(0o755)
    says_once("WSL", LAUNCHER, PATH=f"{tmp_path}:/usr/bin:/bin")
    as_wheel = "import sys; from pathfinder.__main__ import main; sys.platform = 'win32'; main()"
    done = launch(sys.executable, "-c", as_wheel, "list", PYTHONPATH=str(ROOT / "scripts"))
    assert (done.returncode, done.stderr.count("\n"), "WSL" in done.stderr) == (1, 1, True)


def test_a_chosen_python_that_is_too_old_gets_one_line():
    as_old = "import runpy, sys; sys.hexversion = 0x03090000; del sys.argv[0]; runpy.run_path(sys.argv[0])"
    says_once("Python 3.11 or later", PYTHON, "-c", as_old, ROOT / "scripts" / "launch.py", LAUNCHER)


def test_a_cache_that_cannot_be_made_is_explained(tmp_path):
    (tmp_path / "file").touch()
    done = launch(
        LAUNCHER, "list", PATHFINDER_CACHE=str(tmp_path / "file" / "cache"), PATHFINDER_PYTHON=PYTHON
    )
    assert done.returncode == 1
    assert "PATHFINDER_CACHE" in done.stderr
    assert "Traceback" not in done.stderr


def small_wheel(folder, name):
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", "")
        wheel.writestr(f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        wheel.writestr(
            f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr(f"{name}-1.dist-info/RECORD", "")


def test_launches_at_once_install_the_libraries_once_and_whole(clone, tmp_path):
    names = ("click", "jsonschema", "rapidfuzz", "yaml", "fifth")
    for name in names:
        small_wheel(tmp_path, name)
    (clone / "requirements.txt").write_bytes(b"".join(f"{name} \\\r\n  ==1\r\n".encode() for name in names))
    libraries = tmp_path / "new 캐시" / "libraries"
    (libraries / "building" / "left by a kill").mkdir(parents=True)
    env = {"PATH": "", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path), "PIP_CONFIG_FILE": os.devnull}
    code = (
        "import sys; sys.path.append(sys.argv[1]); from pathfinder.core import bootstrap; "
        f"bootstrap.activate(print); import {', '.join(names)}"
    )
    command = [PYTHON, "-I", "-S", "-X", "utf8", "-c", code, clone / "scripts"]
    env["PATHFINDER_CACHE"] = str(libraries.parent)

    launches = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) for _ in range(8)]

    said = "".join(process.communicate()[0] for process in launches)
    assert [process.returncode for process in launches] == [0] * 8
    assert said.count("Installing") == 1
    assert [path.name.startswith("cpython") for path in libraries.iterdir()] == [True]


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_make_run_keeps_the_question_as_text(project):
    shutil.copy(ROOT / "Makefile", project)
    (project / "pathfinder").write_text('#!/bin/sh\nfor last; do :; done\nprintf %s "$last"\n')
    (project / "pathfinder").chmod(0o755)
    question = '-Is "it" $(shell touch a) or `touch b`, $HOME\'s 한글?'
    assert launch("make", "-s", "run", f"Q={question}", MAKEFLAGS="").stdout == question
    assert sorted(path.name for path in project.iterdir()) == ["Makefile", "pathfinder"]
