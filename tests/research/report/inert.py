"""What must hold of the HTML and BibTeX reports, whatever text reaches them. The fuzzer uses it too."""

import re

from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from pathfinder.research.report import bibtex, html, markdown, view
from tests.research.report import sample

_PIECES = [
    *"<>\"'`&{}\\%#@[]()!*_|~^$,= \n\0\u202e\ud800가",
    *("<script>", "</script>", "<img src=x onerror=y>", "<!--", "&lt;", "{{ 1 }}", "\n\n", "```", " and "),
    *("[claim_1]", "claim_2", "[^1]", ":", "⸤0⸥", "&#11812;0&#11813;", "~~~"),
    *("](", "![", "javascript:x", "https://other.example/", sample.MANUAL, "|-|\n"),
]
TEXTS = st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), min_size=1, max_size=20).map("".join)
ADDRESSES = st.builds(str.__add__, st.sampled_from(["https://", "https://a.example/", "data:", ""]), TEXTS)
_LIVE = "img, iframe, object, embed, form, link, base, video, audio, use, image"


def check(project, text, address):
    ledger = sample.with_text_everywhere(project, text, address)
    report = view.build(ledger)
    check_page(html.render(report))
    ledger.set(depth="quick")
    ledger.agenda.explored[0].missing = text
    sample.judge(ledger, ledger.answer_text, {"": ("unsupported", text)})
    audited = view.build(ledger)
    check_page(html.render(audited))
    check_markdown(markdown.render(audited))
    entries = bibtex_entries(bibtex.render(report))
    assert len(entries) == len(report["sources"])


def check_markdown(text):
    """Nothing is live but the links in references, and nothing swallows the references."""
    page = LexborHTMLParser(MarkdownIt("commonmark").enable("table").render(text))
    assert not page.css(f"{_LIVE}, script, style")
    assert page.css("h2")[-1].text() in ("References", "참고 자료", "How this was checked", "검증 방법")
    for link in page.css("a"):
        assert link.parent.text().startswith("[^")


def check_page(text):
    assert not re.search("[\0\u202e\ud800]", text)
    page = LexborHTMLParser(text)
    assert len(page.css("script")) == len(page.css("style")) == 1
    assert not page.css(_LIVE)
    ids = {node.id for node in page.css("[id]")}
    for node in page.css("*"):
        assert not [name for name in node.attributes if re.match("on|style|src", name)]
        if address := node.attributes.get("href"):
            assert re.match("(?i)https?://", address) or address.removeprefix("#") in ids


def bibtex_entries(text):
    """Fields by key. Each value must close its own braces, and use no command but the escapes."""
    entries = {}
    for block in text.rstrip("\n").split("\n\n")[1:]:
        opening, *lines, closing = block.split("\n")
        key = re.fullmatch(r"@misc\{([a-z0-9-]+),", opening)[1]
        assert closing == "}"
        assert key not in entries
        entries[key] = dict(re.fullmatch(r"  (\w+) = (.*),", line).groups() for line in lines)
        for name, value in entries[key].items():
            bare = re.sub(r"\\[#$%&_]|\\text[a-z]+\{\}", "", value)
            assert not re.search(r"[\\^]" if name in ("url", "doi", "eprint") else r"[\\^#$%&_~]", bare)
            assert name == "month" or re.fullmatch(r"\{([^{}]|\{[^{}]*\})*\}", bare)
    return entries
