"""Prose and snippets that cite real lines and still say something false, beside their true neighbours."""

import pytest

from pathfinder.core.redact import redact
from pathfinder.text import markdown
from pathfinder.verify.code.checker import check_code, find_references
from pathfinder.verify.code.source import SourceTree
from tests.verify.code.test_checker import check, write

FILES = {
    "shop/cart.py": '''LIMIT = 10
unit = "£"


def split(total, member):
    """Halve a total.

    total = round(total)
    """
    # Members never pay the fee.
    half = total // 2
    if member:
        log(half)
        half -= 1
    # half = 0
    send(half)
    return half


def refund(order):
    order.close()
    return order.paid
''',
    "shop/pay.cs": """class Pay
{
    int Fee(bool member)
    {
        if (member)
        {
            Log();
        }
        else
        {
            Charge();
        }
        /*
        Refund();
        */
        return 1;
    }
}
""",
    "shop/fee.lua": "function fee(a)\n  if a then\n    charge()\n  end\n  return 1\nend\n",
    "shop/fee.rb": "def fee(a)\n  log\n  unless a\n    charge\n  end\n  return 0 if a\nend\n",
    "shop/notes.ac": "x\n",
}


def snippet(place, code):
    return f"```code\n# shop/{place}\n{code}\n```"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("It is validated by `validate_coupon()` in `shop/cart.py:11`.", "nowhere in that file"),
        ("It is validated by `validate_coupon()`\nin `shop/cart.py:11`.", "nowhere in that file"),
        ("In `shop/cart.py:11`, `validate_coupon` runs first.", "nowhere in that file"),
        ("`shop/cart.py:11` calls `validate_coupon()`.", "nowhere in that file"),
        ("`validate_coupon()` checks each code (`shop/cart.py:11`).", "nowhere in the project"),
        ("`refund()` (`shop/cart.py:11`) pays back.", "it is at shop/cart.py:20"),
        ("A new coupon is checked by `validate_coupon()` in `shop/cart.py:11`.", "nowhere in that file"),
        ("`validate_coupon()` (`shop/cart.py:11`) does not check the date.", "nowhere in that file"),
        ("`LIMIT = 500` (`shop/cart.py:1`)", "`LIMIT = 10`"),
        ("`shop/cart.py:1` caps the cart with `LIMIT = 500`.", "`LIMIT = 10`"),
        ('`unit = "€"` (`shop/cart.py:2`)', "not what stands there"),
        ("`half = total` (`shop/cart.py:11`)", "not what stands there"),
        ("`shop/cart.py:11` — `half = total`", "not what stands there"),
        ('The comment at `shop/cart.py:10` says "never trust a member".', "nowhere in that file"),
        ("`shop/cart.py:10` warns: “Guests pay no fee”.", "nowhere in that file"),
        ("`# Guests pay twice` (`shop/cart.py:10`)", "nowhere in that file"),
        ("Coupons live in `shop/coupons.py`.", "is not in the project"),
        ("`shop/coupons.py` exists, but has no tests.", "is not in the project"),
        ("Coupons are created in `shop/coupons.py`.", "is not in the project"),
        ("The rules are in `coupons.py`.", "is not in the project"),
        (snippet("cart.py:5", "def split(total, member):\n    ...\n    return order.paid"), "joins split"),
        (snippet("cart.py:5", "def split(total, member):\n    ...\n    half -= 1"), "hides line 12"),
        (snippet("cart.py:12", "if member:\n    ...\n    send(half)"), "not under line 12"),
        (snippet("cart.py:12", "if member:\n    log(half)\nhalf -= 1"), "belongs under line 12"),
        (snippet("cart.py:8", "total = round(total)"), "docstring"),
        (snippet("cart.py:5", "def split(total, member):\n    total = round(total)"), "docstring"),
        (snippet("cart.py:11", "half = total"), "no line"),
        (snippet("cart.py:15", "half = 0"), "no line"),
        (snippet("cart.py:2", 'unit = "€"'), "no line"),
        (snippet("pay.cs:5", "if (member)\n{\n    ...\n    Charge();"), "hides line 9"),
        (snippet("pay.cs:14", "Refund();"), "comment"),
        (snippet("fee.lua:1", "function fee(a)\n  ...\n  charge()"), "hides line 2"),
        (snippet("fee.rb:1", "def fee(a)\n  ...\n  charge"), "hides line 3"),
        (snippet("fee.rb:6", "return 0"), "no line"),
    ],
)
def test_a_false_statement_is_refused_with_its_reason(tmp_path, text, reason):
    [problem] = check(tmp_path, text, FILES).problems
    assert reason in problem.message


@pytest.mark.parametrize(
    "text",
    [
        "`split()` in `shop/cart.py:11` calls `send` and `log()`.",
        "`LIMIT = 10` (`shop/cart.py:1`), and `half = total // 2` at `shop/cart.py:11`.",
        "There is no `validate_coupon()` in `shop/cart.py:11`.",
        "`validate_coupon()` (`shop/cart.py:11`) is missing.",
        "Add `validate_coupon()` at `shop/cart.py:11`.",
        "With `LIMIT = 500`, `shop/cart.py:1` allows more.",
        'The comment at `shop/cart.py:11` says "members never pay ... fee".',
        'It is a "fat model" design (`shop/cart.py:5`).',
        "Coupons go in a new `shop/coupons.py`. `shop/coupons.py` holds the rules.",
        "`shop/coupons.py` does not exist, and the job writes `shop/prices.json`.",
        "The export is written to `shop/prices.json`.",
        "## New files\n\n- `shop/coupons.py`",
        "It runs on Node.js, behind x.ac:443, with `lib/other/core.py`.",
        snippet(
            "cart.py:5", "def split(total, member):\n    ...\n    if member:\n        ...\n        half -= 1"
        ),
        snippet(
            "cart.py:5",
            "def split(total, member):\n    ...\ndef refund(order):\n    ...\n    return order.paid",
        ),
        snippet("cart.py:6", '"""Halve a total.\n\ntotal = round(total)\n"""'),
        snippet("cart.py:11", "total // 2"),
        snippet("pay.cs:3", "int Fee(bool member)\n{\n    ...\n    return 1;\n}"),
        snippet("pay.cs:5", "if (member)\n...\nelse\n{\n    Charge();\n}"),
        "```text\n# shop/cart.py:8\ntotal = round(total)\n```",
    ],
)
def test_a_true_statement_passes(tmp_path, text):
    assert not check(tmp_path, text, FILES).problems


@pytest.mark.parametrize("name", ["a foreign key", "key", "token", "secret", "Auth", "API key", "password"])
@pytest.mark.parametrize(
    "place", ["`app/models.py:138`", "app/v2/user.rb:3-9", "`config/keys.yml`", "a.cs#L7"]
)
def test_a_citation_is_no_secret(name, place):
    text = f"- {name}: {place}\nIt has a {name}: {place}."
    assert redact(text) == text


def test_a_secret_with_a_dot_or_a_colon_still_is_one():
    assert redact("password: hunter.two:x9") == "password: [REDACTED]"


VIEW = {"app/show.erb": "<p>\n<%= title %>\n<%= body %>\n<%= footer %>\n", "app/a.rb": "x = 1\n"}


@pytest.mark.parametrize(
    "comment",
    [
        *("<%# X %>", "<%-- X --%>", "{{! X }}", "{{!-- X --}}", "{{/* X */}}", "@* X *@", "-# X", "{# X #}"),
        *("% X", "(* X *)", "{- X -}", "' X", "! X", "REM X"),
    ],
)
def test_a_snippet_is_placed_by_a_comment_in_any_language(tmp_path, comment):
    text = f"See `app/a.rb:1`.\n\n```code\n{comment.replace('X', 'app/show.erb:2')}\n<%= title %>\n```"
    assert not check(tmp_path, text, VIEW).problems
    [problem] = check(tmp_path, text.replace("title", "author"), VIEW).problems
    assert "app/show.erb" in problem.message


@pytest.mark.parametrize("gap", ["<%# ... %>", "{{! more ... }}", "@* more ... *@"])
def test_a_templates_comment_marks_a_gap(tmp_path, gap):
    text = f"```erb\n<%# app/show.erb:2 %>\n<%= title %>\n{gap}\n<%= footer %>\n```"
    assert not check(tmp_path, text, VIEW).problems


@pytest.mark.parametrize("name", ["hidden?", "hide!", "hide"])
def test_a_ruby_interface_may_add_a_result_type_but_no_parameter(tmp_path, name):
    files = {"story.rb": f"class Story\n  def {name}(user)\n    true\n  end\nend\n"}
    write(tmp_path, files)

    def problems(signature):
        page = markdown.parse(f"- `story.rb:2` — `Story#{name}{signature}`")
        source = SourceTree(tmp_path, tmp_path)
        return check_code(page, find_references(page), source, interface_rows={0}).problems

    assert not problems("(user) -> Boolean")
    assert problems("(user, days)")
