"""One quick trial with no network. from_nothing.sh tries every way in with real installers."""

import subprocess
import sys
import sysconfig
from pathlib import Path

from pathfinder.claude_code.installation import plugin_copy
from pathfinder.cli.aliases import ALIASES
from tests.rig.host import ROOT


def test_a_wheel_runs_the_main_job_and_installs_the_same_plugin_as_a_clone(host, home, project, tmp_path):
    def run(*command):
        subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)

    environment = tmp_path / "environment"
    run("build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    run("venv", "--without-pip", environment)
    [wheel] = tmp_path.glob("pathfinder_research-*-py3-none-any.whl")
    programs = environment / "bin"
    run("pip", "--python", programs / "python", "install", "--no-index", "--no-deps", "--no-compile", wheel)
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert all((programs / name).exists() for name in ALIASES)
    assert (packages / "pathfinder" / "py.typed").exists()

    (project / "wal.md").write_text("# WAL\n\nIn WAL mode there can be only one writer at a time.\n")
    question = "How many writers does WAL mode allow?"
    done = host.execute(
        [programs / "pathfinder-research", question, "--sources", "wal.md", "--no-model", "--json"]
    )
    assert done.returncode == 0, done.stderr
    [report] = project.glob(".research/sessions/*/report.md")
    assert "only one writer at a time" in report.read_text()

    done = host.execute([programs / "pathfinder", "install", "--json"])
    assert (done.returncode, done.json["notes"]) == (0, []), done.stderr
    assert plugin_copy.is_current()
    assert not Path(home, ".local", "bin").exists()
    checks = host.execute([programs / "pathfinder", "doctor", "--json"]).json["checks"]
    assert [check["status"] for check in checks if check["name"] == "plugin"] == ["ok"]
