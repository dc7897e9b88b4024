"""The source tree that a research cites: the project without the research's own files."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable
from pathlib import Path

from pathfinder.core.layout import RESEARCH_FOLDER
from pathfinder.verify.code.source import CommittedTree, SourceTree

_STATE_FOLDERS = (f"{RESEARCH_FOLDER}/", ".deep-work/", "deep-work/")


def working_tree(root: Path, work_dir: Path) -> SourceTree:
    """Open the source as it is now, for a research whose documents are in `work_dir`."""
    return SourceTree(root, work_dir, _research_file_test(root, work_dir))


def committed_tree(root: Path, work_dir: Path, commit: str | None) -> SourceTree:
    """Open the source as it was at a commit, for a research whose documents are in `work_dir`."""
    return CommittedTree(root, work_dir, _research_file_test(root, work_dir), commit)


def _research_file_test(root: Path, work_dir: Path) -> Callable[[str], bool]:
    own_folder = Path(os.path.relpath(work_dir.resolve(), root.resolve())).as_posix()

    def is_research_file(path: str) -> bool:
        if path.startswith(_STATE_FOLDERS):
            return True
        folder, name = posixpath.split(path)
        return (
            (folder or ".") == own_folder and name.startswith("research") and name.endswith((".md", ".json"))
        )

    return is_research_file
