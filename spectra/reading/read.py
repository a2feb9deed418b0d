"""The one way in: files, folders and DataFrames to Spectra."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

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
from spectra.reading.file_ids import add_folders_to_ids, settle_ids_of_tables
from spectra.reading.frames import read_frame
from spectra.reading.id_matching import extract_ids
from spectra.reading.lab_join import join_lab, join_other_sheets
from spectra.reading.lab_tables import read_lab_tables
from spectra.reading.sources import read_files

FileName = str | PathLike[str]


def read(
    source: FileName | Iterable[FileName] | pd.DataFrame | Spectra,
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
    source : str, Path, list of those, or DataFrame
        A file, a folder, or a pattern such as ``"scans/*.asd"``. A file is known by its content: ASD,
        Spectral Evolution, SVC, Bruker OPUS, OMNIC, PerkinElmer, FOSS, Galactic SPC, JCAMP-DX, an ENVI
        library, a workbook or delimited text. A table may hold its spectra in rows, in columns or in long
        form. In a folder, files that hold no spectra are passed over, and the result names them.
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
        The sheet of a workbook that holds the spectra, if several do.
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

    if isinstance(source, Spectra):
        source = source.to_frame()
    notes: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    if isinstance(source, pd.DataFrame):
        names = ["the DataFrame"]
        with reading(names[0]):
            parts = [read_frame(source, options)]
    else:
        scans_by_file, notes = read_files(source, options, lab, skip_damaged)
        names = [str(path) for path in scans_by_file]
        parts = list(scans_by_file.values())
        files = tuple(path.absolute() for path in scans_by_file)
    spectra = combine(names, parts, unit, quantity, divisor)
    spectra.notes += notes

    add_folders_to_ids(spectra, names, parts)
    if id_pattern is not None:
        _apply_id_pattern(spectra, id_pattern)
    if lab is None:
        join_other_sheets(spectra, names, parts, id_column)
    if id_pattern is None:
        settle_ids_of_tables(spectra, names, parts)
    if lab is not None:
        join_lab(spectra, lab_tables, id_column, required=True)
    spectra._origin = Origin(files, len(spectra), spectra.bands, tuple(spectra.samples.columns))
    return spectra


def _apply_id_pattern(spectra: Spectra, id_pattern: str) -> None:
    scan_names = as_text(spectra.samples.index)
    ids = pd.Index(extract_ids(scan_names, id_pattern), name=spectra.samples.index.name)
    spectra.samples = spectra.samples.assign(scan=scan_names).set_axis(ids)
