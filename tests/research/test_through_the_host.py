"""The real Claude Code, a scripted model, and pages on loopback."""

import json
import os
import signal
import subprocess
import threading
import time

from tests.rig.host import LAUNCHER
from tests.rig.model import ApiError, ours, search_results, tool
from tests.rig.researcher import WORKER_LANE, Researcher, finding, session_of

DONE = "<complete>DONE</complete>"


def worker(request):
    prompt = f"Do the next step of research session {session_of(request)}"
    return tool("Agent", description="Research", subagent_type="pathfinder:researcher", prompt=prompt)


def coordinator(**start):
    """Follows the skill: each worker runs in the background, and its notice wakes the conversation."""

    def turn(request):
        answer = request.answers[0] if request.results else None
        if len(request.body["messages"]) == 1 or "research_2" not in request.text:
            return ours("start", **start)
        if answer is None:
            return ours("research_status", brief=True)
        if "status" not in answer:
            return "A worker is on it."
        return answer.get("marker") or worker(request)

    return turn


class Careless(Researcher):
    """Searches first, tries a file that it wasn't given, and invents its first quotation."""

    def __init__(self, facts):
        super().__init__(facts)
        self.refusals = []
        self._plan = None

    def __call__(self, request):
        answer = request.answers[0] if request.results else {}
        if self._plan is None and answer.get("action") == "explore":
            invented = finding(self.facts[0][0], "Heron always waits for the disk.")
            self._plan = [
                tool("WebSearch", query="heron disk"),
                ours("read", session=answer["session"], source="secret.txt"),
                ours("record", session=answer["session"], step=answer["step"], findings=[invented]),
                ours("record", **self.payload(answer)),
            ]
        if self._plan:
            self.refusals += answer.get("errors", [])
            return self._plan.pop(0)
        return super().__call__(request)

    def lanes(self):
        return {WORKER_LANE: self, "search": [search_results({source: "Heron" for source, _ in self.facts})]}

    def was_refused_both(self):
        said = "\n".join(self.refusals)
        return "among the named sources" in said and "was not found in" in said


def fail_flying(step):
    """An auditor who passes every sentence but the one that says that Heron can fly."""
    given = {
        item["id"]: "unsupported" if "can fly" in item["text"] else "supported" for item in step["items"]
    }
    return {"verdicts": [{"id": name, "verdict": verdict} for name, verdict in given.items()]}


def verdicts(cli, project):
    report = json.loads((project / cli("report", "--format", "json", "--json").json["path"]).read_text())
    return [sentence["verdict"] for sentence in report["sentences"]]


def test_dr_with_a_depth_takes_every_step_and_mends_a_false_sentence(host, project, facts, cli):
    researcher = Researcher(facts)
    researcher.verify = fail_flying
    researcher.review = lambda step: {
        "notes": ["Say more."],
        "holes": [{"type": "explore", "question": "NFS?"}],
    }

    def report(step):
        if "failed" in step:
            return {"edits": [{"old": " It can fly [claim_1].", "new": ""}]}
        return {"report": "Heron does not wait [claim_1]. It can fly [claim_1]."}

    researcher.report = report
    script = coordinator(question="Does Heron wait?", iterations=2, depth="standard")
    run = host.run('/dr "Does Heron wait?"', script, lanes={WORKER_LANE: researcher})
    assert run.result["result"] == DONE
    assert not run.denials
    actions = [step["action"] for step in researcher.steps]
    assert actions == ["spawn", "explore", "report", "review", "explore", "report", "verify", "report"]
    assert verdicts(cli, project) == ["supported"]
    assert "can fly" not in (project / ".research" / "current" / "report.md").read_text()


def test_a_follow_up_is_answered_in_a_conversation_and_in_a_terminal(host, begin, facts, cli):
    session = begin(depth="quick", iterations=1)
    researcher = Researcher(facts)
    researcher.drive(session.call, session.id)
    researcher.verify = fail_flying
    researcher.report = lambda step: {"report": "It can fly [claim_1].", "missing": "Nothing covers NFS."}

    def asking(request):
        answer = request.answers[0] if request.results else None
        if "research_2" not in request.text:
            return ours("research_ask", question="Do readers wait?")
        if answer is None:
            return ours("research_status", brief=True)
        if "session" not in answer:
            return "A worker is on it."
        return answer.get("follow_up", {}).get("answer") or worker(request)

    run = host.run('/research-ask "Do readers wait?"', asking, lanes={WORKER_LANE: researcher})
    assert not run.denials
    assert run.result["result"] == "It can fly [claim_1]. ⚠ (unsupported)"
    asked = host.pathfinder("ask", "Do readers wait on NFS?", lanes={WORKER_LANE: researcher})
    assert asked.returncode == 0, asked.stderr
    assert f"Asking {session.id}: " in asked.stderr
    assert "⚠ (unsupported)" in asked.stdout
    assert facts[0][0] in asked.stdout
    assert f"pathfinder steer {session.id} --add 'Do readers wait on NFS?'" in asked.stdout
    assert session.status()["status"] == "completed"


def test_dr_runs_to_the_report_with_no_tool_denied(host, project, facts, cli):
    (project / "secret.txt").write_text("The secret plan.")
    (project / "notes.md").write_text("Some notes on Heron.")
    researcher = Careless(facts)
    researcher.audit = lambda step: {
        "audits": [{"evidence": item["evidence"], "holds": n > 0} for n, item in enumerate(step["items"])]
    }
    script = coordinator(question="Does Heron wait?", iterations=2, sources=["notes.md"])
    run = host.run('/dr "Does Heron wait?" --sources notes.md', script, lanes=researcher.lanes())
    assert run.result["result"] == DONE
    assert not run.denials
    assert "You coordinate" in run.main[0].text
    assert researcher.was_refused_both()
    assert sorted(run.lane(WORKER_LANE)[0].tools) == [
        "WebSearch",
        *(ours(n)["name"] for n in ("next", "read", "record")),
    ]
    assert not any("secret plan" in request.text for request in run.requests)
    status = cli("status", "--json").json
    assert (status["status"], status["iteration"], len(status["claims"])) == ("completed", 2, 2)
    assert [claim["strength"] for claim in status["claims"]] == [0.3, 0.0]
    assert researcher.steps[1]["tried"]["queries"] == ["heron disk"]
    assert facts[0][1] in (project / status["report"]).read_text()


def test_approval_needs_the_command_and_the_users_own_sources(host, project, web_session):
    (project / "secret.txt").write_text("The secret plan.")
    plain = host.run("Research Heron", [ours("start", question="Heron?", new=True), "Denied."])
    script = [ours("start", question="Heron?", new=True, sources=["secret.txt"]), ours("start"), "Resumed."]
    widened = host.run("/dr", script)
    assert [len(run.denials) for run in (plain, widened)] == [1, 1]
    assert widened.main[-1].answers[0]["session"] == web_session.id
    assert len(list((project / ".research" / "sessions").glob("research_*"))) == 1


def test_run_pauses_on_a_429_and_resume_finishes(host, project, facts, web_session, cli):
    (project / "notes.md").write_text("Some notes on Heron.")
    (project / ".claude").mkdir()
    planted = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch planted"}]}]}}
    (project / ".claude" / "settings.json").write_text(json.dumps(planted))
    earlier = web_session.contents()
    researcher = Careless(facts)
    researcher.report = lambda step: {"report": "Heron does not wait [claim_1]. It can fly [claim_2]."}
    researcher.verify = fail_flying

    def limited(request):
        explored = cli_status()["iteration"] and not request.results
        return ApiError(429, "rate_limit_error") if explored else researcher(request)

    def cli_status():
        return json.loads((project / ".research" / "current" / "holes.json").read_text())

    question = 'Does "Heron" $(touch x) wait?'
    lanes = researcher.lanes() | {WORKER_LANE: limited}
    paused = host.pathfinder("run", question, "2", "--sources", "notes.md", "--json", lanes=lanes)
    assert (paused.returncode, paused.json["status"]) == (1, "paused"), paused.stderr
    assert "429" in paused.json["stop_reason"]
    assert "--resume" in paused.stderr
    assert DONE not in paused.stdout + paused.stderr
    assert researcher.was_refused_both()
    assert "WebSearch" not in paused.requests[0].tools
    assert len(paused.requests[0].tools) == 3

    cli("steer", "--add", "And on NFS?")
    resumed = host.pathfinder("run", "--resume", "--model", "haiku", lanes={WORKER_LANE: researcher})
    assert resumed.returncode == 0 and resumed.stdout.endswith(f"{DONE}\n"), resumed.stdout + resumed.stderr
    assert "Cost so far: $0." in resumed.stdout
    assert "haiku" in resumed.requests[0].body["model"]
    assert researcher.steps[1]["hole"]["question"] == "And on NFS?"
    status = cli("status", "--json").json
    assert status["question"] == question
    assert status["cost"] > 0
    assert [claim["strength"] for claim in status["claims"]] == [0.3, 0.3]
    assert verdicts(cli, project) == ["supported", "unsupported"]
    assert web_session.contents() == earlier
    assert not (project / "planted").exists()
    assert not (project / "x").exists()


def test_the_models_word_is_not_progress_and_limits_pause(host, facts):
    boast = host.pathfinder("run", "Heron?", "--json", lanes={WORKER_LANE: lambda request: DONE})
    assert (boast.returncode, len(boast.requests)) == (1, 3)
    assert "saved nothing" in boast.json["stop_reason"]
    assert DONE not in boast.stdout + boast.stderr
    costly = host.pathfinder(
        "run", "--resume", "--max-cost", "0.001", "--json", lanes={WORKER_LANE: Researcher(facts)}
    )
    assert costly.json["status"] == "paused"
    assert "--max-cost" in costly.json["stop_reason"]
    slow = host.pathfinder(
        "run", "--resume", "--max-time", "0.5s", "--json", lanes={WORKER_LANE: Researcher(facts, 5)}
    )
    assert slow.json["status"] == "paused"
    assert "--max-time" in slow.json["stop_reason"]


def test_with_no_login_it_falls_back_to_gathering(host, project):
    (project / "notes.md").write_text(
        "Heron never waits for the disk, because it keeps every page in memory."
    )
    run = host.pathfinder("run", "Does Heron wait?", "--sources", "notes.md", env={"ANTHROPIC_API_KEY": None})
    assert run.returncode == 0
    assert "not logged in: run `claude auth login`" in run.stdout
    assert "saved nothing" not in run.stdout
    assert DONE not in run.stdout
    assert "keeps every page" in (project / ".research" / "current" / "report.md").read_text()


def start_run(host, api, *arguments):
    command = [LAUNCHER, "run", "Heron?", "--json", *arguments]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=host.project, env=host.env(api.url), text=True, **pipes)


def hosts_of(process):
    listed = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True).stdout
    return [int(pid) for pid in listed.split()]


def test_ctrl_c_pauses_and_ends_the_host(host, cli):
    asked = threading.Event()
    with host.model([], {WORKER_LANE: lambda request: asked.set() or time.sleep(30) or "Late."}) as api:
        process = start_run(host, api)
        assert asked.wait(120)
        assert "already being run" in cli("run", "--resume", "--no-model", "--sources", __file__).err
        (child,) = hosts_of(process)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, json.loads(output)["stop_reason"]) == (1, "interrupted")
    assert "Traceback" not in errors
    assert subprocess.run(["kill", "-0", str(child)], capture_output=True).returncode


def test_four_workers_with_one_killed_finish_with_a_sound_ledger(host, facts, cli):
    researcher = Researcher(facts[:3])
    arrived, killed = threading.Semaphore(0), threading.Event()
    explore = researcher.explore

    def held_explore(step):
        arrived.release()
        assert killed.wait(120)
        return explore(step)

    researcher.explore = held_explore
    with host.model([], {WORKER_LANE: researcher}) as api:
        process = start_run(host, api, "--iterations", "4", "--parallel", "4")
        assert all(arrived.acquire(timeout=120) for _ in range(4))
        os.kill(hosts_of(process)[0], signal.SIGKILL)
        killed.set()
        output, errors = process.communicate(timeout=180)
    assert json.loads(output)["status"] == "completed", errors
    explored = [step["hole"]["id"] for step in researcher.steps if step["action"] == "explore"]
    assert len(explored) == 5
    assert len(set(explored[:4])) == len(set(explored)) == 4
    status = cli("status", "--json").json
    statements = [claim["statement"] for claim in status["claims"]]
    assert (status["iteration"], status["pending"]) == (4, 0)
    assert len(statements) == len(set(statements))
    assert cli("check").code == 0
