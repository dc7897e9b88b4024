"""A git repository on some machine: finding it, and its worktrees."""

import os
from pathlib import Path
from typing import NamedTuple

from pathfinder.branches.machines import ssh
from pathfinder.branches.machines.machine import QUICK, Done, Machine
from pathfinder.core import project as projects
from pathfinder.core.errors import Refusal

_HEADS = "refs/heads/"
# During a rebase or a bisection git lists a worktree as detached, though it still holds its branch.
_HELD_BRANCH = """
cd "$(git rev-parse --git-dir)" || exit
cat rebase-merge/head-name rebase-apply/head-name 2>/dev/null || :
[ ! -f BISECT_START ] || git rev-parse --symbolic-full-name "$(cat BISECT_START)"
"""


class NoRepository(Refusal):
    """The folder is not in a git repository."""


class Worktree(NamedTuple):
    path: str
    head: str = ""
    branch: str | None = None
    main: bool = False
    bare: bool = False
    locked: bool = False
    missing: bool = False


class Repository(NamedTuple):
    machine: Machine
    common: str
    """The git folder that all worktrees share, which identifies the repository."""
    here: str
    """The folder from which the repository was reached."""
    worktrees: tuple[Worktree, ...]

    @property
    def main(self) -> Worktree:
        return self.worktrees[0]

    @property
    def home(self) -> str:
        """The main checkout; for a bare repository, the folder that people know it by."""
        parent, name = os.path.split(self.main.path)
        if not self.main.bare:
            return self.main.path
        return parent if name.startswith(".") else self.main.path.removesuffix(".git")

    @property
    def keeper(self) -> str:
        """The folder that takes in the research of removed worktrees. A bare `app.git` has no `app`."""
        return self.main.path if self.home + ".git" == self.main.path else self.home

    @property
    def name(self) -> str:
        return os.path.basename(self.home)

    def attempt(self, *args: str, cwd: str | None = None, stdin: str = "", timeout: float = QUICK) -> Done:
        # Looking must not take the index's lock from an agent at work, nor start a repository's own monitor.
        argv = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *args]
        return self.machine.run(argv, cwd=cwd or self.main.path, stdin=stdin, timeout=timeout)

    def git(self, *args: str, cwd: str | None = None, stdin: str = "", timeout: float = QUICK) -> str:
        done = self.attempt(*args, cwd=cwd, stdin=stdin, timeout=timeout)
        if done.code:
            place = f"{cwd or self.main.path}{self.machine.where}"
            verb = next(arg for arg in args if not arg.startswith("-"))
            raise Refusal(f"git {verb} failed in {place}: {done.reason}. Fix that and try again.")
        return done.out

    def has_ref(self, ref: str) -> bool:
        """By its whole name. As a revision, `refs/heads/v1-g1a2b3c4` would be found without existing."""
        return self.attempt("show-ref", "--verify", "--quiet", ref).code == 0

    def refs_of(self, name: str) -> list[str]:
        """The whole names of this branch, here and as each remote has it."""
        own = _HEADS + name
        found = self.git("for-each-ref", "--format=%(refname)", own, f"refs/remotes/**/{name}").split("\n")
        # The patterns also match longer names, and a remote's own name may hold `/`.
        remotes = self.git("remote").split("\n") if own not in found and any(found) else []
        return [
            ref for ref in (own, *(f"refs/remotes/{remote}/{name}" for remote in remotes)) if ref in found
        ]

    def head(self) -> str | None:
        """The commit that is checked out where the repository was reached."""
        listed = (tree.head for tree in self.worktrees if tree.path == self.here and tree.head.strip("0"))
        return next(listed, None) or self.commit("HEAD", cwd=self.here)

    def commit(self, revision: str, cwd: str | None = None) -> str | None:
        done = self.attempt(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", cwd=cwd
        )
        return None if done.code else done.out.strip()


def locate(project: Path, address: str | None) -> Repository:
    """The project's repository, or its counterpart at `HOST` or `HOST:PATH`."""
    if address is None:
        return read(Machine(), str(project))
    host, path = ssh.parse(address)
    return counterpart(project, Machine(host), path)


def counterpart(project: Path, machine: Machine, path: str | None) -> Repository:
    """Without a path, the repository is sought at the same place under home, then at the very same path."""
    if path:
        return read(machine, absolute(machine, path))
    main = Path(projects.main_checkout(project))
    places = [str(main)]
    if main.is_relative_to(home := Path.home().resolve()):
        places.insert(0, absolute(machine, str(main.relative_to(home))))
    for place in places:
        if machine.exists(f"{place}/.git"):
            return read(machine, place)
    raise NoRepository(
        f"There is no git repository at {' or '.join(dict.fromkeys(places))}{machine.where}. "
        f"Clone it there, or say where it is with --host {machine.host}:PATH."
    )


def absolute(machine: Machine, path: str) -> str:
    """A path on a host, which like scp's starts from home."""
    relative = "" if path == "~" else path.removeprefix("~/")
    return os.path.normpath(os.path.join(machine.login.env["HOME"], relative))


def read(machine: Machine, folder: str) -> Repository:
    listed = machine.run(["git", "worktree", "list", "--porcelain", "-z"], cwd=folder)
    if listed.code:
        # -z came with git 2.36.
        listed = machine.run(["git", "worktree", "list", "--porcelain"], cwd=folder)
        listed = listed._replace(out=listed.out.replace("\n", "\0"))
    if listed.code and not machine.has("git"):
        raise NoRepository(f"git is not installed{machine.where}. Install git 2.31 or later.")
    if listed.code:
        raise NoRepository(
            f"{folder}{machine.where} is not in a usable git repository ({listed.reason}). "
            "Go to one, or run `git init` there."
        )
    main, *linked = (_complete(machine, tree) for tree in parse_worktrees(listed.out))
    common = _common(machine, folder, main)
    if main.path == common and not main.bare:
        # For a submodule or a separate git folder, git lists that folder in place of the checkout.
        tops = (machine.run(["git", "rev-parse", "--show-toplevel"], cwd=place) for place in (common, folder))
        main = main._replace(path=next((top.out[:-1] for top in tops if not top.code), common))
    return Repository(machine, common, folder, (main, *linked))


def parse_worktrees(porcelain: str) -> list[Worktree]:
    """Read `git worktree list --porcelain -z`."""
    trees: list[Worktree] = []
    for block in filter(None, porcelain.split("\0\0")):
        fields = {key: value for key, _, value in (line.partition(" ") for line in block.split("\0"))}
        trees.append(
            Worktree(
                path=fields["worktree"],
                head=fields.get("HEAD", ""),
                branch=fields["branch"].removeprefix(_HEADS) if "branch" in fields else None,
                main=not trees,
                bare="bare" in fields,
                locked="locked" in fields,
                missing="prunable" in fields,
            )
        )
    return trees


def _common(machine: Machine, folder: str, main: Worktree) -> str:
    # git lists the main checkout as its git folder less `/.git`, so the usual case needs no question.
    if not machine.host and os.path.isdir(usual := os.path.join(main.path, ".git")):
        return os.path.realpath(usual)
    found = machine.run(["git", "rev-parse", "--path-format=absolute", "--git-common-dir"], cwd=folder)
    if found.code or not found.out.startswith("/"):
        raise Refusal(f"git cannot find its folder from {folder}: {found.reason}. It must be 2.31 or later.")
    return found.out[:-1]


def _complete(machine: Machine, tree: Worktree) -> Worktree:
    """Add what git's listing leaves out."""
    if tree.locked and not machine.exists(tree.path):
        return tree._replace(missing=True)
    if tree.branch or tree.bare or tree.missing:
        return tree
    held = machine.shell(_HELD_BRANCH, cwd=tree.path).out.partition("\n")[0]
    return tree._replace(branch=held.removeprefix(_HEADS)) if held.startswith(_HEADS) else tree
