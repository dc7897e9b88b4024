"""Read an e-mail, or a page that a browser saved as MHTML. Attachments are named, and not opened."""

import codecs
import email
import email.policy
import html
import re
from dataclasses import replace
from email.message import EmailMessage, MIMEPart

from pathfinder.documents.blocks import ExtractedBlock, strip_invisible
from pathfinder.documents.errors import Damaged, Encrypted
from pathfinder.documents.formats import metadata
from pathfinder.documents.formats.extraction import Extract, RawDocument, name_parts
from pathfinder.documents.formats.html import page
from pathfinder.documents.formats.html.fragments import read_fragment
from pathfinder.documents.formats.text import links_in, paragraphs

_SHOWN_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_LINK = re.compile(r'<link\b[^<>]{0,500}?\bhref="(?P<target>[^"<>]+)"[^<>]*>')


def extract(document: RawDocument) -> Extract:
    """Read the decoded body, in the form that a mail program would show."""
    data = document.data.removeprefix(codecs.BOM_UTF8)
    if b"\0" in data[:8]:  # UTF-16, in which the names of the headers would not be found
        data = document.text().encode()
    message = email.message_from_bytes(data, policy=email.policy.default)
    if message.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime"):
        raise Encrypted
    if not message.keys():
        raise Damaged("it is not a message, since it has no headers")
    body = message.get_body(("html", "plain"))
    if body is not None and _is_saved_page(message):
        # A saved page's own date is when it was saved.
        saved = page.extract(_with_style_sheets(_content(body, document.address), message))
        return replace(saved, forwards_to="")
    blocks = list(_message_blocks(message, document.address))
    senders = getattr(message["From"], "addresses", ())
    sent = getattr(message["Date"], "datetime", None)
    attachments = [part.get_filename() or "" for part in message.walk() if part.get_filename()]
    return Extract(
        blocks=blocks,
        title=metadata.clean_label(message["Subject"] or ""),
        authors=metadata.clean_authors(sender.display_name or sender.addr_spec for sender in senders),
        published=sent.date().isoformat() if sent else "",
        links=links_in("\n".join(block.text for block in blocks)),
        unread=name_parts("Attachments are read only when saved as files of their own", attachments),
    )


def _is_saved_page(message: EmailMessage) -> bool:
    is_related = message.get_content_type() == "multipart/related"
    return is_related and "To" not in message and message.get_body(("html",)) is not None


def _with_style_sheets(saved: RawDocument, message: EmailMessage) -> RawDocument:
    """Put a saved page's style sheets in the place of their links, so that what they hide is not read."""
    sheets = {
        str(part["Content-Location"]): part
        for part in message.walk()
        if part.get_content_type() == "text/css"
    }

    def inline(link: re.Match[str]) -> str:
        sheet = sheets.pop(html.unescape(link["target"]), None)
        if sheet is None or re.search(r'rel="alternate|media="(?!all"|screen")', link[0]):
            return link[0]
        rules = _content(sheet, saved.address).text().replace("</", "<\\/")
        return f"{link[0]}<style>{rules}</style>"

    return RawDocument(_LINK.sub(inline, saved.text(is_html=True)).encode(), saved.address, "utf-8")


def _message_blocks(message: MIMEPart, address: str) -> list[ExtractedBlock]:
    headers = [f"{name}: {message[name]}" for name in _SHOWN_HEADERS if name in message]
    return [ExtractedBlock(strip_invisible("\n".join(headers)), region=1), *_body_blocks(message, address)]


def _body_blocks(part: MIMEPart, address: str) -> list[ExtractedBlock]:
    """Read every text that is shown inline, with any forwarded message."""
    kind = part.get_content_type()
    if kind == "multipart/alternative" and (richest := part.get_body(("html", "plain"))):
        return _body_blocks(richest, address)
    if kind == "message/rfc822":
        return _message_blocks(part.get_content(), address)
    if part.is_multipart():
        return [block for child in part.iter_parts() for block in _body_blocks(child, address)]
    if part.get_filename() or kind not in ("text/html", "text/plain"):
        return []
    text = _content(part, address).text(is_html=kind == "text/html")
    if kind == "text/html":
        return read_fragment(text)
    return [ExtractedBlock(paragraph) for _, paragraph in paragraphs(strip_invisible(text))]


def _content(part: MIMEPart, address: str) -> RawDocument:
    data = part.get_payload(decode=True)
    return RawDocument(data if isinstance(data, bytes) else b"", address, part.get_content_charset() or "")
