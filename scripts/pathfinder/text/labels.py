"""The fixed words of summaries, status blocks and reports: English, and Korean for a Korean question."""

import json
from enum import StrEnum
from functools import cache
from pathlib import Path

from pathfinder.core import bundle, strings


class Language(StrEnum):
    """A language that Pathfinder writes in. Label files list their translations in this order."""

    ENGLISH = "en"
    KOREAN = "ko"

    @classmethod
    def of(cls, text: str) -> "Language":
        """Return the language in which to answer someone who wrote `text`."""
        return cls.KOREAN if strings.is_korean(text) else cls.ENGLISH


@cache
def labels(language: Language) -> dict[str, str]:
    """Return every label in one language, by key, from all of `templates/labels/*.json`."""
    column = list(Language).index(language)
    translated = {}
    for path in sorted(Path(bundle.root(), "templates", "labels").glob("*.json")):
        for key, translations in json.loads(path.read_bytes()).items():
            translated[key] = translations[column]
    return translated
