"""Secrets that are known by their own shape: a provider's prefix, a JWT, a long random run."""

from __future__ import annotations

import re

from pathfinder.core.redact.values import Span, match_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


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


def find_secrets(text: str) -> Iterator[Span]:
    """Yield the span of each run of characters that looks like a key or a token."""
    for run in re.finditer(r"[A-Za-z0-9_+/.-]{15,}", text):
        word, at = run[0], run.start()
        before = text[max(0, at - 7) : at].lower()
        if word.startswith(_DIGESTS) or before.endswith(_DIGESTS):
            continue
        if before[-1:] in _ESCAPES:
            escape = len(match_at(_ESCAPES[before[-1]], word, 0))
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
    """Return where a token begins in a run of letters, digits, dots, dashes and underscores, or None."""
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
    """Return whether a word looks random.

    Random text keeps changing between cases and digits, while a name is mostly runs of small letters.
    """
    kinds = "".join(map(_character_kind, word[:200]))
    if min(kinds.count("a"), kinds.count("A")) * 7 < len(kinds):
        return False
    changes = sum(kinds.count(pair) for pair in ("aA", "a0", "A0", "0a", "0A"))
    in_words = sum(len(run) for run in kinds.replace("0", "A").split("A") if len(run) > 2)
    max_share_in_words = 0.45 if "0" in kinds else 0.25
    return changes * 4 > len(kinds) and in_words < len(kinds) * max_share_in_words


def _character_kind(character: str) -> str:
    """Return "a" for a small letter, "A" for a capital, and "0" for anything else."""
    if character.islower():
        return "a"
    if character.isupper():
        return "A"
    return "0"
