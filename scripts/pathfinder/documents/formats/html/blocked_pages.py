"""Pages that stand in for the one that was asked for. Only short pages are suspected."""

import re

from selectolax.lexbor import LexborHTMLParser

_SHORT_PAGE = 1200
_NEARLY_EMPTY = 300
_LONGEST_CONSENT_PAGE = 5000
_SENTENCE_LENGTH = 80

_BOT_TITLE = re.compile(
    r"\A(?:just a moment|attention required|access (?:to this page has been )?denied|"
    r"are you a (?:robot|human)|(?:robot|bot|security) check|human verification|pardon our interruption|"
    r"client challenge|captcha|making sure you.re not a bot)\W*(?:\Z|\|)",
    re.I,
)
_BOT = re.compile(
    r"(?:verify|verifying|confirm|prove) (?:that )?you(?: are|.re) (?:a |not a )?(?:human|robot|bot)|"
    r"checking (?:your browser|if the site connection)|unusual traffic from your|are you a robot|"
    r"complete the (?:security check|captcha)|enable javascript and cookies|incapsula incident|"
    r"로봇이 아닙니다|자동 ?입력 방지|ロボットではありません|人机验证",
    re.I,
)
_LOGIN = re.compile(
    r"(?:(?:log|sign) ?in|subscribe|register|create an? (?:free )?account)[\w ,]{0,30} to "
    r"(?:continue|(?:keep|continue) reading|(?:read|view|see|access) (?:this|the (?:full|rest)))|"
    r"you (?:must|need to) (?:be (?:logged|signed) in|(?:log|sign) ?in)|please (?:log|sign) ?in|"
    r"(?:login|sign.in|subscription) required|for subscribers only|"
    r"로그인(?:이 필요| 후 이용)|ログインが必要|ログインしてください|请先?登录",
    re.I,
)
_SCRIPT = re.compile(
    r"(?:enable|turn on|activate|requires?|needs?) (?:javascript|js\b)|"
    r"javascript (?:is (?:required|disabled|not (?:available|enabled))|must be enabled|enabled)|"
    r"(?:자바스크립트|javascript)를 (?:활성화|사용)|javascriptを有効|启用 ?javascript",
    re.I,
)
_WAITING = re.compile(
    r"\W*(?:(?:loading|please wait|redirecting|로딩 ?중|読み込み中|加载中)\b[\w ]{0,25}\W*)*", re.I
)
_DOWNLOAD = re.compile(
    r"preparing (?:to|your|the) download|download (?:will|should) (?:start|begin) "
    r"(?:shortly|automatically|in (?:a|\d))|you (?:are being|will be) (?:automatically )?redirected",
    re.I,
)
_CONSENT_TITLE = re.compile(
    r"(?:before you continue|bevor sie|avant d.accéder|antes de (?:ir|continuar))\b.*|"
    r"cookie (?:consent|wall)|"
    r"consent|your privacy(?: choices)?|we (?:value|care about|respect) your privacy|.*privacy gate|"
    r".* is part of the \w+ family of brands",
    re.I,
)
_COOKIES = re.compile(
    r"cookie|consent|privacy|personal(?: data|i[sz]ed)|our partners|einwillig|zustimm|쿠키|クッキー", re.I
)
_AGREE = re.compile(
    r"\b(?:accept|agree|allow all|reject all|akzeptieren|zustimmen|accepter|aceptar|accetta)\b|동의|同意",
    re.I,
)


def obstacle(tree: LexborHTMLParser, title: str, body: str) -> str | None:
    """Name the wall, waiting page or empty shell that a page is, or return None for a real page.

    `body` is the page's text without its headings and menus.
    """
    if len(body) <= _LONGEST_CONSENT_PAGE and _is_consent_form(tree, title, body):
        return "a consent page"
    if len(body) > _SHORT_PAGE:
        return None
    asks_password = tree.css_first("input[type=password i]") is not None
    has_scripts = tree.css_first("script:not([type*=json])") is not None
    if _DOWNLOAD.match(title) or (len(body) <= _NEARLY_EMPTY and _DOWNLOAD.search(body)):
        return "a waiting page, shown in the place of the document"
    if _BOT_TITLE.search(title) or (len(body) <= 2 * _NEARLY_EMPTY and _BOT.search(body)):
        return "a bot check"
    asks_to_log_in = _LOGIN.search(f"{title}\n{body}")
    # A short article may have a login box beside it, so the page must say so or have no sentence.
    has_no_sentence = len(body) <= _NEARLY_EMPTY and not re.search(r"(?:\S+ ){7}\S+[.。]", body)
    if (asks_password and (asks_to_log_in or has_no_sentence)) or (
        asks_to_log_in and len(body) <= _NEARLY_EMPTY
    ):
        return "a login wall"
    if has_scripts and (_WAITING.fullmatch(body) or (len(body) <= _NEARLY_EMPTY and _SCRIPT.search(body))):
        return "an empty shell that only a browser's scripts would fill"
    return None


def _is_consent_form(tree: LexborHTMLParser, title: str, body: str) -> bool:
    """Tell whether a page only asks for consent. An article under a banner speaks of other things too."""
    paragraphs = body.split("\n")
    on_cookies = [paragraph for paragraph in paragraphs if _COOKIES.search(paragraph)]
    if not on_cookies:
        return False
    if _CONSENT_TITLE.fullmatch(title) and re.search("cookie", body, re.I):
        return True
    controls = tree.css("button, input[type=submit i], a[role=button], form a")
    can_agree = any(_AGREE.search(f"{node.text()} {node.attributes.get('value')}") for node in controls)
    others = [text for text in paragraphs if text not in on_cookies and not _AGREE.search(text)]
    has_own_prose = any(len(text) > _SENTENCE_LENGTH or text.endswith((".", "。")) for text in others)
    return can_agree and len(body) <= _SHORT_PAGE and not has_own_prose
