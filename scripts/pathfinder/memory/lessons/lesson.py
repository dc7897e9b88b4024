"""One lesson file, in our form (frontmatter) or the older one (backtick lines)."""

import hashlib
import html
import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pathfinder.core import clock, dates, frontmatter
from pathfinder.memory.lessons import syntax
from pathfinder.memory.models import RecallRules
from pathfinder.store import FORMAT, Document, Json

BACKTICK_LINE = re.compile(syntax.BACKTICK_FIELD)
_NUMBERED = re.compile(r"(\d{1,6})-(.*)", re.S)
LINK = re.compile(r"(?<=\[\[)[^\]\[|#\n]{1,200}(?=[^\]\[\n]{0,200}\]\])")
_DATES = ("date", "first_seen", "last_seen")


def digest(*parts: object) -> str:
    """Return a short, stable hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:10]


def split_number(stem: str) -> tuple[int | None, str]:
    """Split `007-some-slug` into number and slug. A name that opens with a date has no number."""
    match = None if re.match(r"\d{4}-\d\d-\d\d", stem) else _NUMBERED.fullmatch(stem)
    return (int(match[1]), match[2]) if match else (None, stem)


def as_list(value: object) -> list[str]:
    """Read a field as a list of strings, whether it was written in brackets or with commas."""
    items = value if isinstance(value, list) else str(value or "").split(",")
    return [text for item in items if (text := str(item).strip())]


@dataclass(frozen=True)
class Lesson:
    """A lesson's file: its type, its name without the suffix, and its frontmatter and body."""

    type: str  # gotchas or learned
    stem: str
    document: Document
    # The file's name and bytes when it was read; None for a lesson not saved yet.
    origin: tuple[str, bytes] | None = None

    @cached_property
    def meta(self) -> Json:
        """The fields from the frontmatter and the backtick lines, normalised to the types of the schema."""
        older = syntax.backtick_fields(self.document.body)
        meta: Json = {key: value for key, value in (older | self.document.meta).items() if value is not None}
        for key in {"tags", "clusters", "except", "variants", "files", "commands"} & meta.keys():
            meta[key] = as_list(meta[key])
        for key in {*_DATES, "created", "last_said"} & meta.keys():
            if moment := dates.parse(str(meta[key])):
                meta[key] = clock.stamp(moment)[: 10 if key in _DATES else None]
        for key in {"format", "observations", "confidence"} & meta.keys():
            text = str(meta[key]).strip().replace(",", "." if key == "confidence" else "")
            if re.fullmatch(r"\d{1,9}(\.\d*)?|\.\d+", text, re.ASCII):
                meta[key] = float(text) if key == "confidence" else int(float(text))
        if "status" in meta:
            meta["status"] = str(meta["status"]).lower()
        return meta

    @cached_property
    def parts(self) -> dict[str, str]:
        """The title, problem, fix and lesson paragraphs, by those names."""
        return syntax.sections(BACKTICK_LINE.sub("", self.document.body))

    @property
    def title(self) -> str:
        """The title as plain text, or the slug if there is no heading."""
        return html.unescape(re.sub(r"\\([^\w\s]|_)", r"\1", self.parts.get("title") or self.slug))

    @property
    def file_name(self) -> str:
        """The file's name. A suffix `.MD` is kept, since renaming it loses the file where case is ignored."""
        return self.stem + (self.origin[0][-3:] if self.origin else ".md")

    @property
    def number(self) -> int | None:
        return split_number(self.stem)[0]

    @property
    def slug(self) -> str:
        return split_number(self.stem)[1]

    @property
    def id(self) -> str:
        """The `id` field or, without one, a hash that renumbering doesn't change."""
        return str(self.meta.get("id") or f"l_{digest(self.type, self.slug, self.title)}")

    @property
    def status(self) -> str:
        """Whether the lesson is active, a draft, superseded or retired. Only an active one is recalled."""
        return syntax.status(self.meta.get("status", ""), str(self.meta.get("superseded_by", "")), self.title)

    @property
    def is_current(self) -> bool:
        """Whether the lesson is active or a draft, rather than superseded or retired."""
        return self.status in ("active", "draft")

    @property
    def is_rule(self) -> bool:
        """Whether the lesson is a rule that the user gave, rather than one drawn from tool calls."""
        return self.meta.get("kind") == "rule"

    @property
    def count(self) -> int:
        """The number of occurrences that the lesson rests on."""
        value = self.meta.get("observations")
        return value if isinstance(value, int) else 0

    @cached_property
    def recall(self) -> RecallRules:
        """The error signatures and the triggers by which the lesson is recalled."""
        return syntax.parse_recall(json.dumps(self.meta.get("recall"))) or {
            "errors": [],
            "commands": [],
        }

    @property
    def recall_line(self) -> str | None:
        """What follows `recall:` on its line of the frontmatter, which is all that hooks read of it."""
        return frontmatter.raw_value(self.document.header or "", "recall")

    def list_field(self, key: str) -> list[str]:
        """Return a field that holds a list, such as `tags`; a missing one is empty."""
        return list(self.meta.get(key, ()))

    def date_field(self, key: str) -> str:
        """Return a date field, or "" when it is missing or is no date."""
        value = str(self.meta.get(key, ""))
        return value if dates.parse(value) else ""

    @cached_property
    def _fingerprint(self) -> str:
        return f"f_{digest(LINK.sub('', self.document.body).split(), self.list_field('tags'), self.recall)}"

    @property
    def is_unedited(self) -> bool:
        """Whether Pathfinder wrote it and no person has changed its words, tags or triggers since."""
        return self.meta.get("fingerprint") == self._fingerprint

    def with_fingerprint(self) -> "Lesson":
        """Return the lesson with a fingerprint of its text, by which a person's edits are later noticed."""
        return replace(self, document=self.document.changed(fingerprint=self._fingerprint))

    def changed(self, body: str | None = None, **fields: Any) -> "Lesson":
        """Return a copy with a new body or fields. Changing a field moves backtick lines to frontmatter."""
        fields = {key: value for key, value in fields.items() if self.meta.get(key) != value}
        body = self.document.body if body is None else body
        if not fields and body == self.document.body:
            return self
        if fields and self.document.header is None:
            fields = {"format": FORMAT, "id": self.id, **self.meta, **fields}
            body = BACKTICK_LINE.sub("", body)
        new = replace(self, document=self.document.changed(body, **fields))
        return new.with_fingerprint() if self.is_unedited else new
