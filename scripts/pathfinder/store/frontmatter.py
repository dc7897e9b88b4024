"""Markdown with a frontmatter header. A change rewrites only the keys that it names."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pathfinder.core import files
from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.frontmatter import FENCE
from pathfinder.store import schemas
from pathfinder.store.schemas import Json

FORMAT = 1
MAX_BYTES = 8 * 1024 * 1024


@dataclass(frozen=True)
class Document:
    """A Markdown file with a frontmatter header. `meta` holds the header's values."""

    meta: Json
    body: str
    # The header as it stands in the file; None when the file has none.
    header: str | None

    @classmethod
    def new(cls, meta: Json, body: str = "") -> "Document":
        """Make a document whose header holds `meta`."""
        return cls({}, body, "").changed(**meta)

    def changed(self, /, body: str | None = None, **keys: Any) -> "Document":
        """Return a copy with these keys set, and with `body` if it is given. Other lines stay as written."""
        from pathfinder.store import header

        changes = {
            key: value for key, value in keys.items() if key not in self.meta or self.meta[key] != value
        }
        new_header = self.header
        if changes:
            new_header = header.rewrite(self.header or "", changes)
        if body is None:
            body = self.body
        return Document(self.meta | changes, body, new_header)

    @property
    def text(self) -> str:
        """The whole document, as it is written to a file."""
        return self.body if self.header is None else f"---\n{self.header}---\n{self.body}"


def load(path: Path, schema: str | None = None) -> Document:
    """Read a document from a file, and check it against the named schema if there is one."""
    try:
        return parse(files.read_text(path, MAX_BYTES), str(path), schema)
    except FileNotFoundError:
        raise Refusal(f"{path} is missing. Restore it, from git or a backup.") from None


def parse(text: str, where: str, schema: str | None = None) -> Document:
    """Parse a document. `where` names it in refusals.

    With a schema's name, the header is required and checked. Without one, it may be absent.
    """
    from pathfinder.store import header

    raw, body = _split(text, where)
    if raw is None:
        if schema:
            raise Refusal(f"{where} has no header between `---` lines. Restore it, from git or a backup.")
        return Document({}, text, None)
    rules = schemas.named(schema) if schema else {}
    meta = header.read(raw, where, rules).values
    if schema:
        check(meta, where, schema)
    return Document(meta, body, raw)


def check(value: object, where: str, schema: str) -> None:
    """Refuse a value that breaks the named schema, or that a later Pathfinder wrote."""
    version = value.get("format") if isinstance(value, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise Refusal(f"{where} is in format {version}; this Pathfinder reads up to {FORMAT}. Upgrade it.")
    if schemas.is_valid(value, schema):
        return
    problems = [
        Problem(problem.code, (), f"{where}: {problem}. Correct the file; it was left as it is.")
        for problem in schemas.validate(value, schemas.named(schema))
    ]
    if problems:
        raise Refusal(*problems)


def _split(text: str, where: str) -> tuple[str | None, str]:
    """Return the header and the body, refusing a header that is never closed."""
    from frontmatter.default_handlers import YAMLHandler

    # The library's own boundary swallows the blank lines that open a body, and hooks must agree with ours.
    handler = YAMLHandler(fm_boundary=re.compile(FENCE))
    if not handler.detect(text.lstrip()):
        return None, text
    try:
        raw, body = handler.split(text.lstrip())
    except ValueError:
        raise Refusal(f"{where}: the header has no closing `---` line. Add one after its last key.") from None
    # Editors indent with tabs, which YAML forbids.
    if "\t" in raw:
        raw = re.sub(r"(?m)^[ \t]*\t[ \t]*", lambda match: match[0].replace("\t", "  "), raw)
    return raw, body
