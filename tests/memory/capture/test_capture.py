"""Capture: every call once, of the right kind, with no secret, whatever the transcript or the disk does."""

import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time

import pytest

from pathfinder.memory.capture import log, status
from pathfinder.memory.parsing.signature import signature
from pathfinder.memory.storage import paths
from tests.memory.transcripts import exchange, failed, ran, recorded, tree
from tests.rig.host import LAUNCHER

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def ids(project, kind="gotchas"):
    return [one["tool_use_id"] for one in recorded(project / "memory", kind)]


def test_failures_refusals_and_cancellations_are_told_apart(project, stop):
    api_error = {"type": "assistant", "uuid": "u1", "isApiErrorMessage": True}
    api_error["message"] = {"content": [{"type": "text", "text": "API Error: 529 Overloaded"}]}
    stop(
        failed("cat x", "cat: x: Permission denied"),
        ran("git push", f"{REFUSED} To tell you how to proceed, the user said:\nopen a PR", error=True),
        ran("rm x", "This command requires approval", error=True, toolDenialKind="user-rejected"),
        ran("sleep 9", REFUSED, error=True, toolDenialByPerson=True, toolCallEnded="stopped_during_run"),
        ran("ls", "<tool_use_error>Sibling tool call errored</tool_use_error>", error=True),
        ran("go test ./... | tail", "--- FAIL: TestA (0.0s)\nFAIL"),
        json.dumps(api_error).encode() + b"\n",
    )
    found = recorded(project / "memory", "gotchas")
    assert [(one["event"], one["kind"], one.get("by"), one.get("hidden")) for one in found] == [
        ("tool_error", "failure", None, None),
        ("tool_error", "refusal", "user", None),
        ("tool_error", "refusal", "rule", None),
        ("tool_error", "cancellation", None, None),
        ("tool_error", "cancellation", None, None),
        ("tool_error", "failure", None, True),
        ("turn_error", "failure", None, None),
    ]
    assert found[1]["reason"] == "open a PR"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat build.log | tail", "--- FAIL: TestA (0.0s)\nFAIL"),
        ("git log | head", "commit 1a2b3c4\nfatal: was the message of that commit"),
        ("go test ./... | tail", "Error: provoked on purpose\nok  \tapp\t0.1s"),
        ("pytest | tail", "test_error_handling PASSED\n3 passed"),
        ("./report", "Error: 0 found"),
        ("./report && git commit -m 'One; two'", "Error: 0 found"),
        ("./report | tail", "2 failed logins were seen\n0 failed, 3 passed"),
        ("ruff check --fix | tail", "Found 2 errors (2 fixed, 0 remaining)."),
        ("./tool --help | head", "Error: is printed for an unknown flag"),
    ],
)
def test_a_mention_of_errors_is_no_failure(project, stop, command, output):
    stop(ran(command, output))
    assert (len(ids(project, "learned")), ids(project)) == (1, [])


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cargo build 2>&1 | tail -1", 'error: could not compile `x` (bin "x") due to 1 previous error'),
        ("pytest | tail -1", "==== 1 passed, 1 error in 0.12s ===="),
        ("npx jest 2>&1 | tail -2", "Tests:       1 failed, 1 passed, 2 total\nTime: 1 s"),
        ("npx vitest run | tail -1", "      Tests  1 failed | 1 passed (2)"),
        ("mypy . | tail -1", "Found 2 errors in 1 file (checked 9 source files)"),
        ("(cd app && go run .) 2>&1 | tail -1", "exit status 1"),
        ("echo y | npm ci 2>&1 | tail -1", "npm error A complete log of this run can be found in: /a.log"),
        ("mise run lint\necho done", "[lint] ERROR task failed\ndone"),
    ],
)
def test_a_summary_shows_a_failure_and_no_cause(project, stop, command, output):
    stop(ran(command, output))
    (found,) = recorded(project / "memory", "gotchas")
    assert signature("Bash", found["error"], command) == ("", "")


def test_a_cause_is_the_same_behind_a_pipe(project, stop):
    output = "make: protoc: No such file or directory\nmake: *** [Makefile:2: all] Error 127"
    stop(failed("make", output), ran("make 2>&1 | tail", output))
    assert {one["error"] for one in recorded(project / "memory", "gotchas")} == {output.split("\n")[0]}


def test_a_readers_own_error_behind_a_pipe_is_a_failure(project, stop):
    stop(ran("git show nope | head", "fatal: bad object nope"))
    assert recorded(project / "memory", "gotchas")[0]["error"] == "fatal: bad object nope"


def test_a_long_output_keeps_its_head_tail_and_error_line(project, stop):
    filler = "compiling something\n" * 500
    stop(failed("make", f"first\n{filler}a.c:3:1: error: expected ';'\n{filler}last"))
    (found,) = recorded(project / "memory", "gotchas")
    assert re.fullmatch(r"Exit code 1\nfirst\n.*a\.c:3:1: error: expected ';'.*last", found["output"], re.S)
    assert len(found["output"]) < 1500


def test_no_file_contents_injected_text_or_own_calls_are_kept(project, stop):
    stop(
        exchange("Read", {"file_path": "a.py"}, "PRIVATE"),
        exchange("Write", {"file_path": "a.py", "content": "PRIVATE"}, "done"),
        ran("cat > a.py <<'EOF'\nPRIVATE\nEOF"),
        failed("false", "oops<system-reminder>PRIVATE</system-reminder>"),
        exchange("mcp__plugin_pathfinder_pathfinder__record", {"a": "PRIVATE"}, "PRIVATE", error=True),
    )
    assert (len(ids(project, "learned")), len(ids(project))) == (3, 1)
    assert b"PRIVATE" not in b"".join(tree(project).values())


def test_secrets_go_before_the_cut_and_reach_no_file(project, home, stop):
    token = "gh" + "p_" + "Zq7" * 12
    use, result = failed(f"curl -u bob:hunt{'er2'} x", "." * 575 + f" {token} " + "." * 2000).splitlines(True)
    stop(exchange("mcp__db__open", {"password": "plain" + "word"}, "refused", error=True), use)
    waiting = b"".join(tree(home / "cache" / "projects").values())
    stop(result)
    written = waiting + b"".join(tree(project).values())
    assert not re.search(rb"Zq7|hunter2|plainword", written)
    assert json.loads(recorded(project / "memory", "gotchas")[1]["input"])["command"].startswith(
        "curl -u bob:"
    )


def test_each_call_is_recorded_once_across_resume_fork_and_a_lost_cache(project, tmp_path, stop):
    first, second, third = (failed("a", "Error: a") for _ in range(3))
    stop(first)
    stop(second, event="PreCompact")
    stop(first, second, third, name="fork")
    shutil.rmtree(paths.state_folder(project))
    stop(event="SessionEnd")
    assert len(ids(project)) == len(set(ids(project))) == 3


def test_subagents_are_followed(project, tmp_path, stop):
    (tmp_path / "one" / "subagents").mkdir(parents=True)
    (tmp_path / "one" / "subagents" / "agent-1.jsonl").write_bytes(failed("a", "Error: a", agentId="1"))
    stop(ran("ls"))
    assert [one["agent"] for one in recorded(project / "memory", "gotchas")] == ["1"]


def test_the_next_conversation_catches_up_on_one_that_was_killed(project, tmp_path, stop):
    stop(name="killed", event="SessionStart")
    (tmp_path / "killed.jsonl").write_bytes(failed("a", "Error: a"))
    stop(name="next", event="SessionStart")
    assert len(ids(project)) == 1


def test_a_torn_line_waits_and_a_truncated_transcript_is_read_again(project, tmp_path, stop):
    lines = failed("a", "Error: a")
    stop(lines[:-30])
    assert not (project / "memory").exists()
    stop(lines[-30:])
    (tmp_path / "one.jsonl").write_bytes(b"")
    stop(failed("b", "Error: " + "b" * 999))
    assert [one["tool"] for one in recorded(project / "memory", "gotchas")] == ["Bash", "Bash"]


def test_odd_bytes_are_read_and_bad_lines_are_counted(project, tmp_path, cli):
    lines = [
        b"\xef\xbb\xbf" + failed("a", "Error: bom").replace(b"\n", b"\r\n"),
        failed("b", "Error: BYTES").replace(b"BYTES", b"\xff\xfe"),
        failed("c", "Error: \ud800 \u2028"),
        b'{"type": "from-the-future", "tool_use": 1}\n',
        b"not json\n",
        failed("d", "x" * 50_000_000 + "\nError: at the very end"),
        b'{"type": "user", "mess',
    ]
    (tmp_path / "odd.jsonl").write_bytes(b"".join(lines))
    result = cli("backfill", "--from", tmp_path / "odd.jsonl", "--json")
    assert (result.json["observations"], result.json["skipped_lines"]) == (4, 2)
    assert "cut short" in result.err
    assert recorded(project / "memory", "gotchas")[-1]["error"] == "Error: at the very end"


def test_nothing_is_created_until_there_is_something_and_that_is_announced_once(project, git, stop):
    assert stop() is None
    assert stop(b'{"type": "user", "message": {"content": "hello"}}\n') is None
    assert tree(project) == {}
    assert '{"memory": false}' in stop(ran("ls"))["systemMessage"]
    assert stop(failed("a", "Error: a")) is None
    assert git("status", "--porcelain") == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_project_can_turn_memory_off(project, stop, cli, encoding):
    (project / ".pathfinder").mkdir()
    (project / ".pathfinder" / "settings.json").write_bytes('{\r\n\t"memory": false\r\n}'.encode(encoding))
    stop(ran("ls"))
    assert not (project / "memory").exists()
    assert "turned off" in cli("backfill").err


def test_a_memory_folder_of_source_code_is_left_alone(project, stop):
    (project / "memory").mkdir()
    (project / "memory" / "pool.c").write_text("int x;")
    assert ".pathfinder/memory/" in stop(ran("ls"))["systemMessage"]
    assert os.listdir(project / "memory") == ["pool.c"]
    assert len(recorded(project / ".pathfinder" / "memory", "learned")) == 1


def test_a_link_leads_no_write_outside(project, tmp_path, stop):
    (tmp_path / "outside").mkdir()
    (project / "memory").mkdir()
    (project / "memory" / "gotchas").symlink_to(tmp_path / "outside")
    stop(failed("a", "Error: a"))
    assert os.listdir(tmp_path / "outside") == []
    assert "leads outside" in status.capture_status(project)["last_drop"]


def test_a_worktree_records_in_the_main_checkout(project, tmp_path, git, stop, monkeypatch):
    git("worktree", "add", "-q", tmp_path / "tree")
    monkeypatch.chdir(tmp_path / "tree")
    stop(failed("a", "Error: a"))
    assert len(ids(project)) == 1
    assert not (tmp_path / "tree" / "memory").exists()


def test_logs_rotate_whole_and_are_still_known(project, stop, monkeypatch):
    monkeypatch.setattr(log, "ROTATE_AT", 100)
    lines = [failed("a", "Error: a") for _ in range(3)]
    for line in lines:
        stop(line)
    stop(*lines, name="fork")
    assert len(list(project.glob("memory/gotchas/archive/observations-*.jsonl"))) == 2
    assert ids(project) == sorted(set(ids(project)))
    assert len(ids(project)) == 3


def test_a_full_disk_drops_nothing_for_good(project, tmp_path, stop):
    stop(failed("a", "Error: a"))
    before = tree(project)
    (tmp_path / "one.jsonl").write_bytes(b"".join(failed("b", "Error: " + "b " * 400) for _ in range(9)))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
    try:
        stop()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert tree(project) == before
    assert status.capture_status(project)["drops"] == 1
    stop()
    assert (len(ids(project)), status.capture_status(project)["drops"]) == (10, 0)


def test_the_half_line_of_a_killed_writer_is_taken_back(project, stop):
    stop(failed("a", "Error: a"))
    path = project / "memory" / "gotchas" / "observations.jsonl"
    marker = {"path": str(path), "size": path.stat().st_size}
    with open(os.path.join(paths.state_folder(project), "appending.json"), "w") as file:
        json.dump(marker, file)
    path.write_bytes(path.read_bytes() + b'{"timestamp":"20')
    stop(failed("b", "Error: b"))
    assert len(ids(project)) == 2


def test_eight_writers_killed_at_random_lose_and_tear_nothing(project, tmp_path, stop):
    shared = [failed("shared", "Error: shared") for _ in range(20)]
    chance, total = random.Random(3), len(shared)
    for _ in range(3):
        writers = []
        for number in range(8):
            path = tmp_path / f"w{number}.jsonl"
            with path.open("ab") as file:
                file.writelines([*shared, *(failed("own", "Error: " + "x " * 300) for _ in range(40))])
            total += 40
            writer = subprocess.Popen(
                [LAUNCHER, "hook", "capture"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
            )
            writer.stdin.write(json.dumps({"hook_event_name": "Stop", "transcript_path": str(path)}).encode())
            writer.stdin.close()
            writers.append(writer)
        # The killing starts once one of them has written, so that it lands among the writes on any machine.
        known = log.count(project)
        while log.count(project) == known and any(writer.poll() is None for writer in writers):
            time.sleep(0.002)
        for writer in chance.sample(writers, 8):
            time.sleep(chance.random() / 100)
            writer.send_signal(signal.SIGKILL)
            writer.wait()
    for number in range(8):
        stop(name=f"w{number}")
    assert len(ids(project)) == len(set(ids(project))) == total


def test_the_reminder_is_shown_once_and_cleared_by_distilling(project, stop, cli):
    stop(ran("ls"))
    assert "200 observations" in stop(*(ran("ls") for _ in range(199)))["systemMessage"]
    assert stop(ran("ls")) is None
    assert (project / "memory" / ".mnemo-status.md").exists()
    assert status.capture_status(project)["due"]
    cli("distill", "--apply")
    assert not (project / "memory" / ".mnemo-status.md").exists()
    assert not status.capture_status(project)["due"]


def test_the_reminder_also_comes_after_two_weeks(stop, monkeypatch):
    stop(ran("ls"))
    later = time.time() + 15 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert "15 days" in stop(ran("ls"))["systemMessage"]


def test_backfill_finds_only_this_projects_transcripts(project, home, cli):
    name = re.sub(r"[^A-Za-z0-9]", "-", str(project))
    for folder, cwd in ((name, project), (f"{name}-other", f"{project}-other")):
        (home / ".claude" / "projects" / folder).mkdir(parents=True)
        (home / ".claude" / "projects" / folder / "s.jsonl").write_bytes(
            failed("a", "Error: a", cwd=str(cwd))
        )
    first, again = cli("backfill", "--json"), cli("backfill", "--json")
    assert (first.json["transcripts"], first.json["observations"], again.json["observations"]) == (1, 1, 0)
    assert "1 of 1" in first.err
    assert cli("backfill", "--from", "nowhere").code == 1
