"""Find the number that stands for a reflectance of 1 in an image."""

import numpy as np

from spectra.bands.inference import could_be_counts, scale_named
from spectra.bands.quantities import LARGEST_FRACTION, median_level
from spectra.formats.image import Image
from spectra.mapping.bare_soil import CoverRule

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


def find_scale(image: Image, given: float | str | None, cover: CoverRule) -> tuple[float, tuple[str, ...]]:
    """The scale that the user gives, or else the header, or else the values; and a note on the last."""
    quantity, stated = image.file.stated()
    if quantity not in (None, "reflectance"):
        raise ValueError(
            f"The image's header says that it holds {quantity}. Correct it to surface reflectance first."
        )
    notes: tuple[str, ...] = ()
    if given is not None:
        scale = scale_named(given)
    elif stated is not None:
        scale = scale_named(stated)
    else:
        scale = _scale_from_values(image, cover)
        notes = (
            f"Scale: {scale:,g} stands for a reflectance of 1, judged by the values. If not, give scale=.",
        )
    _require_plausible(image, scale)
    return scale, notes


def _require_plausible(image: Image, scale: float) -> None:
    if not len(image.sample):
        return
    level = median_level(image.sample) / scale
    if not _MIN_MEDIAN_REFLECTANCE < level <= LARGEST_FRACTION:
        raise ValueError(
            f"With a scale of {scale:,g} the image's median reflectance would be {level:.3g}. "
            "Give the number that stands for a reflectance of 1 as scale=."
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
    elif _MIN_PERCENT <= level <= _MAX_PERCENT and np.dtype(image.file.dtype).kind == "f":
        return 100.0
    elif _MIN_PER_10000 <= level <= _MAX_PER_10000 and _too_bright_for_per_mille(image, cover):
        return 10_000.0
    raise ValueError(
        "The image's scale cannot be told: its header has no 'reflectance scale factor', and its values lie "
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
