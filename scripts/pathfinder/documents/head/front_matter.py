"""The fields of YAML or TOML front matter."""

import re

from pathfinder.core import frontmatter
from pathfinder.documents.head.fields import Fields, field_name

_TOML = re.compile(r"\s*\+\+\+\n(.*?)\n\+\+\+[ \t]*(?:\n|\Z)", re.S)
_FIELD_LINE = re.compile(r"^([\w-]+) *:(.*)", re.M)


def split(text: str) -> tuple[Fields, str]:
    """Return the fields of a text's front matter, which may be none, and the text after it."""
    if toml := _TOML.match(text):
        import tomllib

        try:
            return _flatten(tomllib.loads(toml[1])), text[toml.end() :]
        except (tomllib.TOMLDecodeError, RecursionError):
            return {}, text[toml.end() :]
    header, body = frontmatter.split(text, allow_dots=True)
    if header is None or not _FIELD_LINE.search(header):
        return {}, text
    import yaml

    try:
        data = yaml.load(header, yaml.BaseLoader)  # this loader builds only strings
    except (yaml.YAMLError, RecursionError):
        # People write `title: Herons: a count`, which is not YAML.
        data = {name: value.strip().strip("\"'") for name, value in _FIELD_LINE.findall(header)}
    return _flatten(data), body


def _flatten(data: object) -> Fields:
    """Turn each top-level value into a list of strings. A person given as a mapping becomes a name."""
    if not isinstance(data, dict):
        return {}
    fields: dict[str, list[str]] = {}
    for name, value in data.items():
        values = fields.setdefault(field_name(str(name)), [])
        for item in value if isinstance(value, list) else [value]:
            text = item.get("name", "") if isinstance(item, dict) else item
            if not isinstance(text, dict | list):
                values.append(str(text))
    return fields
