"""Real tmux, zellij and sshd, each on private sockets and under a scratch home."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.branches.probes import Remote, Sockets, git, make_repository, need, until
from tests.rig.host import ROOT, scratch_cache

ZELLIJ = ROOT / ".tools" / "zellij" / "bin" / "zellij"


@pytest.fixture(scope="session")
def compiled():
    """zellij compiles its plugins once for each home, which takes seconds. Tests hand the result on."""
    return {}


def link_compiled_plugins(compiled, home):
    for name, path in compiled.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).symlink_to(path)


@pytest.fixture(autouse=True)
def sockets(home, monkeypatch, compiled):
    """Socket paths are short, so these folders cannot be under pytest's own."""
    folder = Path(tempfile.mkdtemp(prefix="pf", dir="/tmp")).resolve()
    (folder / "bin").mkdir()
    if ZELLIJ.exists():
        (folder / "bin" / "zellij").symlink_to(ZELLIJ)
    # Until a test starts its own server, no ssh call can leave the machine.
    (folder / "bin" / "ssh").write_text(
        f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/ssh_config "$@"\n'
    )
    (folder / "bin" / "ssh").chmod(0o755)
    (folder / "ssh_config").write_text("ProxyCommand false\n")
    monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("SHELL", "/bin/sh")
    private = Sockets(folder, home)
    for name, value in private.variables.items():
        monkeypatch.setenv(name, value)
    link_compiled_plugins(compiled, home)
    yield private
    private.close()
    for path in home.glob(".cache/zellij/[0-9]*.*/[0-9]*"):
        if path.is_file():
            compiled.setdefault(path.relative_to(home), path)
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def repo(project):
    need("tmux")
    return make_repository(project)


@pytest.fixture(params=["tmux", "zellij"])
def mux(request):
    return need(request.param)


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for name in ("server", "client"):
        subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    return folder


@pytest.fixture
def remote(repo, sockets, keys, compiled, tmp_path):
    """The ssh host `box`: our own sshd on loopback, with its own home and a clone in ~/clone."""
    need("sshd")
    home = tmp_path / "far"
    (home / ".local" / "bin").mkdir(parents=True)
    if zellij := shutil.which("zellij"):
        (home / ".local" / "bin" / "zellij").symlink_to(Path(zellij).resolve())
    link_compiled_plugins(compiled, home)
    (home / ".profile").write_text("echo Welcome to the box\n")
    (home / ".bashrc").write_text("echo Noise from a start-up file\n")
    shutil.copy(sockets.home / ".gitconfig", home)
    scratch_cache(home / ".cache" / "pathfinder")
    git(repo, "clone", "-q", ".", home / "clone")
    (sockets.folder / "far").mkdir()
    far = Sockets(sockets.folder / "far", home)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    variables = {**far.variables, "HOME": home, "SHELL": "/bin/sh", "PATH": "/usr/bin:/bin:/usr/local/bin"}
    (tmp_path / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {keys}/server\nAuthorizedKeysFile {keys}/client.pub\n"
        "PidFile none\nStrictModes no\nUsePAM no\nPermitUserRC no\nPasswordAuthentication no\n"
        f"KexAlgorithms curve25519-sha256\nSetEnv {' '.join(f'{k}={v}' for k, v in variables.items())}\n"
    )
    (sockets.folder / "ssh_config").write_text(
        f"Host box\nHostName 127.0.0.1\nPort {port}\nProxyCommand none\nIdentityFile {keys}/client\n"
        f"IdentitiesOnly yes\nStrictHostKeyChecking no\nUserKnownHostsFile {tmp_path}/known_hosts\n"
        "LogLevel ERROR\nHost *\nProxyCommand false\n"
    )
    log = tmp_path / "sshd.log"
    sshd = shutil.which("sshd") or "/usr/sbin/sshd"
    server = subprocess.Popen([sshd, "-D", "-f", tmp_path / "sshd_config", "-E", log], env={})
    box = Remote(server, far, home / "clone", log)
    try:
        until(lambda: log.exists() and "Server listening" in log.read_text())
        yield box
    finally:
        box.stop()
        far.close()
