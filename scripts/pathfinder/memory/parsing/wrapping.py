"""Remove what differs with the way that an error reached the terminal, and not with its cause."""

from __future__ import annotations

import re

_RUBY_EXCEPTION = r"\S+:\d+:in [`'][^']*': (.*) \(([A-Z][\w:]*)\)$"
_CODE_AT_THE_END = r"\S+:\d+:\d+: (.*) \[([A-Z]{1,4}\d{3,4})\]$"
_POSITION_AT_THE_END = r" (?:at \S+ line \d+\.|in (?:\S+|Command line code)(?::| on line )\d+)$"
_CARETS = "^-~"


def ruby_exception(line: str) -> str:
    """Return Ruby's `file:1:in 'method': message (Class)` as `Class: message`, or "" for any other line."""
    match = re.match(_RUBY_EXCEPTION, line) if ":in " in line else None
    return f"{match[2]}: {match[1]}" if match else ""


def without_carets(line: str) -> str:
    """Return a line without the mark that points at the source line above it, as in `^-- SC2086`."""
    mark, _, message = line.partition(" ")
    return message if message and mark.startswith("^") and not mark.strip(_CARETS) else line


def without_position(line: str) -> str:
    """Return a line without the position that Perl and PHP put last, as in `at a.pl line 3.`."""
    may_have_one = line.rstrip(".")[-1:].isdigit() and (" line " in line or ".php" in line)
    return re.sub(_POSITION_AT_THE_END, "", line) if may_have_one else line


def unwrapped(line: str) -> str:
    """Return an error line in one form, whichever position, stage or output format it came with."""
    line = ruby_exception(line) or without_position(without_carets(line))
    if "! (" in line:  # advice after the complaint
        line = line.partition("! (")[0]
    if line.endswith("]") and (tagged := re.match(_CODE_AT_THE_END, line)):
        return f"{tagged[2]} {tagged[1]}"
    program, _, message = line.partition(": ")
    if program.rpartition("/")[2].startswith("lua"):
        return "lua: " + re.sub(r"^\S+:\d+: ", "", message)
    if program == "panic":
        return line.partition(" [recovered")[0]
    if program == "Error" and message.startswith(("in prepare, ", "stepping, ")):  # SQLite's shell
        return "Error: " + re.sub(r"^[\w ]+, | \(\d+\)$", "", message)
    return line
