"""Tell the headers that are bands from those that are lab values."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from spectra._utils.arrays import Array, count_leading
from spectra.bands.axis import unit_named, within

# So many headers of one form are bands, whatever words they carry.
MANY_BANDS = 20

_PLAIN_NUMBER = r"\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?"  # 400, 400.5, 4e2
_THOUSANDS = re.compile(r"[1-9]\d?[.,'’\s]\d{3}(?:[.,]\d+)?")  # 1,020 or 1 020,5
_HUNDREDS = re.compile(r"[1-9]\d\d([.,]\d+)?")  # 999 or 999.5
_DECIMAL = re.compile(r"\d+[.,]\d+")  # 1,020 too
_HEADER = re.compile(
    r"(?P<prefix>\D*?)"
    rf"(?P<number>{_PLAIN_NUMBER}|{_THOUSANDS.pattern})"
    r"(?P<suffix>\D*?(?:cm\S{1,3}\W*)?)"  # no digit, but for that of cm-1
)
_PUNCTUATION = " _.:()[]"

# Both allow for none at all.
_USUAL_PREFIX = re.compile(r"x|nm|wl|wn|w|wave\w*|lambda|spc|spec\w*|m|r|a|b|band|refl?\w*|abs\w*|scan_\w+|")
_USUAL_SUFFIXES = ("", "ref", "abs")
_QUANTITY_SPELLINGS = {"reflectance": {"ref", "refl", "reflectance"}, "absorbance": {"abs", "absorbance"}}

# Numbers whose median is below this can only be µm.
_MIN_MEDIAN_NM = 150
_PLAUSIBLE_UM = (0.15, 30)
_PLAUSIBLE_NM_OR_WAVENUMBERS = (100, 60_000)
# Column numbers start low, though a few lab columns may come first.
_MAX_FIRST_COLUMN_NUMBER = 10

_YEARS = np.arange(1900, 2100)
# Up to this many numbers that could all be years, with no unit and no other bands, are years.
_MAX_LONE_YEARS = 3
_MAX_YEARS_AT_AN_END = 12
# A step of this many times the widest between the bands does not continue them.
_JUMP_IN_STEPS = 5
# pandas renames the second of two equal headers: 2019 becomes 2019.1.
_PANDAS_SUFFIX = 0.1
# Where more than this share of the bands are whole numbers, a .1 is pandas's doing.
_MOSTLY_WHOLE = 0.9


@dataclass(frozen=True)
class BandColumns:
    """Where a table's bands are, and what their headers say of the unit and the quantity."""

    positions: Array
    bands: Array
    unit: str | None = None
    quantity: str | None = None
    has_usual_form: bool = True  # as 400 and X400 have, and Gb400A has not


def find_bands(headers: Sequence[Any], unit: str | None = None) -> BandColumns | None:
    """The largest family of headers that differ only in a plausible wavelength or wavenumber."""
    wanted_unit = unit_named(unit) if unit else None
    return _find_bands(tuple(map(str, headers)), wanted_unit)


@lru_cache(maxsize=16)
def _find_bands(headers: tuple[str, ...], unit: str | None) -> BandColumns | None:
    candidates = []
    for (prefix, suffix), number_texts in _families(headers).items():
        columns = _as_bands(prefix, suffix, number_texts)
        if columns is not None:
            candidates.append(columns)
    if not candidates:
        return None

    candidates.sort(key=lambda columns: len(columns.bands), reverse=True)
    large = [columns for columns in candidates if len(columns.bands) >= MANY_BANDS]
    # Ids such as Gb633A come in families too, but in no order.
    large = [columns for columns in large if columns.has_usual_form or _runs_one_way(columns.bands)]
    if len(large) <= 1:
        return (large or candidates)[0]

    in_wanted_unit = [columns for columns in large if columns.unit == unit]
    if unit and len(in_wanted_unit) == 1:
        return in_wanted_unit[0]
    first_headers = [headers[columns.positions[0]] for columns in large]
    raise ValueError(
        f"The table holds two sets of bands, one from {first_headers[0]!r} and one from "
        f"{first_headers[1]!r}. Keep one, or choose by unit='nm' or unit='cm-1' if they differ in that."
    )


def _families(headers: tuple[str, ...]) -> dict[tuple[str, str], dict[int, str]]:
    """For each prefix and suffix, the text of the number between them, by the header's position."""
    families: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for position, header in enumerate(headers):
        match = _HEADER.fullmatch(header.strip())
        if match:
            prefix = match["prefix"].strip(_PUNCTUATION).lower()
            suffix = match["suffix"].strip(_PUNCTUATION).lower()
            family = families[prefix, suffix]
            family[position] = match["number"]
    return families


def _as_bands(prefix: str, suffix: str, number_texts: dict[int, str]) -> BandColumns | None:
    """One family of headers as bands, or None if it is something else."""
    positions = np.array(list(number_texts))
    numbers = _parse_numbers(list(number_texts.values()))
    words = [prefix, suffix, *re.split(r"[_. ()]", f"{prefix} {suffix}")]
    unit = _unit_among(words)

    has_usual_suffix = suffix in _USUAL_SUFFIXES or unit is not None
    has_usual_form = _USUAL_PREFIX.fullmatch(prefix) is not None and has_usual_suffix
    if len(numbers) < MANY_BANDS and not has_usual_form:
        return None
    if _is_a_count(numbers):
        return None

    plausible = _plausible_bands(numbers)
    positions, bands = _without_years(positions[plausible], numbers[plausible])
    if not len(bands):
        return None
    if unit is None and len(bands) <= _MAX_LONE_YEARS and np.isin(bands, _YEARS).all():
        return None
    unit = unit or _unit_of_region(words)
    return BandColumns(positions, bands, unit, _quantity_among(words), has_usual_form)


def _parse_numbers(texts: list[str]) -> Array:
    """1,020 is in thousands where it follows 999, and else in µm."""
    could_be_thousands = {text for text in texts if _THOUSANDS.fullmatch(text)}
    follows_hundreds = False
    if could_be_thousands:
        hundreds = [text for text in texts if _HUNDREDS.fullmatch(text)]
        follows_hundreds = len(hundreds) > 1

    numbers = []
    for text in texts:
        if text in could_be_thousands and (follows_hundreds or not _DECIMAL.fullmatch(text)):
            text = re.sub(r"\D", "", text, count=1)  # the thousands separator
        numbers.append(float(text.replace(",", ".")))
    return np.array(numbers)


def _unit_among(words: list[str]) -> str | None:
    for word in words:
        unit = unit_named(word)
        if unit is not None:
            return unit
    return None


def _unit_of_region(words: list[str]) -> str | None:
    """The customary unit of a spectral region that the headers name."""
    if "mir" in words:
        return "cm-1"
    if "visnir" in words:
        return "nm"
    return None


def _quantity_among(words: list[str]) -> str | None:
    for quantity, spellings in _QUANTITY_SPELLINGS.items():
        if spellings.intersection(words):
            return quantity
    return None


def _is_a_count(numbers: Array) -> bool:
    """V1, V2, V3 … number the columns and say nothing of wavelengths."""
    first = numbers.min()
    if first > _MAX_FIRST_COLUMN_NUMBER:
        return False
    return np.array_equal(np.sort(numbers), first + np.arange(len(numbers)))


def _plausible_bands(numbers: Array) -> Array:
    """Mask of the numbers that could be wavelengths or wavenumbers."""
    if np.median(numbers) >= _MIN_MEDIAN_NM:
        return within(numbers, [_PLAUSIBLE_NM_OR_WAVENUMBERS])
    # No instrument measures at whole micrometres alone.
    if _is_whole(numbers).all():
        return np.zeros(len(numbers), bool)
    return within(numbers, [_PLAUSIBLE_UM])


def _without_years(positions: Array, numbers: Array) -> tuple[Array, Array]:
    """Drop headers such as 2019 that stand before or after the bands and do not continue them."""
    n_leading, n_trailing = _count_possible_years(numbers)
    if n_leading == 0 and n_trailing == 0:
        return positions, numbers

    # Between those are surely bands, which show how the axis runs.
    first_sure = n_leading
    stop_sure = len(numbers) - n_trailing
    sure_steps = np.diff(numbers[first_sure:stop_sure])
    if not _runs_one_way(numbers[first_sure:stop_sure]):
        return positions, numbers

    # The bands reach outwards from there until the numbers turn back or jump.
    forward_steps = np.diff(numbers) * np.sign(sure_steps[0])
    max_step = _JUMP_IN_STEPS * np.abs(sure_steps).max()
    after_breaks = np.flatnonzero((forward_steps <= 0) | (forward_steps > max_step)) + 1
    start = max(after_breaks[after_breaks <= first_sure], default=0)
    stop = min(after_breaks[after_breaks >= stop_sure], default=len(numbers))

    bands = _undo_renaming(numbers[start:stop], years_before=numbers[:start])
    return positions[start:stop], bands


def _count_possible_years(numbers: Array) -> tuple[int, int]:
    """How many numbers at the start, and how many at the end, could be years."""
    is_year = np.isin(numbers, _YEARS)
    is_renamed_year = np.isin(numbers - _PANDAS_SUFFIX, numbers[is_year])
    could_be_year = is_year | is_renamed_year
    # Half of the numbers, or more, stay bands.
    max_years = min(_MAX_YEARS_AT_AN_END, len(numbers) // 4)
    n_leading = min(count_leading(could_be_year), max_years)
    n_trailing = min(count_leading(could_be_year[::-1]), max_years)
    return n_leading, n_trailing


def _undo_renaming(bands: Array, years_before: Array) -> Array:
    """After a year 2019, pandas has made the band 2019 into 2019.1."""
    if _is_whole(bands).mean() <= _MOSTLY_WHOLE:
        return bands
    renamed_years = years_before + _PANDAS_SUFFIX
    was_renamed = np.isin(bands.round(6), renamed_years.round(6))
    return np.where(was_renamed, bands.round(), bands)


def _runs_one_way(numbers: Array) -> bool:
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())


def _is_whole(numbers: Array) -> Array:
    return numbers == numbers.round()
