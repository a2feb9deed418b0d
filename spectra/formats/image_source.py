"""What an image's file must tell and do, whatever its format."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from spectra._utils.arrays import Array


@dataclass
class ImageMetadata:
    """What a file states. Arrays have an entry for each of its bands, and None is what it does not state.

    Attributes
    ----------
    wavelengths, fwhm
        In `unit`. A layer without a wavelength has NaN.
    gains, offsets, scale
        The `quantity` is ``(stored * gain + offset) / scale``.
    no_data
        The stored value that marks a missing one, or NaN.
    tags
        All else that it says, under names in lower case with spaces, such as "boa add offset".
    band_tags
        The same for each band.
    """

    names: list[str]
    wavelengths: Array | None
    fwhm: Array | None
    unit: str | None
    is_good: Array | None
    gains: Array | None
    offsets: Array | None
    no_data: float
    quantity: str | None = None
    scale: float | None = None
    tags: dict[str, str] = field(default_factory=dict)
    band_tags: list[dict[str, str]] = field(default_factory=list)
    notes: tuple[str, ...] = ()


class ImageSource(Protocol):
    """It holds no open file, so that it can travel to other threads and machines."""

    data: Path
    dtype: str
    shape: tuple[int, int, int]  # (lines, samples, bands)
    # So many lines are stored together, and are best read together.
    lines_per_block: int

    def metadata(self) -> ImageMetadata: ...

    def read(self, lines: slice) -> Array:
        """The stored values of some lines, as (lines, samples, bands). The slice may have a step."""


def tag_name(key: str) -> str:
    """One spelling for "BOA_ADD_OFFSET" and "boa add offset"."""
    return " ".join(key.lower().replace("_", " ").split())


def gains_hold_scale(gains: Array | None, scale: float) -> bool:
    """Gains of 0.0001 and a scale of 10,000 say the same thing, which must not be applied twice."""
    return gains is not None and bool(np.isclose(np.median(gains) * scale, 1, rtol=1e-3))
