import json
import subprocess

import pytest

from pathfinder.core import bundle
from tests.rig.host import LAUNCHER
from tests.rig.researcher import Researcher

# Claude Code cuts a longer title short when it asks about a call.
LONGEST_TITLE = 17


@pytest.mark.parametrize("spec", bundle.tool_specs().values(), ids=bundle.tool_specs())
def test_every_tool_has_a_title_and_says_what_it_may_do(spec):
    assert spec["title"][0].isupper()
    assert len(spec["title"]) <= LONGEST_TITLE
    hints = spec["annotations"]
    assert set(hints) == {"readOnlyHint", "destructiveHint", "openWorldHint"}
    assert not (hints["readOnlyHint"] and (hints["destructiveHint"] or "ask_if" in spec))


def test_the_server_lists_them():
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    reply = subprocess.run([LAUNCHER, "serve"], input=request, capture_output=True, text=True).stdout
    tools = {tool["name"]: tool for tool in json.loads(reply)["result"]["tools"]}
    assert len({tool["title"] for tool in tools.values()}) == len(bundle.tool_specs())
    assert tools["read"]["annotations"] == {
        "title": "Read sources",
        "readOnlyHint": True,
        "destructiveHint": False,
        "openWorldHint": True,
    }
    assert tools["record"]["annotations"]["readOnlyHint"] is False


def test_the_read_only_research_tools_change_nothing_that_git_would_commit(call, project):
    def git(*arguments):
        return subprocess.run(["git", *arguments], capture_output=True, check=True).stdout

    fact = "In the Heron engine, readers never wait for the disk."
    (project / "notes.md").write_text(fact)
    session = call("start", question="Does Heron wait?", sources=["notes.md"])["session"]
    researcher = Researcher([("notes.md", fact)])
    for _ in range(2):
        call("record", **researcher.payload(call("next", session=session)))
    git("init")
    git("add", ".")
    git("commit", "-m", "Research")
    calls = {
        "next": {"session": session},
        "read": {"session": session, "find": "readers"},
        "research_status": {},
        "research_list": {},
        "search": {"text": "readers"},
        "memory_scan": {},
    }
    for name, arguments in calls.items():
        assert bundle.tool_specs()[name]["annotations"]["readOnlyHint"]
        call(name, **arguments)
        assert git("status", "--porcelain") == b"", name
