"""Bytes to text, for files and pages that other people wrote. Our own files use `core.files.read_text`."""

import re

# Encodings that are passed over, spelled as chardet and pages spell them. Nearly every guess of a DOS, Mac or
# rare ISO code page is Windows-1252 or damaged UTF-8, and a page that says Latin-1 means Windows-1252.
_EXCLUDED = """
    cp273 cp424 cp437 cp500 cp720 cp737 cp775 cp850 cp852 cp856 cp857 cp858 cp860 cp861 cp862 cp863 cp864
    cp865 cp869 cp875 cp1006 cp1026 cp1125 cp1140 ibm855 hp-roman8 koi8-t kz1048 ptcp154
    macroman maclatin2 macgreek maciceland macturkish maccyrillic
    iso8859-3 iso8859-4 iso8859-10 iso8859-14 iso8859-15 iso8859-16 iso-8859-1 latin1 latin-1
"""
_NOT_CHARACTERS = re.compile("[\0\ud800-\udfff]")
_CONTROL_CHARACTERS = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f]")


def decode(data: bytes, charset: str = "", *, is_html: bool = False) -> str | None:
    """Return the text that `data` holds, with LF line ends and no NULs, or None for binary data.

    `charset` is the encoding that a server declared. With `is_html`, a `<meta charset>` tag counts too.
    """
    # These are slow to import, and many commands read no file.
    import logging

    from bs4 import UnicodeDammit

    logging.getLogger("bs4.dammit").disabled = True  # it warns of every empty file
    decoded = UnicodeDammit(
        data, user_encodings=["utf-8", charset], exclude_encodings=_EXCLUDED.split(), is_html=is_html
    )
    text = _NOT_CHARACTERS.sub("", decoded.unicode_markup or "")
    start = text[:4096]
    if len(_CONTROL_CHARACTERS.findall(start)) > 1 + len(start) // 100:
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n")
