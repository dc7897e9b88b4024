"""How the project writes its tests: framework, assertions, names and place, for each language."""

import re
from collections import Counter
from collections.abc import Iterable

from pathfinder.codebase.project import Project
from pathfinder.filetree.paths import extension, file_name, parent
from pathfinder.filetree.source_text import read_sources
from pathfinder.languages.api import language_of
from pathfinder.languages.file_types import is_code, unparsed_languages
from pathfinder.languages.language import TestConventions
from pathfinder.languages.manifests import Table
from pathfinder.languages.parsed_file import ParsedFile

_MAX_FILES_SAMPLED = 300
_ASSERTIONS = {
    "assert statement": re.compile(r"^[ \t]*assert ", re.MULTILINE),
    "self.assert...()": re.compile(r"self\.assert\w+\("),
    "expect()": re.compile(r"(?<!#)\b[eE]xpect\("),
    "assert.*()": re.compile(r"\bassert\.\w+\("),
    "require.*()": re.compile(r"\brequire\.[A-Z]\w+\("),
    "t.Error / t.Fatal": re.compile(r"\bt\.(?:Error|Fatal)f?\("),
    "assert! macros": re.compile(r"\bassert(?:_eq|_ne)?!"),
    "assertThat()": re.compile(r"\bassertThat\("),
    "assertEquals()": re.compile(r"(?<!self\.)(?<![>:])\bassert(?:Equals|True|False|Throws)\("),
    "Assert.*()": re.compile(r"\bAssert\.\w+[(<]"),
    ".Should()": re.compile(r"\.Should\w*\("),
    "assert_*": re.compile(r"\bassert_[a-z_]+[ (]"),
    "$this->assert...()": re.compile(r"(?:\$this->|self::|static::)assert\w+\("),
    "XCTAssert...()": re.compile(r"\bXCTAssert\w*\("),
    "#expect()": re.compile(r"#expect\("),
    "EXPECT_* / ASSERT_*": re.compile(r"\b(?:EXPECT|ASSERT|TEST_ASSERT)_[A-Z_]+\("),
    "REQUIRE() / CHECK()": re.compile(r"\b(?:REQUIRE|CHECK)\("),
    "assert()": re.compile(r"(?<![.\w])assert\("),
}
_NAMING = re.compile(r"^(test_)|^(tests?)$|([-_.](?:tests?|spec|cy)|Tests?|IT)$")


def describe(project: Project) -> list[Table]:
    """Describe how the project's tests are written in each language, the one with most test files first."""
    test_files: dict[str, list[str]] = {}
    for path in filter(is_code, project.roles):
        if _holds_tests(project, path):
            test_files.setdefault(_language_name(path), []).append(path)
    described = [_describe_language(project, name, paths) for name, paths in test_files.items()]
    # Fixtures in a test folder, such as SQL or a header, are no tests of their own.
    described = [entry for entry in described if entry["naming"] or _can_be_test(entry["example"])]
    return sorted(described, key=lambda entry: -entry["files"])


def _language_name(path: str) -> str:
    language = language_of(path)
    return language.name if language else unparsed_languages([path])[0].lower()


def _conventions(path: str) -> TestConventions:
    language = language_of(path)
    return language.tests if language else TestConventions(frameworks={})


def _can_be_test(path: str) -> bool:
    return language_of(path) is not None and extension(path) != "h"


def _holds_tests(project: Project, path: str) -> bool:
    if project.roles[path] == "source":
        return any(
            symbol.name in _conventions(path).inline_modules for symbol in _parsed(project, path).symbols
        )
    return project.roles[path] == "test"


def _parsed(project: Project, path: str) -> ParsedFile:
    return project.parsed_files.get(path) or ParsedFile()


def _describe_language(project: Project, name: str, paths: list[str]) -> Table:
    conventions = _conventions(paths[0])
    # A test folder also holds fixtures and support code; the files named like tests show the custom.
    if conventions.found_by_name:
        paths = [path for path in paths if _name_pattern(path)] or paths
    assertions: Counter[str] = Counter()
    for _, text in read_sources(project.root, paths[:: len(paths) // _MAX_FILES_SAMPLED + 1]):
        assertions.update({style: len(pattern.findall(text)) for style, pattern in _ASSERTIONS.items()})
    source_folders = {parent(path) for path, role in project.roles.items() if role == "source"}
    locations = {path: _location(project, path, source_folders) for path in paths}
    location_counts = Counter(locations.values())
    return {
        "language": name,
        "files": len(paths),
        "frameworks": _frameworks(project, conventions, paths, assertions),
        "assertions": _most_common(assertions.elements()),
        "naming": [pattern for pattern in _most_common(map(_name_pattern, paths)) if pattern],
        "locations": _most_common(locations.values()),
        "example": max(
            paths,
            key=lambda path: (
                location_counts[locations[path]],
                min(len(_parsed(project, path).symbols), 10),
            ),
        ),
    }


def _frameworks(
    project: Project, conventions: TestConventions, paths: list[str], assertions: Counter[str]
) -> list[str]:
    """List the frameworks that the tests usually import, and then those that need no import."""
    imported_frameworks = []
    for path in paths:
        for imported in _parsed(project, path).imports:
            for prefix, framework in conventions.frameworks.items():
                if imported.module == prefix or imported.module.startswith(
                    (f"{prefix}.", f"{prefix}/", f"{prefix}::", f"{prefix}\\")
                ):
                    imported_frameworks.append(framework)
    implied = conventions.implied_frameworks(project, assertions)
    return list(dict.fromkeys(_most_common(imported_frameworks) + implied))


def _name_pattern(path: str) -> str:
    """Return the pattern that a test's name follows, such as `test_*.py`, or "" if it follows none."""
    match = _NAMING.search(file_name(path).rpartition(".")[0])
    if not match:
        return ""
    prefix, whole_name, suffix = match.groups()
    if prefix:
        return f"{prefix}*.{extension(path)}"
    if suffix:
        return f"*{suffix}.{extension(path)}"
    return f"{whole_name}.{extension(path)}"


def _location(project: Project, path: str, source_folders: set[str]) -> str:
    """Say where a test is kept: in its source file, beside it, or in a folder of tests."""
    if project.roles[path] == "source":
        return "inside the source file"
    if parent(path) in source_folders:
        return "beside the source"
    folders = path.split("/")[:-1]
    if "__tests__" in folders:
        return "__tests__/"
    for depth, folder in enumerate(folders, 1):
        if re.search("[tT]est|spec|e2e", folder):
            return "/".join(folders[:depth]) + "/"
    return (parent(path) or ".") + "/"


def _most_common(values: Iterable[str]) -> list[str]:
    """List up to three of the commonest values, leaving out any that make up under a tenth."""
    counts = Counter(values)
    return [value for value, count in counts.most_common(3) if count * 10 >= counts.total()]
