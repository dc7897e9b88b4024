import os
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathfinder.codebase.locate import index
from pathfinder.codebase.locate.ranking import locate
from pathfinder.codebase.terms import Vocabulary, term_spellings
from pathfinder.core.project import project_cache

SHOP = {
    "shop/cart.py": "class Cart:\n    def total(self):\n        return sum(self.prices)\n",
    "shop/coupons.py": "def apply_discount(cart, code):\n    raise ValueError('this code has expired')\n",
    "shop/checkout.py": "def pay(cart):\n    # 결제가 실패하면 환불한다\n    charge(cart.total())\n",
    "shop/auth.py": "def login(user):\n    return user\n",
    "web/lockfile.ts": "export function write() {}\n",
    "web/parseHTTPHeaders.ts": "export const split = (line: string) => line\n",
    "native/zip.c": "static int inflate_block(int size)\n{\n    return size;\n}\n",
    "native/main.c": "int main(void)\n{\n    inflate_block(1);\n    inflate_block(2);\n}\n",
    "tests/test_coupons.py": "def test_expired_discount_code():\n    apply_discount(cart, 'expired code')\n",
    "docs/coupons.md": "A discount code that has expired is refused.\n",
    "Dockerfile": "FROM scratch\n",
}


@pytest.fixture
def shop(project, write):
    write(SHOP)
    return project


@pytest.mark.parametrize(
    ("task", "path", "why"),
    [
        ("Expired discount codes crash", "shop/coupons.py", "apply_discount (line 1) has"),
        ("Cart.total() ignores tax", "shop/cart.py", "defines Cart.total"),
        ("inflate_block", "native/zip.c", "defines inflate_block"),
        ('It fails\nFile "C:\\app\\shop\\auth.py", line 2', "shop/auth.py", "the task names"),
        ("shop.checkout.pay is slow", "shop/checkout.py", "the task names shop.checkout.pay"),
        ("Parsing of an HTTP header", "web/parseHTTPHeaders.ts", "its name fits"),
        ("Sort the lock file", "web/lockfile.ts", "its name fits"),
        ("Add authentication", "shop/auth.py", "its name fits"),
        ("Pin the image in the Dockerfile", "Dockerfile", "(config)"),
        ("test_coupons.py is flaky", "tests/test_coupons.py", "(test)"),
        (unicodedata.normalize("NFD", "결제 환불 오류"), "shop/checkout.py", "결제"),
    ],
)
def test_the_best_file_comes_first_with_its_reason(shop, task, path, why):
    best = locate(shop, task)[0]
    assert best.path == path
    assert why in best.why


@pytest.mark.parametrize(
    ("task", "name"),
    [
        ("Add a limit on retries", "retryer"),
        ("Fix the parsing", "parser"),
        ("Support running twice", "runner"),
    ],
)
def test_a_request_leads_to_what_does_the_deed_and_not_to_its_opening_verb(project, write, task, name):
    verb = task.split()[0]
    write({f"{name}.py": "limit = 1\n", "utils.py": f"class {verb}:\n    limit = 1\n"})
    assert locate(project, task)[0].path == f"{name}.py"


def test_an_updated_index_reads_only_what_changed_and_answers_like_a_new_one(shop, write, monkeypatch):
    locate(shop, "cart")
    before = (shop / "shop/auth.py").stat()
    write({"shop/auth.py": SHOP["shop/auth.py"].replace("login", "zebra"), "shop/tax.py": "cart = 1"})
    os.utime(shop / "shop/auth.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    (shop / "shop/cart.py").unlink()
    opened, real = [], index.read_source
    monkeypatch.setattr(index, "read_source", lambda root, path: opened.append(path) or real(root, path))
    updated = locate(shop, "zebra cart")
    assert opened == ["shop/auth.py", "shop/tax.py"]
    assert updated[0].path == "shop/auth.py"
    for database in Path(project_cache(shop)).iterdir():
        database.write_text("A damaged index is made again. " * 99)
    assert locate(shop, "zebra cart") == updated


def test_it_works_without_a_cache_and_for_several_callers_at_once(shop, monkeypatch):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: locate(shop, "discount"), range(4)))
    monkeypatch.setenv("PATHFINDER_CACHE", str(shop / "Dockerfile"))
    assert answers == [locate(shop, "discount")] * 4


def test_the_verb(cli, shop):
    files = cli("locate", "-", "--json", stdin='"AND" OR (NEAR* \0 discount').json["files"]
    assert (len(files), files[0]["path"]) == (10, "shop/coupons.py")
    assert files[-1]["why"].startswith("shares no word")
    assert cli("locate", "expired", "code", "-n", "1").out.startswith("File\tWhy\nshop/coupons.py\t")
    assert cli("locate", " ").code == 1


def test_progress_is_shown_only_while_there_is_much_to_index(cli, write):
    assert cli("locate", "x", "--json").json == {"files": []}
    write({f"m{number}.py": "def (" for number in range(120)} | {"b.py": b"\0", "big.js": "x" * 1_100_000})
    assert "122 of 122" in cli("locate", "x").err
    assert cli("locate", "x").err == ""


@given(st.text())
def test_any_text_gives_terms_that_survive_the_index(text):
    vocabulary = Vocabulary()
    terms = vocabulary.terms(text)
    assert set(term_spellings(text)) == set(terms)

    assert all(character.isalnum() or not character.isascii() for term in terms for character in term)
