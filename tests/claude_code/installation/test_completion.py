import os
import shutil
import subprocess

import pytest

from tests.rig.host import ROOT


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
def test_bash_completes_verbs_options_and_choices(project):
    script = """
        eval "$(pathfinder completion bash)"
        tab() {
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
            _pathfinder_completion pathfinder
            echo "${COMPREPLY[@]}"
        }
        tab pathfinder unin; tab pathfinder install --no-a; tab pathfinder branch open x --mux z
    """
    env = os.environ | {"PATH": f"{ROOT}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], env=env, capture_output=True, text=True)
    assert done.stdout.split("\n") == ["uninstall", "--no-alias", "zellij", ""], done.stderr


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_each_shell_gets_its_own_script(cli, shell):
    assert f"_PATHFINDER_COMPLETE={shell}_complete" in cli("completion", shell).out


def test_an_unknown_shell_is_a_usage_error(cli):
    assert cli("completion", "csh").code == 2
