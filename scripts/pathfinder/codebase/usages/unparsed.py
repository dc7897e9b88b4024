"""Where a name stands in what no parser reads: templates, settings and the code of other languages."""

import re
from collections.abc import Iterator

from pathfinder.codebase.usages.models import Mention
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip
from pathfinder.languages.file_types import Category, file_type
from pathfinder.languages.occurrences import whole_word

_MAX_TEXT = 160
_COMPOUND = re.compile(r"[A-Za-z]_[A-Za-z]|[a-z][A-Z]")
_STYLESHEETS = ("CSS", "Sass and Less")


def may_name_code(path: str) -> bool:
    """Tell whether a file is of a type that can refer to code. JSON is left out, as it is mostly data."""
    entry = file_type(path)
    if entry is None or entry.name == "JSON":
        return False
    return entry.category in (Category.CODE, Category.MARKUP, Category.CONFIG)


def find_mentions(name: str, path: str, text: str) -> Iterator[Mention]:
    """Yield the lines of a file that hold a name as a word, apart from lines that open with a comment.

    In settings a plain word is seldom code, so there it counts only when it is written as a call.
    """
    entry = file_type(path)
    assert entry is not None
    word = re.compile(whole_word(name))
    call = re.compile(rf"[\w)\]](?:[&?]?\.|->|::){word.pattern}|{word.pattern}\(")
    needs_call = entry.category is Category.CONFIG and not _COMPOUND.search(name)
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not word.search(line) or line.startswith(entry.comment_marks):
            continue
        is_call = entry.name not in _STYLESHEETS and call.search(line) is not None
        if is_call or not needs_call:
            yield Mention(path, number, shown_line(line), is_call)


def shown_line(line: str) -> str:
    """Shorten a line of source for showing, and hide any secret in it."""
    return clip(redact(line.strip()[: 10 * _MAX_TEXT]), _MAX_TEXT)
