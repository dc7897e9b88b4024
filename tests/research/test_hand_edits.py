import shutil
import unicodedata

import pytest

from tests.rig.researcher import finding

STATE = ("session.md", "holes.json", "summary.md", "claims/claim_1.md", "evidence/ev_7.md")
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "nfd": lambda text: unicodedata.normalize("NFD", text).encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
}


@pytest.fixture
def study(begin, site):
    study = begin("헤론은 *안전*한가?")
    page = site.article("/ko", "헤론은 snake_case <b> [x] 이름을 café에서 쓴다.")
    study.explore(finding(page, "헤론은 snake_case <b> [x] 이름을 café에서 쓴다."))
    return study


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_read_the_same_however_they_were_saved(study, cli, form):
    expected = study.status()
    for name in STATE:
        (study.folder / name).write_bytes(SAVED_AS[form](study.text(name)))
    assert study.status() == expected and expected["claims"][0]["strength"] == 0.3
    assert cli("check").code == 0
    study.explore()
    assert study.text("summary.md").count("## 질문") == 1


def test_edits_by_hand_survive_the_next_save(study, facts):
    study.edit(
        "claims/claim_1.md", "\n## Strength\n", "\nAsk Kim about this.\n\n## Notes\nMine.\n\n## Strength\n"
    )
    study.edit("claims/claim_1.md", "What the page says.", "What the page says. I doubt it.")
    study.edit("claims/claim_1.md", "format: 1\n", "# a comment\nowner: kim\nformat: 1\n")
    study.edit("session.md", "budget: 12", "budget:\t20  # more")
    study.edit("summary.md", "## Pending Holes", "## Mine\nKeep this.\n\n## Pending Holes")
    study.edit("holes.json", '"id": "hole_3"', '"id": "hole_3", "note": "mine"')
    study.explore(finding(*facts[0], "SUPPORTS", claim="claim_1"))
    claim = study.text("claims/claim_1.md")
    for kept in (
        "Ask Kim about this.",
        "## Notes\nMine.",
        "I doubt it.",
        "# a comment\nowner: kim\n",
        "0.6 (uncertain)",
    ):
        assert claim.count(kept) == 1
    assert "20  # more" in study.text("session.md") and study.status()["budget"] == 20
    assert "## Mine\nKeep this." in study.text("summary.md") and '"note": "mine"' in study.text("holes.json")


@pytest.mark.parametrize("marker", ['statement: "', "## Statement\n"])
def test_a_statement_can_be_edited_in_the_header_or_the_body(study, facts, marker):
    study.edit("claims/claim_1.md", marker, f"{marker}Edited: ")
    study.explore(finding(*facts[0], "SUPPORTS", claim="claim_1"))
    assert study.claim()["statement"] == "Edited: 헤론은 snake_case <b> [x] 이름을 café에서 쓴다."
    assert "## Statement\nEdited: " in study.text("claims/claim_1.md")


@pytest.mark.parametrize(
    ("old", "new"), [("쓴다", "안 쓴다"), ("> 헤론은", "> 황새는"), ('"text": "헤론은', '"text": "황새는')]
)
def test_an_edited_quotation_loses_its_weight_and_check_finds_it(study, cli, old, new):
    study.edit("evidence/ev_7.md", old, new)
    assert study.claim()["standing"] == "unverified"
    result = cli("check")
    assert result.code == 1 and "ev_7.md" in result.out and "edited by hand" in result.out


def test_check_finds_broken_references_and_tampered_pages(study, cli):
    page = next((study.folder / "sources").glob("*.txt"))
    page.write_text("Something else.")
    study.edit("claims/claim_1.md", "- ev_7", "- ev_70")
    study.edit("evidence/ev_7.md", "claim_1", "claim_5")
    said = cli("check").out
    assert "ev_70" in said and "claim_5" in said and page.name in said


def test_a_clone_without_stored_pages_checks_clean_and_says_so(study, cli):
    shutil.rmtree(study.folder / "sources")
    result = cli("check")
    assert result.code == 0 and "no stored page" in result.out


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("holes.json", '"pending": [', '"pending": [[', "not valid JSON"),
        ("holes.json", '"format": 1', '"format": 7', "format 7"),
        ("session.md", "budget: 12", "budget: many", "budget"),
        ("session.md", "kind: web", "kind: web\nkind: web", "stands twice"),
        ("claims/claim_1.md", "\n---\n", "\n", "no closing"),
        ("evidence/ev_7.md", "authority: 0.9", "authority: 9", "authority"),
    ],
)
def test_a_damaged_file_is_named_and_never_overwritten(study, cli, name, old, new, said):
    study.edit(name, old, new, 1)
    before = study.contents()
    for arguments in (["status"], ["steer", "--add", "More?"], ["report"]):
        result = cli(*arguments)
        assert result.code == 1 and name in result.err and said in result.err
    assert study.contents() == before


def test_a_lowered_counter_never_reuses_an_id(study, facts):
    study.edit("holes.json", '"next_id": 8', '"next_id": 1')
    study.edit("holes.json", '"next_claim": 2', '"next_claim": 1')
    study.edit("holes.json", '"next_claim": 1', '"next_claim": 1.0')
    study.edit("holes.json", '\n "iteration": 1,', '\n "iteration": 1.0,')
    assert str(study.status()["iteration"]) == "1"
    entered = study.explore(finding(*facts[0]))["findings"][0]
    assert (entered["claim"], entered["evidence"]) == ("claim_2", "ev_8")


def test_an_edited_statement_is_no_longer_audited(begin, facts):
    study = begin(iterations=1)
    study.explore(finding(*facts[0]))
    study.finish()
    study.edit("claims/claim_1.md", "never wait", "always wait")
    assert "held in the audit, of those that it covers | 0 of 1 |" in study.report()


def test_an_added_condition_counts_and_an_edited_authority_stays(study, facts, cli):
    study.explore(finding(*facts[0], "QUALIFIES", claim="claim_1", condition="on Linux; or BSD"))
    study.edit("claims/claim_1.md", "단, on Linux; or BSD", "단, on Linux; or BSD; not on NFS")
    study.edit("evidence/ev_7.md", "- Authority: 0.9", "- Authority: 0.5")
    cli("steer", "--strike", facts[0][0])
    cli("refresh")
    assert study.claim()["conditions"] == ["not on NFS"] and "단, not on NFS\n" in study.text(
        "claims/claim_1.md"
    )
    assert (
        "- Authority: 0.5" in study.text("evidence/ev_7.md") and "differs from the header" in cli("check").out
    )
