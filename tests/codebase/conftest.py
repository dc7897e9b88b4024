import json
import subprocess

import pytest


@pytest.fixture
def write(project):
    """Writes files into the project: text, bytes, or anything else as JSON."""

    def put(files):
        for name, content in files.items():
            path = project / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if not isinstance(content, str | bytes):
                content = json.dumps(content)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    return put


@pytest.fixture
def git(project):
    def run(*arguments):
        return subprocess.run(
            ["git", *arguments], cwd=project, check=True, capture_output=True
        ).stdout.decode()

    return run


@pytest.fixture
def commit(write, git):
    def make(files):
        write(files)
        git("init", "-q")
        git("add", "-A")
        git("commit", "-qm", "Change")

    return make
