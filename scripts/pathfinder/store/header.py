"""The YAML of a frontmatter header, without YAML's guesses.

PyYAML's own loader turns `no`, `3.10`, `010` and `12:30` into other values, lets a repeated key win in
silence, and expands aliases without bound. So values are built here from the parser's events: a bare
word is what the schema says it is, and otherwise a number or a boolean only as JSON spells one.
"""

import json
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import yaml

from pathfinder.core import clock, dates
from pathfinder.core.errors import Refusal
from pathfinder.store.schemas import Json

MAX_DEPTH = 40
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SAFE_WORD = re.compile(r"[A-Za-z][\w./-]*", re.ASCII)
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_RESERVED = (*_BOOLEANS, "null", "y", "n")


@dataclass(frozen=True)
class Header:
    """The values of a header, and where each stands in its text."""

    values: Json
    # Each top-level key's start and its value's end, as (line, column).
    spans: dict[str, tuple[tuple[int, int], tuple[int, int]]]


def read(text: str, where: str, schema: Json) -> Header:
    """Parse a header, letting `schema` decide each bare word's type. `where` names the file in refusals."""
    try:
        return _EventReader(text, where).header(schema)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 2 if error.problem_mark else 2
        hint = 'Put a value that holds ": ", "#" or a quote in double quotes.'
        raise Refusal(
            f"{where}, line {line}: the header is not valid YAML ({error.problem}). {hint}"
        ) from None
    except (yaml.YAMLError, UnicodeError):
        raise Refusal(f"{where}: the header holds a control character. Remove it.") from None


def line(key: str, value: object) -> str:
    """Write `key: value` on one line, in a form that every YAML reader takes the same way."""
    return f"{_to_yaml(key)}: {_to_yaml(value)}"


def rewrite(text: str, changes: Json) -> str:
    """Set these keys in a header's text. Every other character, comments included, stays."""
    spans = read(text, "header", {}).spans
    starts = [0, *(match.end() for match in _LINE_BREAK.finditer(text)), len(text)]
    for key in sorted(changes.keys() & spans.keys(), key=spans.__getitem__, reverse=True):
        begin, end = (starts[row] + column for row, column in spans[key])
        line_end = "\n" if text[begin:end].endswith("\n") else ""
        text = text[:begin] + line(key, changes[key]) + line_end + text[end:]
    return text + "".join(f"{line(key, value)}\n" for key, value in changes.items() if key not in spans)


def _to_yaml(value: object) -> str:
    if isinstance(value, str) and _SAFE_WORD.fullmatch(value) and value.lower() not in _RESERVED:
        return value
    written = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    if not unicodedata.is_normalized("NFC", written):
        # Files are composed when read; escapes keep a decomposed file name as it is.
        written = re.sub("[\x80-\ud7ff\ue000-\uffff]", _escape, written)
    return _UNPRINTABLE.sub(_escape, written)


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


class _EventReader:
    """Builds a header's values from PyYAML's events, and notes where each top-level key stands."""

    def __init__(self, text: str, where: str) -> None:
        self._parser = _LOADER(text)
        self._where = where
        self._end = (0, 0)
        self._spans: dict[str, tuple[tuple[int, int], tuple[int, int]]] = {}

    def header(self, schema: Json) -> Header:
        self._next()
        if isinstance(self._next(), yaml.StreamEndEvent):
            return Header({}, {})
        event = self._next()
        if not isinstance(event, yaml.MappingStartEvent) or event.flow_style:
            raise self._refusal(event, "the header must be lines of `key: value`")
        values = self._mapping(event, schema, 0)
        self._next()
        if not isinstance(event := self._next(), yaml.StreamEndEvent):
            raise self._refusal(event, "the header must be one YAML document")
        return Header(values, self._spans)

    def _next(self) -> Any:
        return self._parser.get_event()

    def _value(self, event: Any, schema: Json, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            raise self._refusal(event, "YAML aliases are not read; write the value out")
        if isinstance(event, yaml.ScalarEvent):
            self._note_end(event)
            return _scalar(event.value, bool(event.style), schema)
        if depth > MAX_DEPTH:
            raise self._refusal(event, f"values are nested more than {MAX_DEPTH} deep")
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(event, schema, depth)
        items = []
        while not isinstance(item := self._next(), yaml.SequenceEndEvent):
            items.append(self._value(item, schema.get("items", {}), depth + 1))
        if event.flow_style:
            self._note_end(item)
        return items

    def _mapping(self, start: Any, schema: Json, depth: int) -> Json:
        values: Json = {}
        while not isinstance(key := self._next(), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._refusal(key, "a key must be a word")
            if key.value in values:
                raise self._refusal(key, f"`{key.value}` stands twice; keep one")
            field = schema.get("properties", {}).get(key.value, {})
            values[key.value] = self._value(self._next(), field, depth + 1)
            if depth == 0:
                self._spans[key.value] = (_position(key.start_mark), self._end)
        if start.flow_style:
            self._note_end(key)
        return values

    def _note_end(self, event: Any) -> None:
        self._end = _position(event.end_mark)

    def _refusal(self, event: Any, problem: str) -> Refusal:
        return Refusal(f"{self._where}, line {event.start_mark.line + 2}: {problem}.")


def _position(mark: Any) -> tuple[int, int]:
    return mark.line, mark.column


def _scalar(raw: str, quoted: bool, schema: Json) -> object:
    """Convert a YAML scalar to the type that its schema declares, or to the type that JSON would give it."""
    declared = schema.get("type", ())
    types = (declared,) if isinstance(declared, str) else declared
    if not quoted and raw in ("", "~", "null", "Null", "NULL") and (not types or "null" in types):
        return None
    if schema.get("format") in ("date", "date-time") and (moment := dates.parse(raw)):
        return moment.date().isoformat() if schema["format"] == "date" else clock.stamp(moment)
    if "string" in types or (quoted and not types):
        return raw
    if "array" in types and not raw:
        return []
    word = raw.lower()
    if word in ("true", "false") or ("boolean" in types and word in _BOOLEANS):
        return _BOOLEANS[word]
    return _number(raw, wanted="number" in types or "integer" in types)


def _number(raw: str, wanted: bool) -> object:
    """Convert `raw` to a number if the schema wants one or nothing is lost by it; otherwise keep the text."""
    if not re.fullmatch(r"[-+]?(\d{1,18}|\d{0,18}\.\d{1,20}|[\d.]{1,20}e[-+]?\d\d?)", raw, re.ASCII):
        return raw
    try:
        number = int(raw) if raw.lstrip("+-").isdigit() else float(raw)
    except ValueError:
        return raw
    return number if wanted or repr(number) == raw else raw
