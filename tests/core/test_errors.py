from pathlib import Path

from pathfinder.core import project
from pathfinder.core.errors import Problem, Refusal, explain
from pathfinder.store import schemas


def test_a_refusal_keeps_each_problem_as_a_value_and_as_a_line():
    problem = Problem("enum", ("findings", 1, "verdict"), "not a verdict")
    refusal = Refusal("Nothing was saved.", problem)
    assert refusal.problems == ["Nothing was saved.", "findings[1].verdict: not a verdict"]
    assert refusal.details == [Problem("refused", (), "Nothing was saved."), problem]


def test_schema_validation_gives_a_code_and_a_place():
    schema = {"properties": {"holes": {"items": {"type": "string"}}}}
    (problem,) = schemas.validate({"holes": ["one", 2]}, schema)
    assert (problem.code, problem.place) == ("type", ("holes", 1))


def test_a_bug_is_logged_and_the_log_is_named():
    (line,) = explain(KeyError("lost"))
    log = Path(project.cache_folder(), "last-error.log")
    assert str(log) in line
    assert "KeyError: 'lost'" in log.read_text()
