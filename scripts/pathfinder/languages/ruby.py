"""Ruby. Rails loads files without `require`, so a constant leads to the file that defines it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import tree_sitter_ruby
from tree_sitter import Node

from pathfinder.filetree.paths import file_name, join, parent
from pathfinder.languages.declared_names import nearest
from pathfinder.languages.language import (
    Ecosystem,
    ImportTarget,
    ProgrammingLanguage,
    Scoping,
    TestConventions,
)
from pathfinder.languages.manifests import Manifests
from pathfinder.languages.parsed_file import INLINE_USE, Import, ImportKind, ParsedFile
from pathfinder.languages.syntax import Grammar, SyntaxTree, field_text, node_text, start_line

_METHODS = frozenset({"method", "singleton_method"})
_REQUIRES = """
(call method: (identifier) @loader arguments: (argument_list (string . (string_content) .) .)
  (#any-of? @loader "require" "require_relative" "require_dependency" "autoload" "load") !receiver) @node
"""
_CONSTANT = re.compile(r"(::)?[A-Z]\w*(::[A-Z]\w*)*")
# What these files define, they mostly reopen from a library.
_MONKEY_PATCHES = re.compile(r"(^|/)(initializers|core_ext|monkey\w*|patches)[/.]|\.rake$")
_GEM = re.compile(r"""^\s*(?:gem|\w+\.add_\w*dependency)[\s(]+["']([\w.-]+)""", re.MULTILINE)
_LOAD_PATH = re.compile(r"(.*/)?(lib|spec|test|app/\w+)/|")
_STANDARD_LIBRARY = re.compile(
    r"base64|benchmark|cgi|csv|date|delegate|digest|English|erb|etc|fileutils|forwardable|io|ipaddr|json|logger|net"
    r"|open3|open-uri|openssl|optparse|ostruct|pathname|pp|securerandom|set|shellwords|singleton|socket|stringio"
    r"|strscan|tempfile|time|timeout|tmpdir|uri|yaml|zlib"
)
# A file that opens one of these adds to Ruby's own, so using the constant doesn't lead to that file.
_CORE_CONSTANTS = re.compile(
    r"Array|BasicObject|Class|Comparable|Date|DateTime|Dir|Enumerable|Exception|FalseClass|File|Float|Hash|IO"
    r"|Integer|Kernel|Module|NilClass|Numeric|Object|Pathname|Proc|Range|Regexp|Set|StandardError|String|Struct"
    r"|Symbol|Thread|Time|TrueClass|URI"
)
_BINDINGS = """
(method_parameters (identifier) @local)
(block_parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(optional_parameter name: (identifier) @local)
(keyword_parameter name: (identifier) @local)
(splat_parameter name: (identifier) @local)
(block_parameter name: (identifier) @local)
(assignment left: [(identifier) @local (left_assignment_list (identifier) @local)])
(operator_assignment left: (identifier) @local)
(call method: (identifier) @macro arguments: (argument_list (simple_symbol) @member)
  (#any-of? @macro "attr_reader" "attr_writer" "attr_accessor"))
(call method: (identifier) @macro arguments: (argument_list . (simple_symbol) @member)
  (#any-of? @macro "scope" "has_many" "has_one" "belongs_to" "alias_method" "define_method"))
"""


def _symbol_name(node: Node) -> str:
    """Name a definition with dots. Of assignments, only those to a constant define anything."""
    if node.type == "assignment":
        left = node.child_by_field_name("left")
        return node_text(left) if left is not None and left.type == "constant" else ""
    name = field_text(node, "name").removeprefix("::").replace("::", ".")
    return name if re.fullmatch(r"[\w.]+[?!=]?", name) else ""


def _symbol_kind(node: Node, kind: str) -> str:
    return "function" if kind == "method" and node.parent and node.parent.type == "program" else kind


_GRAMMAR = Grammar(
    load=tree_sitter_ruby.language,
    definitions={"class": "class", "module": "module", "assignment": "variable"}
    | dict.fromkeys(_METHODS, "method"),
    functions=_METHODS,
    comments=("comment",),
    strings=("string", "string_array", "heredoc_body", "regex", "subshell", "character"),
    interpolations=("interpolation",),
    symbol_name=_symbol_name,
    symbol_kind=_symbol_kind,
    bindings=_BINDINGS,
    blocks=frozenset({"block", "do_block", "lambda"}),
    # Callbacks and `send` name a method by a symbol.
    identifiers=("constant", "simple_symbol"),
    calls_skip_locals=True,
)


def syntax_tree(path: str, text: str) -> SyntaxTree:
    """Parse a Ruby file with tree-sitter."""
    return SyntaxTree(_GRAMMAR, text)


def parse(path: str, text: str) -> ParsedFile:
    """Read a Ruby file's definitions, requires and used constants."""
    tree = syntax_tree(path, text)
    parsed = tree.start_parsed_file()
    for node, methods in tree.capture_within(_REQUIRES, _METHODS):
        loader = field_text(node, "method")
        module = re.findall(r"""["']([^"']*)["']""", field_text(node, "arguments"))
        if module:
            prefix = "./" if loader == "require_relative" else ""
            kind = ImportKind.FUNCTION if methods or loader == "autoload" else ImportKind.RUNTIME
            parsed.imports.append(Import(prefix + module[-1], (), kind, start_line(node)))
    parsed.imports += _used_constants(tree)
    for node, symbol in tree.definitions():
        if symbol.kind in ("class", "module", "variable") and not _MONKEY_PATCHES.search(path):
            parsed.declares.append(symbol.name)
        # A framework finds a subclass, such as a controller or a job, without its name being written.
        if symbol.kind in ("class", "function") and not node.child_by_field_name("superclass"):
            parsed.exports.append(symbol.name.rpartition(".")[2].rstrip("?!="))
    return parsed


def _used_constants(tree: SyntaxTree) -> list[Import]:
    """List the first use of each constant in each scope. The second of its `names` is the scope."""
    uses: dict[tuple[str, str, ImportKind], int] = {}
    read_up_to = 0
    containers = ["class", "module", "lambda", "block", "do_block", *_METHODS]
    for node, ancestors in tree.capture_within("[(constant) (scope_resolution)] @node", containers):
        written = node_text(node)
        if node.start_byte < read_up_to or not _CONSTANT.fullmatch(written):
            continue
        read_up_to = node.end_byte
        if ancestors and ancestors[-1].child_by_field_name("name") == node:
            continue
        scopes = [_symbol_name(each) for each in ancestors if each.type in ("class", "module")]
        kind = ImportKind.RUNTIME if len(scopes) == len(ancestors) else ImportKind.FUNCTION
        uses.setdefault((written, ".".join(scopes), kind), start_line(node))
    return [Import(name, (INLINE_USE, scope), kind, line) for (name, scope, kind), line in uses.items()]


def dependencies(project: Manifests, folder: str) -> dict[str, str]:
    """Map each gem that a folder's Gemfile or gemspec names to that file."""
    paths = [path for path in project.named("*.gemspec", "Gemfile") if parent(path) == folder]
    return {gem: path for path in paths for gem in _GEM.findall(project.text(path))}


def _implied_frameworks(project: Manifests, assertions: Counter[str]) -> list[str]:
    """Tell RSpec from Minitest by the names of the tests, since a helper file is what requires either."""
    endings = {"_spec.rb": "RSpec", "_test.rb": "Minitest"}
    counts = Counter(endings.get(path[-len("_spec.rb") :]) for path in project.files)
    return [name for name, _ in counts.most_common() if name][:1]


class RubyResolver:
    """Resolves a `require` through the usual load paths, and a constant through its lexical scope."""

    def __init__(self, project: Manifests, parsed_files: Mapping[str, ParsedFile]) -> None:
        self._project = project
        self._constants: dict[str, list[str]] = {}
        for path, parsed in parsed_files.items():
            for name in dict.fromkeys(parsed.declares):
                if not _CORE_CONSTANTS.fullmatch(name):
                    self._constants.setdefault(name, []).append(path)

    def resolve(self, source: str, imported: Import) -> ImportTarget:
        """Find where a require or a constant in the file `source` leads."""
        if INLINE_USE in imported.names:
            full_names = _full_names(imported.module, imported.names[1])
            name = next(filter(self._constants.__contains__, full_names), None)
            return ImportTarget(self._home_of(name, source) if name else ())
        wanted = imported.module.removesuffix(".rb") + ".rb"
        if wanted.startswith("."):
            found = [
                path
                for path in (join(parent(source), wanted), join("", wanted))
                if path in self._project.files
            ]
            return ImportTarget(tuple(found[:1]), missing=not found)
        files = [
            path
            for path in self._project.named(file_name(wanted))
            if path.endswith(wanted) and path != source and _LOAD_PATH.fullmatch(path.removesuffix(wanted))
        ]
        library = imported.module.partition("/")[0]
        if files or _STANDARD_LIBRARY.fullmatch(library):
            return ImportTarget(nearest(source, files)[:1])
        return ImportTarget(library=library)

    def _home_of(self, constant: str, source: str) -> tuple[str, ...]:
        """Pick the file that is named after a constant. Many others may only reopen it, as a namespace."""
        files = self._constants[constant]
        wanted = constant.rpartition(".")[2].lower() + ".rb"
        named = [path for path in files if file_name(path).replace("_", "") == wanted]
        if named or len(files) == 1:
            return nearest(source, named or files)[:1]
        return ()


def _full_names(written: str, scope: str) -> Iterator[str]:
    """Yield what a constant may stand for, from the innermost scope out, and then what encloses it."""
    scopes = scope.split(".") if scope and not written.startswith("::") else []
    parts = written.removeprefix("::").split("::")
    for length in range(len(parts), 0, -1):
        for depth in range(len(scopes), -1, -1):
            yield ".".join(scopes[:depth] + parts[:length])


LANGUAGE = ProgrammingLanguage(
    name="ruby",
    syntax_tree=syntax_tree,
    parse=parse,
    create_resolver=RubyResolver,
    tests=TestConventions(
        {"rspec": "RSpec", "minitest": "Minitest", "test/unit": "test-unit"},
        r"_spec\.rb$|(^|/)features/(step_definitions|support)/",
        _implied_frameworks,
    ),
    ecosystem=Ecosystem("ruby_", ("Gemfile", "*.gemspec"), dependencies),
    scoping=Scoping(implicit_self=True, has_extensions=True),
)
