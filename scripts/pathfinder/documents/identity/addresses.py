"""Reducing the many addresses of a work to one key, and naming its publisher."""

import hashlib
import ipaddress
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

from pathfinder.core.addresses import is_web

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

LOCAL = "local"
_LONGEST_KEY = 160

# The addresses of archives and caches, which hold the original address.
_WRAPPERS = [
    re.compile(pattern + r"(?P<inner>.+)", re.I)
    for pattern in (
        r"https?://(?:web\.|www\.|wayback\.)?archive\.org(?::\d+)?/web/(?:[\d*]+(?:[a-z]{2}_)?/)?",
        r"https?://archive\.(?:today|is|ph|li|vn|md|fo)/(?:[\d.-]+|newest|oldest|o/\w+)/",
        r"https?://[\w-]+\.(?:cdn\.ampproject\.org|bing-amp\.com)/[a-z]+/(?:s/)?",
        r"https?://(?:www\.)?google\.[a-z.]{2,6}/amp/(?:s/)?",
        r"https?://webcache\.googleusercontent\.com/search\?q=cache:(?:[\w-]{12}:)?",
    )
]
# Query parameters that record where a visitor came from, and choose no page.
_TRACKING = re.compile(
    r"utm_.*|mc_[ce]id|_hs.*|hsa_.*|pk_.*|mtm_.*|at_(?:medium|campaign|custom\d)|ns_.*|__twitter_impression|"
    r"[a-z]{1,3}clid|[gw]braid|gclsrc|gad_source|_ga|_gl|igshid|mkt_tok|ref_src|ref_url|srcref|referr?er|"
    r"cmpid|ocid|ncid|smid|smtyp|ito|xtor|wt\.mc_id|srsltid|guccounter|guce_.*|spm|"
    r"phpsessid|jsessionid|_?amp|amp[-_].*|is_?amp|usqp"
)
_VIEW_PARAMETERS = ("outputtype", "output", "format", "view", "mode", "type")
# Host labels that serve the same pages as the bare host: www.example.org, en.m.wikipedia.org.
_MIRROR_LABEL = re.compile(r"\A(?:(?:www\d?|m|mobile|amp)\.)+(?=.*\.)|(?<=\.)m\.(?=wik\w+\.org)")
# The marks of a page's AMP copy: /story/amp, /story.amp.html, /amp_articleshow.
_AMP_PATH = re.compile(
    r"/(?:(?:platform/)?\.?amp(?:html)?|[a-z]{2}-amp)(?=/|\Z)|[._]amp(?=(?:\.html?)?/?\Z)|(?<=/)amp_(?=article)|"
    r"/article(?=/[^/-]+(?:-[^/-]+){3,}\Z)"  # some sites put "amp" in this word's place, before the headline
)
_PAGE_SUFFIX = re.compile(r"(?:/index\.(?:html?|php)|\.html?|/+|;jsessionid=.*)\Z", re.I)
_ARXIV_ID = r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})"
_ARXIV = re.compile(
    rf"(?:(?:[\w.]+\.)?(?:arxiv|alphaxiv|ar5iv)\.org/(?:abs|pdf|html|format|ps)/|10\.48550/arxiv\.){_ARXIV_ID}",
    re.I,
)
_DOI = re.compile(r"(?<![\w.])10\.\d{4,9}/[^\s\"?#]+")
# What publishers append to a DOI for one view of the work, and the punctuation of a sentence around it.
_DOI_VIEW = re.compile(r"(?:[/.](?:full|abstract|e?pdf|meta|html|fulltext|short|long|full-text)|[/.,;])+\Z")
_PREPRINT_VERSION = re.compile(r"(?<=\d)v\d+\Z")


@lru_cache(maxsize=65536)
def address_key(url: str) -> str:
    """Reduce an address to a key that the usual variants of it share, such as AMP and Wayback forms."""
    parts = _split(url)
    if parts is None:
        return _shorten(f"file:{url}")
    host = _MIRROR_LABEL.sub("", _host(parts))
    path = unquote(parts.path)
    query = _significant_parameters(host, parts.query)
    if scholarly := _scholarly_key(host, path, query):
        return _shorten(scholarly)
    if host == "youtu.be":
        query = [("v", path.strip("/"))]
        host, path = "youtube.com", "/watch"
    elif host == "youtube.com" and path == "/watch":
        query = [pair for pair in query if pair[0] == "v"]
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    # Single-page applications keep the name of the page in the fragment.
    route = f"#{parts.fragment}" if re.match(r"!?/.|!.", parts.fragment) else ""
    search = f"?{urlencode(query)}" if query else ""
    return _shorten(f"{host}{port}{_without_amp(path)}{search}{route}")


def doi_key(text: str) -> str | None:
    """Return the identity key of the arXiv id or the DOI in a text, or None if it has neither."""
    if arxiv := _ARXIV.search(text):
        return f"arxiv:{arxiv[1].lower()}"
    match = _DOI.search(text)
    if not match:
        return None
    doi = _DOI_VIEW.sub("", match[0].lower())
    if doi.startswith("10.1101/"):  # bioRxiv and medRxiv number their versions
        doi = _PREPRINT_VERSION.sub("", doi)
    return f"doi:{doi}"


@lru_cache(maxsize=65536)
def publisher(address: str) -> str:
    """Return the registrable domain of an address, or "local" for a file."""
    parts = _split(address)
    if parts is None:
        return LOCAL
    host = _host(parts)
    try:
        return str(ipaddress.ip_address(host))
    except ValueError:
        return str(_suffixes().privatesuffix(host) or host)


def has_public_suffix(host: str) -> bool:
    """Tell whether a host name ends in a top-level domain of the public internet."""
    return _suffixes().publicsuffix(host, accept_unknown=False) is not None


def original(url: str) -> str:
    """Return the address inside an archive's or a cache's address. Any other is returned unchanged."""
    for wrapper in _WRAPPERS:
        if match := wrapper.fullmatch(url):
            inner = match["inner"]
            if re.match(r"https?%3a", inner, re.I):
                inner = unquote(inner)
            # Unwrapping shortens the address, so this ends; the cap keeps the stack shallow.
            return original(_with_scheme(inner[:4000]))
    return url


def _with_scheme(address: str) -> str:
    """Restore the start of an address, where an archive dropped its scheme or one of its slashes."""
    if scheme := re.match(r"(https?):/+", address):
        return f"{scheme[1]}://{address[scheme.end() :]}"
    return f"http://{address}"


def _split(url: str) -> SplitResult | None:
    """Parse the original of a web address, or return None for a file or a malformed address."""
    if not is_web(url.strip()):
        return None
    try:
        parts = urlsplit(original(url.strip().replace("&amp;", "&")))
        if not parts.hostname or parts.port == 0:
            return None
    except ValueError:
        return None
    return parts


def _host(parts: SplitResult) -> str:
    """Return the host name in its ASCII form, without a closing dot."""
    host = (parts.hostname or "").rstrip(".")
    try:
        return host.encode("idna").decode()
    except UnicodeError:
        return host


def _significant_parameters(host: str, query: str) -> list[tuple[str, str]]:
    """List the parameters that may choose a page. Unknown ones stay, as a false merge hides a source."""
    pairs = parse_qsl(query, keep_blank_values=True, errors="backslashreplace")
    if host in ("twitter.com", "x.com"):
        pairs = [pair for pair in pairs if pair[0] not in ("s", "t")]
    significant = []
    for name, value in pairs:
        asks_for_amp = value == "amp" and name.lower() in _VIEW_PARAMETERS
        if not asks_for_amp and not _TRACKING.fullmatch(name.lower()):
            significant.append((name, value))
    return sorted(significant)


def _without_amp(path: str) -> str:
    """Reduce `/story/amp` to `/story`, but keep `/amp` and `/wiki/amp`, which are pages about amps."""
    bare = _AMP_PATH.sub("", path)
    about_amps = re.fullmatch(r"(?:/(?:wiki|tags?|topics?|category|products?|docs|package|project))?/?", bare)
    if not about_amps:
        path = bare
    return _PAGE_SUFFIX.sub("", re.sub("/{2,}", "/", path))


def _scholarly_key(host: str, path: str, query: list[tuple[str, str]]) -> str | None:
    """Return the key of the DOI or arXiv id that an address holds, or None."""
    if host == "nature.com" and (article := re.fullmatch(r"/articles/([\w.-]+?)(?:\.pdf)?/?", path)):
        return f"doi:10.1038/{article[1].lower()}"
    named = [value for name, value in query if name.lower() in ("doi", "id")]
    for text in [host + path, *named]:
        if key := doi_key(text):
            return key
    return None


def _shorten(key: str) -> str:
    """Replace the end of an overlong key with a hash of the whole."""
    if len(key) <= _LONGEST_KEY:
        return key
    digest = hashlib.sha256(key.encode("utf-8", "surrogatepass")).hexdigest()
    return f"{key[: _LONGEST_KEY - 17]}~{digest[:16]}"


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
