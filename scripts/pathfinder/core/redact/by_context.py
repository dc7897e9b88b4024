"""Secrets that are known by what surrounds them: a key block, a header, a program's password flag."""

from __future__ import annotations

import re

from pathfinder.core.redact.values import Span, is_placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


_ARGUMENT = r"""("[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"'-][^\s"']*+)"""
_REST = r"(?:\\\n|[^\n|;&]){0,200}?"
_KEY_END = r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
# Each entry has lower-case cues, of which the text must hold one, and
# a pattern whose group 1 is the secret.
_CONTEXT_PATTERNS = (
    (
        ("private key",),
        r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
        rf"(?:(?:(?!-----)[\s\S])*+{_KEY_END}|(?:[\s\\nr]*+[A-Za-z0-9+/=]{{16,}}+)*+))",
    ),
    # The start of a key is missing when only the tail of a file was printed.
    (("-----end",), rf"(?m)^((?:[A-Za-z0-9+/=]{{1,80}}+\r?\n){{1,60}}+{_KEY_END})"),
    (
        ("@",),
        r"://[^\s:/@]{0,200}+:(?!\d{1,5}/)([^\s\"'<>]{1,300}?)@(?=[^\s@\"',]{0,300}+(?!@)|[\w.:-]{0,99}[.:]\w++/)",
    ),
    (("@",), r"://([\w-]{20,300}+)(?::[\w-]{0,20})?@"),
    (("oracle:", "sqlplus"), r"(?:oracle:\w{1,9}:|sqlplus (?:-\w )?)\w{1,99}/(\S{1,200})@"),
    (("@tcp(",), r"\w:([^\s:]{1,200}?)@tcp\("),
    (
        ("authorization",),
        r"(?i)authorization\\*+[\"']?\]?[ \t]{0,9}[:=,][ \t]{0,9}\\*+[\"']?"
        r"(?:(?:basic|bearer|token|bot|negotiate|ntlm|apikey|key|ssws) ++(?=\S)"
        r"|(?=digest |oauth |aws4-|[\w.+/=-]{0,99}\d))([^\r\n\"'\\]++(?:(?<==)\"[^\"\n]*+\"[^\r\n\"']*+)*+)",
    ),
    (
        ("bearer",),
        r"(?:bearer (?![a-z]++\b)|(?:Bearer|BEARER) ++(?!(?i:tokens?|auth[a-z]*|scheme|header)\b))"
        r"([\w.~+/=-]{3,}+)",
    ),
    (("cookie",), r"(?i)cookies?\\*+[\"']?[ :=]{1,9}\\*+[\"']?([\w.%-]{1,99}+=\"?[^\r\n\"'\\]++)"),
    (("hooks.slack.com",), r"hooks\.slack\.com/\w{1,20}/([\w/]++)"),
    (("/api/webhooks/",), r"/api/webhooks/\d{1,30}/([\w-]++)"),
    (
        ("curl",),
        r"\s(?:-[a-zA-Z]{0,5}u ?|--(?:proxy-)?user[ =])[\"']?"
        r"(?!\d++:\d++\s|\$\()[^\s:]{0,200}+:(?!//)([^\s\"']++)",
    ),
    (("curl",), r"\s-b [\"']?([\w.-]{1,99}+=[^\n\"']++)"),
    (("mysql", "mariadb", "7z"), rf"\b(?:mysql|mariadb|7z){_REST} -p{_ARGUMENT}"),
    (
        ("sshpass", " login", "mongo", "twine"),
        rf"(?:sshpass|twine|\w login|\bmongo[a-z]{{0,9}})(?= ){_REST} -p ?{_ARGUMENT}",
    ),
    (("sqlcmd", "zip "), rf"(?:sqlcmd|zip){_REST} -P ?{_ARGUMENT}"),
    (("ssh-keygen",), rf"ssh-keygen{_REST} -[NP] (?!''|\"\"){_ARGUMENT}"),
    (("smbclient",), r"\s-U ?[\"']?[^\s%]{1,99}%([^\s\"']++)"),
    (("requirepass", "add-authtoken"), rf"(?:requirepass|add-authtoken) (?=\S*?\d){_ARGUMENT}"),
    (("put-parameter",), rf"put-parameter{_REST} --value[ =]{_ARGUMENT}"),
    (("basicauth", "auth=("), r"(?:[bB]asicAuth|\bauth=)\([^\n,()]{1,99}, ?[\"']([^\n\"']{1,200})[\"']\)"),
    (("redis-cli",), rf"redis-cli{_REST} (?:-a|AUTH) {_ARGUMENT}"),
    (("ldap",), rf"\bldap[a-z]{{3,9}}{_REST} -w {_ARGUMENT}"),
    (("secret set",), rf"secret set{_REST} (?:-b|--body)[ =]{_ARGUMENT}"),
    (("htpasswd",), rf"htpasswd -\w{{0,5}}b\w{{0,5}} \S{{1,200}} \S{{1,200}} {_ARGUMENT}"),
    (
        ("-stdin", "--with-token", "sudo -s"),
        rf"(?:echo|printf) (?:-n )?{_ARGUMENT} ?\|{_REST}(?:password-stdin|--with-token|sudo -S)",
    ),
    (("identified", "password '"), r"(?i)(?:identified (?:with \w{1,40} )?by|password) '([^'\n]{1,200})'"),
    (("login",), r"\blogin\s{1,20}\S{1,200}+\s{1,20}password\s{1,20}(\S++)"),
    (("chpasswd",), r"[\w-]:([^\s\"']{1,200}+)[\"']? ?\| ?(?:sudo )?chpasswd"),
    (("securestring",), rf"ConvertTo-SecureString(?: -String)? {_ARGUMENT}"),
    ((" login ",), rf"(?:vault login|(?:wandb|cargo) login(?= \S*?\d)) {_ARGUMENT}"),
    (("openssl",), rf"openssl{_REST} (?:-k |-pass(?:in|out)? pass:){_ARGUMENT}"),
    (("api key",), r"(?i)api key(?: is| provided| was)?:? [\"']?((?=[^\s\d]{0,99}+\d)[^\s\"']{6,}+)"),
    (("?code=", "&code="), r"[?&]code=([\w%.~/-]{16,}+)"),
    (("8q~", "7q~"), r"([\w.~-]{3}[78]Q~[\w.~-]{31,34})"),
    (("django-insecure-",), r"django-insecure-([^\s\"']{20,}+)"),
    (("fm2_",), r"(fm2_[\w+/=]{40,}+)"),
    ((":aa",), r"\d{8}:(AA[\w-]{30,}+)"),
)
_PGPASS_LINE = (
    r"(?<![^\s\"'→>])[\w./*-]{1,200}+:(?:\d{4,5}|\*):(?:[A-Za-z_][\w.-]{0,99}+|\*):(?:[A-Za-z_][\w.@-]{0,99}+|\*):"
    r"([^\s\"']++)"
)
_PATTERNS_BY_CUE = [(cue, pattern) for cues, pattern in _CONTEXT_PATTERNS for cue in cues]


def _pgpass_passwords(text: str) -> Iterator[Span]:
    """Yield the span of the password in each `host:port:database:user:password`, as `.pgpass` has them."""
    for match in re.finditer(_PGPASS_LINE, text):
        # MAC and IPv6 addresses have this shape too.
        if match[0].strip("0123456789abcdefABCDEF:/") and not is_placeholder(match[1]):
            yield match.span(1)


def find_secrets(text: str, lowered: str) -> Iterator[Span]:
    """Yield the span of each secret that its context gives away. `lowered` is `text` in lower case."""
    if text.count(":") >= 4 and any(line.count(":") >= 4 for line in text.split("\n")):
        yield from _pgpass_passwords(text)
    for pattern in {pattern for cue, pattern in _PATTERNS_BY_CUE if cue in lowered}:
        for match in re.finditer(pattern, text):
            if not is_placeholder(match[1].strip("\"'")):
                yield match.span(1)
