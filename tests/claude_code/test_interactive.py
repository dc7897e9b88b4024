"""What a user sees in the interactive Claude Code, with the plugin in a folder that has a space."""

import os
import re
import shutil
import time

import pytest

from tests.research.test_through_the_host import DONE, coordinator
from tests.rig.host import ROOT
from tests.rig.model import tool
from tests.rig.researcher import WORKER_LANE, Researcher, publish
from tests.rig.terminal import interactive

READY = "shift+tab to cycle"
QUESTION = "Do you want to proceed?"
# The scripted model can't answer auto mode's safety check, so Claude Code asks about each worker instead.
NO_SAFETY_CHECK = "enter to stay in auto mode"


@pytest.fixture
def plugin(tmp_path):
    if not shutil.which("tmux"):
        missing = "tmux is not installed: `make test` installs it where it can"
        pytest.fail(missing) if os.environ.get("CI") else pytest.skip(missing)
    folder = tmp_path / "Ada's 플러그인 folder"
    folder.mkdir()
    for name in (".claude-plugin", "agents", "commands", "hooks", "scripts", "skills", "templates"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pathfinder", "requirements.txt"):
        shutil.copy(ROOT / name, folder)
    return folder


def handing_back(researcher):
    """In auto mode a worker's reply goes through a tool."""

    def turn(request):
        if request.results and set(request.answers[0]) & {"success", "text"}:
            return "Handed back."
        reply = researcher(request)
        if isinstance(reply, str) and "SubagentHandback" in request.tools:
            return tool("SubagentHandback", message=reply)
        return reply

    return turn


def approve_until_done(terminal):
    """Says yes to every question, and gives the titles of those of our tools that were asked about."""
    titles = []
    while terminal.wait_for(DONE, QUESTION, NO_SAFETY_CHECK) != DONE:
        time.sleep(0.5)  # a question ignores the keys that come as it opens
        screen = terminal.screen
        if "❯ No" in screen:
            terminal.tmux("send-keys", "Down")
            terminal.wait_for("❯ Yes")
        terminal.tmux("send-keys", "Enter")
        asked = re.search(r"pathfinder — (.+?) Tool: \(MCP\)(?:.*?step: \"(\w+))?", screen, re.DOTALL)
        if asked and asked.groups() not in titles:
            titles.append(asked.groups())
        time.sleep(0.2)
    return [title for title, _ in titles]


@pytest.mark.parametrize(
    ("args", "mode", "asked"),
    [
        ([], "auto mode on", []),
        (["--permission-mode", "plan"], "plan mode on", ["Start research", *["Save a step"] * 3]),
    ],
)
def test_dr_asks_only_about_what_plan_mode_must(host, plugin, site, args, mode, asked):
    researcher = Researcher(publish(site))
    researcher.explore = lambda step: {"findings": []}
    script = coordinator(question="Does Heron wait?", iterations=1)
    with (
        host.model(script, {WORKER_LANE: handing_back(researcher)}) as api,
        interactive(host, api, *args, plugin=plugin) as terminal,
    ):
        terminal.wait_for(mode)
        terminal.submit("/dr Does Heron wait?")
        assert approve_until_done(terminal) == asked
    assert [step["action"] for step in researcher.steps] == ["spawn", "explore", "report"]
    assert any("You coordinate" in request.text for request in api.requests)


def test_without_a_python_the_screen_says_what_to_do_and_no_model_is_called(host, plugin):
    # The launcher would find this machine's Python, so it is made to want a newer one.
    launcher = plugin / "pathfinder"
    launcher.write_text(launcher.read_text().replace(">= (3, 11)", ">= (99,)"))
    (host.cache / "python").unlink()
    with host.model([]) as api, interactive(host, api, plugin=plugin) as terminal:
        terminal.wait_for("Pathfinder needs Python 3.11 or later")
        assert terminal.screen.count("Pathfinder needs") == 1
        terminal.wait_for(READY)
        terminal.submit("/dr Does Heron wait?")
        terminal.wait_for("blocked")
        assert terminal.screen.count("Pathfinder needs") == 2
    assert api.requests == []
