"""Python."""

from collections import Counter

from pathfinder.languages.language import Ecosystem, ProgrammingLanguage, Scoping, TestConventions
from pathfinder.languages.manifests import Manifests
from pathfinder.languages.python import parser, requirements
from pathfinder.languages.python.resolver import PythonResolver


def _implied_frameworks(project: Manifests, assertions: Counter[str]) -> list[str]:
    """Tests that mostly use a bare `assert` run under pytest, whether or not they import it."""
    if assertions["assert statement"] > assertions["self.assert...()"]:
        return ["pytest"]
    return []


LANGUAGE = ProgrammingLanguage(
    name="python",
    syntax_tree=parser.syntax_tree,
    parse=parser.parse,
    create_resolver=lambda project, parsed_files: PythonResolver(project),
    tests=TestConventions(
        frameworks={name: name for name in ("pytest", "unittest", "django.test", "hypothesis")},
        path_pattern=r"(^|/)conftest\.py$",
        implied_frameworks=_implied_frameworks,
    ),
    ecosystem=Ecosystem(
        "python_", requirements.MANIFESTS, requirements.dependencies, requirements.normalize_name
    ),
    scoping=Scoping(needs_imports=True, exports_aliases=True),
    declaration_suffixes=(".pyi",),
)
