"""Causes that the common tools report in several wordings, each with one template.

To add one, add a line to the table. A pattern is compiled only when one of its cues is in the text.
"""

from __future__ import annotations

import re

_NAME = r"""['"`‘]?([\w@.+/:-]*[\w+])"""
_PORT = r"(?:.*?(?:port |:)(\d{2,5})\b)?"
# Each entry has a template, lower-case cues, and a pattern whose first group that matches is the subject.
# Of two entries that match one line, the earlier wins.
_CAUSES = (
    (
        "ModuleNotFoundError: No module named <name>",
        ("no module named",),
        rf"(?:Error|python[\d.]*): No module named {_NAME}",
    ),
    (
        "Error: Cannot find module <name>",
        ("cannot find module '", "cannot find package '", "failed to resolve import", "can't resolve '"),
        r"(?:Cannot find (?:module|package)|Failed to resolve import|Can't resolve) ['\"]"
        r"([./][^'\"]*|@[^'\"/]+/[^'\"/]+|[^'\"/]+)",
    ),
    (
        "<name>: command not found",
        ("make", "env: ", "spawn", "executable file not found", "fish: "),
        r"^make(?:\[\d+\])?: ([\w.+-]+): (?:No such file|[Cc]ommand not found)"
        r"|env: ['‘]?([\w.+-]+)['’]?: No such file|spawn(?:Sync)? ([\w.+-]+) ENOENT"
        r"|\"([\w.+-]+)\": executable file not found|^fish: Unknown command: ([\w.+-]+)",
    ),
    (
        "pytest: async tests need a plugin",
        ("not natively supported",),
        r"async def functions are not natively",
    ),
    (
        "ReferenceError: there is no browser environment",
        ("referenceerror",),
        r"ReferenceError: (?:window|document|navigator|\w+Storage|HTML\w+) is not defined",
    ),
    (
        "node: CommonJS and ES modules are mixed",
        ("es module", "outside a module", "err_require_esm"),
        r"is not defined in ES module scope|import statement outside a module|ERR_REQUIRE_ESM",
    ),
    (
        "pip: the environment is externally managed",
        ("externally-managed",),
        r"externally-managed-environment",
    ),
    (
        "the lock file is missing or out of date",
        ("lock",),
        r"`npm ci`.* (?:can only install|command can only)|ERR_PNPM_(?:OUTDATED|NO)_LOCKFILE"
        r"|lock ?file .*needs to be updated|cannot (?:update|create) the lock file"
        r"|poetry\.lock was last generated",
    ),
    (
        "git: uncommitted changes are in the way",
        ("local changes", "unstaged changes", "uncommitted changes"),
        r"Your local changes .*would be overwritten|cannot .*(?:have unstaged|contains uncommitted) changes",
    ),
    ("git: not a repository", ("not a git repository",), r"(?:fatal|warning): [Nn]ot a git repository"),
    (
        "git: no name or email is set",
        ("identity unknown", "auto-detect email", "empty ident"),
        r"identity unknown|unable to auto-detect email|empty ident name",
    ),
    (
        "git: the branch has no upstream",
        ("no upstream", "no tracking information"),
        r"has no upstream branch|no upstream configured|There is no tracking information",
    ),
    ("git: the index is locked", ("index.lock",), r"Unable to create .*index\.lock"),
    (
        "git: conflicts are unresolved",
        ("unmerged files", "resolve your current index"),
        r"because you have unmerged files|resolve your current index first",
    ),
    (
        "the Docker daemon is not running",
        ("docker daemon", "docker api"),
        r"Cannot connect to the Docker daemon|failed to connect to the docker API"
        r"|docker daemon is not running",
    ),
    (
        "PostgreSQL is not running",
        ("connection to server", "connect to server", ":5432"),
        r"connection to server .*failed: (?:Connection refused|No such file)|could not connect to server"
        r"|ECONNREFUSED \S+:5432",
    ),
    (
        "the port is in use: <name>",
        ("already in use", "already allocated"),
        r"(?:.*:(\d{2,5})\b.*)?(?:[Aa]ddress already in use|port is already allocated)(?:.*:(\d{2,5})\b)?"
        r"|[Pp]ort (\d+) is already in use",
    ),
    (
        "nothing is listening on port <name>",
        ("econnrefused", "failed to connect to"),
        rf"connect ECONNREFUSED{_PORT}|curl: \(7\) Failed to connect to{_PORT}",
    ),
    ("no space is left on the device", ("no space left",), r"(?:[:\]]) [Nn]o space left on device"),
    (
        "a TLS certificate is not trusted",
        ("certificate",),
        r"CERTIFICATE_VERIFY_FAILED|SSL certificate problem|self[- ]signed certificate"
        r"|certificate signed by unknown authority"
        r"|unable to (?:get local issuer|verify the first) certificate",
    ),
    (
        "the database has no table <name>",
        ("no such table", 'relation "', "table '"),
        rf"no such table: {_NAME}|(?<!of )relation \"([^\"]+)\" does not exist|Table '([^']+)' doesn't exist",
    ),
    (
        "the database has no column <name>",
        ("column",),
        rf"no such column: {_NAME}|has no column named {_NAME}|column \"([^\"]+)\".* does not exist",
    ),
    (
        "the database already has this value of <name>",
        ("unique constraint", "duplicate entry"),
        rf"UNIQUE constraint failed: {_NAME}|violates unique constraint {_NAME}"
        rf"|Duplicate entry .* key {_NAME}",
    ),
    (
        "the text is not in the encoding <name>",
        ("codec can't decode",),
        r"UnicodeDecodeError: '([\w-]+)' codec can't decode",
    ),
    (
        "files are not formatted",
        ("code style issues", "would reformat"),
        r"Code style issues found in|^[Ww]ould reformat",
    ),
    (
        "c++: <name> needs a header or a newer standard",
        ("std’", "std'"),
        r"error: [‘'](\w+)[’'] (?:in namespace|is not a member of) [‘']std[’']",
    ),
    (
        "the input is not JSON",
        ("line 1 column 1", "not valid json", "looking for beginning of value"),
        r"Expecting value: line 1 column 1 |SyntaxError: .* is not valid JSON|looking for beginning of value",
    ),
    (
        "go: there is no module here",
        ("go.mod file not found", "main module"),
        r"^go: (?:go\.mod file not found|cannot find main module)|does not contain main module",
    ),
    (
        "kubectl: there is no context <name>",
        ("no context exists", "locate context", 'context "', "context was not found"),
        rf"(?:no context exists with the name:|cannot locate context|specified context:) {_NAME}"
        r"|context \"([^\"]+)\" does not exist",
    ),
    (
        "npm error Missing script: <name>",
        ("missing script",),
        r"Missing script: \"?([^\s\"]+)",
    ),
    (
        "cargo: the crate <name> is not a dependency",
        ("unresolved import", "or unlinked crate", "undeclared crate", "find crate", "module or crate"),
        r"E0432\]: unresolved import `(?!crate|self|super|std)(\w+)"
        r"|E04\d\d\]: .*(?:or (?:unlinked )?crate|undeclared crate or module|find crate for) `(\w+)",
    ),
    (
        "go: the module <name> is not required",
        ("no required module", "module providing package"),
        rf"(?:no required module provides|module providing) package {_NAME}",
    ),
    (
        "java: the package <name> is not on the class path",
        ("does not exist",),
        r"(?:error:|\]) package ([\w.]+) does not exist",
    ),
    ("java: cannot find symbol <name>", ("cannot find symbol",), r"cannot find symbol.* symbol: +\w+ (\w+)"),
    (
        "cmake: the package <name> was not found",
        ("cmake error",),
        r"CMake Error.*(?:providing \"Find(\w+)\.cmake|Could NOT find (\w+)|provided by \"(\w+))",
    ),
    (
        "shell: <name>: unbound variable",
        ("parameter not set",),
        r"(\w+): parameter not set",
    ),
    (
        "AttributeError: <name> object has no attribute <name>",
        ("object has no attribute",),
        r"AttributeError: '\w+' object has no attribute '(\w+)'",
    ),
    ("make: <name> No rule to make target <name>", ("no rule",), rf"No rule to make target {_NAME}"),
    ("perl: the module <name> is not installed", ("in @inc",), r"Can't locate (\S+)\.pm in @INC"),
)


def may_name_a_cause(text: str) -> bool:
    """Return whether a text has the cue of any known cause."""
    lowered = text.lower()
    return any(cue in lowered for _, cues, _ in _CAUSES for cue in cues)


def known_cause(line: str) -> tuple[str, str] | None:
    """Return the template and the subject of a line that reports a known cause, or None."""
    lowered = line.lower()
    for template, cues, pattern in _CAUSES:
        if any(cue in lowered for cue in cues) and (match := re.search(pattern, line)):
            return template, next(filter(None, match.groups()), "")[:100]
    return None
