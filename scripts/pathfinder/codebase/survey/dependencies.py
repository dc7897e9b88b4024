"""The libraries that a package declares, by ecosystem, each with the file that declares it."""

import ast
import configparser
import re
import warnings
from collections.abc import Iterator

from pathfinder.codebase.imports import go, rust
from pathfinder.codebase.manifests import Manifests, join, strings, table

PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile")
JVM_MANIFESTS = ("pom.xml", "build.gradle", "build.gradle.kts", "build.sbt")

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)")
_JVM_ARTIFACT = re.compile(r"<artifactId>\s*([\w.-]+)|[\"'][\w.-]+:([\w.-]+)")


def declared(project: Manifests, folder: str) -> dict[str, dict[str, str]]:
    cargo, go_mod = join(folder, "Cargo.toml"), join(folder, "go.mod")
    return {
        "node": dict.fromkeys(_node_foundations(project, folder), join(folder, "package.json")),
        "python": {
            python_name(match[1]): path
            for path, line in _python_requirements(project, folder)
            if (match := _REQUIREMENT.match(line))
        },
        "go": dict.fromkeys(go.requirements(project.text(go_mod)), go_mod),
        "rust": dict.fromkeys(rust.dependencies(project.load(cargo)), cargo),
        "jvm": {
            maven or gradle: join(folder, name)
            for name in JVM_MANIFESTS
            for maven, gradle in _JVM_ARTIFACT.findall(project.text(join(folder, name)))
        },
    }


def node(project: Manifests, folder: str) -> list[str]:
    manifest = project.load(join(folder, "package.json"))
    kinds = ("dependencies", "devDependencies", "peerDependencies")
    return [name for kind in kinds for name in table(manifest, kind)]


def _node_foundations(project: Manifests, folder: str) -> list[str]:
    """What a package is built on. A published library with an adapter for Next.js is no Next.js app."""
    manifest = project.load(join(folder, "package.json"))
    is_library = not manifest.get("private") and bool({"exports", "module", "types"} & manifest.keys())
    return list(table(manifest, "dependencies")) if is_library else node(project, folder)


def python_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _python_requirements(project: Manifests, folder: str) -> Iterator[tuple[str, str]]:
    """What is needed to run. Extras are left out: a library with a Flask extra is no web service."""
    pyproject, setup_py, setup_cfg, _, pipfile = (join(folder, name) for name in PYTHON_MANIFESTS)
    found = {
        pyproject: [
            *strings(table(project.load(pyproject), "project").get("dependencies")),
            *table(project.load(pyproject), "tool", "poetry", "dependencies"),
        ],
        setup_py: _install_requires(project.text(setup_py)),
        setup_cfg: _configured_requires(project.text(setup_cfg)),
        pipfile: list(table(project.load(pipfile), "packages")),
    }
    for name in ("requirements.txt", "requirements.in", "requirements/base.txt", "requirements/prod.txt"):
        found[join(folder, name)] = project.text(join(folder, name)).split("\n")
    return ((path, line) for path, lines in found.items() for line in lines)


def _install_requires(setup_py: str) -> list[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(setup_py)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    values = [
        each.value for each in nodes if isinstance(each, ast.keyword) and each.arg == "install_requires"
    ]
    names = {value.id for value in values if isinstance(value, ast.Name)}
    assignments = (each for each in nodes if isinstance(each, ast.Assign))
    values += [each.value for each in assignments if getattr(each.targets[0], "id", None) in names]
    return strings(
        [each.value for value in values for each in ast.walk(value) if isinstance(each, ast.Constant)]
    )


def _configured_requires(setup_cfg: str) -> list[str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(setup_cfg)
    except configparser.Error:
        return []
    return parser.get("options", "install_requires", fallback="").split("\n")
