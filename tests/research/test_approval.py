import pytest

from pathfinder.core.bundle import TOOL_PREFIX
from pathfinder.hooks import approve, grant
from pathfinder.tools.table import Call, invoke

WORKER = {"agent_id": "a1", "agent_type": "pathfinder:researcher"}


def typed(command, arguments="", source="plugin"):
    grant.handle(
        {"session_id": "talk", "command_name": command, "command_args": arguments, "command_source": source}
    )


def decision(tool, arguments=None, **event):
    name = tool if tool[0].isupper() else TOOL_PREFIX + tool
    answer = approve.handle({"session_id": "talk", "tool_name": name, "tool_input": arguments or {}, **event})
    return answer and answer["hookSpecificOutput"]["permissionDecision"]


def test_a_command_approves_its_own_job_in_its_own_conversation(project):
    assert decision("start") is None
    typed("dr", source="projectSettings")
    typed("pathfinder:dr", source="projectSettings")
    assert decision("start") is None
    typed("pathfinder:dr")
    assert decision("start") == decision("WebSearch", **WORKER) == "allow"
    assert decision("start", session_id="another") is None
    for tool in ("code_start", "WebSearch", "WebFetch", "Bash"):
        assert decision(tool) is None
    assert decision("WebSearch", agent_id="a2", agent_type="general-purpose") is None


def test_workers_keep_to_their_tools_and_their_session(begin):
    mine, other = begin("Mine?"), begin("Other?")
    typed("pathfinder:dr")
    assert decision("next", {"session": mine.id}, **WORKER) == "allow"
    assert decision("read", {"session": other.id}, **WORKER) == "deny"
    assert decision("start", **WORKER) == decision("research_steer", {"session": mine.id}, **WORKER) == "deny"
    decision("start", {"resume": other.id})
    assert decision("read", {"session": other.id}, **WORKER) == "allow"


@pytest.mark.parametrize(
    ("command", "source", "approved"),
    [
        ("Why? --sources docs", "docs", True),
        ("Why? See ./docs/.", "docs", True),
        ('Why? --sources "my notes/a b.md"', "my notes/a b.md", True),
        ("@docs를 보고 답해줘", "./docs", True),
        ("Why? --sources .", ".", True),
        ("Why? --sources ~/papers", "~/papers", True),
        ("Why? --sources docs", "doc", False),
        ("Why? --sources docs/public", "docs", False),
        ("Why? --sources docs", "docs/../secret", False),
        ("Why? --sources docs", ".", False),
        ("Why (really).", ".", False),
        ("Is a / b safe?", "/", False),
        ("About ~ 3 things", "~", False),
        ("Why? See link", "link", False),
        ("Why? https://example.org/etc/hosts", "/etc/hosts", False),
    ],
)
def test_a_local_source_is_approved_only_when_the_user_typed_it(project, tmp_path, command, source, approved):
    (project / "link").symlink_to(tmp_path)
    typed("pathfinder:dr", command)
    for tool in ("start", "research_steer"):
        assert (decision(tool, {"sources": [source]}) == "allow") is approved


def test_an_address_that_the_user_did_not_give_cannot_join_local_sources(project):
    typed("pathfinder:dr", "Why? docs https://example.org/a")
    assert decision("start", {"question": "Why?", "sources": ["https://example.org/b"]}) == "allow"
    assert decision("start", {"question": "Why?", "sources": ["docs", "https://example.org/a"]}) == "allow"
    assert decision("start", {"question": "Why?", "sources": ["docs", "https://example.org/b"]}) is None
    assert decision("research_steer", {"sources": ["https://example.org/b"]}) is None
    assert decision("research_steer", {"add": ["See https://example.org/a."]}) == "allow"
    assert decision("research_steer", {"add": ["See https://example.org/a?leak=1"]}) is None
    assert decision("start", {"question": "See https://example.org/b", "sources": ["docs"]}) is None
    assert decision("research_steer", {"restore": ["denied.example"]}) is None


def test_a_worker_is_pinned_to_the_session_that_start_made(begin, project):
    old = begin("Old?")
    typed("pathfinder:dr")
    decision("start", {"question": "New?", "new": True})
    invoke("start", Call(project, "talk"), {"question": "New?", "new": True})
    assert decision("read", {"session": old.id}, **WORKER) == "deny"
