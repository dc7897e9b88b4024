"""What a file is for, judged from its path by the conventions that ecosystems share."""

import re
from typing import Literal

from pathfinder.languages.api import language_of
from pathfinder.languages.file_types import BY_EXTENSION, Category

Role = Literal["source", "test", "example", "vendored", "markup", "config", "docs", "other"]

_BY_CATEGORY: dict[Category, Role] = {
    Category.CODE: "source",
    Category.MARKUP: "markup",
    Category.CONFIG: "config",
    Category.PROSE: "docs",
}
_BY_ENDING = {ending: _BY_CATEGORY.get(entry.category) for ending, entry in BY_EXTENSION.items()}
_BUILD_FILES = ("cmakelists.txt", "requirements.txt")

# The patterns of `role_of` are compiled on first use, as a search of a warm index needs none of them.

# What many languages share, and the customs of those that have no module. A module adds its own.
_TEST = (
    r"(^|/)((\w+[-_])?tests?|specs?|e2e|testdata|testsuite|__tests__|__mocks__|cypress)/"
    r"|(^|/)(test_[^/]*|tests?\.\w+)$"
    r"|([-_.]tests?|\.spec|\.cy)\.\w+$|[-_]spec\.lua$"
    r"|[a-z0-9](Tests?|IT)\.(scala|groovy)$"
    r"|(^|/)([\w.]*[a-zI.])?Tests/|\.(Test|Specs)/|(^|/)src/[a-z]+Test/"
)
_EXAMPLE = r"(^|/)(examples?|samples?|demos?|bench|benches|benchmarks?|docs?|fixtures|Examples|Samples)/"
_VENDORED = (
    r"(^|/)(_?vendor(ed)?|(third|3rd)[-_]?party|Pods|Carthage|dist|generated|__generated__)/|^(build|target|out|coverage|deps|extern)/"
    r"|[-.](min|bundle|generated|gen|pb)\.\w+$|_pb2(_grpc)?\.pyi?$"
    r"|\.([dD]esigner|g|g\.i)\.cs$|(^|/)obj/(Debug|Release)/"
)
_NOT_WORTH_READING = r"[-.]lock\.(json|yaml)$|\.min\.(js|css)$|\.egg-info/|shrinkwrap\.json$"
# Folders that mislead. Below a JVM source root they spell a package name, such as com/example. And a Python
# package's `test` subpackage is often part of the product; real tests in it still show by their names.
_MISLEADING_FOLDERS = r"(?<=src/main/).*/|(?<=/)test/(?=[^/]*\.py$)"
_TEST_AFFIX = re.compile(r"^test_|^Test(?=[A-Z])|[-_](tests?|spec)$|(?<=[a-z0-9])(Tests?|Spec|IT)$")
_FOLDER_NAMESAKES = frozenset({"__init__", "index", "mod", "lib", "main", "test", "tests"})


def role_by_name(path: str) -> Role | None:
    """Return the role that a file's name alone suggests, or None for images, data and the like."""
    name = path.rpartition("/")[2]
    _, dot, ending = name.rpartition(".")
    if not dot:
        return "docs" if name.isupper() else "config"  # README and LICENSE; Makefile and scripts
    if name.lower() in _BUILD_FILES:
        return "config"
    return _BY_ENDING.get(ending.lower())


def role_of(path: str) -> Role:
    """Return what a file is for, judged by its name and its folders."""
    role = role_by_name(path)
    if role is None or re.search(_NOT_WORTH_READING, path):
        return "other"
    path = re.sub(_MISLEADING_FOLDERS, "", path)
    if re.search(_VENDORED, path):
        return "vendored"
    if _is_test(path):
        return "test"
    if role != "docs" and re.search(_EXAMPLE, path):
        return "example"
    return role


def subject_of(path: str) -> str:
    """Name what a file is about, so that `cart.py`, `cart/index.ts` and `CartTest.java` all give "cart"."""
    *folders, name = path.split("/")
    name = name.lstrip(".").partition(".")[0]
    if name in _FOLDER_NAMESAKES and folders:
        name = folders[-1]
    return _TEST_AFFIX.sub("", name).replace("_", "").replace("-", "").lower()


def _is_test(path: str) -> bool:
    if re.search(_TEST, path):
        return True
    language = language_of(path)
    if language is None or not language.tests.path_pattern:
        return False
    return re.search(language.tests.path_pattern, path) is not None
