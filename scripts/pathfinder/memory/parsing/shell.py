"""Read a shell line well enough to say which programs it runs. Nothing here runs anything."""

from __future__ import annotations

import re

_TOKEN = (
    r"""\d?[<>]+&?[\d-]?|&>+|&&|\|[|&]?|[;&\n()]|(?:'[^']*+'?|"(?:\\.|[^"\\])*+"?|\\.|[^\s'"\\;&|<>()]++)++"""
)
_QUOTING = (
    r"""(?<!<)<<-? *(?:['"]([A-Za-z_]\w*)['"]|\\?([A-Za-z_]\w*))|\\.|\$?\(\(|\$\(|\)\)?|['"]|(?<!\S)#"""
)
_CLOSED_BY = {"'": "'", '"': '"', "$(": ")", "$((": "))", "((": "))"}
_SEPARATORS = ("&&", "||", ";", "&", "\n", "(", ")")
_WRAPPERS = (
    "sudo",
    "time",
    "env",
    "nohup",
    "command",
    "exec",
    "timeout",
    "do",
    "then",
    "else",
    "if",
    "!",
    "{",
)
_FILLER = frozenset(
    "cd export unset echo printf true false set source . sleep for while done fi } [ [[ test exit".split()  # noqa: SIM905
)
_LOOKERS = frozenset(
    """cat head tail less grep egrep rg ag find fd ls tree wc sed awk jq yq sort uniq cut diff stat file which
    pwd strings bat nl xxd od du ps date journalctl dmesg pathfinder""".split()  # noqa: SIM905
)
_LOOKING_VERBS = frozenset(
    "log logs diff show status blame grep view list ls-files ls-tree cat-file rev-parse branch api".split()  # noqa: SIM905
)
_WITH_VERBS = frozenset(
    """git gh go cargo npm pnpm yarn bun deno npx uv uvx pip pip3 poetry pipenv conda docker podman kubectl
    helm terraform make just task mise rake bundle rails mix dotnet mvn gradle gradlew brew apt apt-get
    systemctl aws gcloud az golangci-lint ruff buf composer swift flutter rustup""".split()  # noqa: SIM905
)
_TWO_VERBS = ("run", "exec", "mod", "compose", "pip", "pr", "issue", "tool", "stash", "worktree", "release")
RUNNERS = ("run", "exec", "npx", "bunx", "uvx")
_INTERPRETERS = ("python", "node", "bash", "sh", "zsh", "ruby", "perl", "php", "tsx")


def without_heredocs(command: str, keep_ends: bool = True) -> str:
    """Return the command without the bodies of its here-documents, which are file contents."""
    if "<<" not in command:
        return command
    kept: list[str] = []
    closing = None
    open_quotes: list[str] = []
    for line in command.split("\n"):
        if closing is None:
            kept.append(line)
            closing = _heredoc_end(line, open_quotes)
        elif line.strip() == closing:
            kept += [line] if keep_ends else []
            closing = None
    return "\n".join(kept)


def _heredoc_end(line: str, open_quotes: list[str]) -> str | None:
    """Return the word that ends the here-document which a line opens, if it opens one.

    Inside quotes and arithmetic, `<<` opens none. `open_quotes` carries those on to the next line.
    """
    closing = None
    for token in re.finditer(_QUOTING, line):
        text, inside = token[0], "".join(open_quotes[-1:])
        if inside and text == _CLOSED_BY[inside]:
            open_quotes.pop()
        elif text.startswith("<<") and inside in ("'", '"') and text.endswith(("'", '"')):
            closing = closing or token[1]  # a quoted script has here-documents of its own
        elif inside == "'" or (inside == '"' and text not in ("$(", "$((")):
            continue
        elif inside == "$(" and text == "))":
            del open_quotes[-2:]
        elif text in _CLOSED_BY:
            open_quotes.append(text)
        elif text == "#":
            break
        elif text.startswith("<<") and not inside.endswith("(("):
            closing = closing or token[1] or token[2]
    return closing


def pipelines(command: str) -> list[list[list[str]]]:
    """Split a command line into pipelines, each a list of stages, each a list of words.

    Redirections, leading assignments and wrappers such as `sudo` are left out.
    """
    return [stages for _, stages in _pipelines_with_separators(command)]


def stages_of(command: str) -> list[list[str]]:
    """Return the words of every stage of every pipeline in a command line."""
    return [words for stages in pipelines(command) for words in stages]


def _pipelines_with_separators(command: str) -> list[tuple[str, list[list[str]]]]:
    """Return each pipeline with the separator that joins it to the one before."""
    parsed: list[list[list[str]]] = [[[]]]
    separators = [""]
    redirected = False
    for token in _tokens(command):
        words = parsed[-1][-1]
        if token in _SEPARATORS:
            if parsed[-1][0]:
                parsed.append([[]])
                separators.append(token)
            elif separators[-1] in ("(", ")"):
                separators[-1] = token
        elif token in ("|", "|&"):
            if not parsed[-1][0] and parsed[1:]:  # `(make) | tail`
                del parsed[-1], separators[-1]
            parsed[-1].append([])
        elif token.lstrip("0123456789&")[:1] in ("<", ">"):
            redirected = token[-1] in "<>"
            continue
        elif not redirected and (words or not _leads_up_to_the_program(token)):
            words.append(token.strip("\"'") if words else token.strip("\"'").rpartition("/")[2])
        redirected = False
    return [
        (separator, [words for words in stages if words])
        for separator, stages in zip(separators, parsed, strict=True)
        if stages[0]
    ]


def _tokens(command: str) -> list[str]:
    return re.findall(_TOKEN, without_heredocs(command, keep_ends=False).replace("\\\n", " "))


def environment_setup(command: str, program: str) -> list[str]:
    """Return what a line sets up for a program: folders, variables, activations, `sudo` and its path."""
    arranged = ("cd", "export", "unset", "source", ".")
    setup = [" ".join(stages[0]) for stages in pipelines(command) if stages[0][0] in arranged]
    for token in _tokens(command):
        if token.rpartition("/")[2] == program:
            return [*setup, token] if "/" in token else setup
        if token == "sudo" or ("=" in token and _leads_up_to_the_program(token) and token[0] != "-"):
            setup.append(token)
    return setup


def _leads_up_to_the_program(word: str) -> bool:
    return (
        word in _WRAPPERS
        or word[0] in "-0123456789"
        or ("=" in word and word.partition("=")[0].isidentifier())
    )


def commands(command: str) -> list[list[str]]:
    """Return the words of each pipeline's first stage, leaving out `cd`, `echo` and their like."""
    firsts = (stages[0] for stages in pipelines(command))
    return [words for words in firsts if words[0] not in _FILLER and words[0].strip()[:1] not in "#$"]


def normalize_command(words: list[str]) -> str:
    """Reduce a command to what stays the same between runs, such as `go test` or `npm run build`."""
    program, rest = words[0], words[1:]
    if program.startswith("python") and not program[6:].strip("0123456789."):
        program = "python"
    if program == "git" and rest[:1] in (["-C"], ["-c"]):
        rest = rest[2:]
    if program in _INTERPRETERS and rest:
        if rest[0] == "-m" and rest[1:]:
            return normalize_command(rest[1:])
        if not rest[0].startswith("-"):
            return " ".join([program, rest[0].rpartition("/")[2], *filter(_is_verb, rest[1:2])])
    if program not in _WITH_VERBS or not rest or not _is_verb(rest[0]):
        return program
    if rest[0] in _TWO_VERBS and rest[1:] and _is_verb(rest[1]):
        return " ".join([program, *rest[:2]])
    return f"{program} {rest[0]}"


def _is_verb(word: str) -> bool:
    return word[:1].islower() and len(word) < 25 and word.replace("-", "").replace(":", "").isalnum()


def is_read_only(words: list[str]) -> bool:
    """Return whether a command only displays things, so that errors in its output are not its own."""
    if words[-1] in ("--help", "--version"):
        return True
    if words[0] in _LOOKERS:
        return not (words[0] == "sed" and any(word.startswith("-i") for word in words))
    return normalize_command(words).rpartition(" ")[2] in _LOOKING_VERBS


def hides_status(command: str) -> bool:
    """Return whether a program in this line could fail while the line as a whole still exits 0."""
    if not any(mark in command for mark in "|;\n"):
        return False
    has_worked = False
    for separator, stages in _pipelines_with_separators(command):
        if has_worked and separator != "&&":
            return True
        first, *rest = stages[1:] if stages[1:] and stages[0][0] in ("echo", "printf") else stages
        if first[0] not in _FILLER and first[0][:1] != "#" and not is_read_only(first):
            if rest and "pipefail" not in command:
                return True
            has_worked = True
    return False


def program_names(words: list[str]) -> set[str]:
    """Return the names that a command goes by: `python3 -m pytest` and `uv run pytest` are `pytest` too."""
    normal = normalize_command(words).split() or words
    run = [name for at, name in enumerate(words[1:3]) if words[at] in RUNNERS]
    return {words[0], normal[0], *run}


def matches_trigger(trigger: str, stages: list[list[str]]) -> bool:
    """Return whether one of the stages runs the trigger's program with all of the trigger's other words."""
    program, *wanted = trigger.split()
    program = program.rpartition("/")[2]
    for words in stages:
        if program in program_names(words):
            flags = (word.partition("=")[0] for word in words[1:] if word.startswith("-"))
            given = {*words[1:], *flags, *normalize_command(words).split()[1:]}
            if given.issuperset(wanted):
                return True
    return False
