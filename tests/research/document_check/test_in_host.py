"""The real Claude Code, a scripted model, and pages on loopback."""

import pytest

from pathfinder.claude_code.installation import alias
from pathfinder.claude_code.installation.receipt import Receipt
from pathfinder.claude_code.installation.report import InstallReport
from pathfinder.hooks import approve, grant
from tests.research.document_check import sample
from tests.rig.model import ours, tool
from tests.rig.researcher import WORKER_LANE, session_of


class Auditor:
    """Invents its first quotation, and gives a true one once that is refused."""

    def __init__(self):
        self.refusals = []

    def __call__(self, request):
        if not request.results:
            return ours("next", session=session_of(request))
        answer = request.answers[0]
        if "items" in answer:
            self.step = answer
        elif "errors" not in answer:
            return answer["status_block"]
        self.refusals += answer.get("errors", [])
        given = sample.judge(self.step)
        if not self.refusals:
            given["verdicts"][0]["quotes"][0]["quote"] = "Herons wade in every river on earth."
        return ours("record", session=self.step["session"], step=self.step["step"], **given)


def coordinator(request):
    answer = request.answers[0] if request.results else None
    if "# Checking a document" not in request.text:
        return tool("Skill", skill="pathfinder:verify-document")
    if "research_2" not in request.text:
        return ours("verify_start", document="my report.md")
    if answer is None:
        return ours("verify_status", session=session_of(request))
    if "status" not in answer:
        return "A worker is on it."
    if answer["status"] == "completed":
        return answer["failed"][0]["reason"]
    prompt = f"Do the next step of research session {answer['session']}"
    return tool("Agent", description="Check", subagent_type="pathfinder:researcher", prompt=prompt)


@pytest.mark.parametrize("command", ["/pathfinder:verify", "/verify"])
def test_the_command_finishes_with_no_tool_denied(host, report, command):
    alias.add("verify", Receipt(), InstallReport())
    auditor = Auditor()
    run = host.run(f'{command} "my report.md"', coordinator, lanes={WORKER_LANE: auditor})
    assert (run.result["result"], run.denials) == ("The source says 40 minutes.", [])
    assert "was not found in" in auditor.refusals[0]


def test_the_verb_pauses_at_its_cost_limit_and_resumes(host, report):
    auditor = Auditor()
    paused = host.pathfinder("verify", report.name, "--max-cost", "0.0001", lanes={WORKER_LANE: auditor})
    assert paused.returncode == 1
    assert "the cost limit" in paused.stdout
    assert "To go on: pathfinder verify 'my report.md'" in paused.stdout
    run = host.pathfinder("verify", report.name, "--json", lanes={WORKER_LANE: auditor})
    assert (run.returncode, run.json["status"], run.json["counts"]["supported"]) == (1, "completed", 2)
    assert "Judged 4 of 4" in run.stderr
    assert run.json["cost"] > 0
    assert "was not found in" in auditor.refusals[0]
    assert "WebSearch" not in run.requests[0].tools


def test_with_no_login_the_verb_gives_what_code_finds(host, report):
    run = host.pathfinder("verify", report.name, "--json", env={"ANTHROPIC_API_KEY": ""})
    assert "not logged in" in run.stderr
    assert (run.json["counts"]["unchecked"], run.json["failed_statements"]) == (4, 1)


def test_the_command_approves_only_the_typed_document_and_its_steps(call, report):
    check = call("verify_start", document=report.name)["session"]
    research = call("start", question="Do herons wade?", new=True)["session"]
    typed = {
        "command_name": "pathfinder:verify",
        "command_source": "plugin",
        "command_args": "'my report.md'",
    }
    grant.handle(typed | {"session_id": "c"})

    def is_allowed(name, **arguments):
        event = {"session_id": "c", "tool_name": ours(name)["name"], "tool_input": arguments}
        return approve.handle(event) is not None

    assert is_allowed("verify_start", document="my report.md")
    assert is_allowed("read", session=check)
    assert not is_allowed("verify_start", document="secret.txt")
    assert not is_allowed("verify_start", document="my report.md", sources=["."])
    assert not is_allowed("read", session=research)
    assert not is_allowed("start", question="Why?")
    worker = {"session_id": "c", "agent_id": "1", "agent_type": "pathfinder:researcher"}
    assert approve.handle(worker | {"tool_name": "WebSearch"}) is None
