"""Working out each element's style from a page's own style sheets, as a wide screen would show it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

# Only rules that mention one of these can hide text or strike it out.
_RELEVANT_PROPERTY = re.compile(
    r"display|visibility|opacity|font|clip|left|top|indent|height|width|color|background|decoration|transform"
)
_OTHER_MEDIA = re.compile(r"print|max-|prefers-|portrait|speech|\bnot\b|<")
_NOT_THE_ELEMENT = re.compile(r"::|:(?:before|after|first-l|hover|focus|active)")
# A rule with no comment, nested rule or unusual string can be cut from a sheet without parsing the sheet.
_PLAIN_TEXT = r"""(?:[^{}"'\\/]++|/(?!\*)|"[^{}"\n]*+"|'[^{}'\n]*+'|\\[^{}])*+"""
_PLAIN_RULE = re.compile(rf"(?<=[{{}}])(?P<selectors>{_PLAIN_TEXT})\{{(?P<declarations>{_PLAIN_TEXT})\}}")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CLASS_OR_ID = re.compile(r"[.#]([\w-]+)")
_MAX_SELECTORS = 3000
_INLINE_SPECIFICITY = 10_000

Style = dict[str, str]


class StyledElement(NamedTuple):
    """An element with the winning value of each property that is declared for it, in lower case."""

    node: LexborNode
    style: Style


class _Declaration(NamedTuple):
    important: bool
    specificity: int
    name: str
    value: str


def cascade(tree: LexborHTMLParser) -> dict[int, StyledElement]:
    """Compute the style of each element that a relevant rule or a `style` attribute reaches, by `mem_id`."""
    nodes: dict[int, LexborNode] = {}
    declared: dict[int, list[_Declaration]] = defaultdict(list)
    for node, declarations in _declarations_by_element(tree):
        nodes[node.mem_id] = node
        declared[node.mem_id] += declarations
    styled = {}
    for key, declarations in declared.items():
        # The sort is stable, so the later of two equal declarations wins.
        declarations.sort(key=lambda declaration: (declaration.important, declaration.specificity))
        styled[key] = StyledElement(nodes[key], {each.name: each.value for each in declarations})
    return styled


def _declarations_by_element(tree: LexborHTMLParser) -> Iterator[tuple[LexborNode, list[_Declaration]]]:
    """Yield elements with the declarations that apply to them, in the order of the page's source."""
    page_names = _classes_and_ids(tree) if tree.css_first("style") else set()
    for selector, content in islice(_page_rules(tree, page_names), _MAX_SELECTORS):
        # Most rules are for other pages of the site, and this spares a search of the tree for each.
        if _required_names(selector) <= page_names and (matched := _select(tree, selector)):
            declarations = _parse_declarations(content, _specificity(selector))
            for node in matched:
                yield node, declarations
    parsed: dict[str, list[_Declaration]] = {}
    for node in tree.css("[style]"):
        style = node.attributes["style"] or ""
        if style not in parsed:
            parsed[style] = _parse_declarations(style, _INLINE_SPECIFICITY)
        yield node, parsed[style]


def _page_rules(tree: LexborHTMLParser, page_names: set[str]) -> Iterator[tuple[str, list[Any]]]:
    for sheet in tree.css("style"):
        for_print = "print" in (sheet.attributes.get("media") or "")
        in_noscript = sheet.parent is not None and sheet.parent.tag == "noscript"
        if not for_print and not in_noscript:
            rules = sheet.text().strip().removeprefix("<![CDATA[").removesuffix("]]>")  # as XHTML wraps them
            source = _without_unused_rules(rules, page_names)
            yield from _style_rules(tinycss2.parse_stylesheet(source, skip_comments=True))


def _without_unused_rules(sheet: str, page_names: set[str]) -> str:
    """Cut the plain rules that can hide nothing on this page, since parsing is most of a sheet's cost."""

    def keep_if_used(rule: re.Match[str]) -> str:
        selectors = _BRACKETED.sub("", rule["selectors"])
        if any(mark in selectors for mark in ";(\\"):
            return rule[0]  # only the parser can tell where its selectors start and end
        if not _RELEVANT_PROPERTY.search(rule["declarations"].lower()) or selectors.lstrip().startswith("@"):
            return ""
        for selector in selectors.split(","):
            if page_names.issuperset(_CLASS_OR_ID.findall(selector)) and not _NOT_THE_ELEMENT.search(
                selector
            ):
                return rule[0]
        return ""

    return _PLAIN_RULE.sub(keep_if_used, sheet)


def _style_rules(rules: Iterable[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Yield each selector of the relevant rules with its rule's tokens, looking inside `@media` too."""
    for rule in rules:
        if rule.type == "at-rule" and rule.content and _applies_on_wide_screen(rule):
            yield from _style_rules(tinycss2.parse_rule_list(rule.content))
        elif rule.type == "qualified-rule" and _is_relevant(rule.content):
            for selector in _selectors(rule.prelude):
                yield selector, rule.content


def _applies_on_wide_screen(rule: Any) -> bool:
    if rule.lower_at_keyword not in ("media", "layer", "supports"):
        return False
    return not _OTHER_MEDIA.search(tinycss2.serialize(rule.prelude).lower())


def _is_relevant(content: list[Any]) -> bool:
    return any(token.type == "ident" and _RELEVANT_PROPERTY.search(token.lower_value) for token in content)


def _selectors(prelude: list[Any]) -> list[str]:
    """Split a rule's list of selectors at its commas."""
    groups: list[list[Any]] = [[]]
    for token in prelude:
        if token == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    return [tinycss2.serialize(group).strip() for group in groups]


def _parse_declarations(content: str | list[Any], specificity: int) -> list[_Declaration]:
    declarations = []
    for item in tinycss2.parse_blocks_contents(content, skip_comments=True):
        if item.type == "declaration":
            value = tinycss2.serialize(item.value).strip().lower()
            declarations.append(_Declaration(item.important, specificity, item.lower_name, value))
    return declarations


def _specificity(selector: str) -> int:
    return 100 * selector.count("#") + 10 * len(re.findall(r"[.\[:]", selector))


def _required_names(selector: str) -> set[str]:
    """List the classes and ids that a page must have for the selector to match anything in it."""
    plain_part = re.sub(r"\(.*\)|\[.*\]|\S*\\\S*", "", selector)
    return set(_CLASS_OR_ID.findall(plain_part))


def _classes_and_ids(tree: LexborHTMLParser) -> set[str]:
    names: set[str] = set()
    for node in tree.css("[class], [id]"):
        names.update(f"{node.attributes.get('class') or ''} {node.id or ''}".split())
    return names


def _select(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    if _NOT_THE_ELEMENT.search(selector):
        return []
    try:
        return tree.css(selector)
    except SelectolaxError:
        return []  # a browser also ignores a selector that it doesn't know
