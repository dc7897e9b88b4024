"""Ranking a project's files for a task."""

import math
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase.locate import index
from pathfinder.codebase.locate.terms import Vocabulary
from pathfinder.codebase.parsing.cache import Progress, with_database


class Hit(NamedTuple):
    path: str
    why: str


def locate(root: Path, task: str, limit: int = 10, progress: Progress | None = None) -> list[Hit]:
    def search(database: sqlite3.Connection) -> list[Hit]:
        with closing(Vocabulary()) as vocabulary:
            found = index.updated(database, root, vocabulary, progress)
            terms = set(vocabulary.terms(task))
        scores = dict.fromkeys(found.files, 0.0)
        matched: dict[int, list[str]] = {}
        for term in sorted(terms):
            postings = list(found.postings(term))
            rarity = math.log(1 + len(found.files) / (1 + sum(len(each.files) for each in postings)))
            for posting in postings:
                count = posting.in_body + 2 * posting.in_names + 4 * posting.in_path
                for file in posting.files:
                    weight = 1 if found.files[file].role == "source" else 0.4
                    scores[file] += weight * rarity * count / (count + 1 + found.files[file].length / 1000)
                    matched.setdefault(file, []).append(term)
        return [
            Hit(found.files[file].path, "matches: " + ", ".join(matched.get(file, ["nothing"])[:5]))
            for file, _ in Counter(scores).most_common(limit)
        ]

    return with_database(root, index.DATABASE, search)
