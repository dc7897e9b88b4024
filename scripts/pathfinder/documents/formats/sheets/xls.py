"""Read a workbook of Excel 97 to 2003: the values that were saved. No formula or macro is run."""

import datetime
import io
from typing import Any

import xlrd

from pathfinder.documents.errors import Encrypted
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.sheets import layout
from pathfinder.documents.formats.sheets.layout import Sheet
from pathfinder.documents.formats.sheets.numbers import format_number, format_value

_EPOCHS = (datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1))


def extract(document: RawDocument) -> Extract:
    """Read each sheet's cells, merged ranges and hidden parts."""
    try:
        book = xlrd.open_workbook(
            file_contents=document.data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Encrypted from error
        raise
    return layout.to_extract([_sheet(book, each) for each in book.sheets()], "", ())


def _sheet(book: Any, worksheet: Any) -> Sheet:
    sheet = Sheet(worksheet.name, is_hidden=bool(worksheet.visibility))
    for number, row in enumerate(worksheet.get_rows(), 1):
        sheet.add_row(number, {column: _text(book, cell) for column, cell in enumerate(row)})
    for top, bottom, left, right in worksheet.merged_cells:
        sheet.merges.append((range(top + 1, bottom + 1), range(left, right)))
    sheet.hidden_rows = {index + 1 for index, row in worksheet.rowinfo_map.items() if row.hidden}
    sheet.hidden_columns = {index for index, column in worksheet.colinfo_map.items() if column.hidden}
    return sheet


def _text(book: Any, cell: Any) -> str:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        code = (number_format and number_format.format_str) or ""
        return format_number(cell.value, code, _EPOCHS[book.datemode])
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return format_value(bool(cell.value), "")
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#ERROR"))
    return str(cell.value)
