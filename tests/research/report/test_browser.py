import re
from dataclasses import replace

import pypdfium2
import pytest

from tests.research.report import sample

PHONE = {"viewport": {"width": 320, "height": 640}}
HOSTILE = '"\'><img src=x onerror="document.title=1"></script></style><script>document.title=1</script>'
# Each text's colour, with the backgrounds behind it painted one over another on a canvas.
COLOURS = """() => {
  const brush = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
  const paint = (colours) => {
    for (const colour of colours) { brush.fillStyle = colour; brush.fillRect(0, 0, 1, 1); }
    return [...brush.getImageData(0, 0, 1, 1).data].slice(0, 3);
  };
  const behind = (node) =>
    node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  return [...document.querySelectorAll("body *")].filter((node) => node.innerText)
    .map((node) => [paint([getComputedStyle(node).color]), paint(behind(node))]);
}"""


def shown_claims(page):
    return page.locator("main .claim:visible").evaluate_all("claims => claims.map(claim => claim.id)")


def printed_text(page):
    sheets = pypdfium2.PdfDocument(page.pdf())
    return " ".join(" ".join(sheet.get_textpage().get_text_range() for sheet in sheets).split())


def test_a_citation_opens_its_quotation_in_context(show, project):
    page = show(sample.ledger(project))
    assert page.locator(".prose p").first.bounding_box()["y"] < 400
    page.locator(".prose .cite").first.click()
    first = page.locator("dialog .evidence").first
    assert first.locator("mark").inner_text() == "the broker writes every message to disk"
    assert re.search(
        "one journal for each queue.*Before it replies.*A crash therefore", first.inner_text(), re.S
    )
    assert "The Heron manual" in first.inner_text()
    assert re.search(r"2021-03-04 \(\d+ years ago\)", first.inner_text())
    link = first.get_by_role("link", name="The Heron manual").get_attribute("href")
    assert link == f"{sample.MANUAL}#:~:text=the%20broker%20writes%20every%20message%20to%20disk"
    text, panel = page.locator(".prose").bounding_box(), page.locator("dialog").bounding_box()
    assert text["x"] + text["width"] <= panel["x"]

    page.locator(".prose .cite.refuted").click()
    assert "Each message is delivered exactly once." in page.locator("dialog").inner_text()
    page.get_by_role("button", name="Close").click()
    assert not page.locator("dialog").is_visible()


@pytest.mark.parametrize("options", [{}, PHONE], ids=["wide", "phone"])
def test_the_keyboard_reaches_a_citation_and_comes_back(show, project, options):
    page = show(sample.ledger(project), **options)
    for _ in range(page.locator("nav a").count() + 1):
        page.keyboard.press("Tab")
    assert page.locator(":focus").get_attribute("aria-label") == "Claim 1"
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    assert page.locator("dialog :focus").inner_text() == "The Heron manual"
    page.keyboard.press("Escape")
    assert not page.locator("dialog").is_visible()
    assert page.locator(":focus").get_attribute("aria-label") == "Claim 1"

    page.get_by_role("radio").first.focus()
    page.keyboard.press("ArrowRight")
    assert shown_claims(page) == ["claim_1"]


def test_without_scripts_claims_still_filter_and_open(show, project):
    page = show(sample.ledger(project), java_script_enabled=False)
    page.locator(".prose .cite").first.click()
    assert page.url.endswith("#claim_1")
    page.locator("#claim_1 summary").click()
    assert page.locator("#claim_1 mark").first.is_visible()
    for number, standing in enumerate(("Supported", "Contested", "Refuted", "Unverified"), 1):
        page.get_by_role("radio", name=standing).check()
        assert shown_claims(page) == [f"claim_{number}"]
    page.get_by_role("radio", name="All").check()
    assert len(shown_claims(page)) == 4


def test_a_contested_claim_has_its_sides_next_to_each_other(show, project):
    page = show(sample.ledger(project))
    pro, con = (page.locator(f"#claim_2 .{side}").bounding_box() for side in ("supports", "rebuts"))
    assert pro["y"] == con["y"]
    assert pro["x"] + pro["width"] < con["x"]


def test_a_link_to_a_claim_arrives_with_its_evidence_open(show, project):
    page = show(sample.ledger(project), "#claim_4")
    assert page.get_by_text("It easily reaches 5000").is_visible()


def test_the_picture_joins_the_right_rows_and_traces_a_source(show, project):
    page = show(sample.ledger(project))
    box = page.locator(".map svg").bounding_box()
    path = page.locator('.map path[data-ends="source_2 claim_3"]').get_attribute("d")
    heights = re.fullmatch(r"M0 ([\d.]+)C.* ([\d.]+)", path).groups()
    for node, height in zip(("source_2", "claim_3"), heights, strict=True):
        row = page.locator(f'[data-node="{node}"]').bounding_box()
        assert row["y"] + row["height"] / 2 == pytest.approx(
            box["y"] + box["height"] * float(height) / 100, abs=1
        )
    page.locator('[data-node="source_4"]').focus()
    lit = page.locator(".map a:not(.dim)").evaluate_all("links => links.map(link => link.dataset.node)")
    assert lit == ["source_4", "claim_3", "claim_4"]


def test_korean_and_long_words_fit_a_phone(show, project):
    answer = f"{sample.KOREAN_ANSWER}\n{'긴' * 200}\n\n|{'열|' * 30}\n|{'-|' * 30}\n\n    {'x' * 200}"
    ledger = sample.with_text_everywhere(project, "가" * 150, "https://heron.example/" + "a" * 200)
    ledger.set(question=sample.KOREAN_QUESTION)
    ledger.answer = ledger.answer.changed(answer)
    page = show(ledger, **PHONE)
    page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
    assert page.locator("html").get_attribute("lang") == "ko"
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.locator(".prose .cite.supported").first.click()
    assert page.locator("#panel-body").evaluate("body => body.scrollWidth") == 320
    page.get_by_role("button", name="닫기").click()
    assert not page.locator("dialog").is_visible()


def luminance(colour):
    linear = (part / 255 / 12.92 if part <= 10 else ((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour)
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("make", [sample.ledger, sample.audited])
def test_all_text_has_enough_contrast(show, project, scheme, make):
    page = show(make(project), color_scheme=scheme)
    page.locator(".prose .cite").first.click()
    pairs = [(luminance(text), luminance(ground)) for text, ground in page.evaluate(COLOURS)]
    assert (pairs[0][1] < 0.05) == (scheme == "dark")
    assert min((max(pair) + 0.05) / (min(pair) + 0.05) for pair in pairs) >= 4.5


@pytest.mark.parametrize("scripts", [True, False])
def test_print_has_every_quotation_whatever_is_filtered_or_folded(show, project, scripts):
    page = show(sample.ledger(project), java_script_enabled=scripts)
    page.get_by_role("radio", name="Refuted").check()
    printed = printed_text(page)
    assert "It easily reaches 5000 messages a second." in printed
    assert "Our brokers have disks with a write cache" in printed
    assert "Heron keeps one journal" not in printed, "the context of a quotation is not printed"


def test_markup_stays_text_and_the_policy_would_stop_it_anyway(show, project):
    page = show(sample.with_text_everywhere(project, HOSTILE, "javascript:document.title=1"))
    page.locator(".prose .cite").first.click()
    assert page.locator("dialog mark").first.inner_text() == HOSTILE
    assert page.title() == f"Why {HOSTILE}"
    assert page.locator("img").count() == 0
    assert page.troubles == []

    page.evaluate("""() => document.body.append(
        Object.assign(document.createElement("script"), {textContent: "document.title = 1"}))""")
    assert page.title() == f"Why {HOSTILE}"
    assert "Content Security Policy" in page.troubles.pop()


def test_on_a_phone_the_answer_comes_first_and_a_source_before_its_quotation(show, project):
    question = f"{'We run a shop with many customers. ' * 8}{sample.QUESTION} And what would it cost?"
    page = show(sample.audited(project, question), viewport={"width": 390, "height": 720})
    assert page.locator("h1").inner_text() == sample.QUESTION
    assert page.locator(".prose").bounding_box()["y"] < 220
    citation = page.get_by_role("link", name="Reference 2").first
    assert min(citation.bounding_box()["width"], citation.bounding_box()["height"]) >= 30
    citation.click()
    source, quotation = (page.locator(f"dialog {part}").first.bounding_box() for part in (".origin", "mark"))
    assert source["y"] < quotation["y"] < 720 - quotation["height"]
    assert page.locator("dialog .verdict").inner_text() == "Supported"
    assert not re.search(r"strength|ev_\d|claim_\d", page.locator("body").inner_text())


def test_any_sentence_shows_its_verdict_and_the_buttons_walk_through_them(show, project):
    page = show(sample.audited(project))
    page.locator(".prose").get_by_text("So I would make").click()
    assert page.locator("dialog .verdict").inner_text() == "The writer's reasoning"
    page.get_by_role("button", name="Previous sentence").focus()
    page.keyboard.press("Enter")
    assert page.locator("dialog .said").inner_text() == "An acknowledged message survives a crash."
    page.keyboard.press("Enter")
    assert page.locator("dialog .said").inner_text() == "Yes, though exactly-once is a myth."
    page.locator(".prose .warning").click()
    assert "saw disorder after a failover" in page.locator("dialog .reason").inner_text()
    assert "some messages arrived out of order" in page.locator("dialog .rebuts mark").inner_text()


@pytest.mark.parametrize("options", [{}, PHONE], ids=["wide", "phone"])
@pytest.mark.parametrize("way_out", ["back", "tab"])
def test_leaving_the_panel_keeps_the_readers_place_and_clears_the_address(show, project, options, way_out):
    answer = "It is a queue.\n\n" * 40 + "It is durable [claim_1].\n\n" + "That is all.\n\n" * 40
    page = show(sample.audited(project, answer=answer), "#claim_4", **options)
    assert page.locator("#claim_4 blockquote").is_visible()
    page.locator(".prose .cite").click()
    place = page.locator(".prose .cite").bounding_box()["y"]
    assert page.url.endswith("#reference_1")
    if way_out == "back":
        page.go_back()
    else:
        page.get_by_role("button", name="Close").focus()
        page.keyboard.press("Tab")
    page.wait_for_url("**/report.html")
    assert not page.locator("dialog").is_visible()
    assert page.locator(":focus").get_attribute("aria-label") == "Reference 1"
    assert page.locator(".prose .cite").bounding_box()["y"] == place


def test_a_claims_link_can_be_copied(show, project):
    page = show(sample.ledger(project), permissions=["clipboard-read", "clipboard-write"])
    page.locator("#claim_2 .permalink").click()
    page.locator("#claim_2 [data-copied]").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == f"{page.url}#claim_2"


def test_a_link_in_the_panel_leads_on_into_the_folded_ledger(show, project):
    ledger = sample.ledger(project, answer="It is durable [claim_1].")
    for number in (20, 21):
        ledger.put(replace(ledger.evidence["ev_2"], id=f"ev_{number}", source=f"https://s{number}.example/"))
    ledger.set(depth="quick")
    page = show(ledger, **PHONE)
    page.locator(".prose .cite").click()
    page.locator("dialog").get_by_text("The ledger has 1 more.").click()
    page.locator("#claim_1 mark").first.wait_for()
    assert not page.locator("dialog").is_visible()


def test_a_brief_prints_its_marks_and_references_and_not_its_ledger(show, project):
    printed = printed_text(show(sample.audited(project)))
    assert "saw disorder after a failover" in printed
    assert "No acknowledged message was lost in any trial." in printed
    assert "It easily reaches" not in printed
