"""The rules that name a branch's terminal session and its worktree's folder."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Container, Iterator
from itertools import count

HASH_LENGTH = 6
SHORTEST_BUDGET = HASH_LENGTH + 4
FOLDER_BYTES = 80

# tmux rewrites the first four in a name, differently by version; `#(`, `#{` and `#[` start its formats.
_UNSTABLE = re.compile(r"[.:$\\]|#(?=[({\[#])")
# The rules of git-check-ref-format(1). Tests compare them with git's own answer.
_NOT_IN_A_REF = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|/\.|\.lock/|\./\Z")


def is_branch(name: str) -> bool:
    """Tell whether git accepts `name` for a branch. It would read `-x` as an option."""
    return not name.startswith("-") and name != "HEAD" and not _NOT_IN_A_REF.search(f"/{name}/")


def digest(*parts: str) -> str:
    """Return a short, stable hash of some texts."""
    return hashlib.sha256(os.fsencode("\0".join(parts))).hexdigest()[:16]


def for_tmux(project: str, branch: str, owner: str, taken: Container[str] = ()) -> str:
    """Name a tmux session `project/branch`, adding a hash of `owner` only if that name is taken."""
    plain = f"{_sanitize(project)}/{_sanitize(branch)}"
    if plain not in taken:
        return plain
    return next(plain + suffix for suffix in _hash_suffixes(owner) if plain + suffix not in taken)


def for_zellij(project: str, branch: str, owner: str, max_bytes: int, taken: Container[str] = ()) -> str:
    """Name a zellij session `project-branch`, in at most `max_bytes` bytes.

    A hash of `owner` is added only if the name had to be shortened or is taken.
    """
    project, branch = _sanitize(project), _sanitize(branch)
    plain = f"{project}-{branch}"
    if _byte_length(plain) <= max_bytes and plain not in taken:
        return plain
    stem_bytes = max_bytes - HASH_LENGTH - 1
    # The branch tells a project's sessions apart, so the project gives way first.
    project = _truncate(project, max(stem_bytes - 1 - _byte_length(branch), stem_bytes // 3))
    stem = _truncate(f"{project}-{branch}", stem_bytes)
    return next(stem + suffix for suffix in _hash_suffixes(owner) if stem + suffix not in taken)


def folders(branch: str) -> Iterator[str]:
    """Yield names for a worktree's folder, best first and without end.

    Build tools fail on punctuation, so it becomes `-`.
    """
    plain = re.sub(r"[^\w.]+", "-", branch).strip("-.") or "branch"
    if _byte_length(plain) <= FOLDER_BYTES:
        yield plain
    for suffix in _hash_suffixes(branch):
        yield _truncate(plain, FOLDER_BYTES - len(suffix)) + suffix


def zellij_home(env: dict[str, str], system: str, uid: str) -> str:
    """Return the folder under which every version of zellij keeps its sockets."""
    if "ZELLIJ_SOCKET_DIR" in env:
        return env["ZELLIJ_SOCKET_DIR"]
    if env.get("XDG_RUNTIME_DIR", "").startswith("/") and system != "Darwin":
        return os.path.join(env["XDG_RUNTIME_DIR"], "zellij")
    return os.path.join(env.get("TMPDIR", "/tmp"), f"zellij-{uid}")


def zellij_sockets(home: str, version: str) -> str:
    """Return the folder in which this version of zellij keeps one socket for each session."""
    release = [int(number) for number in re.findall(r"\d+", version)[:2]]
    return os.path.join(home, version if release < [0, 44] else "contract_version_1")


def zellij_budget(sockets: str, system: str) -> int:
    """Return how many bytes the socket path leaves for a session's name. Beyond that, 0.43 hangs."""
    return (103 if system == "Darwin" else 107) - _byte_length(f"{sockets}/")


def _sanitize(text: str) -> str:
    """Replace the characters that either multiplexer would refuse or rewrite."""
    kept = "".join(character if _is_safe(character) else "_" for character in text)
    return _UNSTABLE.sub("_", kept.replace("/", "-")) or "_"


def _is_safe(character: str) -> bool:
    """Tell whether a character is printable ASCII, or a letter, mark or digit of any script."""
    return " " <= character <= "~" or unicodedata.category(character)[0] in "LMN"


def _hash_suffixes(owner: str) -> Iterator[str]:
    for attempt in count():
        yield "-" + digest(owner, str(attempt))[:HASH_LENGTH]


def _byte_length(text: str) -> int:
    return len(text.encode(errors="surrogateescape"))


def _truncate(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
