import json
import re
import subprocess

import pytest

from tests.rig.researcher import Researcher, finding


def git(*arguments):
    return subprocess.run(["git", "-c", "core.editor=true", *arguments], capture_output=True, text=True)


def commit():
    git("add", "-A")
    assert git("commit", "-m", "Research").returncode == 0


def switch(session, *arguments):
    """Go to another branch as a teammate's clone would be: with no leases."""
    assert git("checkout", *arguments).returncode == 0
    (session.folder / "live/steps.json").unlink(missing_ok=True)


def ledger(session):
    """Each claim's statement, with the side and the quotation of each piece of its evidence."""
    assert session.cli("report", session.id, "--format", "json", "-o", "../report.json").code == 0
    report = json.loads((session.folder.parents[3] / "report.json").read_text())
    quotes = {item["id"]: item["quotes"][0]["sentence"] for item in report["evidence"]}
    return {
        claim["statement"]: sorted((link["side"], quotes[link["id"]]) for link in claim["evidence"])
        for claim in report["claims"]
    }


@pytest.fixture
def forked(begin, facts):
    """Each side has made a claim_2. Theirs is rebutted, and each has added evidence to claim_1."""
    git("init")
    session = begin()
    session.explore(finding(*facts[0]))
    commit()
    switch(session, "-b", "theirs")
    session.explore(
        finding(*facts[1]),
        finding(*facts[2], "SUPPORTS", claim="claim_1"),
        finding(*facts[3], "REBUTS", claim="claim_2"),
        queries=["their query"],
        holes=[{"type": "verify", "question": "Is that so?", "target_claim": "claim_2"}],
    )
    session.edit("claims/claim_1.md", "## Strength", "## Notes\nKim: compare claim_2.\n\n## Strength")
    commit()
    switch(session, "main")
    session.explore(
        finding(*facts[4]), finding(*facts[5], "SUPPORTS", claim="claim_1"), queries=["our query"]
    )
    commit()
    return session


@pytest.fixture
def joined(facts):
    quotes = [quote for _, quote in facts]
    return {
        quotes[0]: sorted(("supports", quotes[n]) for n in (0, 2, 5)),
        quotes[1]: [("rebuts", quotes[3]), ("supports", quotes[1])],
        quotes[4]: [("supports", quotes[4])],
    }


def test_both_sides_are_joined_and_staged(forked, joined, cli):
    assert git("merge", "theirs").returncode == 1
    result = cli("merge", "--json").json
    assert result["sessions"][0]["renumbered"]["claim_2"] == "claim_3"
    assert not git("diff").stdout and not git("ls-files", "-u", "-o", "--exclude-standard").stdout
    assert ledger(forked) == joined
    assert cli("check").code == 0
    assert "Kim: compare claim_3." in forked.text("claims/claim_1.md")
    assert forked.text("claims/claim_3.md").count("# Claim 3: ") == 1
    assert forked.text("summary.md").count("| claim_") == 3
    holes = json.loads(forked.text("holes.json"))
    assert [(hole["iteration"], hole.get("queries")) for hole in holes["explored"]] == [
        (1, None),
        (2, ["our query"]),
        (3, ["their query"]),
    ]
    assert [hole["target_claim"] for hole in holes["pending"] if hole["question"] == "Is that so?"] == [
        "claim_3"
    ]
    assert "nothing to merge" in cli("merge").out
    commit()
    forked.finish()


@pytest.mark.parametrize(
    "commands",
    [
        ["rebase theirs"],
        ["cherry-pick theirs"],
        ["merge --squash theirs"],
        ["merge theirs", "checkout --ours .", "add -A"],
        ["merge theirs", "checkout --theirs .", "commit -am Merge"],
        ["merge theirs", "commit -am Markers"],
    ],
    ids=lambda commands: commands[-1],
)
def test_however_the_sides_met(forked, joined, cli, commands):
    for command in commands:
        git(*command.split())
    assert cli("merge").code == 0
    assert ledger(forked) == joined
    assert cli("check").code == 0


def test_a_second_merge_knows_the_claims_that_the_first_renumbered(forked, joined, cli, facts):
    git("merge", "theirs")
    cli("merge")
    commit()
    switch(forked, "theirs")
    forked.explore(finding(*facts[6], "SUPPORTS", claim="claim_2"), finding(*facts[7]))
    commit()
    switch(forked, "main")
    git("merge", "theirs")
    assert cli("merge").code == 0
    joined[facts[1][1]] = sorted([*joined[facts[1][1]], ("supports", facts[6][1])])
    assert ledger(forked) == joined | {facts[7][1]: [("supports", facts[7][1])]}
    assert (forked.status()["evidence"], forked.status()["iteration"]) == (8, 4)


@pytest.mark.parametrize("is_older_format", [False, True])
def test_evidence_never_counts_for_the_other_sides_claim(forked, cli, facts, is_older_format):
    git("merge", "theirs")
    git("checkout", "--ours", ".")
    for path in forked.folder.glob("evidence/*.md") if is_older_format else ():
        path.write_text(re.sub(r', "wording": "\w+"', "", path.read_text()))
    forked.finish()
    assert ledger(forked)[facts[4][1]] == [("supports", facts[4][1])]
    result = cli("check")
    assert result.code == 1
    assert "recorded for another claim_2" in result.out


@pytest.mark.parametrize("is_state_resolved", [False, True])
def test_every_command_names_the_way_out_of_a_conflict(forked, cli, is_state_resolved):
    git("merge", "theirs")
    if is_state_resolved:
        assert git("checkout", "HEAD", "--", forked.folder / "session.md").returncode == 0
    before = forked.contents()
    for verb in ("status", "show", "list", "report", "check", "refresh", "search Heron", "steer --extend 1"):
        result = cli(*verb.split())
        assert "`pathfinder merge`" in result.out + result.err, verb
    assert "pathfinder merge" in cli().out
    assert forked.contents() == before


def test_audited_answers_keep_their_citations_and_verdicts(begin, facts, cli):
    def extend(number):
        session.call("start", resume=session.id, iterations=1)
        researcher = Researcher([facts[number]])
        researcher.report = lambda step: {
            "report": f"{step.get('last_answer', '')}\n\n{facts[number][1]} [{step['claims'][-1]['id']}]"
        }
        researcher.drive(session.call, session.id)
        commit()

    git("init")
    session = begin(depth="quick", iterations=1)
    extend(0)
    switch(session, "-b", "theirs")
    extend(1)
    switch(session, "main")
    extend(2)
    git("merge", "theirs")
    assert cli("merge", "--json").json["sessions"][0]["resume"]
    assert not git("diff").stdout
    assert "<<<<" not in session.text("report.html") + session.text("report.md")
    assert facts[1][1] in session.text("report.md")
    assert [(row["text"], row["verdict"]) for row in cli("report", "--json").json["sentences"]] == [
        (f"{facts[number][1]} [claim_{claim}]", "supported") for number, claim in ((0, 1), (2, 2), (1, 3))
    ]
    assert cli("check").code == 0
    session.call("start", resume=session.id)
    assert session.next()["action"] == "report"


def test_evidence_follows_a_claim_that_the_other_side_merged(begin, facts, cli):
    git("init")
    session = begin()
    session.explore(finding(*facts[0]), finding(*facts[1]))
    commit()
    switch(session, "-b", "theirs")
    session.explore(revisions=[{"change": "merge", "claim": "claim_2", "into": "claim_1"}])
    commit()
    switch(session, "main")
    session.explore(finding(*facts[2], "SUPPORTS", claim="claim_2"))
    commit()
    git("merge", "theirs")
    cli("merge")
    assert ledger(session) == {facts[0][1]: sorted(("supports", facts[n][1]) for n in range(3))}
    assert cli("check").code == 0


def test_work_outlives_a_deletion_and_other_conflicts_are_left(forked, cli, project, facts):
    git("rm", "-r", ".research/sessions")
    (project / "notes.txt").write_text("ours")
    commit()
    git("checkout", "theirs")
    (project / "notes.txt").write_text("theirs")
    commit()
    git("checkout", "main")
    git("merge", "theirs")
    assert cli("merge", "--json").json["unmerged"] == ["notes.txt"]
    assert set(ledger(forked)) == {facts[0][1], facts[1][1]}


def test_outside_git_there_is_nothing_to_merge(cli):
    result = cli("merge")
    assert result.code == 1
    assert "not in a git repository" in result.err
