"""Secrets that are known by the name that they are given, such as `password=` or `--token`."""

from __future__ import annotations

import re

from pathfinder.core.redact.values import Span, is_placeholder, match_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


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
# What joins a name to its value in a list of pairs: `"name": "PASSWORD", "value": `.
_VALUE_FIELD = r"""\\*+["']?,?\s++\\*+["']?value\\*+["']?[:=] ?|","value":"""
_STRING_ON_NEXT_LINE = r"""\(?\n[ \t]++(?=["'][^\n"']*+["'],?\n|["'][^\n"']*+["']\)?$)"""
_UNQUOTED_VALUE = r"""(?:[^\s"'`&;,\\]|\\[^nrt"\s]|[&;,](?![\w.-]{1,40}=|[\s&"']|$))*+"""
# An indented line below a key is its value, unless it is a key, a list item or a comment.
_BEFORE_YAML_VALUE_BELOW = r"\r?\n[ \t]++(?![-#])(?=[^\s]++[ \t]*+(?:#.*|\r)?(?:\n|\Z))(?!\S*:\s|\S*:\Z)"
_YAML_BLOCK = r".*\n([ \t]+).*(?:\n\1.*)*+"
_YAML_PLAIN_VALUE = r"""(?:(?! #|\\n)[^\r\n"'])*+"""
# What joins a name to its value. `close` is the quote that ends a quoted name, and `sign` the operator.
_AFTER_NAME = (
    r"""(?P<close>\\*+["'])?\]?(?:: ?&?[A-Za-z][\w\[\]| ]{0,20}?(?= = ))?"""
    r"""(?P<sign>[ \t]{0,40}+(?:[:?]=|=>|%3[Dd]|={1,3}|:(?!:)|(?:\|\||\?\?)(?= ["']))[ \t]{0,40}+|>| is:? """
    r"""|[ \t]{1,9}(?:\\\n[ \t]*+)?|, ?(?=["'])|\((?=["']))"""
)


def names_a_secret(name: str) -> bool:
    """Return whether a field of this name holds a secret, whatever its value looks like."""
    return any(cue in name.lower() for cue in _CUES) and _secrecy(name) == "always"


def find_secrets(text: str, lowered: str) -> Iterator[Span]:
    """Yield the span of each value whose name marks it as a secret. `lowered` is `text` in lower case."""
    if not any(cue in lowered for cue in _CUES):
        return
    scanned_to = 0
    for match in re.finditer(r"[\w-]+", text):
        name = match[0].lower()
        if match.start() < scanned_to or len(name) > 100 or not any(cue in name for cue in _CUES):
            continue
        secrecy = _secrecy(match[0])
        if secrecy and (span := _value_after_name(text, match, secrecy)):
            scanned_to = span[1]
            yield span


def _secrecy(name: str) -> str | None:
    """Say which values of a field with this name are secrets, or return None if none are.

    "always" means every value, as for `password`. "literal" means all but paths and short numbers, as for
    `token`. "opaque" means only values that look generated, as for `signature`.
    """
    words = _words_of(name)
    if not words or words[-1] in _ABOUT_A_SECRET or words[0] in ("no", "has", "is", "use"):
        return None
    last = words[-1]
    qualified = len(words) > 1
    if last.endswith(_ALWAYS) or (qualified and last in ("pass", "pw", "pat", "token")):
        return "always"
    if qualified and last == "key":
        if words[-2] in _KEY_KINDS:
            return "always"
        if words[-2] in _PLAIN_KEYS:
            return None
    if " ".join(words).endswith(_SOMETIMES) or last in _WHOLE_WORDS:
        is_variable = qualified and name.isupper() and words[-2] not in _MOSTLY_PLAIN_KEYS
        if is_variable or words in (["token"], ["pass"]):
            return "literal"
        return "opaque"
    if _mentions_a_secret(words):
        return "opaque"
    return None


def _words_of(name: str) -> list[str]:
    """Split a name into lower-case words, without a closing number or stage such as `_2` or `_PROD`."""
    spaced = ""
    for character in name:
        if character.isupper() and spaced[-1:].islower():
            spaced += " "
        spaced += character
    words = spaced.lower().replace("-", " ").replace("_", " ").rstrip("0123456789 ").split()
    if len(words) > 1 and words[-1] in _STAGES and name.isupper():
        del words[-1]
    return words


def _mentions_a_secret(words: list[str]) -> bool:
    """Return whether a name has a secret's word anywhere in it, as `api_keys_by_user` has."""
    singular = [word.rstrip("s") for word in words]
    if "key" in singular[1:]:
        kind = singular[singular.index("key", 1) - 1]
        if kind in ("api", "secret", "private"):
            return True
    return any(word in (*_ALWAYS, "token") for word in singular)


def _value_after_name(text: str, name: re.Match[str], secrecy: str) -> Span | None:
    """Return the span of the secret that follows a name, in any syntax that joins the two, or None."""
    after = text[name.end() : name.end() + 200]
    if "value" in after and (pair := re.match(_VALUE_FIELD, after)):
        return _value_at(text, name.end() + pair.end(), secrecy, "=")
    separator = re.match(_AFTER_NAME, after)
    if not separator:
        return None
    at = name.end() + separator.end()
    sign = separator["sign"]
    before = text[max(0, name.start() - 60) : name.start()].rpartition("\n")[2]
    if sign == ">":
        return _element_text_at(text, at, before)
    if sign == "(":
        is_setter = secrecy == "always" and name[0].lower().startswith(("set", "with"))
        return _value_at(text, at, secrecy, sign) if is_setter else None
    if sign.startswith(","):
        is_call = separator["close"] and before[:-1].endswith("(") and name[0].isupper()
        return _value_at(text, at, secrecy, sign) if is_call else None
    if not sign.replace("\\", "").strip() or sign.startswith(" is"):
        return _value_after_space(text, at, name[0], before, secrecy)
    if name[0] in ("PWD", "OLDPWD", "PASS") and (":" in sign or text.startswith("/", at)):
        return None  # the working folder, or a test runner's verdict
    if "==" in sign or sign == "= ":
        secrecy = "opaque"  # a comparison, or prose about `name=`
    if ":" in sign and "=" not in sign and not separator["close"]:
        opens_line = not before.strip(" \t-+>#\"'0123456789→:") or before.endswith("\\")
        sign = "yaml" if opens_line else ":"
    if after[separator.end() :].startswith((f"{name[0]},", f"{name[0]})")):
        return None  # a keyword argument passed on under its own name
    return _value_at(text, at, secrecy, sign)


def _element_text_at(text: str, at: int, before: str) -> Span | None:
    """Return the span of the text of an XML element, as in `<password>...</password>`."""
    content, closing_tag, _ = text[at : at + 500].partition("</")
    if before.endswith("<") and content.strip() and closing_tag:
        return at, at + len(content)
    return None


def _value_after_space(text: str, at: int, name: str, before: str, secrecy: str) -> Span | None:
    """Return the span of a secret with no sign before it, as in `--token x` or "the password is x"."""
    if name.startswith("-") or before.endswith(("set ", "ENV ", "setenv ", "setx ")):
        if text.startswith("-", at):
            return None  # the next flag
        return _value_at(text, at, secrecy, " ")
    if secrecy == "always" or name.lower() == "token":
        return _value_at(text, at, "prose", " ")
    return None


def _value_at(text: str, at: int, secrecy: str, sign: str) -> Span | None:
    """Return the span of the value at offset `at`, if it is a secret.

    `sign` is what joined it to its name: "=", ":", " " and the like, or "yaml" for a key that opens a line.
    """
    if text.startswith(("\n", "(\n"), at) and secrecy == "always":  # a formatter moved it to the next line
        at += len(match_at(_STRING_ON_NEXT_LINE, text, at))
    if sign == "yaml" and secrecy in ("always", "literal") and text.startswith(("\n", "\r\n"), at):
        at += len(match_at(_BEFORE_YAML_VALUE_BELOW, text, at))
    is_raw_string = secrecy == "always" and text.startswith(('r"', "r'"), at)
    if is_raw_string or text.startswith(('["', "['", 'b"', "b'"), at):
        at += 1
    ahead = text[at : at + 300]
    quote = ahead.lstrip("\\")[:1]
    if quote and quote in "\"'`":
        return _quoted_value_at(text, at, quote, secrecy)
    if sign == "yaml" and secrecy == "always" and ahead.partition("\n")[0].strip() in ("|", "|-", ">", ">-"):
        return at, at + len(match_at(_YAML_BLOCK, text, at) or ahead[0])
    value = match_at(_UNQUOTED_VALUE, ahead, 0)
    rest = ahead[len(value) :].partition("\n")[0].strip()
    if secrecy == "literal" and sign not in ("=", " ", "yaml"):
        secrecy = "opaque"  # `token = next_token`, `unexpected token: else`
    if sign == ":" and rest[:1].isalpha():
        secrecy = "prose"
    if _is_code(value, rest, sign) or not _is_secret(value, secrecy):
        return None
    if sign == "yaml" and secrecy == "always":
        return at, at + len(match_at(_YAML_PLAIN_VALUE, text, at).rstrip())
    value = match_at(_UNQUOTED_VALUE, text, at)
    if "(" not in value and "{" not in value:
        value = value.rstrip(")}") or value  # the closing bracket belongs to the code around it
    return at, at + len(value)


def _quoted_value_at(text: str, at: int, quote: str, secrecy: str) -> Span | None:
    """Return the span inside the string that opens at `at`, if it is a secret. Its quotes may be escaped."""
    opening = text[at : text.index(quote, at) + 1]
    if text.startswith(quote * 3, at):
        opening = quote * 3
    start = at + len(opening)
    inside = rf"(?:(?!{re.escape(opening)})(?:\\.|.))*+"
    if not _is_secret(match_at(inside, text[start : start + 300], 0), secrecy):
        return None
    return start, start + len(match_at(inside, text, start))


def _is_code(value: str, rest: str, sign: str) -> bool:
    """Return whether an unquoted value is an expression or a type rather than a literal."""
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
    """Return whether a value is a secret, given its name's `_secrecy`, or "prose" in a sentence."""
    if is_placeholder(value):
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
