"""Make one Spectra of the scans of one or many files, with one quantity and one scale."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, centred, safe_divide, sum_squares
from spectra._utils.messages import format_list, warn
from spectra.bands import quantities
from spectra.bands.headers import MANY_BANDS
from spectra.bands.inference import interpret
from spectra.core.spectra import Spectra
from spectra.formats.errors import ReadError, reading
from spectra.formats.scans import Scans
from spectra.reading.common_axis import file_numbers, mixed_files_error, on_common_axis

# Files are in percent among fractions if their values exceed any absorbance, and are many times larger.
_MAX_ABSORBANCE = 4
_MIN_SCALE_RATIO = 20
# Absorbance mirrors reflectance, so the two correlate below this.
_MIRRORED_CORRELATION = -0.5
_BANDS_FOR_SHAPE = 100
# Instruments blank a few bands at their ends, but not so many.
_ZERO_SHARE = 0.15
_MIN_ZERO_BANDS = 5


def combine(
    names: list[str], parts: list[Scans], unit: str | None, quantity: str | None, scale: float | None
) -> Spectra:
    """`names` are the files, for messages. What the user states goes before what the files do."""
    spectra, notes = on_common_axis(names, parts, unit)
    file_of_row = file_numbers(parts)
    notes += _zero_end_notes(spectra, names, file_of_row)

    # Files that state the same are interpreted together.
    files_by_statement = defaultdict(list)
    for number, part in enumerate(parts):
        files_by_statement[quantity or part.quantity, scale or part.scale].append(number)

    names_by_quantity: dict[str, list[str]] = defaultdict(list)
    for (stated_quantity, stated_scale), files in files_by_statement.items():
        # A slice makes no copy.
        rows = slice(None) if len(files) == len(parts) else np.isin(file_of_row, files)
        with reading(names[files[0]]):
            inferred = interpret(
                spectra.values[rows], spectra.bands, spectra.unit, stated_quantity, stated_scale
            )
        if scale is None:
            _refuse_mixed_rows(spectra.values[rows], file_of_row[rows], names, parts)
        if len(files) > 1 and (stated_quantity is None or stated_scale is None):
            # Judging the files as a set would hide a few of another kind.
            unlabelled = spectra[rows]
            name_of_row = np.array(names)[file_of_row[rows]]
            if stated_scale is None:
                _refuse_mixed_scales(unlabelled, name_of_row)
            if stated_quantity is None:
                _refuse_mirrored_shapes(unlabelled, name_of_row, stated_scale)
        if inferred.scale != 1:
            spectra.values[rows] /= inferred.scale
        names_by_quantity[inferred.quantity] += [names[number] for number in files]
        notes += inferred.notes
    if len(names_by_quantity) > 1:
        raise mixed_files_error("quantity", names_by_quantity)

    spectra.quantity = quantities.quantity_named(next(iter(names_by_quantity)))
    spectra.samples = pd.DataFrame(_combined_columns(parts), index=_combined_ids(parts))
    spectra.breaks = tuple(sorted({gap for part in parts for gap in part.breaks}))
    file_notes = [note for part in parts for note in part.notes]
    spectra.notes = tuple(dict.fromkeys([*file_notes, *notes]))
    return spectra


def _zero_end_notes(spectra: Spectra, names: list[str], file_of_row: Array) -> tuple[str, ...]:
    """A copy that broke off can leave a file its full size, with zeros for the rest."""
    n_end_bands = max(_MIN_ZERO_BANDS, int(_ZERO_SHARE * len(spectra.bands)))
    starts_with_zeros = ~spectra.values[:, :n_end_bands].any(axis=1)
    ends_with_zeros = ~spectra.values[:, -n_end_bands:].any(axis=1)
    rows = np.flatnonzero(starts_with_zeros | ends_with_zeros)
    if not len(rows) or len(spectra.bands) < MANY_BANDS:
        return ()
    files = format_list([names[number] for number in np.unique(file_of_row[rows])])
    return (
        warn(f"Spectra {format_list((rows + 1).tolist())} are all zeros at one end: {files} may be damaged."),
    )


def _refuse_mixed_scales(spectra: Spectra, name_of_row: Array) -> None:
    levels = pd.Series(quantities.typical_values(spectra.values)).groupby(name_of_row).median()
    small = levels[levels <= quantities.LARGEST_FRACTION]
    large = levels[levels > _MAX_ABSORBANCE]
    if len(small) and len(large) and large.median() > _MIN_SCALE_RATIO * small.median():
        raise mixed_files_error("scale", {"values under 1.5": small.index, "far larger ones": large.index})


def _refuse_mixed_rows(values: Array, file_of_row: Array, names: list[str], parts: list[Scans]) -> None:
    """Refuse a table with fractions among percent. A dark or failed scan is lower still, and passes."""
    levels = quantities.typical_values(values)
    is_large = levels > _MAX_ABSORBANCE
    for number in np.intersect1d(file_of_row[is_large], file_of_row[~is_large]):
        own_levels = levels[file_of_row == number]
        large = own_levels[own_levels > _MAX_ABSORBANCE]
        is_fraction = (100 * own_levels > large.min() / 3) & (own_levels < large.min() / _MIN_SCALE_RATIO)
        if is_fraction.any() and np.median(large) <= 100:
            is_odd = is_fraction if is_fraction.sum() <= len(large) else own_levels > _MAX_ABSORBANCE
            ids = np.array(parts[number].ids or range(len(own_levels)))
            raise ReadError(
                f"The spectra of '{names[number]}' differ in scale: {format_list(ids[is_odd].tolist())} lie "
                f"around {np.median(own_levels[is_odd]):.2g}, and the others around "
                f"{np.median(own_levels[~is_odd]):.2g}, like fractions and percent. Convert them to one "
                "scale, or state it with scale=."
            )


def _refuse_mirrored_shapes(spectra: Spectra, name_of_row: Array, scale: float | None) -> None:
    correlations = pd.Series(_correlation_with_typical(spectra.values)).groupby(name_of_row).median()
    alike = correlations.index[correlations > 0]
    mirrored = correlations.index[correlations < _MIRRORED_CORRELATION]

    names_by_quantity = {}
    for names in (alike, mirrored):
        if len(names):
            values = spectra.values[np.isin(name_of_row, names)]
            inferred = interpret(values, spectra.bands, spectra.unit, None, scale)
            names_by_quantity[inferred.quantity] = names
    if "reflectance" in names_by_quantity and "absorbance" in names_by_quantity:
        raise mixed_files_error("quantity, to judge by their shape", names_by_quantity)


def _correlation_with_typical(values: Array) -> Array:
    """The correlation of each spectrum with the one that is most like the mean, or like its mirror image."""
    step = max(1, values.shape[1] // _BANDS_FOR_SHAPE)
    thinned = np.nan_to_num(values[:, ::step])
    deviations = centred(thinned.T).T
    lengths = np.sqrt(sum_squares(deviations))
    shapes = safe_divide(deviations, lengths[:, np.newaxis])
    typical = np.argmax(np.abs(shapes @ shapes.mean(axis=0)))
    return shapes @ shapes[typical]


def _combined_ids(parts: list[Scans]) -> pd.Index:
    if all(part.ids is None for part in parts):
        return pd.RangeIndex(sum(len(part.values) for part in parts), name="id")
    ids = []
    for part in parts:
        if part.ids is None:
            ids += [f"{part.columns['file']}:{row + 1}" for row in range(len(part.values))]
        else:
            ids += part.ids
    return pd.Index(ids, name=parts[0].id_name)


def _combined_columns(parts: list[Scans]) -> dict[Any, Any]:
    """Each column that any file has, unless it is blank in all."""
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part.columns):
        entries: list[Any] = [part.columns.get(name) for part in parts]
        if len(parts) == 1 and np.ndim(entries[0]):
            # As it is, which keeps its type.
            columns[name] = entries[0]
        elif not all(isinstance(entry, str) and not entry for entry in entries):
            columns[name] = _cell_for_each_row(entries, parts)
    return columns


def _cell_for_each_row(entries: list[Any], parts: list[Scans]) -> list[Any]:
    """A file's entry is one value for all its spectra, or a value for each."""
    cells: list[Any] = []
    for entry, part in zip(entries, parts, strict=True):
        if hasattr(entry, "__len__") and not isinstance(entry, str):
            cells.extend(entry)
        else:
            cells.extend([entry] * len(part.values))
    return cells
