"""Convert spectra between quantities, refusing what cannot be converted."""

import numpy as np

from spectra._utils.messages import quoted
from spectra.bands import quantities
from spectra.bands.axis import in_other_unit, ranges_of
from spectra.core.spectra import Spectra


def require_fractions(spectra: Spectra, caller: str) -> None:
    levels = quantities.typical_values(spectra.values)
    too_large = levels > quantities.LARGEST_FRACTION
    if too_large.any():
        row = int(np.argmax(too_large))
        looks_like_percent = levels[row] <= 100 * quantities.LARGEST_FRACTION
        scale = "percent" if looks_like_percent else "a scale of × 10,000, or counts"
        raise ValueError(
            f"{caller} needs {spectra.quantity} as fractions from 0 to 1, but sample "
            f"{quoted(spectra.samples.index[row])} lies around {levels[row]:.4g}, which looks like {scale}. "
            "Use read(..., scale='percent'), or give scale= the number that stands for 1."
        )


def require_positive(spectra: Spectra, caller: str, *, or_zero: bool = False) -> None:
    lowest = np.fmin.reduce(spectra.values, axis=0, initial=np.inf)
    good_bands = lowest >= 0 if or_zero else lowest > 0
    if good_bands.all():
        return
    good_ranges = ranges_of(spectra.bands, good_bands)
    if good_bands.mean() <= 0.5:
        remedy = "Leave that sample out, or apply this step before any that makes values negative."
    elif len(good_ranges) == 1:
        low, high = good_ranges[0]
        remedy = f"Trim the noisy ends: Trim({low:g}, {high:g})."
    else:
        remedy = "Remove the noisy bands with Trim or DropBands."
    bad_values = spectra.values < 0 if or_zero else spectra.values <= 0
    needed = "of 0 or above" if or_zero else "above 0"
    raise ValueError(f"{caller} needs values {needed}, but {spectra._describe_first(bad_values)}. {remedy}")


def convert(spectra: Spectra, quantity: str, caller: str) -> Spectra:
    """The same spectra as reflectance, absorbance (log 1/R) or Kubelka-Munk values."""
    source = spectra.quantity
    if source == "unknown":
        raise ValueError(
            f"{caller} needs to know what the values are, and the data do not say. "
            "Use read(..., quantity='reflectance') or quantity='absorbance'."
        )
    if source in quantities.FRACTIONS:
        require_fractions(spectra, caller)
    if source == quantity:
        return spectra
    if not quantities.are_convertible(source, quantity):
        remedy = (
            "Divide them by a white reference first."
            if source == "counts"
            else "Pass the spectra as measured."
        )
        raise ValueError(f"{caller} needs {quantity}, but these values are {source}. {remedy}")
    if source != "absorbance":
        require_positive(spectra, f"Turning {source} into {quantity}", or_zero=source == "kubelka_munk")
    reflectance = quantities.to_reflectance(spectra.values, source)
    return spectra.replace(values=quantities.from_reflectance(reflectance, quantity), quantity=quantity)


def in_other_axis_unit(spectra: Spectra) -> Spectra:
    """Spectra in nm on an axis in cm-1, or the other way round."""
    return spectra.replace(
        values=spectra.values[:, ::-1],
        bands=in_other_unit(spectra.bands[::-1]),
        breaks=tuple(in_other_unit(np.array(spectra.breaks))),
        unit="cm-1" if spectra.unit == "nm" else "nm",
    )
