"""Merging two versions of a folder's files that both began from a third, the base."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.store import three_way
from pathfinder.store.frontmatter import Document, parse

Version = TypeVar("Version")
# The contents of a folder, by path inside it.
Files = Mapping[str, bytes]


class Sides(NamedTuple, Generic[Version]):
    """The three versions of something in a merge."""

    base: Version
    ours: Version
    theirs: Version


def merge_documents(
    base: Document | None, ours: Document, theirs: Document, gist: Callable[[str], str] = str
) -> Document:
    """Merge headers key by key and bodies block by block. `gist` is as in `three_way.merge_markdown`."""
    base = base or Document({}, "", None)
    body = three_way.merge_markdown(base.body, ours.body, theirs.body, gist)
    return ours.changed(body, **three_way.merge_values(base.meta, ours.meta, theirs.meta))


def merge_files(sides: Sides[Files]) -> dict[str, bytes]:
    """Merge any files with nothing lost. Where two versions can't be joined, theirs is kept beside ours."""
    merged = {}
    for name in dict.fromkeys([*sides.ours, *sides.theirs]):
        base, ours, theirs = (side.get(name) for side in sides)
        if base in (ours, theirs) or ours == theirs:
            content = three_way.pick(base, ours, theirs)
        elif ours is None or theirs is None:
            content = ours or theirs
        elif not (content := _merge_contents(name, base or b"", ours, theirs)):
            stem, suffix = os.path.splitext(name)
            content, merged[f"{stem}.theirs{suffix}"] = ours, theirs
        if content is not None:
            merged[name] = content
    return merged


def _merge_contents(name: str, *versions: bytes) -> bytes | None:
    """Join the versions of a Markdown, JSON or line-by-line file, or return None if it is none of these."""
    try:
        base, ours, theirs = (files.decode(version, name) for version in versions)
        if name.endswith(".md"):
            return files.encode(
                merge_documents(parse(base, name), parse(ours, name), parse(theirs, name)).text
            )
        if name.endswith(".json"):
            values = (files.parse_json(text or "null", name) for text in (base, ours, theirs))
            return files.encode(
                json.dumps(three_way.merge_values(*values), ensure_ascii=False, indent=1) + "\n"
            )
    except Refusal:
        return None
    if name.endswith((".gitignore", ".gitattributes", ".txt")):
        lines = three_way.merge_lists(base.splitlines(), ours.splitlines(), theirs.splitlines())
        return files.encode("".join(f"{line}\n" for line in lines))
    return None
