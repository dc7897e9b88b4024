"""Reduce an error line to a template, with what varies masked, and a subject: the module, command or flag."""

from __future__ import annotations

import re

from pathfinder.memory.parsing import causes, errorline, shell
from pathfinder.memory.parsing.margins import without_margins
from pathfinder.memory.parsing.wrapping import unwrapped

NAME = "<name>"
_SHELLS = ("(eval)", "bash", "sh", "zsh", "dash", "-bash", "eval")
_QUOTED = r"""`[^`]*+`|`[^']*+'|(?<!\w)'[^']*+'|"[^"]*+"|‘[^’]*+’|“[^”]*+”"""
_QUOTES = frozenset("'\"`‘“")
_NOT_IN_WORDS = frozenset("/\\._=@*&{}()$<0123456789")
_MARKS = "*=[]{}()<>;,. "
_STATUS_WORDS = ("http", "code", "status", "errno", "error", "error:", "signal")
_REASONS = frozenset(
    (*errorline.SYSTEM_ERRORS, "command not found", "no matches found", "unbound variable", "not found")
)
_MODULE_WORDS = ("module", "package", "crate", "unresolved import")
# These fault how an operand is written or what it holds. The remedy is the same whichever one it was.
_ABOUT_ANY_OPERAND = (
    "no matches found", "must precede", "omitting directory", "cannot index", "unexpected end of",
    "not in gzip format", "format not recognized", "not a bzip2 file", "zipfile directory", "not a zip",
    "not a database", "find certificate from", "read certificate from", "is corrupt", "malformed",
    "bad permissions",
)  # fmt: skip


def signature(tool: str, line: str, command: str = "") -> tuple[str, str]:
    """Return the template and the subject of an error line, both "" if it names no cause.

    For example, `No module named 'yaml'` gives `No module named <name>` and `yaml`.
    """
    if tool != "Bash":
        return wording_signature(tool, line, command)
    line = unwrapped(without_margins(line))
    if cause := causes.known_cause(line):
        return cause
    template, subject = wording_signature(tool, line, command)
    if subject and any(map(template.lower().__contains__, _ABOUT_ANY_OPERAND)):
        subject = ""
    return template, subject


def wording_signature(tool: str, line: str, command: str) -> tuple[str, str]:
    """Return the signature of a line by its own wording, even if it reports a known cause.

    Lessons from before that cause was known are recalled by this one.
    """
    line = " ".join(line.split("\t")).strip().removeprefix("E ").strip()
    if not line:
        return "", ""
    if tool != "Bash":
        return f"{tool or 'API'}: {_mask(line.split('. ')[0])[0]}", ""
    if test := _failed_test(line):
        return f"test failed: {test}", ""
    if location := errorline.split_location(line):
        message = location[1].strip() or line
        return _rule_signature(message, is_located=True) or _diagnostic_signature(message)
    if errorline.names_no_cause(line):
        return "", ""
    return (
        _usage_signature(line, command)
        or _rule_signature(line, is_located=False)
        or _shell_signature(line)
        or _generic_signature(line)
    )


def _failed_test(line: str) -> str:
    """Return the name of the test that a line reports as failed, or "".

    The name stays in the template, since two tests that fail seldom share a cause.
    """
    if "FAIL" not in line and not line.startswith(("not ok ", "● ", "✖ ")):
        return ""
    words = line.split()
    if line.startswith("--- FAIL: "):
        return words[2].partition("/")[0]
    if line.startswith(("FAILED ", "FAIL: ")) and not words[1].startswith("("):
        return words[1].partition("[")[0]
    if line.endswith("... FAILED"):
        return words[1]
    if line.startswith("not ok "):
        return " ".join(words[3:]).removeprefix("- ")
    if line.startswith("● ") or (line.startswith("FAIL ") and " > " in line):
        return " ".join(words[1:])
    if line.startswith("✖ ") and line.endswith("ms)"):
        return " ".join(words[1:-1])
    return ""


def _rule_signature(message: str, is_located: bool) -> tuple[str, str] | None:
    """Return a signature made of a compiler's or linter's code, such as E0308, or None if there is none."""
    words = message.split()
    first, last = words[0].rstrip(":"), words[-1]
    if first.startswith("error["):
        code = first[6:-1]
    elif first == "error" and words[1:] and _is_code(words[1].rstrip(":")):
        code = words[1].rstrip(":")
    elif words[1:2] == ["error"] and first.replace(":", "").isdigit():
        code = last
    elif is_located and last[0] + last[-1] in ("()", "[]") and _is_rule_name(last[1:-1]):
        return f"rule {last[1:-1]}", first if _is_code(first) else _missing_module(message)
    elif _is_code(first):
        code = first
    else:
        return None
    return f"rule {code}", _missing_module(message)


def _is_code(word: str) -> bool:
    return word.isalnum() and word.isupper() and word[0].isalpha() and word[-3:].isdigit() and len(word) < 9


def _is_rule_name(word: str) -> bool:
    # golangci-lint passes the compiler's errors on as `typecheck`, and mypy's `misc` is no one rule either.
    plain = word.replace("-", "").replace("_", "").replace("/", "")
    return plain.isalnum() and (word.islower() or word.startswith("-W")) and word not in ("typecheck", "misc")


def _missing_module(message: str) -> str:
    """Return the module or package that a diagnostic is about, or ""."""
    lowered = message.lower()
    if not any(word in lowered for word in _MODULE_WORDS):
        return ""
    return _mask(message)[1]


def _diagnostic_signature(message: str) -> tuple[str, str]:
    """Return the signature of a compiler's message. Its opening words state the fault, so they are kept."""
    message = message.removesuffix(" (typecheck)").removeprefix("error: ")
    if message.startswith("fatal error: "):  # a header that is missing
        return _generic_signature(message)
    opening, bracket, _ = message.partition(" (")
    words = _mask(opening)[0].split()
    if bracket and len(words) > 1 and NAME not in words:
        words = [*words[: max(2, len(words) - 1)], NAME]  # the operand that the brackets describe
    plain = 0
    for index, word in enumerate(words):
        if word.startswith("<") and plain >= 2:
            words = [*words[:index], NAME]
            break
        if not word.startswith("<"):
            plain += 1
    return " ".join(words), _missing_module(message)


def _shell_signature(line: str) -> tuple[str, str] | None:
    """Return the signature of a shell's or small tool's `program: operand: reason` line, or None."""
    parts = line.replace(":cd:", ": cd:").split(": ")
    program = parts[0].strip().partition(":")[0].rpartition("/")[2]
    if len(parts) < 2 or " " in program or program.lower().endswith(("error", "exception", "fatal", "panic")):
        return None
    fields = map(str.strip, parts[1:])
    rest = [part for part in fields if not part.removeprefix("line ").isdigit() and part != "eval"]
    reason = next((part.lower() for part in rest if part.lower() in _REASONS), None)
    others = [part for part in rest if part.lower() != reason]
    is_shell = program in _SHELLS or program.endswith(".sh") or len(rest) < len(parts) - 1
    if program == "cd" or (others and others[0].partition(":")[0] == "cd"):
        target = (others or [""])[-1].removeprefix("can't cd to ")
        return f"cd: {NAME}: {reason or 'no such file or directory'}", target
    if reason is None or (reason == "not found" and not is_shell):
        return _generic_signature(f"shell: {': '.join(rest)}") if is_shell else None
    subject = others[0].rpartition(" ")[2].strip("'\"‘’`") if others else program
    if reason.endswith("not found"):
        return f"{NAME}: command not found", subject
    if is_shell:
        return f"shell: {NAME}: {reason}", subject
    return f"{NAME}: {reason}", subject


def _usage_signature(line: str, command: str) -> tuple[str, str] | None:
    """Return the signature of an unknown flag or subcommand, with its program in the template, or None."""
    phrase = errorline.usage_error(line)
    if not phrase or "Error:" in line[1:]:
        return None
    after = line[line.lower().index(phrase) + len(phrase) :].removeprefix("s").replace(" -- ", " -").split()
    given = [word.replace("'", "").strip('":,.`‘’') for word in after if word not in (":", "flag:")]
    if not given:
        return None
    flag = given[0].partition("=")[0]
    # `--cov-report` is unknown because `--cov` is.
    flag = next((word for word in given if word.startswith("--") and flag.startswith(f"{word}-")), flag)
    stages = shell.stages_of(command)
    typed = {word.partition("=")[0] for words in stages for word in words}
    if phrase.endswith(("flag", "option", "switch", "shorthand", "defined")):
        # Many programs name a flag without its dashes, and a trigger needs it as it was typed.
        bare = flag.lstrip("-")
        flag = next((one for one in (f"--{bare}", f"-{bare}") if one in typed), flag)
    return f"{_misused_command(line, command, stages, flag)}: {phrase} {NAME}", flag


def _misused_command(line: str, command: str, stages: list[list[str]], flag: str) -> str:
    """Name the command that a usage error is about: the last with the flag, or else the one that it names."""
    for words in reversed(stages):
        if any(word.partition("=")[0] == flag for word in words):
            return shell.normalize_command(words)
    for words in reversed(stages):
        if line.startswith(f"{words[0]}:"):
            return shell.normalize_command(words)
    if commands := shell.commands(command):
        return shell.normalize_command(commands[-1])
    return "command"


def _generic_signature(line: str) -> tuple[str, str]:
    """Return the signature of an exception, a panic or any other line, by masking what varies."""
    if line.startswith("thread '") and " panicked at " in line:
        where, _, why = line.partition(" panicked at ")[2].partition(": ")
        template, subject = _mask(why.partition(" {")[0])
        return " ".join(["panicked at", where.partition(":")[0], *template.split()[:14]]), subject
    line = _first_sentence(line).partition(" imported from ")[0].replace("npm ERR!", "npm error")
    if ": No module named " in line and not line.endswith("'"):  # `python -m` leaves the name unquoted
        return f"ModuleNotFoundError: No module named {NAME}", line.rpartition(" ")[2]
    if line.startswith("CMake Error at "):
        line = f"CMake Error: {line.partition('): ')[2] or line}"
    head, colon, tail = line.partition(": ")
    if colon and head.endswith(("Error", "Exception")):  # the class may be dotted, and is no variable
        # JavaScript leaves the name unquoted in `x is not a function`.
        name, verb, rest = tail.partition(" is not ")
        if verb and name.isidentifier():
            tail = f"'{name}'{verb}{rest}"
        message, _, aside = tail.partition(" (")
        template, subject = _mask(message)
        if not subject and "'" in aside:
            subject = _mask(aside)[1]
        return f"{head}: {template}", subject
    if line.startswith(("CONFLICT (", "error: could not apply ")):
        return "CONFLICT: merge conflict", ""
    if line.startswith("! ["):
        return f"{line.partition(']')[0]}] {NAME}", ""
    template, subject = _mask(line)
    return " ".join(template.split()[:14]), subject


def _first_sentence(line: str) -> str:
    """Return the line up to its first full stop. A dot between spaces is a folder, and ends nothing."""
    return line.replace(" . ", " ./ ").split(". ")[0]


def _mask(text: str) -> tuple[str, str]:
    """Return the text with names, paths and numbers masked, and the first name that it held."""
    quoted: list[str] = []
    if not _QUOTES.isdisjoint(text):
        quoted = [quotation[1:-1] for quotation in re.findall(_QUOTED, text)]
        text = re.sub(_QUOTED, NAME, text)
    words = text.rstrip(". ").split()
    masked: list[str] = []
    names: list[str] = []
    for index, word in enumerate(words):
        is_last = index == len(words) - 1
        # Most words are plain, and a scan reads millions.
        if word.islower() and word.isalpha() and not is_last:
            masked.append(word)
            continue
        core = word.strip("()[],;:.?!")
        before = words[index - 1].lower().lstrip("([") if index else ""
        if core.isdigit() and before in _STATUS_WORDS and len(core) <= 3:
            mask = word
        elif core.isdigit() or (core[:1].isdigit() and not core.isalnum()):
            mask = "<n>"
        elif NAME in word:
            mask = NAME
        elif _varies(core) or "()" in word or (is_last and before.endswith(":") and core.isidentifier()):
            mask = NAME
            is_program_name = index == 0 and word.endswith(":")
            if not is_program_name:
                names.append(core)
        else:
            mask = word
        if not (mask.startswith("<") and masked[-1:] == [mask]):
            masked.append(mask)
    for name in quoted or names:
        if name.strip(_MARKS) and (quoted or not name[0].isdigit()):
            return " ".join(masked), name[:100]
    return " ".join(masked), ""


def _varies(word: str) -> bool:
    """Return whether a word is a path, an identifier, a flag or a hash rather than part of the message."""
    if word.isalpha():
        is_camel = not (word.islower() or word.isupper() or word.istitle()) and word.lower() != word.upper()
        return is_camel and not word.endswith(("Error", "Exception"))
    if word.isupper() and word.replace("_", "").isalpha():
        return not word.startswith(("ERR_", "E_"))
    return word.startswith("-") or not _NOT_IN_WORDS.isdisjoint(word)
