"""What the model is offered and told: nothing twice, the best first, and files that read well."""

import itertools
import re
import shutil

import pytest

from pathfinder.core import bundle
from pathfinder.memory.distillation import apply, scan
from pathfinder.memory.distillation.decisions import Decisions
from pathfinder.memory.lessons import lesson_store, recall_index
from tests.memory.samples import WORDS, lessons, older, twice
from tests.memory.transcripts import exchange, failed, ran, tree
from tests.rig.faults import kill_at

FLAGS = [{"min_cluster": least, **since} for least in (1, 2, 3, 4) for since in ({}, {"since": "2026-04-03"})]


def lost(stop, folders):
    """A `cd` into each folder fails, each on a day and in a conversation of its own."""
    for day, name in enumerate(folders, 1):
        when = f"2026-04-{day:02}T00:00:00Z"
        stop(failed(f"cd {name}", f"bash: cd: {name}: No such file or directory", session=when, when=when))


def offered(call, **flags):
    return {one.get("subject", ""): one for one in call("memory_scan", all=True, **flags)["candidates"]}


def decide(call, how, cluster, **flags):
    name = cluster["id"]
    decision = {**WORDS, "title": name, "fix": name, "clusters": [name]}
    decision = decision if how == "lessons" else {"cluster": name, "reason": "x"}
    return call("memory_write", **{how: [decision]}, **flags)


@pytest.mark.parametrize("how", ["lessons", "reject"])
@pytest.mark.parametrize("least", [1, 2, 4])
def test_what_was_handled_stays_handled_under_any_flags(project, stop, call, cli, how, least):
    lost(stop, "cdaabb")
    for cluster in offered(call, min_cluster=least).values():
        decide(call, how, cluster, min_cluster=least)
    assert [offered(call, **flags) for flags in FLAGS] == [{}] * len(FLAGS)
    assert cli("distill", "--rebuild", "--json").json["written"] == []
    assert lesson_store.lesson_problems(project) == []


@pytest.mark.parametrize("how", ["lessons", "reject"])
def test_a_subject_that_had_its_own_cluster_is_not_decided_with_it(stop, call, how):
    lost(stop, "aacd")
    decide(call, how, offered(call)[""])
    assert list(offered(call)) == list(offered(call, min_cluster=1)) == ["a"]


def test_wording_one_subject_leaves_the_draft_of_its_pool(project, stop, call, cli):
    lost(stop, "aacd")
    cli("distill", "--apply", "--min-cluster", "4")
    assert cli("distill", "--apply", "--json").json["written"] == []
    decide(call, "lessons", offered(call)["a"])
    assert [one.status for one in lessons(project).values()] == ["draft", "active"]


def test_lessons_that_match_the_same_error_are_pointed_out(stop, call):
    lost(stop, "aacd")
    for name, cluster in offered(call).items():
        lesson = {**WORDS, "title": cluster["id"], "clusters": [cluster["id"]], "any_subject": not name}
        call("memory_write", lessons=[lesson])
    general, special = call("memory_scan")["lessons"]
    assert (general.get("overlaps"), special["overlaps"]) == (None, [general["id"]])


def work(stop, day, *commands):
    for session in "ab":
        when = f"2026-04-{day:02}T00:00:00Z"
        stop(*(ran(command, session=f"{session}{day}", when=when) for command in commands))


@pytest.mark.parametrize("how", ["lessons", "reject"])
def test_one_sequence_is_one_cluster_under_any_flags(stop, call, how):
    work(stop, 1, "mise run fmt", "mise run lint", "mise run test")
    work(stop, 3, "mise run test", "mise run lint")
    work(stop, 4, "mise run lint", "mise run test:ci")
    work(stop, 5, "buf generate", "mise run test")
    habit, other = call("memory_scan", all=True)["candidates"]
    assert (habit["count"], len(habit["variants"])) == (6, 2)
    assert other["template"] == "buf generate → mise run test"
    decide(call, how, habit)
    assert {one["id"] for flags in FLAGS for one in offered(call, **flags).values()} == {other["id"]}
    for day in range(10, 16):
        work(stop, day, "mise run test", "mise run lint")
    assert [one["id"] for one in call("memory_scan", all=True)["candidates"]] == [other["id"]]


def test_corrected_commands_come_before_slips_and_compile_errors(stop, call):
    for session in "abc":
        stop(
            exchange("Edit", {"file_path": f"{session}.go"}, "No match", error=True, session=session),
            failed("go build", f"{session}{session}.go:1:1: undefined: a", session=session),
        )
    twice(stop, "Error: the cache is stale")
    stop(failed("pytest", "Error: no venv", session="d"), ran("uv run pytest", session="d"))
    stop(failed("pytest", "Error: no venv", session="e"))
    twice(stop, "unknown flag: --stat", "gh pr diff --stat")
    answer = call("memory_handoff", title="T", state="S", context="C", next_steps=["N"])
    everything = call("memory_scan", all=True)["candidates"]
    assert (answer["candidates"], answer["routine_left_out"]) == (everything[:3], {"error": 2})
    assert [one["template"][:9] for one in everything] == [
        "Error: no",
        "gh pr dif",
        "Error: th",
        "Edit: No ",
        "undefined",
    ]
    assert "pages" not in answer
    assert answer["rebuild"].startswith("The rebuild changed nothing")


def test_a_write_says_what_recalls_each_lesson_and_says_everything_once(stop, call, cli):
    twice(stop, "Error: one thing")
    twice(stop, "Error: some noise")
    work(stop, 1, "make a", "make b")
    error, noise, sequence = (one["id"] for one in call("memory_scan")["candidates"])
    answer = call(
        "memory_write",
        lessons=[{**WORDS, "clusters": [name], "promotion": "habit"} for name in (error, sequence)],
        reject=[{"cluster": noise, "reason": "x"}],
    )
    matched, silent = answer["recall"]
    assert (matched["errors"], "note" in matched) == ([{"template": "Error: one thing"}], False)
    assert "No failure or command recalls" in silent["note"]
    assert (answer["rejected"], str(answer).count("guardrail")) == (1, 2)
    assert "2 lessons backed up" in call("memory_write", rebuild=True)["report"]
    assert "To merge: " in cli("distill").out
    assert "Before, After: " in cli("lessons").out


def test_the_reader_proposes_every_field_of_a_lesson():
    with open(f"{bundle.root()}/agents/memory-reader.md", encoding="utf-8") as file:
        keys = set(re.findall(r'"(\w+)":', file.read()))
    assert keys >= {*WORDS, "clusters", "type", "triggers", "promotion"}


def test_the_files_hold_no_noise(project, teach):
    command = f"go vet ./{'x' * 300} 2>&1; staticcheck ./{'y ' * 200}<<'EOF'"
    path = project / teach(command, "zsh: command not found: staticcheck", title="Use the lint task for it")
    (line,) = [line for line in path.read_text(encoding="utf-8").splitlines() if line.startswith("- ")]
    assert re.search(r"`go vet .*2>&1; staticcheck .*` → ", line)
    assert lessons(project)[path.stem].list_field("commands") == ["staticcheck"]
    rows = [row for row in (project / "MEMORY.md").read_text().splitlines() if ".md)" in row]
    assert rows == [f"| gh, diff, flags | [Use the lint task for it](memory/gotchas/{path.name}) |"]


def test_only_the_projects_own_files_are_named(project, stop, call):
    for session, path in zip("ab", (f"{project}/a.go", "/Users/someone/b.go"), strict=True):
        stop(exchange("Read", {"file_path": path}, "File does not exist.", error=True, session=session))
    decide(call, "lessons", offered(call)[""])
    assert [one.list_field("files") for one in lessons(project).values()] == [["a.go"]]


def test_a_lesson_saved_with_a_capital_suffix_is_read_and_keeps_it(project, cli):
    path = older(project, "004-first")
    path.rename(path.with_suffix(".MD"))
    assert [card["title"] for card in recall_index.active_lessons(str(project))] == ["인코딩"]
    cli("distill", "--rebuild")
    assert recall_index.lesson_file_names(str(path.parent)) == ["001-first.MD"]
    assert "(001-first.MD)" in (path.parent / "index.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("rebuilding", [False, True])
def test_a_save_killed_at_any_step_is_whole_or_absent(project, stop, tmp_path, monkeypatch, rebuilding):
    monkeypatch.setattr("pathfinder.core.clock.now", lambda: "2026-05-01T00:00:00Z")
    older(project, "004-first")
    twice(stop, "Error: one thing")

    def save(root):
        apply.apply_decisions(
            scan.scan(root, scan.Selection()), Decisions(), rebuilding=rebuilding, drafts=True
        )

    def state(root):
        scan.scan(root, scan.Selection())  # any reader finishes or drops a save that was cut short
        return {path: data for path, data in tree(root).items() if path.endswith((".md", ".jsonl"))}

    whole = shutil.copytree(project, tmp_path / "whole")
    save(whole)
    before, after = state(project), state(whole)
    met = []
    for step in itertools.count():
        root = shutil.copytree(project, tmp_path / str(step))
        if not kill_at(step, lambda root=root: save(root)):
            break
        met.append([before, after].index(state(root)))
        if met[-1] == 0:
            save(root)
        assert state(root) == after
    assert set(met) == {0, 1}


def test_a_killed_rebuild_hides_no_lesson_and_check_finishes_it(project, tmp_path, cli):
    for number in (4, 5):
        older(project, f"00{number}-lesson-{number}", trap=f"Trap {number}")

    def rebuild(root):
        apply.apply_decisions(scan.scan(root, scan.Selection()), Decisions(), rebuilding=True, drafts=False)

    for step in itertools.count():
        root = shutil.copytree(project, tmp_path / str(step))
        if not kill_at(step, lambda root=root: rebuild(root)):
            break
        names = recall_index.lesson_file_names(str(root / "memory" / "gotchas"))
        assert {name[-4] for name in names} == set("45")
        assert lesson_store.lesson_problems(root) == []
        assert len(lesson_store.lesson_files(root)) == 2


def test_routine_clusters_are_counted_and_shown_on_request(stop, cli):
    twice(stop, "a.go:1:1: undefined: a", "go build")
    work(stop, 1, "git add .", "git commit")
    folded, everything = cli("distill").out, cli("distill", "--all").out
    assert "Left out as routine: 2 clusters" in folded
    assert ("git add" in folded, "git add" in everything) == (False, True)
    assert [one["routine"] for one in cli("distill", "--json").json["clusters"]] == [True, True]


@pytest.mark.parametrize(
    ("command", "output", "is_routine"),
    [
        ("make lint", "a.go:1:2: Error return value is not checked (errcheck)", False),
        ("make lint", "a.go:1:2: string `a` has 3 occurrences, make it a constant (goconst)", True),
        ("deploy", "Error: no region 'eu'. Available regions: us, asia", True),
        ("deploy", "Error: the upload was refused", False),
        ("gh pr checks 7", "build\tfail\t12s", True),
        ("go test ./...", "panic: runtime error: index out of range [2] with length 1", True),
    ],
)
def test_what_explains_itself_or_is_work_in_progress_is_routine(stop, call, command, output, is_routine):
    stop(*(failed(command, output, session=session) for session in "abc"))
    assert len(call("memory_scan", all=True)["candidates"]) == 1
    assert (call("memory_scan")["candidates"] == []) == is_routine


def test_a_cluster_in_detail_shows_the_like_command_that_worked_next(stop, call):
    for session in "ab":
        stop(
            failed("gh api repos/o/r/replies", "gh: Not Found (HTTP 404)", session=session),
            ran("git status", session=session),
            ran("gh api repos/o/r/pulls/1/replies", session=session),
        )
    (candidate,) = call("memory_scan")["candidates"]
    assert call("memory_scan", cluster=candidate["id"])["worked_next"] == ["gh api repos/o/r/pulls/1/replies"]
