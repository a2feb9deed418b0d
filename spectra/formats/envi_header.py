"""The text of an ENVI header, and what it says about the bands."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.file_kinds import LIBRARY_KEY
from spectra._utils.files import record_input
from spectra.bands.axis import unit_named
from spectra.formats.image_source import ImageMetadata, tag_name
from spectra.formats.scans import parse_quantity
from spectra.formats.text import decode_file

_COMMENT = re.compile(r"^;.*", re.MULTILINE)
# A value is the rest of its line, or all up to the closing brace that ends a line.
_ENTRY = re.compile(r"^([^=\n]+)=[ \t]*(\{[\s\S]*?(?:\}[ \t]*$|\Z)|.*)", re.MULTILINE)


@dataclass
class EnviHeader:
    """`entries` are the values as written, with their braces. spectral's parser knows only one encoding."""

    entries: dict[str, str]

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> "EnviHeader":
        record_input(path)
        text, _ = decode_file(path, encoding)
        if not text.lstrip().startswith("ENVI"):
            raise ValueError(f"its header '{path.name}' does not begin with the word ENVI.")
        text = _COMMENT.sub("", "\n".join(text.splitlines()))
        entries = {tag_name(key): value.strip() for key, value in _ENTRY.findall(text)}
        for key, value in entries.items():
            if value.startswith("{") and not value.endswith("}"):
                raise ValueError(f"its header is cut short: the list of {key!r} is never closed.")
        return cls(entries)

    def text(self, key: str, default: str = "") -> str:
        return self.entries.get(key, default).removeprefix("{").removesuffix("}").strip()

    def cells(self, key: str) -> list[str]:
        if key not in self.entries:
            return []
        return [cell.strip() for cell in self.text(key).split(",")]

    def count(self, key: str, default: str = "") -> int:
        text = self.text(key, default)
        if not text.isdecimal():
            raise ValueError(f"its header gives no whole number as {key!r}. Add a line '{key} = ...' to it.")
        return int(text)

    @property
    def is_library(self) -> bool:
        return "library" in self.text("file type").lower()

    @property
    def n_bands(self) -> int:
        return self.count("samples" if self.is_library else "bands")

    def per_band(self, key: str) -> Array | None:
        """An entry that lists a number for each band."""
        values = np.array([cell for cell in self.cells(key) if cell], float)
        if not len(values):
            return None
        if len(values) != self.n_bands:
            raise ValueError(f"its header lists {len(values)} values of {key!r} for {self.n_bands} bands.")
        return values

    def metadata(self, dtype: str) -> ImageMetadata:
        quantity, scale = self._quantity_and_scale()
        gains = self.per_band("data reflectance gain values")
        offsets = self.per_band("data reflectance offset values")
        if gains is None and offsets is None:
            gains = self.per_band("data gain values")
            offsets = self.per_band("data offset values")
        else:
            # Beside these, the plain gains and offsets lead to radiance.
            quantity = "reflectance"

        units = self.text("wavelength units")
        bad_band_list = self.per_band("bbl")
        return ImageMetadata(
            names=self.cells("band names"),
            wavelengths=None if units.lower() == "index" else self.per_band("wavelength"),
            fwhm=self.per_band("fwhm"),
            unit=unit_named(units),
            is_good=None if bad_band_list is None else bad_band_list != 0,
            gains=gains,
            offsets=offsets,
            no_data=as_stored(float(self.text("data ignore value") or "nan"), dtype),
            quantity=quantity,
            scale=scale,
            tags={key: self.text(key) for key in self.entries},
        )

    def _quantity_and_scale(self) -> tuple[str | None, float | None]:
        if LIBRARY_KEY in self.entries:
            return self.text(LIBRARY_KEY), 1.0
        y_title = self.text("z plot titles").rpartition(",")[2]
        quantity, scale = parse_quantity(y_title)

        factor = float(self.text("reflectance scale factor") or 0)
        if factor:
            # Software writes 1 when it knows no better.
            return quantity or "reflectance", None if factor == 1 else factor
        multiplier = re.search(r"[*x×]\s*(10+)\b", y_title)  # As in "Reflectance x 10000".
        if multiplier:
            return quantity, float(multiplier[1])
        return quantity, scale


def as_stored(value: float, dtype: str) -> float:
    """A value rounded as floating-point data are, so that it can be compared with them."""
    stored_type = np.dtype(dtype)
    return float(stored_type.type(value)) if stored_type.kind == "f" else value


def write_header(
    path: Path, shape: tuple[int, int, int], dtype: str, entries: dict[str, Any], *, library: bool = False
) -> None:
    """Write the header of little-endian, band-sequential data."""
    from spectral.io import envi

    n_lines, n_samples, n_bands = shape
    storage = {
        "lines": n_lines,
        "samples": n_samples,
        "bands": n_bands,
        "header offset": 0,
        "data type": envi.dtype_to_envi[np.dtype(dtype).char],
        "interleave": "bsq",
        "byte order": 0,
    }
    envi.write_envi_header(str(path), storage | entries, library)
