"""Tell the scale and the quantity of unlabelled values from soil's own features."""

from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, spaced_rows
from spectra.bands.axis import in_other_unit, within
from spectra.bands.quantities import FRACTIONS, LARGEST_ABSORBANCE, LARGEST_FRACTION, median_level
from spectra.bands.soil_features import feature_votes

_PERCENT = 100.0
_TEN_THOUSAND = 10_000.0
SCALES = {"fraction": 1.0, "percent": _PERCENT, "%": _PERCENT}

_MAX_SPECTRA = 300
# Values of an unknown quantity are taken for percent up to this level.
_MAX_UNKNOWN_PERCENT = 110
# Noise can take a few bands to 0 or below; a larger share than this points to a pre-treatment.
_MAX_SHARE_NOT_POSITIVE = 0.15

# Clear of the water vapour bands, where field reflectance is as wild as counts are.
_DRY_RANGES_NM = [(400, 1330), (1480, 1780), (2000, 2400)]
# Between bands closer than this, reflectance never jumps by this share of its level.
_ADJACENT_NM = 12
_JUMP = 0.25
# Counts in the infrared, which starts here, fade to less than this share of their peak.
_INFRARED_NM = 1000
_FADED = 0.25
# Reflectance does not exceed this, but for spikes.
_MAX_REFLECTANCE = 1.2
# Between 400 and 2400 nm even black soil reflects 1%. Kubelka-Munk values pass 2 below 17%.
_MAX_SOIL_ABSORBANCE = 2.0


@dataclass(frozen=True)
class Reading:
    """How values are to be read, and notes for the user on what was inferred."""

    quantity: str
    scale: float
    notes: tuple[str, ...]


def scale_named(scale: float | str) -> float:
    """The number that stands for a reflectance of 1."""
    name = str(scale).lower()
    if name in SCALES:
        return SCALES[name]
    try:
        number = float(scale)
    except ValueError:
        number = np.nan
    if not 1 <= number < np.inf:
        raise ValueError(
            f"scale={scale!r} is not known. Give 'fraction', 'percent', or the number that stands for "
            "a reflectance of 1, such as 10000."
        )
    return number


def interpret(values: Array, bands: Array, unit: str, quantity: str | None, scale: float | None) -> Reading:
    """Fill in whichever of the quantity and the scale is not stated."""
    values = spaced_rows(values, _MAX_SPECTRA)
    notes = []

    if quantity is None:
        nm = bands if unit == "nm" else in_other_unit(bands)
        quantity, reason = _infer_quantity(values / (scale or 1), nm, scale_is_stated=scale is not None)
        remedy = "Say what they are" if quantity == "unknown" else "If that is wrong, say so"
        notes.append(f"Quantity: {quantity}, {reason}. {remedy} with read(..., quantity=...).")

    if scale is None:
        level = median_level(values)
        scale = _infer_scale(level, quantity)
        if scale != 1:
            name = "percent" if scale == _PERCENT else f"× {scale:,.0f}"
            notes.append(
                f"Scale: {name}, since the median value is {level:.4g}; the values are now fractions. "
                "If that is wrong, say so with read(..., scale=...)."
            )
    return Reading(quantity, scale, tuple(notes))


def _infer_scale(level: float, quantity: str) -> float:
    if quantity == "unknown":
        looks_like_percent = LARGEST_ABSORBANCE < level <= _MAX_UNKNOWN_PERCENT
        return _PERCENT if looks_like_percent else 1.0
    if quantity not in FRACTIONS or level <= LARGEST_FRACTION:
        return 1.0
    if level > _TEN_THOUSAND * LARGEST_FRACTION:
        raise ValueError(
            f"The median value is {level:.5g}, too large for {quantity} in percent or × 10,000. "
            "Give the number that stands for 1 as scale=, or quantity='counts'."
        )
    return _scale_of_large_values(level)


def _scale_of_large_values(level: float) -> float:
    """The likelier scale of reflectances that are too large to be fractions."""
    return _PERCENT if level <= _PERCENT * LARGEST_FRACTION else _TEN_THOUSAND


def _infer_quantity(values: Array, nm: Array, *, scale_is_stated: bool) -> tuple[str, str]:
    """The quantity, and the reason for it in words."""
    mostly_present = np.isfinite(values).mean(axis=0) > 0.5
    if not mostly_present.any():
        return "unknown", "since most values are missing"
    values = np.ma.masked_invalid(values[:, mostly_present])
    nm = nm[mostly_present]

    if np.ma.is_masked(values):
        median_spectrum = np.asarray(np.ma.median(values, axis=0))
    else:
        # The same, in a fraction of the time.
        median_spectrum = np.median(np.asarray(values), axis=0)
    if np.mean(median_spectrum <= 0) > _MAX_SHARE_NOT_POSITIVE:
        return "unknown", "since many values are 0 or below, as after a pre-treatment"

    votes = feature_votes(values, nm)
    quantities = set(votes.values())
    if not quantities:
        return "unknown", "since soil's features do not show clearly"
    if len(quantities) > 1:
        return "unknown", "since soil's features disagree"
    evidence = " and ".join(votes)

    if "absorbance" in quantities:
        if np.percentile(median_spectrum, 95) > LARGEST_ABSORBANCE:
            return "unknown", "since the shape is that of absorbance but the values are too large for it"
        visible_and_near = median_spectrum[within(nm, _DRY_RANGES_NM)]
        if len(visible_and_near) and np.percentile(visible_and_near, 98) > _MAX_SOIL_ABSORBANCE:
            return (
                "unknown",
                "since no soil is dark enough for this absorbance: they may be Kubelka-Munk values",
            )
        return "absorbance", f"judged by {evidence} (Kubelka-Munk values have the same shape)"

    too_large_for_fractions = np.median(median_spectrum) > LARGEST_FRACTION
    if too_large_for_fractions and (scale_is_stated or could_be_counts(median_spectrum, nm)):
        return "unknown", "since the values could be raw counts or radiance"
    return "reflectance", f"judged by {evidence}"


def could_be_counts(typical: Array, nm: Array) -> bool:
    """Counts follow the lamp and the detectors: they jump at the joins and fade in the infrared."""
    ascending = np.argsort(nm)
    spectrum = typical[ascending]
    nm = nm[ascending]
    level = float(np.median(spectrum))
    scale = _scale_of_large_values(level)
    too_large_for_percent = scale > _PERCENT

    is_dry = within(nm, _DRY_RANGES_NM)
    if not is_dry.any():
        return too_large_for_percent
    dry_values = spectrum[is_dry]

    adjacent_and_dry = is_dry[1:] & is_dry[:-1] & (np.diff(nm) < _ADJACENT_NM)
    steps = np.abs(np.diff(spectrum))[adjacent_and_dry]
    jumps = np.any(steps > _JUMP * level)
    too_bright = np.percentile(dry_values, 98) > _MAX_REFLECTANCE * scale
    if jumps or too_bright:
        return True

    reaches_infrared = nm[is_dry].max() > _INFRARED_NM
    if not reaches_infrared:
        return too_large_for_percent
    return bool(dry_values[-1] < _FADED * dry_values.max())
