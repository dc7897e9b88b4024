"""The copy of the plugin that Claude Code runs.

A clone is copied too, not registered where it stands: the host would copy everything in that folder,
git-ignored environments and research included.
"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from pathfinder.core import bundle

# With the package, all that the plugin needs. pyproject.toml puts the same list in the wheel.
PARTS = (
    ".claude-plugin",
    "agents",
    "commands",
    "hooks",
    "skills",
    "templates",
    "pathfinder",
    "scripts/launch.py",
    "requirements.txt",
    "LICENSE",
    "README.md",
)
LAUNCHER = "pathfinder"


def data_folder() -> Path:
    """Return the folder in which `install` keeps the copy and its receipt."""
    base = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return Path(os.path.abspath(os.path.expanduser(base)), "pathfinder")


def folder() -> Path:
    """Return the folder of the copy."""
    return data_folder() / "plugin"


def contents(root: Path, package: Path) -> dict[str, bytes]:
    """Read the files of a plugin, keyed by their path in its folder."""
    paths = {path.relative_to(root).as_posix(): path for part in PARTS for path in _files(root / part)}
    for path in _files(package):
        if package / "plugin" not in path.parents:  # where a wheel keeps the parts
            paths[f"scripts/pathfinder/{path.relative_to(package).as_posix()}"] = path
    return {name: path.read_bytes() for name, path in paths.items()}


def is_current() -> bool:
    """Tell whether the copy holds exactly this Pathfinder."""
    copied = contents(folder(), folder() / "scripts" / "pathfinder")
    return copied == _own_contents() and os.access(folder() / LAUNCHER, os.X_OK)


def write_copy() -> None:
    """Build the copy beside its folder, then swap it in, so that Claude Code never sees half of one."""
    staged, previous = _scratch_folders()
    _clear(staged, previous)
    try:
        for name, data in _own_contents().items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).write_bytes(data)
        (staged / LAUNCHER).chmod(0o755)  # not every installer of wheels keeps the bit
        if folder().exists():
            folder().rename(previous)
        staged.rename(folder())
    finally:
        _clear(staged, previous)


def remove() -> bool:
    """Delete the copy, and return whether there was one."""
    _clear(*_scratch_folders())
    if not folder().exists():
        return False
    shutil.rmtree(folder())
    return True


def _own_contents() -> dict[str, bytes]:
    return contents(Path(bundle.root()), Path(bundle.PACKAGE))


def _files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            if child.name != "__pycache__" and not child.name.startswith("."):
                yield from _files(child)


def _scratch_folders() -> tuple[Path, Path]:
    return data_folder() / ".plugin-new", data_folder() / ".plugin-old"


def _clear(*folders: Path) -> None:
    for path in folders:
        shutil.rmtree(path, ignore_errors=True)
