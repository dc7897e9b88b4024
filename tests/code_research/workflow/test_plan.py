import json
import subprocess

import pytest

from pathfinder.code_research.document.key_files import read_key_files
from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.core.errors import Refusal
from tests.code_research import sample

ROWS = """
| `api.py` | Takes the code | **Yes** |
| `shop/settings.py` | Rates | no |
| `shop/migrations/0002_coupon.py` | The table | new |"""


def commit(project):
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Work"]):
        subprocess.run(["git", *command], cwd=project, check=True)


@pytest.fixture
def approved(shop, begin):
    commit(shop)
    research = begin(task=sample.TASK)
    table = sample.SECTIONS["Key Files"]
    research.finish(sample.document().replace(table, table + ROWS))
    research.approve()
    return research


def planned(answer):
    return [each["path"] for each in answer["missing"] if "Key File" in each["why"]]


def test_proceeding_offers_a_plan_from_the_findings_and_the_files_to_change(approved):
    result = approved("gate", decision="proceed")
    files = {each["path"]: each["findings"] for each in result["plan_from"]["files"]}
    assert list(files) == ["shop/cart.py", "shop/api.py", "shop/migrations/0002_coupon.py"]
    assert "RF-001" in files["shop/cart.py"]
    assert "code_impact" in result["next"]


def test_the_work_is_held_against_the_key_files_until_each_is_touched(approved, shop, cli):
    sample.write(shop, {"shop/cart.py": sample.FILES["shop/cart.py"] + "\nCOUPONS = []\n"})
    answer = json.loads(cli("impact", "--json").out)
    assert answer["research"] == approved.id
    assert planned(answer) == ["shop/api.py", "shop/migrations/0002_coupon.py"]
    commit(shop)
    sample.write(shop, {"shop/migrations/0002_auto.py": "x = 1\n"})
    assert planned(approved("impact")) == ["shop/api.py"]


def test_a_research_stays_out_of_another_change(approved, shop, call):
    sample.write(shop, {"one.txt": "1"})
    commit(shop)
    sample.write(shop, {"two.txt": "2"})
    assert call("code_impact")["research"] is None


def test_an_unfinished_research_is_refused(research):
    with pytest.raises(Refusal, match="not complete"):
        research("impact")


@pytest.mark.parametrize(
    "body",
    [
        "| File | Needs change | Role |\n|-|-|-|\n| `a.py:3` | yes | No tax yet |\n| b.py | No | Helper |",
        "| 파일 | 역할 | 변경 필요 |\n|-|-|-|\n| [a.py](../a.py) | 합계 | 예 |\n| `b.py` | 설정 | 아니오 |",
        "- `a.py`: add the field\n- `b.py` - for reference, no change needed",
    ],
)
def test_key_files_are_read_as_people_write_them(body):
    document = ResearchDocument.parse(f"# Task\n\n## Key Files\n\n{body}\n")
    assert [(each.path, each.must_change) for each in read_key_files(document)] == [
        ("a.py", True),
        ("b.py", False),
    ]


def test_a_key_file_that_only_may_change_is_not_called_likely(shop, research):
    commit(shop)
    table = sample.SECTIONS["Key Files"]
    research.finish(sample.document().replace(table, table + ROWS.replace("**Yes**", "maybe")))
    missing = [(each["path"], each["likely"]) for each in research("impact")["missing"]]
    assert missing[-2:] == [("shop/migrations/0002_coupon.py", True), ("shop/api.py", False)]
