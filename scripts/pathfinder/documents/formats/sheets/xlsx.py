"""Read an Excel workbook: the values that were saved, as their formats show them. No formula is run."""

import io
import re
import warnings
from typing import Any

import openpyxl
from openpyxl.utils.cell import range_boundaries

from pathfinder.documents.formats import tables
from pathfinder.documents.formats.archive import Archive
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.office import properties
from pathfinder.documents.formats.sheets import layout
from pathfinder.documents.formats.sheets.layout import Sheet
from pathfinder.documents.formats.sheets.numbers import format_value

# openpyxl's fast mode does not give these, and its other mode builds every cell of a merged range.
_MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col) ([^>]*\bhidden="(?:1|true)"[^>]*)>')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


def extract(document: RawDocument) -> Extract:
    """Read each sheet's cells, merged ranges and hidden parts."""
    archive = Archive(document.data)
    main = archive.main_part("xl/workbook.xml")
    related = archive.related(main)
    parts = {
        each.get("name"): related.get(each.get("r:id", ""), "") for each in archive.xml(main).iter("sheet")
    }
    with warnings.catch_warnings(action="ignore"):  # about features that only matter when saving
        book = openpyxl.load_workbook(
            io.BytesIO(document.data), read_only=True, data_only=True, keep_links=False
        )
        sheets = [_sheet(each, archive.read(parts[each.title])) for each in book.worksheets]
    return layout.to_extract(sheets, *properties.stated(archive))


def _sheet(worksheet: Any, xml: bytes) -> Sheet:
    sheet = Sheet(worksheet.title, is_hidden=worksheet.sheet_state != "visible")
    if sheet.is_hidden:
        return sheet
    worksheet.reset_dimensions()  # many programs state the wrong ones
    for number, row in enumerate(worksheet.iter_rows(), 1):
        filled = [cell for cell in row if cell.value is not None]
        sheet.add_row(
            number, {cell.column - 1: format_value(cell.value, cell.number_format) for cell in filled}
        )
    for merged in _MERGE.findall(xml):
        left, top, right, bottom = range_boundaries(merged.decode())
        sheet.merges.append((range(top, bottom + 1), range(left - 1, right)))
    for tag, attributes in _HIDDEN.findall(xml):
        values = dict(re.findall(r'(\w+)="([^"]*)"', attributes.decode()))
        if tag == b"row":
            sheet.hidden_rows.add(tables.span(values.get("r", "0")))
        else:
            last = min(tables.span(values.get("max")), layout.MAX_COLUMNS)
            sheet.hidden_columns.update(range(tables.span(values.get("min")) - 1, last))
    sheet.uncalculated = len(_UNCALCULATED.findall(xml))
    return sheet
