from pathfinder.codebase.impact import words
from pathfinder.codebase.impact.report import assess

PAY = 'def charge(card):\n    raise ValueError("{}")\n'


def reasons(root):
    return {each.path: each.why for each in assess(root).missing}


def test_a_reworded_message_names_the_file_that_keeps_the_old_one(project, commit, write):
    old = "your card has been declined"
    commit({"pay.py": PAY.format(old), "docs/errors.md": f"If {old}, call.\n", "docs/cards.md": "A card.\n"})
    write({"pay.py": PAY.format("payment refused")})
    found = reasons(project)
    assert list(found) == ["docs/errors.md"]
    assert "still has `" in found["docs/errors.md"]


def test_a_test_of_another_name_is_found_by_the_function_that_it_calls(project, commit, write):
    tests = {"tests/test_flows.py": "charge(card=None)\n", "tests/test_other.py": "recharge(1)\n"}
    commit({"pay.py": PAY.format("no"), **tests})
    write({"pay.py": PAY.format("no").replace("    raise", "    if not card:\n        return\n    raise")})
    found = reasons(project)
    assert list(found) == ["tests/test_flows.py"]
    assert "mentions charge, which changed in pay.py" in found["tests/test_flows.py"]


def test_no_piece_of_a_secret_is_quoted(project, commit, write):
    line = 'password = "correctHorse-battery-staple9"\n'
    commit({"pay.py": line + "old_limit = 1\n", "refund.py": line + "print(old_limit)\n"})
    write({"pay.py": "new_limit = 1\n"})
    why = reasons(project)["refund.py"]
    assert not any(piece in why for piece in ("Horse", "battery", "staple"))


def test_words_beyond_the_limit_are_counted(project, commit, write, monkeypatch):
    monkeypatch.setattr(words, "MAX_WORDS", 2)
    commit({"notes.md": "a\n"})
    write({"notes.md": "alpha beta gamma\n"})
    assert assess(project).left_out == ["Only 2 of 3 changed words were looked up."]
