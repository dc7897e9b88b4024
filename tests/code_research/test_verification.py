"""Honest citations and snippets pass however they are spelled; false ones never do."""

import unicodedata

import pytest

from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.code_research.source_tree import working_tree
from pathfinder.code_research.verification import verify
from tests.code_research.sample import write

TAX = "def tax(amount):\n    return amount * TAX_RATE"
SPELLINGS = [
    "`shop/cart.py:{n}`",
    "see shop/cart.py:{n}.",
    "(shop/cart.py:{n})",
    "**shop/cart.py:{n}**",
    "`shop/cart.py`:{n}",
    "`./shop/cart.py:{n}`",
    "`shop\\cart.py:{n}`",
    "`cart.py:{n}`",
    "`shop/cart.py:{n}:5`",
    "`shop/cart.py:L{n}`",
    "`shop/cart.py:8-{n}`",
    "`shop/cart.py:8–{n}`",
    "`shop/cart.py:8,{n}`",
    "`shop/cart.py: {n}`",
    "`shop/cart.py:8 - {n}`",
    "`shop/cart.py` lines 8 to {n}",
    "`shop/cart.py:8, {n}`",
    "`shop/cart.py:8` and `:{n}`",
    "[the total](shop/cart.py#L{n})",
    "[the total](../../shop/cart.py#L8-L{n})",
    "`shop/cart.py` (line {n})",
    "`shop/cart.py`, lines 8-{n}",
    "`shop/cart.py` L{n}",
    "line {n} of `shop/cart.py`",
    "| shop/cart.py:{n} | totals |",
    "`shop/cart.py:{n}`에서 계산한다",
    "`shop/cart.py` {n}행",
    "`{root}/shop/cart.py:{n}`",
    "`app/(shop)/[id]/page.tsx:{n}`",
    "`내 문서/장바구니 계산.py:{n}`",
    "`Makefile:{n}`",
    "```mermaid\nflowchart LR\n a[shop/cart.py:{n}] --> b\n```",
]


@pytest.fixture
def verify_text(shop):
    lines = "x = 1\n" * 20
    decomposed = unicodedata.normalize("NFD", "내 문서/장바구니 계산.py")
    write(
        shop, {"app/(shop)/[id]/page.tsx": lines, decomposed: lines, "Makefile": lines, "scripts/redis": "x"}
    )
    return lambda text: verify(ResearchDocument.parse(text), working_tree(shop, shop / ".deep-work" / "task"))


def problem_text(result):
    return " | ".join(problem.message for problem in result.problems)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_citation_is_read_however_it_is_spelled(verify_text, shop, spelling):
    true = verify_text(spelling.format(n=13, root=shop))
    assert not problem_text(true)
    assert true.verified[-1].end == 13
    assert "no such line" in problem_text(verify_text(spelling.format(n=99, root=shop)))


@pytest.mark.parametrize(
    "text",
    [
        "It listens on localhost:8000 and db.internal:5432 at 12:30, ratio 3:1.",
        "See https://example.org/a.py:99 and http://127.0.0.1:80/x.js#L99.",
        "Images `python:3.11`, `redis:7` and `ghcr.io/acme/app:2`; `items[a.b:3]`.",
        "`shop/cart.py:13`, 300 times a day. Add `shop/coupons.py`.",
        "Checkout never calls `validate()` in `shop/api.py:10`.",
        "It needs Node.js:18.",
        "It would look like this:\n```\ndef coupon(code):\n    return 1\n```",
        "Usage:\n```python\ndue = total([])\n```",
        "```python\n>>> total([])\nDecimal(0)\n```",
        "# Research: fix the crash at gone.py:99",
        "`shop/cart.py:13` is tested with:\n```bash\npytest -k total\n```",
        '`shop/api.py:10` answers:\n```json\n{"due": 3}\n```',
        "Around `shop/cart.py:13`:\n```\nshop/\n├── api.py\n└── cart.py\n```",
        "```python proposed\ndef coupon(): ...\n```",
        "```sql proposed\nCREATE TABLE coupon (code text);\n```",
        "```yaml example\ncoupons: on\n```",
        "A sample setting:\n```toml\ncoupons = true\n```",
        'The response:\n```json\n{"due": 3}\n```',
        '```toml\nname = "shop"\n```',
        'Named here, and used by `shop/api.py:1`:\n```toml\nname = "shop"\n```',
        '`search "total(" in {shop,tests}/**/*.{py,pyi} => shop/cart.py, shop/api.py`',
        '`search "coupon" in ./app/(shop)/[id]/*.tsx => none`',
        "Proposed change to `shop/cart.py:16`:\n```python\ndef tax(amount, rate):\n```",
        "A proposed shape:\n```python\ndef coupon(code):\n    return 1\n```",
        "```python\n# shop/coupons.py (new)\ndef coupon(code):\n    return 1\n```",
        "## Cross-project Memory\n\nother/repo.py:900\n```python\nforeign()\n```",
    ],
)
def test_what_claims_nothing_about_the_source_is_left_alone(verify_text, text):
    result = verify_text(text)
    assert not problem_text(result)
    assert not result.warnings


@pytest.mark.parametrize(
    "text",
    [
        'The manifest says:\n```json\n{"private": true}\n```',
        "Checkout runs:\n```sql\nSELECT price FROM item;\n```",
        "The table behind `shop/models.py:5`:\n```sql\nCREATE TABLE item (name text);\n```",
    ],
)
def test_data_that_may_be_derived_is_noted_when_it_stands_nowhere(verify_text, text):
    result = verify_text(text)
    assert not problem_text(result)
    assert "stands nowhere" in result.warnings[0].message


PLACINGS = [
    "```python\n# shop/cart.py:{n}\n{code}\n```",
    "```python\n# File: shop/cart.py (lines {n}-{m})\n{code}\n```",
    "```\n// shop/cart.py:{n}-{m}\n{code}\n```",
    "```python\nshop/cart.py:{n}\n{code}\n```",
    "The function at `shop/cart.py:{n}` reads:\n```text\n{code}\n```",
    '```python title="shop/cart.py:{n}"\n{code}\n```',
    "```{n}:{m}:shop/cart.py\n{code}\n```",
    "`shop/cart.py:{n}`\n\n```python\n{code}\n```",
    "**shop/cart.py:{n}-{m}**:\n~~~\n{code}\n~~~",
    "For example, tax (`shop/cart.py:{n}`) is applied so:\n```python\n{code}\n```",
    "### Tax (shop/cart.py:{n})\n```py\n{code}\n```",
    "```python\n{code}\n```\nSource: `shop/cart.py:{n}`",
    "`shop/cart.py:{n}`:\n```python\n# shop/cart.py\n{code}\n```",
    "<details>\n```python\n# shop/cart.py:{n}\n{code}\n```\n</details>",
    "`shop/cart.py:{n}`:\n```text\n{code}\n```",
]


@pytest.mark.parametrize("placing", PLACINGS)
def test_a_snippet_must_stand_at_its_place(verify_text, placing):
    true = verify_text(placing.format(n=16, m=17, code=TAX))
    assert not problem_text(true)
    assert true.sections_with_snippet
    assert "it stands at shop/cart.py:16-17" in problem_text(verify_text(placing.format(n=3, m=4, code=TAX)))
    invented = problem_text(verify_text(placing.format(n=16, m=17, code=TAX.replace("TAX_RATE", "VAT"))))
    assert "Nearest: shop/cart.py:17" in invented


@pytest.mark.parametrize(
    "code",
    [
        "def total(items) -> Decimal:\n\tsubtotal = sum(item.price for item in items)",
        "def total(items) -> Decimal:\n    # ... the sum ...\n    return subtotal + tax(subtotal)",
        "def total(...):\n    subtotal = sum(...)\n    …\n    return subtotal + tax(subtotal)  # <- here",
        "def total(items) -> Decimal: ...\ndef tax(amount): ...",
        " 8: def total(items) -> Decimal:\n 9:     # Prices are net.",
        "def total(items) -> Decimal:\n# shop/api.py:9\ndef checkout():",
    ],
)
def test_a_snippet_may_be_abridged(verify_text, code):
    assert not problem_text(verify_text(f"```python\n# shop/cart.py:8\n{code}\n```"))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("`shop/carts.py:3`", "Nearest: shop/cart.py"),
        ("`shop/missing:3`", "no such file"),
        ("`lib/ghost.xyz:3`", "no such file"),
        ("`.gitignore:3`", "no such file"),
        ("## Constraints\n# See `shop/ghost.py:3`", "no such file"),
        ("```\ndef invented():\n    return 1\n```", "stands nowhere"),
        ("For example:\n```python\nrate = invented()\n```", "stands nowhere"),
        ("Usage in the cart:\n```python\ndef invented():\n```", "stands nowhere"),
        ("It would be applied in the function that is there:\n```python\ninvented()\n```", "stands nowhere"),
        ("- [RA-001] `shop/cart.py:8` — `total(items, coupon)`", "def total(items) -> Decimal:"),
        ("- [RA-001] `shop/cart.py:8` — `total(items) -> float`", "def total(items) -> Decimal:"),
        ("- [RA-001] `shop/cart.py:8` `invented(items)` adds up", "nowhere in that file"),
        ("`shop/cart.py:13`: `return subtotal - tax(subtotal)`", "subtotal + tax"),
        ('`shop/settings.py:3` — `TAX_RATE = Decimal("0.2")`', '"0.1"'),
        ("`shop/cart.py:0`", "no such line"),
        ("`shop/cart.py:13-8`", "no such line"),
        ("`../../../outside.py:1`", "no such file"),
        ("- [RA-001] `shop/cart.py:3` — `total(items) -> Decimal`", "it is at shop/cart.py:8"),
        ("- [RA-001] `discount(items)` at `shop/cart.py:8`", "nowhere in that file"),
        ("```python\ndef invented():\n    return 1\n```", "stands nowhere in the project"),
        ("```python\n# shop/api.py\n" + TAX + "\n```", "it stands at shop/cart.py:16-17"),
        ("From `shop/api.py`:\n```python\n" + TAX + "\n```", "it stands at shop/cart.py:16-17"),
        ("```python\n# shop/coupons.py:1\n" + TAX + "\n```", "no such file"),
        ("```python\n# shop/cart.py:17\n" + TAX + "\n```", "it stands at shop/cart.py:16-17"),
        (
            "```python\n# shop/cart.py:11\nif not subtotal:\n    return subtotal + tax(subtotal)\n```",
            "each gap",
        ),
        ("```python\n# shop/cart.py:8\ndef total(items) -> Decimal:\n    ...\n    return 0\n```", "no line"),
        ("```python\n# shop/cart.py:12\nreturn Decimal(0)  # never reached\n```", "no line"),
        ("```python\n# shop/cart.py:17\nreturn amount * TAX\n```", "no line"),
        ("```python proposed\n# shop/cart.py:16\ndef vat(amount):\n```", "no line"),
        ("`shop/cart.py:8`:\n```\ndef total(cart) -> int:\n```", "no line"),
        ("```diff\n# shop/cart.py:16\n def tax(amount):\n-    return 0\n+    return 1\n```", "no line"),
        ("```python\n# shop/cart.py:16\n" + TAX, "never closed"),
        ('`search "total(" => shop/cart.py`', "also stands at shop/api.py:10"),
        ('`search "coupon" => shop/cart.py`', "does not stand in shop/cart.py"),
        ('`search "coupon" in src/** => none`', "no file matches"),
        ('`search "coupon" in shop/{1..99999} => none`', "no file matches"),
        ('`search "total(" in shop/**, tests/** => none`', "cannot be run"),
        ("`search 'total(' => none`", "cannot be run"),
        ("The schema:\n```sql\nCREATE TABLE item (\n  name text\n);\n```", "stands nowhere"),
        ("Compose starts:\n```yaml\nservices:\n  redis:\n```", "```yaml example"),
    ],
)
def test_a_false_statement_is_refused_with_the_truth(verify_text, text, said):
    assert said in problem_text(verify_text(text))


@pytest.mark.parametrize(
    "text",
    [
        "- [RA-001] `shop/cart.py:8` — `total(items: dict[str, Item]) -> Decimal` adds up",
        "- [RA-001] `shop/cart.py:16` — `tax(amount: Decimal) -> Decimal`",
        "- [RA-001] `shop/cart.py:8` — `total(...)`",
        "- [RA-001] `shop/models.py:5` — `Item(name, price)`",
        "`shop/settings.py:3` — `TAX_RATE = 0.1`",
        "`shop/cart.py:10` — `subtotal = sum(...)`",
        '```python\n# shop/settings.py:5\nAPI_KEY = "***"\n```',
        '```python\n# shop/settings.py:5\nAPI_KEY = "<redacted>"\n```',
    ],
)
def test_code_may_be_shortened_typed_or_masked(verify_text, text):
    assert not problem_text(verify_text(text))


def test_a_statement_may_run_over_several_lines(verify_text, shop):
    write(shop, {"a.js": "const rows = query(\n  1)\n  .limit(5);\nother(6);\n"})
    assert not problem_text(verify_text("`a.js:1` — `rows = query(1).limit(5)`"))
    assert problem_text(verify_text("`a.js:1` — `rows = query(1).limit(6)`"))


def test_a_docstring_may_be_skipped(verify_text, shop):
    write(shop, {"a.py": 'def one():\n    """One.\n\n    Always.\n    """\n    return 1\n'})
    assert not problem_text(verify_text("```python\n# a.py:1\ndef one():\n    return 1\n```"))


def test_a_blank_line_is_noted_and_a_name_at_the_wrong_place_refused(verify_text):
    result = verify_text("`tax()` in `shop/cart.py:3`, and `shop/cart.py:2`.")
    assert problem_text(result) == "shop/cart.py:3: `tax` does not stand there; it is at shop/cart.py:16"
    assert [note.message for note in result.warnings] == ["shop/cart.py:2 is blank"]
    assert "it is at shop/cart.py:16" in problem_text(verify_text("`tax()` is defined in `shop/cart.py:3`."))


def test_a_true_search_holds_and_an_unlisted_caller_is_noted(verify_text):
    assert not problem_text(
        verify_text('`search "total(" in shop/** => shop/cart.py, api.py` `search "coupon" => none`')
    )
    [note] = verify_text("- [RF-001] Nothing else calls `total()` in `shop/cart.py:8`.").warnings
    assert "shop/api.py:10" in note.message


def test_two_files_of_one_name_need_the_whole_path(verify_text, shop):
    write(shop, {"admin/cart.py": "x = 1\n"})
    assert "several files" in problem_text(verify_text("`cart.py:1`"))
    assert not problem_text(verify_text("`shop/cart.py` has it at `cart.py:13`"))


def test_odd_files_can_be_cited_or_are_named(verify_text, shop, tmp_path):
    code = 'def 인사():\n    return "안녕"\n'
    write(
        shop,
        {"wide.py": code.encode("utf-16"), "old.py": code.encode("cp949"), "bad.py": "def (:\r\n  x = 1\r\n"},
    )
    write(shop, {"blob.py": b"\0\1\2"})
    write(tmp_path, {"secret.py": "x = 1\n"})
    (shop / "out.py").symlink_to(tmp_path / "secret.py")
    (shop / "loop.py").symlink_to("loop.py")
    for name in ("wide.py", "old.py"):
        assert not problem_text(verify_text(f"```python\n# {name}:1\n{code}```"))
    assert not problem_text(verify_text("```python\n# bad.py:1\ndef (:\n  x = 1\n```"))
    assert "binary" in problem_text(verify_text("`blob.py:1`"))
    assert problem_text(verify_text("`out.py:1` `loop.py:1`")).count("no such file") == 2


def test_a_refusal_shows_no_secret(verify_text):
    said = problem_text(
        verify_text('```python\n# shop/settings.py:5\nAPI_KEYS = "something-else-of-about-this-length"\n```')
    )
    assert "does not stand" in said
    assert "Zx81" not in said


@pytest.mark.parametrize(
    ("row", "doubted"),
    [
        ("| `shop/cart.py` | totals | yes |", False),
        ("| `shop/coupons.py` | discounts | new |", False),
        ("| `shop/*.py` | everything | no |", False),
        ("| File | Role | Needs change |", False),
        ("| `shop/new.py` | discounts | yes |", True),
        ("- shop/pricing.py holds the rules", True),
    ],
)
def test_a_key_file_that_is_neither_there_nor_called_new_is_refused(verify_text, row, doubted):
    result = verify_text(f"## Key Files\n{row}")
    assert ["is not in the project" in problem.message for problem in result.problems] == [True] * doubted
