"""Not every column beside an axis is a sample."""

from itertools import permutations

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands.quantities import typical_values
from spectra.formats.roles import AXIS, BASELINE, DARK, DEVIATION, RAW_COUNTS, REFERENCE, SAMPLE, role_of
from spectra.formats.tables.likeness import MIN_SURE_BAND, is_in_order, is_second_axis, is_similar_level
from spectra.formats.tables.statements import stated_quantity

# A file of one scan may have columns for dark, reference, target, reflectance and deviation.
_MAX_COLUMNS_OF_ONE_SCAN = 5
# A reference in counts is larger than any percentage.
_MIN_REFERENCE_COUNTS = 150
_MAX_DEVIATION_SHARE = 0.5
# Exports round their numbers.
_TOLERANCE = 2e-3


def column_roles(labels: list[str], values: Array, bands: Array) -> list[str]:
    """The role of each column, by its values where they show it and else by its label."""
    roles = [role_of(label) for label in labels]
    levels = typical_values(values)
    level = float(np.nanmin(levels))
    for number, column in enumerate(values):
        if _restates_axis(column, bands):
            roles[number] = AXIS
        elif _is_another_axis(column, roles[number], bands, level):
            name = f" ({labels[number]!r})" if labels[number] else ""
            raise ValueError(f"it has a second, different axis{name}. Save each spectrum on its own.")
        elif roles[number] == AXIS and np.nanmax(column) < MIN_SURE_BAND:
            # A sample may be called "WL 3".
            roles[number] = SAMPLE
        elif roles[number] == DEVIATION and levels[number] > _MAX_DEVIATION_SHARE * np.nanmax(levels):
            # Or "SD".
            roles[number] = SAMPLE

    measured = [number for number, role in enumerate(roles) if role not in (AXIS, DEVIATION)]
    if len(measured) <= _MAX_COLUMNS_OF_ONE_SCAN:
        for number, role in _parts_of_a_ratio(values, measured).items():
            roles[number] = role
        _mark_counts_beside_a_result(labels, roles, values)

    # A file of nothing but counts, or of a reference alone, is read for what it has.
    kept = next((role for role in (SAMPLE, RAW_COUNTS, REFERENCE, BASELINE, DARK) if role in roles), SAMPLE)
    return [SAMPLE if role == kept else role for role in roles]


def _restates_axis(column: Array, bands: Array) -> bool:
    """Whether a column is the axis again, in any unit, or the number of each band."""
    if column[0] in (0, 1) and len(column) > 2 and (np.diff(column) == 1).all():
        return True
    for axis in (bands, bands / 1000, bands * 1000, 1e7 / bands, 1e4 / bands):
        is_the_same_unit = axis is bands
        tolerance = 1e-5 if is_the_same_unit else _TOLERANCE
        if abs(column[0] - axis[0]) <= tolerance * axis[0] and np.allclose(column, axis, rtol=tolerance):
            return True
    return False


def _is_another_axis(column: Array, role: str, bands: Array, level: float) -> bool:
    if role == AXIS:
        return is_in_order(column[~np.isnan(column)]) and is_similar_level(column, bands)
    return role == SAMPLE and is_second_axis(column, bands, level)


def _parts_of_a_ratio(values: Array, columns: list[int]) -> dict[int, str]:
    """The roles, if one column is (counts − dark) / (reference − dark) of others, with or without a dark."""
    levels = typical_values(values)
    for result, counts, reference in permutations(columns, 3):
        if not levels[result] < _MIN_REFERENCE_COUNTS < levels[reference]:
            continue
        for dark in [*(set(columns) - {result, counts, reference}), None]:
            offset = 0 if dark is None else values[dark]
            ratio = (values[counts] - offset) / (values[reference] - offset)
            for expected in (ratio, 100 * ratio, -np.log10(ratio)):
                if np.isclose(values[result], expected, rtol=_TOLERANCE).mean() > 0.5:
                    roles = {result: SAMPLE, counts: RAW_COUNTS, reference: REFERENCE}
                    return roles if dark is None else roles | {dark: DARK}
    return {}


def _mark_counts_beside_a_result(labels: list[str], roles: list[str], values: Array) -> None:
    """Beside a dark or a reference and a column such as "Reflectance", far larger values are counts."""
    samples = [number for number, role in enumerate(roles) if role == SAMPLE]
    results = [number for number in samples if stated_quantity(labels[number])[0] not in (None, "counts")]
    if results and (DARK in roles or REFERENCE in roles):
        for number in set(samples) - set(results):
            if not is_similar_level(values[number], values[results]):
                roles[number] = RAW_COUNTS
