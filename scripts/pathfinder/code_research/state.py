"""One research and its state file, whether the session is Pathfinder's own or deep-work's."""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pathfinder import git, store
from pathfinder.code_research.source_tree import working_tree
from pathfinder.core import files, lock
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import is_korean
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.verify.code.source import SourceTree

DOCUMENT = "research.md"
LARGEST_DOCUMENT = 2_000_000
NOT_APPROVED: Json = {
    "research_approved": False,
    "research_approved_at": None,
    "research_approved_hash": None,
}
# Git and the host obey files in these folders, and workers write into `work_dir` without a prompt.
_NEVER_A_WORK_DIR = {".git", ".claude"}


@dataclass(frozen=True)
class CodeSession:
    project: Path
    id: str
    state_file: Path
    meta: Json
    is_own: bool

    @property
    def task(self) -> str:
        return str(self.meta.get("question" if self.is_own else "task_description") or "")

    @property
    def is_korean(self) -> bool:
        return is_korean(self.task)

    @cached_property
    def work_dir(self) -> Path:
        if self.is_own:
            return self.state_file.parent
        named = str(self.meta.get("work_dir") or "deep-work")
        if "\0" not in named and files.is_inside(self.project, named):
            inner = (self.project / named).resolve().relative_to(self.project.resolve())
            folder = self.project / inner
            if _NEVER_A_WORK_DIR.isdisjoint(part.lower() for part in inner.parts) and not folder.is_file():
                return folder
        raise Refusal(
            f'{self.relative_path(self.state_file)}: work_dir "{named}" is outside the project, or is '
            "no folder for "
            "documents. Set it to one such as .deep-work/my-task; nothing was changed."
        )

    @property
    def document(self) -> Path:
        return self.work_dir / DOCUMENT

    @property
    def is_zero_base(self) -> bool:
        return bool(self.option("project_type") == "zero-base")

    @property
    def is_flat(self) -> bool:
        """Whether this is deep-work's later dialect, whose reader rejects nested maps."""
        later = str(self.meta.get("schema_version") or 1) != "1" or any(
            key.endswith("_json") for key in self.meta
        )
        return later and not self.is_own

    def relative_path(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.project)).as_posix()

    def is_set(self, key: str) -> bool:
        return str(self.meta.get(key)).lower() in ("true", "yes")

    def mapping(self, key: str) -> Json:
        """A map of the state, in either dialect; empty if it is unset or no map."""
        value = self.meta.get(f"{key}_json") or self.meta.get(key)
        if isinstance(value, str):
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                return {}
        return value if isinstance(value, dict) else {}

    def option(self, key: str) -> Any:
        """What the user passed for this run, else what the session says."""
        return self.mapping("research_options").get(key, self.meta.get(key))

    def source(self) -> SourceTree:
        return working_tree(self.source_root(), self.work_dir)

    def source_root(self) -> Path:
        """The project, or the worktree that the session works in. No other folder may be read as source."""
        named = self.mapping("research_options").get("worktree_path")
        if not named and str(self.meta.get("worktree_enabled")).lower() != "false":
            named = self.meta.get("worktree_path")
        if not named:
            return self.project
        root = Path(os.path.realpath(self.project / str(named).replace("\0", "")))
        if not root.exists() and self.is_set("research_complete"):
            return self.project  # the branch was merged and its worktree removed
        if root.is_dir() and (files.is_inside(self.project, root) or _is_worktree(self.project, root)):
            return root
        raise Refusal(
            f'worktree_path "{named}" is neither a folder of the project nor one of its git worktrees. '
            f"Correct it in {self.relative_path(self.state_file)}, or pass another."
        )

    def read_bytes(self, name: str) -> bytes | None:
        """The bytes of a file in `work_dir`, or None if there is none."""
        try:
            return files.read_bytes(files.inside(self.work_dir, name), LARGEST_DOCUMENT)
        except FileNotFoundError:
            return None

    def read_text(self, name: str) -> str | None:
        data = self.read_bytes(name)
        return None if data is None else files.decode(data, self.relative_path(self.work_dir / name))

    def fingerprint(self) -> str | None:
        data = self.read_bytes(DOCUMENT)
        return None if data is None else sha256(data)

    def is_approved(self) -> bool:
        """Approved, and not a byte different since."""
        approved = str(self.meta.get("research_approved_hash")).lower()
        return self.is_set("research_approved") and approved == self.fingerprint()

    def next_version_number(self) -> int:
        """The number for the next backup: after `iteration_count`, and after any backup that is there."""
        count = str(self.meta.get("iteration_count"))
        number = int(count) + 1 if count.isascii() and count.isdigit() else 1
        while any(self.work_dir.glob(f"research.v{number}[.-]*")):
            number += 1
        return number

    def with_unsaved(self, **keys: Any) -> CodeSession:
        """This study as it would be with these keys, which are not saved."""
        return replace(self, meta=self.meta | self._in_dialect(keys))

    def update(self, **keys: Any) -> CodeSession:
        """Save these keys. Every other line of the state file stays as it is."""
        if self.is_own:
            return replace(self, meta=Session(self.project, self.id).update(**keys).meta)
        keys.pop("status", None)  # only our own sessions have one
        with lock.locked(self.state_file.parent):
            document = store.load(self.state_file).changed(**self._in_dialect(keys))
            files.replace(self.state_file, document.text)
        return replace(self, meta=document.meta)

    def _in_dialect(self, keys: Json) -> Json:
        if not self.is_flat:
            return keys
        converted = {}
        for key, value in keys.items():
            if isinstance(value, dict | list):
                value = json.dumps(value, ensure_ascii=False)
                key = key if key in self.meta and f"{key}_json" not in self.meta else f"{key}_json"
            converted[key] = value
        return converted


def sha256(data: str | bytes) -> str:
    return hashlib.sha256(files.encode(data)).hexdigest()


def _is_worktree(project: Path, folder: Path) -> bool:
    listed = git.attempt(project, "worktree", "list", "--porcelain") or ""
    tops = [line.removeprefix("worktree ") for line in listed.split("\n") if line.startswith("worktree ")]
    return any(files.is_inside(top, folder) for top in tops)
