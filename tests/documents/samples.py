"""Small documents for the tests."""

import html
import io
import random
import zipfile

from pathfinder.documents.reader import read_bytes


def page(body, address="https://example.org/a/page", head=""):
    markup = f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"
    return read_bytes(markup.encode(), address, "text/html")


def prose(*paragraphs):
    return page("".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs))


def file(name, text):
    return read_bytes(text.encode(), name)


def words(seed, count):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdefghijklmnop", k=chance.randint(2, 8))) for _ in range(count))


def pdf(*pages, info=""):
    """A PDF whose pages are lists of `(text, height)` or `(text, height, size, left)`, or of operators."""
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< {info} >>",
    ]
    for lines in pages:
        stream = "\n".join(line if isinstance(line, str) else _line(*line) for line in lines)
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> "
            f"/Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R /Info 4 0 R >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}".encode()


def _line(text, height, size=10, left=72, mode=0):
    return f"BT /F {size} Tf {mode} Tr {left} {height} Td ({text}) Tj ET"


def archive(members):
    """A ZIP file of these names and contents."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as output:
        for name, content in members.items():
            output.writestr(name, content)
    return data.getvalue()
