"""Clues from the words of a change, looked up in the index that `locate` keeps. They need no parser."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from pathfinder.codebase.impact.change import Change
from pathfinder.codebase.impact.clue import Clue
from pathfinder.codebase.impact.definitions import ChangedDefinition, Effect
from pathfinder.codebase.locate.index import CodeIndex
from pathfinder.codebase.locate.retrieve import retrieve
from pathfinder.codebase.locate.task import parse_task
from pathfinder.codebase.terms import Vocabulary
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip
from pathfinder.filetree.source_text import read_sources

MAX_WORDS = 300
_MAX_HOLDERS = 12
_SIMILAR_FILES = 25
_NAMED_SIMILAR_FILES = 5
_SHORTEST_TELLING_LINE = 25
_WORD = re.compile(r"[A-Za-z_]\w{3,63}")
_COMPOUND = re.compile(r"[A-Za-z]_+[A-Za-z]|[a-z][A-Z]")


class WordSearch:
    """Looks up a change's words among the files that it leaves untouched."""

    def __init__(self, root: Path, index: CodeIndex, vocabulary: Vocabulary, change: Change) -> None:
        self._root = root
        self._index = index
        self._vocabulary = vocabulary
        self._edits = change.edits
        self._changed = set(change.paths)
        self._texts: dict[str, str] = {}

    def clues(self, definitions: list[ChangedDefinition]) -> Iterator[Clue]:
        """Yield the clues of every search."""
        yield from self._mentions_of_definitions(definitions)
        yield from self._definitions_of_new_uses()
        yield from self._holders_of_changed_words()
        similar = list(self._similar_files())
        yield from similar
        yield from self._copies_of_removed_lines([clue.path for clue in similar])

    def _holders(self, words: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
        """Yield each word that only a few untouched files hold, with those files."""
        chosen = list(dict.fromkeys(words))[:MAX_WORDS]
        for word, terms in zip(chosen, self._vocabulary.joined_terms(chosen), strict=True):
            files = self._index.postings(terms.split()[0]) if terms else {}
            paths = {self._index.files[file].path for file in files} - self._changed
            if 0 < len(paths) <= _MAX_HOLDERS:
                yield word, sorted(paths)

    def _mentions_of_definitions(self, definitions: list[ChangedDefinition]) -> Iterator[Clue]:
        homes = {each.short_name: each.path for each in definitions if each.effect is not Effect.ADDED}
        for name, paths in self._holders(homes):
            for path in self._holding(name, paths):
                why = f"mentions {name}, which changed in {homes[name]}"
                yield Clue(path, "mention", len(paths) ** -0.5, why)

    def _definitions_of_new_uses(self) -> Iterator[Clue]:
        users = {word: edit.path for edit in self._edits for word in _words(edit.added_lines)}
        for name in list(users)[: 2 * MAX_WORDS]:
            files = [self._index.files[file] for file in self._index.files_defining(name)]
            paths = [file.path for file in files if file.role == "source"]
            if 0 < len(paths) <= 2 and self._changed.isdisjoint(paths):
                why = ""
                if _COMPOUND.search(name):
                    why = f"defines {name}, which new lines of {users[name]} use"
                spread = len(self._files_with(name))
                for path in paths:
                    yield Clue(path, "definition", (2 / max(spread, 2)) ** 0.5 / len(paths), why)

    def _files_with(self, word: str) -> dict[int, int]:
        terms = self._vocabulary.terms(word)
        return self._index.postings(terms[0]) if terms else {}

    def _holders_of_changed_words(self) -> Iterator[Clue]:
        """Find the files that hold a rare word of the changed lines, above all one that was taken out."""
        remaining = set(_words(edit.new for edit in self._edits))
        removed = {word: edit.path for edit in self._edits for word in _words(edit.removed_lines)}
        added = {word: edit.path for edit in self._edits for word in _words(edit.added_lines)}
        homes = removed | added
        for word, paths in self._holders(filter(_COMPOUND.search, homes)):
            for path in self._holding(word, paths):
                if word in remaining:
                    why = f"also has {redact(word)}, from the changed lines of {homes[word]}"
                    yield Clue(path, "shared_word", 1 / len(paths), why)
                else:
                    why = f"still has {redact(word)}, which is gone from {homes[word]}"
                    yield Clue(path, "leftover_word", len(paths) ** -0.5, why)

    def _holding(self, word: str, paths: list[str]) -> list[str]:
        """Keep the files that hold a word as it is written, since the index knows only its stem."""
        return [path for path in paths if word in self._text(path)]

    def _text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = dict(read_sources(self._root, [path])).get(path, "")
        return self._texts[path]

    def _similar_files(self) -> Iterator[Clue]:
        lines = [line for edit in self._edits for line in (*edit.added_lines, *edit.removed_lines)]
        # A task's first line is its title, and a change has none.
        task = parse_task("\n".join(["-", *lines]), self._vocabulary)
        by_file = retrieve(self._index, task).term_scores
        scores = {self._index.files[file].path: score for file, score in by_file.items() if score}
        untouched = sorted(scores.keys() - self._changed)
        best = heapq.nlargest(_SIMILAR_FILES, untouched, key=scores.__getitem__)
        for rank, path in enumerate(best, 1):
            yield Clue(path, "similar_text", scores[path] / max(scores.values()))
            why = "shares many words with the changed lines" if rank <= _NAMED_SIMILAR_FILES else ""
            yield Clue(path, "similar_rank", rank**-0.5, why)

    def _copies_of_removed_lines(self, paths: list[str]) -> Iterator[Clue]:
        kept = {line.strip() for edit in self._edits for line in edit.new.split("\n")}
        homes = {line: edit.path for edit in self._edits for line in edit.removed_lines}
        wanted = {line for line in homes.keys() - kept if len(line) >= _SHORTEST_TELLING_LINE}
        copies = {
            path: sorted(wanted.intersection(map(str.strip, self._text(path).split("\n"))))
            for path in paths
            if wanted
        }
        counts = Counter(line for lines in copies.values() for line in lines)
        for path, lines in copies.items():
            for line in lines:
                why = f"still has a line that changed in {homes[line]}: {clip(redact(line), 80)}"
                yield Clue(path, "copied_line", 1 / counts[line], why)


def _words(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        yield from _WORD.findall(text)
