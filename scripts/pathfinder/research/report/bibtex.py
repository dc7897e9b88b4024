"""The report's sources as BibTeX, in UTF-8, with the authors and dates that the pages give."""

import re
import unicodedata
from collections import Counter
from urllib.parse import quote

from pathfinder.core.strings import one_line
from pathfinder.documents.web.deep_links import deep_link
from pathfinder.research.report.models import (
    Report,
    SourceRow,
)

# BibTeX counts braces even after a backslash, so a lone one has to be spelled as a command.
_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_"}
    | {
        char: f"\\text{name}{{}}"
        for char, name in {
            "\\": "backslash",
            "{": "braceleft",
            "}": "braceright",
            "~": "asciitilde",
            "^": "asciicircum",
            "<": "less",
            ">": "greater",
            "|": "bar",
        }.items()
    }
    | {'"': "\\textquotedbl{}"}
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ARTICLES = ("a", "an", "the", "on", "www", "http", "https")


def render(report: Report) -> str:
    """Return the text of `report.bib`, with one entry for each source."""
    keys = _keys(report["sources"])
    entries = [_entry(source, keys) for source in report["sources"]]
    return "\n".join([f"% Sources of this research: {len(entries)}\n", *entries])


def _entry(source: SourceRow, keys: dict[int, str]) -> str:
    link = deep_link(source["address"], "", None)
    year, month = _date(source)
    arxiv = _identifier(source, "arxiv")
    notes = [
        "Only the abstract was read" if source["abstract_only"] else "",
        f"Same work as {keys[source['work']]}" if source["work"] != source["n"] else "",
        "Struck from the research" if source["struck"] else "",
    ]
    fields = {
        "author": " and ".join(_author(name, source) for name in source["authors"] if one_line(name)),
        # The second pair of braces keeps a style from changing the title's case.
        "title": f"{{{_text(source['title'])}}}",
        # Styles sort by `key` where there is no author.
        "key": "" if source["authors"] else _text(source["site"] or source["title"]),
        "howpublished": _text((source["site"] or source["publisher"]) if link else source["address"]),
        "year": year,
        "doi": _verbatim(_identifier(source, "doi")),
        "eprint": _verbatim(arxiv),
        "archiveprefix": "arXiv" if arxiv else "",
        "url": link or "",
        "urldate": _text(source["fetched_at"][:10]) if link else "",
        "note": ". ".join(filter(None, notes)),
    }
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    if month:
        lines.append(f"  month = {month},\n")
    return f"@misc{{{keys[source['n']]},\n{''.join(lines)}}}\n"


def _text(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def _verbatim(identifier: str) -> str:
    return quote(identifier, safe="/:;()<>[]+", errors="replace")


def _author(name: str, source: SourceRow) -> str:
    """Escape an author's name, in braces unless BibTeX may split it as a person's."""
    name = one_line(name)
    whole = name == source["site"] or re.search(r"(?i)\band\b|,.*,|^,|,$|^others$", name)
    return f"{{{_text(name)}}}" if whole else _text(name)


def _date(source: SourceRow) -> tuple[str, str]:
    match = re.match(r"([0-9]{4})(?:-(0[1-9]|1[0-2]))?", source["published"])
    return (match[1], _MONTHS[int(match[2]) - 1] if match[2] else "") if match else ("", "")


def _identifier(source: SourceRow, scheme: str) -> str:
    return next((key.partition(":")[2] for key in source["works"] if key.startswith(f"{scheme}:")), "")


def _keys(sources: list[SourceRow]) -> dict[int, str]:
    """Make citation keys such as `gray1981transaction`. A later source never changes an earlier key."""
    seen: Counter[str] = Counter()
    keys = {}
    for source in sources:
        surname = _words(source["authors"][0].partition(",")[0])[-1:] if source["authors"] else []
        who = surname or _words(source["publisher"])[:1]
        key = "".join([*who, _date(source)[0], *_words(source["title"])[:1]])[:60] or "source"
        seen[key] += 1
        keys[source["n"]] = key if seen[key] == 1 else f"{key}-{seen[key]}"
    return keys


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return [word for word in re.findall("[a-z0-9]+", plain) if word not in _ARTICLES]
