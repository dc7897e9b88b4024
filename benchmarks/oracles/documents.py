"""Write what other programs read in each file of `document_sets`, as references for `bench_formats`.

Run it as `python -m benchmarks.oracles.documents --data DIR`. Office files and RTF go through LibreOffice;
notebooks, reStructuredText and EPUB through pandoc; e-mail through mailparser, which NODE_PATH must find.
Chromium then tells what their HTML, or a saved page, shows. Subtitles are read by ffmpeg, and the prose of
PDFs and slides by pdftotext. A PDF's tables are those marked for the ICDAR 2013 table competition.
"""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import chardet
from playwright.sync_api import Error, sync_playwright

from benchmarks import document_sets
from benchmarks.measure import data_folder

HERE = Path(__file__).parent
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


def run(*command):
    return subprocess.run(command, capture_output=True, check=True, timeout=120).stdout


def office_export(source, suffix, scratch):
    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", suffix, "--outdir", scratch, source)
    return scratch / f"{source.stem}.{suffix}"


def as_page(source, scratch):
    """Return a file that a browser can show."""
    if source.suffix == ".mhtml":
        return source
    if source.suffix in (".rtf", ".docx", ".odt", ".xlsx"):
        return office_export(source, "html", scratch)
    if source.suffix == ".eml":
        html = run("node", HERE / "mail.js", source)
    else:
        html = run("pandoc", "--sandbox", "--mathjax", "--to", "html", source)
    page = scratch / "page.html"
    page.write_bytes(b"\xef\xbb\xbf" + html)
    return page


def shown(browser, path):
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        return page.evaluate((HERE / "shown_text.js").read_text())


def speech(source):
    # Unless it is told the encoding, ffmpeg drops each cue that is not UTF-8.
    encoding = chardet.detect(source.read_bytes())["encoding"]
    told = [] if encoding.lower().startswith("utf") else ["-sub_charenc", encoding]
    timed_text = ElementTree.fromstring(run("ffmpeg", *told, "-i", source, "-f", "ttml", "-"))
    return " ".join(" ".join(cue.itertext()) for cue in timed_text.iterfind(".//{*}p"))


def pdf_paragraphs(source):
    markup = re.sub(rb"[\x00-\x08\x0b-\x1f]", b"", run("pdftotext", "-bbox-layout", source, "-"))
    for block in ElementTree.fromstring(markup).iterfind(".//{*}block"):
        yield re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(map(pdf_line, block)))


def pdf_line(line):
    """Join a line's words. pdftotext parts a word where its type changes, as in a raised "3rd"."""
    text, end = "", 0
    for word in line:
        text += (" " if abs(float(word.get("xMin")) - end) > 0.5 else "") + (word.text or "")
        end = float(word.get("xMax"))
    return text.strip()


def marked_tables(source):
    """Yield the grid of each table in the competition's file beside a PDF."""
    marks = sorted(source.parent.glob(f"{source.stem}*-str.xml"))[0]
    for region in ElementTree.parse(marks).iterfind(".//region"):
        texts = {}
        for cell in region.iterfind("cell"):
            for row in marked_range(cell, "row"):
                for column in marked_range(cell, "col"):
                    texts[row, column] = cell.findtext("content") or ""
        rows, columns = (sorted(set(indices)) for indices in zip(*texts, strict=True))
        yield [[texts.get((row, column), "") for column in columns] for row in rows]


def marked_range(cell, axis):
    first = int(cell.get(f"start-{axis}"))
    return range(first, int(cell.get(f"end-{axis}", first)) + 1)


def read(source, browser, scratch):
    if source.suffix == ".pdf":
        return {"texts": list(pdf_paragraphs(source)), "tables": list(marked_tables(source))}
    if source.suffix == ".pptx":
        return {"texts": list(pdf_paragraphs(office_export(source, "pdf", scratch))), "tables": []}
    if source.suffix == ".srt":
        return {"texts": [speech(source)], "tables": []}
    return shown(browser, as_page(source, scratch))


def main():
    data = data_folder()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        for source in document_sets.sources(data):
            target = document_sets.reference_path(data, source)
            if target.exists():
                continue
            try:
                reference = read(source, browser, Path(scratch))
            except (subprocess.SubprocessError, ElementTree.ParseError, Error) as error:
                print(f"No reference for {source.name}: {type(error).__name__}")
                continue
            reference["texts"] = [" ".join(text.split()) for text in reference["texts"] if text.strip()]
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(json.dumps(reference))


if __name__ == "__main__":
    main()
