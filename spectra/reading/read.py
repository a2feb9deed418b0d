"""The one way in: files, folders and DataFrames to Spectra."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from spectra.bands.axis import resolve_unit
from spectra.bands.inference import scale_named
from spectra.bands.quantities import quantity_named
from spectra.core.spectra import Spectra
from spectra.formats.detect import reading
from spectra.formats.scans import Options
from spectra.formats.tables.sample_columns import as_text
from spectra.reading.combine import combine
from spectra.reading.frames import read_frame
from spectra.reading.id_matching import by_pattern
from spectra.reading.lab import LabTable, join_lab, lab_tables
from spectra.reading.sources import read_files


def read(
    source: Any,
    *,
    lab: Any = None,
    quantity: str | None = None,
    unit: str | None = None,
    scale: float | str | None = None,
    id_column: str | None = None,
    id_pattern: str | None = None,
    sheet: str | None = None,
    bands: Any = None,
    encoding: str | None = None,
    skip_damaged: bool = False,
) -> Spectra:
    """Read spectra from a file, a folder, a pattern such as "scans/*.asd", a list of those, or a DataFrame.

    What you or the file state wins; the rest is inferred, and the result's display says how. Reflectance and
    transmittance come back as fractions, and µm as nm.

    Parameters
    ----------
    lab : file or DataFrame, optional
        Lab values, joined by sample id. Scans such as "A12_rep2" find the lab's "A12".
    quantity : "reflectance", "absorbance", "transmittance", "kubelka_munk" or "counts"
    unit : "nm", "um" or "cm-1"
    scale : "fraction", "percent", or the number that stands for 1
    id_column : str, optional
        The column of sample ids, in the table of spectra or in the lab's.
    id_pattern : str, optional
        A regular expression whose group is the sample id within a scan's name.
    sheet : str, optional
        The sheet of a workbook that holds the spectra.
    bands : sequence of numbers, optional
        The wavelengths of a table that has none.
    encoding : str, optional
        Of text files, such as "cp1252".
    skip_damaged : bool
        Leave out the files that cannot be read, with a warning that names them.

    Examples
    --------
    >>> table = pd.DataFrame({"id": ["A1"], "som": [2.1], "X500": [12.0], "X600": [21.0]})
    >>> read(table, quantity="reflectance").values
    array([[0.12, 0.21]])
    """
    quantity = quantity and quantity_named(quantity)
    divisor = None if scale is None else scale_named(scale)
    if unit is not None:
        resolve_unit(np.ones(1), unit)
    tables = [] if lab is None else lab_tables(lab, encoding)
    in_lab = any(id_column in table.columns for table in tables)
    options = Options(unit, None if bands is None else list(bands), encoding, sheet, id_column, in_lab)
    notes: tuple[str, ...] = ()
    if isinstance(source, Spectra):
        source = source.to_frame()
    if isinstance(source, pd.DataFrame):
        with reading("the DataFrame"):
            names, parts = ["the DataFrame"], [read_frame(source, options)]
    else:
        found, notes = read_files(source, options, lab, skip_damaged)
        names, parts = [str(path) for path, _ in found], [scans for _, scans in found]
        headers = Counter(name for scans in parts if scans.file_ids for name in set(scans.ids))
        for path, scans in found:
            if scans.file_ids and len(scans.ids) == 1 and headers[scans.ids[0]] > 1:
                scans.ids = scans.file_ids
            if len(found) > 1 or len(scans.values) == 1:
                scans.columns.setdefault("file", path.name)
    spectra = combine(names, parts, unit, quantity, divisor)
    spectra.notes += notes
    if id_pattern is not None:
        scan_names = as_text(spectra.samples.index)
        ids = pd.Index(by_pattern(scan_names, id_pattern), name=spectra.samples.index.name)
        spectra.samples = spectra.samples.assign(scan=scan_names).set_axis(ids)
    if lab is not None:
        join_lab(spectra, tables, id_column, required=True)
    else:
        for name, part in zip(names, parts, strict=True):
            if part.lab_sheets:
                with reading(name):
                    sheets = [LabTable.of_grid(grid, f"sheet {grid.name!r}") for grid in part.lab_sheets]
                    join_lab(spectra, sheets, id_column, required=False)
    return spectra
