"""The command line for the system's ssh client, which brings the user's own config, keys and jump hosts."""

import contextlib
import os
import re
import stat

from pathfinder.core.errors import Refusal

_ADDRESS = re.compile(r"(?P<host>\w[\w.@-]*)(?::(?P<path>[^\0\n]*))?")
_OPTIONS = (
    "BatchMode=yes",
    "ConnectTimeout=8",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    # Settings meant for a person's login would replace our command, or take their forwarded ports.
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
)
# A socket path has 103 bytes on macOS. ssh adds `/`, a 40-byte hash and a 17-byte temporary suffix.
_CONTROL_FOLDER = re.compile(r"/[A-Za-z0-9_./-]{1,44}")


def parse(address: str) -> tuple[str, str | None]:
    """Split `HOST` or `HOST:PATH` into the remote and the path, which may be None."""
    match = _ADDRESS.fullmatch(address)
    if not match:
        raise Refusal(
            f"{address!r} is not a host. Write HOST, USER@HOST or HOST:PATH, "
            "and put ports and other options under that name in ~/.ssh/config."
        )
    return match["host"], match["path"] or None


def command(remote: str, line: str, *, terminal: bool = False) -> list[str]:
    """Build the ssh command that runs the shell line `line` on `remote`."""
    options = list(_OPTIONS)
    if folder := _control_folder():
        options += ["ControlMaster=auto", f"ControlPath={folder}/%C", "ControlPersist=60"]
    return ["ssh", "-t" if terminal else "-T", *(f"-o{option}" for option in options), "--", remote, line]


def _control_folder() -> str | None:
    """Return a private folder with a short path for the shared connection's socket, if there is one.

    It must be private because whoever reaches that socket is logged in.
    """
    for parent in (os.environ.get("XDG_RUNTIME_DIR"), os.environ.get("TMPDIR"), "/tmp"):
        folder = os.path.join(parent or "", f"pathfinder-{os.getuid()}")
        if not _CONTROL_FOLDER.fullmatch(folder):
            continue
        with contextlib.suppress(OSError):
            os.makedirs(folder, 0o700, exist_ok=True)
            status = os.lstat(folder)
            if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077:
                return folder
    return None
