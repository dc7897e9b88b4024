import json
import os
import re
import shutil

import pytest

from pathfinder import store
from pathfinder.claude_code.installation import alias, links, plugin_copy, receipt
from pathfinder.claude_code.installation.receipt import Receipt
from pathfinder.claude_code.installation.report import InstallReport
from pathfinder.cli.aliases import ALIASES
from tests.rig.host import LAUNCHER, ROOT
from tests.rig.model import ours, tool


def plugin(claude):
    return next((r for r in claude("plugin", "list", "--json") if r["id"] == "pathfinder@pathfinder"), None)


def test_a_clone_installs_upgrades_and_uninstalls_leaving_the_users_data(clone, host, claude, home, project):
    def run(*arguments, program=clone / "pathfinder"):
        done = host.execute([program, *arguments, "--json"], env={"LANG": "C"})
        assert done.returncode == 0, done.stderr
        return done.json

    kept = [project / ".research" / "notes.md", home / ".config" / "pathfinder" / "settings.json"]
    for path in kept:
        path.parent.mkdir(parents=True)
        path.write_text("{}")
    commands = home / ".local" / "bin"

    assert len(run("install")["changes"]) == 6
    assert plugin(claude)["enabled"]
    assert plugin(claude)["readFromFolder"] == str(plugin_copy.folder())
    assert {link.name for link in commands.iterdir()} == {"pathfinder", *ALIASES}
    copied = [path for top in (home / ".claude", plugin_copy.folder()) for path in top.rglob("*")]
    assert not [path for path in copied if path.name in (".venv", ".research") or path.suffix == ".swp"]
    assert run("install", program=commands / "pathfinder")["changes"] == []

    manifest = clone / ".claude-plugin" / "plugin.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": "99.0.0"}))
    (clone / "commands" / "research-branch.md").unlink()
    assert any("differs" in check["detail"] for check in run("doctor")["checks"])
    claude("plugin", "disable", "pathfinder@pathfinder")
    assert "99.0.0" in " ".join(run("install")["changes"])
    assert (plugin(claude)["version"], plugin(claude)["enabled"]) == ("99.0.0", True)
    assert not (plugin_copy.folder() / "commands" / "research-branch.md").exists()

    assert len(run("uninstall", program=commands / "pathfinder")["changes"]) == 6
    assert plugin(claude) is None
    assert claude("plugin", "marketplace", "list", "--json") == []
    assert not alias.path("deep-research").exists()
    assert not plugin_copy.data_folder().exists()
    assert not any(commands.iterdir())
    assert all(path.exists() for path in kept)
    assert run("uninstall")["changes"] == []


def test_bare_deep_research_reaches_our_skill_and_its_tools_after_install(cli, host, claude, project):
    (project / "shop.py").write_text("def total(prices):\n    return sum(prices)\n")
    assert "/deep-research now runs Pathfinder's" in cli("install").out
    task = 'add a "discount" to $(total)'
    script = [
        tool("Skill", skill="pathfinder:deep-research", args=task),
        tool("ToolSearch", query="select:mcp__plugin_pathfinder_pathfinder__code_start"),
        ours("code_start", task=task),
        "Started.",
    ]

    run = host.run(f"/deep-research {task}", script, plugin=None)

    assert run.denials == []
    assert "pathfinder:deep-research" in run.main[0].text
    assert task in run.main[0].text
    opening = store.load(ROOT / "skills" / "deep-research" / "SKILL.md").body.strip().splitlines()[0]
    assert opening not in run.main[0].text
    assert opening in run.main[1].text
    assert run.main[3].answers[0]["action"] == "research"


def test_the_plugin_adds_under_1500_tokens_to_a_conversation(cli, claude):
    cli("install")
    figure, thousands = re.search(
        r"Always-on: +~([\d,.]+)(k?) tok", claude("plugin", "details", "pathfinder")
    ).groups()
    assert 0 < float(figure.replace(",", "")) * (1000 if thousands else 1) < 1500


def test_the_copy_stays_while_another_configuration_uses_it(cli, claude, home, monkeypatch):
    cli("install", "--no-alias", "--no-links")
    assert not alias.path("deep-research").exists()
    assert not (home / ".local" / "bin").exists()
    with monkeypatch.context() as other:
        other.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
        cli("install")
        assert (home / "work" / "commands" / "deep-research.md").exists()
        assert "uses them too" in cli("uninstall").out
    assert "errors" not in plugin(claude)
    cli("uninstall")
    assert not plugin_copy.data_folder().exists()
    assert not any((home / ".local" / "bin").iterdir())


def test_a_marketplace_install_is_taken_over_aloud_and_can_be_uninstalled(cli, claude, clone):
    claude("plugin", "marketplace", "add", clone)
    claude("plugin", "install", "pathfinder@pathfinder")
    assert f"in place of {clone}" in cli("install").out
    cli("uninstall")
    assert plugin(claude) is None
    assert (clone / "pathfinder").exists()


def test_doctor_names_a_broken_installation_and_install_mends_it(cli, claude):
    def status():
        return [c["status"] for c in cli("doctor", "--json").json["checks"] if c["name"] == "plugin"]

    assert status() == ["warning"]
    cli("install")
    assert status() == ["ok"]
    (plugin_copy.folder() / "scripts" / "launch.py").unlink()
    assert status() == ["problem"]
    shutil.rmtree(plugin_copy.folder())
    assert status() == ["problem"]
    cli("install")
    assert status() == ["ok"]


@pytest.mark.parametrize("verb", ["install", "uninstall"])
def test_without_the_host_nothing_is_changed(cli, home, verb):
    result = cli(verb, "--json")
    assert result.code == 1
    assert "PATHFINDER_CLAUDE" in result.json["errors"][0]
    assert not (home / ".local").exists()


def test_a_program_that_is_not_the_host_is_refused(cli, monkeypatch):
    monkeypatch.setenv("PATHFINDER_CLAUDE", "true")
    result = cli("install")
    assert result.code == 1
    assert "gave no list" in result.err
    assert not plugin_copy.folder().exists()


def test_the_hosts_refusal_is_shown_with_what_was_done_before_it(cli, home, monkeypatch):
    refusing = home / "refusing"
    refusing.write_text('#!/bin/sh\n[ "$3" = add ] && echo "blocked by policy" >&2 && exit 1\necho "[]"\n')
    refusing.chmod(0o755)
    monkeypatch.setenv("PATHFINDER_CLAUDE", str(refusing))
    result = cli("install")
    assert result.code == 1
    assert "blocked by policy" in result.err
    assert "Done before that: Copied" in result.err
    assert cli("uninstall").code == 0
    assert not plugin_copy.data_folder().exists()


@pytest.mark.parametrize("text", ["{", "[]", '{"links": 3}', '{"format": 2}'])
def test_a_receipt_that_cannot_be_read_is_named_and_kept(cli, monkeypatch, text):
    monkeypatch.setenv("PATHFINDER_CLAUDE", "true")
    receipt.path().parent.mkdir(parents=True)
    receipt.path().write_text(text)
    result = cli("uninstall")
    assert result.code == 1
    assert str(receipt.path()) in result.err
    assert receipt.path().read_text() == text


@pytest.mark.parametrize("own", ["commands/deep-research.md", "skills/deep-research/SKILL.md"])
def test_the_users_own_deep_research_is_never_touched(home, own):
    path = home / ".claude" / own
    path.parent.mkdir(parents=True)
    path.write_text("Mine, though it speaks of pathfinder:deep-research.")
    made, outcome = Receipt(), InstallReport()
    alias.add("deep-research", made, outcome)
    alias.remove("deep-research", made, outcome)
    assert outcome.changes == []
    assert "is your own" in outcome.notes[0]
    assert [p for p in (home / ".claude").rglob("*") if p.is_file()] == [path]
    assert path.read_text().startswith("Mine")


def test_an_edited_alias_survives_an_upgrade_and_an_uninstall():
    made, outcome = Receipt(), InstallReport()
    alias.add("deep-research", made, InstallReport())
    edited = alias.path("deep-research").read_text() + "Always use --scope api.\n"
    alias.path("deep-research").write_text(edited)
    alias.add("deep-research", made, outcome)
    alias.remove("deep-research", made, outcome)
    assert alias.path("deep-research").read_text() == edited
    assert outcome.changes == []
    assert "was edited" in outcome.notes[-1]


def test_an_earlier_versions_alias_is_upgraded_however_it_was_saved(monkeypatch):
    made = Receipt()
    with monkeypatch.context() as earlier:
        earlier.setattr(alias, "_template", lambda name: "The old\nwords.\n")
        alias.add("deep-research", made, InstallReport())
    alias.path("deep-research").write_bytes("The old\r\nwords.\r\n".encode("utf-16"))
    alias.add("deep-research", made, InstallReport())
    assert "pathfinder:deep-research" in alias.path("deep-research").read_text()


def test_links_replace_and_remove_only_our_own(home, tmp_path):
    folder = home / ".local" / "bin"
    folder.mkdir(parents=True)
    (folder / "file").write_text("someone's program")
    (folder / "dangling").symlink_to("nowhere")
    names = ["file", "dangling", "free", "replaced"]
    made, outcome = Receipt(), InstallReport()
    links.add(tmp_path / "a clone that has moved", names, made, InstallReport())
    links.add(LAUNCHER, names, made, outcome)
    assert os.readlink(folder / "free") == str(LAUNCHER)
    assert sum("left as it is" in note for note in outcome.notes) == 2
    assert "not on your PATH" in outcome.notes[-1]

    (folder / "replaced").unlink()
    (folder / "replaced").write_text("installed since")
    links.remove(made, outcome)
    assert sorted(path.name for path in folder.iterdir()) == ["dangling", "file", "replaced"]
