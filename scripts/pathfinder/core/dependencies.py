"""The launcher's private libraries: installed at first use, because the host runs nothing at install."""

import os
import sys
import zlib
from collections.abc import Callable, Iterator

from pathfinder.core import bundle, project
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.lock import locked

_INSTALL_SECONDS = 900
_IMPORT_CHECK = "import sys; sys.path.append(sys.argv[1]); import click, jsonschema, rapidfuzz, yaml"


def activate(tell: Callable[[str], object]) -> None:
    """Put the pinned libraries on the import path. Only the launcher's `-S` Python needs it."""
    if not sys.flags.no_site:
        return
    pins = os.path.join(bundle.root(), "requirements.txt")
    with open(pins, "rb") as file:
        name = (
            f"{sys.implementation.cache_tag}{sys.abiflags}-{os.uname().machine}-{zlib.crc32(file.read()):08x}"
        )
    target = os.path.join(project.cache_folder(), "libraries", name)
    if not os.path.isdir(target):
        try:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            with locked(os.path.dirname(target), timeout=_INSTALL_SECONDS):
                if not os.path.isdir(target):
                    tell("Installing Pathfinder's libraries (first use only)...")
                    _build(pins, target)
        except OSError as error:
            raise Refusal(*explain(error), "PATHFINDER_CACHE moves the cache folder.") from None
    if target not in sys.path:
        sys.path.append(target)


def _build(pins: str, target: str) -> None:
    """Install beside `target`, check, then rename, so that a kill never leaves half of it."""
    import shutil

    scratch = os.path.join(os.path.dirname(target), "building")
    staged = os.path.join(scratch, str(os.getpid()))
    failures = []
    try:
        for install in _installers(scratch):
            shutil.rmtree(staged, ignore_errors=True)
            failure = _run([*install, "--quiet", "--no-deps", "--target", staged, "-r", pins])
            failure = failure or _run([sys.executable, "-I", "-S", "-c", _IMPORT_CHECK, staged])
            if not failure:
                return os.rename(staged, target)
            failures.append(failure)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    raise Refusal(
        "Pathfinder could not install its libraries. It needs uv or pip, and access to PyPI.", *failures
    )


def _installers(scratch: str) -> Iterator[list[str]]:
    import shutil

    if uv := shutil.which("uv"):
        yield [uv, "pip", "install", "--compile-bytecode", "--python", sys.executable]
    pip = ["-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-input"]
    yield [sys.executable, *pip]
    environment = os.path.join(scratch, "venv")
    if not _run([sys.executable, "-I", "-m", "venv", environment]):
        yield [os.path.join(environment, "bin", "python"), *pip]


def _run(command: list[str]) -> str:
    """The end of what a failed command said; empty when it succeeded."""
    import subprocess

    try:
        done = subprocess.run(
            command,
            cwd=os.sep,  # away from the project, whose uv.toml could name another index
            env={**os.environ, "PIP_REQUIRE_VIRTUALENV": "0", "PIP_USER": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_INSTALL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"{command[0]} did not finish in {_INSTALL_SECONDS} s."
    return f"{command[0]}: {done.stderr.decode(errors='replace').strip()[-400:]}" if done.returncode else ""
