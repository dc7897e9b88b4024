"""Which files of a named folder count as sources."""

import subprocess

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.documents import folders


def plant(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def listed(folder):
    """The files under a folder, once it is seen that `holds` says the same of every path there."""
    found = folders.files_under(folder)
    assert found == sorted(path for path in folder.rglob("*") if folders.holds(folder, path))
    return [path.relative_to(folder).as_posix() for path in found]


def test_a_folder_gives_its_documents_and_nothing_else(project, tmp_path):
    wanted = ["README", "a b/한글.md", "secrets.md", "tokens.py"]
    unwanted = [".env", ".research/a.md", "id_rsa", "x.pem", "credentials.json", "a.png", "node_modules/a.js"]
    plant(project, dict.fromkeys(wanted + unwanted, "Words."))
    plant(project, {"blob": "\0\1\2\3" * 99, "deploy": "-----BEGIN RSA PRIVATE" + " KEY-----\nAAAABBBBCCCC"})
    plant(tmp_path, {"outside/a.md": "Words."})
    links = {
        "out.md": "../outside/a.md",
        "out": "../outside",
        "env.md": ".env",
        "loop": "loop",
        "z.md": "README",
    }
    for name, target in links.items():
        (project / name).symlink_to(target)
    assert listed(project) == [*wanted, "z.md"]
    assert not folders.holds(project, project / "out" / "a.md")
    assert not folders.holds(project, project / ".." / "outside" / "a.md")


def test_gitignore_counts_unless_the_named_folder_is_itself_ignored(project):
    names = ["docs/a.md", "docs/a.log", "docs/build/b.md", "papers/p.md", "vendor/v.md", "vendor/v.tmp"]
    plant(project, dict.fromkeys(names, "Words."))
    plant(project, {".gitignore": "*.log\nbuild/\npapers/\n", "vendor/.gitignore": "*.tmp\n"})
    for repository in (project, project / "vendor"):
        subprocess.run(["git", "init", "-q", repository], check=True)
    assert listed(project) == ["docs/a.md", "vendor/v.md"]
    assert listed(project / "docs") == ["a.md"]
    assert listed(project / "papers") == ["p.md"]


def test_too_many_files_are_refused(project, monkeypatch):
    monkeypatch.setattr(folders, "MOST_FILES", 2)
    plant(project, {f"{n}.md": "Words." for n in range(3)})
    with pytest.raises(Refusal, match="more than 2"):
        folders.files_under(project)
