"""Bring the scans of one or many files onto one grid, one quantity and one scale."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, centred, safe_divide, sum_squares
from spectra._utils.messages import format_count, format_list
from spectra.bands import quantities
from spectra.bands.axis import resolve_unit, unbroken_runs
from spectra.bands.filters import interpolation
from spectra.bands.inference import interpret
from spectra.core.spectra import Spectra
from spectra.formats.detect import reading
from spectra.formats.scans import ReadError, Scans

# Instruments of one type drift by less: in spacing, and at the ends as a share of the range.
_STEP_DRIFT, _END_DRIFT = 0.05, 0.01


def combine(
    names: list[str], parts: list[Scans], unit: str | None, quantity: str | None, scale: float | None
) -> Spectra:
    spectra, notes = _on_one_grid(names, parts, unit)
    owner = np.repeat(np.arange(len(parts)), [len(part.values) for part in parts])
    kinds: dict[Any, list[int]] = defaultdict(list)
    for number, part in enumerate(parts):
        kinds[quantity or part.quantity, scale or part.scale].append(number)
    found: dict[str, list[str]] = defaultdict(list)
    for (stated_quantity, stated_scale), members in kinds.items():
        rows = slice(None) if len(kinds) == 1 else np.isin(owner, members)
        values = spectra.values[rows]
        with reading(names[members[0]]):
            said = interpret(values, spectra.bands, spectra.unit, stated_quantity, stated_scale)
        if len(members) > 1 and None in (stated_quantity, stated_scale):
            _refuse_odd_files(
                spectra[rows], np.array(names)[owner[rows]], said.quantity, stated_quantity, stated_scale
            )
        if said.scale != 1:
            spectra.values[rows] /= said.scale
        found[said.quantity] += [names[number] for number in members]
        notes += said.notes
    if len(found) > 1:
        raise _mixture("quantity", found)
    spectra.quantity = quantities.quantity_named(next(iter(found)))
    spectra.samples = _samples(parts)
    spectra.notes = tuple(dict.fromkeys([*(note for part in parts for note in part.notes), *notes]))
    return spectra


def _mixture(what: str, kinds: dict[str, Any]) -> ReadError:
    ranked = sorted(kinds.items(), key=lambda item: len(item[1]))
    parts = format_list((f"{kind} in {format_list(files, 3)}" for kind, files in ranked), quote=False)
    return ReadError(f"The files differ in {what}: {parts}. Read each kind on its own.")


def _on_one_grid(names: list[str], parts: list[Scans], unit: str | None) -> tuple[Spectra, tuple[str, ...]]:
    members: dict[Any, list[int]] = defaultdict(list)
    # Files of one instrument often share the very same array, which then is hashed once.
    keys = {
        identity: bands.tobytes()
        for identity, bands in {id(part.bands): part.bands for part in parts}.items()
    }
    for number, part in enumerate(parts):
        members[keys[id(part.bands)], part.unit].append(number)
    grids = []
    for numbers in sorted(members.values(), key=len, reverse=True):
        first = parts[numbers[0]]
        values = first.values if len(numbers) == 1 else np.concatenate([parts[n].values for n in numbers])
        with reading(names[numbers[0]]):
            bands, found = resolve_unit(first.bands, unit or first.unit)
            grids.append((numbers, Spectra(values, bands, unit=found)))
    main = grids[0][1]
    if len(grids) == 1:
        return main, ()
    if not all(_is_drift(other, main) for _, other in grids):
        kinds: dict[str, list[str]] = defaultdict(list)
        for numbers, grid in grids:
            kinds[f"{len(grid.bands)} bands from {grid.bands[0]:g} to {grid.bands[-1]:g} {grid.unit}"] += [
                names[n] for n in numbers
            ]
        raise _mixture("their bands", kinds)
    low, high = max(grid.bands[0] for _, grid in grids), min(grid.bands[-1] for _, grid in grids)
    bands = main.bands[(main.bands >= low - 1e-3) & (main.bands <= high + 1e-3)]
    owner = np.repeat(np.arange(len(parts)), [len(part.values) for part in parts])
    values = np.empty((len(owner), len(bands)))
    for numbers, grid in grids:
        values[np.isin(owner, numbers)] = interpolation(grid.bands, unbroken_runs(grid.bands), bands, 4)(
            grid.values
        )
    moved = [names[n] for numbers, _ in grids[1:] for n in numbers]
    note = (
        f"The grids differ slightly, so {format_count(len(moved), 'file')} ({format_list(moved, 3)}) went by cubic "
        f"interpolation onto that of '{names[grids[0][0][0]]}', over the range that all share."
    )
    return Spectra(values, bands, unit=main.unit), (note,)


def _is_drift(other: Spectra, main: Spectra) -> bool:
    ends = np.abs(other.bands[[0, -1]] - main.bands[[0, -1]]).max()
    alike = abs(len(other.bands) / len(main.bands) - 1) <= _STEP_DRIFT and len(other.runs) == len(main.runs)
    return bool(other.unit == main.unit and alike and ends <= _END_DRIFT * np.ptp(main.bands))


def _refuse_odd_files(
    spectra: Spectra, files: Array, quantity: str, stated: str | None, scale: float | None
) -> None:
    """Unlabelled files are judged as a set, which would hide a few of another kind."""
    levels = pd.Series(quantities.typical_values(spectra.values)).groupby(files).median()
    small, large = levels <= quantities.LARGEST_FRACTION, levels > 4
    if scale is None and small.any() and large.any() and levels[large].median() > 20 * levels[small].median():
        raise _mixture(
            "scale", {"values under 1.5": levels.index[small], "far larger ones": levels.index[large]}
        )
    if stated is None:
        shapes = centred(np.nan_to_num(spectra.values[:, :: max(1, len(spectra.bands) // 100)]).T).T
        shapes = safe_divide(shapes, np.sqrt(sum_squares(shapes))[:, None])
        likeness = (
            pd.Series(shapes @ shapes[np.argmax(np.abs(shapes @ shapes.mean(axis=0)))])
            .groupby(files)
            .median()
        )
        sides = [likeness.index[likeness > 0], likeness.index[likeness < -0.5]]
        said = {
            interpret(
                spectra.values[np.isin(files, side)], spectra.bands, spectra.unit, None, scale
            ).quantity: side
            for side in sides
            if len(side)
        }
        if {"reflectance", "absorbance"} <= said.keys():
            raise _mixture("quantity, to judge by their shape", said)


def _samples(parts: list[Scans]) -> pd.DataFrame:
    counts = [len(part.values) for part in parts]
    ids = pd.RangeIndex(sum(counts), name="id")
    if any(part.ids is not None for part in parts):
        named = (
            [f"{part.columns['file']}:{row + 1}" for row in range(count)] if part.ids is None else part.ids
            for part, count in zip(parts, counts, strict=True)
        )
        ids = pd.Index([name for part in named for name in part], name=parts[0].id_name)
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part.columns):
        cells: list[Any] = [part.columns.get(name) for part in parts]
        if len(parts) == 1 and np.ndim(cells[0]):
            columns[name] = cells[0]
        elif any(not isinstance(cell, str) or cell for cell in cells):
            columns[name] = [
                one for cell, count in zip(cells, counts, strict=True) for one in _each(cell, count)
            ]
    return pd.DataFrame(columns, ids)


def _each(cell: Any, count: int) -> Iterable[Any]:
    return cell if hasattr(cell, "__len__") and not isinstance(cell, str) else [cell] * count
