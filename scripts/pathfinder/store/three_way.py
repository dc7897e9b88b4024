"""Merging two versions of a value, list or Markdown text that both began from a third, the base."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

Item = TypeVar("Item")

_ABSENT: Any = object()
_FENCE = re.compile(r"\s*(```|~~~)")
# A heading, a list item, or a table row other than the rule under the header.
_OPENS_BLOCK = re.compile(r"#{1,6} |(?:[-*+]|\d+[.)]) |\|(?![-:| ]*$)")


def pick(base: Item, ours: Item, theirs: Item) -> Item:
    """Return the version that differs from the base. If both do, return ours."""
    return theirs if ours == base else ours


def merge_values(base: Any, ours: Any, theirs: Any) -> Any:
    """Merge mappings key by key and lists item by item. Of anything else, `pick` one version."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        base = base if isinstance(base, dict) else {}
        merged = {
            key: merge_values(base.get(key, _ABSENT), ours.get(key, _ABSENT), theirs.get(key, _ABSENT))
            for key in ours | theirs
        }
        return {key: value for key, value in merged.items() if value is not _ABSENT}
    if isinstance(ours, list | tuple) and isinstance(theirs, list | tuple):
        return type(ours)(merge_lists(base if isinstance(base, list | tuple) else (), ours, theirs))
    if ours is _ABSENT and theirs != base:
        return theirs
    return pick(base, ours, theirs)


def merge_lists(
    base: Sequence[Item],
    ours: Sequence[Item],
    theirs: Sequence[Item],
    *,
    key: Callable[[Item], str] = repr,
    goes_after: Callable[[Item, Item], bool] = lambda their_item, our_item: True,
) -> list[Item]:
    """Return our list without what they removed, and with what they added in its place.

    Where both added items in one place, theirs follow ours for as long as `goes_after` says so.
    """
    in_base, our_items, their_items = (_numbered(items, key) for items in (base, ours, theirs))
    order = [name for name in our_items if name in their_items or name not in in_base]
    position = 0
    for name, item in their_items.items():
        if name in our_items:
            position = order.index(name) + 1
        elif name not in in_base:
            while position < len(order) and order[position] not in their_items:
                if not goes_after(item, our_items[order[position]]):
                    break
                position += 1
            order.insert(position, name)
            position += 1
    items = their_items | our_items
    return [items[name] for name in order]


def _numbered(items: Sequence[Item], key: Callable[[Item], str]) -> dict[tuple[str, int], Item]:
    """Name each item by its key and by how often that key has occurred."""
    seen: Counter[str] = Counter()
    numbered = {}
    for item in items:
        seen[key(item)] += 1
        numbered[key(item), seen[key(item)]] = item
    return numbered


class _Block(NamedTuple):
    # The blank lines before it.
    gap: str
    text: str


def merge_markdown(base: str, ours: str, theirs: str, gist: Callable[[str], str] = str) -> str:
    """Merge Markdown by paragraph, list item and table row. Where both changed one, keep both versions.

    If two new blocks have the same `gist`, or both are titles, only ours is kept.
    """
    if base in (ours, theirs) or ours == theirs:
        return pick(base, ours, theirs)

    def gist_of(block: _Block) -> str:
        return "#" if block.text.startswith("# ") else gist(block.text)

    base_blocks, our_blocks, their_blocks = map(_blocks, (base, ours, theirs))
    old = {block.text for block in base_blocks}
    unchanged = old | {block.text for block in our_blocks}
    our_gists = {gist_of(block) for block in our_blocks if block.text not in old}
    their_blocks = [each for each in their_blocks if each.text in unchanged or gist_of(each) not in our_gists]
    merged = merge_lists(
        base_blocks, our_blocks, their_blocks, key=lambda block: block.text, goes_after=_goes_after
    )
    # A block that opened its own text has no gap before it.
    openings = (*our_blocks[:1], *their_blocks[:1])
    pieces = []
    for position, block in enumerate(merged):
        gap = "\n" if position and block in openings else block.gap
        pieces.append(f"{gap}{block.text}\n")
    return "".join(pieces)


def _goes_after(theirs: _Block, ours: _Block) -> bool:
    """Keep their paragraph in its section, and their row in its table."""
    if theirs.text.startswith("|") and not theirs.gap:
        return ours.text.startswith("|") and not ours.gap
    return theirs.text.startswith("#") or not ours.text.startswith("#")


def _blocks(markdown: str) -> list[_Block]:
    blocks: list[_Block] = []
    gap = ""
    in_fence = False
    for line in markdown.split("\n"):
        if not in_fence and not line.strip():
            gap += "\n"
            continue
        follows_heading = bool(blocks) and blocks[-1].text.startswith("#")
        if in_fence or not (gap or follows_heading or _OPENS_BLOCK.match(line) or not blocks):
            blocks[-1] = blocks[-1]._replace(text=f"{blocks[-1].text}\n{line}")
        else:
            blocks.append(_Block(gap, line))
        gap = ""
        in_fence ^= bool(_FENCE.match(line))
    return blocks
