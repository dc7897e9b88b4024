"""Reading files as people save them, and writing them whole."""

from __future__ import annotations

import os
import stat

from pathfinder.core.errors import Refusal
from pathfinder.core.project import StrPath

MAX_BYTES = 64 * 1024 * 1024


def change_stamp(status: os.stat_result) -> str:
    """Return a short string that differs whenever the file with this `stat` was edited or replaced.

    It uses the inode's change time, which no program can set back as it can the modification time.
    """
    return f"{status.st_ino}-{status.st_ctime_ns}-{status.st_size}"


def decode(raw: bytes, where: StrPath) -> str:
    """Decode one of Pathfinder's own files to composed (NFC) text with LF line ends.

    We write UTF-8, but an editor may add a byte order mark or save UTF-16. Anything else is refused, since
    a wrong guess would be written back. Other people's files go through `text.decoding`.
    """
    import json

    encoding = json.detect_encoding(raw).removesuffix("-sig")
    try:
        text = raw.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise Refusal(f"{where}, line {line}: not {encoding.upper()} text. Save it as UTF-8.") from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def read_bytes(path: StrPath, limit: int = MAX_BYTES) -> bytes:
    """Return a regular file's bytes. A pipe or a device, which could block for ever, is refused."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Refusal(f"{path} is not a regular file. Move it away.")
        if status.st_size > limit:
            raise Refusal(f"{path} is over the limit of {limit:,} bytes. Shorten it or move it away.")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall()
    finally:
        os.close(descriptor)


def read_text(path: StrPath, limit: int = MAX_BYTES) -> str:
    """Read one of Pathfinder's own files, or a settings file, as `decode` describes."""
    text = decode(read_bytes(path, limit), path)
    if "<<<<<<< " in text:
        from pathfinder.core import conflicts

        conflicts.refuse_markers(text, path)
    return text


def parse_json(text: str, where: StrPath) -> object:
    """Parse JSON, or refuse with the line and column of the fault. `where` names the file."""
    import json

    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})"
        raise Refusal(f"{where}, {problem}. Correct it and try again.") from None
    except (RecursionError, ValueError):
        raise Refusal(f"{where}: the JSON is nested too deeply or has too long a number.") from None


def read_json(path: StrPath) -> object:
    """Read a JSON file, refusing one that is malformed."""
    return parse_json(read_text(path), path)


def encode(data: str | bytes) -> bytes:
    """Encode text as UTF-8. A lone surrogate, which JSON input can carry, becomes `?`."""
    return data.encode("utf-8", "replace") if isinstance(data, str) else data


def create(path: StrPath, data: str | bytes, *, like: StrPath, durable: bool, private: bool = False) -> None:
    """Write a file that must not exist yet, with the permissions of `like` if that exists."""
    mode = 0o600 if private else 0o666
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
        if not private and os.path.isfile(like):
            os.fchmod(file.fileno(), stat.S_IMODE(os.stat(like).st_mode))
        file.write(encode(data))
        if durable:
            file.flush()
            os.fsync(file.fileno())


def replace(path: StrPath, data: str | bytes, *, private: bool = False) -> None:
    """Write a file in one step, making its folder if need be, so that no reader sees half of it.

    A `private` file is readable only by its owner.
    """
    folder = os.path.dirname(os.path.abspath(path))
    os.makedirs(folder, exist_ok=True)
    scratch = os.path.join(folder, f".{os.urandom(6).hex()}.tmp")
    try:
        create(scratch, data, like=path, durable=False, private=private)
        os.replace(scratch, path)
    finally:
        if os.path.lexists(scratch):
            os.unlink(scratch)


def is_inside(root: StrPath, path: StrPath) -> bool:
    """Return whether `path` (relative to `root`, or absolute) stays under `root` once links are followed."""
    top = os.path.realpath(root)
    return os.path.commonpath([top, os.path.realpath(os.path.join(top, path))]) == top


def inside(root: StrPath, path: StrPath) -> str:
    """Join `path` to `root`, refusing it when a link or `..` leads outside `root`."""
    joined = os.path.join(root, path)
    if "\0" in joined or not is_inside(root, path):
        raise Refusal(f"{joined} leads outside {root}. Replace the link or path with a real one inside.")
    return joined


def ignore_in_git(folder: StrPath, *patterns: str) -> None:
    """Add any of `patterns` that `folder/.gitignore` lacks, keeping whatever people added."""
    path = inside(folder, ".gitignore")
    lines = read_text(path).splitlines() if os.path.exists(path) else []
    if missing := [pattern for pattern in patterns if pattern not in lines]:
        replace(path, "".join(f"{line}\n" for line in [*lines, *missing]))
