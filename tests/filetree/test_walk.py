import os
import random
import shutil
from pathlib import Path

import pytest

from pathfinder.filetree import project_files
from pathfinder.filetree.source_text import read_source
from pathfinder.filetree.walk import is_ignored, walk_folder

IGNORED = {
    ".gitignore": "*.log\n/out/\n!keep.log\n",
    "src/.gitignore": "secret.py\n",
    **dict.fromkeys(
        ["a.py", "x.log", "keep.log", "out/b.py", "src/out/c.py", "src/secret.py", "한 글.py"], ""
    ),
    **dict.fromkeys([".research/s.md", "node_modules/x/i.js", "env/pyvenv.cfg", "env/bin/tool.py"], ""),
}


@pytest.mark.parametrize("with_git", [False, True])
def test_ignored_and_foreign_files_are_left_out(project, write, git, with_git):
    write(IGNORED)
    if with_git:
        git("init", "-q")
    assert project_files.list_files(project) == [
        ".gitignore",
        "a.py",
        "keep.log",
        "src/.gitignore",
        "src/out/c.py",
        "한 글.py",
    ]


def test_ignore_rules_agree_with_git(project, write, git):
    names = ["a", "b", "ab", "a b", "#c", "[a]"]
    write({f"{x}/{y}/{z}": "" for x in names[:3] for y in names for z in ("a", "b.py", "!d")} | {"b.py": ""})
    pieces = [
        "a",
        "b",
        "*",
        "**",
        "?",
        "a*",
        "*.py",
        "[ab]",
        "[^a]",
        "[!b]*",
        r"\#c",
        r"\!d",
        r"a\ b",
        r"\[a\]",
    ]
    generator = random.Random(4)
    git("init", "-q")

    def rule():
        body = "/".join(generator.choices(pieces, k=generator.choice([1, 1, 2, 3])))
        return generator.choice(["", "", "/", "!", "!/"]) + body + generator.choice(["", "", "/", " "])

    for _ in range(60):
        rules = {name: "\n".join(rule() for _ in range(3)) for name in (".gitignore", "a/.gitignore")}
        write(rules)
        expected = sorted(git("ls-files", "-oz", "--exclude-standard").split("\0")[:-1])
        (project / ".git").rename(project.parent / "git")
        assert project_files.list_files(project) == expected, rules
        (project.parent / "git").rename(project / ".git")


@pytest.mark.parametrize("with_git", [False, True])
def test_links_pipes_and_undecodable_names_are_never_listed(project, write, commit, with_git):
    (commit if with_git else write)({"a.py": "", "moved/b.py": ""})
    shutil.move(project / "moved", project.parent / "outside")
    (project / "moved").symlink_to(project.parent / "outside")
    (project / "loop").symlink_to(project)
    (project / "out.py").symlink_to(project.parent / "outside/b.py")
    os.mkfifo(project / "pipe.py")
    (project / os.fsdecode(b"\xff.py")).touch()
    assert project_files.list_files(project) == ["a.py"]


def test_a_folder_that_its_repository_ignores_can_still_be_read(project, commit):
    commit({".gitignore": "download/", "download/a.py": ""})
    assert project_files.list_files(project / "download") == ["a.py"]


def test_a_submodule_belongs_to_the_project(project, commit, git):
    commit({"a.py": ""})
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "./", "inner")
    assert project_files.list_files(project) == [".gitmodules", "a.py", "inner/a.py"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_every_encoding_reads_the_same(project, write, encoding):
    write({"a.py": "x = 'é'\r\ny = 1\r\n".encode(encoding)})
    assert read_source(project, "a.py") == "x = 'é'\ny = 1\n"


@pytest.mark.parametrize("with_git", [False, True])
def test_the_walk_and_the_question_about_one_file_agree(project, write, git, with_git):
    write(IGNORED)
    if with_git:
        git("init", "-q")
    walked = set(walk_folder(project, lambda name: name == ".git", named_by_user=True))
    assert walked.isdisjoint({"x.log", "out/b.py", "src/secret.py", "env/bin/tool.py"})
    assert {"keep.log", "src/out/c.py"} <= walked
    assert walked == {name for name in IGNORED if not is_ignored(project, Path(name))}


def test_a_named_folder_is_read_though_it_ignores_itself(project, write):
    write({".gitignore": "*\n", "paper.md": ""})
    assert "paper.md" in walk_folder(project, lambda name: False, named_by_user=True)
    assert not is_ignored(project, Path("paper.md"))


def test_korean_code_in_a_legacy_encoding_is_read_as_korean(project, write):
    text = "# 결제가 실패하면 주문을 취소하고 환불한다\ndef refund(order):\n    return order.total\n"
    write({"a.py": text.encode("cp949")})
    assert read_source(project, "a.py") == text


@pytest.mark.parametrize(
    ("own", "pathfinders"),
    [
        (["a.py"], ["memory/gotchas/index.md", "memory/learned/observations.jsonl"]),
        (["memory/gotchas/traps.py", "memory/learned/README.md", "memory/learned/model.py"], []),
        (["memory/learned/notes.md", "memory/pool.py"], [".pathfinder/memory/gotchas/001-a.md"]),
        (["memory/learned/model.py"], ["memory/learned/001-a.md", "memory/learned/index.md"]),
    ],
)
def test_only_pathfinders_own_lessons_are_left_out_of_a_memory_folder(project, write, own, pathfinders):
    write(dict.fromkeys(own + pathfinders, ""))
    assert project_files.list_files(project) == own
    assert project_files.without_tool_state(project, own + pathfinders) == own
