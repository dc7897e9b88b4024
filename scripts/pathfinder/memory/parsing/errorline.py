"""Pick the one line of a tool's output that says what went wrong.

Lines are ranked by how surely they name a cause, and the first of the best rank wins: later errors mostly
follow from it. Plain string tests do the work, because a hook pays for every pattern that it compiles.
"""

from __future__ import annotations

import re

from pathfinder.memory.parsing import causes
from pathfinder.memory.parsing.margins import without_margins
from pathfinder.memory.parsing.wrapping import ruby_exception, without_carets, without_position

NONE, WEAK, PHRASE, LABELLED, TEST, EXCEPTION, DIAGNOSTIC = range(7)
MAX_LINE_LENGTH = 400

SYSTEM_ERRORS = (
    "no such file or directory",
    "permission denied",
    "is a directory",
    "not a directory",
    "file exists",
    "directory not empty",
    "read-only file system",
    "no space left on device",
    "operation not permitted",
    "address already in use",
    "connection refused",
)
_USAGE_THINGS = ("flag", "option", "argument", "command", "shorthand", "switch", "predicate")
_USAGE_ERRORS = (
    *(
        f"{fault} {thing}"
        for fault in ("unknown", "unrecognized", "invalid", "illegal", "unexpected", "no such")
        for thing in _USAGE_THINGS
    ),
    "flag provided but not defined",
    "bad option",
    "unknown compiler option",
)
_PHRASES = (
    *SYSTEM_ERRORS,
    *_USAGE_ERRORS,
    "command not found",
    "parse error",
    "syntax error",
    "no matches found",
    "bad substitution",
    "unbound variable",
    "segmentation fault",
    "no rule to make target",
    "no module named",
    "import cycle",
    "undefined reference to",
    "is not a git command",
    "*** missing separator",
    "*** no targets",
    "(http 4",
    "(http 5",
)
_WEAK_WORDS = (
    "error",
    "fail",
    "cannot",
    "can't",
    "could not",
    "couldn't",
    "nothing to commit",
    "unable",
    "not found",
    "invalid",
    "denied",
    "missing",
    "don't know how",
    ": bad ",
    "expecting",
    "not installed",
    "not supported",
)
# These say that something failed and not what: runners, summaries, advice and progress.
_NO_CAUSE = (
    "exit code ", "exit status ", "hint:", "help:", "note:", "warn", "usage:", "traceback ", "ok ", "ok\t",
    "=== ", "--- pass", "--- skip", "fail\t", "fail ", "# ", "$ ", "> ", "* ", "at ", "npm warn",
    "npm notice", "test result:", "error: could not compile", "error: aborting", "error: test failed",
    "error: script ", "error: failed to push", "error command failed", "error: command failed",
    "elifecycle", "found ", "for more information", "error: process completed", "error: recipe ", "tests:",
    "test suites:", "failures:", "error: usage:", "collect2:", "====", "____", "!!!!", "✖ failing tests",
    "execution of ",
)  # fmt: skip
# npm lists the fields of an error, a line each, around its message.
_NPM_FIELDS = (
    "code ", "syscall ", "path ", "errno ", "command ", "workspace ", "location ", "lifecycle ",
    "a complete log",
)  # fmt: skip
# How a run says that it failed, which is often all that `| tail` leaves.
_FAILURE_SUMMARIES = (
    "FAIL\t", "FAIL ", "FAILED ", "make: ***", "npm error", "npm ERR!", "error: could not compile",
    "error: test failed", "test result: FAILED", "BUILD FAILED", "[INFO] BUILD FAILURE",
)  # fmt: skip
_MAVEN_HEADINGS = (
    "[error] compilation error", "[error] to see", "[error] re-run", "[error] for more", "[error] [",
    "[error] tests run", "[error] failures", "[error] errors",
)  # fmt: skip
_TALLIES = ("failed", "failing", "error", "errors")
_COUNTED = (" failed", " problem", " error", " issue")
_LOCATION = r"(\S+?\.\w{1,6})(?::\d+:\d+:?|:\d+:|\(\d+,\d+\):) (?:- )?"


def clean(output: str) -> str:
    """Remove colour codes, carriage returns and Claude Code's error tags from a tool's output."""
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    if "tool_use_error>" in output:
        output = output.replace("<tool_use_error>", "").replace("</tool_use_error>", "")
    return output.replace("\r\n", "\n").replace("\r", "\n")


def error_line(output: str, tool: str) -> str:
    """Return the line of a failed call's output that names the cause, or "" when none does."""
    if tool == "Bash":
        output = without_margins(output)
        return _with_known_cause(*_best_line(output), output)
    lines = [line.strip() for line in output.strip().split("\n", 2)[:2]]
    return (" ".join(lines) if lines[0].endswith(":") else lines[0])[:MAX_LINE_LENGTH]


def hidden_error(output: str) -> str:
    """Return the error line of a command that exited 0 although its output shows a failure, or "".

    When the output shows that it failed but not why, the summary line is returned.
    """
    output = without_margins(output)
    rank, line = _best_line(output)
    lines = output.split("\n")
    closing = [text.strip() for text in lines[-8:]]
    summaries = [text for text in lines if text.startswith(_FAILURE_SUMMARIES) or text == "FAIL"]
    if summaries := summaries or list(filter(_is_failure_summary, closing)):
        # Tests log all sorts of phrases, so there it takes more to be named the cause.
        is_cause = rank > PHRASE or (rank == PHRASE and not summaries[0].startswith("FAIL"))
        return _with_known_cause(rank, line, output) if is_cause else summaries[0][:MAX_LINE_LENGTH]
    if rank < PHRASE or (rank <= EXCEPTION and rank != TEST and any(map(_says_passed, lines[-12:]))):
        return ""  # a test that passes may well print the errors that it provokes
    return _with_known_cause(rank, line, output)


def _with_known_cause(rank: int, line: str, output: str) -> str:
    """Return the first line that reports a known cause, unless the best line is surer."""
    if rank in (EXCEPTION, DIAGNOSTIC) or not causes.may_name_a_cause(output) or causes.known_cause(line):
        return line
    # A line that opens with a number or a bar is source code, as test runners quote it.
    others = (text.strip()[:MAX_LINE_LENGTH] for text in output.split("\n"))
    return next(
        (text for text in others if text[:1] not in ">|0123456789" and causes.known_cause(text)), line
    )


def _is_failure_summary(line: str) -> bool:
    """Return whether a line is a runner's summary of a run that failed."""
    if line == "FAIL" or line.startswith(_FAILURE_SUMMARIES) or line.endswith(" task failed"):
        return True
    if not any(map(line.__contains__, ("fail", "error", "status"))):
        return False
    words = line.strip("=. ").partition(" in ")[0].replace(",", " ").replace("|", " ").split()
    if words[:2] in (["exit", "status"], ["#", "fail"], ["ℹ", "fail"]):
        return len(words) == 3 and words[2].isdigit() and words[2] != "0"
    if words[:1] in (["Tests:"], ["Tests"], ["Found"]):
        del words[0]
    # Counts and nothing else, as in `2 failed, 9 passed (11)`.
    counts = list(zip(words[::2], words[1::2], strict=False))
    is_plain = all(count.isdigit() for count, _ in counts) and (len(words) % 2 == 0 or words[-1][0] == "(")
    return is_plain and any(count != "0" and what in _TALLIES for count, what in counts)


def names_no_cause(line: str) -> bool:
    """Return whether a line says only that something failed, without saying what."""
    if line.startswith("Assertion"):
        return not any(word.isalpha() for word in line.partition(": ")[2].removeprefix("assert").split())
    return _is_failure_summary(line) and _rank(line, indented=False) < PHRASE


def _says_passed(line: str) -> bool:
    """Return whether a line reports tests that passed."""
    return line.startswith(("ok ", "ok\t", "PASS", "OK", "test result: ok")) or " passed" in line


def usage_error(line: str) -> str:
    """Return the phrase, such as "unknown flag", by which a line reports wrong usage, or ""."""
    lowered = line.lower()
    if not any(map(lowered.__contains__, _USAGE_THINGS)):
        return ""
    return next((phrase for phrase in _USAGE_ERRORS if phrase in lowered), "")


def split_location(line: str) -> tuple[str, str] | None:
    """Split a compiler's `file:line:column: message` into file and message, or return None."""
    head = line.partition(" ")[0]
    if "." not in head or not head.rstrip(":)")[-1:].isdigit():
        return None
    match = re.match(_LOCATION, line)
    return (match[1], line[match.end() :]) if match else None


def _best_line(output: str) -> tuple[int, str]:
    """Return the rank and the text of the line that most surely names a cause."""
    best, chosen = NONE, ""
    lines = output.split("\n")
    in_traceback = False
    for index, raw in enumerate(lines):
        # Without the margins of a Python exception group and of `go vet`.
        line = raw[:MAX_LINE_LENGTH].strip().removeprefix("| ").removeprefix("vet: ")
        if not line or line.startswith(("Exit code ", 'File "')):
            continue
        line = _with_continuation(line, lines[index + 1 : index + 5])
        rank = _rank(line, indented=raw[0] in " \t")
        # Tests log exceptions that they expect, but not in pytest's `E` lines, and a panic ends the run.
        may_be_logged = not line.startswith("E ") and not raw.startswith("panic: ")
        if line.startswith("Traceback (most"):
            in_traceback = True
        elif in_traceback and raw[0] not in " \t":
            # In a chain of Python exceptions it is the last that ended the program.
            in_traceback = False
            if best <= EXCEPTION and line.partition(":")[0].replace(".", "").isidentifier():
                best, chosen = (TEST, chosen) if best == TEST else (EXCEPTION, line)
        elif rank > best and not (best == TEST and rank == EXCEPTION and may_be_logged):
            best, chosen = rank, line
            if best == DIAGNOSTIC:
                break
    return (best, chosen) if chosen else (NONE, _closing_complaint(lines) or _opening_sentence(lines))


def _with_continuation(line: str, following: list[str]) -> str:
    """Add to a line the reason that Rust, CMake and javac give below it."""
    if line.endswith(":") and (" panicked at " in line or line.startswith("CMake Error")):
        reason = following[:1]
    elif line.endswith("cannot find symbol"):
        reason = [text.removeprefix("[ERROR]") for text in following if "symbol:" in text][:1]
    else:
        return line
    return " ".join([line, *map(str.strip, reason)])[:MAX_LINE_LENGTH]


def _rank(line: str, indented: bool) -> int:
    """Rank how surely a line names a cause, from NONE to DIAGNOSTIC."""
    lowered = line.lower()
    if line.startswith(("--- FAIL: ", "FAILED ", "FAIL: ", "not ok ", "● ")) or line.endswith("... FAILED"):
        is_heading = line.startswith(("● Console", "● Test suite failed", "FAILED (")) or line.endswith(":")
        return NONE if is_heading else TEST
    if (line.startswith("FAIL ") and " > " in line) or (line[0] == "✖" and line.endswith("ms)")):
        return TEST
    if lowered.startswith(_NO_CAUSE) or _is_runner(lowered):
        return NONE
    if lowered.startswith(("npm error", "npm err!")):
        message = lowered[9:].lstrip()
        return LABELLED if " " in message and not message.startswith(_NPM_FIELDS) else NONE
    if line.startswith("[ERROR] "):  # Maven
        return NONE if lowered.startswith(_MAVEN_HEADINGS) else LABELLED
    if line.startswith("CMake Error"):
        return LABELLED
    if ruby_exception(line):
        return NONE if indented else EXCEPTION
    if line[0] == "^" and _is_rule_code(without_carets(line).partition(" ")[0]):
        return DIAGNOSTIC
    if location := split_location(line):
        return _rank_located(line, location[1].lower(), indented)
    words = line.removeprefix("E ").split(None, 2)
    first = words[0]
    if first.startswith("error[") or (words[1:2] == ["error"] and first.replace(":", "").isdigit()):
        return DIAGNOSTIC
    if _is_rule_code(first):
        return DIAGNOSTIC if words[1:] and not indented else NONE
    if first == "panic:" or (
        first.rstrip(":").endswith(("Error", "Exception")) and first.rstrip(":") != "Error"
    ):
        if first.startswith("Assertion"):
            return LABELLED  # which test failed says more than that an assertion did
        if first.endswith(":") or line.startswith(f"{first} ["):
            return EXCEPTION
    if lowered.startswith(("fatal:", "conflict (", "! [re", "thread '", "exception in thread")):
        return LABELLED
    if lowered.startswith(("cannot find module", "unrecognized option")) or line.startswith(
        "E       fixture "
    ):
        return LABELLED
    if indented:
        return NONE
    if lowered.startswith(("error:", "error [", "error ts", "err_", "e: ")) or ": error:" in lowered:
        return LABELLED if len(words) > 1 else NONE
    if lowered.endswith(": not found") or any(map(lowered.__contains__, _PHRASES)):
        return PHRASE
    if lowered.startswith(("(eval):", "zsh:", "bash: ", "/bin/bash: ")) and ": warning" not in lowered:
        return PHRASE
    is_complaint = any(map(lowered.__contains__, _WEAK_WORDS)) or without_position(line) != line
    return WEAK if len(words) > 1 and is_complaint else NONE


def _is_rule_code(word: str) -> bool:
    """Return whether a word is a linter's rule code, such as F401."""
    return word[:1].isupper() and word.isalnum() and word[-3:].isdigit() and word.isupper() and len(word) < 8


def _rank_located(line: str, message: str, indented: bool) -> int:
    """Rank a line that opens with a file and a line number."""
    if message.startswith(("error", "fatal error")):
        return DIAGNOSTIC
    # `: #` and `(-: #` only introduce another package's errors.
    if indented or message.startswith(("warning", "note", "in ", ": #")) or "(-: #" in message:
        return NONE
    # With neither a column nor a rule's name, it may be a test's log line or a search's match.
    has_column = line.partition(" ")[0].rstrip(":").count(":") > 1
    is_tagged = message.rpartition(" ")[2][:1] in ("(", "[") and message.endswith((")", "]"))
    return DIAGNOSTIC if " " in message and (has_column or is_tagged) else NONE


def _is_runner(lowered: str) -> bool:
    """Return whether a line comes from make or a task runner, or is a count of failures."""
    if lowered.startswith("make") and "*** [" in lowered:
        return True
    if lowered.endswith("error task failed") or " exited with code " in lowered:
        return True
    return lowered.lstrip("=✖ ").partition(" ")[0].isdigit() and any(word in lowered for word in _COUNTED)


def _closing_complaint(lines: list[str]) -> str:
    """Return the last of the closing lines that has the form `program: message`, as Unix tools complain."""
    for line in reversed(lines[-5:]):
        program, _, message = line.partition(": ")
        is_program = program.islower() and program.replace("-", "").isalnum()
        is_sentence = message.count(" ") >= 3 and not message.rpartition(": ")[2].isdigit()
        if is_program and is_sentence and not line.startswith(_NO_CAUSE):
            return line.strip()[:MAX_LINE_LENGTH]
    return ""


def _opening_sentence(lines: list[str]) -> str:
    """Return the output's first line if it reads as a sentence, which is usually the complaint."""
    first = next((line.strip() for line in lines if line.strip() and not line.startswith("Exit code ")), "")
    is_sentence = first[:1].isalpha() and first.count(" ") >= 3 and not first.endswith(("...", "…"))
    is_progress = first.partition(" ")[0].endswith("ing")
    return (
        first[:MAX_LINE_LENGTH]
        if is_sentence and not is_progress and not first.lower().startswith(_NO_CAUSE)
        else ""
    )
