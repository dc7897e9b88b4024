"""What kind of document something is, from its name, its declared type and its first bytes."""

import re
from pathlib import PurePosixPath

_SUFFIXES = {
    "html": "html htm xhtml shtml",
    "pdf": "pdf",
    "markdown": "md markdown mdx mdown mkd rmd qmd",
    "text": "txt text rst adoc asciidoc org tex log srt vtt eml",
    "code": (
        "py pyi js mjs cjs jsx ts tsx go rs java kt kts scala c h cc cpp cxx hpp hh cs swift m mm rb php "
        "pl pm lua r jl dart ex exs erl hs ml clj zig nim sh bash zsh fish ps1 bat sql proto graphql tf "
        "nix cmake mk gradle vue svelte css scss json jsonl ipynb yaml yml toml ini cfg conf xml csv tsv "
        "bib diff patch"
    ),
    "binary": (
        "png jpg jpeg gif webp ico bmp tif tiff svg mp3 mp4 mov avi wav ogg webm woff woff2 ttf otf eot "
        "zip tar tgz bz2 xz zst 7z jar whl epub doc docx xls xlsx ppt pptx odt hwp exe dll so dylib o a "
        "pyc class wasm db sqlite bin ps dvi"
    ),
}
_BY_SUFFIX = {f".{suffix}": kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_LOOKS_LIKE_HTML = re.compile(
    rb"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body)", re.I | re.S
)


def by_name(name: str) -> str | None:
    """One of the media, "binary", or None when the name doesn't tell."""
    return _BY_SUFFIX.get(PurePosixPath(name.lower().removesuffix(".gz")).suffix)


def media(name: str, content_type: str, start: bytes) -> str | None:
    """The medium to read a document as, or None for one that has no text to read."""
    declared = content_type.partition(";")[0].strip().lower()
    named = by_name(name)
    as_pdf = declared == "application/pdf" or (named == "pdf" and "html" not in declared)
    if start.lstrip().startswith(b"%PDF-"):
        return "pdf"
    looks_like_html = _LOOKS_LIKE_HTML.match(start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe"))
    # Servers answer a request for a PDF with a login page, and call any file text/plain.
    if "html" in declared or (looks_like_html and (as_pdf or named is None)):
        return "html"
    if as_pdf:
        return "pdf"
    if declared.startswith(("image/", "audio/", "video/", "font/")) and named != "code":
        return None
    if "markdown" in declared:
        return "markdown"
    if named is None:
        return "code" if start.startswith(b"#!") or re.search("json|xml|script", declared) else "text"
    return None if named == "binary" else named
