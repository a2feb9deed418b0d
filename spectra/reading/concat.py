"""Put several sets of spectra into one."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list
from spectra.bands import axis, quantities
from spectra.bands.filters import interpolation, locate
from spectra.core.conversion import convert, in_other_axis_unit
from spectra.core.frames import as_spectra
from spectra.core.origin import Origin
from spectra.core.spectra import Spectra
from spectra.reading.lab_units import LabSource, require_same_scale
from spectra.reading.shared_ids import counts_rows, settle_shared_ids

# Bands this close, as a share of their wavelength, differ only by rounding.
_BAND_TOLERANCE = 1e-6
_LINEAR_POINTS = 2


def concat(sets: Iterable[Spectra | pd.DataFrame] | Mapping[str, Spectra | pd.DataFrame]) -> Spectra:
    """Put several sets of spectra into one, on the range that all of them cover.

    The result has the quantity and the axis unit of the first set, and the bands of the coarsest, onto which
    the others are interpolated linearly. A gap in any set is a gap in the result.

    An id that several sets use stays one sample, unless it is a row number or its lab values conflict. Then
    it becomes "A1 (set 1)" and "A1 (set 2)".

    Parameters
    ----------
    sets : list or dict of Spectra or DataFrame
        The keys of a dict name the sets, in place of "set 1", "set 2" and so on.

    Returns
    -------
    Spectra
        All rows in order, with every lab column of any set. Its display says what was converted, cut,
        interpolated or renamed.

    Raises
    ------
    ValueError
        If the sets share no range, if their quantities do not convert, or if a lab column is plainly in
        different units.

    See Also
    --------
    read : Many files of one instrument at once.

    Examples
    --------
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> coarse = sp.transforms.Resample(range(500, 2401, 10)).fit_transform(soils[100:])
    >>> sp.concat([soils[:100], coarse]).shape
    (125, 191)
    """
    named = _named_sets(sets)
    notes = tuple(note for spectra in named.values() for note in spectra.notes)
    named, conversion_notes = _like_the_first(named)
    grid_name, grid = _common_grid(named)
    values = {name: _values_at(spectra, grid.bands) for name, spectra in named.items()}
    notes += conversion_notes + _notes_on_bands(named, grid, grid_name)

    notes += require_same_scale([LabSource(name, named[name].samples, values[name]) for name in named])
    samples, id_notes = _stacked_samples(named)
    all_notes = tuple(dict.fromkeys(notes + id_notes))
    all_values = np.concatenate(list(values.values()))
    return grid.replace(values=all_values, samples=samples, notes=all_notes, _origin=_joint_origin(named))


def _joint_origin(named: dict[str, Spectra]) -> Origin | None:
    """What all the sets were read from, so that saving cannot replace one of those files by less."""
    origins = [spectra._origin for spectra in named.values() if spectra._origin is not None]
    if not origins:
        return None
    return Origin(
        files=tuple(file for origin in origins for file in origin.files),
        n_rows=sum(origin.n_rows for origin in origins),
        bands=np.unique(np.concatenate([origin.bands for origin in origins])),
        columns=tuple(dict.fromkeys(name for origin in origins for name in origin.columns)),
    )


def _named_sets(
    sets: Iterable[Spectra | pd.DataFrame] | Mapping[str, Spectra | pd.DataFrame],
) -> dict[str, Spectra]:
    if isinstance(sets, Spectra | pd.DataFrame | str) or not isinstance(sets, Iterable):
        raise ValueError(
            f"concat takes a list of sets, as in concat([old, new]), not a {type(sets).__name__}."
        )
    if not isinstance(sets, Mapping):
        sets = {f"set {number}": spectra for number, spectra in enumerate(sets, start=1)}
    if not sets:
        raise ValueError("concat was given no sets. Pass a list, as in concat([old, new]).")
    named = {str(name): as_spectra(spectra, "concat") for name, spectra in sets.items()}
    with_rows = {name: spectra for name, spectra in named.items() if len(spectra)}
    return with_rows or named


def _like_the_first(named: dict[str, Spectra]) -> tuple[dict[str, Spectra], tuple[str, ...]]:
    """Each set in the quantity and the axis unit of the first."""
    first_name, first = next(iter(named.items()))
    converted = {}
    notes = []
    for name, spectra in named.items():
        if spectra.quantity != first.quantity:
            if not quantities.are_convertible(spectra.quantity, first.quantity):
                raise ValueError(
                    f"The sets differ in quantity: {first.quantity} in {first_name}, and {spectra.quantity} "
                    f"in {name}. Neither converts to the other. Pass spectra as measured, and state an "
                    "unknown quantity with read(..., quantity=)."
                )
            notes.append(f"The {spectra.quantity} of {name} was converted to {first.quantity}.")
            spectra = convert(spectra, first.quantity, f"concat, for {name},")
        elif spectra.quantity in quantities.FRACTIONS and len(spectra):
            _require_same_level(first_name, first, name, spectra)
        if spectra.unit != first.unit:
            if spectra.quantity not in quantities.MEASURED:
                raise ValueError(
                    f"The axis is in {first.unit} in {first_name}, and in {spectra.unit} in {name}, and "
                    "treated spectra do not convert. Join the sets as measured, and treat them afterwards."
                )
            notes.append(f"The axis of {name} was converted from {spectra.unit} to {first.unit}.")
            spectra = in_other_axis_unit(spectra)
        converted[name] = spectra
    return converted, tuple(notes)


def _require_same_level(first_name: str, first: Spectra, name: str, spectra: Spectra) -> None:
    first_level = quantities.median_level(first.values)
    level = quantities.median_level(spectra.values)
    if min(first_level, level) <= quantities.LARGEST_FRACTION < max(first_level, level):
        raise ValueError(
            f"The sets differ in scale: {first.quantity} lies around {first_level:.3g} in {first_name}, and "
            f"around {level:.3g} in {name}. Pass each through read, which turns percent into fractions."
        )


def _common_grid(named: dict[str, Spectra]) -> tuple[str, Spectra]:
    """The set with the fewest bands where all have some: its name, and its axis there, with no rows."""
    covered = {name: _is_covered_by_all(spectra.bands, named.values()) for name, spectra in named.items()}
    name = min(covered, key=lambda name: int(covered[name].sum()))
    if not covered[name].any():
        ranges = [f"{_describe_axis(spectra)} in {name}" for name, spectra in named.items()]
        raise ValueError(
            f"The sets share no range: {format_list(ranges, quote=False)}. Model each range on its own."
        )
    grid = named[name][:0].keep_bands(covered[name])

    # A finer set's gap may fall between two bands of the grid.
    gaps = {gap for spectra in named.values() for gap in axis.gap_midpoints(spectra.bands, spectra.runs)}
    inner_gaps = {gap for gap in gaps if grid.bands[0] < gap < grid.bands[-1]}
    runs = axis.unbroken_runs(grid.bands, inner_gaps.union(grid.breaks))
    return name, grid.replace(breaks=axis.gap_midpoints(grid.bands, runs))


def _is_covered_by_all(bands: Array, sets: Iterable[Spectra]) -> Array:
    is_covered = np.ones(len(bands), bool)
    for spectra in sets:
        _, _, distance_outside = locate(spectra.bands, spectra.runs, bands)
        is_covered &= distance_outside <= _BAND_TOLERANCE * bands
    return is_covered


def _positions_of(bands: Array, spectra: Spectra) -> Array | None:
    """Where the spectra have these very bands; None if they lack any."""
    nearest, _, _ = locate(spectra.bands, spectra.runs, bands)
    return nearest if np.allclose(spectra.bands[nearest], bands, rtol=_BAND_TOLERANCE, atol=0) else None


def _values_at(spectra: Spectra, bands: Array) -> Array:
    positions = _positions_of(bands, spectra)
    if positions is not None:
        return spectra.values.take(positions, axis=1)
    line = interpolation(spectra.bands, spectra.runs, bands, _LINEAR_POINTS)
    # Band by band, since the map's matrix product would spread one missing value over many bands.
    neighbours = spectra.values[:, line.sources]  # (spectra, bands, points)
    return np.einsum("sbp,bp->sb", neighbours, line.weights)


def _notes_on_bands(named: dict[str, Spectra], grid: Spectra, grid_name: str) -> tuple[str, ...]:
    notes = []
    for name, spectra in named.items():
        is_cut = ~_is_covered_by_all(spectra.bands, [grid])
        if is_cut.any():
            cut = axis.describe_mask(spectra.bands, is_cut, spectra.unit)
            notes.append(f"Cut from {name}, as not in every set: {cut}.")
        if _positions_of(grid.bands, spectra) is None:
            notes.append(f"The values of {name} were interpolated linearly onto the bands of {grid_name}.")
        elif np.count_nonzero(~is_cut) > len(grid.bands):
            notes.append(f"Of {name}, only the coarser bands of {grid_name} were kept.")
    return tuple(notes)


def _describe_axis(spectra: Spectra) -> str:
    return axis.describe_runs(spectra.bands, spectra.runs, spectra.unit)


def _stacked_samples(named: dict[str, Spectra]) -> tuple[pd.DataFrame, tuple[str, ...]]:
    tables = [spectra.samples.set_axis(spectra.samples.index.to_flat_index()) for spectra in named.values()]
    samples = pd.concat(tables)
    if samples.index.name is None and any(table.index.name for table in tables):
        samples.index.name = "id"
    source_of_row = np.repeat(list(named), [len(table) for table in tables])
    numbered = [name for name, spectra in named.items() if counts_rows(spectra.samples.index)]
    return settle_shared_ids(samples, source_of_row, numbered)
