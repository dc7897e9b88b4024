"""The places in one file where a name stands in code, with what the syntax says about each.

A grammar's `bindings` query marks names with these captures:

- `@local`: a parameter or a local variable. It hides the name in its scope.
- `@variable`: the same inside a function, and a definition outside one.
- `@member`: a field, an enum's case or the like, which is a definition though not a `Symbol`.
- `@global`: a name that a function declares not to be local.
- `@label`: a keyword argument or a key, which can only mean a field.
- `@injected`: a parameter that a test framework may fill with the fixture of that name.
- `@unrelated`: a name that never refers to a definition.
- `@imported`: a name that an import brings in. `@alias` is one that renames its sibling.
- `@default_export` and `@default_import`: the two ends of a module's default value.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from pathfinder.languages.parsed_file import Symbol
from pathfinder.languages.receivers import declared_type, receiver_of
from pathfinder.languages.syntax import SyntaxTree, node_text, start_line

# The name under which a module's default export is imported.
DEFAULT_EXPORT = "default"
SELF_WORDS = frozenset({"self", "this", "cls", "Self", "static"})

_NAMING_FIELDS = ("name", "declarator", "key", "property", "left")
_STATEMENT_ENDINGS = ("_statement", "_declaration", "_directive", "import", "import_spec")


class Occurrence(NamedTuple):
    """A name in code. `within` is the qualified name of the definition around it."""

    line: int
    within: str
    # What is defined here, if anything, and whether that belongs to a type or an object.
    defines: Symbol | None = None
    is_member: bool = False
    # The dotted name before `.`, `->` or `::`. It is empty for any other expression, and None if bare.
    receiver: tuple[str, ...] | None = None
    receiver_type: str = ""
    # The lines of the imports that bring in this name or, if it has one, its receiver.
    import_lines: tuple[int, ...] = ()
    is_import: bool = False
    is_label: bool = False
    is_injected: bool = False
    # Whether it is written `#name`, which in JavaScript is another name than `name`.
    is_private: bool = False
    # The name that an import or export gives it here.
    alias: str = ""


def whole_word(name: str) -> str:
    """Write the regular expression that finds a name where it is not part of a longer one."""
    return rf"{re.escape(name)}(?<!\w{re.escape(name)})(?!\w)"


class FileNames:
    """Finds names in one syntax tree, leaving out comments, strings and local variables."""

    def __init__(self, tree: SyntaxTree) -> None:
        self._tree = tree
        self._grammar = tree.grammar
        self._definitions = dict(tree.definitions())
        self._captures = tree.captures(self._grammar.bindings) if self._grammar.bindings else {}
        self._aliases = {node.parent: node for node in self._captures.get("alias", [])}
        self._scopes: dict[Node, Node | None] = {}
        self._marks: dict[Node, set[str]] = {}
        self._marked_by_name: dict[str, list[Node]] = {}
        for mark, nodes in self._captures.items():
            for node in nodes:
                self._marks.setdefault(node, set()).add(mark)
        for node in sorted(self._marks, key=lambda node: node.start_byte):
            self._marked_by_name.setdefault(_bound_name(node), []).append(node)

    def find(self, name: str) -> Iterator[Occurrence]:
        """Yield each definition and use of a name."""
        yield from self._find_unwritten(name)
        yield from self._find_written(name)

    def _find_unwritten(self, name: str) -> Iterator[Occurrence]:
        """Yield the uses that don't spell the name out: a default import, or an attribute's short name."""
        if name == DEFAULT_EXPORT:
            for node in self._captures.get("default_import", []):
                lines = _statement_lines(self._tree, node)
                yield Occurrence(
                    start_line(node), "", import_lines=lines, is_import=True, alias=node_text(node)
                )
        short_name = name.removesuffix(self._grammar.attribute_suffix)
        if short_name != name:
            for node in self._tree.capture("(attribute name: (identifier) @node)"):
                if node_text(node) == short_name:
                    yield Occurrence(start_line(node), self._within(self._tree.ancestors(node)))

    def _find_written(self, name: str) -> Iterator[Occurrence]:
        for match in re.finditer(whole_word(name).encode(), self._tree.source):
            node = self._tree.root.descendant_for_byte_range(*match.span())
            if node is None:
                continue
            if node.type.endswith("identifier") or node.type in self._grammar.identifiers:
                if _bound_name(node) == name and (occurrence := self._classify(node, name)):
                    yield occurrence
            elif self._grammar.is_unparsed_code(node, self._tree.source, match.start()):
                line = start_line(node) + self._tree.source.count(b"\n", node.start_byte, match.start())
                receiver = () if self._tree.source.endswith((b".", b"->"), 0, match.start()) else None
                yield Occurrence(line, self._within(self._tree.ancestors(node)), receiver=receiver)

    def count_words(self, name: str) -> int:
        """Count a word in all of the text that was parsed, with its comments and strings."""
        return len(re.findall(whole_word(name), self._tree.source.decode()))

    def _classify(self, node: Node, name: str) -> Occurrence | None:
        marks = self._marks.get(node, set())
        ancestors = self._tree.ancestors(node)
        place = Occurrence(start_line(node), self._within(ancestors), alias=self._alias(node, ancestors))
        if node.type == "private_property_identifier":
            place = place._replace(is_private=True, receiver=("this",))
        if not marks & {"imported", "alias"} and (
            definition := self._definition(node, name, ancestors, place)
        ):
            return definition._replace(receiver=receiver_of(node, ancestors))
        if place.is_private:
            return place
        is_keyword = not node.is_named and not place.alias
        if is_keyword or marks & {"unrelated", "alias"}:
            return None
        if "imported" in marks or (place.alias and not marks & {"default_export"}):
            return place._replace(import_lines=_statement_lines(self._tree, node), is_import=True)
        if "injected" in marks:
            return place._replace(is_injected=True)
        if "label" in marks:
            return place._replace(is_label=True)
        receiver = receiver_of(node, ancestors)
        if receiver is None:
            if self._is_local(node, name, ancestors):
                return None
            return place._replace(import_lines=self._import_lines(name))
        place = place._replace(receiver=receiver, receiver_type=self._type_of(receiver, ancestors))
        if receiver and self._local_binding(receiver[0], ancestors) is None:
            return place._replace(import_lines=self._import_lines(receiver[0]))
        return place

    def _definition(
        self, node: Node, name: str, ancestors: list[Node], place: Occurrence
    ) -> Occurrence | None:
        """Describe the definition that a node names, if it names one."""
        enclosing = [each for each in ancestors if each in self._definitions]
        if enclosing and self._is_name_of(enclosing[0], node, name):
            symbol = self._definitions[enclosing[0]]
            is_nested = self._in_function(ancestors[ancestors.index(enclosing[0]) + 1 :])
            is_member = symbol.kind == "method" or enclosing[0].type in ("pair", "assignment_expression")
            return place._replace(
                defines=symbol, is_member=is_member or ("." in symbol.name and not is_nested)
            )
        marks = self._marks.get(node, set())
        if "member" in marks or ("variable" in marks and not self._in_function(ancestors)):
            owners = [self._definitions[each] for each in enclosing]
            owner = next((each.name for each in owners if each.kind not in ("method", "function")), "")
            symbol = Symbol(f"{owner}.{name}".lstrip("."), "variable", place.line, place.line)
            return place._replace(defines=symbol, is_member=bool(owner) or "member" in marks)
        return None

    def _is_name_of(self, definition: Node, node: Node, name: str) -> bool:
        if self._definitions[definition].name.rpartition(".")[2].rstrip("=") != name:
            return False
        fields = (definition.child_by_field_name(field) for field in _NAMING_FIELDS)
        naming = next(filter(None, fields), definition)
        pattern = re.compile(whole_word(name).encode() + rb"(?!::|\.)")
        first = pattern.search(self._tree.source, naming.start_byte, naming.end_byte)
        return first is not None and node.start_byte <= first.start() < node.end_byte

    def _within(self, ancestors: list[Node]) -> str:
        return next((self._definitions[each].name for each in ancestors if each in self._definitions), "")

    def _in_function(self, ancestors: list[Node]) -> bool:
        """Return whether a function, and not a type inside one, is the nearest thing around a node."""
        for ancestor in ancestors:
            if ancestor.type in self._grammar.functions:
                return True
            if ancestor in self._definitions and self._definitions[ancestor].kind == "class":
                return False
        return False

    def _alias(self, node: Node, ancestors: list[Node]) -> str:
        if "default_export" in self._marks.get(node, ()):
            return DEFAULT_EXPORT
        for holder in ancestors[:3]:
            alias = self._aliases.get(holder)
            is_last_part = not self._tree.source.startswith((b".", b"::", b"\\"), node.end_byte)
            if alias is not None and alias != node and is_last_part:
                return node_text(alias)
        return ""

    def _is_local(self, node: Node, name: str, ancestors: list[Node]) -> bool:
        if self._marks.get(node, set()) & {"local", "variable"} and not self._is_global(name, ancestors):
            return True
        if node.type == "type_identifier":
            return False
        if self._grammar.calls_skip_locals and self._tree.source.startswith(b"(", node.end_byte):
            return False
        return self._local_binding(name, ancestors) is not None

    def _is_global(self, name: str, ancestors: list[Node]) -> bool:
        return any(self._scope(node) in ancestors for node in self._marked(name, "global"))

    def _local_binding(self, name: str, ancestors: list[Node]) -> Node | None:
        """Find the parameter or local variable that a name means at a place, if there is one."""
        bindings = self._marked(name, "local", "variable")
        if not bindings or self._is_global(name, ancestors):
            return None
        by_scope = {self._scope(node): node for node in reversed(bindings)}
        return next((by_scope[each] for each in ancestors if each in by_scope), None)

    def _scope(self, binding: Node) -> Node | None:
        if binding not in self._scopes:
            self._scopes[binding] = self._find_scope(binding)
        return self._scopes[binding]

    def _find_scope(self, binding: Node) -> Node | None:
        ancestors = self._tree.ancestors(binding)
        if "local" not in self._marks[binding] and not self._in_function(ancestors):
            return None
        scopes = (each for each in ancestors if each.type in self._grammar.functions | self._grammar.blocks)
        return next(scopes, None)

    def _marked(self, name: str, *marks: str) -> list[Node]:
        return [node for node in self._marked_by_name.get(name, []) if self._marks[node].intersection(marks)]

    def _import_lines(self, name: str) -> tuple[int, ...]:
        nodes = self._marked(name, "imported", "alias")
        return tuple(line for node in nodes for line in _statement_lines(self._tree, node))

    def _type_of(self, receiver: tuple[str, ...], ancestors: list[Node]) -> str:
        """Name the type that a variable or a field is declared with or made from, or give "" if unknown."""
        binding = self._local_binding(receiver[0], ancestors) if len(receiver) == 1 else None
        if binding is not None:
            return declared_type(self._tree.ancestors(binding))
        if len(receiver) == 1 or (len(receiver) == 2 and receiver[0] in SELF_WORDS):
            declared = self._marked(receiver[-1], "member", "variable")
            types = {
                declared_type(self._tree.ancestors(node)) for node in declared if self._scope(node) is None
            }
            if len(types) == 1:
                return types.pop()
        return ""


def _bound_name(node: Node) -> str:
    """Return the name in a node, without a symbol's colon or the folders and version of an import's path."""
    return re.sub(r'^[:#]|/v\d+"$|"$', "", node_text(node)).rpartition("/")[2].lstrip('"')


def _statement_lines(tree: SyntaxTree, node: Node) -> tuple[int, ...]:
    statement = next((each for each in tree.ancestors(node) if each.type.endswith(_STATEMENT_ENDINGS)), node)
    return tuple(range(start_line(statement), statement.end_point[0] + 2))
