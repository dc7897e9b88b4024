"""How the project writes its tests: framework, assertions, names and place, for each language."""

import re
from collections import Counter
from collections.abc import Iterable

from pathfinder.codebase import tree
from pathfinder.codebase.manifests import Table, parent
from pathfinder.codebase.survey import dependencies
from pathfinder.codebase.survey.project import Project
from pathfinder.languages.parsed_file import SCRIPTS, extension, language

_SAMPLE = 300
# By the start of an imported module's name.
_FRAMEWORKS = {
    "python": {name: name for name in ("pytest", "unittest", "django.test", "hypothesis")},
    "javascript": {name: name for name in ("vitest", "jest", "mocha", "ava", "tap", "cypress", "qunit")}
    | {"node:test": "node:test", "bun:test": "bun:test", "@jest": "jest", "@playwright/test": "playwright"},
    "go": {
        "testing": "go test",
        "github.com/stretchr/testify": "testify",
        "github.com/onsi/ginkgo": "ginkgo",
    },
    "rust": {name: name for name in ("proptest", "rstest", "insta")},
    "java": {"org.junit.jupiter": "JUnit 5", "org.junit.Test": "JUnit 4", "org.testng": "TestNG"},
}
_ASSERTIONS = {
    "assert statement": re.compile(r"^[ \t]*assert ", re.MULTILINE),
    "self.assert...()": re.compile(r"self\.assert\w+\("),
    "expect()": re.compile(r"\b[eE]xpect\("),
    "assert.*()": re.compile(r"\bassert\.\w+\("),
    "require.*()": re.compile(r"\brequire\.[A-Z]\w+\("),
    "t.Error / t.Fatal": re.compile(r"\bt\.(?:Error|Fatal)f?\("),
    "assert! macros": re.compile(r"\bassert(?:_eq|_ne)?!"),
    "assertThat()": re.compile(r"\bassertThat\("),
    "assertEquals()": re.compile(r"(?<!self\.)\bassert(?:Equals|True|False|Throws)\("),
}
_NAMING = re.compile(r"^(test_)|^(tests?)$|([-_.](?:tests?|spec|cy)|Tests?|IT)$")


def describe(project: Project) -> list[Table]:
    """The language with the most test files comes first."""
    by_language: dict[str, list[str]] = {}
    for path, outline in project.outlines.items():
        role = project.roles[path]
        has_inline = path.endswith(".rs") and any(
            symbol.name in ("tests", "test") for symbol in outline.symbols
        )
        if role == "test" or (role == "source" and has_inline):
            name = "javascript" if language(path) in SCRIPTS else str(language(path))
            by_language.setdefault(name, []).append(path)
    described = [_conventions(project, name, paths) for name, paths in by_language.items()]
    return sorted(described, key=lambda entry: -entry["files"])


def _conventions(project: Project, name: str, paths: list[str]) -> Table:
    # A test folder also holds fixtures and support code; the files named like tests show the custom.
    if name != "rust":  # Cargo goes by place, not by name.
        paths = [path for path in paths if _naming(path)] or paths
    assertions: Counter[str] = Counter()
    for _, text in tree.texts(project.root, paths[:: len(paths) // _SAMPLE + 1]):
        assertions.update({style: len(pattern.findall(text)) for style, pattern in _ASSERTIONS.items()})
    source_folders = {parent(path) for path, role in project.roles.items() if role == "source"}
    locations = {path: _location(project, path, source_folders) for path in paths}
    usual = Counter(locations.values())
    return {
        "language": name,
        "files": len(paths),
        "frameworks": _frameworks(project, name, paths, assertions),
        "assertions": _usual(assertions.elements()),
        "naming": [pattern for pattern in _usual(map(_naming, paths)) if pattern],
        "locations": _usual(locations.values()),
        "example": max(
            paths, key=lambda path: (usual[locations[path]], min(len(project.outlines[path].symbols), 10))
        ),
    }


def _frameworks(project: Project, name: str, paths: list[str], assertions: Counter[str]) -> list[str]:
    known = _FRAMEWORKS[name]
    modules = [imported.module for path in paths for imported in project.outlines[path].imports]
    found = [
        label
        for module in modules
        for start, label in known.items()
        if module == start or module.startswith((f"{start}.", f"{start}/", f"{start}::"))
    ]
    # These runners need no import.
    implied = []
    if name == "javascript":
        manifests = project.named("package.json")
        implied = [
            known[each]
            for path in manifests
            for each in dependencies.node(project, parent(path))
            if each in known
        ]
    elif name == "python" and assertions["assert statement"] > assertions["self.assert...()"]:
        implied = ["pytest"]
    elif name == "rust":
        implied = ["cargo test"]
    return list(dict.fromkeys(_usual(found) + implied))


def _naming(path: str) -> str:
    match = _NAMING.search(path.rpartition("/")[2].rpartition(".")[0])
    if not match:
        return ""
    return f"{'test_*' if match[1] else match[2] or '*' + match[3]}.{extension(path)}"


def _location(project: Project, path: str, source_folders: set[str]) -> str:
    if project.roles[path] == "source":
        return "inside the source file"
    if parent(path) in source_folders:
        return "beside the source"
    folders = path.split("/")[:-1]
    depth = next(
        (at for at, folder in enumerate(folders, 1) if re.search("test|spec|e2e", folder)), len(folders)
    )
    return "__tests__/" if "__tests__" in folders else "/".join(folders[:depth] or ["."]) + "/"


def _usual(values: Iterable[str]) -> list[str]:
    """The commonest few, without the exceptions."""
    counts = Counter(values)
    return [value for value, count in counts.most_common(3) if count * 10 >= counts.total()]
