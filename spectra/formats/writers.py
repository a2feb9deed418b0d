"""Write spectra and result tables so that they read back the same, and text stays text."""

import csv
import gzip
import string
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.files import atomic_write
from spectra._utils.ids import has_ids
from spectra._utils.messages import format_list, warn
from spectra.formats import envi
from spectra.formats.tables.cells import escaped
from spectra.formats.tables.sample_columns import QUANTITY_COLUMN, UNIT_COLUMN

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_576, 16_384
_ENVI_SAFE = "".join(set(string.punctuation + " ") - set(",{}%;"))


def write_spectra(
    path: Path, values: Array, bands: Array, unit: str, quantity: str, samples: pd.DataFrame
) -> None:
    if path.suffix.lower() in (".sli", ".hdr"):
        _write_library(path.with_suffix(".sli"), values, bands, unit, quantity, samples)
        return
    # The reader takes the one column before these two for the ids.
    stated = {UNIT_COLUMN: unit, QUANTITY_COLUMN: quantity}
    samples = samples.assign(**stated)[[*stated, *samples.columns]]
    header, *rows = _rows(samples, has_ids(samples.index))
    labels = [int(band) if band.is_integer() else band for band in bands.tolist()]
    _write(path, header + labels, zip(rows, values, strict=True), len(rows))


def write_table(table: pd.DataFrame, path: str | Path, notes: Iterable[str] = ()) -> None:
    """Write a table to a .csv, .tsv or .xlsx file, in which an id such as "=1+1" stays text.

    A workbook also takes the `notes`, on a sheet of their own.
    """
    header, *rows = _rows(pd.DataFrame(table), True)
    _write(Path(path), header, ((row, np.empty(0)) for row in rows), len(rows), notes)


def _text_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _rows(table: pd.DataFrame, with_ids: bool) -> Iterator[list[Any]]:
    name = table.index.name or "id"
    yield [f"{name} (index)" if name in table.columns else name] * with_ids + [
        str(name) for name in table.columns
    ]
    for row in table.itertuples(index=with_ids):
        yield [_cell(value) for value in row]


def _cell(value: Any) -> Any:
    if isinstance(value, tuple):
        return " ".join(f"{part:g}" if isinstance(part, float) else str(part) for part in value)
    if pd.isna(value):
        return None
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    return value if isinstance(value, int | float) and np.isfinite(value) else str(value)


def _write(
    path: Path,
    header: list[Any],
    rows: Iterable[tuple[list[Any], Any]],
    count: int,
    notes: Iterable[str] = (),
) -> None:
    if _text_suffix(path) not in _DELIMITERS and path.suffix.lower() != ".xlsx":
        raise ValueError(f"'{path}' must end in .csv, .tsv or .xlsx (or, for spectra, .sli).")
    if path.suffix.lower() == ".xlsx" and (count >= _EXCEL_ROWS or len(header) > _EXCEL_COLUMNS):
        raise ValueError(
            f"{count:,} rows × {len(header):,} columns do not fit in an Excel sheet. Write a .csv file."
        )
    with atomic_write(path) as target:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(target, header, rows, list(notes))
            return
        delimiter = _DELIMITERS[_text_suffix(path)]
        opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
        # Excel needs the byte-order mark to know UTF-8.
        with opener(target, "wt", encoding="utf-8-sig", newline="") as stream:
            writer = csv.writer(stream, delimiter=delimiter)
            writer.writerow(map(escaped, header))
            writer.writerows([*map(escaped, cells), *values.tolist()] for cells, values in rows)


def _write_workbook(
    path: Path, header: list[Any], rows: Iterable[tuple[list[Any], Any]], notes: list[str]
) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet, bold = book.add_worksheet("table"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, min(len(header), 20) - 1, 14)

        def put(row: int, cells: list[Any], style: Any = None) -> None:
            # write() would take text for formulas and links.
            for column, cell in enumerate(cells):
                (sheet.write_string if isinstance(cell, str) else sheet.write)(row, column, cell, style)

        put(0, header, bold)
        for number, (cells, values) in enumerate(rows, 1):
            put(number, cells)
            for column in np.flatnonzero(np.isfinite(values)).tolist():
                sheet.write_number(number, len(cells) + column, float(values[column]))
        if notes:
            sheet = book.add_worksheet("notes")
            for number, note in enumerate(notes):
                put(number, [note])


def _write_library(
    path: Path, values: Array, bands: Array, unit: str, quantity: str, samples: pd.DataFrame
) -> None:
    if (old := path.with_suffix(".hdr")).is_file() and b"spectral library" not in old.read_bytes().lower():
        raise ValueError(
            f"Writing '{path}' would overwrite '{old}', the header of an image. Choose another name."
        )
    # ENVI lists have no quoting, so commas, braces and letters beyond ASCII are percent-encoded.
    entries = {
        "wavelength units": "Nanometers" if unit == "nm" else "Wavenumber",
        "wavelength": bands.tolist(),
        "spectra names": [quote(str(name), _ENVI_SAFE) for name in samples.index],
        "spectra quantity": quantity,
    }
    with atomic_write(path) as target:
        values.astype("<f8", copy=False).tofile(target)
        envi.write_header(target.with_suffix(".hdr"), (*values.shape, 1), "<f8", entries, library=True)
    if len(samples.columns):
        warn(
            f"An ENVI library holds no lab values, so '{path.name}' lacks "
            f"{format_list(samples.columns)}. CSV and Excel keep them."
        )
