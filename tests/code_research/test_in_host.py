"""/deep-research in the real Claude Code, under a scripted model."""

import hashlib

from tests.code_research import sample
from tests.code_research.sample import SCORES, TASK, document, edit, header
from tests.rig.model import ApiError, ours, tool

FOREGROUND = {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}
TOOLS = ("code_start", "code_finish", "code_review", "code_cross_review", "code_gate")
LOAD = tool("ToolSearch", query="select:" + ",".join(ours(name)["name"] for name in TOOLS), max_results=5)


class Lead:
    """The steps that the skill asks of the main conversation, and those of its workers."""

    def __init__(self, project):
        self.project = project
        self.started = {}

    @property
    def folder(self):
        return self.project / self.started["work_dir"]

    def start_workers(self, request):
        self.started = request.answers[0]
        return [tool("Agent", **worker["agent"]) for worker in self.started["workers"]]

    def calls(self, name, /, **arguments):
        return lambda request: ours(name, session=self.started["session"], **arguments)

    def writes(self, name, text):
        return lambda request: tool("Write", file_path=str(self.folder / name), content=text)

    def uses(self, name, **arguments):
        return lambda request: tool(name, file_path=str(self.folder / "research.md"), **arguments)


def test_a_solo_run_to_approval_then_an_edit_a_scope_and_an_increment(host, shop):
    lead = Lead(shop)
    secret = sample.FILES["shop/settings.py"].split("\n")[4]
    invented = document({"Constraints": f"- Never print {secret}"}).replace('"EUR"', '"USD"')
    # The worker runs in the background, so all that follows it is approved by hooks alone.
    script = [
        LOAD,
        ours("code_start", task=TASK),
        lead.start_workers,
        "Waiting for the worker.",
        lead.calls("code_finish"),
        lead.uses("Read"),
        lead.uses("Edit", old_string='"USD"', new_string='"EUR"'),
        lead.calls("code_finish"),
        lambda request: tool(
            "Agent", **request.answers[0]["review"]["reviewers"][0]["agent"], run_in_background=False
        ),
        lead.calls("code_review", reviews=[{"reviewer": "independent", "scores": SCORES}]),
        lead.calls("code_gate", decision="approve"),
        lead.calls("code_gate", decision="proceed"),
        lead.calls("code_impact"),
        "Approved.",
    ]
    worker = [
        lambda request: tool("Read", file_path=str(lead.folder / "research-context.md")),
        lead.writes("research.md", invented),
        lead.calls("code_verify", document="research.md"),
        lead.calls("code_usages", name="total"),
        "Written.",
    ]
    lanes = {"area=full": worker, "role=independent": ["No issues."]}
    run = host.run(f'/pathfinder:deep-research "{TASK}"', script, lanes=lanes)
    assert (run.result["result"], run.denials) == ("Approved.", [])
    assert "Load the tools with ToolSearch" in run.main[0].text
    working, reviewing = run.lane("area=full"), run.lane("role=independent")
    assert ("sonnet" in working[0].body["model"], "opus" in reviewing[0].body["model"]) == (True, True)
    assert "Bash" not in working[0].tools
    assert "Files to start from" in working[1].text
    assert "Their users and tests" in working[1].text
    assert working[4].answers[0]["definitions"][0]["path"] == "shop/cart.py"
    for refused in (working[3], run.main[5]):
        assert "Nearest: shop/settings.py:4" in refused.answers[0]["errors"][0]
    assert run.main[-2].answers[0]["plan_from"]["files"][0]["path"] == "shop/cart.py"
    assert run.main[-1].answers[0]["missing"] == []
    assert "Zx81" not in run.main[6].answers[0]["text"]
    path = lead.folder / "research.md"
    assert (
        header(lead.folder / "session.md")["research_approved_hash"]
        == hashlib.sha256(path.read_bytes()).hexdigest()
    )

    edit(path, "Tax follows", "My note. Tax follows")
    edit(shop / "shop/settings.py", '"0.1"', '"0.2"')
    data = "## 3. Data Layer\n\n```python\n# shop/models.py:7\nprice: int\n```\n"
    rate = "## Key Findings\n\n- [RF-002] Tax is a fifth, `shop/settings.py:3`.\n"
    script = [LOAD, lead.calls("code_start")]
    for flags in ({"scope": "data"}, {"incremental": True}):
        script += [lead.calls("code_start", **flags), lead.start_workers, lead.calls("code_finish")]
    lanes = {
        "area=full": [
            lead.writes("research-update.md", data),
            "Done.",
            lead.writes("research-update.md", rate),
            "Done.",
        ]
    }
    run = host.run("/pathfinder:deep-research", [*script, "Updated."], lanes=lanes, env=FOREGROUND)
    assert (run.result["result"], run.denials) == ("Updated.", [])
    resumed, scoped, _, after_scope, increment, _, done = (request.answers[0] for request in run.main[2:])
    assert (resumed["action"], scoped["redo"], increment["redo"]) == ("review", ["data"], ["RF-002"])
    assert ([row["id"] for row in after_scope["stale"]], done["stale"]) == (["RF-002"], [])
    text = path.read_text("utf-8")
    assert all(
        kept in text for kept in ("My note.", "price: int", "[RF-002] Tax is a fifth", "[RF-001] Totals")
    )


def test_a_team_run_survives_a_failed_worker(host, shop):
    lead = Lead(shop)
    lanes = {
        f"area={area}": [lead.writes(f"research-{area}.md", sample.part(area)), "Written."]
        for area in sample.TEAM
    }
    lanes["area=patterns"].insert(0, ApiError(401, "authentication_error"))
    script = [
        LOAD,
        ours("code_start", task=TASK, team_mode="team"),
        lead.start_workers,
        lead.calls("code_finish"),
        lead.calls("code_start"),
        lead.start_workers,
        lead.calls("code_finish"),
        "Complete.",
    ]
    run = host.run(f'/pathfinder:deep-research "{TASK}" --team', script, lanes=lanes, env=FOREGROUND)
    assert (run.result["result"], run.denials) == ("Complete.", [])
    assert "Parts kept: research-architecture.md, research-risks.md" in run.main[4].answers[0]["errors"][1]
    assert [worker["area"] for worker in lead.started["workers"]] == ["patterns"]
    assert len(run.main[-1].answers[0]["parts"]) == 3


def test_a_worker_cannot_change_source_and_other_models_need_the_user(host, shop):
    lead, source = Lead(shop), str(shop / "shop/cart.py")
    worker = [
        tool("Read", file_path=source),
        tool("Edit", file_path=source, old_string="Prices are net", new_string="Changed"),
        tool("Write", file_path=source, content="changed"),
        lead.writes("research.md", document()),
        "Written.",
    ]
    script = [
        LOAD,
        ours("code_start", task=TASK, cross_model=True),
        lead.start_workers,
        lead.calls("code_finish"),
        lead.calls("code_cross_review", programs=["codex"]),
        "Stopped.",
    ]
    arguments = ["--permission-mode", "acceptEdits"]
    run = host.run(
        "/pathfinder:deep-research x", script, lanes={"area=full": worker}, env=FOREGROUND, args=arguments
    )
    assert (shop / "shop/cart.py").read_text() == sample.FILES["shop/cart.py"]
    assert all("changes no source file" in str(request.results) for request in run.lane("area=full")[2:4])
    assert run.main[4].answers[0]["research_complete"]
    assert ours("code_cross_review")["name"] in [denial["tool_name"] for denial in run.denials]
