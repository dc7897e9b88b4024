"""The libraries that a Python package needs in order to run."""

import ast
import configparser
import re
import warnings
from collections.abc import Iterator

from pathfinder.filetree.paths import join
from pathfinder.languages.manifests import Manifests, strings_in, table_at

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile")


_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)")


def dependencies(project: Manifests, folder: str) -> dict[str, str]:
    """Map each library that the package in a folder requires to the file that says so."""
    declared = {}
    for path, line in _requirement_lines(project, folder):
        if match := _REQUIREMENT.match(line):
            declared[normalize_name(match[1])] = path
    return declared


def normalize_name(name: str) -> str:
    """Spell a distribution's name as PyPI compares it: `Flask_Login` gives `flask-login`."""
    return re.sub(r"[-_.]+", "-", name).lower()


def _requirement_lines(project: Manifests, folder: str) -> Iterator[tuple[str, str]]:
    """Yield each requirement with its file.

    Extras are left out, because a library with a Flask extra is no web service.
    """
    pyproject, setup_py, setup_cfg, _, pipfile = (join(folder, name) for name in MANIFESTS)
    by_file = {
        pyproject: [
            *strings_in(table_at(project.load(pyproject), "project").get("dependencies")),
            *table_at(project.load(pyproject), "tool", "poetry", "dependencies"),
        ],
        setup_py: _setup_py_requirements(project.text(setup_py)),
        setup_cfg: _setup_cfg_requirements(project.text(setup_cfg)),
        pipfile: list(table_at(project.load(pipfile), "packages")),
    }
    for name in ("requirements.txt", "requirements.in", "requirements/base.txt", "requirements/prod.txt"):
        by_file[join(folder, name)] = project.text(join(folder, name)).split("\n")
    return ((path, line) for path, lines in by_file.items() for line in lines)


def _setup_py_requirements(setup_py: str) -> list[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(setup_py)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    values = []
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg == "install_requires":
            values.append(node.value)
    # The list is often kept in a variable.
    variables = {value.id for value in values if isinstance(value, ast.Name)}
    for node in nodes:
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", None) in variables:
            values.append(node.value)
    requirements = []
    for value in values:
        requirements += strings_in([node.value for node in ast.walk(value) if isinstance(node, ast.Constant)])
    return requirements


def _setup_cfg_requirements(setup_cfg: str) -> list[str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(setup_cfg)
    except configparser.Error:
        return []
    return parser.get("options", "install_requires", fallback="").split("\n")
