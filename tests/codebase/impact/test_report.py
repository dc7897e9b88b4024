import json

import pytest

from pathfinder.codebase.impact import change, users
from pathfinder.codebase.impact.report import assess

CART = "def total(prices, tax=0):\n    return sum(prices) + tax\n"
SHOP = {
    "shop/__init__.py": "from shop.cart import total\n",
    "shop/cart.py": CART,
    "shop/checkout.py": "from shop import total\n\ndef pay(prices):\n    return total(prices)\n",
    "shop/invoice.py": "from shop.cart import total\n\ndef bill(prices):\n    return total(prices, tax=2)\n",
    "shop/stats.py": "# total(prices)\ndef count(total):\n    return total\n",
    "tests/test_cart.py": "from shop.cart import total\n\ndef test_sum():\n    assert total([1]) == 1\n",
}


@pytest.fixture
def shop(project, commit):
    commit(SHOP)
    return project


def likely(root, base=None):
    return {each.path: each.why for each in assess(root, base).missing if each.likely}


def test_a_new_required_parameter_names_every_caller_and_test(shop, write, cli):
    write({"shop/cart.py": CART.replace("prices, tax", "prices, currency, tax")})
    missing = json.loads(cli("impact", "--json").out)["missing"]
    found = {each["path"]: each["why"] for each in missing if each["likely"]}
    assert set(found) == {"shop/checkout.py", "shop/invoice.py", "tests/test_cart.py"}
    assert (
        "line 4, whose signature changed from (prices, tax=0) to (prices, currency, tax=0)"
        in found["shop/checkout.py"]
    )
    assert "Probably has to change too\n  " in cli("impact").out


def test_a_dropped_optional_parameter_breaks_only_the_caller_that_passes_it(shop, write):
    write({"shop/cart.py": "def total(prices):\n    return sum(prices)\n"})
    assert list(likely(shop)) == ["shop/invoice.py"]


def test_a_new_optional_parameter_breaks_nothing_but_wants_its_test(shop, write):
    write({"shop/cart.py": CART.replace("tax=0", "tax=0, fee=0")})
    impact = assess(shop)
    assert (impact.missing[0].path, impact.broken) == ("tests/test_cart.py", frozenset())


def test_a_renamed_function_names_what_still_uses_the_old_name(shop, write):
    write({"shop/cart.py": CART.replace("total", "amount")})
    assert set(likely(shop)) == set(SHOP) - {"shop/cart.py", "shop/stats.py"}


def test_a_deleted_file_names_its_importers(shop):
    (shop / "shop/cart.py").unlink()
    assert {"shop/__init__.py", "shop/invoice.py", "tests/test_cart.py"} <= set(likely(shop))


def test_an_import_of_a_name_not_yet_written_names_its_file(shop, write):
    write({"tests/test_coupon.py": "from shop.cart import apply_coupon\n"})
    assert "has no apply_coupon" in likely(shop)["shop/cart.py"]


@pytest.mark.parametrize(
    "edits",
    [
        {},
        {"shop/cart.py": "# Sums.\n\n" + CART},
        {"shop/cart.py": CART.replace("\n", "\r\n")},
        {
            "shop/cart.py": CART.replace("+ tax", "+ abs(tax)"),
            "tests/test_cart.py": SHOP["tests/test_cart.py"] * 2,
        },
        {"NOTES.md": "Nothing.\n"},
    ],
)
def test_it_is_quiet_without_a_good_reason(shop, write, edits):
    write(edits)
    assert assess(shop).missing == []


@pytest.mark.parametrize(
    ("home", "text", "user", "call"),
    [
        ("a.go", "package p\nfunc Sum(a int{}) {{}}\n", "b.go", "package p\nfunc f() { Sum(1) }\n"),
        ("a.ts", "export function sum(a: N{}) {{}}\n", "b.ts", "import { sum } from './a'\nsum(1)\n"),
        ("A.java", "class A {{ A(int a{}) {{}} }}\n", "B.java", "class B { A a = new A(1); }\n"),
        (
            "A.cs",
            "class A {{ static void Sum(int a{}) {{}} }}\n",
            "B.cs",
            "class B { void F() { A.Sum(1); } }\n",
        ),
        ("a.rb", "class A\n  def self.sum(a{})\n  end\nend\n", "b.rb", "A.sum(1)\n"),
        ("a.py", "class A:\n  def __init__(self, a{}): pass\n", "b.py", "from a import A\nA(1)\n"),
    ],
)
def test_callers_are_found_in_each_language(project, commit, write, home, text, user, call):
    commit({home: text.format(""), user: call})
    extra = {"go": ", b int", "java": ", int b", "cs": ", int b"}.get(home.partition(".")[2], ", b")
    write({home: text.format(extra)})
    assert "signature changed" in likely(project)[user]


def test_history_asks_for_the_client_and_a_new_migration(project, commit, write):
    commit({"app/models.py": "", "web/client.js": "", "app/other.py": ""})
    for number in range(4):
        files = ("app/models.py", "web/client.js", f"app/migrations/{number}.py")
        commit(dict.fromkeys(files, f"x = {number}\n"))
    write({"app/models.py": "x = 9\n"})
    found = {each.path: each.why for each in assess(project).missing}
    assert set(found) == {"web/client.js", "app/migrations/"}
    assert "gained a new file in 4 of the 4 commits that changed app/models.py" in found["app/migrations/"]
    write({"web/client.js": "x = 9\n", "app/migrations/9.py": "x = 9\n"})
    assert assess(project).missing == []


def test_a_branch_is_compared_with_where_it_left_the_base(shop, commit, git, cli):
    git("branch", "trunk")
    commit({"shop/cart.py": CART.replace("tax=0", "tax")})
    git("checkout", "-q", "trunk")
    commit({"shop/checkout.py": "x = 1\n"})
    git("checkout", "-q", "-")
    assert likely(shop) == {}
    assert set(likely(shop, "trunk")) == {"shop/checkout.py", "tests/test_cart.py"}
    assert "git knows no commit" in cli("impact", "--base=--output=x").err


def test_a_deleted_top_level_module_is_not_taken_for_a_library(project, commit):
    commit({"rates.py": "", "app/main.py": "import rates\n"})
    (project / "rates.py").unlink()
    assert likely(project) == {"app/main.py": "imports rates, and rates.py is gone"}


@pytest.mark.parametrize("changed", ["sum.h", "sum.c"])
def test_a_prototype_and_its_definition_each_name_the_other_and_the_caller(project, commit, write, changed):
    files = {
        "sum.h": "int sum(int x);\n",
        "sum.c": '#include "sum.h"\nint sum(int x) { return x; }\n',
        "main.c": '#include "sum.h"\nint main(void) { return sum(1); }\n',
    }
    commit(files)
    write({changed: files[changed].replace("int x", "int x, int y")})
    assert {each.path for each in assess(project).missing if "signature" in each.why} == set(files) - {
        changed
    }


def test_a_file_that_only_left_the_index_is_not_gone(shop, git):
    git("rm", "-q", "--cached", "shop/cart.py")
    assert assess(shop).missing == []


def test_new_code_wants_its_own_test_and_not_that_of_a_namesake(project, commit, write):
    commit(dict.fromkeys(("a/api.py", "b/api.py", "tests/b/test_api.py"), "x = 1\n"))
    write({"a/api.py": "def refund():\n    pass\n"})
    assert assess(project).missing == []
    write({"b/api.py": "def refund():\n    pass\n"})
    assert assess(project).missing[0].why.startswith("is the test of b/api.py")


def test_without_git_nothing_is_claimed(write, cli):
    write(SHOP)
    assert cli("impact").out.startswith("Not checked")


def test_a_file_that_does_not_parse_is_named_and_nothing_counts_as_gone(shop, write):
    write({"shop/cart.py": "def (:\n  total\n", "run.lua": "x = 1\n"})
    impact = assess(shop)
    assert not impact.broken
    assert "shop/cart.py does not parse" in impact.left_out[0]
    assert "not checked in Lua" in impact.left_out[1]


def test_a_huge_change_says_what_it_left_out(project, commit, write, monkeypatch, cli):
    monkeypatch.setattr(change, "MAX_FILES_READ", 3)
    monkeypatch.setattr(users, "MAX_NAMES", 1)
    callers = {f"use{number}.py": "from m0 import f0\nf0()\n" for number in range(9)}
    commit(callers | {f"m{number}.py": f"def f{number}(): pass\n" for number in range(5)})
    write({f"m{number}.py": f"def f{number}(a): pass\n" for number in range(5)})
    answer = json.loads(cli("impact", "--json", "--limit", "4").out)
    assert len(answer["missing"]) == 4
    files, names, listed = answer["left_out"]
    assert ("Of 2 others" in files, "not for 2 others" in names, "first 4 of 9" in listed) == (True,) * 3


@pytest.mark.parametrize(
    ("head", "reason"), [("hider_total", "which is gone from"), ("hider_count(since)", "signature changed")]
)
def test_a_template_that_calls_a_changed_method_is_named_with_its_line(project, commit, write, head, reason):
    story = "class Story\n  def hider_count\n    1\n  end\nend\n"
    commit({"app/models/story.rb": story, "app/views/show.erb": "<p>\n<%= story.hider_count %>\n"})
    write({"app/models/story.rb": story.replace("hider_count", head)})
    [missing] = assess(project).missing
    assert missing.path == "app/views/show.erb"
    assert "hider_count at line 2" in missing.why
    assert reason in missing.why


@pytest.mark.parametrize(("alone", "listed"), [(0, ["CHANGES.md"]), (12, [])])
def test_a_changelog_is_asked_for_only_where_it_is_the_habit(project, commit, write, alone, listed):
    commit({"app.py": "", "CHANGES.md": ""})
    for number in range(3):
        commit({"app.py": f"x = {number}\n", "CHANGES.md": f"{number}\n"})
    for number in range(alone):
        commit({"app.py": f"y = {number}\n"})
    write({"app.py": "z = 1\n"})
    assert [each.path for each in assess(project).missing] == listed


def test_a_firm_habit_counts_when_no_code_changed(project, commit, write):
    for number in range(8):
        commit({"deploy/staging.yaml": f"x: {number}\n", "deploy/live.yaml": f"x: {number}\n"})
    write({"deploy/staging.yaml": "x: 99\n"})
    assert [each.path for each in assess(project).missing] == ["deploy/live.yaml"]


def test_a_library_function_is_not_taken_for_a_removed_namesake(project, commit, write):
    user = "import static java.lang.Math.toIntExact;\nclass B { int b = toIntExact(1L); }\n"
    commit({"A.java": "class A { static int toIntExact(long x) { return 0; } }\n", "B.java": user})
    write({"A.java": "class A { }\n"})
    assert not assess(project).broken


@pytest.mark.parametrize(("without", "expected"), [(3, ["db/migrate/"]), (20, [])])
def test_a_migration_is_likely_only_if_most_such_changes_had_one(project, commit, write, without, expected):
    commit({"models.py": ""})
    for number in range(5):
        commit({"models.py": f"x = {number}\n", f"db/migrate/{number}.sql": ""})
    for number in range(without):
        commit({"models.py": f"y = {number}\n"})
    write({"models.py": "z = 1\n"})
    assert list(likely(project)) == expected


@pytest.mark.parametrize(("together", "listed"), [(1, []), (2, ["de.yaml"]), (3, ["de.yaml"])])
def test_a_young_project_shows_a_habit_in_few_commits(shop, commit, write, together, listed):
    for number in range(together):
        commit(dict.fromkeys(("en.yaml", "de.yaml"), f"x: {number}\n"))
    write({"en.yaml": "x: 99\n"})
    assert [each.path for each in assess(shop).missing] == listed


@pytest.mark.parametrize("changed", ["def total() -> str: ...\n", "async def total() -> int: ...\n"])
def test_every_user_of_a_new_result_type_is_listed(project, commit, write, changed):
    callers = {f"use{number}.py": "from cart import total\ntotal()\n" for number in range(8)}
    commit(callers | {"cart.py": "def total() -> int: ...\n"})
    write({"cart.py": changed})
    assert {each.path for each in assess(project).missing} == set(callers)


def test_shared_words_list_nothing_in_a_young_project(project, commit, write):
    commit(SHOP | {"README.md": "It sums prices.\n", "shop/names.py": "def slug(name):\n    return name\n"})
    write({"shop/cart.py": CART.replace("sum(prices)", "round(sum(prices))")})
    assert [each.path for each in assess(project).missing] == ["tests/test_cart.py"]


def test_many_broken_callers_do_not_crowd_out_the_test(project, commit, write):
    callers = {f"use{number}.py": "from cart import total\ntotal()\n" for number in range(8)}
    commit(callers | {"cart.py": "def total(): ...\n", "tests/test_cart.py": "import use0\n"})
    write({"cart.py": "def total(prices): ...\n"})
    assert {each.path for each in assess(project).missing} == {*callers, "tests/test_cart.py"}
