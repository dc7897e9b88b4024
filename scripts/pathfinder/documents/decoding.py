"""Bytes to text: compression, and charsets that are declared, misdeclared or not declared."""

import codecs
import re
import zlib

LARGEST = 30_000_000

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LABEL = re.compile(r"charset\s*=\s*[\"']?([\w:.-]+)", re.I)
_DECLARATION = re.compile(rb"<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*[\"']?([\w:.-]+)", re.I)
# Browsers read these labels as the wider sets that authors really used.
_WIDER = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "tis-620": "cp874",
}
_ALIASES = {"x-sjis": "cp932", "windows-31j": "cp932", "windows-949": "cp949", "windows-874": "cp874"}
_CHARSET = re.compile(r"utf-(?:8|16.*)|cp\d+|iso.*|euc.*|gb.*|big5.*|koi8.*|mac-.*|shift_jis.*")
_COMMON = ["cp1252", "cp949", "cp932", "euc_jp", "gb18030", "big5", "cp1251", "koi8_r", "cp1250"]
_RARER = ["cp1253", "cp1254", "cp1255", "cp1256", "cp874"]
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")


def inflate(data: bytes, size: int) -> bytes | None:
    """Gzip, zlib or bare deflate data, cut one byte past `size`; None if it is damaged."""
    for window in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS):
        inflater = zlib.decompressobj(window)
        try:
            inflated = inflater.decompress(data, size + 1)
        except zlib.error:
            continue
        if inflater.eof or len(inflated) > size:
            return inflated
    return None


def decode(data: bytes, content_type: str = "", markup: bool = False) -> str | None:
    """The text with plain line ends, or None for binary data. `markup` looks for a declaration inside."""
    if is_binary(data[:4096]):
        return None
    text = data.decode(_encoding(data, content_type, markup), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_binary(start: bytes) -> bool:
    """Whether a file's first bytes hold more control characters than text in any charset does."""
    text = start.decode(_evident(start) or "latin-1", "replace")
    return len(_CONTROLS.findall(text)) > 1 + len(text) // 100


def _evident(data: bytes) -> str | None:
    return next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(
        data[:2000]
    )


def _encoding(data: bytes, content_type: str, markup: bool) -> str:
    if evident := _evident(data):
        return evident
    labels = _LABEL.findall(content_type)
    if markup:
        labels += [label.decode() for label in _DECLARATION.findall(data[:16384])]
    declared = [name for name in map(_codec, labels) if name]
    # Other charsets almost never make valid UTF-8 by chance, and wrong labels are common.
    if not data.isascii() and _mostly("utf-8", data):
        return "utf-8"
    # A declaration that could be read as ASCII is not itself in UTF-16.
    fitting = [name for name in declared if _mostly(name, data) and (b"\0" in data or "16" not in name)]
    # Latin-1 is what servers say when nobody told them, so a page's own word counts for more.
    fitting.sort(key=lambda name: name == "cp1252")
    return fitting[0] if fitting else "utf-8" if data.isascii() else _guess(data)


def _unmarked_utf16(sample: bytes) -> str | None:
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) // 12 and min(even, odd) * 8 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _codec(label: str) -> str | None:
    try:
        name = codecs.lookup(_ALIASES.get(label.lower(), label)).name
    except LookupError:
        return None
    name = _WIDER.get(name, name)
    return name if _CHARSET.fullmatch(name) else None


def _mostly(encoding: str, data: bytes) -> bool:
    """Whether the data is in this encoding, but for a stray byte here and there."""
    text = data.decode(encoding, "replace")
    return text.count("\ufffd") * 10 <= len(text) - len(text.encode("ascii", "ignore"))


def _guess(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Markup and scripts would drown the few lines that tell one charset from another.
    sample = b"\n".join(piece for piece in re.split(rb"[<>\n]", data[:500_000]) if not piece.isascii())
    runs = _HIGH_RUN.findall(sample)
    high = sum(map(len, runs))
    if high < 1.3 * len(runs) and high * 12 < len(sample) and _mostly("cp1252", sample):
        return "cp1252"  # scattered accents and curly quotes give a detector too little to go on
    best = from_bytes(sample, cp_isolation=_COMMON + _RARER).best()
    return best.encoding if best else "cp1252"
