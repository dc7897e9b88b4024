"""Pages that show only a part of their article."""

import re
from html import unescape

from selectolax.lexbor import LexborHTMLParser

from pathfinder.documents.formats.html.meta_tags import MetaTags

_TEASER_LENGTH = 2500
_HIDDEN_LENGTH = 500
_TAG = re.compile(r"</?[a-z][^<>]*>", re.I)
_PARAGRAPH_END = re.compile(r"\n|</(?:p|div|li|h\d|tr)>|<br\s*/?>", re.I)
_PAYWALL = re.compile(
    r"(?:subscribe|(?:log|sign) ?(?:in|up)|register|become a (?:paid )?(?:member|subscriber)|upgrade|"
    r"create an? (?:free )?account)[\w ,]{0,30} to (?:(?:keep|continue) reading|"
    r"(?:read|unlock|access|see) (?:the (?:full|rest|whole)|this (?:article|story|post)))|"
    r"to (?:(?:keep|continue) reading|read the (?:full|rest))[\w ]{0,30},? "
    r"(?:please )?(?:subscribe|(?:log|sign) ?in)|"
    r"this (?:article|story|post|content) is (?:only )?(?:for|available to|reserved for) "
    r"(?:our |paid |paying |premium )*(?:subscribers|members)|this is a preview of subscription content|"
    r"réservée? aux abonnés|exclusivo para suscriptores|유료 ?회원 ?(?:전용|만)|有料会員(?:限定|記事)",
    re.I,
)


def paragraphs_only_in_data(tags: MetaTags, shown: str) -> list[str]:
    """Return the paragraphs of the JSON-LD article that the page doesn't show, if it shows just a teaser.

    A page that shows its article is read as it is shown, whatever its data says.
    """
    pieces = (_TAG.sub("", piece) for piece in _PARAGRAPH_END.split(tags.article_body()))
    paragraphs = [" ".join(unescape(piece).split()) for piece in pieces if piece.strip()]
    if sum(map(len, paragraphs)) < 1.5 * len(shown) + 100:
        return []
    one_line = " ".join(shown.split())
    return [paragraph for paragraph in paragraphs if paragraph not in one_line]


def unread_parts(tree: LexborHTMLParser, tags: MetaTags, main: str, shown: str) -> tuple[str, ...]:
    """Say why a page's text may not be its whole article. `main` is the article's part of `shown`."""
    has_it_all = len(main) * 1.5 >= len(tags.article_body()) > _TEASER_LENGTH
    is_short = len(main) < _TEASER_LENGTH
    asks_to_pay = _PAYWALL.search(shown if is_short else main[-400:])
    if not has_it_all and (asks_to_pay or (is_short and tags.is_paywalled())):
        return ("Only a teaser was seen: the rest of the article needs a login or a subscription.",)
    prose = sum(len(" ".join(paragraph.text().split())) for paragraph in tree.css("p")) if is_short else 0
    if prose > max(_HIDDEN_LENGTH, 4 * len(shown)):
        return ("Nearly all of the page is hidden until a script runs, and that part was not read.",)
    return ()
