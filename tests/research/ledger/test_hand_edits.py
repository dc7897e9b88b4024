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
def web_session(begin, site):
    web_session = begin("헤론은 *안전*한가?")
    page = site.article("/ko", "헤론은 snake_case <b> [x] 이름을 café에서 쓴다.")
    web_session.explore(finding(page, "헤론은 snake_case <b> [x] 이름을 café에서 쓴다."))
    return web_session


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_read_the_same_however_they_were_saved(web_session, cli, form):
    expected = web_session.status()
    for name in STATE:
        (web_session.folder / name).write_bytes(SAVED_AS[form](web_session.text(name)))
    assert web_session.status() == expected
    assert expected["claims"][0]["strength"] == 0.3
    assert cli("check").code == 0
    web_session.explore()
    assert web_session.text("summary.md").count("## 질문") == 1


def test_edits_by_hand_survive_the_next_save(web_session, facts):
    web_session.edit(
        "claims/claim_1.md", "\n## Strength\n", "\nAsk Kim about this.\n\n## Notes\nMine.\n\n## Strength\n"
    )
    web_session.edit("claims/claim_1.md", "What the page says.", "What the page says. I doubt it.")
    web_session.edit("claims/claim_1.md", "format: 1\n", "# a comment\nowner: kim\nformat: 1\n")
    web_session.edit("session.md", "budget: 12", "budget:\t20  # more")
    web_session.edit("summary.md", "## Pending Holes", "## Mine\nKeep this.\n\n## Pending Holes")
    web_session.edit("holes.json", '"id": "hole_3"', '"id": "hole_3", "note": "mine"')
    web_session.explore(finding(*facts[0], "SUPPORTS", claim="claim_1"))
    claim = web_session.text("claims/claim_1.md")
    for kept in (
        "Ask Kim about this.",
        "## Notes\nMine.",
        "I doubt it.",
        "# a comment\nowner: kim\n",
        "0.6 (uncertain)",
    ):
        assert claim.count(kept) == 1
    assert "20  # more" in web_session.text("session.md")
    assert web_session.status()["budget"] == 20
    assert "## Mine\nKeep this." in web_session.text("summary.md")
    assert '"note": "mine"' in web_session.text("holes.json")


@pytest.mark.parametrize("marker", ['statement: "', "## Statement\n"])
def test_a_statement_can_be_edited_in_the_header_or_the_body(web_session, facts, marker):
    web_session.edit("claims/claim_1.md", marker, f"{marker}Edited: ")
    web_session.explore(finding(*facts[0], "SUPPORTS", claim="claim_1"))
    assert web_session.claim()["statement"] == "Edited: 헤론은 snake_case <b> [x] 이름을 café에서 쓴다."
    assert "## Statement\nEdited: " in web_session.text("claims/claim_1.md")


@pytest.mark.parametrize(
    ("old", "new"), [("쓴다", "안 쓴다"), ("> 헤론은", "> 황새는"), ('"text": "헤론은', '"text": "황새는')]
)
def test_an_edited_quotation_loses_its_weight_and_check_finds_it(web_session, cli, old, new):
    web_session.edit("evidence/ev_7.md", old, new)
    assert web_session.claim()["standing"] == "unverified"
    result = cli("check")
    assert result.code == 1
    assert "ev_7.md" in result.out
    assert "edited by hand" in result.out


def test_check_finds_broken_references_and_tampered_pages(web_session, cli):
    page = next((web_session.folder / "sources").glob("*.txt"))
    page.write_text("Something else.")
    web_session.edit("claims/claim_1.md", "- ev_7", "- ev_70")
    web_session.edit("evidence/ev_7.md", "claim_1", "claim_5")
    message = cli("check").out
    assert "ev_70" in message
    assert "claim_5" in message
    assert page.name in message


def test_a_clone_without_stored_pages_checks_clean_and_says_so(web_session, cli):
    shutil.rmtree(web_session.folder / "sources")
    result = cli("check")
    assert result.code == 0
    assert "no stored page" in result.out


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("holes.json", '"pending": [', '"pending": [[', "not valid JSON"),
        ("holes.json", '"format": 1', '"format": 7', "format 7"),
        ("session.md", "budget: 12", "budget: many", "budget"),
        ("session.md", "kind: web", "kind: web\nkind: web", "stands twice"),
        ("claims/claim_1.md", "\n---\n", "\n", "no closing"),
        ("evidence/ev_7.md", "authority: 0.9", "authority: 9", "authority"),
    ],
)
def test_a_damaged_file_is_named_and_never_overwritten(web_session, cli, name, old, new, message):
    web_session.edit(name, old, new, 1)
    before = web_session.contents()
    for arguments in (["status"], ["steer", "--add", "More?"], ["report"]):
        result = cli(*arguments)
        assert result.code == 1
        assert name in result.err
        assert message in result.err
    assert web_session.contents() == before


def test_a_lowered_counter_never_reuses_an_id(web_session, facts):
    web_session.edit("holes.json", '"next_id": 8', '"next_id": 1')
    web_session.edit("holes.json", '"next_claim": 2', '"next_claim": 1')
    web_session.edit("holes.json", '"next_claim": 1', '"next_claim": 1.0')
    web_session.edit("holes.json", '\n "iteration": 1,', '\n "iteration": 1.0,')
    assert str(web_session.status()["iteration"]) == "1"
    entered = web_session.explore(finding(*facts[0]))["findings"][0]
    assert (entered["claim"], entered["evidence"]) == ("claim_2", "ev_8")


def test_an_edited_statement_is_no_longer_audited(begin, facts):
    web_session = begin(iterations=1)
    web_session.explore(finding(*facts[0]))
    web_session.finish()
    web_session.edit("claims/claim_1.md", "never wait", "always wait")
    assert "held in the audit, of those that it covers | 0 of 1 |" in web_session.report()


def test_an_added_condition_counts_and_an_edited_authority_stays(web_session, facts, cli):
    web_session.explore(finding(*facts[0], "QUALIFIES", claim="claim_1", condition="on Linux; or BSD"))
    web_session.edit("claims/claim_1.md", "단, on Linux; or BSD", "단, on Linux; or BSD; not on NFS")
    web_session.edit("evidence/ev_7.md", "- Authority: 0.9", "- Authority: 0.5")
    cli("steer", "--strike", facts[0][0])
    cli("refresh")
    assert web_session.claim()["conditions"] == ["not on NFS"]
    assert "단, not on NFS\n" in web_session.text("claims/claim_1.md")
    assert "- Authority: 0.5" in web_session.text("evidence/ev_7.md")
    assert "differs from the header" in cli("check").out
