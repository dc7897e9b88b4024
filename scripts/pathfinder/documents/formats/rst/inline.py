"""reStructuredText's inline markup, turned into the words that it shows."""

import re
from collections.abc import Mapping

from pathfinder.documents.formats.line_breaks import keep_breaks, restore_breaks
from pathfinder.documents.formats.scripts import format_script

_MAY_HAVE_MARKUP = re.compile(r"[`*|\\]|_(?![^\W_])")
_OPEN = r"(?<![^\s\-:/'\"<(\[{‘“«–—，。：（])"
_CLOSE = r"(?![^\s\-.,:;!?\\/'\")\]}>’”»–—，。：）])"
_NOT_QUOTED = r"(?!(?<=')\*+'|(?<=\")\*+\")"  # as the star in "*" is
_INLINE = re.compile(
    r"\\(?P<escaped>.)|"
    rf"{_OPEN}(?:"
    rf"``(?P<literal>\S.{{0,2000}}?)``{_CLOSE}|"
    r"(?::(?P<role>[\w.+:-]{1,40}):|_)?`(?P<interpreted>[^`\s][^`]{0,2000})`"
    r"(?:(?P<link>__?)|:(?P<late_role>[\w.+-]+):)?|"
    rf"{_NOT_QUOTED}(?P<stars>\*\*?)(?P<emphasised>[^\s*)\]](?:.{{0,1000}}?[^\s\\])??)(?P=stars){_CLOSE}|"
    rf"\|(?P<substitution>[^\s|][^|\n]{{0,80}})\|_{{0,2}}{_CLOSE}|"
    r"\[(?P<note>#?[\w.-]*|\*)\]_|"
    rf"(?P<reference>[^\W_]++(?:[-._][^\W_]++){{0,9}})__?{_CLOSE})",
    re.S,
)
_TITLE_AND_TARGET = re.compile(r"(.*?\S)\s+<[^<>]+>", re.S)
_ESCAPE = re.compile(r"\\(.)", re.S)
_NUMBERED_ROLES = {"pep": "PEP ", "rfc": "RFC ", "cve": "CVE-", "cwe": "CWE-"}


class InlineRenderer:
    """Renders the inline markup of one document, with its substitutions, note numbers and link targets."""

    def __init__(self, substitutions: Mapping[str, str], notes: Mapping[str, str], targets: set[str]) -> None:
        self.notes = notes
        self._substitutions = substitutions
        self._targets = targets

    def render(self, text: str) -> str:
        """Return the words of a paragraph, each on its own line of the source."""
        if not _MAY_HAVE_MARKUP.search(text):
            return text
        return restore_breaks(_INLINE.sub(lambda match: keep_breaks(match[0], self._words(match)), text))

    def _words(self, match: re.Match[str]) -> str:
        if match["literal"]:
            return match["literal"]
        if match["interpreted"]:
            return _interpreted(match)
        if match["emphasised"]:
            return _ESCAPE.sub(r"\1", match["emphasised"]).replace("``", "")
        if match["escaped"]:
            return match["escaped"].strip()
        if match["substitution"]:
            return self._substitutions.get(match["substitution"].lower(), match[0])
        if match["reference"]:
            # With no such target, it is a name that ends in an underscore.
            is_link = match[0].endswith("__") or match["reference"].lower() in self._targets
            return match["reference"] if is_link else match[0]
        return f"[{self.notes.get(match['note'], match['note'])}]"


def _interpreted(match: re.Match[str]) -> str:
    """Return what text between single backquotes shows, which depends on its role."""
    role = (match["role"] or match["late_role"] or "").lower()
    text = match["interpreted"]
    if role in ("math", "code"):
        return text
    text = _ESCAPE.sub(r"\1", text)
    if role in ("sup", "superscript", "sub", "subscript"):
        before = match.string[max(0, match.start() - 3) : match.start()].removesuffix("\\ ")[-1:]
        return format_script(role[:3], text, before)
    if titled := _TITLE_AND_TARGET.fullmatch(text):
        return titled[1]
    if match["link"]:
        return text.removeprefix("<").removesuffix(">")
    if role in _NUMBERED_ROLES:
        return _NUMBERED_ROLES[role] + text.lstrip("!0").partition("#")[0]
    if not role:
        return text
    text = text.removeprefix("!")
    if text.startswith("~"):
        text = text[1:].rpartition(".")[2]
    if role.rpartition(":")[2] in ("func", "meth") and not text.endswith(")"):
        text += "()"
    return text
