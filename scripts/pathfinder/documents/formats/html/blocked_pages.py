"""Pages that stand in for the one that was asked for. Only short pages are suspected."""

import re

_SHORT_PAGE = 1200
_NEARLY_EMPTY = 300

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


def obstacle(title: str, body: str, asks_password: bool, has_scripts: bool) -> str | None:
    """Name the bot check, login wall or empty shell that a page is, or return None for a real page.

    `body` is the page's text without its headings and menus.
    """
    if len(body) > _SHORT_PAGE:
        return None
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
