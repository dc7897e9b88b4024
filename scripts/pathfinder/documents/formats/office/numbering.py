"""The bullets and numbers that Word puts before paragraphs."""

import re
from xml.etree.ElementTree import Element

from pathfinder.documents.formats.tables import span
from pathfinder.documents.formats.xml_tree import attribute

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10}
_ROMAN |= {"ix": 9, "v": 5, "iv": 4, "i": 1}


class Numbering:
    """Counts the items of a document's lists as they are read."""

    def __init__(self, root: Element) -> None:
        self._definitions = {each.get("abstractNumId"): each for each in root.findall("abstractNum")}
        self._lists = {each.get("numId"): each for each in root.findall("num")}
        self._counts: dict[str, dict[int, int]] = {}  # by definition and level
        self._started: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, level: int) -> str:
        """Count one more item of a list, and return its label, such as "•" or "2.1"."""
        instance = self._lists.get(list_id)
        definition_id = attribute(instance, "abstractNumId")
        definition = self._definitions.get(definition_id)

        def setting(name: str, depth: int) -> str:
            path = f"lvl[@ilvl='{depth}']/{name}"
            return attribute(instance, f"lvlOverride/{path}") or attribute(definition, path)

        counts = self._counts.setdefault(definition_id, {})
        restart = attribute(instance, f"lvlOverride[@ilvl='{level}']/startOverride")
        if restart and (list_id, level) not in self._started:
            counts[level] = span(restart)
        else:
            counts[level] = counts.get(level, span(setting("start", level)) - 1) + 1
        self._started.add((list_id, level))
        for deeper in [depth for depth in counts if depth > level]:
            del counts[deeper]
        if setting("numFmt", level) in ("bullet", ""):
            return "•"

        def number(placeholder: re.Match[str]) -> str:
            depth = int(placeholder[1]) - 1
            return _spell(counts.get(depth, span(setting("start", depth))), setting("numFmt", depth))

        return re.sub(r"%(\d)", number, setting("lvlText", level))


def _spell(number: int, style: str) -> str:
    if style.endswith("Letter") and 0 < number < 100:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.endswith("Roman") and number < 4000:
        text = ""
        for numeral, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += numeral * times
    else:
        return str(number)
    return text.upper() if style.startswith("upper") else text
