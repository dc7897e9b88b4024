import errno
import json
import os
import subprocess
import sys
import time
from itertools import count

import pytest

from pathfinder.compat.api import migrate
from pathfinder.research import lifecycle
from pathfinder.research.ledger import load
from pathfinder.sessions import catalog
from tests.compat.samples import EVIDENCE, ID, PROMPT_ONLY, STATE_FILES, contents, put
from tests.rig.host import ROOT
from tests.rig.ledgers import large_session

OTHER = "research_20260106_120000"
LAYOUTS = {
    "folder": (f".research/sessions/{ID}", PROMPT_ONLY),
    "state-folder": (f".research/sessions/{ID}", STATE_FILES),
    "loose": (".research", PROMPT_ONLY),
    "loose-state": (".research", STATE_FILES),
    "current": (".research/current", PROMPT_ONLY),
}
MIGRATE = """
import sys
from pathlib import Path
from pathfinder.compat.api import migrate
"""


def python(project, code):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "scripts")}
    command = [sys.executable, "-c", MIGRATE + code]
    return subprocess.Popen(command, cwd=project, env=environment, stdout=subprocess.PIPE, text=True)


def only_session(project, written):
    (name,) = catalog.ids(project)
    session = catalog.Session(project, name)
    assert len(load.read_ledger(session).claims) == 2
    assert contents(session.folder / "original") == written
    assert os.listdir(catalog.sessions_folder(project)) == [name]
    return session


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_is_imported_once(project, layout):
    place, old = LAYOUTS[layout]
    written = put(project / place, old)
    put(project / ".research", {"session_manager.py": "pass"})
    assert "claims: 2" in migrate(project)[0]
    session = only_session(project, written)
    assert session.id == ID or session.id.endswith("_do_tides_affect")
    assert catalog.find(project, None) == session
    assert set(os.listdir(project / ".research")) - {"current"} == {
        ".gitignore",
        "sessions",
        "session_manager.py",
    }
    before = contents(project)
    assert migrate(project) == []
    assert contents(project) == before


@pytest.mark.parametrize("layout", ["folder", "loose", "current"])
def test_a_kill_at_any_rename_is_recovered_from(tmp_path, layout):
    place, old = LAYOUTS[layout]
    for fatal in count():
        project = tmp_path / str(fatal)
        written = put(project / place, old)
        if not (child := os.fork()):
            _die_at_rename(project, fatal)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        migrate(project)
        assert only_session(project, written).id == ID
        if code != 9:
            break
    assert code == 0
    assert fatal > 8


def _die_at_rename(project, fatal):
    renames = count()
    try:
        sys.addaudithook(lambda event, _: event == "os.rename" and next(renames) == fatal and os._exit(9))
        migrate(project)
        os._exit(0)
    finally:
        os._exit(1)


def test_processes_that_start_together_import_once(project):
    written = put(project / ".research", STATE_FILES)
    code = "sys.stdout.write(str(migrate(Path.cwd())))"
    told = [process.communicate()[0] for process in [python(project, code) for _ in range(3)]]
    assert sum("Imported" in lines for lines in told) == 1
    only_session(project, written)


def test_a_full_disk_changes_nothing_and_the_next_try_works(project, monkeypatch):
    written = put(catalog.sessions_folder(project) / ID, PROMPT_ONLY)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "Free some disk space" in migrate(project)[0]
    assert contents(catalog.sessions_folder(project)) == {
        f"{ID}/{name}": data for name, data in written.items()
    }
    migrate(project)
    only_session(project, written)


def test_a_read_only_session_does_not_block_the_next(project, monkeypatch):
    locked = catalog.sessions_folder(project) / ID
    written = put(locked, PROMPT_ONLY)
    put(catalog.sessions_folder(project) / OTHER, STATE_FILES)
    locked.chmod(0o555)
    if os.geteuid() == 0:  # permissions don't bind root
        access = os.access
        monkeypatch.setattr(os, "access", lambda path, mode: path != locked and access(path, mode))
    lines = migrate(project)
    locked.chmod(0o755)
    assert "was not imported" in lines[0]
    assert "read-only" in lines[0]
    assert contents(locked) == written
    assert len(load.read_ledger(catalog.Session(project, OTHER)).claims) == 2


def test_the_old_index_gives_status_times_and_the_current_session(project, cli, monkeypatch):
    home = catalog.sessions_folder(project)
    put(home / ID, PROMPT_ONLY)
    put(home / OTHER, {})
    entries = {
        ID: {
            "status": "completed",
            "created_at": "2026-01-05T09:30:00.123",
            "last_accessed": "2026-01-07 18:00",
        },
        "second": {"question": "Never run?", "iteration": 3, "directory": f".research/sessions/{OTHER}/"},
        "research_20250101_000000": {"question": "Gone?"},
    }
    index = put(
        home, {"index.json": json.dumps({"version": "1.0", "sessions": entries, "current_session": ID})}
    )
    (project / ".research/current").symlink_to("sessions/research_gone")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "KST-9")
        time.tzset()
        result = cli("list", "--json")
    time.tzset()
    rows = {row["id"]: row for row in result.json["sessions"]}
    assert (rows[ID]["status"], catalog.current(project)) == ("completed", ID)
    assert (rows[ID]["created_at"], rows[ID]["updated_at"]) == (
        "2026-01-05T00:30:00Z",
        "2026-01-07T09:00:00Z",
    )
    assert (rows[OTHER]["question"], rows[OTHER]["iteration"]) == ("Never run?", 3)
    assert "research_20250101_000000" in result.err
    assert (home / "index.original.json").read_bytes() == index["index.json"]
    assert migrate(project) == []


def test_loose_files_never_take_an_existing_sessions_name(project):
    for place in (f".research/sessions/{ID}", ".research", ".research/current"):
        put(project / place, PROMPT_ONLY)
    put(project / ".research", STATE_FILES)
    migrate(project)
    assert catalog.ids(project)[:3] == [ID, f"{ID}_2", f"{ID}_3"]
    assert len(catalog.ids(project)) == 4
    assert catalog.current(project) == f"{ID}_3"


@pytest.mark.parametrize("lost", [["session.md"], ["session.md", "holes.json"]])
def test_a_new_session_that_lost_files_is_not_an_old_one(project, lost):
    session = large_session(project, 1, 1)
    for name in lost:
        (session.folder / name).unlink()
    before = contents(project)
    assert migrate(project) == []
    assert contents(project) == before


def test_other_tools_files_are_left_alone(project):
    written = put(
        project / ".research", {"state.json": '{"step": 1}', "summary.md": "Mine", "current/a.md": "Mine"}
    )
    assert migrate(project) == []
    assert contents(project / ".research") == written


def test_links_lead_neither_reads_nor_writes_out_of_the_project(project, tmp_path):
    outside = tmp_path / "outside"
    written = put(outside, {"private.md": "# Claim 3: private words", "session.md": ""})
    home = catalog.sessions_folder(project)
    put(home / ID, PROMPT_ONLY)
    (home / ID / "claims/claim_3.md").symlink_to(outside / "private.md")
    (home / OTHER).symlink_to(outside)
    (home / ".importing-folder-research_x").symlink_to(outside)
    lines = "\n".join(migrate(project))
    assert "claim_3.md: not imported (it is a link" in lines
    assert "was not made by Pathfinder" in lines
    assert list(load.read_ledger(catalog.Session(project, ID)).claims) == ["claim_1", "claim_2"]
    assert contents(outside) == written


def test_with_nothing_to_import_nothing_more_is_loaded(project, cli):
    lifecycle.begin(project, "Anything?", lifecycle.SessionOptions(), 5)
    cli("list")
    code = "print(migrate(Path.cwd()), [name for name in sys.modules if name.startswith('pathfinder.s')])"
    assert python(project, code).communicate()[0] == "[] []\n"


def test_an_imported_session_reports_verifies_and_resumes(project, cli, call, site):
    address = site.article("/cold", "Below five degrees the yeast all but stops.", "Nothing else is said.")
    evidence = EVIDENCE.replace("https://bread.example/cold", address)
    put(
        catalog.sessions_folder(project) / ID,
        PROMPT_ONLY | {"evidence/ev_4.md": evidence, "evidence/ev_5.md": None},
    )
    status = cli("status", "--json").json
    assert (status["session"], status["pending"], len(status["claims"])) == (ID, 2, 2)
    assert "Rye bread keeps" in (project / cli("report", "--json").json["path"]).read_text(encoding="utf-8")

    assert cli("refresh").code == 0
    first = cli("status", "--json").json["claims"][0]
    assert (first["id"], first["standing"], first["strength"]) == ("claim_1", "supported", 0.3)

    call("start", question="", resume=ID)
    call(
        "record",
        session=ID,
        step=call("next", session=ID)["step"],
        holes=[{"type": "coverage", "question": "Who?"}],
    )
    step = call("next", session=ID)
    assert step["hole"]["id"] == "hole_8"
    finding = {
        "verdict": "NEW",
        "statement": "Little is said.",
        "source": address,
        "quote": "Nothing else is said.",
    }
    finding |= {"source_type": "blog", "authority": 0.5, "summary": "Short."}
    call("record", session=ID, step=step["step"], findings=[finding])
    ledger = load.read_ledger(catalog.Session(project, ID))
    assert list(ledger.claims) == ["claim_1", "claim_2", "claim_3"]
    assert ledger.agenda.iteration == 2


def test_a_hole_whose_claim_is_missing_can_still_be_explored(project, call):
    lost = {"claims/claim_1.md": None, "summary.md": None}
    put(catalog.sessions_folder(project) / ID, PROMPT_ONLY | lost)
    call("start", question="", resume=ID)
    call("record", session=ID, step=call("next", session=ID)["step"], holes=[])
    step = call("next", session=ID)
    assert step["hole"]["id"] == "hole_8"
    call("record", session=ID, step=step["step"], findings=[])
    assert load.read_ledger(catalog.Session(project, ID)).agenda.iteration == 2
