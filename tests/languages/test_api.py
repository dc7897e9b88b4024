import pytest

from pathfinder.languages.api import comment_and_string_spans, find_symbols, language_of, parse_file
from pathfinder.languages.file_types import BY_EXTENSION, FILE_TYPES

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
    "a.lua": ("function total()\nend\n", []),
}


@pytest.mark.parametrize("path", CASES)
def test_definitions_have_qualified_names_and_lines(path):
    text, expected = CASES[path]
    assert find_symbols(path, text) == expected


def test_python_newer_than_the_interpreter_is_read_without_complaint():
    found = parse_file("a.py", "import b\ntype X = int\ndef first[T](items: list[T]):\n    import c\n")
    assert ("first", "function", 3, 4) in found.symbols
    assert [(each.module, each.kind) for each in found.imports] == [("b", "runtime"), ("c", "function")]
    assert not found.problem


def test_broken_python_gives_what_can_be_read_and_says_so():
    found = parse_file("a.py", "import b\ndef good():\n    pass\ndef bad(:\n")
    assert ("good", "function", 2, 3) in found.symbols
    assert found.imports[0].module == "b"
    assert "line 4" in found.problem


def test_a_very_deep_expression():
    found = parse_file("a.rs", "fn f() { a" + ".b(c::d)" * 2000 + "; }")
    assert [(each.module, each.kind) for each in found.imports] == [("c::d", "function")]


SPANS = {
    "a.py": ('x = "한 # 글"  # 주석\ny = f"a{b("c")}d"\n', ["# 주석"], ['"한 # 글"', 'f"a', '"c"', 'd"']),
    "a.js": (
        "a = `x${b /* c */}y` // d\nurl = 'http://e'\n",
        ["/* c */", "// d"],
        ["`x", "y`", "'http://e'"],
    ),
    "a.tsx": ('const a = <p id="b">{/* c */}</p>\n', ["/* c */"], ['"b"']),
    "a.vue": ("<p>한글 // a</p>\n<script>\nlet b = 'c' // d\n</script>\n", ["// d"], ["'c'"]),
    "a.go": ("package a\n/* b\nc */\nvar d = `// e`\n", ["/* b\nc */"], ["`// e`"]),
    "a.rs": ('/* a /* b */ c */\nconst D: &str = r#"// e"#;\n', ["/* a /* b */ c */"], ['r#"// e"#']),
    "A.java": ('class A { String b = "/* c */"; } // d\n', ["// d"], ['"/* c */"']),
}


@pytest.mark.parametrize("path", SPANS)
def test_comments_and_strings_come_from_the_syntax_tree(path):
    text, comments, strings = SPANS[path]
    spans = comment_and_string_spans(path, text)
    assert [text[span.start : span.end] for span in spans if span.kind == "comment"] == comments
    assert [text[span.start : span.end] for span in spans if span.kind == "string"] == strings


def test_a_language_without_a_module_is_not_read_as_another():
    assert language_of("a.zig") is None
    assert comment_and_string_spans("a.zig", "// a") is None


def test_each_extension_has_one_line_in_the_table():
    assert sum(len(entry.extensions.split()) for entry in FILE_TYPES) == len(BY_EXTENSION)
