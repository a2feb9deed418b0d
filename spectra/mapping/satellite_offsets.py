"""Sentinel-2 and Landsat store reflectance with an offset, which copies of their images seldom state."""

import numpy as np

from spectra.bands.quantities import median_level
from spectra.formats.image import Image

_OFFSET_TAG = "boa add offset"
_FIRST_BASELINE_WITH_OFFSET = 4
# Fractions and percent lie below this, and the satellites' stored numbers above.
_MIN_STORED_LEVEL = 100
# With the offset, a stored 800 would be a reflectance of -0.02, which hardly occurs.
_MIN_STORED_WITH_OFFSET = 800
_DARK_PERCENTILE = 1

_SENTINEL_2_ADVICE = (
    "Level-2A products since January 2022 (processing baseline 04.00) need offset=-1000. Older ones, and "
    "harmonized copies such as Earth Engine's, need offset=0. See BOA_ADD_OFFSET in MTD_MSIL2A.xml."
)
_LANDSAT_ADVICE = (
    "Collection 2 surface reflectance needs scale=0.0000275 and offset=-0.2. Collection 1 and HLS need "
    "scale=10000 and offset=0."
)


def offset_in_tags(image: Image) -> float | None:
    """Sentinel-2's offset, where the product's own metadata came along with its stored numbers."""
    has_offsets = image.stated.offsets is not None and image.stated.offsets.any()
    if has_offsets or not _holds_stored_numbers(image):
        return None
    stated: set[float] = set()
    for tags in (image.stated.tags, *image.stated.band_tags):
        stated.update(_number(text) for key, text in tags.items() if key.startswith(_OFFSET_TAG))
    if len(stated) == 1 and np.isfinite(min(stated)):
        return min(stated)
    # A later baseline proves nothing: distributors take the offset out, and keep the tag.
    baseline = _number(image.stated.tags.get("processing baseline", ""))
    return 0 if baseline < _FIRST_BASELINE_WITH_OFFSET else None


def check_satellite_offset(image: Image, offset: float | None, *, has_scale: bool) -> None:
    """Ask for the offset of a satellite's stored numbers, unless the user or the file gives it."""
    if offset is not None and not np.isfinite(offset):
        raise ValueError(f"offset={offset!r} must be a number, such as -1000.")
    if image.satellite is None or not _holds_stored_numbers(image):
        return
    subject = f"'{image.source.data.name}' holds {image.satellite.mission}'s stored numbers"
    is_sentinel = image.satellite.mission == "Sentinel-2"
    advice = _SENTINEL_2_ADVICE if is_sentinel else _LANDSAT_ADVICE
    if offset is not None and offset > 0:
        raise ValueError(f"{subject}, and offset={offset:g} would be added to them. {advice}")

    has_gains = image.stated.gains is not None
    if offset is None and image.stated.offsets is None and not (has_gains and _is_too_dark_for_offset(image)):
        raise ValueError(f"{subject}, and does not state their offset. {advice}")
    if not (is_sentinel or has_gains or has_scale):
        raise ValueError(f"{subject}, and does not state their scale. {advice}")


def _holds_stored_numbers(image: Image) -> bool:
    """They stay such when a program saves them as floating point."""
    if not len(image.sample):
        return np.dtype(image.source.dtype).kind != "f"
    return median_level(image.stored_sample) > _MIN_STORED_LEVEL


def _is_too_dark_for_offset(image: Image) -> bool:
    if not len(image.sample):
        return False
    darkest_bands = np.fmin.reduce(image.stored_sample, axis=1)
    return bool(np.percentile(darkest_bands, _DARK_PERCENTILE) < _MIN_STORED_WITH_OFFSET)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
