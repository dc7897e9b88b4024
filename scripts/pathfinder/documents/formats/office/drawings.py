"""The words and figures in Office's charts and diagrams."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import tables
from pathfinder.documents.formats.archive import Archive
from pathfinder.documents.formats.sheets.numbers import format_number
from pathfinder.documents.formats.xml_tree import text_of


def read(archive: Archive, related: Mapping[str, str], graphic: Element) -> list[ExtractedBlock]:
    """Return the blocks of the chart or the diagram that an element refers to."""
    if graphic.tag == "chart":
        return _chart(archive.optional_xml(related.get(graphic.get("r:id", ""), "")))
    diagram = archive.optional_xml(related.get(graphic.get("r:dm", ""), ""))
    texts = ("".join(run.text or "" for run in paragraph.iter("t")) for paragraph in diagram.iter("p"))
    return [ExtractedBlock(text, "item", 1) for text in texts]


def _chart(root: Element) -> list[ExtractedBlock]:
    """Return a chart's title, and the values that it draws as a table with a column for each series."""
    title = "".join(run.text or "" for run in root.findall("chart/title//t"))
    series = list(root.iter("ser"))
    header = ["", *(text_of(each.find("tx//v")) for each in series)]
    rows: dict[tuple[str, str], list[str]] = {}
    for column, each in enumerate(series, 1):
        labels = _points(each, "cat") or _points(each, "xVal")
        for index, value in (_points(each, "val") or _points(each, "yVal")).items():
            label = labels.get(index, "")
            rows.setdefault((index, label), [label, *[""] * len(series)])[column] = value
    return [ExtractedBlock(title), *tables.to_blocks([header, *rows.values()], header_rows=1)]


def _points(series: Element, name: str) -> dict[str, str]:
    code = text_of(series.find(f"{name}//formatCode"))
    points: dict[str, str] = {}
    for point in series.findall(f"{name}//pt"):
        value = text_of(point)
        if code and value.lstrip("-").replace(".", "", 1).isdecimal():
            value = format_number(float(value), code)
        points.setdefault(point.get("idx", ""), value)
    return points
