"""What a branch's session and folder are called. Pure rules."""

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
    """Whether git takes this for a branch's name. It would read `-x` as an option."""
    return not name.startswith("-") and name != "HEAD" and not _NOT_IN_A_REF.search(f"/{name}/")


def digest(*parts: str) -> str:
    """A short, stable fingerprint of some texts."""
    return hashlib.sha256(os.fsencode("\0".join(parts))).hexdigest()[:16]


def for_tmux(project: str, branch: str, owner: str, taken: Container[str] = ()) -> str:
    """`project/branch`, with a hash of `owner` only if that is taken."""
    plain = f"{_plain(project)}/{_plain(branch)}"
    if plain not in taken:
        return plain
    return next(plain + tag for tag in _tags(owner) if plain + tag not in taken)


def for_zellij(project: str, branch: str, owner: str, budget: int, taken: Container[str] = ()) -> str:
    """`project-branch` in at most `budget` bytes, with a hash of `owner` only if cut or taken."""
    project, branch = _plain(project), _plain(branch)
    plain = f"{project}-{branch}"
    if _size(plain) <= budget and plain not in taken:
        return plain
    room = budget - HASH_LENGTH - 1
    # The branch tells a project's sessions apart, so the project gives way first.
    project = _cut(project, max(room - 1 - _size(branch), room // 3))
    stem = _cut(f"{project}-{branch}", room)
    return next(stem + tag for tag in _tags(owner) if stem + tag not in taken)


def folders(branch: str) -> Iterator[str]:
    """Names for a worktree's folder, best first. Build tools trip on punctuation, so it becomes `-`."""
    plain = re.sub(r"[^\w.]+", "-", branch).strip("-.") or "branch"
    if _size(plain) <= FOLDER_BYTES:
        yield plain
    for tag in _tags(branch):
        yield _cut(plain, FOLDER_BYTES - len(tag)) + tag


def zellij_home(env: dict[str, str], system: str, uid: str) -> str:
    """The folder under which every version of zellij keeps its sockets."""
    if "ZELLIJ_SOCKET_DIR" in env:
        return env["ZELLIJ_SOCKET_DIR"]
    if env.get("XDG_RUNTIME_DIR", "").startswith("/") and system != "Darwin":
        return os.path.join(env["XDG_RUNTIME_DIR"], "zellij")
    return os.path.join(env.get("TMPDIR", "/tmp"), f"zellij-{uid}")


def zellij_sockets(home: str, version: str) -> str:
    """The folder in which each session has a socket of its own name."""
    release = [int(number) for number in re.findall(r"\d+", version)[:2]]
    return os.path.join(home, version if release < [0, 44] else "contract_version_1")


def zellij_budget(sockets: str, system: str) -> int:
    """The bytes that the socket path leaves for a name. Beyond them, zellij 0.43 hangs."""
    return (103 if system == "Darwin" else 107) - _size(f"{sockets}/")


def _plain(text: str) -> str:
    """Text that both multiplexers store unchanged."""
    kept = "".join(c if " " <= c <= "~" or unicodedata.category(c)[0] in "LMN" else "_" for c in text)
    return _UNSTABLE.sub("_", kept.replace("/", "-")) or "_"


def _tags(owner: str) -> Iterator[str]:
    for attempt in count():
        yield "-" + digest(owner, str(attempt))[:HASH_LENGTH]


def _size(text: str) -> int:
    return len(text.encode(errors="surrogateescape"))


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
