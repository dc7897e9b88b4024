"""`pathfinder merge`: resolving git's conflicts under `.research/`, and staging the result."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pathfinder import git, store
from pathfinder.code_research import api as code_research
from pathfinder.core import conflicts, files, layout
from pathfinder.core.errors import Refusal
from pathfinder.git import merges
from pathfinder.git.merges import MergeTrees
from pathfinder.research import api as research
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import STATE_FILE, Session
from pathfinder.store import Json
from pathfinder.store.merging import Files, Sides, merge_files


@dataclass
class _Resolution:
    """What one folder will hold: a session's, or `.research/` itself for the files outside sessions."""

    folder: str
    sides: Sides[Files]
    merged: dict[str, bytes]
    session: Session | None = None
    is_web: bool = False
    renumbered: dict[str, str] = field(default_factory=dict)

    def changes(self) -> dict[str, bytes | None]:
        """Return what to write or delete. A file that no side changed is left, with any local edit to it."""
        changes = {}
        for name in {*self.merged, *self.sides.ours, *self.sides.theirs}:
            if len({side.get(name) for side in (*self.sides, self.merged)}) > 1:
                changes[name] = self.merged.get(name)
        return changes


def merge_research(root: Path) -> Json:
    """Join both sides of each conflicted session, and stage the result. A refusal changes nothing.

    With no merge under way, a session is joined anew if its last commit was a merge that left it broken.
    """
    if git.attempt(root, "rev-parse", "--git-dir") is None:
        raise Refusal(f"{root} is not in a git repository, so there is nothing to merge.")
    if trees := merges.trees_in_progress(root, layout.RESEARCH_FOLDER):
        resolutions = _resolve_merge(root, trees)
    else:
        resolutions = _resolve_committed_merges(root)
    _refuse_to_overwrite(root, resolutions)
    sessions, staged = [], []
    for resolution in resolutions:
        names, needs_resuming = _apply(root, resolution)
        staged += [f"{resolution.folder}/{name}" for name in sorted(names)]
        if resolution.session:
            row = {"session": resolution.session.id, "renumbered": resolution.renumbered}
            sessions.append(row | {"resume": needs_resuming})
    merges.stage(root, staged)
    return {"sessions": sessions, "staged": staged, "unmerged": sorted(merges.unmerged_paths(root, "."))}


def _resolve_merge(root: Path, trees: MergeTrees) -> list[_Resolution]:
    unmerged = merges.unmerged_paths(root, layout.RESEARCH_FOLDER)
    resolutions = []
    for name in sorted({_session_id(path) for tree in trees for path in tree} - {""}):
        session, folder = Session(root, name), layout.session_folder(name)
        own = _within(trees, folder)
        has_conflicts = any(_session_id(path) == name for path in unmerged)
        if has_conflicts or _both_changed(own):
            sides = _read(root, folder, own)
            if has_conflicts or not _is_resolved(session, sides):
                resolutions.append(_join(session, sides))
    if loose := [path for path in unmerged if not _session_id(path)]:
        conflicted = MergeTrees(*({path: tree[path] for path in loose if path in tree} for tree in trees))
        sides = _read(root, layout.RESEARCH_FOLDER, _within(conflicted, layout.RESEARCH_FOLDER))
        resolutions.append(_Resolution(layout.RESEARCH_FOLDER, sides, merge_files(sides)))
    return resolutions


def _resolve_committed_merges(root: Path) -> list[_Resolution]:
    resolutions = []
    for name in catalog.ids(root):
        session, folder = Session(root, name), layout.session_folder(name)
        trees = merges.trees_of_last_merge(root, folder)
        if trees and _both_changed(trees):
            sides = _read(root, folder, _within(trees, folder))
            if not _is_resolved(session, sides):
                resolutions.append(_join(session, sides))
        elif conflicts.has_markers(session.folder) or research.has_misfits(session):
            raise Refusal(
                f"{name} was left broken by a merge, and has been changed since. Find that merge with "
                f"`git log --merges -- {folder}`, make a branch at it, and run `pathfinder merge` there."
            )
    return resolutions


def _both_changed(trees: MergeTrees) -> bool:
    base, ours, theirs = trees
    return bool(ours and theirs) and base not in (ours, theirs) and ours != theirs


def _session_id(path: str) -> str:
    """Return the id of the session whose folder holds a path, or an empty string."""
    name, slash, _ = path.removeprefix(f"{layout.SESSIONS_FOLDER}/").partition("/")
    return name if slash and name.startswith("research_") else ""


def _within(trees: MergeTrees, folder: str) -> MergeTrees:
    """Return the parts of the trees that are in a folder, with paths from there."""
    prefix = f"{folder}/"
    parts = (
        {path.removeprefix(prefix): content for path, content in tree.items() if path.startswith(prefix)}
        for tree in trees
    )
    return MergeTrees(*parts)


def _read(root: Path, folder: str, trees: MergeTrees) -> Sides[Files]:
    contents = (
        {name: merges.read_file(root, f"{folder}/{name}", content) for name, content in tree.items()}
        for tree in trees
    )
    return Sides(*contents)


def _kind(side: Files) -> str:
    if STATE_FILE not in side:
        return ""
    return str(store.parse(files.decode(side[STATE_FILE], STATE_FILE), STATE_FILE).meta.get("kind", ""))


def _is_resolved(session: Session, sides: Sides[Files]) -> bool:
    """Tell whether a session that git counts as merged can be left as it is."""
    if conflicts.has_markers(session.folder):
        return False
    return not _kind(sides.ours) == _kind(sides.theirs) == "web" or research.is_joined(session, sides)


def _join(session: Session, sides: Sides[Files]) -> _Resolution:
    if catalog.is_live(session.folder):
        raise Refusal(f"{session.id} is being run. Stop that run, and then run `pathfinder merge` again.")
    resolution = _Resolution(layout.session_folder(session.id), sides, {}, session)
    kinds = {_kind(sides.ours), _kind(sides.theirs)}
    if not sides.ours or not sides.theirs:
        # One side deleted the session while the other worked on it. The work stays.
        resolution.merged = dict(sides.ours or sides.theirs)
    elif kinds == {"web"}:
        resolution.is_web = True
        resolution.merged, resolution.renumbered = research.join_session(session, sides)
    elif kinds == {"code"}:
        resolution.merged, resolution.renumbered = code_research.join_research(sides)
    else:
        resolution.merged = merge_files(sides)
    return resolution


def _refuse_to_overwrite(root: Path, resolutions: Iterable[_Resolution]) -> None:
    untracked = merges.untracked_paths(root, layout.RESEARCH_FOLDER)
    for resolution in resolutions:
        for name, data in resolution.changes().items():
            path = f"{resolution.folder}/{name}"
            if path in untracked and files.read_bytes(root / path) != data:
                raise Refusal(f"{path} is not in git, and the merge would overwrite it. Move it away.")


def _apply(root: Path, resolution: _Resolution) -> tuple[set[str], bool]:
    """Write one folder's files, all or none. Return their names, and whether there is work to resume."""
    changes = resolution.changes()
    with store.transaction(Path(files.inside(root, resolution.folder))) as save:
        for name, data in changes.items():
            if data is None:
                save.delete(name)
            else:
                save.write(name, data)
    if resolution.session and resolution.is_web:
        reports, needs_resuming = research.finish_join(resolution.session)
        return {*changes, *reports}, needs_resuming
    return set(changes), False
