"""What stands before the dot in `cart.total`, and what the syntax says of its type."""

import re
from itertools import islice

from tree_sitter import Node

from pathfinder.languages.syntax import field_text, node_text

_SEPARATORS = (".", "?.", "&.", "?->", "::", "\\", "optional_chain")
_DOTTED = re.compile(r"[$@\\]?\w+(?:[?!]*(?:\.|->|::|\\)\w+)*")
_TYPE_NAME = re.compile(r"[:\s*&]*(?:\w+(?:\.|::))*([A-Z]\w+)(?:<.*>|\[.+\]|\.new)?\??", re.DOTALL)
# These say nothing about which members a value has.
_VAGUE_TYPES = frozenset(
    {"Annotated", "Any", "Arc", "Box", "Omit", "Optional", "Partial", "Pick", "Rc", "Readonly", "Required"}
    | {"ReturnType", "Self", "Type", "Union"}
)


def receiver_of(node: Node, ancestors: list[Node]) -> tuple[str, ...] | None:
    """Return the dotted name before a member: empty for any other expression, and None if there is none."""
    if node.type.endswith("_symbol"):
        return ()
    part = node
    for holder in ancestors[:3]:
        separator = part.prev_sibling
        if separator is not None and _is_member_access(separator, holder):
            before = separator.prev_named_sibling or holder.prev_named_sibling
            written = node_text(before) if before and before.end_byte - before.start_byte < 200 else ""
            return tuple(re.findall(r"\w+", written)) if _DOTTED.fullmatch(written) else ()
        if holder.start_byte != node.start_byte:
            break
        part = holder
    return None


def declared_type(ancestors: list[Node]) -> str:
    """Given what encloses a variable's name, return its declared or constructed type, if any."""
    holders = (each for each in ancestors if each.type not in ("pointer_declarator", "reference_declarator"))
    for holder in islice(holders, 2):
        if holder.child_by_field_name("body") is not None:
            break
        annotations = [
            each for each in holder.named_children if each.type in ("user_type", "type_annotation")
        ]
        written = field_text(holder, "type") or node_text(annotations[0] if annotations else None)
        value = holder.child_by_field_name("value") or holder.child_by_field_name("right")
        if not written and value is not None and value.type.startswith(("call", "new_", "object_creation")):
            written = (
                field_text(value, "function") or field_text(value, "constructor") or field_text(value, "type")
            )
        if written:
            match = _TYPE_NAME.fullmatch(written)
            return match[1] if match and match[1] not in _VAGUE_TYPES else ""
    return ""


def _is_member_access(separator: Node, holder: Node) -> bool:
    """Return whether a token leads to a member. An arrow may instead lead to a return type."""
    if separator.type == "->":
        return holder.type.startswith(("field_", "member_"))
    return separator.type in _SEPARATORS
