"""The links between the jobs."""

import itertools
import json
import shutil
import subprocess

import pytest

from pathfinder.knowledge.check import check_project
from pathfinder.sessions import catalog
from pathfinder.tools.table import Call, invoke
from tests.rig.faults import kill_at
from tests.rig.host import LAUNCHER
from tests.rig.model import ours, tool
from tests.rig.researcher import WORKER_LANE, Researcher, finding, session_of

CART = "import httpx\n\n\ndef total(items):\n    return sum(item.price for item in items)\n"
TIMEOUTS = "By default httpx gives up after five seconds without network activity."
SECTIONS = (
    "1. Architecture & Structure",
    "2. Relevant Patterns",
    "3. Data Layer",
    "4. API & Integration",
    "5. Shared Infrastructure",
    "6. Dependencies & Risk Assessment",
)
RESEARCH = "\n".join(
    [
        "# Research: Add coupons to the cart total\n\n## Executive Summary\nThe total is a plain sum.\n",
        "## Key Findings\n- [RF-001] The cart total is computed once, in `shop/cart.py:5`.\n",
        "## Risk & Blockers\n- [ ] Rounding (impact: low, likelihood: low, mitigation: tests)\n",
        *(
            f"## {title}\n- [RA-00{n}] `shop/cart.py:4` — `total(items)`\n\n"
            "`shop/cart.py:4`\n```python\ndef total(items):\n```\n"
            for n, title in enumerate(SECTIONS, 1)
        ),
        "## Key Files\n| File | Role | Needs change |\n|---|---|---|\n| `shop/cart.py` | totals | yes |\n",
        "## Dependencies Map\nOnly httpx.\n\n## Constraints\nNone known.\n",
        "## Testing Patterns\nFramework: pytest. Assertion style: assert. Naming: test_*.py.\n",
    ]
)


@pytest.fixture
def known(project, call, site):
    """A project with a claim, a code finding and a lesson. Gives the claim's session."""
    (project / "shop").mkdir()
    (project / "shop" / "cart.py").write_text(CART)
    subprocess.run("git init -q && git add . && git commit -qm first", shell=True, check=True)
    (project / "memory" / "gotchas").mkdir(parents=True)
    (project / "memory" / "gotchas" / "001-rounding.md").write_text(
        "# 반올림 함정\n\n`tags: money, cart, rounding`\n\n"
        "**함정**: shop/cart.py sums floats.\n\n**해결**: Use Decimal.\n"
    )
    study = call("code_start", task="Add coupons to the cart total")
    (project / study["work_dir"] / "research.md").write_text(RESEARCH)
    call("code_finish", session=study["session"])
    session = call("start", question="How do httpx timeouts work?", iterations=1, new=True)["session"]
    Researcher([(site.article("/timeouts", TIMEOUTS), TIMEOUTS)]).drive(call, session)
    return session


def test_search_gives_each_kind_with_its_standing_and_source(known, cli, project, site):
    def found(text):
        return [
            (hit["kind"], hit["standing"], hit["source"])
            for hit in cli("search", text, "--json").json["results"]
        ]

    assert found("httpx giving up")[0] == ("claim", "supported", site.url("/timeouts"))
    assert found("반올림은") == [("lesson", "active", "memory/gotchas/001-rounding.md")]
    assert found("computed") == [("finding", "holds", "shop/cart.py:5")]
    assert found('" OR * NEAR(') == []
    (project / "shop" / "cart.py").write_text(CART.replace("item.price", "item.cost"))
    assert found("computed")[0][1] == "changed"
    cli("steer", known, "--strike", "127.0.0.1")
    assert found("httpx giving up")[0][1] == "unverified"


def test_search_notices_a_new_lesson_whatever_the_case_of_its_extension(cli, project):
    (project / "memory" / "gotchas").mkdir(parents=True)
    assert cli("search", "quota", "--json").json["results"] == []
    (project / "memory" / "gotchas" / "001-quota.MD").write_text("# The quota resets at noon\n")
    assert [hit["kind"] for hit in cli("search", "quota", "--json").json["results"]] == ["lesson"]


def test_check_covers_sessions_findings_and_lessons(known, cli, project):
    assert cli("check").code == 0
    lesson = project / "memory" / "gotchas" / "001-rounding.md"
    lesson.write_text(lesson.read_text() + "\nSee [[009-nothing]].\n")
    (project / ".research" / "sessions" / known / "claims" / "claim_1.md").unlink()
    (project / "shop" / "cart.py").unlink()
    result = cli("check", "--json")
    assert result.code == 1
    assert {row["state"] for row in result.json["findings"]} == {"gone"}
    assert "claim_1" in result.json["problems"][0]
    assert "009-nothing" in result.json["problems"][-1]
    assert f"--incremental --session={result.json['findings'][0]['session']}" in cli("check").out
    assert cli("check", known, "--json").json["findings"] == []


def test_research_verbs_pass_over_a_current_code_session(known, cli, call):
    call("code_start", task="Another task")
    assert cli("report", "--json").json["session"] == call("start")["session"] == known
    assert "pathfinder impact" in cli().out


def test_the_overview_says_what_to_do_next(cli, call, project):
    assert "none yet" in cli().out
    assert not list(project.iterdir())
    session = call("start", question="Why?")["session"]
    assert cli("--json").json["next"][0]["command"] == f"pathfinder run --resume {session}"


def test_a_claim_from_a_local_file_reaches_only_sessions_that_were_given_that_file(call, project):
    secret = "Our merger with Heron Limited closes in the spring."
    (project / "memo.txt").write_text(secret)
    first = call("start", question="When does the merger close?", sources=["memo.txt"], iterations=1)[
        "session"
    ]
    Researcher([("memo.txt", secret)]).drive(call, first)
    for sources, shown in (([], False), (["memo.txt"], True)):
        session = call("start", question="When does the Heron merger close?", new=True, sources=sources)[
            "session"
        ]
        assert (secret in json.dumps(call("next", session=session))) is shown


def test_through_the_host_dr_reuses_earlier_evidence_and_cites_the_repository(known, host, site, project):
    class Reusing(Researcher):
        def explore(self, step):
            earlier = step["earlier"][0]
            reused = finding(earlier["evidence"][0]["source"], earlier["evidence"][0]["quote"])
            return {"findings": [reused, finding("shop/cart.py", "import httpx", source_type="code")]}

        def report(self, step):
            return {"report": "We use httpx [claim_2], which gives up by default [claim_1]."}

    def coordinate(request):
        if not request.results:
            return ours(
                "start",
                question="Should we keep httpx and its default timeouts?",
                new=True,
                sources=["."],
                iterations=1,
            )
        if len(researcher.steps) == 4:
            return "Done."
        prompt = f"Do the next step of research session {session_of(request)}"
        return tool(
            "Agent",
            description="Step",
            subagent_type="pathfinder:researcher",
            prompt=prompt,
            run_in_background=False,
        )

    researcher = Reusing([])
    run = host.run("/dr Should we keep httpx? --sources .", coordinate, lanes={WORKER_LANE: researcher})
    assert run.result["result"] == "Done."
    assert not run.denials
    report = (project / ".research" / "current" / "report.md").read_text()
    assert TIMEOUTS in report
    assert "“import httpx”, line 1" in report
    assert "shop/cart.py" in report
    assert site.asked == ["/timeouts"]


def test_through_the_host_codebase_research_is_shown_lessons_and_claims(known, host, project):
    def read_context(request):
        return tool("Read", file_path=str(project / request.answers[0]["work_dir"] / "research-context.md"))

    script = [ours("code_start", task="Show the cart total with tax", new=True), read_context, "Done."]
    run = host.run("/pathfinder:deep-research Show the cart total with tax", script)
    shown = str(run.main[-1].results[0]["content"])
    assert not run.denials
    assert "Use Decimal" in shown
    assert TIMEOUTS in shown


def test_through_the_host_the_model_searches_and_the_shell_checks(known, host):
    search = ours("search", text="httpx cart rounding")
    script = [search, tool("Bash", command=f"{LAUNCHER} check && {LAUNCHER}"), "Done."]
    run = host.run("What do we know?", script, args=["--allowedTools", f"{search['name']},Bash"])
    assert {hit["kind"] for hit in run.main[1].answers[0]["results"]} == {"claim", "finding", "lesson"}
    said = run.main[2].results[0]["content"]
    assert "No problem found" in said
    assert "Research sessions: 2" in said


def test_codebase_research_killed_at_any_step_is_complete_and_checked_or_neither(project, call, tmp_path):
    (project / "shop").mkdir()
    (project / "shop" / "cart.py").write_text(CART)
    study = call("code_start", task="Add coupons to the cart total")
    (project / study["work_dir"] / "research.md").write_text(RESEARCH)

    def finish(root):
        return invoke("code_finish", Call(root), {"session": study["session"]})

    expected = finish(shutil.copytree(project, tmp_path / "whole", symlinks=True))["findings"]
    for step in itertools.count():
        copy = shutil.copytree(project, tmp_path / str(step), symlinks=True)
        killed = kill_at(step, lambda copy=copy: finish(copy))
        complete = catalog.find(copy, study["session"]).read().meta.get("research_complete")
        folder = copy / study["work_dir"]
        anchored = (folder / "research-findings.json").exists()
        assert anchored == ((folder / "research.md").read_text() != RESEARCH)
        assert anchored or not complete
        assert finish(copy)["findings"] == expected
        assert check_project(copy, None, fix=False)["ok"]
        if not killed:
            break
    assert step > 5
