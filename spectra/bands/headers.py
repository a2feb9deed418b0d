"""Tell the headers that are bands from those that are lab values."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands.axis import unit_named

MANY_BANDS = 20
_THOUSANDS = re.compile(r"[1-9]\d?[.,'’\s]\d{3}(?:[.,]\d+)?")
_HEADER = re.compile(
    r"(\D*?)(\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?|" + _THOUSANDS.pattern + r")(\D*?(?:cm\S{1,3}\W*)?)"
)
_PREFIXES = re.compile(r"x|nm|wl|wn|w|wave\w*|lambda|spc|spec\w*|m|r|a|b|band|refl?\w*|abs\w*|scan_\w+|")
_PUNCTUATION = " _.:()[]"
_YEARS = (1900, 2100)


@dataclass(frozen=True)
class BandColumns:
    """Where a table's bands are, and what their headers say of the unit and the quantity."""

    positions: Array
    bands: Array
    unit: str | None = None
    quantity: str | None = None


def find_bands(headers: Sequence[Any], unit: str | None = None) -> BandColumns | None:
    """The largest family of headers that differ only in a plausible wavelength or wavenumber."""
    return _find_bands(tuple(map(str, headers)), unit and unit_named(unit))


@lru_cache(maxsize=16)
def _find_bands(headers: tuple[str, ...], unit: str | None) -> BandColumns | None:
    families: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    for position, header in enumerate(headers):
        if match := _HEADER.fullmatch(header.strip()):
            prefix, number, suffix = match.groups()
            form = prefix.strip(_PUNCTUATION).lower(), suffix.strip(_PUNCTUATION).lower()
            families[form].append((position, number))
    found = [columns for form, members in families.items() if (columns := _as_bands(*form, members))]
    found.sort(key=lambda columns: -len(columns.bands))
    large = [columns for columns in found if len(columns.bands) >= MANY_BANDS]
    if len(large) > 1:
        if len(chosen := [columns for columns in large if unit and columns.unit == unit]) == 1:
            return chosen[0]
        first, second = (headers[columns.positions[0]] for columns in large[:2])
        raise ValueError(
            f"The table holds two sets of bands, one from {first!r} and one from {second!r}. "
            "Keep one, or choose by unit='nm' or unit='cm-1' if they differ in that."
        )
    return found[0] if found else None


def _numbers(texts: list[str]) -> Array:
    """1,020 is in thousands where it follows 999, and else in µm."""
    grouped = [bool(_THOUSANDS.fullmatch(text)) for text in texts]
    hundreds = any(grouped) and sum(bool(re.fullmatch(r"[1-9]\d\d([.,]\d+)?", text)) for text in texts) > 1
    plain = (
        re.sub(r"\D", "", text, count=1)
        if is_grouped and (hundreds or not re.fullmatch(r"\d+[.,]\d+", text))
        else text
        for text, is_grouped in zip(texts, grouped, strict=True)
    )
    return np.array([float(text.replace(",", ".")) for text in plain])


def _as_bands(prefix: str, suffix: str, members: list[tuple[int, str]]) -> BandColumns | None:
    positions, numbers = np.array([at for at, _ in members]), _numbers([text for _, text in members])
    words = [prefix, suffix, *re.split(r"[_. ()]", f"{prefix} {suffix}")]
    unit = next(filter(None, map(unit_named, words)), None)
    usual = _PREFIXES.fullmatch(prefix) and (suffix in ("", "ref", "abs") or unit)
    whole = numbers == numbers.round()
    if (len(numbers) < MANY_BANDS and not usual) or _is_a_count(numbers):
        return None
    if np.median(numbers) >= 150:
        keep = (numbers >= 100) & (numbers <= 60_000)
    else:
        keep = (numbers >= 0.15) & (numbers <= 30) & (not whole.all())
    positions, numbers = _without_years(positions[keep], numbers[keep])
    if not len(numbers) or (len(numbers) <= 3 and np.isin(numbers, np.arange(*_YEARS)).all() and not unit):
        return None
    unit = unit or ("cm-1" if "mir" in words else "nm" if "visnir" in words else None)
    said = {"reflectance": {"ref", "refl", "reflectance"}, "absorbance": {"abs", "absorbance"}}
    quantity = next((name for name, spellings in said.items() if spellings & set(words)), None)
    return BandColumns(positions, numbers, unit, quantity)


def _is_a_count(numbers: Array) -> bool:
    """V1, V2, V3 … number the columns and say nothing of wavelengths."""
    return bool(
        numbers.min() <= 10 and np.array_equal(np.sort(numbers), numbers.min() + np.arange(len(numbers)))
    )


def _without_years(positions: Array, numbers: Array) -> tuple[Array, Array]:
    """Drop headers such as 2019 that stand before or after the bands and do not continue them."""
    years = np.isin(numbers, np.arange(*_YEARS)) | np.isin(
        numbers - 0.1, numbers[np.isin(numbers, np.arange(*_YEARS))]
    )
    most = min(12, len(numbers) // 4)
    before, after = (min(most, int(np.argmin(np.append(ends, False)))) for ends in (years, years[::-1]))
    steps = np.diff(numbers[before : len(numbers) - after])
    if not before + after or not ((steps > 0).all() or (steps < 0).all()):
        return positions, numbers
    along = np.diff(numbers) * np.sign(steps[0])
    stray = np.flatnonzero((along <= 0) | (along > 5 * np.abs(steps).max()))
    start = max((int(cut) + 1 for cut in stray if cut < before), default=0)
    stop = min((int(cut) + 1 for cut in stray if cut >= len(numbers) - 1 - after), default=len(numbers))
    bands = numbers[start:stop].copy()
    if (bands == bands.round()).mean() > 0.9:
        # pandas renames the second of two equal headers: after a year 2019, the band became 2019.1.
        renamed = np.isin(bands.round(6), (numbers[:start] + 0.1).round(6))
        bands[renamed] = bands[renamed].round()
    return positions[start:stop], bands
