"""How the project writes its tests: framework, assertions, names and place, for each language."""

import re
from collections import Counter
from collections.abc import Iterable

from pathfinder.codebase.survey.project import Project
from pathfinder.filetree.paths import extension, parent
from pathfinder.filetree.source_text import read_sources
from pathfinder.languages.api import all_languages, language_of
from pathfinder.languages.language import Language
from pathfinder.languages.manifests import Table

_SAMPLE = 300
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
    """Describe how the project's tests are written in each language, the one with most test files first."""
    languages = {language.name: language for language in all_languages()}
    test_files: dict[str, list[str]] = {}
    for path in project.parsed_files:
        language = language_of(path)
        if language and _holds_tests(project, language, path):
            test_files.setdefault(language.name, []).append(path)
    described = [_conventions(project, languages[name], paths) for name, paths in test_files.items()]
    return sorted(described, key=lambda entry: -entry["files"])


def _holds_tests(project: Project, language: Language, path: str) -> bool:
    if project.roles[path] == "source":
        return any(
            symbol.name in language.tests.inline_modules for symbol in project.parsed_files[path].symbols
        )
    return project.roles[path] == "test"


def _conventions(project: Project, language: Language, paths: list[str]) -> Table:
    # A test folder also holds fixtures and support code; the files named like tests show the custom.
    if language.tests.found_by_name:
        paths = [path for path in paths if _naming(path)] or paths
    assertions: Counter[str] = Counter()
    for _, text in read_sources(project.root, paths[:: len(paths) // _SAMPLE + 1]):
        assertions.update({style: len(pattern.findall(text)) for style, pattern in _ASSERTIONS.items()})
    source_folders = {parent(path) for path, role in project.roles.items() if role == "source"}
    locations = {path: _location(project, path, source_folders) for path in paths}
    usual = Counter(locations.values())
    return {
        "language": language.name,
        "files": len(paths),
        "frameworks": _frameworks(project, language, paths, assertions),
        "assertions": _usual(assertions.elements()),
        "naming": [pattern for pattern in _usual(map(_naming, paths)) if pattern],
        "locations": _usual(locations.values()),
        "example": max(
            paths, key=lambda path: (usual[locations[path]], min(len(project.parsed_files[path].symbols), 10))
        ),
    }


def _frameworks(
    project: Project, language: Language, paths: list[str], assertions: Counter[str]
) -> list[str]:
    """List the frameworks that the tests usually import, and then those that need no import."""
    imported_frameworks = []
    for path in paths:
        for imported in project.parsed_files[path].imports:
            for prefix, framework in language.tests.frameworks.items():
                if imported.module == prefix or imported.module.startswith(
                    (f"{prefix}.", f"{prefix}/", f"{prefix}::")
                ):
                    imported_frameworks.append(framework)
    implied = language.tests.implied_frameworks(project, assertions)
    return list(dict.fromkeys(_usual(imported_frameworks) + implied))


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
