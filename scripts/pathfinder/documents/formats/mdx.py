"""Read MDX: Markdown without its imports, comments and component tags. Nothing in it is run."""

import re

from pathfinder.documents.blocks import strip_invisible
from pathfinder.documents.formats import markdown
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.markdown import render_quote

__all__ = ["extract", "render_quote"]

_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_SCRIPT = re.compile(
    r"(?P<code>^[ \t]*(?P<fence>`{3,}|~{3,}).*?(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]+`)|"
    r"(?:\A|(?<=\n\n)|(?<=---\n))(?:import|export) .*?(?=\n\n|\Z)|\{/\*.*?(?:\*/\}|\Z)|"
    rf"</?[A-Z][\w.]*(?:\s(?:[^<>{{}}\"]|\"[^\"]*+\"|{_BRACES})*+)?/?>|(?<=\w)={_BRACES}",
    re.S | re.M,
)


def extract(document: RawDocument) -> Extract:
    """Read the Markdown that stands between an MDX file's scripts."""
    text = _SCRIPT.sub(_blank, strip_invisible(document.text()))
    return markdown.read(text, document.address, indented_code=False)


def _blank(match: re.Match[str]) -> str:
    return match["code"] or "\n" * match[0].count("\n")
