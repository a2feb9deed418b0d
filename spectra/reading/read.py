"""The one way in: files, folders and DataFrames to Spectra."""

from collections.abc import Iterable, Iterator, ValuesView
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spectra.bands.axis import resolve_unit
from spectra.bands.inference import scale_named
from spectra.bands.quantities import quantity_named
from spectra.core.origin import Origin
from spectra.core.spectra import Spectra
from spectra.formats.errors import reading
from spectra.formats.scans import ReadOptions
from spectra.formats.tables.cells import as_text
from spectra.reading.combine import combine
from spectra.reading.concat import concat
from spectra.reading.file_ids import add_folders_to_ids, settle_ids_of_tables
from spectra.reading.frames import read_frame
from spectra.reading.id_matching import extract_ids
from spectra.reading.lab_join import join_lab, join_other_sheets
from spectra.reading.lab_tables import read_lab_tables
from spectra.reading.sources import read_files

FileName = str | PathLike[str]


def read(
    source: FileName | Iterable[FileName | pd.DataFrame | Spectra] | pd.DataFrame | Spectra,
    *,
    lab: FileName | pd.DataFrame | pd.Series | None = None,
    quantity: str | None = None,
    unit: str | None = None,
    scale: float | str | None = None,
    id_column: str | None = None,
    id_pattern: str | None = None,
    sheet: str | None = None,
    bands: Iterable[float] | None = None,
    encoding: str | None = None,
    skip_damaged: bool = False,
) -> Spectra:
    """Read spectra from instrument files, tables or a DataFrame, and join their lab values.

    What you state wins over what the file states. The rest is inferred, and the result's display says how.

    Parameters
    ----------
    source : str, Path, DataFrame, or list of those
        A file, a folder, or a pattern such as ``"scans/*.asd"``. A file is known by its content: ASD,
        Spectral Evolution, SVC, Bruker OPUS, OMNIC, PerkinElmer, FOSS, Galactic SPC, JCAMP-DX, an ENVI
        library, a workbook, delimited text, Parquet, or a file of R or MATLAB. A table may hold its spectra
        in rows, in columns or in long form. In a folder or a .zip, files that hold no spectra are passed
        over, and the result names them. Several DataFrames are joined as by `concat`.
    lab : str, Path or DataFrame, optional
        Lab values, joined by sample id. Scans such as "A12_rep2" find the lab's "A12", and a warning names
        the ids that find no match. Without `lab`, the other sheets of a workbook are searched.
    quantity : {"reflectance", "absorbance", "transmittance", "kubelka_munk", "counts"}, optional
        What the values measure.
    unit : {"nm", "um", "cm-1"}, optional
        The unit of the bands in the source.
    scale : {"fraction", "percent"} or float, optional
        The scale of the values in the source, or the number that stands for 1, such as 10000.
    id_column : str, optional
        The column of sample ids, in the table of spectra or in the lab's.
    id_pattern : str, optional
        A regular expression whose group is the sample id within a scan's name.
    sheet : str, optional
        The sheet of a workbook, or the object in an R or MATLAB file, that holds the spectra, if several do.
    bands : sequence of float, optional
        The wavelengths or wavenumbers of a table whose headers give none.
    encoding : str, optional
        The encoding of text files, such as "cp1252".
    skip_damaged : bool, default False
        Leave out the files that cannot be read, with a warning that names them.

    Returns
    -------
    Spectra
        A row for each scan, with its id and lab values in `samples`. Reflectance and transmittance are
        fractions, and wavelengths are in nm.

    Raises
    ------
    ReadError
        If a file is missing or damaged, or if the files differ in their bands or in what they measure.
    ValueError
        If no lab id matches a scan, or if the lab gives different values for one sample.

    See Also
    --------
    example : Soils to try things on.
    Spectra.save : Write spectra so that they read back the same.

    Examples
    --------
    Band columns are known by their headers, and percent becomes fractions:

    >>> import pandas as pd
    >>> import spectra as sp
    >>> table = pd.DataFrame({"id": ["A1_rep1", "A1_rep2"], "X500": [12.0, 13.0], "X600": [21.0, 22.0]})
    >>> sp.read(table, quantity="reflectance").values
    array([[0.12, 0.21],
           [0.13, 0.22]])

    Replicate scans find their sample's lab values:

    >>> lab = pd.DataFrame({"id": ["A1"], "som": [2.1]})
    >>> soils = sp.read(table, lab=lab, quantity="reflectance")
    >>> soils.samples["som"].tolist()
    [2.1, 2.1]
    """
    # Misspelt arguments are refused before any file is opened.
    if quantity:
        quantity = quantity_named(quantity)
    divisor = None if scale is None else scale_named(scale)
    if unit is not None:
        resolve_unit(np.ones(1), unit)

    lab_tables = [] if lab is None else read_lab_tables(lab, encoding)
    options = ReadOptions(
        unit=unit,
        bands=None if bands is None else list(bands),
        encoding=encoding,
        sheet=sheet,
        id_column=id_column,
        id_column_in_lab=any(id_column in table.columns for table in lab_tables),
    )

    sets = []
    files: list[Path] = []
    for name, item in _name_the_sets(source).items():
        notes: tuple[str, ...] = ()
        if isinstance(item, Spectra | pd.DataFrame):
            frame = item.to_frame() if isinstance(item, Spectra) else item
            names = [name]
            with reading(name):
                parts = [read_frame(frame, options)]
        else:
            scans_by_file, notes = read_files(item, options, lab, skip_damaged)
            names = [str(path) for path in scans_by_file]
            parts = list(scans_by_file.values())
            files += [path.absolute() for path in scans_by_file]
        one_set = combine(names, parts, unit, quantity, divisor)
        one_set.notes += notes

        add_folders_to_ids(one_set, names, parts)
        if id_pattern is not None:
            _apply_id_pattern(one_set, id_pattern)
        if lab is None:
            join_other_sheets(one_set, names, parts, id_column)
        if id_pattern is None:
            settle_ids_of_tables(one_set, names, parts)
        sets.append(one_set)

    spectra = sets[0] if len(sets) == 1 else concat(sets)
    if lab is not None:
        join_lab(spectra, lab_tables, id_column, required=True)
    spectra._origin = Origin(tuple(files), len(spectra), spectra.bands, tuple(spectra.samples.columns))
    return spectra


def _name_the_sets(source: Any) -> dict[str, Any]:
    """A list with tables in it is read item by item. Any other source is one set."""
    is_list = isinstance(source, list | tuple | Iterator | ValuesView) and not hasattr(source, "read")
    if not is_list:
        return {"the DataFrame": source}
    items = list(source)
    if not any(isinstance(item, Spectra | pd.DataFrame) for item in items):
        return {"the files": items}
    return {f"set {number}": item for number, item in enumerate(items, start=1)}


def _apply_id_pattern(spectra: Spectra, id_pattern: str) -> None:
    scan_names = as_text(spectra.samples.index)
    ids = pd.Index(extract_ids(scan_names, id_pattern), name=spectra.samples.index.name)
    spectra.samples = spectra.samples.assign(scan=scan_names).set_axis(ids)
