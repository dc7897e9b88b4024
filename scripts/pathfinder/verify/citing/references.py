"""A document's reference lists: footnotes, link definitions, and numbered or alphabetical works cited."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from pathfinder.core.addresses import is_web
from pathfinder.verify.citing import links
from pathfinder.verify.citing.models import Citation

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FROM_SUPERSCRIPT = str.maketrans(f"{SUPERSCRIPTS}⁻˒", "0123456789-,")
YEAR = r"(?:1[6-9]|20)\d\d[a-z]?"

_LIST_TITLE = re.compile(
    r"(?i) *(?:[#*_][#*_ ]*(?:[\dIVX]+\\?[.)]? )?)?(?:(?:key|selected|cited|main|primary|list of) )?"
    r"(?:works? (?:cited|consulted)|references?(?: list)?|sources?|bibliography|citations|(?:foot|end)?notes|"
    r"literature?(?: cited|verzeichnis)?|quellen\w*|r[ée]f[ée]rences|referencias|fuentes|bibliogra\w+|"
    r"obras citadas|ouvrages cités|источники|литература|참고 ?(?:문헌|자료)|출처|각주|"
    r"参考(?:文献|资料|資料|来源)|引用(?:文献|的著作)|出典)"
    r"(?: (?:and|&) [a-z ]{3,20}| used| cited)?[*_:： ]*"
)
_HEADING = re.compile(r"(#{1,6}) ")
_DEFINITION = re.compile(r" {0,3}\[(\^?[^\[\]]{1,100})\]: *(.*)")
_BRACKETED = re.compile(r"\s*(?:[-*+] )?\**\\?[\[【](\^?[\w+.:-]{1,40})\\?[\]】]\**(?!\()[:.]? *(.*)")
_NUMBERED = re.compile(rf"\s*(?:[-*+] )?(?:\(?(\d{{1,4}})\\?[.):]? |([{SUPERSCRIPTS}]{{1,4}})) *(.*)")
_ROW = re.compile(r"\s*\|[ \[*`\\]*+([^|\]*`\\]{1,60}?)[ \]*`\\]*+\|(.*)")
_BULLET = re.compile(r"\s*[-*+•] ")
_FILE_NAME = re.compile(
    r"`([^`]+\.\w{1,5})`|(?<![^\s|(])([^\s|()`]+\.(?:mdx?|rst|txt|pdf|html?|docx|xlsx|pptx|csv|json|epub))\b"
)


@dataclass
class Entry:
    """One entry of a reference list, on these rows of the text. An alphabetical list has no labels."""

    label: str
    text: str
    rows: list[int]

    def citations(self, label: str = "") -> tuple[Citation, ...]:
        """Return a citation for each address in the entry, or one without an address if it has none."""
        label = label or self.label.lstrip("^")
        return tuple(replace(citation, label=label) for citation in _citations_in(self.text))

    @property
    def has_address(self) -> bool:
        """Whether the entry says where its work is."""
        return bool(self.citations()[0].address)


class References:
    """The entries of all the reference lists in a Markdown text, and the rows that the lists take up."""

    def __init__(self, lines: Sequence[str], code_rows: Collection[int]) -> None:
        self.entries: list[Entry] = []
        self.rows: set[int] = set()
        self._lines = ["" if row in code_rows else line for row, line in enumerate(lines)]
        for row, line in enumerate(self._lines):
            if row not in self.rows and len(line) < 80 and _LIST_TITLE.fullmatch(line):
                self._read_titled_list(row)
        self._read_scattered_entries()
        self._read_closing_list()
        self._by_label: dict[str, list[Entry]] = defaultdict(list)
        for entry in sorted(self.entries, key=lambda entry: entry.rows):
            self._by_label[entry.label.casefold()].append(entry)

    def find(self, label: str, row: int) -> Entry | None:
        """Return the entry that a label on this row means. Where chapters have lists, it is the next one."""
        label = label.casefold()
        entries = self._by_label.get(label) or self._by_label.get(label.removeprefix("^"))
        entries = entries or self._by_label.get(f"^{label}")
        if not label or not entries:
            return None
        return next((entry for entry in entries if entry.rows[0] > row), entries[-1])

    def _add(self, entries: list[Entry]) -> None:
        self.entries += entries
        self.rows.update(row for entry in entries for row in entry.rows)

    def _read_titled_list(self, title_row: int) -> None:
        title = _HEADING.match(self._lines[title_row])
        entries: list[Entry] = []
        furniture = [title_row]
        for row in range(title_row + 1, len(self._lines)):
            line = self._lines[row]
            heading = _HEADING.match(line)
            if heading and (not title or len(heading[1]) <= len(title[1])):
                break
            if len(line) < 80 and _LIST_TITLE.fullmatch(line):
                break
            if re.fullmatch(r"[\s|:=-]+", line) and line.strip():
                furniture += [row - 1, row] if "|" in line else [row]
            elif line.strip() and not heading:
                _add_line(entries, line, row)
        entries = [entry for entry in entries if entry.rows[0] not in furniture]
        works = [entry for entry in entries if _describes_a_work(entry)]
        # A section of prose can be called "Sources" or "Notes" too.
        if not works or 3 * len(works) < len(entries):
            return
        entries = [entry for entry in entries if entry.label or _describes_a_work(entry)]
        if len(entries) > 1 and all(entry.label == "1" for entry in entries):
            entries = [replace(entry, label=str(number)) for number, entry in enumerate(entries, 1)]
        self._add(entries)
        self.rows.update(furniture)

    def _read_scattered_entries(self) -> None:
        """Read the footnotes, link definitions and `[3] address` lines, which may stand anywhere."""
        for row, line in enumerate(self._lines):
            match = _DEFINITION.match(line) or _BRACKETED.match(line)
            if row in self.rows or not match:
                continue
            entry = Entry(match[1], match[2], [row])
            is_footnote = match.re is _DEFINITION and entry.label.startswith("^")
            for later in range(row + 1, len(self._lines) if is_footnote else 0):
                if not self._lines[later].strip() or _DEFINITION.match(self._lines[later]):
                    break
                entry.text += f" {self._lines[later].strip()}"
                entry.rows.append(later)
            if is_footnote or entry.has_address:
                self._add([entry])

    def _read_closing_list(self) -> None:
        """Read a numbered list with no title that ends the text, if most of its entries have addresses."""
        entries: list[Entry] = []
        for row in reversed(range(len(self._lines))):
            line = self._lines[row]
            if not line.strip():
                continue
            entry = _labelled_entry(line, row)
            if row in self.rows or entry is None or not entry.label.isdecimal():
                break
            entries.append(entry)
            if entry.label == "1":
                break
        # Numbered findings that each end in a link are the text itself.
        works = [entry for entry in entries if entry.has_address and not _is_cited_sentence(entry.text)]
        if 2 * len(works) > len(entries):
            self._add(entries[::-1])


@lru_cache(maxsize=4096)
def _citations_in(text: str) -> tuple[Citation, ...]:
    linked = list(links.find_links(text))
    rest = links.blank(text, linked)
    spelled = list(links.find_addresses(rest))
    rest = links.blank(rest, spelled)
    identifiers = list(links.find_identifiers(rest))
    found = [marker.citations[0] for marker in (linked or spelled) + identifiers]
    doi = next((citation.doi for citation in found if citation.doi), "")
    # A DOI or an arXiv number beside an address names the same work again.
    chosen = [marker.citations[0] for marker in linked or spelled if not marker.citations[0].doi]
    chosen = chosen or found[:1]
    if not chosen and (name := _FILE_NAME.search(links.unescape(rest))):
        chosen = list(filter(None, [links.citation_of(name[1] or name[2])]))
    words = links.unescape(links.LINK.sub(lambda link: link["label"], text))
    description = " ".join(re.sub(r"<?https?://\S+|[*`|↩︎]", " ", words).split()).strip("-–, ")
    by_address = {citation.address: citation for citation in chosen or [Citation("")]}
    doi = doi if len(by_address) == 1 else ""
    return tuple(replace(citation, description=description, doi=doi) for citation in by_address.values())


def _labelled_entry(line: str, row: int) -> Entry | None:
    if match := _DEFINITION.match(line) or _BRACKETED.match(line) or _ROW.match(line):
        return Entry(match[1], match[2], [row])
    if match := _NUMBERED.match(line):
        return Entry(match[1] or match[2].translate(FROM_SUPERSCRIPT), match[3], [row])
    return None


def _add_line(entries: list[Entry], line: str, row: int) -> None:
    """Begin an entry with a line of a reference list, or add the line to the entry that it continues."""
    if entry := _labelled_entry(line, row):
        entries.append(entry)
        return
    last = entries[-1] if entries else None
    text = _BULLET.sub("", line, count=1).strip() if _BULLET.match(line) else line.strip()
    if last is None or (_BULLET.match(line) and not line.startswith(" ")):
        continues = False
    elif is_web(text.lstrip("<[")) and not last.has_address:
        continues = True
    else:
        begins_work = re.match(rf"[^\W\d_][^\d]{{1,200}}\b{YEAR}\b", line) and re.search(YEAR, last.text)
        is_new = not last.label and (begins_work or last.has_address)
        continues = last.rows[-1] == row - 1 and not is_new
    if last and continues:
        last.text += f" {text}"
        last.rows.append(row)
    else:
        entries.append(Entry("", text, [row]))


def _describes_a_work(entry: Entry) -> bool:
    if not entry.label and not entry.text.lstrip("*_").startswith("[") and _is_cited_sentence(entry.text):
        return False
    return entry.has_address or bool(re.search(rf"[(,.] ?{YEAR}[).,;]", entry.text))


def _is_cited_sentence(text: str) -> bool:
    """Tell whether the text is a sentence with a link in or after it, and not a work's title and address."""
    link = links.LINK.search(text)
    if link is None or is_web(link["label"]):
        return False
    return len(links.LINK.sub("", text).split()) >= 4 and not re.search(rf"\({YEAR}\)|accessed", text)
