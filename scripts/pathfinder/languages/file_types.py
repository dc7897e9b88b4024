"""The table of programming languages and of the other kinds of text file that projects hold.

To have a language parsed, write a module in this package that defines `LANGUAGE`, and name that module in
the language's line. The table imports no parser, so looking up a file's type is cheap.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from pathfinder.filetree.paths import extension


class Category(StrEnum):
    """What the files of one type hold."""

    CODE = "code"
    MARKUP = "markup"
    CONFIG = "config"
    DATA = "data"
    PROSE = "prose"


class FileType(NamedTuple):
    """A kind of file. `extensions` are separated by spaces, and `comment_marks` are what opens a comment."""

    name: str
    category: Category
    extensions: str
    comment_marks: tuple[str, ...] = ()
    module: str | None = None


_HASH = ("#",)
_SLASHES = ("//", "/*")
_TAG = ("<!--",)

FILE_TYPES = (
    FileType("Python", Category.CODE, "py pyi", _HASH, module="python"),
    FileType("JavaScript", Category.CODE, "js jsx mjs cjs", _SLASHES, module="javascript"),
    FileType("TypeScript", Category.CODE, "ts tsx mts cts", _SLASHES, module="javascript"),
    FileType("Vue", Category.CODE, "vue", _SLASHES + _TAG, module="javascript"),
    FileType("Svelte", Category.CODE, "svelte", _SLASHES + _TAG, module="javascript"),
    FileType("Go", Category.CODE, "go", _SLASHES, module="go"),
    FileType("Rust", Category.CODE, "rs", _SLASHES, module="rust"),
    FileType("Java", Category.CODE, "java", _SLASHES, module="java"),
    FileType("C", Category.CODE, "c h", _SLASHES, module="c"),
    FileType("C++", Category.CODE, "cc cpp cxx hh hpp hxx inl ipp tpp", _SLASHES, module="cpp"),
    FileType("C#", Category.CODE, "cs", _SLASHES, module="csharp"),
    FileType("Ruby", Category.CODE, "rb rake", ("#", "=begin"), module="ruby"),
    FileType("PHP", Category.CODE, "php", _SLASHES + _HASH, module="php"),
    FileType("Kotlin", Category.CODE, "kt", _SLASHES, module="kotlin"),
    FileType("Swift", Category.CODE, "swift", _SLASHES, module="swift"),
    FileType("Assembly", Category.CODE, "asm", (";",)),
    FileType("Astro", Category.CODE, "astro", _SLASHES + _TAG),
    FileType("Batch", Category.CODE, "bat", ("::", "REM ")),
    FileType("Clojure", Category.CODE, "clj cljs", (";",)),
    FileType("CoffeeScript", Category.CODE, "coffee", _HASH),
    FileType("CUDA", Category.CODE, "cu", _SLASHES),
    FileType("Cython", Category.CODE, "pxd pyx", _HASH),
    FileType("Dart", Category.CODE, "dart", _SLASHES),
    FileType("Elixir", Category.CODE, "ex exs", _HASH),
    FileType("Elm", Category.CODE, "elm", ("--", "{-")),
    FileType("Emacs Lisp", Category.CODE, "el", (";",)),
    FileType("Erlang", Category.CODE, "erl", ("%",)),
    FileType("F#", Category.CODE, "fs", ("//", "(*")),
    FileType("Fortran", Category.CODE, "f90", ("!",)),
    FileType("GDScript", Category.CODE, "gd", _HASH),
    FileType("Groovy", Category.CODE, "groovy", _SLASHES),
    FileType("Haskell", Category.CODE, "hs", ("--", "{-")),
    FileType("Julia", Category.CODE, "jl", _HASH),
    FileType("Lua", Category.CODE, "lua", ("--",)),
    FileType("Nim", Category.CODE, "nim", _HASH),
    FileType("Nix", Category.CODE, "nix", ("#", "/*")),
    FileType("Objective-C", Category.CODE, "m mm", _SLASHES),
    FileType("OCaml", Category.CODE, "ml mli", ("(*",)),
    FileType("Pascal", Category.CODE, "pas", ("//", "(*", "{")),
    FileType("Perl", Category.CODE, "pl pm", _HASH),
    FileType("PowerShell", Category.CODE, "ps1", ("#", "<#")),
    FileType("Protocol Buffers", Category.CODE, "proto", _SLASHES),
    FileType("R", Category.CODE, "r", _HASH),
    FileType("Racket", Category.CODE, "rkt", (";",)),
    FileType("Scala", Category.CODE, "scala", _SLASHES),
    FileType("Shell", Category.CODE, "sh bash zsh fish", _HASH),
    FileType("Solidity", Category.CODE, "sol", _SLASHES),
    FileType("SQL", Category.CODE, "sql", ("--", "/*")),
    FileType("SystemVerilog", Category.CODE, "sv", _SLASHES),
    FileType("Tcl", Category.CODE, "tcl", _HASH),
    FileType("Terraform", Category.CODE, "tf", _SLASHES + _HASH),
    FileType("VHDL", Category.CODE, "vhd", ("--",)),
    FileType("Vim script", Category.CODE, "vim", ('"',)),
    FileType("Visual Basic", Category.CODE, "vb", ("'",)),
    FileType("Zig", Category.CODE, "zig", ("//",)),
    FileType("CSS", Category.MARKUP, "css", ("/*",)),
    FileType("Sass and Less", Category.MARKUP, "less sass scss", _SLASHES),
    FileType("GraphQL", Category.MARKUP, "graphql", _HASH),
    FileType("HTML", Category.MARKUP, "htm html", ("<!--", "{#")),
    FileType(
        "Template",
        Category.MARKUP,
        "cshtml ejs erb haml hbs j2 jinja jinja2 razor slim tmpl tpl twig xaml",
        ("<!--", "{#", "<%#"),
    ),
    FileType("Build script", Category.CONFIG, "ac am cmake mk", _HASH),
    FileType("Go module", Category.CONFIG, "mod", ("//",)),
    FileType("Gradle", Category.CONFIG, "gradle kts", _SLASHES),
    FileType("JSON", Category.CONFIG, "json jsonc", _SLASHES),
    FileType("Prisma", Category.CONFIG, "prisma", ("//",)),
    FileType("Settings", Category.CONFIG, "cfg conf ini properties", ("#", ";")),
    FileType("TOML", Category.CONFIG, "toml", _HASH),
    FileType("XML", Category.CONFIG, "csproj props xml", _TAG),
    FileType("YAML", Category.CONFIG, "yaml yml", _HASH),
    FileType("Data", Category.DATA, "bib csv diff ipynb jsonl patch tsv"),
    FileType("Prose", Category.PROSE, "adoc md mdx rst txt"),
)
BY_EXTENSION = {ending: entry for entry in FILE_TYPES for ending in entry.extensions.split()}


def file_type(path: str) -> FileType | None:
    """Look up a file's type by its extension."""
    return BY_EXTENSION.get(extension(path))


def is_code(path: str) -> bool:
    """Return whether a file is in a programming language, parsed or not."""
    entry = file_type(path)
    return entry is not None and entry.category is Category.CODE


def is_parsed(path: str) -> bool:
    """Return whether a file is in a language that has a module here."""
    entry = file_type(path)
    return entry is not None and entry.module is not None


def unparsed_languages(paths: Iterable[str]) -> list[str]:
    """List the programming languages of some files that have no module here, in alphabetical order."""
    entries = {file_type(path) for path in paths}
    return sorted(
        each.name for each in entries if each and each.category is Category.CODE and not each.module
    )


def parsed_language_names() -> list[str]:
    """List the names of the languages that have a module here."""
    return [entry.name for entry in FILE_TYPES if entry.module]
