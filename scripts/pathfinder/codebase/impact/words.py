"""Clues from the words of a change, looked up in the index that `locate` keeps. They need no parser."""

import heapq
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pathfinder.codebase.impact.change import Change
from pathfinder.codebase.impact.clue import Clue
from pathfinder.codebase.impact.definitions import ChangedDefinition, Effect
from pathfinder.codebase.locate.index import CodeIndex
from pathfinder.codebase.locate.retrieve import retrieve
from pathfinder.codebase.locate.task import parse_task
from pathfinder.codebase.roles import role_of
from pathfinder.codebase.terms import Vocabulary
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip
from pathfinder.filetree.source_text import read_sources

MAX_WORDS = 1000
MAX_PHRASES = 2000
# A word in more files than this ties none of them to the change.
_MAX_HOLDERS = 30
_MAX_LEFTOVERS = 12
# The index knows only stems, so this many files are opened at most to see which have the word itself.
_MAX_OPENED = 60
_SIMILAR_FILES = 25
_NAMED_SIMILAR_FILES = 5
_SHORTEST_PHRASE = 10
_WORD = re.compile(r"[A-Za-z_]\w{3,63}")
_COMPOUND = re.compile(r"[A-Za-z]_+[A-Za-z]|[a-z][A-Z]")
# Every run of three words, and every two that no space parts, such as `cart.total`.
_PHRASES = (re.compile(r"\b(?=(\w+\W+\w+\W+\w+))"), re.compile(r"\b(?=(\w+[^\w ]+\w+))"))


class WordSearch:
    """Looks up a change's words among the files that it leaves untouched."""

    def __init__(
        self, root: Path, index: CodeIndex, vocabulary: Vocabulary, change: Change, left_out: list[str]
    ) -> None:
        self._root = root
        self._index = index
        self._vocabulary = vocabulary
        self._edits = change.edits
        self._changed = set(change.paths)
        self._left_out = left_out
        self._added = {edit.path: _without_secrets(edit.added_lines) for edit in change.edits}
        self._removed = {edit.path: _without_secrets(edit.removed_lines) for edit in change.edits}
        self._tests = {file.path for file in index.files.values() if file.role == "test"}
        self._paths_by_word: dict[str, list[str]] = {}
        self._texts: dict[str, str] = {}
        self._words_by_path: dict[str, set[str]] = {}

    def clues(self, definitions: list[ChangedDefinition]) -> Iterator[Clue]:
        """Yield the clues of every search."""
        yield from self._tests_of_definitions(definitions)
        yield from self._holders_of_changed_words()
        yield from self._holders_of_removed_phrases()
        yield from self._similar_files()

    def _tests_of_definitions(self, definitions: list[ChangedDefinition]) -> Iterator[Clue]:
        edited = [each for each in definitions if each.effect is not Effect.ADDED]
        homes = {each.short_name: each.path for each in edited if role_of(each.path) == "source"}
        for name, home in homes.items():
            tests = self._holders(name, only_tests=True)
            for path in tests:
                why = f"is a test that mentions {name}, which changed in {home}"
                yield Clue(path, "tests_definition", 1 / len(tests), why)

    def _holders_of_changed_words(self) -> Iterator[Clue]:
        """Find the files that hold a rare word of the changed lines, above all one that was taken out."""
        remaining = set(_words(edit.new for edit in self._edits))
        removed = {word: path for path, lines in self._removed.items() for word in _words(lines)}
        added = {word: path for path, lines in self._added.items() for word in _words(lines)}
        homes = removed | added
        names_first = sorted(homes, key=lambda word: not _COMPOUND.search(word))
        for word in self._first(names_first, MAX_WORDS, "changed words"):
            paths = self._holders(word)
            if not paths or len(paths) > _MAX_HOLDERS:
                continue
            is_name = bool(_COMPOUND.search(word))
            for path in paths:
                why = f"also has {word}, from the changed lines of {homes[word]}"
                yield Clue(path, "shared_word", 1 / len(paths), why)
                if word in removed and word in added:
                    yield Clue(path, "reworked_word", len(paths) ** -1.5)
                if is_name and word not in remaining and len(paths) <= _MAX_LEFTOVERS:
                    why = f"still has {word}, which is gone from {homes[word]}"
                    yield Clue(path, "leftover_word", len(paths) ** -0.5, why)

    def _holders_of_removed_phrases(self) -> Iterator[Clue]:
        """Find the files that keep what the change reworded, such as a message or a way to call something."""
        kept = {phrase for edit in self._edits for phrase in _phrases(edit.new.split("\n"))}
        homes = {phrase: path for path, lines in self._removed.items() for phrase in _phrases(lines)}
        gone = [phrase for phrase in homes if phrase not in kept]
        for phrase in self._first(gone, MAX_PHRASES, "removed phrases"):
            searched = filter(None, map(self._files_with_stem, _WORD.findall(phrase)))
            rarest = min(searched, key=len, default=[])
            if len(rarest) > _MAX_OPENED:
                continue
            paths = [path for path in rarest if _has_phrase(self._text(path), phrase)]
            for path in paths:
                why = f"still has `{clip(phrase, 80)}`, which is gone from {homes[phrase]}"
                yield Clue(path, "leftover_phrase", len(paths) ** -2, why)

    def _similar_files(self) -> Iterator[Clue]:
        lines = [line for edit in self._edits for line in (*edit.added_lines, *edit.removed_lines)]
        # A task's first line is its title, and a change has none.
        task = parse_task("\n".join(["-", *lines]), self._vocabulary)
        by_file = retrieve(self._index, task).term_scores
        scores = {self._index.files[file].path: score for file, score in by_file.items() if score}
        untouched = sorted(scores.keys() - self._changed)
        best = heapq.nlargest(_SIMILAR_FILES, untouched, key=scores.__getitem__)
        for rank, path in enumerate(best, 1):
            why = "shares many words with the changed lines" if rank <= _NAMED_SIMILAR_FILES else ""
            yield Clue(path, "similar_text", scores[path] / max(scores.values()), why)

    def _first(self, items: list[str], limit: int, noun: str) -> list[str]:
        if len(items) > limit:
            self._left_out.append(f"Only {limit:,} of {len(items):,} {noun} were looked up.")
        return items[:limit]

    def _holders(self, word: str, only_tests: bool = False) -> list[str]:
        """List the untouched files that hold a word as it is written, or none if it is common."""
        paths = self._files_with_stem(word)
        if only_tests:
            paths = [path for path in paths if path in self._tests]
        if len(paths) > _MAX_OPENED:
            return []
        return [path for path in paths if word in self._words_of(path)]

    def _files_with_stem(self, word: str) -> list[str]:
        if word not in self._paths_by_word:
            terms = self._vocabulary.terms(word)
            files = [self._index.files[file] for file in self._index.postings(terms[0])] if terms else []
            own = {file.path for file in files if file.role != "vendored"}
            self._paths_by_word[word] = sorted(own - self._changed)
        return self._paths_by_word[word]

    def _words_of(self, path: str) -> set[str]:
        if path not in self._words_by_path:
            self._words_by_path[path] = set(_WORD.findall(self._text(path)))
        return self._words_by_path[path]

    def _text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = dict(read_sources(self._root, [path])).get(path, "")
        return self._texts[path]


def _words(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        yield from _WORD.findall(text)


def _phrases(lines: list[str]) -> Iterator[str]:
    for line in lines:
        for pattern in _PHRASES:
            yield from (each for each in pattern.findall(line) if len(each) >= _SHORTEST_PHRASE)


def _has_phrase(text: str, phrase: str) -> bool:
    return phrase in text and re.search(rf"\b{re.escape(phrase)}\b", text) is not None


def _without_secrets(lines: list[str]) -> list[str]:
    """Drop the lines that hold a secret. A reason quotes words, and a piece of a secret can't be redacted."""
    harmless = set(redact("\n".join(lines)).split("\n"))
    return [line for line in lines if line in harmless]
