"""The public collections of real documents that the benchmarks read, and which of their files are held out.

Each is a checkout named `owner+name` in the data folder.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path

ICDAR = "tabulapdf+tabula-java/src/test/resources/technology/tabula/icdar2013-dataset"
EXAMPLES = "Unstructured-IO+unstructured/example-docs"

# A pattern, and the most files that are taken from it, so that no large collection decides the result.
COLLECTIONS = {
    f"{ICDAR}/*/*.pdf": 70,
    "joshy+striprtf/tests/rtf/*.rtf": 40,
    "apache+tika/**/test-documents/*.rtf": 40,
    f"{EXAMPLES}/eml/*.eml": 40,
    "mikel+mail/spec/fixtures/emails/*/*.eml": 40,
    "testimio+mhtml-parser/demos/*.mhtml": 12,
    "msindwan+mhtml2html/tests/templates/*.mhtml": 12,
    "jakevdp+PythonDataScienceHandbook/notebooks/*.ipynb": 12,
    "norvig+pytudes/ipynb/*.ipynb": 12,
    "adbar+trafilatura/docs/*.rst": 12,
    "camelot-dev+camelot/docs/*/*.rst": 12,
    "huggingface+course/subtitles/*/*.srt": 12,
    "byroot+pysrt/tests/static/*.srt": 12,
    **{f"{EXAMPLES}/*.{suffix}": 20 for suffix in ("docx", "odt", "pptx", "xlsx", "epub")},
}


def name_hash(path: Path) -> bytes:
    return hashlib.sha256(path.name.encode()).digest()


def is_held_out(path: Path) -> bool:
    """Split files into halves by name. Faults are looked for only in the other half."""
    return name_hash(path)[0] % 2 == 0


def sources(data: Path) -> Iterator[Path]:
    for pattern, most in COLLECTIONS.items():
        yield from sorted(data.glob(pattern), key=lambda path: (name_hash(path)[1:], path))[:most]


def reference_path(data: Path, source: Path) -> Path:
    return data / "references" / f"{source.relative_to(data)}.json"
