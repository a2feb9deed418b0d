"""What a reader is told, and what it hands back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from spectra._utils.arrays import Array

# An axis that steps back more often than this is out of order, and not a row of detectors.
_MAX_OVERLAPS = 4
_QUANTITY_WORDS = {
    "kubelka_munk": r"kubelka|^k-?m$",
    "absorbance": r"absorb|^abs\b|^a$|log\w*\s*\(?1/r",
    "reflectance": r"reflec|^refl?\b|^%\s?r$",
    "transmittance": r"transmi|^%\s?t$",
    "counts": r"^(raw )?counts?$|^dn$|radiance",
}


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read` that readers need. With `id_column_in_lab`, a table may lack that column."""

    unit: str | None = None
    bands: Any = None
    encoding: str | None = None
    sheet: str | None = None
    id_column: str | None = None
    id_column_in_lab: bool = False


@dataclass
class Scans:
    """Spectra as one source stores them. None stands for what the source does not state.

    Attributes
    ----------
    scale
        The stored number that stands for 1, such as 100 for percent.
    columns
        What else is known, by name: one value for all spectra, or a value for each.
    file_ids
        Ids from the file's name, for when its column headers turn out to be the same in other files.
    lab_sheets
        The other sheets of a workbook, which may hold lab values.
    breaks
        The places on the axis where bands were removed.
    """

    values: Array  # (spectra, bands)
    bands: Array
    ids: Any
    unit: str | None = None
    quantity: str | None = None
    scale: float | None = None
    columns: dict[Any, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    id_name: str = "id"
    file_ids: list[str] | None = None
    lab_sheets: list[Any] = field(default_factory=list)
    breaks: tuple[float, ...] = ()

    def cut_overlaps(self) -> "Scans":
        """Where the axis steps back for the next detector, keep each detector's half of the overlap."""
        direction = np.sign(self.bands[-1] - self.bands[0])
        rising = self.bands * direction
        detector_starts = np.flatnonzero(np.diff(rising) < 0) + 1
        if not 0 < len(detector_starts) <= _MAX_OVERLAPS:
            return self

        midpoints = (rising[detector_starts - 1] + rising[detector_starts]) / 2
        limits = np.array([-np.inf, *midpoints, np.inf])
        detector = np.searchsorted(detector_starts, np.arange(len(rising)), side="right")
        kept = np.flatnonzero((rising > limits[detector]) & (rising <= limits[detector + 1]))

        is_last_of_detector = np.diff(detector[kept]) > 0
        last_of_detectors = kept[:-1][is_last_of_detector]
        self.columns["joins"] = format_joins(self.bands[last_of_detectors])
        self.values = self.values[:, kept]
        self.bands = self.bands[kept]
        self.notes += ("Where detectors overlap, each keeps its half of the overlap.",)
        return self


def format_joins(joins: Iterable[float]) -> str:
    """The wavelengths at which detectors meet, as the column "joins" holds them."""
    return " ".join(f"{join:g}" for join in joins)


def parse_quantity(label: str) -> tuple[str | None, float | None]:
    """The quantity and the scale that an axis label such as "Reflectance (%)" states."""
    label = label.strip().lower()
    for quantity, words in _QUANTITY_WORDS.items():
        if re.search(words, label):
            is_percent = quantity in ("reflectance", "transmittance") and re.search("%|percent", label)
            return quantity, 100.0 if is_percent else None
    return None, None


def numbered_ids(name: str, n_spectra: int) -> list[str]:
    """Ids for the spectra of one file. The colon keeps them from passing for replicates."""
    if n_spectra == 1:
        return [name]
    return [f"{name}:{number}" for number in range(1, n_spectra + 1)]
