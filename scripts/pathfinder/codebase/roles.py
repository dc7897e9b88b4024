"""What a file is for, judged from its path by the conventions that ecosystems share."""

import re
from typing import Literal

from pathfinder.languages.parsed_file import LANGUAGES, extension

Role = Literal["source", "test", "example", "vendored", "markup", "config", "docs", "other"]

_ENDINGS: dict[Role, str] = {
    "source": " ".join(LANGUAGES)
    + " astro bash c cc clj cljs cpp cs cu cxx dart el erl ex exs f90 fs groovy h hh hpp hs jl kt lua m ml"
    + " mli mm nim php pl pm proto ps1 pxd pyx r rb scala sh sol sql swift tcl tf zig zsh"
    + " asm bat coffee elm gd hxx nix pas rkt sv vb vhd vim",
    "markup": "css ejs erb graphql hbs htm html j2 jinja jinja2 less sass scss tmpl tpl twig",
    "config": "ac am cfg cmake conf gradle ini json jsonc kts mk mod prisma properties toml xml yaml yml",
    "docs": "adoc md mdx rst txt",
}
_BY_ENDING = {ending: kind for kind, endings in _ENDINGS.items() for ending in endings.split()}
_BUILD_FILES = ("cmakelists.txt", "requirements.txt")

_TEST = re.compile(
    r"(^|/)((\w+[-_])?tests?|specs?|e2e|testdata|testsuite|__tests__|__mocks__|cypress)/"
    r"|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|([-_.]tests?|\.spec|\.cy)\.\w+$|[-_]spec\.(rb|lua|[jt]s)$"
    r"|[a-z0-9](Tests?|IT)\.(java|kt|scala|cs|php|swift|groovy)$"
)
_EXAMPLE = re.compile(r"(^|/)(examples?|samples?|demos?|bench|benches|benchmarks?|docs?|fixtures)/")
_VENDORED = re.compile(
    r"(^|/)(_?vendor(ed)?|third[-_]?party|dist|generated|__generated__)/|^(build|target|out|coverage)/"
    r"|[-.](min|bundle|generated|gen|pb)\.\w+$|_pb2(_grpc)?\.pyi?$"
)
_MACHINE_MADE = re.compile(r"[-.]lock\.(json|yaml)$|\.min\.(js|css)$|\.egg-info/|shrinkwrap\.json$")
# Folders that mislead. Below a JVM source root they spell a package name, such as com/example. And a Python
# package's `test` subpackage is often part of the product; real tests in it still show by their names.
_NO_ROLE = re.compile(r"(?<=src/main/).*/|(?<=/)test/(?=[^/]*\.py$)")


def is_code(path: str) -> bool:
    return _BY_ENDING.get(extension(path)) == "source"


def by_name(path: str) -> Role | None:
    """The role that the file's name alone suggests; None for images, data and the like."""
    name = path.rpartition("/")[2]
    _, dot, ending = name.rpartition(".")
    if not dot:
        return "docs" if name.isupper() else "config"  # README and LICENSE; Makefile and scripts
    return "config" if name.lower() in _BUILD_FILES else _BY_ENDING.get(ending.lower())


def role(path: str) -> Role:
    kind = by_name(path)
    if kind is None or _MACHINE_MADE.search(path):
        return "other"
    path = _NO_ROLE.sub("", path)
    if _VENDORED.search(path):
        return "vendored"
    if _TEST.search(path):
        return "test"
    return "example" if kind != "docs" and _EXAMPLE.search(path) else kind
