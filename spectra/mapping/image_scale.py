"""Find how an image's stored numbers become reflectance: their offset, and the number that stands for 1."""

from dataclasses import replace

import numpy as np

from spectra.bands.inference import could_be_counts, scale_named
from spectra.bands.quantities import LARGEST_FRACTION, median_level
from spectra.formats.image import Image
from spectra.formats.image_source import gains_hold_scale
from spectra.mapping.bare_soil import CoverRule
from spectra.mapping.satellite_offsets import check_satellite_offset, offset_in_tags

# No scene of land is darker than this.
_MIN_MEDIAN_REFLECTANCE = 0.005
# A scene's median reflectance is usually 0.03 to 0.8. These are the same on the two common scales.
_MIN_PERCENT = 3
_MAX_PERCENT = 80
_MIN_PER_10000 = 300
_MAX_PER_10000 = 8000
_BRIGHT_PERCENTILE = 95
# The shape of radiance is judged on the pixels without plants, if they are more than this share.
_MIN_BARE_SHARE = 0.2


def to_reflectance_scale(
    image: Image, scale: float | str | None, offset: float | None, cover: CoverRule
) -> tuple[Image, float]:
    """The image with its offsets settled and noted, and the number that then stands for a reflectance of 1.

    What the user gives goes before what the file states, and that before what the values show.
    """
    quantity = image.stated.quantity
    if quantity not in (None, "reflectance"):
        raise ValueError(
            f"The image's header says that it holds {quantity}. Correct it to surface reflectance first."
        )
    divisor = _stated_scale(image, scale)
    if offset is None:
        offset = offset_in_tags(image)
    check_satellite_offset(image, offset, has_scale=divisor is not None)

    is_in_reflectance = offset is not None and 0 < abs(offset) < 1
    if offset is not None:
        stored_offset = 0 if is_in_reflectance else offset
        image = image.with_offsets(stored_offset * image.gains)
    notes = image.notes
    if divisor is None:
        divisor = _scale_from_values(image, cover)
        notes += (
            f"Scale: {divisor:,g} stands for a reflectance of 1, judged by the values. If not, give scale=.",
        )
    if offset is not None and is_in_reflectance:
        image = image.with_offsets(np.full(len(image.gains), offset * divisor))

    _require_plausible(image, divisor)
    return replace(image, notes=notes + _note_on_offset(image, divisor)), divisor


def _stated_scale(image: Image, given: float | str | None) -> float | None:
    stated = image.stated.scale if given is None else given
    if stated is None:
        return None
    is_multiplier = not isinstance(stated, str) and 0 < stated < 1
    scale = scale_named(1 / float(stated) if is_multiplier else stated)
    return 1.0 if gains_hold_scale(image.stated.gains, scale) else scale


def _note_on_offset(image: Image, scale: float) -> tuple[str, ...]:
    gains = image.gains[image.positions] / scale
    offsets = image.offsets[image.positions] / scale
    if not offsets.any():
        return ()
    if np.ptp(gains) or np.ptp(offsets):
        return ("Each band has its own gain and offset.",)
    sign = "−" if offsets[0] < 0 else "+"
    return (f"Reflectance is the stored number × {gains[0]:.6g} {sign} {abs(offsets[0]):.6g}.",)


def _require_plausible(image: Image, scale: float) -> None:
    if not len(image.sample):
        return
    level = median_level(image.sample) / scale
    if not _MIN_MEDIAN_REFLECTANCE < level <= LARGEST_FRACTION:
        raise ValueError(
            f"With a scale of {scale:,g} the image's median reflectance would be {level:.3g}. "
            "Give the number that stands for a reflectance of 1 as scale=, and any offset as offset=."
        )


def _scale_from_values(image: Image, cover: CoverRule) -> float:
    if not len(image.sample):
        raise ValueError(
            "The image's scale cannot be told, since nearly all of it is empty. Give it as scale=."
        )
    level = median_level(image.sample)
    if level <= LARGEST_FRACTION:
        return 1.0

    found = f"around {level:.4g}"
    if _looks_like_radiance(image, cover):
        found += ", in the shape of radiance or counts"
    elif _MIN_PERCENT <= level <= _MAX_PERCENT and np.dtype(image.source.dtype).kind == "f":
        return 100.0
    elif _MIN_PER_10000 <= level <= _MAX_PER_10000 and _too_bright_for_per_mille(image, cover):
        return 10_000.0
    raise ValueError(
        "The image's scale cannot be told: its file states none, and its values lie "
        f"{found}. If they are reflectance, give the number that stands for 1 as scale=."
    )


def _looks_like_radiance(image: Image, cover: CoverRule) -> bool:
    is_vegetation = cover.is_vegetation(image.sample[:, cover.columns])
    is_complete = np.isfinite(image.sample).all(axis=1)
    bare = image.sample[is_complete & ~is_vegetation]
    if len(bare) <= _MIN_BARE_SHARE * len(image.sample):
        return False
    return could_be_counts(np.median(bare, axis=0), image.bands)


def _too_bright_for_per_mille(image: Image, cover: CoverRule) -> bool:
    peaks = np.fmax.reduce(image.sample[:, cover.columns], axis=1)
    return bool(np.nanpercentile(peaks, _BRIGHT_PERCENTILE) > 1000 * LARGEST_FRACTION)
