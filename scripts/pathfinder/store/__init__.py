"""Frontmatter documents checked by schema, and saves that are all or nothing."""

from pathfinder.store.frontmatter import FORMAT, Document, load, parse
from pathfinder.store.saves import Save, is_unfinished, reading, transaction
from pathfinder.store.schemas import Json
from pathfinder.store.templates import render

__all__ = [
    "FORMAT",
    "Document",
    "Json",
    "Save",
    "is_unfinished",
    "load",
    "parse",
    "reading",
    "render",
    "transaction",
]
