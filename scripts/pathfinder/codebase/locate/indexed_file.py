"""A file as the index sees it: counted terms, defined names, and passages that follow its definitions."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from pathfinder.codebase.locate.terms import Vocabulary
from pathfinder.languages.parsed_file import Symbol

_PASSAGE_LINES = 60
# How many uses in the body of a file one use is worth.
_NAME_WORTH, _FOLDER_WORTH, _FILE_NAME_WORTH = 3, 4, 12
# Stands in for a parser in the languages that have none here: a keyword and a name, or a C-like signature.
_LOOKS_DEFINED = re.compile(
    r"\s{0,8}(?:\w+ ){0,4}?(?:class|def|defmodule|defp|enum|fun|func|function|interface|module|object"
    r"|protocol|sub|trait|message|#define) +(?:self\.)?(\w+)"
    r"|(?:typedef )?struct (\w+)\s*\{?$"
    r"|(?:(?=\w)|\s{1,8}(?=public |private |protected |internal ))"
    r"(?:[\w<>\[\]?:]+[ *&]+){0,6}(?:\w+::)?(\w+) ?\([^;]*$"
)
INDEX_NAMES = frozenset({"__init__", "index", "mod", "lib", "main"})


class Passage(NamedTuple):
    name: str
    line: int
    terms: str


class Document(NamedTuple):
    counts: Counter[str]
    length: int
    defines: set[str]
    passages: list[Passage]


def document(path: str, text: str, symbols: list[Symbol], vocabulary: Vocabulary) -> Document:
    lines = unicodedata.normalize("NFC", text).split("\n")
    starts = _passage_starts(symbols, len(lines))
    ends = [line for _, line in starts[1:]] + [len(lines) + 1]
    bodies = ["\n".join(lines[start - 1 : end - 1]) for (_, start), end in zip(starts, ends, strict=True)]
    names = " ".join(symbol.name.rpartition(".")[2] for symbol in symbols if symbol.kind != "variable")
    name_terms, folder_terms, file_terms, *streams = vocabulary.streams([names, *split_path(path), *bodies])
    body = " ".join(streams).split()
    counts = Counter(body + name_terms.split() * _NAME_WORTH)
    in_path = dict.fromkeys(folder_terms.split(), _FOLDER_WORTH)
    counts.update(in_path | dict.fromkeys(file_terms.split(), _FILE_NAME_WORTH))
    defines = {".".join(symbol.name.split(".")[-depth:]) for symbol in symbols for depth in (1, 2)}
    passages = [Passage(*start, stream) for start, stream in zip(starts, streams, strict=True) if stream]
    return Document(counts, len(body), defines, passages)


def guessed_symbols(text: str) -> list[Symbol]:
    lines = text.split("\n")
    matches = ((number, _LOOKS_DEFINED.match(line[:200])) for number, line in enumerate(lines, 1))
    found = [(number, match[match.lastindex or 0]) for number, match in matches if match]
    ends = [number - 1 for number, _ in found[1:]] + [len(lines)]
    return [Symbol(name, "function", start, end) for (start, name), end in zip(found, ends, strict=False)]


def split_path(path: str) -> tuple[str, str]:
    """The folders and the file's name. An `index` file goes by the name of its folder."""
    *folders, name = path.split("/")
    name = name.rpartition(".")[0] or name
    if name in INDEX_NAMES and folders:
        name = f"{folders.pop()} {name}"
    return " ".join(folders), name


def _passage_starts(symbols: list[Symbol], line_count: int) -> list[tuple[str, int]]:
    """Each function, and what lies between functions, cut so that no passage is long."""
    names = {1: ""}
    function_end = 0
    for symbol in symbols:
        if symbol.kind != "variable" and symbol.start > function_end:
            names[symbol.start] = symbol.name
            names[symbol.end + 1] = symbol.name.rpartition(".")[0]
            if symbol.kind in ("function", "method") and symbol.end - symbol.start < 4 * _PASSAGE_LINES:
                function_end = symbol.end
    starts = sorted(names)
    return [
        (names[start], line)
        for start, end in zip(starts, [*starts[1:], line_count + 1], strict=True)
        for line in range(start, end, _PASSAGE_LINES)
    ] or [("", 1)]
