"""Web addresses: telling one from a path, and finding them in prose."""

import re

# Round brackets belong to an address only in pairs, so `(see https://a.org/Go_(game))` keeps one.
_PLAIN = r"[^\s<>()\"`|\[\]“”「」『』（）。，、↩]"
_ADDRESS = rf"(?i)https?://(?:{_PLAIN}|\({_PLAIN}*+\))++"
_TRAILING_PUNCTUATION = ".,;:!?'’*}"


def is_web(address: str) -> bool:
    """Return whether `address` starts with http:// or https://, in any case."""
    return address[:8].lower().startswith(("http://", "https://"))


def find_spans(text: str) -> list[tuple[int, int]]:
    """Return where each web address in prose starts and ends, leaving out the punctuation after it."""
    spans = []
    for match in re.finditer(_ADDRESS, text):
        address = match[0].rstrip(_TRAILING_PUNCTUATION)
        if not address.endswith("://"):
            spans.append((match.start(), match.start() + len(address)))
    return spans


def find_all(text: str) -> list[str]:
    """Return the web addresses in prose or Markdown, in order."""
    return [text[start:end] for start, end in find_spans(text)]
