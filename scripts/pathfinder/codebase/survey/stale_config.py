"""Configuration that points at something which is not there."""

import re
from collections.abc import Iterator

import yaml

from pathfinder.codebase.project import Project
from pathfinder.codebase.survey.results import CheckStatus, issue_list, not_checked
from pathfinder.filetree.paths import folders_above, join, parent
from pathfinder.languages.javascript import npm
from pathfinder.languages.javascript.resolver import ENTRY_FIELDS, JavaScriptResolver
from pathfinder.languages.javascript.tsconfig import split_specifier
from pathfinder.languages.manifests import Table, strings_in, table_at
from pathfinder.languages.parsed_file import Import, ImportKind
from pathfinder.languages.python.resolver import PythonResolver

_BUILD_OUTPUT = re.compile(r"(\./)?(dist|build|lib|out|es|esm|cjs|types)/")
_ESLINT_FILES = (".eslintrc", ".eslintrc.json", ".eslintrc.yml", ".eslintrc.yaml")

# The field, its value, and what is wrong with it.
_StaleValue = tuple[str, str, str]


def check(project: Project) -> Table:
    """Find the values in the project's configuration that name a missing file, module or package."""
    resolver = JavaScriptResolver(project)
    by_file: dict[str, Iterator[_StaleValue]] = {}
    for path in project.named("package.json"):
        by_file[path] = _check_package_json(project, resolver, path)
    for path in project.named("tsconfig.json", "tsconfig.base.json", "tsconfig.app.json", "jsconfig.json"):
        by_file[path] = _check_tsconfig(project, resolver, path)
    for path in project.named(*_ESLINT_FILES):
        by_file[path] = _check_eslint(project, path, _eslint_settings(project, path))
    for path in project.named("pyproject.toml"):
        by_file[path] = _check_pyproject(project, path)
    for path in project.named("Cargo.toml"):
        by_file[path] = _check_cargo(project, path)
    own = {path: stale for path, stale in by_file.items() if project.roles[path] not in ("test", "vendored")}
    items = [
        {"file": path, "field": field, "value": value, "reason": reason}
        for path, stale in own.items()
        for field, value, reason in stale
    ]
    unread = sorted(own.keys() & project.problems.keys())
    if not own:
        return issue_list([]) | not_checked(
            "no configuration file of a known kind", CheckStatus.NOT_APPLICABLE
        )
    if unread and not items:
        return issue_list([]) | not_checked(f"{', '.join(unread)} could not be read", CheckStatus.ERROR)
    return issue_list(items)


def _check_package_json(project: Project, resolver: JavaScriptResolver, path: str) -> Iterator[_StaleValue]:
    manifest, folder = project.load(path), parent(path)
    is_built = any(name.startswith(("build", "prep", "compile")) for name in table_at(manifest, "scripts"))
    for field in (*ENTRY_FIELDS, "bin", "exports"):
        for value in dict.fromkeys(strings_in(manifest.get(field))):
            if "*" in value or (is_built and _BUILD_OUTPUT.match(value)):
                continue
            if not project.exists(join(folder, value)) and not resolver.entry_source(folder, value):
                yield field, value, "path_not_found"
    yield from _check_eslint(project, path, table_at(manifest, "eslintConfig"))


def _check_tsconfig(project: Project, resolver: JavaScriptResolver, path: str) -> Iterator[_StaleValue]:
    config = project.load(path)
    base = resolver.configs.read_aliases(path).base_url
    if base is None:
        base = parent(path)
    for alias, targets in table_at(config, "compilerOptions", "paths").items():
        for value in strings_in(targets):
            target = parent(value.partition("*")[0]) if "*" in value else value
            if not project.exists(join(base, target)) and not resolver.entry_source(base, target):
                yield f"compilerOptions.paths.{alias}", value, "path_not_found"
    for value in strings_in(config.get("extends")):
        targets = (join(parent(path), value + ending) for ending in ("", ".json"))
        # A path into a hidden folder, such as `.nuxt`, is made by a build.
        if re.match(r"\.\.?/(?!\.\w|node_modules)", value) and not any(map(project.exists, targets)):
            yield "extends", value, "path_not_found"


def _eslint_settings(project: Project, path: str) -> Table:
    text = project.text(path)
    if path.endswith(".json") or text.lstrip().startswith(("{", "/")):
        return project.load(path)
    try:
        return table_at(yaml.safe_load(text))
    except (yaml.YAMLError, ValueError, RecursionError):
        project.problems[path] = "not valid YAML"
        return {}


def _check_eslint(project: Project, path: str, settings: Table) -> Iterator[_StaleValue]:
    above = list(folders_above(path))
    declared = {name for folder in above for name in npm.all_dependencies(project, folder)}
    for field in ("plugins", "extends"):
        listed = settings.get(field)
        for value in listed if isinstance(listed, list) else [listed]:
            if not isinstance(value, str) or value.startswith("eslint:"):
                continue
            if value.startswith("."):
                if not project.exists(join(parent(path), value)):
                    yield field, value, "path_not_found"
                continue
            package = _eslint_package(field, value)
            is_present = any((project.root / join(each, "node_modules", package)).exists() for each in above)
            if package not in declared and not is_present:
                yield field, value, "not_installed"


def _eslint_package(field: str, value: str) -> str:
    """Return the npm package behind ESLint's shorthand: `plugin:react/all` is eslint-plugin-react."""
    prefix = "eslint-plugin" if field == "plugins" or value.startswith("plugin:") else "eslint-config"
    name = parent(value.removeprefix("plugin:")) if value.startswith("plugin:") else value
    scope, _, name = split_specifier(name)[0].rpartition("/")
    if name.startswith("@"):
        return f"{name}/{prefix}"
    return join(scope, name if name.startswith(prefix) else f"{prefix}-{name}")


def _check_pyproject(project: Project, path: str) -> Iterator[_StaleValue]:
    config, folder = project.load(path), parent(path)
    for keys in (("project", "scripts"), ("tool", "poetry", "scripts")):
        for name, value in table_at(config, *keys).items():
            if isinstance(value, str) and not _module_exists(project, path, value.partition(":")[0].strip()):
                yield ".".join([*keys, name]), value, "path_not_found"
    for value in strings_in(table_at(config, "tool", "pytest", "ini_options").get("testpaths")):
        if "*" not in value and not project.exists(join(folder, value)):
            yield "tool.pytest.ini_options.testpaths", value, "path_not_found"


def _module_exists(project: Project, manifest: str, module: str) -> bool:
    if not module or module.startswith("."):
        return False
    files = PythonResolver(project).resolve(manifest, Import(module, (), ImportKind.RUNTIME, 0)).files
    name = module.rpartition(".")[2]
    return any(file.rpartition(".")[0].removesuffix("/__init__").endswith(name) for file in files)


def _check_cargo(project: Project, path: str) -> Iterator[_StaleValue]:
    config = project.load(path)
    binaries = config.get("bin")
    named = {
        "workspace.members": table_at(config, "workspace").get("members"),
        "lib.path": table_at(config, "lib").get("path"),
        "bin.path": [table_at(each).get("path") for each in binaries] if isinstance(binaries, list) else None,
        "dependencies.path": [
            table_at(each).get("path") for each in table_at(config, "dependencies").values()
        ],
    }
    for field, values in named.items():
        for value in strings_in(values):
            target = join(parent(path), value)
            if "*" not in value and not target.startswith("..") and not project.exists(target):
                yield field, value, "path_not_found"
