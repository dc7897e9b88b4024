"""Remove secrets from text.

A secret is known by its shape (a provider's prefix, a JWT, a long random run), by the name that it is given
(`password=`, `"api_key":`, `--token`), or by its place (a URL's user part, a header, a key block).

Hooks run this on every turn, and compiling a pattern costs more than running it. So each pattern is compiled
only when a literal cue for it is in the text. Repeats are bounded or possessive, which keeps the time linear.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Span = tuple[int, int]

MARK = "[REDACTED]"

# -- By place. Group 1 is the secret.
_ARGUMENT = r"""("[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"'-][^\s"']*+)"""
_REST = r"(?:\\\n|[^\n|;&]){0,200}?"
_KEY_END = r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
_PLACES = (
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
_CUED = [(cue, pattern) for cues, pattern in _PLACES for cue in cues]

# -- By shape.
_PREFIXES = tuple(
    """sk- sk_ rk_ pk_live_ whsec_ xox xapp- ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt-
    glsa_ glc_ npm_ pypi- hf_ gsk_ xai- pplx- r8_ dop_v1_ doo_v1_ dckr_pat_ shpat_ shpss_ shpca_ sq0atp-
    sq0csp- lin_api_ ntn_ sbp_ sb_secret_ pscale_ tskey- hvs. hvb. dp.pt. dp.st. PMAK- NRAK- ATATT sntrys_
    sntryu_ figd_ xkeysib- key- dapi lsv2_ pcsk_ tvly- nvapi- rubygems_ pul- AIza GOCSPX- ya29. SG.
    AGE-SECRET-KEY- HRKU- pat-na pat-eu csk- bkua_ CCIPAT_ sqp_ squ_ sqa_ shppa_ dor_v1_ npg_ napi_ nfp_ sgp_
    pnu_ e2b_ jina_ AVNS_ LTAI glcbt- gloas- glft- glagent- wandb_v1_""".split()  # noqa: SIM905
)
# These are known in the middle of a name too.
_UNMISTAKABLE = ("sk-ant-", "sk-proj-", "xoxb-", "xoxp-", "ghp_", "glpat-", "AIza", "sk_live_", "AVNS_")
# Keys that would otherwise pass for plain hashes: Twilio, Mailchimp, Airtable, Firecrawl.
_HASH_LIKE = r"SK[0-9a-f]{32}|[0-9a-f]{32}-us\d|pat\w{14}\.[0-9a-f]{64}|fc-[0-9a-f]{32}$"
# What is left, at the start of a run, of an escape in an address, a JSON string or a colour code.
_ESCAPES = {"%": r"[0-9A-Fa-f]{2}", "\\": r"[nrt]|u[0-9a-fA-F]{4}|x[0-9a-f]{2}", "[": r"\d\d?m"}
_DIGESTS = ("sha1-", "sha256-", "sha384-", "sha512-", "h1:", "sha256:", "base64,")
_PUBLIC_IDS = ("toolu_", "srvtoolu_", "msg_", "req_", "call_", "AAAAB3Nza", "AAAAC3Nza")

# -- By name.
_KOREAN = ("비밀번호", "암호")
_CUES = (
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "auth",
    "cred",
    "sig",
    "sess",
    "salt",
    "_pat",
    "psk",
    *_KOREAN,
)
_ALWAYS = (
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "secret",
    "apikey",
    "pwd",
    "storepass",
    "sshpass",
    *_KOREAN,
)
_SOMETIMES = ("token", "key", "key data", "credential", "credentials", "signature", "sessionid", "sessid")
_WHOLE_WORDS = ("pass", "pw", "pat", "auth", "creds", "sig", "salt", "psk")
_KEY_KINDS = ("api", "secret", "private", "access", "signing", "encryption", "master", "license", "account")
_PLAIN_KEYS = ("foreign", "sort", "partition", "cache", "idempotency")
_MOSTLY_PLAIN_KEYS = ("primary", "public", "storage", "config")
_ABOUT_A_SECRET = """file path dir url uri name id ids type count length len size stdin env field prompt
    policy header limit usage expiry expires at ttl ref arn error required enabled label""".split()  # noqa: SIM905
_STAGES = ("prod", "production", "staging", "dev", "test", "live", "local", "old", "new", "ro", "rw")
_NOT_VALUES = """true false null nil none undefined yes no str string int bool bytes any optional secretstr
    required await new not lambda function""".split()  # noqa: SIM905
_AFTER_NAME = (
    r"""(?P<close>\\*+["'])?\]?(?:: ?&?[A-Za-z][\w\[\]| ]{0,20}?(?= = ))?"""
    r"""(?P<sign>[ \t]{0,40}+(?:[:?]=|=>|%3[Dd]|={1,3}|:(?!:)|(?:\|\||\?\?)(?= ["']))[ \t]{0,40}+|>| is:? """
    r"""|[ \t]{1,9}(?:\\\n[ \t]*+)?|, ?(?=["'])|\((?=["']))"""
)


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `[REDACTED]`. Every other line keeps its number."""
    lowered = text.lower()
    parts: list[str] = []
    done = 0
    for start, end in sorted([*_by_place(text, lowered), *_by_shape(text), *_by_name(text, lowered)]):
        if end <= done:
            continue
        if start > done or not parts:
            parts += [text[done:start], MARK]
        parts.append("\n" * text.count("\n", max(start, done), end))
        done = end
    return "".join([*parts, text[done:]])


def names_a_secret(name: str) -> bool:
    """Whether a field of this name holds a secret, whatever its value looks like."""
    return any(cue in name.lower() for cue in _CUES) and _secrecy(name) == "always"


def _by_place(text: str, lowered: str) -> Iterator[Span]:
    for pattern in {pattern for cue, pattern in _CUED if cue in lowered}:
        for found in re.finditer(pattern, text):
            if not _is_placeholder(found[1].strip("\"'")):
                yield found.span(1)


def _by_shape(text: str) -> Iterator[Span]:
    for run in re.finditer(r"[A-Za-z0-9_+/.-]{15,}", text):
        word, at = run[0], run.start()
        before = text[max(0, at - 7) : at].lower()
        if word.startswith(_DIGESTS) or before.endswith(_DIGESTS):
            continue
        if before[-1:] in _ESCAPES:
            escape = len(_match(_ESCAPES[before[-1]], word, 0))
            word, at = word[escape:], at + escape
        if len(word) >= 32 and not any(mark in word for mark in "_.-") and _is_random(word):
            if not word.startswith(_PUBLIC_IDS):
                yield at, run.end()
            continue
        for piece in word.replace("+", "/").split("/"):
            if len(piece) >= 15 and (start := _token_start(piece)) is not None:
                yield at + start, at + len(piece.rstrip("."))
            at += len(piece) + 1


def _token_start(word: str) -> int | None:
    """Where a token begins in a run of letters, digits, dots, dashes and underscores."""
    if (at := word.find("eyJ")) >= 0 and "." in word[at + 10 : -8]:
        return at
    if ("AKIA" in word or "ASIA" in word) and (aws := re.search(r"A[KS]IA[A-Z0-9]{12}", word)):
        return aws.start()
    if (
        len(word) > 33
        and (word.startswith(("SK", "pat", "fc-")) or "-us" in word[-5:])
        and re.match(_HASH_LIKE, word)
    ):
        return 0
    at = len(word) - len(word.lstrip("._-"))
    chunks = word.replace("-", "_").replace(".", "_").split("_")
    longest = max(chunks, key=len)
    if word.startswith(_PREFIXES, at):
        unmistakable = word.startswith((*_UNMISTAKABLE, "xox"), at)
        if unmistakable or (len(longest) >= 10 and not longest.isalpha()) or len(longest) >= 20:
            return at
        if _is_random(word) and not word.islower():
            return at
    if word.startswith(_PUBLIC_IDS):
        return None
    if len(longest) >= 20:
        for start in (end + 1 for end, mark in enumerate(word[:-20]) if mark in "._-"):
            if word.startswith((*_UNMISTAKABLE, "sk-"), start):
                return start
    if (len(longest) >= 24 and _is_random(longest)) or (len(word) >= 32 and _is_random("".join(chunks))):
        return at
    return None


def _is_random(word: str) -> bool:
    """Random text keeps changing between cases and digits, while a name is mostly runs of small letters."""
    kinds = "".join("a" if one.islower() else "A" if one.isupper() else "0" for one in word[:200])
    if min(kinds.count("a"), kinds.count("A")) * 7 < len(kinds):
        return False
    changes = sum(kinds.count(pair) for pair in ("aA", "a0", "A0", "0a", "0A"))
    in_words = sum(len(run) for run in kinds.replace("0", "A").split("A") if len(run) > 2)
    return changes * 4 > len(kinds) and in_words < len(kinds) * (0.45 if "0" in kinds else 0.25)


def _by_name(text: str, lowered: str) -> Iterator[Span]:
    if not any(map(lowered.__contains__, _CUES)):
        return
    done = 0
    for found in re.finditer(r"[\w-]+", text):
        name = found[0].lower()
        if found.start() < done or len(name) > 100 or not any(cue in name for cue in _CUES):
            continue
        secrecy = _secrecy(found[0])
        span = _value_of(text, found, secrecy) if secrecy else None
        if span:
            done = span[1]
            yield span


def _secrecy(name: str) -> str | None:
    """Which values of this name are secrets: `always` all, `literal` all but paths, `opaque` no words."""
    spaced = "".join(
        f" {now}" if now.isupper() and last.islower() else now
        for last, now in zip(f" {name}", name, strict=False)
    )
    words = spaced.lower().replace("-", " ").replace("_", " ").rstrip("0123456789 ").split()
    if words[1:] and words[-1] in _STAGES and name.isupper():
        del words[-1]
    if not words or words[-1] in _ABOUT_A_SECRET or words[0] in ("no", "has", "is", "use"):
        return None
    last, qualified = words[-1], len(words) > 1
    if last.endswith(_ALWAYS) or (qualified and last in ("pass", "pw", "pat", "token")):
        return "always"
    if qualified and last == "key" and words[-2] in (*_KEY_KINDS, *_PLAIN_KEYS):
        return "always" if words[-2] in _KEY_KINDS else None
    if " ".join(words).endswith(_SOMETIMES) or last in _WHOLE_WORDS:
        is_variable = qualified and name.isupper() and words[-2] not in _MOSTLY_PLAIN_KEYS
        return "literal" if is_variable or words in (["token"], ["pass"]) else "opaque"
    singular = [word.rstrip("s") for word in words]
    is_key = "key" in singular[1:] and singular[singular.index("key", 1) - 1] in ("api", "secret", "private")
    return "opaque" if is_key or any(word in (*_ALWAYS, "token") for word in singular) else None


def _value_of(text: str, name: re.Match[str], secrecy: str) -> Span | None:
    """The span of the secret that follows a name, if one does."""
    after = text[name.end() : name.end() + 200]
    if "value" in after and (
        pair := re.match(r"""\\*+["']?,?\s++\\*+["']?value\\*+["']?[:=] ?|","value":""", after)
    ):
        return _value_at(text, name.end() + pair.end(), secrecy, "=")
    link = re.match(_AFTER_NAME, after)
    if not link:
        return None
    at, sign = name.end() + link.end(), link["sign"]
    before = text[max(0, name.start() - 60) : name.start()].rpartition("\n")[2]
    if sign == ">":
        value = text[at : at + 500].partition("</")
        return (at, at + len(value[0])) if before.endswith("<") and value[0].strip() and value[1] else None
    if sign == "(":
        is_setter = secrecy == "always" and name[0].lower().startswith(("set", "with"))
        return _value_at(text, at, secrecy, sign) if is_setter else None
    if sign.startswith(","):
        is_call = link["close"] and before[:-1].endswith("(") and name[0].isupper()
        return _value_at(text, at, secrecy, sign) if is_call else None
    if not sign.replace("\\", "").strip() or sign.startswith(" is"):
        if name[0].startswith("-") or before.endswith(("set ", "ENV ", "setenv ", "setx ")):
            return None if text.startswith("-", at) else _value_at(text, at, secrecy, " ")
        return (
            _value_at(text, at, "prose", " ") if secrecy == "always" or name[0].lower() == "token" else None
        )
    if name[0] in ("PWD", "OLDPWD", "PASS") and (":" in sign or text.startswith("/", at)):
        return None  # the working folder, or a test runner's verdict
    if "==" in sign or sign == "= ":
        secrecy = "opaque"  # a comparison, or prose about `name=`
    if ":" in sign and "=" not in sign and not link["close"]:
        opens_line = not before.strip(" \t-+>#\"'0123456789→:") or before.endswith("\\")
        sign = "yaml" if opens_line else ":"
    if after[link.end() :].startswith((f"{name[0]},", f"{name[0]})")):
        return None  # a keyword argument passed on under its own name
    return _value_at(text, at, secrecy, sign)


def _value_at(text: str, at: int, secrecy: str, sign: str) -> Span | None:
    if text.startswith(("\n", "(\n"), at) and secrecy == "always":  # a formatter moved it to the next line
        at += len(_match(r"""\(?\n[ \t]++(?=["'][^\n"']*+["'],?\n|["'][^\n"']*+["']\)?$)""", text, at))
    at += text.startswith(('["', "['", 'b"', "b'", *(('r"', "r'") if secrecy == "always" else ())), at)
    ahead = text[at : at + 300]
    quote = ahead.lstrip("\\")[:1]
    if quote and quote in "\"'`":
        opening = ahead[:3] if ahead[:3] == quote * 3 else ahead[: ahead.index(quote) + 1]
        start = at + len(opening)
        inside = rf"(?:(?!{re.escape(opening)})(?:\\.|.))*+"
        if not _is_secret(_match(inside, text[start : start + 300], 0), secrecy):
            return None
        return start, start + len(_match(inside, text, start))
    if sign == "yaml" and secrecy == "always" and ahead.partition("\n")[0].strip() in ("|", "|-", ">", ">-"):
        return at, at + len(_match(r".*\n([ \t]+).*(?:\n\1.*)*+", text, at) or ahead[0])
    bare = r"""(?:[^\s"'`&;,\\]|\\[^nrt"\s]|[&;,](?![\w.-]{1,40}=|[\s&"']|$))*+"""
    value = _match(bare, ahead, 0)
    rest = ahead[len(value) :].partition("\n")[0].strip()
    if secrecy == "literal" and sign not in ("=", " ", "yaml"):
        secrecy = "opaque"  # `token = next_token`, `unexpected token: else`
    if sign == ":" and rest[:1].isalpha():
        secrecy = "prose"
    if _is_code(value, rest, sign) or not _is_secret(value, secrecy):
        return None
    if sign == "yaml" and secrecy == "always":
        return at, at + len(_match(r"""(?:(?! #|\\n)[^\r\n"'])*+""", text, at).rstrip())
    value = _match(bare, text, at)
    return at, at + len(value if "(" in value or "{" in value else value.rstrip(")}") or value)


def _match(pattern: str, text: str, at: int) -> str:
    found = re.compile(pattern).match(text, at)
    return found[0] if found else ""


def _is_code(value: str, rest: str, sign: str) -> bool:
    """Whether an unquoted value is an expression or a type rather than a literal."""
    if value.lower().rstrip(")}?") in _NOT_VALUES or value[:1] in "{[(=|":
        return True
    if value.startswith(("self.", "this.", "os.", "process.env", "settings.", "config.", "args.", "req.")):
        return True
    callee = value.replace("[", "(").partition("(")[0]
    is_plain = callee.rstrip(")}]").replace(".", "").replace("_", "").isalpha()
    if callee != value and (is_plain or ("." in value and callee.replace(".", "").isidentifier())):
        return value.endswith(("(", "[")) or ")" in value + rest or "]" in value + rest
    # An attribute, or a type that a comma, a default or another type follows.
    return is_plain and sign != "=" and ("." in value.rstrip(".") or rest.startswith((",", "= ", "| ")))


def _is_secret(value: str, secrecy: str) -> bool:
    if _is_placeholder(value):
        return False
    if secrecy == "always":
        return True
    if " " in value or value.startswith(("/", "./", "~/", "http")):
        return False
    if secrecy == "prose" and "." in value[-5:-1] and value.rpartition(".")[2].isalpha():
        return False  # a file, as in `grep token lexer2.py`
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    if secrecy == "literal":
        return len(value) >= 3 and not (value.isdigit() and len(value) < 6)
    return (mixed and len(value) >= 6) or (secrecy == "opaque" and len(value) >= 20 and value.isalnum())


def _is_placeholder(value: str) -> bool:
    """Whether a value only stands for a secret: a variable, a template, a mask."""
    if not value.strip("*.… ") or value.startswith((MARK, "${", "$(", "{{", "%s", "%v", "%w", "%q", "%#v")):
        return True
    if value[0] + value[-1] in ("<>", "{}") and len(value) < 40:
        return True
    return value[0] == "$" and value[1:].isidentifier() and (value.isupper() or value.islower())
