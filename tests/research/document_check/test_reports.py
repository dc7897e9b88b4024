import pytest

from pathfinder.research.report.answer_markdown import has_live_markup
from tests.research.document_check import sample
from tests.research.report.conftest import browser  # noqa: F401

HOSTILE = '<img src=x onerror="document.title=1"> </script><script>document.title=1</script>'


@pytest.fixture
def page(browser, project):  # noqa: F811
    """A phone's page. The test fails if it asks for anything but its file, or logs an error."""
    context = browser.new_context(offline=True, viewport={"width": 320, "height": 640})
    opened, troubles = context.new_page(), []
    opened.on("request", lambda sent: sent.url.startswith(project.as_uri()) or troubles.append(sent.url))
    opened.on("console", lambda message: troubles.append(message.text))
    opened.on("pageerror", lambda error: troubles.append(error))
    yield opened
    context.close()
    assert troubles == []


def test_failures_come_first_and_the_keyboard_reaches_their_evidence(page, call, report, project):
    started = call("verify_start", document=report.name)
    sample.judge_all(call, started["session"])
    page.goto((project / started["report_html"]).as_uri())
    assert page.locator(".headline").inner_text() == "Failed: 2 of 7 statements, and 1 of 4 sources."
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for _ in range(4):  # past the three links of the contents
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "The source says 40 minutes." in page.locator("dialog").inner_text()
    assert page.locator("dialog mark").inner_text() == sample.WADING
    page.get_by_label("Next sentence").press("Enter")
    assert "It cites nothing" in page.locator("dialog").inner_text()
    page.keyboard.press("Escape")
    assert not page.locator("dialog").is_visible()
    page.locator(".prose").get_by_text("Mostly fish").click()
    assert page.locator("dialog mark").inner_text() == "The heron eats mostly fish."


def test_with_no_model_passages_are_marked_as_not_judged_and_text_stays_text(page, cli, project, site):
    source = site.article("/a", f"Herons wade. {HOSTILE}", title=HOSTILE)
    text = f"Herons wade {HOSTILE} ({source}). See ![x](http://x.example/y) and [this](javascript:alert(1))."
    (project / "a.md").write_text(text)
    result = cli("verify", "a.md", "--no-model", "--json").json
    page.goto((project / result["report_html"]).as_uri())
    assert HOSTILE in page.locator(".prose").inner_text()
    assert page.locator(".prose .warning, img, [href^=javascript]").count() == 0
    page.locator(".prose .cite").first.press("Enter")
    assert "picked by code and not judged" in page.locator("dialog").inner_text()
    assert HOSTILE in page.locator("dialog blockquote").inner_text()
    assert page.title() == "Check of a.md"
    assert not has_live_markup((project / result["report"]).read_text(encoding="utf-8"))


def test_the_report_verb_writes_the_page_of_a_check_again(cli, report, project):
    result = cli("verify", report.name, "--no-model", "--json").json
    (project / result["report_html"]).unlink()
    assert cli("report", result["session"], "--format", "html").out.strip() == result["report_html"]
    assert "Herons wade" in (project / result["report_html"]).read_text(encoding="utf-8")
    assert "no bibtex report" in cli("report", "--format", "bibtex").err
    assert "pathfinder verify" in cli("report", "-o", report.name).err
