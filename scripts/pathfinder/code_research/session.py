"""One research and its state file, whether the session is Pathfinder's own or deep-work's."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from pathfinder import git, store
from pathfinder.code_research.source_tree import working_tree
from pathfinder.code_research.state import StateChanges
from pathfinder.core import files, lock
from pathfinder.core.errors import Refusal
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.text.labels import Language
from pathfinder.verify.code.source import SourceTree

if TYPE_CHECKING:
    from pathfinder.code_research.document.research_document import ResearchDocument

DOCUMENT = "research.md"
LARGEST_DOCUMENT = 2_000_000
# Git and the host obey files in these folders, and workers write into `work_dir` without a prompt.
_NEVER_A_WORK_DIR = {".git", ".claude"}


@dataclass(frozen=True)
class CodeSession:
    """One code research. `meta` is its state file's header, and `is_own` is false for deep-work's."""

    project: Path
    id: str
    state_file: Path
    meta: Json
    is_own: bool

    @property
    def task(self) -> str:
        return str(self.meta.get("question" if self.is_own else "task_description") or "")

    @property
    def language(self) -> Language:
        return Language.of(self.task)

    @property
    def is_complete(self) -> bool:
        return self._flag("research_complete")

    @property
    def is_marked_approved(self) -> bool:
        """Tell whether an approval is on record. `is_approved` tells whether it still covers the document."""
        return self._flag("research_approved")

    @property
    def is_marked_finished(self) -> bool:
        """Tell whether the state says complete or approved, which deep-work may set without our help."""
        return self.is_complete or self.is_marked_approved

    @property
    def approved_hash(self) -> str | None:
        value = self.meta.get("research_approved_hash")
        return str(value).lower() if value else None

    @property
    def last_commit(self) -> str | None:
        """Return the commit at which the research was completed, if the state holds a valid one."""
        value = self.meta.get("last_research_commit")
        return str(value) if is_commit(value) else None

    @property
    def phase(self) -> str:
        """Return deep-work's phase, such as "research" or "plan"."""
        return str(self.meta.get("current_phase"))

    @property
    def is_review_closed(self) -> bool:
        return self.meta.get("review_state") in ("completed", "skipped")

    @property
    def has_open_review_round(self) -> bool:
        return bool(self.meta.get("research_review_round"))

    @property
    def is_team(self) -> bool:
        return bool(self.option("team_mode") == "team")

    @property
    def options(self) -> Json:
        """Return the options that the user passed for this run."""
        return self.mapping("research_options")

    @cached_property
    def work_dir(self) -> Path:
        """Return the folder of the research's documents. One outside the project is refused."""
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
        """Tell whether the research is for a project that is yet to be written."""
        return bool(self.option("project_type") == "zero-base")

    @property
    def is_flat(self) -> bool:
        """Tell whether the state file is in deep-work's later dialect, which has no nested maps."""
        later = str(self.meta.get("schema_version") or 1) != "1" or any(
            key.endswith("_json") for key in self.meta
        )
        return later and not self.is_own

    def relative_path(self, path: Path) -> str:
        """Return a path relative to the project, as it is shown to the user."""
        return Path(os.path.relpath(path, self.project)).as_posix()

    def _flag(self, key: str) -> bool:
        return str(self.meta.get(key)).lower() in ("true", "yes")

    def mapping(self, key: str) -> Json:
        """Return a map from the state, in either dialect. It is empty if the key holds none."""
        value = self.meta.get(f"{key}_json") or self.meta.get(key)
        if isinstance(value, str):
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                return {}
        return value if isinstance(value, dict) else {}

    def option(self, key: str) -> Any:
        """Return the option that the user passed for this run, or else the session's own setting."""
        return self.options.get(key, self.meta.get(key))

    def source(self) -> SourceTree:
        """Open the source tree that the research cites."""
        return working_tree(self.source_root(), self.work_dir)

    def source_root(self) -> Path:
        """Return the project, or the worktree that the session works in. Any other folder is refused."""
        named = self.options.get("worktree_path")
        if not named and str(self.meta.get("worktree_enabled")).lower() != "false":
            named = self.meta.get("worktree_path")
        if not named:
            return self.project
        root = Path(os.path.realpath(self.project / str(named).replace("\0", "")))
        if not root.exists() and self.is_complete:
            return self.project  # the branch was merged and its worktree removed
        if root.is_dir() and (files.is_inside(self.project, root) or _is_worktree(self.project, root)):
            return root
        raise Refusal(
            f'worktree_path "{named}" is neither a folder of the project nor one of its git worktrees. '
            f"Correct it in {self.relative_path(self.state_file)}, or pass another."
        )

    def read_bytes(self, name: str) -> bytes | None:
        """Read a file in `work_dir`, or return None if there is none."""
        try:
            return files.read_bytes(files.inside(self.work_dir, name), LARGEST_DOCUMENT)
        except FileNotFoundError:
            return None

    def read_text(self, name: str) -> str | None:
        """Read a file in `work_dir` as text, or return None if there is none."""
        data = self.read_bytes(name)
        return None if data is None else files.decode(data, self.relative_path(self.work_dir / name))

    def fingerprint(self) -> str | None:
        """Return the SHA-256 of research.md, or None if there is none."""
        data = self.read_bytes(DOCUMENT)
        return None if data is None else sha256(data)

    def is_approved(self) -> bool:
        """Tell whether the document was approved and has not changed by a byte since."""
        return (
            self.is_marked_approved
            and self.approved_hash is not None
            and self.approved_hash == self.fingerprint()
        )

    def read_document(self) -> ResearchDocument:
        """Read and parse research.md. If there is none, the document is empty."""
        # It brings in the whole checker, which listing sessions has no use for.
        from pathfinder.code_research.document.research_document import ResearchDocument

        return ResearchDocument.parse(self.read_text(DOCUMENT) or "", DOCUMENT)

    def next_version_number(self) -> int:
        """Return the number for the next backup: above `iteration_count`, and not yet used by a file."""
        count = str(self.meta.get("iteration_count"))
        number = int(count) + 1 if count.isascii() and count.isdigit() else 1
        while any(self.work_dir.glob(f"research.v{number}[.-]*")):
            number += 1
        return number

    def with_unsaved(self, **changes: Unpack[StateChanges]) -> CodeSession:
        """Return the session as it would be after these changes, without saving them."""
        return replace(self, meta=self.meta | self._in_dialect(changes))

    def update(self, **changes: Unpack[StateChanges]) -> CodeSession:
        """Save these changes and return the new session. Every other line of the state file is kept."""
        if self.is_own:
            return replace(self, meta=Session(self.project, self.id).update(**changes).meta)
        changes.pop("status", None)  # Only our own sessions have one.
        with lock.locked(self.state_file.parent):
            document = store.load(self.state_file).changed(**self._in_dialect(changes))
            files.replace(self.state_file, document.text)
        return replace(self, meta=document.meta)

    def _in_dialect(self, changes: Mapping[str, object]) -> Json:
        """Convert changes to the state file's dialect. The flat one holds maps and lists as JSON strings."""
        if not self.is_flat:
            return dict(changes)
        converted = {}
        for key, value in changes.items():
            if isinstance(value, dict | list):
                value = json.dumps(value, ensure_ascii=False)
                if key not in self.meta or f"{key}_json" in self.meta:
                    key = f"{key}_json"
            converted[key] = value
        return converted


def sha256(data: str | bytes) -> str:
    """Return the SHA-256 of a text or of bytes, in hexadecimal."""
    return hashlib.sha256(files.encode(data)).hexdigest()


def is_commit(value: object) -> bool:
    """Tell whether a value is a commit's hash. Stored files come with a clone, so git gets nothing else."""
    return bool(re.fullmatch(r"[0-9a-f]{7,64}", str(value)))


def _is_worktree(project: Path, folder: Path) -> bool:
    return any(files.is_inside(worktree.path, folder) for worktree in git.list_worktrees(project))
