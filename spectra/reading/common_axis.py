"""Bring the scans of several files onto one set of bands."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.messages import format_count, format_list, warn
from spectra.bands.axis import resolve_unit, unbroken_runs
from spectra.bands.filters import interpolation
from spectra.core.spectra import Spectra
from spectra.formats.errors import ReadError, reading
from spectra.formats.scans import Scans

# Instruments of one type drift by less: in spacing, and at the ends as a share of the range.
_MAX_STEP_DRIFT = 0.05
_MAX_END_DRIFT = 0.01
_BAND_TOLERANCE = 1e-3
_CUBIC_POINTS = 4
_MAX_LISTED_FILES = 3


class _AxisGroup(NamedTuple):
    """The files that have the very same bands, by number, and all their spectra."""

    files: list[int]
    spectra: Spectra


def on_common_axis(names: list[str], parts: list[Scans], unit: str | None) -> tuple[Spectra, tuple[str, ...]]:
    """All values, in order, on the bands that most files have; and a note if any had to move."""
    groups = _group_by_axis(names, parts, unit)
    main = groups[0].spectra
    if len(groups) == 1:
        return main, ()
    if not all(_differs_only_by_drift(group.spectra, main) for group in groups):
        raise _different_bands_error(names, groups)

    first_shared = max(group.spectra.bands[0] for group in groups)
    last_shared = min(group.spectra.bands[-1] for group in groups)
    is_shared = (main.bands >= first_shared - _BAND_TOLERANCE) & (main.bands <= last_shared + _BAND_TOLERANCE)
    bands = main.bands[is_shared]

    file_of_row = file_numbers(parts)
    values = np.empty((len(file_of_row), len(bands)))
    for files, spectra in groups:
        interpolate = interpolation(spectra.bands, unbroken_runs(spectra.bands), bands, _CUBIC_POINTS)
        values[np.isin(file_of_row, files)] = interpolate(spectra.values)

    main_file = groups[0].files[0]
    moved = [names[number] for group in groups[1:] for number in group.files]
    note = (
        f"The grids differ slightly, so {format_count(len(moved), 'file')} "
        f"({format_list(moved, _MAX_LISTED_FILES)}) went by cubic interpolation onto that of "
        f"'{names[main_file]}', over the range that all share."
    )
    return Spectra(values, bands, unit=main.unit), (note, *_cut_short_notes(names, groups))


def _cut_short_notes(names: list[str], groups: list[_AxisGroup]) -> list[str]:
    """Drift moves bands, whereas a file that broke off has the very bands of the others, but fewer."""
    longest = max((group.spectra.bands for group in groups), key=len)
    notes = []
    for files, spectra in groups:
        if len(spectra.bands) < len(longest) and np.isin(spectra.bands, longest).all():
            listed = format_list([names[number] for number in files], _MAX_LISTED_FILES)
            notes.append(warn(f"{listed} may be cut short: {len(spectra.bands)} of {len(longest)} bands."))
    return notes


def file_numbers(parts: list[Scans]) -> Array:
    """For each row of the combined spectra, the number of the file that it came from."""
    return np.repeat(np.arange(len(parts)), [len(part.values) for part in parts])


def mixed_files_error(difference: str, files_by_kind: Mapping[str, Collection[str]]) -> ReadError:
    """The rarest kind is named first, as the likeliest to be there by mistake."""
    kinds = sorted(files_by_kind, key=lambda kind: len(files_by_kind[kind]))
    described = [f"{kind} in {format_list(files_by_kind[kind], _MAX_LISTED_FILES)}" for kind in kinds]
    return ReadError(
        f"The files differ in {difference}: {format_list(described, quote=False)}. Read each kind on its own."
    )


def _group_by_axis(names: list[str], parts: list[Scans], unit: str | None) -> list[_AxisGroup]:
    """The groups, from the one with most files down."""
    # Files of one instrument often share the very same array, which then is hashed once.
    distinct_arrays = {id(part.bands): part.bands for part in parts}
    axis_bytes = {identity: bands.tobytes() for identity, bands in distinct_arrays.items()}
    files_by_axis = defaultdict(list)
    for number, part in enumerate(parts):
        files_by_axis[axis_bytes[id(part.bands)], part.unit].append(number)

    groups = []
    for files in sorted(files_by_axis.values(), key=len, reverse=True):
        first = parts[files[0]]
        values = (
            first.values if len(files) == 1 else np.concatenate([parts[number].values for number in files])
        )
        with reading(names[files[0]]):
            bands, resolved_unit = resolve_unit(first.bands, unit or first.unit)
            groups.append(_AxisGroup(files, Spectra(values, bands, unit=resolved_unit)))
    return groups


def _differs_only_by_drift(other: Spectra, main: Spectra) -> bool:
    if other.unit != main.unit or len(other.runs) != len(main.runs):
        return False
    step_drift = abs(len(other.bands) / len(main.bands) - 1)
    end_drift = max(abs(other.bands[0] - main.bands[0]), abs(other.bands[-1] - main.bands[-1]))
    return bool(step_drift <= _MAX_STEP_DRIFT and end_drift <= _MAX_END_DRIFT * np.ptp(main.bands))


def _different_bands_error(names: list[str], groups: list[_AxisGroup]) -> ReadError:
    files_by_axis: dict[str, list[str]] = defaultdict(list)
    for files, spectra in groups:
        bands = spectra.bands
        description = f"{len(bands)} bands from {bands[0]:g} to {bands[-1]:g} {spectra.unit}"
        files_by_axis[description] += [names[number] for number in files]
    return mixed_files_error("their bands", files_by_axis)
