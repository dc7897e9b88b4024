"""The change under review: the working tree against the last commit, or against where a branch began."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from pathfinder import git
from pathfinder.codebase.project import Project
from pathfinder.codebase.roles import role_of
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, counted
from pathfinder.filetree.project_files import without_tool_state
from pathfinder.filetree.source_text import MAX_SOURCE_BYTES, UnreadableFile, decode_source, read_source
from pathfinder.languages.api import SpanKind, comment_and_string_spans

MAX_FILES_READ = 100
_READING_ORDER = ("source", "test", "markup", "config", "example", "docs")


@dataclass(frozen=True)
class FileEdit:
    """A file's text before and after the change. The text of a file that isn't there is empty."""

    path: str
    old: str
    new: str

    @cached_property
    def old_code(self) -> str:
        return _without_comments(self.path, self.old)

    @cached_property
    def new_code(self) -> str:
        return _without_comments(self.path, self.new)

    @property
    def is_cosmetic(self) -> bool:
        """Whether only comments, blank lines or the ends of lines changed."""
        old, new = (re.sub(r"\s*\n", "\n", f"\n{code}\n") for code in (self.old_code, self.new_code))
        return bool(self.old and self.new) and old == new

    @cached_property
    def added_lines(self) -> list[str]:
        return _only_in(self.new, self.old)

    @cached_property
    def removed_lines(self) -> list[str]:
        return _only_in(self.old, self.new)

    @cached_property
    def removed_code_lines(self) -> list[str]:
        return _only_in(self.old_code, self.new_code)


@dataclass
class Change:
    """Every changed path, and the edits of those that were read.

    `added` and `deleted` are among `paths`. A moved file is deleted at one path and added at another.
    """

    base: str
    paths: list[str]
    added: set[str]
    deleted: set[str]
    edits: list[FileEdit] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    @property
    def is_cosmetic(self) -> bool:
        """Whether the change is empty or touches nothing but comments and blank space."""
        return len(self.edits) == len(self.paths) and all(edit.is_cosmetic for edit in self.edits)


def find_base(project: Project, ref: str | None) -> str | None:
    """Return the commit that the change starts from, or None if there is no commit.

    That is HEAD, or the last commit that HEAD shares with `ref`.
    """
    head = git.head(project.root)
    if head is None or ref is None:
        return head
    commit = git.attempt(project.root, "rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{commit}}")
    if commit is None:
        raise Refusal(
            f'git knows no commit "{clip(ref, 80)}" here. Name a branch, tag or commit, such as main. '
            "A shallow clone may have to fetch it first."
        )
    shared = git.attempt(project.root, "merge-base", commit.strip(), head)
    if shared is None:
        raise Refusal(
            f'"{clip(ref, 80)}" shares no commit with HEAD. In a shallow clone, run `git fetch --unshallow`.'
        )
    return shared.strip()


def read_change(project: Project, base: str) -> Change:
    """Compare the working tree, with its staged and untracked files, to a commit."""
    options = ("--name-status", "--no-renames", "--no-ext-diff", "--ignore-submodules", "--relative", "-z")
    fields = git.run(project.root, "diff", *options, base, "--").split("\0")
    untracked = git.run(project.root, "ls-files", "-zo", "--exclude-standard").split("\0")
    statuses = dict.fromkeys(project.files.intersection(untracked), "A")
    statuses.update(zip(fields[1::2], fields[::2], strict=False))
    paths = sorted(without_tool_state(project.root, statuses))
    added = {path for path in paths if statuses[path] == "A"}
    # git also calls a file deleted that has only left its index.
    deleted = {path for path in paths if statuses[path] == "D"} - project.files
    change = Change(base, paths, added, deleted)
    _read_edits(project, change)
    return change


def _read_edits(project: Project, change: Change) -> None:
    """Read both texts of the files that people write, code that existed before first."""
    roles = {path: project.roles.get(path) or role_of(path) for path in change.paths}
    readable = [path for path in change.paths if path in project.files or path in change.deleted]
    wanted = [path for path in readable if roles[path] in _READING_ORDER]
    wanted.sort(key=lambda path: (_READING_ORDER.index(roles[path]), path in change.added))
    for path in wanted[:MAX_FILES_READ]:
        try:
            new = "" if path in change.deleted else read_source(project.root, path)
            old = "" if path in change.added else _read_committed(project, change.base, path)
        except (UnreadableFile, git.GitError) as error:
            change.left_out.append(f"{path} was not read ({error}), so only its path and history count.")
        else:
            change.edits.append(FileEdit(path, old, new))
    if unread := wanted[MAX_FILES_READ:]:
        change.left_out.append(
            f"Only {MAX_FILES_READ} changed files were read. Of {counted(len(unread), 'other')}, from "
            f"{unread[0]} on, only the paths and history count."
        )


def _read_committed(project: Project, commit: str, path: str) -> str:
    data = os.fsencode(git.run(project.root, "cat-file", "blob", f"{commit}:./{path}"))
    if len(data) > MAX_SOURCE_BYTES:
        raise UnreadableFile(f"larger than {MAX_SOURCE_BYTES / 1e6:g} MB")
    return decode_source(data)


def _without_comments(path: str, text: str) -> str:
    """Take the comments out of a file whose language is parsed. Every line keeps its number."""
    pieces, position = [], 0
    for span in comment_and_string_spans(path, text) or []:
        if span.kind is SpanKind.COMMENT:
            pieces += [text[position : span.start], "\n" * text.count("\n", span.start, span.end)]
            position = span.end
    return "".join([*pieces, text[position:]])


def _only_in(text: str, other: str) -> list[str]:
    """List the lines that stand more often in `text` than in `other`, ignoring their indentation."""
    surplus = Counter(map(str.strip, text.split("\n"))) - Counter(map(str.strip, other.split("\n")))
    return [line for line in surplus if line]
