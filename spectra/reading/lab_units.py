"""Keep lab values in different units out of one column."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, evenly_spaced
from spectra._utils.messages import format_list, quoted, warn
from spectra.reading.lab_conflicts import is_measurement, without_limit_columns

_UNIT = re.compile(
    r"(?i)(wt|w/w|mass|vol)?\W*(%|‰|percent|pct|pp[mb]|fraction)\W*(w/w|wt|dm)?"
    r"|(da|[mµμuck])?(g|mol|eq|s)\W*[c+]?\W*(/|per)?\W*(100 ?g|kg|g|l|ha|[cd]?m)\W*[123¹²³]?"
)
_PER = re.compile(r"(kg|g|l|ha|[cd]?m)\^?[-⁻−][1¹]$")
_SAME_UNITS = {
    "percent": "%",
    "pct": "%",
    "wt%": "%",
    "g/100g": "%",
    "dag/kg": "%",
    "mg/g": "g/kg",
    "‰": "g/kg",
    "ppm": "mg/kg",
    "μg/g": "mg/kg",
    "meq/100g": "cmol/kg",
    "cmolc/kg": "cmol/kg",
    "cmol+/kg": "cmol/kg",
}

# Units are 10, 100 or more times apart. Two batches of like soils differ by less than half of that.
_MIN_UNIT_RATIO = 5
_MIN_DISTINCT_VALUES = 3
# Whole numbers may be depths or classes, unless they take many values.
_MIN_DISTINCT_WHOLE_NUMBERS = 6
_COMPARED_BANDS = 100
_COMPARED_SPECTRA = 500

# Fractions among percent leave an empty stretch this wide between the two.
_MIN_FRACTION_GAP = 15
_MIN_ROWS_OF_A_KIND = 2
_TEXTURE = re.compile(r"(?i)\b(clay|silt|sand)")


class LabSource(NamedTuple):
    """The lab values that one set or table gives, and the spectra that go with them, row for row."""

    name: str
    lab: pd.DataFrame
    spectra: Array


def is_unit(cell: str) -> bool:
    return _UNIT.fullmatch(cell.strip("()[] ")) is not None


def require_same_stated_units(units_by_place: Sequence[tuple[str, dict[Any, str]]]) -> None:
    """Refuse a column for which two tables, or two blocks of one, state different units."""
    for (first_place, first), (second_place, second) in combinations(units_by_place, 2):
        for name in first:
            if name in second and _usual_spelling(first[name]) != _usual_spelling(second[name]):
                raise ValueError(
                    f"The values of {quoted(name)} differ in unit: {first[name]!r} in {first_place}, and "
                    f"{second[name]!r} in {second_place}. Convert them to one unit."
                )


def _usual_spelling(unit: str) -> str:
    spelling = re.sub(r"[\s()\[\].·]", "", unit.casefold())
    spelling = _PER.sub(r"/\1", spelling)
    return _SAME_UNITS.get(spelling, spelling)


def require_same_scale(sources: Sequence[LabSource]) -> tuple[str, ...]:
    """Refuse a column that is many times larger in one source, unless the spectra differ too: then warn."""
    notes = []
    for first, second in combinations(sources, 2):
        for name in without_limit_columns(first.lab.columns.intersection(second.lab.columns)):
            if not _are_units_apart(first.lab[name], second.lab[name]):
                continue
            finding = (
                f"{quoted(name)} lies around {first.lab[name].median():.3g} in {first.name}, and around "
                f"{second.lab[name].median():.3g} in {second.name}"
            )
            first_spectra = first.spectra[first.lab[name].notna().to_numpy()]
            second_spectra = second.spectra[second.lab[name].notna().to_numpy()]
            if _are_similar(first_spectra, second_spectra):
                raise ValueError(
                    f"{finding}, though the spectra are alike. They seem to differ in unit, as % and g/kg "
                    "do. Convert them to one unit, or rename one of the columns."
                )
            notes.append(warn(f"{finding}. The spectra differ too, but check that the unit is the same."))
    return tuple(notes)


def _are_units_apart(first: pd.Series, second: pd.Series) -> bool:
    if not _varies_like_a_measurement(first) or not _varies_like_a_measurement(second):
        return False
    small, large = sorted([first.dropna(), second.dropna()], key=pd.Series.median)
    if small.median() <= 0 or large.median() < _MIN_UNIT_RATIO * small.median():
        return False
    return bool(small.quantile(0.75) < large.quantile(0.25))


def _varies_like_a_measurement(column: pd.Series) -> bool:
    if not is_measurement(column):
        return False
    values = np.unique(column.dropna().to_numpy(float))
    if (values % 1).any():
        return len(values) >= _MIN_DISTINCT_VALUES
    is_running_number = (np.diff(values) == 1).all()
    return len(values) >= _MIN_DISTINCT_WHOLE_NUMBERS and not is_running_number


def _are_similar(first: Array, second: Array) -> bool:
    """Whether the two mean spectra are as close as two spectra of one set typically are."""
    bands = evenly_spaced(first.shape[1], _COMPARED_BANDS)
    first = np.nan_to_num(first[np.ix_(evenly_spaced(len(first), _COMPARED_SPECTRA), bands)])
    second = np.nan_to_num(second[np.ix_(evenly_spaced(len(second), _COMPARED_SPECTRA), bands)])
    between = np.sum((first.mean(axis=0) - second.mean(axis=0)) ** 2)
    within = np.sum(first.var(axis=0, ddof=1) + second.var(axis=0, ddof=1))
    return bool(between <= within or np.isclose(between, 0))


def require_no_fractions_among_percent(lab: pd.DataFrame, table_name: str) -> tuple[str, ...]:
    """Refuse rows that are a hundredth of the rest, in texture or in several columns; else warn.

    One column is weak evidence: carbonate is near either 0.3% or 30% in many landscapes.
    """
    names_by_rows: dict[tuple[int, ...], list[Any]] = {}
    for name in without_limit_columns(lab.columns):
        rows = _rows_of_fractions(lab[name])
        if rows:
            names_by_rows.setdefault(rows, []).append(name)

    notes = []
    for rows, names in names_by_rows.items():
        finding = (
            f"In {table_name}, {format_list(lab.index[list(rows)])} have about a hundredth of the others' "
            f"{format_list(names)}, like fractions among percent."
        )
        if len(names) > 1 or _TEXTURE.search(str(names[0])):
            raise ValueError(f"{finding} Convert them to one unit.")
        notes.append(warn(f"{finding} Check that the unit is the same."))
    return tuple(notes)


def _rows_of_fractions(column: pd.Series) -> tuple[int, ...]:
    if not is_measurement(column):
        return ()
    values = column.to_numpy(float, na_value=np.nan)
    is_small = (values > 0) & (values < 1)
    small = values[is_small]
    large = values[values >= 1]
    if min(len(small), len(large)) < _MIN_ROWS_OF_A_KIND or large.max() > 100:
        return ()
    if large.min() < _MIN_FRACTION_GAP * small.max():
        return ()
    return tuple(np.flatnonzero(is_small).tolist())
