"""Find the bands of a stored matrix: in its own names, or in a vector beside it."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, spaced_rows
from spectra._utils.messages import format_list
from spectra.bands.axis import unit_named
from spectra.bands.headers import MANY_BANDS, find_bands
from spectra.formats.roles import AXIS, role_of
from spectra.formats.scans import ReadOptions
from spectra.formats.stored.objects import Matrix

ROWS = 0
COLUMNS = 1
_MAX_PROBED_LINES = 50
# The axis of an instrument with several detectors may step back where they meet.
_MIN_SHARE_IN_ORDER = 0.95
# In standard deviations. Unrelated numbers, such as the lab values of a row of samples, have about 2.
_MAX_ROUGHNESS = 0.5
_WAVENUMBER_NAME = re.compile(r"(?i)wave[\W_]?num|^wn\b")


class MatrixAxis(NamedTuple):
    """Labels for the `dimension` along which a matrix has its bands, and the vector that gave them."""

    labels: list[Any]
    dimension: int
    vector_name: str | None = None
    unit: str | None = None


def find_axes(matrix: Matrix, vectors: dict[str, pd.Series], options: ReadOptions) -> list[MatrixAxis]:
    """The axes that fit best. More than one is a question for the user."""
    if matrix.values.dtype.kind not in "iuf" or not matrix.values.size:
        return []
    if options.bands is not None:
        given = [MatrixAxis(list(options.bands), dimension) for dimension in _fitting(matrix, options.bands)]
        return _along_one_dimension(matrix, given)

    from_vectors = _axes_from_vectors(matrix, vectors)
    named = [axis for axis in from_vectors if role_of(str(axis.vector_name)) == AXIS]
    stated = [*_own_axis(matrix.column_names, COLUMNS), *named]
    # Sample numbers can look like wavelengths, so without a statement the values must be smooth along them.
    unstated = [*_own_axis(matrix.row_names, ROWS), *from_vectors]
    long_enough = [axis for axis in unstated if len(axis.labels) >= MANY_BANDS]
    smooth = [axis for axis in long_enough if _looks_like_spectra(matrix.values, axis.dimension)]
    is_only_column_names = bool(stated) and not named
    axes = _along_one_dimension(matrix, [*stated, *smooth] if is_only_column_names else stated or smooth)

    own = [axis for axis in axes if axis.vector_name is None]
    in_wanted_unit = [axis for axis in axes if options.unit and axis.unit == unit_named(options.unit)]
    distinct = {tuple(axis.labels): axis for axis in own or in_wanted_unit or axes}
    return list(distinct.values())


def several_axes_error(name: str, axes: list[MatrixAxis]) -> ValueError:
    vector_names = format_list([axis.vector_name for axis in axes])
    return ValueError(
        f"{vector_names} could each be the axis of {name!r}. Give it with read(..., bands=...)."
    )


def _fitting(matrix: Matrix, labels: Any) -> list[int]:
    return [dimension for dimension in (COLUMNS, ROWS) if matrix.values.shape[dimension] == len(labels)]


def _own_axis(names: list[str] | None, dimension: int) -> list[MatrixAxis]:
    found = find_bands(names) if names else None
    # A few other columns may stand among the bands.
    if names and found and len(found.bands) > len(names) / 2:
        return [MatrixAxis(names, dimension)]
    return []


def _axes_from_vectors(matrix: Matrix, vectors: dict[str, pd.Series]) -> list[MatrixAxis]:
    axes = []
    for name, vector in vectors.items():
        dimensions = _fitting(matrix, vector)
        if dimensions and _could_be_bands(vector):
            unit = "cm-1" if _WAVENUMBER_NAME.search(name) else unit_named(re.split(r"[\W_]", name)[-1])
            axes += [MatrixAxis(vector.tolist(), dimension, name, unit) for dimension in dimensions]
    return axes


def _could_be_bands(vector: pd.Series) -> bool:
    found = find_bands(vector.tolist())
    if found is None or len(found.bands) < max(len(vector), 2):
        return False
    steps = np.diff(found.bands)
    return max((steps > 0).mean(), (steps < 0).mean()) >= _MIN_SHARE_IN_ORDER


def _along_one_dimension(matrix: Matrix, axes: list[MatrixAxis]) -> list[MatrixAxis]:
    if len({axis.dimension for axis in axes}) < 2:
        return axes
    dimension = COLUMNS if _is_smooth_along(matrix.values, COLUMNS) else ROWS
    return [axis for axis in axes if axis.dimension == dimension]


def _looks_like_spectra(values: Array, dimension: int) -> bool:
    spectra = values if dimension == COLUMNS else values.T
    spreads = pd.DataFrame(spaced_rows(spectra, _MAX_PROBED_LINES)).std(axis=1)
    return _roughness(spectra) < _MAX_ROUGHNESS * spreads.mean() and _is_smooth_along(values, dimension)


def _is_smooth_along(values: Array, dimension: int) -> bool:
    """Neighbouring bands are more alike than neighbouring samples."""
    spectra = values if dimension == COLUMNS else values.T
    return _roughness(spectra) <= _roughness(spectra.T)


def _roughness(lines: Array) -> float:
    """The mean size of the second differences along the lines."""
    differences = np.diff(spaced_rows(lines, _MAX_PROBED_LINES).astype(float), n=2, axis=1)
    sizes = np.abs(differences[np.isfinite(differences)])
    return float(sizes.mean()) if sizes.size else np.inf
