"""Gaps in the axis that its spacing does not show, as our own files state them."""

from collections.abc import Iterable
from typing import Any

from spectra._utils.arrays import Array
from spectra.bands.axis import gap_midpoints, unbroken_runs
from spectra.formats.tables.cells import as_text, is_number


def hidden_gaps(bands: Array, breaks: Iterable[float]) -> list[float]:
    """The midpoints of the gaps that a reader could not find from the bands alone."""
    evident = gap_midpoints(bands, unbroken_runs(bands))
    every = gap_midpoints(bands, unbroken_runs(bands, breaks))
    return [gap for gap in every if gap not in evident]


def format_gaps(gaps: Iterable[float]) -> str:
    return " ".join(str(gap).removesuffix(".0") for gap in gaps)


def parse_gaps(cells: Iterable[Any]) -> tuple[float, ...]:
    """Every gap that any of the cells lists. A spreadsheet program may have given them decimal commas."""
    gaps = set()
    for cell in set(as_text(cells)):
        for word in cell.split():
            if not is_number(word):
                raise ValueError(
                    f"it lists {word!r} among its gaps, where a wavelength belongs. Correct that."
                )
            gaps.add(float(word.replace(",", ".")))
    return tuple(sorted(gaps))
