"""From the start to the exit gate, in our own sessions and in deep-work's."""

import hashlib
import json
import os
import re

import pytest

from pathfinder.code_research.workflow import cross_review, initial_context
from pathfinder.core.errors import Refusal
from tests.code_research import sample
from tests.code_research.sample import (
    FLAT,
    NESTED,
    SCORES,
    SESSION,
    TASK,
    WORK_DIR,
    document,
    edit,
    header,
    write,
)

STATE = f".claude/deep-work.{SESSION}.md"


def ids(text):
    return re.findall(r"(?m)^- \[(R[FA]-\d+)\] (\S+ \S+)", text)


def test_a_task_makes_its_own_session_with_a_map_for_the_worker(research, cli):
    started = research.started
    assert started["action"] == "research"
    assert started["files"][0] == "shop/cart.py"
    assert "flask" in started["libraries"]
    [worker] = started["workers"]
    assert worker["agent"]["subagent_type"] == "pathfinder:research-codebase-worker"
    assert worker["agent"]["model"] == "sonnet"
    assert worker["agent"]["prompt"].startswith(f"area=full; work_dir={research.folder};")
    context = (research.folder / "research-context.md").read_text("utf-8")
    assert "`shop/cart.py`" in context
    assert "`## 6. Dependencies & Risk Assessment`" in context
    assert header(research.folder / "session.md")["kind"] == "code"
    assert header(research.folder / "session.md")["topology"]


def test_finishing_completes_without_approving_and_can_be_repeated(research, shop):
    head = sample.commit(shop)
    done = research.finish()
    assert (done["research_complete"], done["research_approved"], done["action"]) == (True, False, "review")
    assert done["last_research_commit"] == head
    assert done["findings"] == ["RF-001", "RF-002", "RF-003", "RA-001"]
    assert "tests/test_cart.py" in done["unmentioned"]
    text = research.text
    nodes = dict(re.findall(r'(n\d+)\["(.*)"\]', text))
    assert ("shop/api.py", "shop/cart.py") in [
        (nodes[a], nodes[b]) for a, b in re.findall(r"(n\d+) --> (n\d+)", text)
    ]
    assert text.endswith("<!-- v1: first research — deduped: 0, pruned: 0 -->\n")
    research("finish")
    assert research.text == text
    assert research("start")["action"] == "review"


def test_a_refusal_names_every_fault_and_saves_nothing(research):
    text = document({"Testing Patterns": None, "3. Data Layer": "Items are kept."}).replace(
        "cart.py:13", "cart.py:90"
    )
    with pytest.raises(Refusal) as refusal:
        research.finish(text.replace('"EUR"', '"USD"'))
    said = str(refusal.value)
    assert "research.md line 11: shop/cart.py:90: no such line" in said
    assert 'Nearest: shop/settings.py:4 `CURRENCY = "EUR"`' in said
    assert '"## Testing Patterns" is missing' in said
    assert '"3. Data Layer" has no code snippet' in said
    assert "Shared Infrastructure" not in said
    assert not header(research.folder / "session.md")["research_complete"]
    assert research.finish(document({"3. Data Layer": "Not applicable: nothing is stored."}))[
        "research_complete"
    ]


def test_secrets_never_reach_the_document(research):
    line = sample.FILES["shop/settings.py"].split("\n")[4]
    research.finish(document({"5. Shared Infrastructure": f"```python\n# shop/settings.py:5\n{line}\n```"}))
    assert 'API_KEY = "[REDACTED]"' in research.text
    assert not any("Zx81" in path.read_text("utf-8") for path in research.folder.iterdir())
    assert set(research.states().values()) == {"holds"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_document_saved_on_windows_reads_the_same(research, encoding):
    assert research.finish(document().replace("\n", "\r\n").encode(encoding))["findings"][-1] == "RA-001"


def test_a_team_s_parts_are_merged_and_one_failure_keeps_the_others(begin):
    research = begin(task=TASK, team_mode="team")
    assert [worker["area"] for worker in research.started["workers"]] == ["architecture", "patterns", "risks"]
    write(research.folder, {f"research-{area}.md": sample.part(area) for area in ("architecture", "risks")})
    assert research("verify", document="research-risks.md")["holds"]
    with pytest.raises(Refusal, match=r"research-patterns\.md is missing"):
        research("finish")
    assert [worker["area"] for worker in research("start")["workers"]] == ["patterns"]
    assert len(research("start", force_rerun=True)["workers"]) == 3
    write(research.folder, {"research-patterns.md": sample.part("patterns").replace("EUR", "USD")})
    with pytest.raises(Refusal, match=r"research-patterns\.md line \d+: the snippet"):
        research("finish")
    write(research.folder, {"research-patterns.md": sample.part("patterns")})
    assert len(research("finish")["parts"]) == 3
    text = research.text
    assert [name for name, _ in ids(text)] == ["RF-001", "RF-002", "RF-003", "RF-004", "RA-001"]
    assert re.findall("(?m)^## (.*)", text) == list(sample.SECTIONS)
    assert "Mitigation: test [RF-004]" in text
    assert "| yes |\n| `architecture.py` | New | yes |\n| `patterns.py` | New | yes |\n| `risks.py`" in text
    assert "merged architecture, patterns, risks — deduped: 4, pruned: 0" in text


def test_numbers_keep_their_meaning_through_a_full_rerun(finished):
    assert finished("start", force_rerun=True)["action"] == "research"
    again = "- [RF-001] The tax rate is a constant (`shop/settings.py:3`).\n"
    again += "- [RF-002] Flask serves it, `shop/api.py:5`."
    finished.finish(document({"Key Findings": again}))
    assert ids(finished.text)[:2] == [("RF-002", "The tax"), ("RF-004", "Flask serves")]
    assert "Totals are computed" in (finished.folder / "research.v1.md").read_text("utf-8")
    assert finished.text.endswith("pruned: 0 -->\n<!-- v2: researched again — deduped: 0, pruned: 2 -->\n")


def test_scope_replaces_one_area_and_outranks_incremental(finished):
    finished.approve()
    started = finished("start", scope="data", incremental=True)
    assert started["redo"] == ["data"]
    assert "re_run_area=data; incremental_since=null" in started["workers"][0]["agent"]["prompt"]
    update = {
        "Key Findings": "- [RF-new] Prices are integers, `shop/models.py:7`.",
        "3. Data Layer": "```python\n# shop/models.py:7\nprice: int\n```",
        "4. API & Integration": "Not mine to write.",
    }
    write(finished.folder, {"research-update.md": sample.markdown(update)})
    assert not finished("finish")["research_approved"]
    text = finished.text
    assert "beside cart.py.\n- [RF-004] Prices" in text
    assert "class Item" not in text
    assert "Not mine" not in text
    assert sample.SECTIONS["4. API & Integration"] in text


@pytest.mark.parametrize(
    "scope", ["architecture", "patterns", "data", "api", "infrastructure", "dependencies"]
)
def test_each_scope_goes_to_the_team_worker_that_owns_it(finished, scope):
    [worker] = finished("start", scope=scope, team_mode="team")["workers"]
    assert any(scope in title.lower() for title in sample.TEAM[worker["area"]])


def test_incremental_redoes_only_the_stale_and_the_areas_with_new_files(finished, shop):
    finished.approve()
    assert finished("start", incremental=True)["workers"] == []
    assert finished("finish")["action"] == "exit_gate"
    edit(shop / "shop/settings.py", '"0.1"', '"0.2"')
    edit(shop / "shop/api.py", "import flask", "# moved\nimport flask")
    write(shop, {"shop/migrations/0001.sql": "create table coupon;\n"})
    started = finished("start", incremental=True)
    assert started["redo"] == ["RF-002", "data"]
    assert started["announcement"].endswith("RF-002, data.")
    assert "0001.sql" in (finished.folder / "research-context.md").read_text("utf-8")
    update = {"3. Data Layer": sample.SECTIONS["3. Data Layer"]}
    write(finished.folder, {"research-update.md": sample.markdown(update)})
    with pytest.raises(Refusal, match="RF-002 is neither restated nor withdrawn"):
        finished("finish")
    update["Key Findings"] = "- [RF-002] Tax is a fifth, `shop/settings.py:3`.\n- [RF-001] withdrawn"
    write(finished.folder, {"research-update.md": sample.markdown(update)})
    finished("finish")
    assert ids(finished.text)[:2] == [("RF-002", "Tax is"), ("RF-003", "Nothing else")]
    assert "shop/api.py:11" in finished.text
    assert set(finished.states().values()) == {"holds"}
    assert finished("start", incremental=True)["workers"] == []


def test_finishing_again_does_not_make_a_stale_finding_true(finished, shop):
    edit(shop / "shop/settings.py", '"0.1"', '"0.2"')
    edit(finished.path, "Amounts stay Decimal", "Amounts stay exact")
    assert [row["id"] for row in finished("finish")["stale"]] == ["RF-002"]


def test_approval_covers_one_text_and_an_edit_is_kept_for_review(finished):
    with pytest.raises(Refusal, match="review is not finished"):
        finished("gate", decision="approve")
    approved = finished.approve()
    assert approved["research_approved_hash"] == hashlib.sha256(finished.path.read_bytes()).hexdigest()
    assert finished("start")["action"] == "exit_gate"
    edit(finished.path, "Amounts stay Decimal", "My own words")
    edited = finished.text
    with pytest.raises(Refusal, match="not approved"):
        finished("gate", decision="proceed")
    resumed = finished("start")
    assert resumed["action"] == "review"
    assert finished.text == edited == (finished.project / resumed["edited_copy"]).read_text("utf-8")
    assert header(finished.folder / "session.md")["research_approved_hash"] is None
    with pytest.raises(Refusal, match="code_finish first"):
        finished("gate", decision="approve", skip_review=True)
    finished("finish")
    assert "My own words" in finished.text
    assert finished.approve()["research_approved"]
    assert finished("gate", decision="redo")["action"] == finished("start")["action"] == "review"


def test_fixes_that_lower_the_score_are_reverted_and_rounds_are_limited(finished):
    def review(score):
        issue = {"severity": "critical", "description": "Rounding | is <b>missing"}
        scores = dict.fromkeys(SCORES, score)
        others = [{"reviewer": "self", "scores": SCORES}, {"reviewer": "codex", "failed": "timed out"}]
        return finished(
            "review", reviews=[{"reviewer": "independent", "scores": scores, "issues": [issue]}, *others]
        )

    with pytest.raises(Refusal, match="independent reviewer is missing"):
        finished("review", reviews=[{"reviewer": "self", "scores": SCORES}])
    first = review(4)
    assert (first["verdict"], first["left_out"]) == ("fail", {"codex": "timed out"})
    edit(finished.path, "Amounts stay Decimal", "Worse")
    finished("finish")
    assert "reverted" in review(3)
    assert "Amounts stay Decimal" in finished.text
    assert review(6)["verdict"] == "warn"
    with pytest.raises(Refusal, match="3 rounds"):
        review(7)
    with pytest.raises(Refusal, match="I1 is critical"):
        finished("review", judgments=[])
    finished("review", judgments=[{"id": "I1", "judgment": "fixed"}])
    state = header(finished.folder / "session.md")
    assert state["review_state"] == "completed"
    assert state["phase_review"]["research"]["resolved"] == 1
    assert (
        state["review_results"]["research"]["score"],
        state["review_results"]["research"]["iterations"],
    ) == (6, 3)
    assert r"Rounding \| is &lt;b>missing |  | fixed |" in (finished.folder / "research-review.md").read_text(
        "utf-8"
    )


def test_other_models_run_only_when_called_and_never_from_the_project(begin, shop, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    write(shop, {STATE: NESTED.replace("team_mode", "cross_model_enabled: true\nteam_mode")})
    write(shop, {"bin/gemini": f"#!/bin/sh\ntouch '{ran}'\n"})
    write(tmp_path, {"bin/codex": f"#!/bin/sh\ntouch '{ran}'; ls; grep -c 'RF-003'\n"})
    for program in (shop / "bin/gemini", tmp_path / "bin/codex"):
        program.chmod(0o755)
    monkeypatch.setenv("PATH", f"bin:{shop}/bin:{tmp_path}/bin:/usr/bin:/bin")
    research = begin(session=SESSION)
    planned = research.finish()["review"]
    assert planned["cross_model"] == ["codex"]
    assert [each["agent"]["model"] for each in planned["reviewers"]] == ["opus", "haiku"]
    assert not ran.exists()
    assert research("cross_review", programs=["codex", "gemini"])["reviews"] == [
        {"reviewer": "codex", "answer": "1\n"},
        {"reviewer": "gemini", "failed": "gemini is not installed"},
    ]
    write(tmp_path, {"bin/codex": "#!/bin/sh\nsleep 60\n"})
    monkeypatch.setattr(cross_review, "SECONDS", 0.2)
    assert "no answer within" in research("cross_review", programs=["codex"])["reviews"][0]["failed"]
    research("start", cross_model=False)
    assert research("finish")["review"]["cross_model"] == []


def test_a_nested_deep_work_state_is_worked_on_in_place(begin, shop):
    write(shop, {STATE: NESTED, ".claude/deep-work-sessions.json": json.dumps({"sessions": {SESSION: {}}})})
    (shop / STATE).chmod(0o600)
    research = begin()
    assert (research.id, research.started["work_dir"]) == (SESSION, WORK_DIR)
    assert research.started["workers"][0]["agent"]["model"] == "haiku"
    research.finish()
    research.approve()
    text, state = (shop / STATE).read_text("utf-8"), header(shop / STATE)
    assert "# a comment of the user's\nmodel_routing:\n  research: haiku\n" in text
    assert text.endswith("\n# Progress\n- started\n")
    assert (state["their_key"], state["current_phase"], state["research_approved"]) == (
        "007",
        "research",
        True,
    )
    assert set(state["phase_review"]) == {"brainstorm", "research"}
    assert {"research_started_at", "health_report", "fitness_baseline", "unresolved_required_issues"} <= set(
        state
    )
    assert os.stat(shop / STATE).st_mode & 0o777 == 0o600
    assert not (shop / ".research").exists()
    research("gate", decision="pause")
    assert header(shop / STATE)["current_phase"] == "research"
    research("gate", decision="proceed")
    assert header(shop / STATE)["current_phase"] == "plan"
    assert set(research.states().values()) == {"holds"}


def test_a_flat_deep_work_state_stays_flat(begin, shop):
    write(shop, {STATE: FLAT, ".claude/deep-work-current-session": SESSION + "\n"})
    research = begin()
    assert research.started["workers"][0]["agent"]["model"] == "opus"
    research.finish()
    research.approve()
    state = header(shop / STATE)
    assert not [key for key, value in state.items() if isinstance(value, dict | list) and value]
    assert set(json.loads(state["phase_review_json"])) == {"brainstorm", "research"}
    assert json.loads(state["cross_project_memory_json"])["cited_memory_ids"] == []
    assert research("start")["action"] == "exit_gate"


@pytest.mark.parametrize(
    ("marks", "action"),
    [
        ("research_complete: true", "review"),
        ("research_approved: true\nresearch_approved_hash: {hash}", "exit_gate"),
        ("research_approved: true\nresearch_approved_hash: {other}", "review"),
        ('research_approved: true\nresearch_approved_hash: ""', "research"),
    ],
)
def test_deep_work_s_own_markers_decide_where_it_resumes(begin, shop, marks, action):
    marks = marks.format(hash=hashlib.sha256(document().encode()).hexdigest(), other="f" * 64)
    write(
        shop,
        {STATE: NESTED.replace("research_complete: false", marks), f"{WORK_DIR}/research.md": document()},
    )
    research = begin(session=SESSION)
    assert research.started["action"] == action
    assert research.text == document()
    assert research("finish")["research_approved"] == (action == "exit_gate")


@pytest.mark.parametrize(
    ("old", "new", "arguments", "said"),
    [
        ("current_phase: research", "current_phase: plan", {}, 'current_phase is "plan"'),
        (WORK_DIR, "../elsewhere", {}, "outside the project"),
        (WORK_DIR, "link", {}, "outside the project"),
        (WORK_DIR, ".claude/commands", {}, "no folder for documents"),
        ("team_mode: solo", "worktree_path: ..", {}, "neither a folder of the project"),
        ("team_mode: solo", "skipped_phases: [research]", {}, "skipped_phases holds"),
        ("team_mode: solo", "team_mode: [", {}, "not valid YAML"),
        ("", "", {"scope": "everything"}, "architecture, patterns, data, api, infrastructure, dependencies"),
        ("", "", {"session": "s-ffffffff"}, f"Code sessions here: {SESSION}"),
        ("", "", {"session": None, "task": "x", "scope": "nope"}, "not one of"),
        ("", "", {"session": None, "task": " "}, "task is empty"),
        ("", "", {"session": None}, "Give a task"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(begin, shop, tmp_path, old, new, arguments, said):
    (shop / "link").symlink_to(tmp_path)
    write(shop, {STATE: NESTED.replace(old, new)})
    before = sorted(os.listdir(shop)), os.listdir(tmp_path)
    with pytest.raises(Refusal, match=said):
        begin(**{"session": SESSION} | arguments)
    assert (shop / STATE).read_text("utf-8") == NESTED.replace(old, new)
    assert (sorted(os.listdir(shop)), os.listdir(tmp_path)) == before


def test_the_source_is_the_session_s_worktree(begin, shop, tmp_path):
    sample.commit(shop)
    sample.git(shop, "worktree", "add", "-q", str(tmp_path / "tree"))
    (shop / "shop/cart.py").unlink()
    write(shop, {STATE: NESTED.replace("team_mode: solo", "worktree_path: /gone")})
    assert begin(session=SESSION, worktree_path=str(tmp_path / "tree")).finish()["research_complete"]


def test_a_failing_survey_is_recorded_and_stops_nothing(begin, monkeypatch):
    monkeypatch.setattr(initial_context, "survey", lambda root: (root / "absent").read_text())
    research = begin(task=TASK)
    assert header(research.folder / "session.md")["health_report"]["status"] == "error"
    assert research.finish()["research_complete"]


def test_an_empty_project_is_researched_from_zero(project, call):
    started = call("code_start", task="쿠폰 서비스를 만든다", team_mode="team")
    assert [worker["area"] for worker in started["workers"]] == ["tech-stack", "conventions", "data-model"]
    assert started["workers"][0]["agent"]["subagent_type"] == "pathfinder:research-zerobase-worker"
    assert started["announcement"].startswith("코드베이스")
    stack = "## 요약\nFlask.\n## 핵심 발견\n- [RF-new] Flask.\n## 리스크와 차단 요인\n- [ ] 없음\n"
    stack += "## 1. 기술 스택과 아키텍처\nFlask, Django"
    parts = {
        "research-tech-stack.md": stack,
        "research-conventions.md": "## 2. 컨벤션\n```python\n# app/main.py\ndef create_app(): pass\n```",
        "research-data-model.md": "## 3. 데이터 모델과 저장소\nCoupon.",
    }
    write(project / started["work_dir"], parts)
    with pytest.raises(Refusal, match="each with a URL"):
        call("code_finish", session=started["session"])
    write(project / started["work_dir"], {"research-tech-stack.md": stack + " https://example.org/flask"})
    assert call("code_finish", session=started["session"])["findings"] == ["RF-001"]


def test_earlier_research_is_offered_as_a_baseline(finished, begin, shop):
    write(shop, {".deep-work/old/research.md": "# Research: Add gift cards\n"})
    assert begin(task=TASK.upper()).id == finished.id
    second = begin(task="Sell gift cards")
    assert [each["task"] for each in second.started["earlier"]] == ["Add gift cards", TASK]
    assert second("start", baseline=".deep-work/old/research.md")["earlier"] == []
    assert ".deep-work/old/research.md" in (second.folder / "research-context.md").read_text("utf-8")
    with pytest.raises(Refusal, match="not an earlier research"):
        second("start", baseline="shop/settings.py")


def test_a_guess_of_zero_base_is_told_and_made_again_once_there_is_code(call, project):
    first = call("code_start", task="Add coupons")
    assert first["project_type"] == "zero-base"
    assert "No source was found" in first["warnings"][-1]
    write(project, {"cart.py": "def total():\n    return 0\n"})
    again = call("code_start", task="Add coupons")
    assert (again["session"], again["project_type"]) == (first["session"], "existing")
    assert "codebase-worker" in again["workers"][0]["agent"]["subagent_type"]


@pytest.mark.parametrize(
    ("redo", "by_hand", "update"),
    [
        ({"incremental": True}, True, None),
        ({"incremental": True}, True, {"Constraints": "- Coupons expire."}),
        ({"force_rerun": True}, False, None),
        ({"force_rerun": True, "team_mode": "team"}, True, None),
    ],
)
def test_what_no_worker_redid_stays_stale(finished, shop, redo, by_hand, update):
    edit(shop / "shop/settings.py", '"0.1"', '"0.2"')
    write(shop, {"shop/migrations/0001.sql": "create table coupon;\n"})
    finished("start", **redo)
    if by_hand:
        edit(finished.path, "Amounts stay Decimal", "Amounts stay exact")
    if update:
        write(finished.folder, {"research-update.md": sample.markdown(update)})
    assert [row["id"] for row in finished("finish")["stale"]] == ["RF-002"]
    assert "<!-- v2: researched again" not in finished.text
    assert set(finished("start", incremental=True)["redo"]) == {"RF-002", "data"}


def test_an_update_may_be_made_by_hand(finished, shop):
    edit(shop / "shop/settings.py", '"0.1"', '"0.2"')
    write(shop, {"shop/migrations/0001.sql": "create table coupon;\n"})
    finished("start", incremental=True)
    edit(finished.path, "The tax rate is a constant", "Tax is a fifth")
    edit(finished.path, "## 3. Data Layer\n", "## 3. Data Layer\n\nCoupons have a table.\n")
    assert finished("finish")["stale"] == []
    assert finished("start", incremental=True)["workers"] == []


def test_a_worker_may_restate_an_interface_under_its_heading_without_a_snippet(finished, shop):
    edit(shop / "shop/cart.py", "amount * TAX_RATE", "amount * 2")
    assert finished("start", incremental=True)["redo"] == ["RA-001", "patterns"]
    update = {
        "1. Architecture & Structure": "- [RA-001] `shop/cart.py:16` — `tax(amount)`",
        "2. Relevant Patterns": "Small functions.",
    }
    write(finished.folder, {"research-update.md": sample.markdown(update)})
    with pytest.raises(Refusal) as refusal:
        finished("verify", document="research-update.md")
    [gap, _] = refusal.value.problems
    assert '"2. Relevant Patterns" has no code snippet' in gap


def test_a_review_with_no_score_and_no_issue_asks_for_no_fixes(finished):
    result = finished("review", reviews=[{"reviewer": "independent", "failed": "It timed out."}])
    assert "no reviewer scored" in result["next"]
    assert finished("review", judgments=[])["review_state"] == "completed"
