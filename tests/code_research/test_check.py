"""What becomes of findings as the code goes on changing."""

import shutil

import pytest

from pathfinder.code_research import check
from tests.code_research import sample
from tests.code_research.sample import NESTED, SESSION, WORK_DIR, document, edit, write

HOLDING = dict.fromkeys(("RF-001", "RF-002", "RF-003", "RA-001"), "holds")
TAX = "def tax(amount):\n    return amount * TAX_RATE  # rounded by the caller\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "states"),
    [
        ("shop/cart.py", TAX, TAX + "\n\ndef unrelated():\n    return 1\n", {}),
        ("shop/cart.py", "# Prices are net.", "# Net prices.", {}),
        ("shop/cart.py", '"""The cart."""', '"""The\ncart."""', {"RF-001": "moved", "RA-001": "moved"}),
        ("shop/cart.py", "subtotal + tax", "subtotal - tax", {"RF-001": "changed"}),
        ("shop/cart.py", "if not subtotal", "if subtotal < 5", {"RF-001": "changed"}),
        ("shop/cart.py", "amount * TAX_RATE", "amount * 2", {"RA-001": "changed"}),
        ("shop/cart.py", TAX, "", {"RA-001": "gone"}),
        ("shop/settings.py", '"0.1"', '"0.2"', {"RF-002": "changed"}),
        ("shop/models.py", "    price: int", "    price: int\n    due = total([])", {"RF-003": "changed"}),
        ("shop/models.py", "name: str", "title: str", {"3. Data Layer": "changed"}),
    ],
)
def test_each_finding_gets_its_own_verdict(finished, shop, path, old, new, states):
    edit(shop / path, old, new)
    assert finished.states() == HOLDING | states


def test_moved_citations_are_mended_and_the_approval_stays(finished, shop):
    finished.approve()
    before = finished.text
    edit(
        shop / "shop/cart.py",
        "def total",
        "def first(subtotal):\n    return subtotal + tax(subtotal)\n\n\ndef total",
    )
    assert finished.states(fix=False)["RF-001"] == "moved"
    assert finished.text == before
    row = check.check(shop)[0]
    assert (row["session"], row["state"], row["path"], row["line"]) == (
        finished.id,
        "moved",
        "shop/cart.py",
        17,
    )
    for old, new in (("16-17", "20-21"), ("16", "20"), ("13", "17"), ("8", "12")):
        before = before.replace(f"cart.py:{old}", f"cart.py:{new}")
    assert finished.text == before
    assert finished.states() == HOLDING
    assert finished("start")["action"] == finished("finish")["action"] == "exit_gate"


def test_code_is_followed_into_other_files_across_a_rewritten_history(research, shop):
    sample.commit(shop)
    research.finish()
    edit(shop / "shop/cart.py", TAX, "")
    write(shop, {"shop/tax es.py": "import math\n\n\n" + TAX})
    (shop / "shop/settings.py").rename(shop / "shop/config.py")
    shutil.rmtree(shop / ".git")
    sample.commit(shop)
    assert research.states() == HOLDING | {"RF-002": "moved", "RA-001": "moved"}
    assert "`shop/tax es.py:4` — `tax(amount)`" in research.text
    assert "# shop/config.py:4\n" in research.text
    assert research.states() == HOLDING
    assert research("finish")["stale"] == []


def test_lines_that_share_a_path_are_not_mended_apart(research, shop):
    research.finish(document({"Key Findings": "- [RF-001] Both are small, `shop/cart.py:8,16`."}))
    edit(shop / "shop/cart.py", TAX, "")
    write(shop, {"shop/taxes.py": TAX})
    assert research.states() == {"RF-001": "changed", "RA-001": "moved"}
    assert "`shop/cart.py:8,16`" in research.text


def test_a_deleted_file_is_gone_even_if_an_untouched_one_has_the_same_code(research, shop):
    write(shop, {"legacy/settings.py": sample.FILES["shop/settings.py"]})
    sample.commit(shop)
    research.finish()
    (shop / "shop/settings.py").unlink()
    assert research.states()["RF-002"] == "gone"


def test_an_edited_line_is_not_mistaken_for_its_twin(research, shop):
    write(
        shop,
        {"ci.yml": "web:\n  image: a\n  retries: 3\n  port: 1\njobs:\n  image: b\n  retries: 3\n  port: 2\n"},
    )
    research.finish(
        document({"Key Findings": "- [RF-001] Jobs retry, `ci.yml:7`.\n- [RF-002] The web too, `ci.yml:3`."})
    )
    edit(shop / "ci.yml", "retries: 3\n  port: 2", "retries: 0\n  port: 2")
    assert research.states() == {"RF-001": "changed", "RF-002": "holds", "RA-001": "holds"}


def test_a_research_that_deep_work_completed_is_checked_from_its_commit(shop):
    head = sample.commit(shop)
    state = NESTED.replace("complete: false", "complete: true").replace('commit: ""', f'commit: "{head}"')
    write(shop, {f".claude/deep-work.{SESSION}.md": state, f"{WORK_DIR}/research.md": document()})
    edit(shop / "shop/settings.py", "TAX_RATE", "\nTAX_RATE")
    edit(shop / "shop/cart.py", "amount * TAX_RATE", "0")
    for moved in ("moved", "holds"):
        assert {row["id"]: row["state"] for row in check.check(shop)} == HOLDING | {
            "RF-002": moved,
            "RA-001": "changed",
        }


def test_a_damaged_ledger_is_named_and_kept(finished, shop):
    write(finished.folder, {"research-findings.json": "{"})
    [row] = check.check(shop)
    assert check.is_stale(row)
    assert "research-findings.json" in row["detail"]
    assert (finished.folder / "research-findings.json").read_text() == "{"


def test_findings_are_listed_once_a_research_is_complete(research, shop):
    write(research.folder, {"research.md": document()})
    assert check.all_findings(shop) == check.check(shop) == []
    research("finish")
    assert check.all_findings(shop)[0] == {
        "session": research.id,
        "task": sample.TASK,
        "id": "RF-001",
        "text": "Totals are computed once, in `shop/cart.py:13`.",
        "citations": ["shop/cart.py:13"],
        "document": f"{research.started['work_dir']}/research.md",
    }


def test_a_repository_without_a_commit_and_a_shallow_clone_are_checked_alike(research, shop, tmp_path):
    sample.git(shop, "init", "-q")
    assert research.finish()["last_research_commit"] is None
    sample.commit(shop)
    edit(shop / "shop/settings.py", "TAX_RATE", "\nTAX_RATE")
    sample.commit(shop)
    sample.git(tmp_path, "clone", "-q", "--depth=1", shop.as_uri(), "clone")
    assert {row["id"]: row["state"] for row in check.check(tmp_path / "clone")} == HOLDING | {
        "RF-002": "moved"
    }


def test_a_stated_search_is_stale_as_soon_as_its_list_is_wrong(research, shop):
    stated = '- [RF-001] Only these: `search "TAX_RATE" => shop/cart.py, shop/settings.py`.'
    research.finish(document({"Key Findings": stated}))
    row = check.check(shop)[0]
    assert (row["state"], row["path"], row["detail"]) == ("holds", None, "")
    (shop / "shop/settings.py").rename(shop / "shop/config.py")
    assert research.states()["RF-001"] == "changed"
    reason = research("start", incremental=True)["reasons"][0]
    assert reason.startswith('RF-001: changed: search "TAX_RATE": it does not stand in shop/settings.py')
