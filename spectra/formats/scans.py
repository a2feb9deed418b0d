"""What a reader hands back, what it is told, and how it fails."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from spectra._utils.arrays import Array

MOST_VALUES = 500_000_000
LARGEST_FILE = 12 * 2**30
_QUANTITY_WORDS = {
    "kubelka_munk": r"kubelka|^k-?m$",
    "absorbance": r"absorb|^abs\b|^a$|log\w*\s*\(?1/r",
    "reflectance": r"reflec|^refl?\b|^%\s?r$",
    "transmittance": r"transmi|^%\s?t$",
    "counts": r"^(raw )?counts?$|^dn$|radiance",
}


class ReadError(ValueError):
    """A file cannot be read as spectra. The message names the file and the cause."""


class MissingFile(ReadError, FileNotFoundError):
    """There is no such file."""


class NotSpectra(ReadError):
    """A file holds something else, and is passed over in a folder."""


@dataclass(frozen=True)
class Options:
    unit: str | None = None
    bands: Any = None
    encoding: str | None = None
    sheet: str | None = None
    id_column: str | None = None
    id_column_in_lab: bool = False


@dataclass
class Scans:
    """Spectra as one source stores them. None stands for what the source does not state.

    `file_ids` come from the file's name, for when its column headers turn out to be the same in other files.
    """

    values: Array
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

    def cut_overlaps(self) -> "Scans":
        """Where the axis steps back for the next detector, keep each detector's half of the overlap."""
        x = self.bands * np.sign(self.bands[-1] - self.bands[0])
        starts = np.flatnonzero(np.diff(x) < 0) + 1
        if len(starts) > 4:
            return self
        cuts = [-np.inf, *((x[starts - 1] + x[starts]) / 2), np.inf]
        detector = np.searchsorted(starts, np.arange(len(x)), "right")
        keep = np.flatnonzero(
            np.any([(detector == n) & (x > a) & (x <= b) for n, (a, b) in enumerate(pairwise(cuts))], axis=0)
        )
        if len(starts):
            self.columns["joins"] = joins_text(self.bands[keep[:-1][np.diff(detector[keep]) > 0]])
            self.values, self.bands = self.values[:, keep], self.bands[keep]
            self.notes += ("Where detectors overlap, each keeps its half of the overlap.",)
        return self


def joins_text(joins: Any) -> str:
    return " ".join(f"{join:g}" for join in joins)


def quantity_in(label: str) -> tuple[str | None, float | None]:
    """The quantity and the scale that an axis label such as "Reflectance (%)" states."""
    label = label.strip().lower()
    quantity = next((name for name, words in _QUANTITY_WORDS.items() if re.search(words, label)), None)
    return quantity, 100.0 if quantity in ("reflectance", "transmittance") and "%" in label else None


def numbered(name: str, count: int) -> list[str]:
    """Ids for the spectra of one file. The colon keeps them from passing for replicates."""
    return [name] if count == 1 else [f"{name}:{number + 1}" for number in range(count)]


def check_size(rows: int, bands: int) -> None:
    if rows * bands > MOST_VALUES:
        raise ValueError(
            f"{rows:,} × {bands:,} values are more than the limit of {MOST_VALUES:,}. Read them in parts."
        )


def take(data: bytes, dtype: Any, count: int, offset: int) -> Array:
    """Numbers from a binary file, once it is clear that the file holds them."""
    count, offset = int(count), int(offset)
    end = offset + count * np.dtype(dtype).itemsize
    if count < 1 or offset < 0 or end > len(data):
        raise ValueError(
            f"it is cut short or damaged: {count:,} values should end at byte {end:,} of {len(data):,}."
        )
    return np.frombuffer(data, dtype, count, offset)


def record(data: bytes, layout: np.dtype, offset: int = 0) -> Any:
    if not 0 <= offset <= len(data) - layout.itemsize:
        raise ValueError(f"it is cut short: a header at byte {offset:,} does not fit in {len(data):,} bytes.")
    return np.frombuffer(data, layout, 1, offset)[0]


def layout(size: int, **fields: tuple[int, Any]) -> np.dtype:
    """A binary header, from the offset and type of each field."""
    offsets, formats = zip(*fields.values(), strict=True)
    return np.dtype({"names": list(fields), "offsets": offsets, "formats": formats, "itemsize": size})


def label(raw: bytes) -> str:
    return raw.partition(b"\0")[0].decode("latin-1").strip()
