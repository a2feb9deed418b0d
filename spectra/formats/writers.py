"""Write spectra and result tables so that they read back the same, and text stays text."""

import codecs
import gzip
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.file_kinds import mark, table_kind
from spectra._utils.files import atomic_write
from spectra._utils.ids import has_ids
from spectra._utils.messages import format_list, warn
from spectra.formats import envi
from spectra.formats.tables.cells import escape_formula
from spectra.formats.tables.gaps import format_gaps, hidden_gaps
from spectra.formats.tables.sample_columns import GAPS_COLUMN, QUANTITY_COLUMN, UNIT_COLUMN
from spectra.formats.text import is_compressed

if TYPE_CHECKING:
    import polars as pl

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
# Text is written in batches, so that it is never all in memory.
_VALUES_PER_BATCH = 2_000_000
# Digits hardly pack better at the higher levels, which take many times as long.
_GZIP_LEVEL = 1
_MAX_EXCEL_ROWS = 1_048_576
_MAX_EXCEL_COLUMNS = 16_384
# The first columns hold ids and lab values, and are widened to show them.
_WIDENED_COLUMNS = 20
_COLUMN_WIDTH = 14


def write_spectra(
    path: Path,
    values: Array,
    bands: Array,
    unit: str,
    quantity: str,
    samples: pd.DataFrame,
    breaks: Iterable[float],
) -> None:
    """Write a table with a row for each spectrum, or an ENVI library."""
    gaps = hidden_gaps(bands, breaks)
    if path.suffix.lower() in (".sli", ".hdr"):
        library = path.with_suffix(".sli")
        envi.write_library(library, values, bands, unit, quantity, samples.index, gaps)
        if len(samples.columns):
            warn(
                f"An ENVI library holds no lab values, so '{library.name}' lacks "
                f"{format_list(samples.columns)}. CSV, Excel and Parquet keep them."
            )
        return

    # The reader takes the one column before these two for the ids.
    stated = {UNIT_COLUMN: unit, QUANTITY_COLUMN: quantity}
    if gaps:
        stated[GAPS_COLUMN] = format_gaps(gaps)
    table = samples.assign(**stated)[[*stated, *samples.columns]]
    header, rows = _header_and_rows(table, with_ids=has_ids(table.index))
    band_headers = [int(band) if band.is_integer() else band for band in bands.tolist()]
    _write(path, header + band_headers, rows, values)


def write_table(table: pd.DataFrame, path: str | Path, notes: Iterable[str] = ()) -> None:
    """Write a table of results for a spreadsheet program.

    Text stays text: an id such as "=1+1" is never run as a formula. A failure leaves no half-written file.

    Parameters
    ----------
    table : DataFrame or Series
        The table. Its index becomes the first column, headed "id" if it has no name.
    path : str or Path
        The file to write, or to replace. Its suffix sets the format: .xlsx, .parquet, .csv, or .tsv or .txt
        for tabs. A text file is compressed if .gz follows.
    notes : iterable of str, optional
        Lines for a second sheet, "notes". Only a workbook takes them.

    See Also
    --------
    Spectra.save : Write spectra with their lab values.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> import pandas as pd
    >>> import spectra as sp
    >>> results = pd.DataFrame({"som": [2.1, 3.4]}, index=["A1", "=A2"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "results.csv")
    ...     sp.write_table(results, path)
    ...     print(path.read_text("utf-8-sig"), end="")
    id,som
    A1,2.1
    '=A2,3.4
    """
    header, rows = _header_and_rows(pd.DataFrame(table), with_ids=True)
    no_spectra = np.empty((len(rows), 0))
    _write(Path(path), header, rows, no_spectra, notes)


def _header_and_rows(table: pd.DataFrame, *, with_ids: bool) -> tuple[list[Any], list[list[Any]]]:
    header: list[Any] = [str(name) for name in table.columns]
    if with_ids:
        id_name = table.index.name or "id"
        header.insert(0, f"{id_name} (index)" if id_name in table.columns else id_name)
    rows = [list(map(_plain_cell, row)) for row in table.itertuples(index=with_ids)]
    return header, rows


def _plain_cell(value: Any) -> int | float | str | None:
    """A value as a finite Python number, as text, or as None if it is missing."""
    if isinstance(value, tuple):
        return " ".join(f"{part:g}" if isinstance(part, float) else str(part) for part in value)
    if pd.isna(value):
        return None
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, int | float) and np.isfinite(value):
        return value
    return str(value)


def _write(
    path: Path, header: list[Any], rows: list[list[Any]], values: Array, notes: Iterable[str] = ()
) -> None:
    """Write each of `rows`, followed by its spectrum in `values`."""
    if path.suffix.lower() == ".xlsx":
        _write_workbook(path, header, rows, values, list(notes))
    elif path.suffix.lower() == ".parquet":
        _write_parquet(path, header, rows, values)
    else:
        _write_text(path, header, rows, values)


def _write_text(path: Path, header: list[Any], rows: list[list[Any]], values: Array) -> None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _DELIMITERS:
        raise ValueError(f"'{path}' must end in .csv, .tsv, .xlsx or .parquet (or, for spectra, .sli).")
    style: dict[str, Any] = {
        "separator": _DELIMITERS[suffix],
        "line_terminator": "\r\n",
        "include_header": False,
    }
    batch_size = max(1, _VALUES_PER_BATCH // len(header))
    with atomic_write(path) as target, _open_for_writing(target) as stream:
        # Excel needs the byte-order mark to know UTF-8.
        stream.write(codecs.BOM_UTF8)
        _write_lines(stream, [header], np.empty((1, 0)), style)
        for start in range(0, len(rows), batch_size):
            batch = slice(start, start + batch_size)
            _write_lines(stream, rows[batch], values[batch], style)


def _open_for_writing(path: Path) -> Any:
    if is_compressed(path):
        return gzip.open(path, "wb", _GZIP_LEVEL)
    return path.open("wb")


def _write_lines(stream: Any, rows: list[list[Any]], values: Array, style: dict[str, Any]) -> None:
    texts = [[_cell_as_text(cell) for cell in row] for row in rows]
    # Polars would write straight to the file beneath a compressed stream.
    lines = io.BytesIO()
    n_columns = len(rows[0]) + values.shape[1]
    _polars_table(texts, values, n_columns).write_csv(lines, **style)
    stream.write(lines.getbuffer())


def _cell_as_text(cell: Any) -> str | None:
    if cell is None or cell == "":
        return None
    return str(escape_formula(cell))


def _write_parquet(path: Path, header: list[Any], rows: list[list[Any]], values: Array) -> None:
    """Parquet keeps each column's type, so text needs no escaping."""
    names = pd.Index([str(name) for name in header])
    if names.has_duplicates:
        raise ValueError(
            f"'{path}' cannot have two columns named {format_list(names[names.duplicated()])}. Rename one."
        )
    table = _polars_table(rows, values, n_columns=len(header))
    table.columns = list(names)
    with atomic_write(path) as target, target.open("wb") as stream:
        table.write_parquet(stream)


def _polars_table(rows: list[list[Any]], values: Array, n_columns: int) -> "pl.DataFrame":
    """The cells of `rows`, and then `values`. A column that mixes text and numbers becomes text."""
    import polars as pl

    columns = []
    for position in range(n_columns - values.shape[1]):
        cells = [row[position] for row in rows]
        if any(isinstance(cell, str) for cell in cells):
            cells = [None if cell is None else str(cell) for cell in cells]
        columns.append(pl.Series(str(position), cells, strict=False))
    for band in np.ascontiguousarray(values.T):
        columns.append(pl.Series(str(len(columns)), band))
    return pl.DataFrame(columns)


def _write_workbook(
    path: Path, header: list[Any], rows: list[list[Any]], values: Array, notes: list[str]
) -> None:
    if len(rows) >= _MAX_EXCEL_ROWS or len(header) > _MAX_EXCEL_COLUMNS:
        raise ValueError(
            f"{len(rows):,} rows × {len(header):,} columns do not fit in an Excel sheet. Write a .csv file."
        )
    with _new_workbook(path) as book:
        book.set_properties({"comments": mark(table_kind(header) or "table")})
        sheet = book.add_worksheet("table")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, min(len(header), _WIDENED_COLUMNS) - 1, _COLUMN_WIDTH)
        _write_cells(sheet, 0, header, book.add_format({"bold": True}))
        for row, (cells, spectrum) in enumerate(zip(rows, values, strict=True), start=1):
            _write_cells(sheet, row, cells)
            for band in np.flatnonzero(np.isfinite(spectrum)).tolist():
                sheet.write_number(row, len(cells) + band, float(spectrum[band]))
        if notes:
            notes_sheet = book.add_worksheet("notes")
            for row, note in enumerate(notes):
                _write_cells(notes_sheet, row, [note])


@contextmanager
def _new_workbook(path: Path) -> Iterator[Any]:
    import xlsxwriter

    # Packed in memory: an archive that fails on disk prints a traceback of its own when it is dropped.
    packed = io.BytesIO()
    with atomic_write(path) as target:
        try:
            with xlsxwriter.Workbook(packed, {"constant_memory": True}) as book:
                yield book
        except xlsxwriter.exceptions.XlsxFileError as error:
            raise OSError(str(error)) from None
        target.write_bytes(packed.getbuffer())


def _write_cells(sheet: Any, row: int, cells: list[Any], style: Any = None) -> None:
    for column, cell in enumerate(cells):
        if isinstance(cell, str):
            # write() would take text for formulas and links.
            sheet.write_string(row, column, cell, style)
        else:
            sheet.write(row, column, cell, style)
