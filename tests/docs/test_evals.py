"""The host's own runner loads and grades the eval cases. A scripted model earns them no score."""

import json
import shutil
import subprocess

from tests.rig.host import CLAUDE, ROOT


def test_the_host_runs_an_eval_case_and_its_graders_can_fail(host, tmp_path):
    # The runner takes only a clean copy: it refuses the hard links that package managers leave in a checkout.
    plugin = shutil.copytree(
        ROOT,
        tmp_path / "plugin",
        ignore=shutil.ignore_patterns(".venv", ".tools", ".git", ".*_cache", "tests"),
    )
    scores = []
    for reply in ("Write-ahead logging.", "No idea."):
        command = [
            CLAUDE,
            "plugin",
            "eval",
            plugin,
            "--case",
            "a-plain-*",
            "--runs",
            "1",
            "--ablation",
            "none",
        ]
        command += [
            "--trust-plugin",
            "--no-publish",
            "--output-dir",
            tmp_path,
            "--json",
            tmp_path / "out.json",
        ]
        run = host.execute(command, lambda request, reply=reply: reply)
        assert (tmp_path / "out.json").exists(), run.stdout + run.stderr
        scores.append(run.returncode)
    assert scores == [0, 1]


def test_the_distill_case_has_something_to_find(cli):
    subprocess.run([ROOT / "evals" / "distill-scans-by-default" / "scaffold.sh"], check=True)
    assert "No module named" in json.dumps(cli("distill", "--json").json["clusters"])
