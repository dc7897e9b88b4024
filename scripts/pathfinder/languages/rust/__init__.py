"""Rust."""

from pathfinder.languages.language import Ecosystem, ProgrammingLanguage, Scoping, TestConventions
from pathfinder.languages.rust import parser, resolver

LANGUAGE = ProgrammingLanguage(
    name="rust",
    syntax_tree=parser.syntax_tree,
    parse=parser.parse,
    create_resolver=resolver.RustResolver,
    tests=TestConventions(
        frameworks={name: name for name in ("proptest", "rstest", "insta")},
        implied_frameworks=lambda project, assertions: ["cargo test"],
        inline_modules=("tests", "test"),
        found_by_name=False,
    ),
    ecosystem=Ecosystem("rust_", ("Cargo.toml",), resolver.dependencies),
    scoping=Scoping(exports_aliases=True, has_extensions=True),
    is_internal_import=resolver.contains_module,
)
