import pytest

from pathfinder.languages.symbols import outline, symbols

CASES = {
    "a.py": (
        "LIMIT = 1\nclass Cart:\n    @property\n    def total(self):\n        x = 1\n        return x\n",
        [("LIMIT", "variable", 1, 1), ("Cart", "class", 2, 6), ("Cart.total", "method", 3, 6)],
    ),
    "a.ts": (
        "export class Cart {\n  total() {\n    const x = 1\n  }\n}\nconst add = () => 1\ninterface Item {}\n",
        [
            ("Cart", "class", 1, 5),
            ("Cart.total", "method", 2, 4),
            ("add", "function", 6, 6),
            ("Item", "interface", 7, 7),
        ],
    ),
    "a.js": (
        "const fs = require('fs')\nCart.prototype.total = function () {}\nexports.add = () => 1\nx.y = 2\n",
        [("Cart.total", "function", 2, 2), ("add", "function", 3, 3)],
    ),
    "a.vue": (
        "<template>\n<p>x</p></template>\n<script setup lang='ts'>\nfunction pay() {}\n</script>\n",
        [("pay", "function", 4, 4)],
    ),
    "a.go": (
        "package a\ntype Cart[T any] struct{}\nfunc (c *Cart[T]) Total() int {\n\tvar x int\n\treturn x\n}\n",
        [("Cart", "type", 2, 2), ("Cart.Total", "method", 3, 6)],
    ),
    "a.rs": (
        "mod other;\n#[derive(Debug)]\nstruct Cart<T>(T);\nimpl<T> Cart<T> {\n    fn total(&self) {}\n}\n",
        [("Cart", "struct", 2, 3), ("Cart", "impl", 4, 6), ("Cart.total", "method", 5, 5)],
    ),
    "A.java": (
        "class Cart {\n  int size;\n  @Override\n  int total() { int x = 1; return x; }\n}\n",
        [("Cart", "class", 1, 5), ("Cart.size", "variable", 2, 2), ("Cart.total", "method", 3, 4)],
    ),
    "a.rb": ("def total\nend\n", []),
}


@pytest.mark.parametrize("path", CASES)
def test_definitions_have_qualified_names_and_lines(path):
    text, expected = CASES[path]
    assert symbols(path, text) == expected


def test_python_newer_than_the_interpreter_is_read_without_complaint():
    found = outline("a.py", "import b\ntype X = int\ndef first[T](items: list[T]):\n    import c\n")
    assert ("first", "function", 3, 4) in found.symbols
    assert [(each.module, each.kind) for each in found.imports] == [("b", "runtime"), ("c", "function")]
    assert not found.problem


def test_broken_python_gives_what_can_be_read_and_says_so():
    found = outline("a.py", "import b\ndef good():\n    pass\ndef bad(:\n")
    assert ("good", "function", 2, 3) in found.symbols
    assert found.imports[0].module == "b"
    assert "line 4" in found.problem


def test_a_very_deep_expression():
    found = outline("a.rs", "fn f() { a" + ".b(c::d)" * 2000 + "; }")
    assert [(each.module, each.kind) for each in found.imports] == [("c::d", "function")]
