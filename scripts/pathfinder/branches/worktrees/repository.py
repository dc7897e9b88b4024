"""Find a git repository on some machine, list its worktrees and run git in it."""

import os
from pathlib import Path
from typing import NamedTuple

from pathfinder.branches.machines import ssh
from pathfinder.branches.machines.machine import COMMAND_TIMEOUT, CommandResult, Machine
from pathfinder.core.errors import Refusal
from pathfinder.core.project import main_checkout
from pathfinder.git import SAFE_GIT, Worktree, parse_worktrees

_HEADS = "refs/heads/"
# During a rebase or a bisection git lists a worktree as detached, though it still holds its branch.
_HELD_BRANCH = """
cd "$(git rev-parse --git-dir)" || exit
cat rebase-merge/head-name rebase-apply/head-name 2>/dev/null || :
[ ! -f BISECT_START ] || git rev-parse --symbolic-full-name "$(cat BISECT_START)"
"""


class NoRepository(Refusal):
    """The folder is not in a git repository."""


class Repository(NamedTuple):
    """A git repository on some machine, with the worktrees that it had when it was read."""

    machine: Machine
    common_dir: str
    """The git folder that all worktrees share, which identifies the repository."""
    start_folder: str
    """The folder from which the repository was reached."""
    worktrees: tuple[Worktree, ...]

    @property
    def main(self) -> Worktree:
        """The main checkout, or the repository's own folder if it is bare."""
        return self.worktrees[0]

    @property
    def home(self) -> str:
        """The main checkout; for a bare repository, the folder that people know it by."""
        parent, name = os.path.split(self.main.path)
        if not self.main.bare:
            return self.main.path
        return parent if name.startswith(".") else self.main.path.removesuffix(".git")

    @property
    def worktrees_folder(self) -> str:
        """The folder for new worktrees. In the checkout, searches would find a second copy of the code."""
        return f"{self.home}.worktrees"

    @property
    def research_destination(self) -> str:
        """The folder that receives the research of removed worktrees.

        This is `home`, except for a bare `app.git`, where no folder `app` exists.
        """
        return self.main.path if self.home + ".git" == self.main.path else self.home

    @property
    def name(self) -> str:
        """The project's name, which begins the names of its terminal sessions."""
        return os.path.basename(self.home)

    @property
    def metadata_folder(self) -> str:
        """The folder for Pathfinder's records of workspaces. It is in git's folder, so no clone has it."""
        return f"{self.common_dir}/pathfinder/branches"

    def try_git(
        self, *args: str, cwd: str | None = None, stdin: str = "", timeout: float = COMMAND_TIMEOUT
    ) -> CommandResult:
        """Run git, by default in the main checkout, and return the result even if it failed."""
        argv = [*SAFE_GIT, *args]
        return self.machine.run(argv, cwd=cwd or self.main.path, stdin=stdin, timeout=timeout)

    def git(
        self, *args: str, cwd: str | None = None, stdin: str = "", timeout: float = COMMAND_TIMEOUT
    ) -> str:
        """Run git, by default in the main checkout, and return its output. A failure is refused."""
        result = self.try_git(*args, cwd=cwd, stdin=stdin, timeout=timeout)
        if result.code:
            location = f"{cwd or self.main.path}{self.machine.on_remote}"
            verb = next(arg for arg in args if not arg.startswith("-"))
            raise Refusal(f"git {verb} failed in {location}: {result.reason}. Fix that and try again.")
        return result.out

    def has_ref(self, ref: str) -> bool:
        """Tell whether a ref with exactly this full name exists.

        `rev-parse` would not do: it reads `refs/heads/v1-g1a2b3c4` as a commit even if there is no such
        branch.
        """
        return self.try_git("show-ref", "--verify", "--quiet", ref).code == 0

    def branch_refs(self, name: str) -> list[str]:
        """Return the full refs of the branch `name`: the local one, or else those of git's remotes."""
        local = _HEADS + name
        matches = self.git("for-each-ref", "--format=%(refname)", local, f"refs/remotes/**/{name}").split(
            "\n"
        )
        if local in matches:
            return [local]
        if not any(matches):
            return []
        # The patterns also match longer names, and the name of a git remote may itself hold `/`.
        candidates = (f"refs/remotes/{git_remote}/{name}" for git_remote in self.git("remote").split("\n"))
        return [ref for ref in candidates if ref in matches]

    def head(self) -> str | None:
        """Return the commit that is checked out in `start_folder`, or None if there is none yet."""
        listed = (
            worktree.head
            for worktree in self.worktrees
            if worktree.path == self.start_folder and worktree.head.strip("0")
        )
        return next(listed, None) or self.resolve_commit("HEAD", cwd=self.start_folder)

    def resolve_commit(self, revision: str, cwd: str | None = None) -> str | None:
        """Return the id of the commit that `revision` names, or None if it names none."""
        result = self.try_git(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", cwd=cwd
        )
        return None if result.code else result.out.strip()


def locate_repository(project: Path, address: str | None) -> Repository:
    """Read the project's repository, or its clone at `address`, which is `HOST` or `HOST:PATH`."""
    if address is None:
        return read_repository(Machine(), str(project))
    remote, path = ssh.parse(address)
    return find_clone(project, Machine(remote), path)


def find_clone(project: Path, machine: Machine, path: str | None) -> Repository:
    """Read the project's clone on a remote.

    Without `path`, it is sought at the same place under the home folder, then at the same absolute path.
    """
    if path:
        return read_repository(machine, absolute_path(machine, path))
    main = Path(main_checkout(project))
    candidates = [str(main)]
    if main.is_relative_to(home := Path.home().resolve()):
        candidates.insert(0, absolute_path(machine, str(main.relative_to(home))))
    for candidate in candidates:
        if machine.exists(f"{candidate}/.git"):
            return read_repository(machine, candidate)
    raise NoRepository(
        f"There is no git repository at {' or '.join(dict.fromkeys(candidates))}{machine.on_remote}. "
        f"Clone it there, or say where it is with --host {machine.remote}:PATH."
    )


def absolute_path(machine: Machine, path: str) -> str:
    """Make a path on a remote absolute. As with scp, a relative one starts from the home folder."""
    relative = "" if path == "~" else path.removeprefix("~/")
    return os.path.normpath(os.path.join(machine.login.env["HOME"], relative))


def read_repository(machine: Machine, folder: str) -> Repository:
    """Read the repository that holds `folder`, or raise `NoRepository`."""
    listed = machine.run([*SAFE_GIT, "worktree", "list", "--porcelain", "-z"], cwd=folder)
    if listed.code:
        # -z came with git 2.36.
        listed = machine.run([*SAFE_GIT, "worktree", "list", "--porcelain"], cwd=folder)
        listed = listed._replace(out=listed.out.replace("\n", "\0"))
    if listed.code and not machine.has_program("git"):
        raise NoRepository(f"git is not installed{machine.on_remote}. Install git 2.31 or later.")
    if listed.code and "/worktrees/" in listed.err:
        raise NoRepository(
            f"{folder}{machine.on_remote} is in a worktree that has lost its repository ({listed.reason}). "
            "If the project's folder was moved, run `git worktree repair` there."
        )
    if listed.code:
        raise NoRepository(
            f"{folder}{machine.on_remote} is not in a usable git repository ({listed.reason}). "
            "Go to one, or run `git init` there."
        )
    main, *linked = (_add_missing_details(machine, worktree) for worktree in parse_worktrees(listed.out))
    common_dir = _find_common_dir(machine, folder, main)
    if main.path == common_dir and not main.bare:
        # For a submodule or a separate git folder, git lists that folder in place of the checkout.
        tops = (
            machine.run([*SAFE_GIT, "rev-parse", "--show-toplevel"], cwd=candidate)
            for candidate in (common_dir, folder)
        )
        main = main._replace(path=next((top.out[:-1] for top in tops if not top.code), common_dir))
    return Repository(machine, common_dir, folder, (main, *linked))


def _find_common_dir(machine: Machine, folder: str, main: Worktree) -> str:
    """Return the git folder that all of a repository's worktrees share."""
    # git lists the main checkout as its git folder less `/.git`, so the usual case needs no question.
    if not machine.remote and os.path.isdir(usual := os.path.join(main.path, ".git")):
        return os.path.realpath(usual)
    result = machine.run([*SAFE_GIT, "rev-parse", "--path-format=absolute", "--git-common-dir"], cwd=folder)
    if result.code or not result.out.startswith("/"):
        raise Refusal(f"git cannot find its folder from {folder}: {result.reason}. It must be 2.31 or later.")
    return result.out[:-1]


def _add_missing_details(machine: Machine, worktree: Worktree) -> Worktree:
    """Add what git's list omits: that a locked worktree is missing, or the branch being rebased."""
    if worktree.locked and not machine.exists(worktree.path):
        return worktree._replace(missing=True)
    if worktree.branch or worktree.bare or worktree.missing:
        return worktree
    held = machine.shell(_HELD_BRANCH, cwd=worktree.path).out.partition("\n")[0]
    return worktree._replace(branch=held.removeprefix(_HEADS)) if held.startswith(_HEADS) else worktree
