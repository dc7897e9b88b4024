import json

import pytest

from pathfinder.core import settings
from pathfinder.core.errors import Refusal


def write(folder, values):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.json").write_text(json.dumps(values))


def test_keys_are_read_in_any_letter_case(project, home, call):
    write(project / ".pathfinder", {"Deny": ["Example.org"], "MEMORY": False})
    write(home / ".config" / "pathfinder", {"Services": {"Crossref": "http://127.0.0.1/A"}})
    assert settings.load(project) == {
        "deny": ["Example.org"],
        "memory": False,
        "services": {"crossref": "http://127.0.0.1/A"},
    }
    assert settings.find_ignored_keys(project) == []
    session = call("start", question="Heron?")["session"]
    with pytest.raises(Refusal, match="deny list"):
        call("read", session=session, source="https://example.org/")


def test_two_spellings_that_disagree_are_refused(project):
    write(project / ".pathfinder", {"deny": [], "Deny": ["example.org"]})
    with pytest.raises(Refusal, match='"deny" is set twice'):
        settings.load(project)


def test_a_key_with_no_effect_is_named_by_doctor_and_when_a_research_starts(project, call, cli):
    write(project / ".pathfinder", {"Denny": ["example.org"], "colour": 1, "contact": "Ada"})
    misspelt, unknown, misplaced = call("start", question="Heron?")["warnings"]
    assert '"Denny" is unknown' in misspelt
    assert 'Did you mean "deny"?' in misspelt
    assert "The keys are allow, " in unknown
    assert '"contact" is ignored in a project' in misplaced
    checks = cli("doctor", "--json").json["checks"]
    warnings = [row["detail"] for row in checks if (row["name"], row["status"]) == ("settings", "warning")]
    assert warnings == [misspelt, unknown, misplaced]
