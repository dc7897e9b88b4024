"""One lesson file, in our form (frontmatter) or the older one (backtick lines)."""

import hashlib
import html
import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pathfinder.core import clock
from pathfinder.memory.lessons import recall_index
from pathfinder.store import FORMAT, Document, Json

BACKTICK_LINE = re.compile(
    r"^`(tags|type|date|source|observations|confidence|first_seen|last_seen|superseded-by):"
    r" *([^`\n]*)` *$\n?",
    re.M,
)
_NUMBERED = re.compile(r"(\d{1,6})-(.*)", re.S)
LINK = re.compile(r"(?<=\[\[)[^\]\[|#\n]{1,200}(?=[^\]\[\n]{0,200}\]\])")
_DATES = ("date", "first_seen", "last_seen")


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:10]


def split_name(stem: str) -> tuple[int | None, str]:
    """The number and the slug of `007-some-slug`. A name that opens with a date has no number."""
    found = None if re.match(r"\d{4}-\d\d-\d\d", stem) else _NUMBERED.fullmatch(stem)
    return (int(found[1]), found[2]) if found else (None, stem)


def words(value: object) -> list[str]:
    """A list as people write one: in brackets, or with commas."""
    items = value if isinstance(value, list) else str(value or "").split(",")
    return [text for item in items if (text := str(item).strip())]


@dataclass(frozen=True)
class Lesson:
    type: str  # gotchas or learned
    stem: str
    document: Document
    # The file's name and bytes when it was read; None for a lesson not saved yet.
    origin: tuple[str, bytes] | None = None

    @cached_property
    def meta(self) -> Json:
        """The fields of either form, each in the one spelling that the schema checks."""
        older = {key.replace("-", "_"): value for key, value in BACKTICK_LINE.findall(self.document.body)}
        meta: Json = {key: value for key, value in (older | self.document.meta).items() if value is not None}
        for key in {"tags", "clusters", "except", "variants", "files", "commands"} & meta.keys():
            meta[key] = words(meta[key])
        for key in {*_DATES, "created"} & meta.keys():
            if moment := clock.parse(str(meta[key])):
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
        return recall_index.sections(BACKTICK_LINE.sub("", self.document.body))

    @property
    def title(self) -> str:
        return html.unescape(re.sub(r"\\([^\w\s]|_)", r"\1", self.parts.get("title") or self.slug))

    @property
    def file_name(self) -> str:
        """`.MD` stays: where case is ignored, saving under `.md` and deleting the old would lose it."""
        return self.stem + (self.origin[0][-3:] if self.origin else ".md")

    @property
    def number(self) -> int | None:
        return split_name(self.stem)[0]

    @property
    def slug(self) -> str:
        return split_name(self.stem)[1]

    @property
    def id(self) -> str:
        """A lesson written without an id gets one from what renumbering leaves alone."""
        return str(self.meta.get("id") or f"l_{digest(self.type, self.slug, self.title)}")

    @property
    def status(self) -> str:
        is_out = "superseded_by" in self.meta or "SUPERSEDED" in self.title
        return str(self.meta.get("status") or ("superseded" if is_out else "active"))

    @property
    def is_current(self) -> bool:
        return self.status in ("active", "draft")

    @property
    def count(self) -> int:
        value = self.meta.get("observations")
        return value if isinstance(value, int) else 0

    @cached_property
    def recall(self) -> Json:
        return recall_index.parse_recall(json.dumps(self.meta.get("recall"))) or {
            "errors": [],
            "commands": [],
        }

    def listed(self, key: str) -> list[str]:
        return list(self.meta.get(key, ()))

    def day(self, key: str) -> str:
        """A date field, or "" when it is missing or is no date."""
        value = str(self.meta.get(key, ""))
        return value if clock.parse(value) else ""

    @cached_property
    def _fingerprint(self) -> str:
        return f"f_{digest(LINK.sub('', self.document.body).split(), self.listed('tags'), self.recall)}"

    @property
    def is_untouched(self) -> bool:
        """Whether Pathfinder wrote it and no person has changed its words, tags or triggers since."""
        return self.meta.get("fingerprint") == self._fingerprint

    def sealed(self) -> "Lesson":
        return replace(self, document=self.document.changed(fingerprint=self._fingerprint))

    def changed(self, body: str | None = None, **fields: Any) -> "Lesson":
        """The lesson with these changes. The older form's fields move to frontmatter when one changes."""
        fields = {key: value for key, value in fields.items() if self.meta.get(key) != value}
        body = self.document.body if body is None else body
        if not fields and body == self.document.body:
            return self
        if fields and self.document.header is None:
            fields = {"format": FORMAT, "id": self.id, **self.meta, **fields}
            body = BACKTICK_LINE.sub("", body)
        new = replace(self, document=self.document.changed(body, **fields))
        return new.sealed() if self.is_untouched else new
