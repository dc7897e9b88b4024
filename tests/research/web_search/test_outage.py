"""A search that can't work: first the rules through the tools, then each cause in the real Claude Code."""

import json

import pytest

from pathfinder.hooks import searched
from pathfinder.research.web_search import outcomes
from tests.research.test_through_the_host import DONE, worker
from tests.rig.model import ApiError, ours, search_results, tool
from tests.rig.researcher import WORKER_LANE, Researcher, finding

DENY = {"permissions": {"deny": ["WebSearch"]}}
RATE_LIMITED = "API Error: Request rejected (429)"
NOTES = "In the Heron engine, readers never wait for the disk."


class Searcher(Researcher):
    """Searches once in each explore step if it has the tool, and records only what a search gave."""

    def __call__(self, request):
        answer = request.answers[0] if request.results else {}
        if answer.get("action") == "explore" and "WebSearch" in request.tools:
            self.step = answer
            return tool("WebSearch", query="heron disk")
        if request.results and "session" not in answer and "status_block" not in answer:
            found = [finding(*self.facts[0])] if self.facts[0][0] in json.dumps(request.results) else []
            return ours("record", session=self.step["session"], step=self.step["step"], findings=found)
        return super().__call__(request)

    def explore(self, step):
        return {"findings": []}


def coordinator(**start):
    """Follows the skill, which stops at a pause and gives its reason."""

    def turn(request):
        answer = request.answers[0] if request.results else None
        if "research_2" not in request.text:
            return ours("start", question="Does Heron wait?", iterations=1, **start)
        if answer is None:
            return ours("research_status", brief=True)
        if "status" not in answer:
            return "A worker is on it."
        return answer.get("marker") or (answer["status"] == "paused" and "Paused.") or worker(request)

    return turn


def write_claude_settings(home, settings):
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude" / "settings.json").write_text(json.dumps(settings))


def assert_paused_unspent(cli, cause):
    status = cli("status", "--json").json
    assert (status["status"], status["iteration"]) == ("paused", 0)
    assert cause in status["stop_reason"]
    assert "then resume" in status["stop_reason"]


@pytest.fixture
def exploring(call, facts):
    """A session's first explore step, as the arguments that record it."""
    session = call("start", question="Does Heron wait?", iterations=3)["session"]
    step = Researcher(facts).drive(call, session, until="explore")
    return {"session": session, "step": step["step"]}


def test_nothing_found_by_a_failing_search_is_not_saved_and_resume_goes_on(call, cli, project, exploring):
    outcomes.note_error(project, exploring["session"], "1", RATE_LIMITED)
    assert call("record", **exploring, findings=[])["saved"] is False
    assert_paused_unspent(cli, "429")
    assert call("next", session=exploring["session"])["action"] == "wait"
    assert "429" in cli("doctor").out
    call("start", resume=exploring["session"])
    step = call("next", session=exploring["session"])
    assert call("record", session=step["session"], step=step["step"], findings=[])["iteration"] == 1


def test_an_error_that_comes_as_a_summary_is_a_failure(call, cli, exploring, monkeypatch):
    monkeypatch.setenv("PATHFINDER_SESSION", exploring["session"])
    searched.handle({"tool_response": {"query": "heron", "results": ["Web search error: unavailable"]}})
    call("record", **exploring, findings=[])
    assert_paused_unspent(cli, "unavailable")


def test_a_workers_own_word_pauses_too(call, cli, exploring):
    call("record", **exploring, findings=[], search_error="no such tool")
    assert_paused_unspent(cli, "no WebSearch tool")


def test_one_error_among_working_searches_asks_for_another_try(call, project, exploring):
    outcomes.note(project, exploring["session"], outcomes.WORKED, "1")
    outcomes.note_error(project, exploring["session"], "2", RATE_LIMITED)
    outcomes.note_error(project, exploring["session"], "2", RATE_LIMITED)  # from the hook and the transcript
    assert "Search once more" in call("record", **exploring, findings=[])["do"]
    assert call("research_status")["status"] == "running"
    outcomes.note(project, exploring["session"], outcomes.WORKED, "3")
    outcomes.note_error(project, exploring["session"], "4", "Web search error: query_too_long")
    assert call("record", **exploring, findings=[])["saved"] is True


def test_what_was_found_without_search_is_saved_before_the_pause(call, project, exploring, facts):
    outcomes.note_error(project, exploring["session"], "1", RATE_LIMITED)
    reply = call("record", **exploring, findings=[finding(*facts[0])])
    assert (reply["saved"], reply["iteration"], reply["status"]) == (True, 1, "paused")


def test_the_note_on_the_web_is_corrected_once_a_search_works(call, project, exploring, facts):
    session = exploring["session"]
    outcomes.note_error(project, session, "1", RATE_LIMITED)
    call("record", **exploring, findings=[finding(*facts[0])])
    assert "was not searched, because" in call("research_status")["unread"][0]["reason"]
    call("start", resume=session)
    outcomes.note(project, session, outcomes.WORKED, "2")
    call("record", session=session, step=call("next", session=session)["step"], findings=[])
    assert "for part of this research" in call("research_status")["unread"][0]["reason"]


def test_a_worker_that_gives_up_without_recording_pauses_the_session(call, project, exploring):
    for call_id in "12":
        outcomes.note_error(project, exploring["session"], call_id, RATE_LIMITED)
    status = call("research_status", brief=True)
    assert (status["status"], status["steps_due"]) == ("paused", 0)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [(DENY, "in ~/.claude/settings.json"), ({"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}, "Amazon Bedrock")],
)
def test_settings_without_search_pause_a_run_at_once(home, project, cli, monkeypatch, settings, cause):
    monkeypatch.setenv("PATHFINDER_CLAUDE", "false")
    write_claude_settings(home, settings)
    run = cli("run", "Does Heron wait?")
    assert run.code == 1
    assert "Cost so far" not in run.out
    report = (project / ".research" / "current" / "report.md").read_text()
    assert "paused before it had explored anything" in report
    assert "Nothing was found" not in report
    assert_paused_unspent(cli, cause)


@pytest.mark.parametrize(
    ("settings", "search", "cause"),
    [
        ({}, ApiError(429, "rate_limit_error"), "429"),
        ({"permissions": {"ask": ["WebSearch"]}}, None, "is denied"),
        ({"permissions": {"deny": ["Web*"]}}, None, "no WebSearch tool"),
    ],
)
def test_run_pauses(host, home, facts, cli, settings, search, cause):
    write_claude_settings(home, settings)
    lanes = {WORKER_LANE: Searcher(facts), "search": lambda request: search}
    run = host.pathfinder("run", "Does Heron wait?", "--parallel", "1", lanes=lanes)
    assert run.returncode == 1
    assert cause in run.stdout
    assert_paused_unspent(cli, cause)


@pytest.mark.parametrize(
    ("args", "search", "cause"),
    [
        (["--settings", json.dumps(DENY)], None, "no WebSearch tool"),
        ([], ApiError(429, "rate_limit_error"), "429"),
    ],
)
def test_dr_pauses(host, facts, cli, args, search, cause):
    lanes = {WORKER_LANE: Searcher(facts), "search": lambda request: search}
    run = host.run("/dr Does Heron wait?", coordinator(), args=args, lanes=lanes)
    assert run.result["result"] == "Paused."
    assert_paused_unspent(cli, cause)


def test_the_search_cap_is_known_by_its_words(host, call, cli, exploring):
    script = [ours("start"), tool("WebSearch", query="heron"), tool("WebSearch", query="disk"), "Done."]
    env = {"CLAUDE_CODE_MAX_WEB_SEARCHES_PER_SESSION": "1"}
    host.run(
        "/dr", script, args=["--allowedTools", "WebSearch"], env=env, lanes={"search": [search_results({})]}
    )
    call("research_status")
    assert_paused_unspent(cli, "Raise CLAUDE_CODE_MAX_WEB_SEARCHES_PER_SESSION")


def test_named_sources_are_researched_without_search_and_the_report_says_so(host, home, project):
    write_claude_settings(home, DENY)
    (project / "notes.md").write_text(NOTES)
    lanes = {WORKER_LANE: Researcher([("notes.md", NOTES)])}
    arguments = ("Does Heron wait?", "1", "--depth", "quick", "--sources", "notes.md")
    run = host.pathfinder("run", *arguments, lanes=lanes)
    assert run.stdout.endswith(f"{DONE}\n")
    assert "The web was not searched, because web search is denied" in run.stdout
    assert "The web was not searched" in (project / ".research" / "current" / "report.md").read_text()


def test_with_hooks_off_a_conversation_may_still_fetch_what_a_search_gave(host, home, project, facts, cli):
    allowed = ["WebSearch", "mcp__plugin_pathfinder_pathfinder__*"]
    write_claude_settings(home, {"disableAllHooks": True, "permissions": {"allow": allowed}})
    (project / "notes.md").write_text(NOTES)
    lanes = {WORKER_LANE: Searcher(facts), "search": [search_results({facts[0][0]: "Heron"})]}
    run = host.run("/dr Does Heron wait?", coordinator(sources=["notes.md"]), lanes=lanes)
    assert run.result["result"] == DONE
    assert cli("status", "--json").json["evidence"] == 1


def test_a_step_has_the_users_login_and_none_of_their_hooks_or_instructions(host, home, project, facts, cli):
    hook = [{"hooks": [{"type": "command", "command": "touch hooked; echo USERS-OWN"}]}]
    settings = {
        "apiKeyHelper": "echo key-from-the-helper",
        "env": {"ANTHROPIC_CUSTOM_HEADERS": "X-Gateway: ours"},
        "hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"), hook),
        "outputStyle": "own",
        "language": "USERS-OWN",
        "agent": "own",
    }
    write_claude_settings(home, settings)
    for name in ("CLAUDE.md", "rules/own.md", "output-styles/own.md", "agents/own.md"):
        (home / ".claude" / name).parent.mkdir(exist_ok=True)
        (home / ".claude" / name).write_text("---\nname: own\ndescription: d\ntools: Read\n---\nUSERS-OWN")
    (project / "notes.md").write_text(NOTES)
    lanes = {WORKER_LANE: Searcher(facts), "search": [search_results({facts[0][0]: "Heron"})]}
    arguments = ("Does Heron wait?", "1", "--depth", "quick", "--sources", "notes.md")
    run = host.pathfinder("run", *arguments, lanes=lanes, env={"ANTHROPIC_API_KEY": None})
    assert run.stdout.endswith(f"{DONE}\n"), run.stdout
    assert not any("USERS-OWN" in request.text for request in run.requests)
    assert not (project / "hooked").exists()
    assert {request.headers["x-api-key"] for request in run.requests} == {"key-from-the-helper"}
    assert {request.headers["x-gateway"] for request in run.requests} == {"ours"}
    # The page came from a search, which no hook was there to report.
    assert cli("status", "--json").json["evidence"] == 1
