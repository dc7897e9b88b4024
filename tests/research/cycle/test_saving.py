"""Every research writer, killed at every step of its save; and disks that refuse."""

import itertools
import os
import resource
import shutil
import signal
import subprocess

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.research import check, status
from pathfinder.sessions import catalog
from pathfinder.tools.table import Call, invoke
from tests.rig.faults import in_child, kill_at
from tests.rig.host import LAUNCHER
from tests.rig.researcher import finding

NOTE = "Heron takes one lock for each table."


@pytest.fixture
def web_session(begin, project):
    (project / "note.txt").write_text(NOTE)
    web_session = begin(sources=["note.txt"], iterations=2)
    web_session.explore(finding("note.txt", NOTE))
    return web_session


def state(project):
    found = []
    for name in catalog.ids(project):
        session = catalog.find(project, name)
        about = status.session_status(session)
        assert check.check_session(session)["problems"] == []
        summary = (session.folder / "summary.md").read_text()
        found.append((about["question"], about["status"], about["iteration"], about["claims"], summary))
    return sorted(found, key=str)


def recording(web_session):
    step = web_session.next()["step"]
    findings = [
        finding("note.txt", NOTE, "REBUTS", claim="claim_1"),
        finding("note.txt", NOTE, statement="Two."),
    ]
    return lambda root: invoke(
        "record", Call(root), {"session": web_session.id, "step": step, "findings": findings}
    )


def answering(web_session):
    step = web_session.finish(until="report")["step"]
    return lambda root: invoke(
        "record", Call(root), {"session": web_session.id, "step": step, "report": "So [claim_1]."}
    )


def steering(web_session):
    return lambda root: invoke("research_steer", Call(root), {"strike": ["note.txt"], "add": ["More?"]})


def starting(web_session):
    return lambda root: invoke("start", Call(root), {"question": "Another?", "new": True})


def deleting(web_session):
    return lambda root: catalog.delete(catalog.find(root, web_session.id))


@pytest.mark.parametrize("writer", [recording, answering, steering, starting, deleting])
def test_a_killed_writer_leaves_the_old_or_the_new(web_session, project, tmp_path, writer):
    write = writer(web_session)
    copies = (shutil.copytree(project, tmp_path / f"copy{n}", symlinks=True) for n in itertools.count())
    old, finished = state(project), next(copies)
    write(finished)
    new = state(finished)
    assert old != new
    for step, copy in enumerate(copies):
        killed = kill_at(step, lambda copy=copy: write(copy))
        assert state(copy) in (old, new)
        if not killed:
            break
    assert step > 2


def test_a_disk_that_takes_no_more_loses_nothing_and_the_step_can_be_sent_again(web_session, project):
    write, before = recording(web_session), web_session.contents()

    def cramped():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
        with pytest.raises(OSError, match="too large"):
            write(project)

    assert os.waitpid(in_child(cramped), 0)[1] == 0
    assert web_session.contents() == before
    assert write(project)["saved"]


def test_a_read_only_project_can_be_read_and_refuses_a_change(web_session, project, cli):
    expected = web_session.status()
    assert cli("list").code == cli("steer", "--extend", "1").code == 0
    subprocess.run(["chmod", "-R", "a-w", project], check=True)

    def as_an_ordinary_user():
        if os.geteuid() == 0:
            import ctypes

            # root ignores permissions, until it gives up its capabilities
            assert (
                ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0
            )
        assert web_session.status()["claims"] == expected["claims"]
        assert cli("list").code == 0
        refused = cli("steer", "--add", "More?")
        assert refused.code == 1
        assert "Check its permissions" in refused.err

    try:
        assert os.waitpid(in_child(as_an_ordinary_user), 0)[1] == 0
    finally:
        subprocess.run(["chmod", "-R", "u+w", project], check=True)


def test_processes_that_record_at_once_each_save_once(begin, project):
    (project / "note.txt").write_text(NOTE)
    web_session = begin(sources=["note.txt"], parallel=4)
    steps = [web_session.hole(worker=name) for name in "abc"]

    def send(step):
        return lambda: web_session.record(
            step, findings=[finding("note.txt", NOTE, statement=step["hole"]["question"])]
        )

    for child in [in_child(send(step)) for step in steps * 2]:
        assert os.waitpid(child, 0)[1] == 0
    assert (web_session.status()["iteration"], len(web_session.status()["claims"])) == (3, 3)


def test_korean_works_under_the_c_locale(project):
    (project / "내 문서.txt").write_text(
        "헤론은 표마다 잠금을 하나씩 잡고, 거래가 끝날 때까지 놓지 않습니다.", encoding="utf-8"
    )
    env = {name: os.environ[name] for name in ("PATH", "HOME", "PATHFINDER_CACHE", "PATHFINDER_CLAUDE")}
    command = [LAUNCHER, "run", "헤론의 잠금은?", "--no-model", "--sources", "내 문서.txt"]
    done = subprocess.run(
        command, env=env | {"LANG": "C", "LC_ALL": "C"}, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0
    assert "헤론의_잠금은" in done.stdout
    assert "\x1b" not in done.stdout
    assert "표마다 잠금을" in (project / ".research" / "current" / "report.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "sent", [b"", b"[1]", b'{"session": ', b"\xff\xfe\xfd", b"[" * 100_000, b" " * 5_000_000], ids=len
)
def test_malformed_tool_input_is_refused(web_session, cli, sent):
    result = cli("call", "record", stdin=sent)
    assert result.code == 1
    assert result.json["errors"]


def test_oversized_fields_are_refused_by_name(web_session):
    with pytest.raises(Refusal, match=r"findings\[0\].statement: too long"):
        web_session.explore(finding("note.txt", NOTE, statement="x" * 100_000))
