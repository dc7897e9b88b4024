"""JavaScript and TypeScript, and the script blocks of Vue and Svelte components."""

from collections import Counter

from pathfinder.filetree.paths import parent
from pathfinder.languages.javascript import grammar, npm, parser
from pathfinder.languages.javascript.resolver import DECLARATION_SUFFIXES, JavaScriptResolver
from pathfinder.languages.language import Ecosystem, ProgrammingLanguage, Scoping, TestConventions
from pathfinder.languages.manifests import Manifests

_FRAMEWORKS = {
    **{name: name for name in ("vitest", "jest", "mocha", "ava", "tap", "cypress", "qunit")},
    "node:test": "node:test",
    "bun:test": "bun:test",
    "@jest": "jest",
    "@playwright/test": "playwright",
}


def _implied_frameworks(project: Manifests, assertions: Counter[str]) -> list[str]:
    """List the test runners that any `package.json` depends on, since most provide globals."""
    frameworks = []
    for path in project.named("package.json"):
        for package in npm.all_dependencies(project, parent(path)):
            if package in _FRAMEWORKS:
                frameworks.append(_FRAMEWORKS[package])
    return frameworks


LANGUAGE = ProgrammingLanguage(
    name="javascript",
    syntax_tree=grammar.syntax_tree,
    parse=parser.parse,
    create_resolver=lambda project, parsed_files: JavaScriptResolver(project),
    tests=TestConventions(_FRAMEWORKS, r"[-_]spec\.[jt]s$", _implied_frameworks),
    ecosystem=Ecosystem("", ("package.json",), npm.dependencies),
    scoping=Scoping(needs_imports=True, exports_aliases=True),
    declaration_suffixes=DECLARATION_SUFFIXES,
)
