"""Real Chromium, on pages opened from files, with no way to reach a network."""

import os
import shutil

import pytest

from pathfinder.research.report import html, view


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    if not program:
        missing = "chromium is not installed, so the report is not tested in a browser"
        pytest.fail(missing) if os.environ.get("CI") == "true" else pytest.skip(missing)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        launched = playwright.chromium.launch(executable_path=program, args=arguments)
        yield launched
        launched.close()


@pytest.fixture
def show(browser, project):
    """Opens a ledger's report. The test fails if the page asks for anything else, or logs an error."""
    path = project / "report.html"
    contexts, troubles = [], []

    def open_report(ledger, fragment="", **options):
        path.write_text(html.render(view.build(ledger)), encoding="utf-8")
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda sent: sent.url.startswith(path.as_uri()) or troubles.append(sent.url))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.goto(path.as_uri() + fragment)
        page.troubles = troubles
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert troubles == []
