import pytest

from pathfinder.codebase.impact.signature import read_arguments, read_signature


@pytest.mark.parametrize(
    ("path", "code", "call", "fits"),
    [
        ("a.py", "def f(self, a, *, b=1):", "x.f(g(1, 2), b='x,y')", True),
        ("a.py", "def f(self, a, *, b=1):", "x.f(1, c=2)", False),
        ("a.py", "def f(a, *rest):", "f(1, 2, 3)", True),
        ("a.rs", "fn f<'a>(&'a self, m: Map<K, &'a V>) -> u8 {", "x.f(m)", True),
        ("a.ts", "const f = (a: () => void, b?: number) => {", "f(() => a < b)", True),
        ("a.rb", "def f(a, key:, other: 1, &block)", "f(1)", False),
        ("a.rb", "def f a, b = 1\nend", "f(1, 2)", True),
        ("a.c", "int f(void)\n{", "f()", True),
        ("a.go", "func (s *S) f(a, b int) error {", "s.f(\n1,\n)", False),
    ],
)
def test_a_call_fits_by_its_number_and_names_of_arguments(path, code, call, fits):
    assert read_signature(path, "f", code).accepts(read_arguments("f", call)) is fits


@pytest.mark.parametrize(
    ("new", "compatible"),
    [("a: int, b: str = ''", True), ("a, b=1, c=2", True), ("a, c=2, b=1", False), ("x, b=1", False)],
)
def test_a_moved_or_renamed_parameter_refuses_old_calls(new, compatible):
    old = read_signature("a.py", "f", "def f(a, b=1):")
    assert read_signature("a.py", "f", f"def f({new}):").accepts_all_calls_of(old) is compatible
