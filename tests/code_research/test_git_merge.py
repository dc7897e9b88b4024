import subprocess

from tests.code_research import sample


def revise(research, begin, finding):
    revision = begin(session=research.id)
    summary = sample.SECTIONS["Key Findings"]
    revision.finish(sample.document({"Key Findings": f"{summary}\n- [RF-new] {finding}"}))
    sample.commit(research.project)


def test_findings_of_both_sides_are_joined_and_still_checked(finished, begin, cli, shop):
    sample.commit(shop)
    sample.git(shop, "checkout", "-b", "theirs")
    revise(finished, begin, "Items have a price, `shop/models.py:7`.")
    sample.git(shop, "checkout", "main")
    revise(finished, begin, "Tax is worked out apart, at `shop/cart.py:16`.")
    assert subprocess.run(["git", "merge", "theirs"], capture_output=True).returncode == 1
    assert "`pathfinder merge`" in cli("check").out
    assert cli("merge", "--json").json["sessions"][0]["renumbered"] == {"RF-004": "RF-005"}
    assert "`shop/cart.py:16`.\n- [RF-005] Items have a price" in finished.text
    assert finished.text.count("```mermaid") == 1
    assert not sample.git(shop, "diff")
    assert set(finished.states().values()) == {"holds"}
    sample.edit(shop / "shop/models.py", "price", "cost")
    states = finished.states()
    assert (states["RF-004"], states["RF-005"]) == ("holds", "gone")


def test_a_conflict_in_the_findings_alone_names_the_command(finished, cli):
    conflict = '{\n<<<<<<< HEAD\n"a": 1\n=======\n"a": 2\n>>>>>>> theirs\n}\n'
    sample.write(finished.folder, {"research-findings.json": conflict})
    assert "`pathfinder merge`" in cli("check").out
