"""A file as the index sees it: counted terms, defined names, and passages that follow its definitions."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from pathfinder.codebase.terms import Vocabulary
from pathfinder.languages.parsed_file import Symbol

_PASSAGE_LINES = 60
# A term in a definition's name, a folder or the file's name counts as this many uses in the text.
_NAME_BOOST = 3
_FOLDER_BOOST = 4
_FILE_NAME_BOOST = 12
# Stands in for a parser in the languages that have none here: a keyword and a name, or a C-like signature.
_LOOKS_DEFINED = (
    r"\s{0,8}(?:\w+ ){0,4}?(?:class|def|defmodule|defp|enum|fun|func|function|interface|module|object"
    r"|protocol|sub|trait|message|#define) +(?:self\.)?(\w+)"
    r"|(?:typedef )?struct (\w+)\s*\{?$"
    r"|(?:(?=\w)|\s{1,8}(?=public |private |protected |internal ))"
    r"(?:[\w<>\[\]?:]+[ *&]+){0,6}(?:\w+::)?(\w+) ?\([^;]*$"
)
INDEX_NAMES = frozenset({"__init__", "index", "mod", "lib", "main"})


class CodePassage(NamedTuple):
    """A stretch of a file: the definition that it is in, its first line, and its terms joined by spaces."""

    name: str
    line: int
    terms: str


class FileTerms(NamedTuple):
    """What the index keeps of one file. `length` is the number of terms in its text."""

    counts: Counter[str]
    length: int
    defines: set[str]
    passages: list[CodePassage]


def analyse_file(path: str, text: str, symbols: list[Symbol], vocabulary: Vocabulary) -> FileTerms:
    """Count a file's terms, collect the names that it defines, and cut it into passages."""
    lines = unicodedata.normalize("NFC", text).split("\n")
    starts = _passage_starts(symbols, len(lines))
    ends = [line for _, line in starts[1:]] + [len(lines) + 1]
    bodies = ["\n".join(lines[start - 1 : end - 1]) for (_, start), end in zip(starts, ends, strict=True)]
    names = " ".join(symbol.name.rpartition(".")[2] for symbol in symbols if symbol.kind != "variable")
    name_terms, folder_terms, file_terms, *passage_terms = vocabulary.joined_terms(
        [names, *split_path(path), *bodies]
    )
    body = " ".join(passage_terms).split()
    counts = Counter(body + name_terms.split() * _NAME_BOOST)
    in_path = dict.fromkeys(folder_terms.split(), _FOLDER_BOOST)
    counts.update(in_path | dict.fromkeys(file_terms.split(), _FILE_NAME_BOOST))
    defines = {".".join(symbol.name.split(".")[-depth:]) for symbol in symbols for depth in (1, 2)}
    passages = [
        CodePassage(*start, terms) for start, terms in zip(starts, passage_terms, strict=True) if terms
    ]
    return FileTerms(counts, len(body), defines, passages)


def guess_symbols(text: str) -> list[Symbol]:
    """Guess definitions from the shape of each line, without a parser. Each runs up to the next."""
    looks_defined = re.compile(_LOOKS_DEFINED)  # here, as a search of a warm index has no use for it
    lines = text.split("\n")
    starts = []
    for number, line in enumerate(lines, 1):
        if match := looks_defined.match(line[:200]):
            starts.append((number, match[match.lastindex or 0]))
    ends = [number - 1 for number, _ in starts[1:]] + [len(lines)]
    return [Symbol(name, "function", start, end) for (start, name), end in zip(starts, ends, strict=False)]


def split_path(path: str) -> tuple[str, str]:
    """Return the words of a path's folders and of its name. An `index` file goes by its folder's name."""
    *folders, name = path.split("/")
    name = name.rpartition(".")[0] or name
    if name in INDEX_NAMES and folders:
        name = f"{folders.pop()} {name}"
    return " ".join(folders), name


def _passage_starts(symbols: list[Symbol], line_count: int) -> list[tuple[str, int]]:
    """List the name and first line of each passage.

    Each function is a passage, and so is what lies between functions. Long ones are cut.
    """
    names = {1: ""}
    function_end = 0
    for symbol in symbols:
        if symbol.kind != "variable" and symbol.start > function_end:
            names[symbol.start] = symbol.name
            names[symbol.end + 1] = symbol.name.rpartition(".")[0]
            if symbol.kind in ("function", "method") and symbol.end - symbol.start < 4 * _PASSAGE_LINES:
                function_end = symbol.end
    passages = []
    for start, end in pairwise([*sorted(names), line_count + 1]):
        for line in range(start, end, _PASSAGE_LINES):
            passages.append((names[start], line))
    return passages or [("", 1)]
