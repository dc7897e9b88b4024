"""The way into parsing. Each function picks the language by the file's extension."""

import importlib
from functools import cache
from typing import TYPE_CHECKING

from pathfinder.languages.file_types import FILE_TYPES, file_type
from pathfinder.languages.parsed_file import ParsedFile, SpanKind, Symbol, SyntaxSpan

if TYPE_CHECKING:
    from pathfinder.languages.language import ProgrammingLanguage

__all__ = [
    "SpanKind",
    "Symbol",
    "SyntaxSpan",
    "all_languages",
    "comment_and_string_spans",
    "family_of",
    "find_symbols",
    "language_of",
    "parse_file",
]


def language_of(path: str) -> "ProgrammingLanguage | None":
    """Return the language that parses a file, or None if there is none."""
    entry = file_type(path)
    if entry is None or entry.module is None:
        return None
    return _load(entry.module)


def family_of(path: str) -> str:
    """Name the languages whose definitions a file can use, or return "" if its own is not parsed."""
    language = language_of(path)
    if language is None:
        return ""
    return language.family or language.name


def all_languages() -> "list[ProgrammingLanguage]":
    """Load every language that has a module."""
    modules = dict.fromkeys(entry.module for entry in FILE_TYPES if entry.module)
    return [_load(module) for module in modules]


def parse_file(path: str, text: str) -> ParsedFile:
    """Read a file's definitions, imports and exports. They are empty if its language is not parsed.

    A file with syntax errors gives what could be read, and the result names the `problem`.
    """
    language = language_of(path)
    if language is None:
        return ParsedFile()
    return language.parse(path, text)


def find_symbols(path: str, text: str) -> list[Symbol]:
    """List a file's definitions in the order they start, outer before inner."""
    return parse_file(path, text).symbols


def comment_and_string_spans(path: str, text: str) -> list[SyntaxSpan] | None:
    """List a file's comments and string literals in order, or return None if its language is not parsed.

    Spans never overlap. Code that is interpolated into a string is left out of the string's spans. Of a Vue
    or Svelte component, only the script blocks are read.
    """
    language = language_of(path)
    if language is None:
        return None
    return language.syntax_tree(path, text).comment_and_string_spans()


@cache
def _load(module: str) -> "ProgrammingLanguage":
    """Import a language's module on first use, so that a search of a warm index loads no parser."""
    language: ProgrammingLanguage = importlib.import_module(f"pathfinder.languages.{module}").LANGUAGE
    return language
