"""Exported names that nothing in the project uses. Where there is doubt, a name counts as used."""

import re
from collections import Counter
from collections.abc import Iterator

from pathfinder.codebase.project import Project
from pathfinder.codebase.survey.results import CheckStatus, issue_list, not_checked
from pathfinder.core.errors import Refusal, explain
from pathfinder.filetree.paths import parent
from pathfinder.filetree.source_text import read_sources
from pathfinder.languages import javascript
from pathfinder.languages.api import language_of
from pathfinder.languages.file_types import unparsed_languages
from pathfinder.languages.javascript.resolver import ENTRY_FIELDS, JavaScriptResolver
from pathfinder.languages.manifests import Table, strings_in
from pathfinder.languages.parsed_file import ALL_NAMES, REEXPORT_ALL

IGNORE_FILE = ".deep-work/health-ignore.json"
MAX_ITEMS = 200

# Files that a tool or a framework loads by their name or place.
_LOADED_BY_NAME = re.compile(
    r"\.(config|stories|d)\.\w+$|\.pyi$|(^|/)(pages|routes|migrations)/|(^|/)app/(.*/)?"
    r"(page|layout|route|loading|error|not-found|template|default|sitemap|robots)\.\w+$"
    r"|(^|/)(\.\w+rc|app/(root|entry\.(client|server)))\.[cm]?[jt]sx?$"
    r"|(^|/)(middleware\.[jt]s|__init__\.py|lib\.rs|noxfile\.py|apps\.py)$|^(src/)?(index|main)\.[cm]?[jt]sx?$"
)


def check(project: Project) -> Table:
    """Find the exported names that nothing in the project uses, less those in the ignore file."""
    exported = [
        (path, name)
        for path, parsed in project.parsed_files.items()
        if project.roles[path] == "source" and not _LOADED_BY_NAME.search(path)
        for name in dict.fromkeys(parsed.exports)
    ]
    sources = [path for path, role in project.roles.items() if role == "source"]
    unparsed = ", ".join(unparsed_languages(sources))
    if unparsed and project.parsed_files.keys().isdisjoint(sources):
        return issue_list([]) | not_checked(f"no parser for {unparsed}")
    if not project.parsed_files:
        return issue_list([]) | not_checked(
            "no file in a language that is parsed", CheckStatus.NOT_APPLICABLE
        )
    in_javascript = [(path, name) for path, name in exported if language_of(path) is javascript.LANGUAGE]
    others = [(path, name) for path, name in exported if language_of(path) is not javascript.LANGUAGE]
    ignored = _ignored(project)
    dead = sorted([*_never_imported(project, in_javascript), *_never_mentioned(project, others)])
    items = [{"file": path, "name": name} for path, name in dead if f"{path}:{name}" not in ignored]
    result = issue_list(items) | {"items": items[:MAX_ITEMS]}
    if unparsed:
        result["note"] = f"not checked: the files in {unparsed}"
    return result


def _ignored(project: Project) -> set[str]:
    try:
        listed = project.unlisted_json(IGNORE_FILE) if project.exists(IGNORE_FILE) else {}
    except (Refusal, OSError) as error:
        project.problems[IGNORE_FILE] = " ".join(explain(error))
        return set()
    return set(strings_in(listed.get("dead_export_ignore")))


def _never_imported(project: Project, exported: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Yield the JavaScript exports that nothing imports, directly or through `export *`."""
    used: dict[str, set[str]] = {path: {ALL_NAMES} for path in _entry_points(project)}
    reexports: dict[str, list[str]] = {}
    for edge in project.graph.edges:
        used.setdefault(edge.target, set()).update(edge.names)
        if REEXPORT_ALL in edge.names:
            reexports.setdefault(edge.source, []).append(edge.target)
    pending = list(reexports)
    while pending:
        source = pending.pop()
        for target in reexports.get(source, []):
            if not used[target].issuperset(used.get(source, ())):
                used[target] |= used[source]
                pending.append(target)
    return ((path, name) for path, name in exported if used.get(path, set()).isdisjoint((name, ALL_NAMES)))


def _entry_points(project: Project) -> Iterator[str]:
    """Yield the files that are used from outside: published by a package, or loaded by their name."""
    scripts = JavaScriptResolver(project)
    yield from filter(_LOADED_BY_NAME.search, project.parsed_files)
    for path in project.named("package.json"):
        published = strings_in([project.load(path).get(field) for field in (*ENTRY_FIELDS, "bin", "exports")])
        for target in published or ["index", "src/index"]:
            if "*" in target:
                start = parent(path) + "/" + target.removeprefix("./").partition("*")[0]
                starts = (start.lstrip("/"), re.sub(r"/(dist|build|lib)/", "/src/", start).lstrip("/"))
                yield from (file for file in project.parsed_files if file.startswith(starts))
            elif entry := scripts.entry_source(parent(path), target):
                yield entry


def _never_mentioned(project: Project, exported: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Yield the exported names that occur only once in the project.

    Outside JavaScript a name can be reached by attribute, string or reflection, so any mention counts.
    """
    names = {name for _, name in exported if name != "main"}
    mentions: Counter[str] = Counter()
    readable = [path for path, role in project.roles.items() if role != "other"] if names else []
    for _, text in read_sources(project.root, readable):
        mentions.update(filter(names.__contains__, re.findall(r"\w+", text)))
    return ((path, name) for path, name in exported if mentions[name] == 1)
