"""Work out from a rule's words when it applies: at which commands, and at edits of which paths.

A rule with neither is general, and opens every conversation. So in any doubt, nothing is inferred.
"""

import re

from pathfinder.memory.instructions.stance import RIVALS, split_by_stance, stance_of
from pathfinder.memory.parsing import shell
from pathfinder.text.terms import term_set

_WORD = re.compile(r"[\w.*/@\[\]-]+", re.ASCII)
_PATH_WORD = re.compile(r"[\w.*/@\[\]-]+")
_CODE = re.compile(r"`([^`]+)`")
_LITERAL_COMMAND = re.compile(r"[\w./-]+(?: [\w./:=@+-]+)*", re.ASCII)
# `console.log` and `os.path` are no files, so a name needs a well-known ending, a star or a leading dot.
_FILE_NAME = re.compile(
    r"[\w.-]+\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|c|h|cpp|cs|swift|sh|sql|proto|md|rst|txt|json|ya?ml|toml"
    r"|ini|cfg|xml|html|s?css|vue|lock|sum|mod|tf|csv|ipynb|prisma|graphql|snap)"
    r"|[\w.-]*\*[\w*-]*\.[\w.*]+|\.[a-z][\w.*-]+|(?:Make|Docker|Gem)file"
)
_FOLDERS = (
    "src/",
    "lib/",
    "app/",
    "apps/",
    "docs/",
    "test/",
    "tests/",
    "packages/",
    "internal/",
    "cmd/",
    "db/",
)
_PRODUCTS = ("node.js", "next.js", "vue.js", "nuxt.js", "three.js", ".net")
# After these words a path is something to use, so the rule applies before any edit of it.
_POINTS_TO = ("use", "using", "see", "read", "run", "from", "with", "to", "follow", "update", "via", "call")
# Programs whose names are not everyday words, and so are recognised without backticks.
_PROGRAMS = frozenset(
    """git gh npm npx pnpm yarn bun pip pip3 pipenv poetry conda uv cargo docker podman docker-compose kubectl
    helm terraform mvn gradle pytest jest vitest eslint prettier rm curl wget sed grep psql""".split()  # noqa: SIM905
)
_SUBCOMMANDS = frozenset(
    """add apply build checkout clean commit delete destroy install merge publish pull push rebase reset stash
    test update upgrade""".split()  # noqa: SIM905
)
# "The docker config" and "our git history" are things, and no commands.
_ARTICLES = ("the", "a", "an", "our", "my", "your", "this", "that", "in", "to", "from", "into")
_ABOUT_PACKAGES = "install add package manager dependencies everything"
_GIT_HABITS = {
    r"\bamend": ("git commit --amend",),
    r"\bforce[- ]push": ("git push --force", "git push -f"),
    r"--no-verify": ("git commit --no-verify", "git push --no-verify"),
}


def infer_commands(rule: str) -> list[str]:
    """Return the triggers for the commands that a rule forbids, or that it replaces with a rival."""
    # What follows "without" in a prohibition is the thing to do.
    forbidden = [part.partition(" without ")[0] for part in split_by_stance(rule)[1]]
    triggers = [trigger for part in forbidden for trigger in _commands_in(part)]
    return list(dict.fromkeys(triggers or _rivals_ruled_out(rule)))


def _rivals_ruled_out(rule: str) -> list[str]:
    """Return the rivals of a program, if all that a rule says is to use it and it is not the usual choice."""
    chosen = stance_of(rule).terms - term_set(_ABOUT_PACKAGES)
    for rivals in RIVALS:
        for program in rivals[1:]:
            if chosen == term_set(program) and chosen <= stance_of(rule).wanted:
                return [other for other in rivals if other != program]
    return []


def infer_paths(rule: str) -> list[str]:
    """Return the files, folders and patterns that a rule names as the place where it holds."""
    prose = _CODE.sub(lambda code: "" if " " in code[1] else code[0], re.sub(r"\w+://\S+", "", rule))
    words = [_without_particle(word).rstrip(".") for word in _PATH_WORD.findall(prose)]
    paths = []
    for before, word in zip(["", *words], words, strict=False):
        if _is_path(word) and before.lower() not in _POINTS_TO:
            paths.append(word.removeprefix("./"))
    return list(dict.fromkeys(paths))


def _commands_in(text: str) -> list[str]:
    """Return the commands that a part of a rule names, in backticks or by a well-known program's name."""
    quoted = [code for code in _CODE.findall(text) if _is_command(code)]
    if quoted:
        return quoted
    for pattern, triggers in _GIT_HABITS.items():
        if re.search(pattern, text.lower()):
            return list(triggers)
    commands: list[list[str]] = []
    is_open = False
    words = [word.rstrip(".") for word in _WORD.findall(text.lower())]
    for before, word in zip(["", *words], words, strict=False):
        if word in _PROGRAMS and before not in _ARTICLES:
            commands.append([word])
            is_open = True
        elif is_open and (word in _SUBCOMMANDS or word.startswith("-")):
            commands[-1].append(word)
        else:
            is_open = False
    return [" ".join(words) for words in commands]


def _is_command(code: str) -> bool:
    """Return whether a code span is a command line, rather than a name or an expression."""
    if not _LITERAL_COMMAND.fullmatch(code):
        return False
    words = code.split()
    has_flag = any(word.startswith("-") for word in words[1:])
    return words[0] in _PROGRAMS or has_flag or shell.normalize_command(words) != words[0]


def _without_particle(word: str) -> str:
    """Remove the particle that Korean, Japanese and Chinese write against a Latin name."""
    return re.sub(r"(?<=[a-z/*])[^\x00-\x7f]{1,3}$|^[\u3040-\u9fff]+(?=[a-z.*])", "", word)


def _is_path(word: str) -> bool:
    if word.lower() in _PRODUCTS or not word.strip("*/."):
        return False
    if "/" not in word:
        return bool(_FILE_NAME.fullmatch(word))
    # "and/or" and "CI/CD" are words, so one slash alone does not make a path.
    return (
        word.endswith("/") or word.count("/") > 1 or "." in word or "*" in word or word.startswith(_FOLDERS)
    )
