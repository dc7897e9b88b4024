"""The launcher's private libraries: installed at first use, because the host runs nothing at install."""

import os
import sys
import zlib
from collections.abc import Callable, Iterator

from pathfinder.core import bundle, project
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.lock import locked

_INSTALL_SECONDS = 900
_MAX_INSTALLERS = 4
_IMPORT_CHECK = "import sys; sys.path.append(sys.argv[1]); import click, jsonschema, rapidfuzz, yaml"


def activate(on_progress: Callable[[str], object]) -> None:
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
                    on_progress("Installing Pathfinder's libraries (first use only)...")
                    _build(pins, target)
        except OSError as error:
            raise Refusal(*explain(error), "PATHFINDER_CACHE moves the cache folder.") from None
    if target not in sys.path:
        sys.path.append(target)


def _build(pins: str, target: str) -> None:
    """Install beside `target`, check, then rename, so that a kill never leaves half of it."""
    import shutil

    building = os.path.join(os.path.dirname(target), "building")
    failures = []
    try:
        # A folder of its own: the installer of a killed launcher may still be writing to another.
        scratch = os.path.join(building, os.urandom(4).hex())
        for attempt, install in enumerate(_installers(scratch)):
            staged = os.path.join(scratch, str(attempt), "all")
            failure = _install(install, pins, staged)
            failure = failure or _run([sys.executable, "-I", "-S", "-c", _IMPORT_CHECK, staged])
            if not failure:
                os.rename(staged, target)
                return
            failures.append(failure)
    finally:
        shutil.rmtree(building, ignore_errors=True)
    raise Refusal(
        "Pathfinder could not install its libraries. It needs uv or pip, and access to PyPI.", *failures
    )


def _installers(scratch: str) -> Iterator[list[str]]:
    """Yield the commands that might install libraries, best first: uv, pip, and pip in a new environment.

    None compiles to bytecode: Python does that at a module's first import, and most are never used.
    """
    import shutil

    if uv := shutil.which("uv"):
        yield [uv, "pip", "install", "--python", sys.executable]
    pip = ["-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-input", "--no-compile"]
    yield [sys.executable, *pip]
    environment = os.path.join(scratch, "venv")
    if not _run([sys.executable, "-I", "-m", "venv", environment]):
        yield [os.path.join(environment, "bin", "python"), *pip]


def _install(install: list[str], pins: str, staged: str) -> str:
    """Install the pinned libraries into `staged`. Return why that failed, or an empty string.

    Each core takes a share of the pins, since pip spends its time reading indexes one by one.
    """
    import shutil
    from concurrent.futures import ThreadPoolExecutor

    os.makedirs(staged)
    with open(pins, encoding="utf-8") as file:
        entries = file.read().replace("\\\n", "").splitlines(keepends=True)
    folders = [f"{staged}-{share}" for share in range(min(os.cpu_count() or 1, _MAX_INSTALLERS))]
    commands = []
    for share, folder in enumerate(folders):
        os.mkdir(folder)
        with open(f"{folder}.txt", "w", encoding="utf-8") as file:
            file.writelines(entries[share :: len(folders)])
        commands.append([*install, "--quiet", "--no-deps", "--target", folder, "-r", f"{folder}.txt"])
    with ThreadPoolExecutor(len(commands)) as pool:
        if failure := max(pool.map(_run, commands)):
            return failure
    for folder in folders:
        shutil.copytree(folder, staged, copy_function=os.replace, dirs_exist_ok=True)
    return ""


def _run(command: list[str]) -> str:
    """Run an installer's command. Return the end of its error message, or an empty string if it worked."""
    from pathfinder.core import process

    result = process.run(
        command,
        cwd=os.sep,  # away from the project, whose uv.toml could name another index
        env={**os.environ, "PIP_REQUIRE_VIRTUALENV": "0", "PIP_USER": "0"},
        timeout=_INSTALL_SECONDS,
    )
    if result.timed_out:
        return f"{command[0]} did not finish in {_INSTALL_SECONDS} s."
    if result.start_error:
        return f"{command[0]}: {result.start_error}"
    if result.code:
        last_lines = result.error_output.strip().splitlines()[-2:]
        return f"{command[0]}: {' '.join(last_lines)[-400:]}"
    return ""
