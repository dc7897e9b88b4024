import json

import pytest

from pathfinder.cli.main import run
from pathfinder.codebase.project import Project
from pathfinder.codebase.usages import search
from pathfinder.codebase.usages.neighbours import describe_users
from pathfinder.codebase.usages.search import find_usages
from pathfinder.core.errors import Refusal

SHOP = {
    "shop/__init__.py": "from .cart import total as cart_total\n",
    "shop/cart.py": "def total(items):\n    return 1\n",
    "shop/checkout.py": "from shop import cart_total\n# total\ndef pay():\n    return cart_total('total')\n",
    "shop/report.py": "import shop.cart\ndef a(total):\n    return total\n"
    "def b():\n    return shop.cart.total([])\n",
    "shop/other.py": "from statistics import total\nimport math\ntotal()\nmath.total()\n",
    "tests/test_cart.py": "from shop.cart import *\ndef test_it():\n    assert f'{total([])}'\n",
}
TWO_TYPES = {
    "a.py": "class Cart:\n    def total(self): ...\nclass Gift(Cart):\n    def total(self): ...\n",
    "b.py": "class Bill:\n    def total(self): ...\n    def show(self):\n        self.total()\n",
    "c.py": "from a import Cart\ndef f(cart: Cart, thing) -> Cart:\n    cart.total()\n    thing.total()\n",
}


def places(entries):
    return [f"{each.path}:{each.line}" for each in entries]


def test_references_are_followed_through_reexports_and_leave_out_other_meanings(write, project):
    write(SHOP)
    usages = find_usages(project, "total")
    assert places(usages.definitions) == ["shop/cart.py:1"]
    assert places(usages.references) == [
        "shop/__init__.py:1",
        "shop/checkout.py:1",
        "shop/checkout.py:4",
        "shop/report.py:5",
        "tests/test_cart.py:3",
    ]
    assert [each.test for each in usages.references] == [False] * 4 + [True]
    assert (usages.aliases, usages.is_ambiguous) == (["cart_total"], False)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "a.ts": "export default function total() {}",
                "index.ts": "export { default as sum } from './a'",
                "all.ts": "export * from './index'",
                "b.ts": "import { sum as add } from './all'\nadd()\nconst f = (add) => add",
                "c.ts": "import anything from './a'\nanything()",
            },
            ["b.ts:1", "b.ts:2", "c.ts:1", "c.ts:2", "index.ts:1"],
        ),
        (
            {
                "a.js": "function total() {}\nmodule.exports = { total }",
                "b.js": "const { total: sum } = require('./a')\nsum()\nconst a = require('./a')\na.total()",
            },
            ["a.js:2", "b.js:1", "b.js:2", "b.js:4"],
        ),
        (
            {
                "Cargo.toml": "[package]\nname = 'x'",
                "src/lib.rs": "mod a;\nmod b;\npub use a::total as sum;",
                "src/a.rs": "pub fn total() {}",
                "src/b.rs": "use crate::sum;\nfn f() -> i32 { sum() }",
            },
            ["src/b.rs:1", "src/b.rs:2", "src/lib.rs:3"],
        ),
        (
            {
                "go.mod": "module x",
                "a.go": "package x\nfunc total() {}",
                "b.go": "package x\nfunc f() { total() }\nfunc g() { total := 1; print(total) }",
            },
            ["b.go:2"],
        ),
    ],
    ids=["typescript", "commonjs", "rust", "go"],
)
def test_renamings_and_scopes_in_other_languages(write, project, files, expected):
    write(files)
    assert places(find_usages(project, "total").references) == expected


@pytest.mark.parametrize(
    "name", ["Cart.total", "Cart::total", "Cart#total()", "./a.py:Cart.total", "a.Cart.total"]
)
def test_a_qualifier_picks_one_of_several_definitions(write, project, name):
    write(TWO_TYPES)
    assert find_usages(project, "total").is_ambiguous
    usages = find_usages(project, name)
    assert places(usages.definitions) == ["a.py:2"]
    assert [(each.path, each.line, each.certain) for each in usages.references] == [
        ("a.py", 4, True),
        ("c.py", 3, True),
        ("c.py", 4, False),
    ]


def test_a_type_stands_for_the_base_that_it_inherits_from(write, project):
    write(TWO_TYPES | {"d.py": "from b import Bill\nclass Receipt(Bill): ...\n"})
    assert places(find_usages(project, "Receipt.total").definitions) == ["b.py:2"]


def test_a_return_type_is_a_use(write, project):
    write({"a.py": "class Cart: ...\ndef f() -> Cart: ...\n"})
    assert places(find_usages(project, "Cart").references) == ["a.py:2"]


def test_a_fixture_is_used_by_the_tests_that_ask_for_it(write, project):
    write(
        {
            "tests/conftest.py": "import pytest\n@pytest.fixture\ndef cart(): ...\n",
            "tests/test_a.py": "def test_a(cart):\n    assert cart\n",
            "shop.py": "def pay(cart): ...\n",
        }
    )
    assert places(find_usages(project, "cart").references) == ["tests/test_a.py:1"]


def test_what_was_not_searched_is_named(write, project, monkeypatch):
    write(
        {
            "a.py": "def total(): ...\ndef broken(:\n",
            "b.py": "from a import total\n",
            "big.py": "total\n" * 200_000,
            "c.ex": "total()",
            "d.vue": "<template>{{ total }}</template>",
            "e.py": "from a import total\n",
        }
    )
    monkeypatch.setattr(search, "MAX_FILES", 3)
    usages = find_usages(project, "total")
    assert (places(usages.definitions), places(usages.references)) == (["a.py:1"], ["b.py:1"])
    assert (usages.not_checked, usages.unparsed_mentions) == (["Elixir"], ["c.ex", "d.vue"])
    assert {path: reason[:12] for path, reason in usages.skipped.items()} == {
        "a.py": "syntax error",
        "big.py": "larger than ",
        "e.py": "only the fir",
    }


def test_thousands_of_uses_are_counted_and_every_file_is_shown(write, project, monkeypatch, capsys):
    write({"a.py": "def log(): ...\n" + "log()\n" * 3000, "z_test.py": "from a import log\n"})
    monkeypatch.chdir(project)
    assert run(["usages", "log", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["total"], answer["left_out"]) == (3001, {"references": 2001})
    assert answer["references"][-1].items() >= {"path": "z_test.py", "line": 1, "test": True}.items()
    run(["usages", "log"])
    assert "2,941 are not listed" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "message"), [("two words", "is not a name"), ("c.py:total", "a.py:Cart.total")]
)
def test_a_bad_name_is_refused_with_a_way_on(write, project, name, message):
    write(TWO_TYPES)
    with pytest.raises(Refusal, match=message):
        find_usages(project, name)


def test_workers_are_told_the_users_and_tests(write, project):
    write(SHOP | {"lib/a.ex": ""})
    file, name, unparsed = describe_users(Project(project), "Round the totals", ["shop/cart.py", "lib/a.ex"])
    assert "`shop/report.py`" in file and "`tests/test_cart.py`" in file
    assert name == (
        "`total` (`shop/cart.py:1`). Uses: `shop/checkout.py:4`, `shop/report.py:5`. "
        "In tests: `tests/test_cart.py:3`."
    )
    assert "not checked" in unparsed


def test_templates_and_settings_are_listed_by_line_with_calls_first(write, project, cli):
    write(
        {
            "story.rb": "class Story\n  def hidden; end\n  def self.expire_all!; end\nend\n",
            "a.css": "li.hidden { color: red }\n",
            "show.erb": "<%# hidden %>\n<p>It is hidden</p>\n<%= story.hidden %>\n",
            "jobs.yml": "label: hidden\ncommand: Story.expire_all!\n",
        }
    )
    found = json.loads(cli("usages", "hidden", "--json").out)
    lines = [(each["path"], each["line"], each["is_call"]) for each in found["unparsed_lines"]]
    assert lines == [("show.erb", 3, True), ("a.css", 1, False), ("show.erb", 2, False)]
    assert found["unparsed_mentions"] == ["show.erb", "a.css"]
    assert "jobs.yml:2  command: Story.expire_all!" in cli("usages", "expire_all!").out


def test_a_controllers_tests_include_the_request_tests_of_its_resource(write, project):
    controller = "app/controllers/stories_controller.rb"
    write(dict.fromkeys([controller, "spec/requests/stories_spec.rb", "spec/models/stories_spec.rb"], ""))
    [line] = describe_users(Project(project), "Hide", [controller])
    assert line.endswith("named after it: `spec/requests/stories_spec.rb`.")


def test_a_name_does_not_fit_a_task_by_a_word_such_as_for(write, project):
    write({"a.py": "def wait_for(): ...\ndef hide(): ...\n", "b.py": "from a import *\nwait_for(hide())\n"})
    _, *names = describe_users(Project(project), "Hide it for a time", ["a.py"])
    assert [line.split("`")[1] for line in names] == ["hide"]
