"""What spectra measure, and exact conversions between those quantities."""

import difflib

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced

MEASURED = ("reflectance", "absorbance", "transmittance", "kubelka_munk", "counts", "unknown")
FRACTIONS = ("reflectance", "transmittance")
CONVERTIBLE = ("reflectance", "absorbance", "kubelka_munk")
# No surface reflects this much over most of its spectrum, and no soil as little as this in percent.
LARGEST_FRACTION = 1.5
LARGEST_ABSORBANCE = 4.0


def quantity_named(name: str) -> str:
    """A measured quantity in its usual spelling, or the description of a transformed one."""
    plain = str(name).strip().lower().replace("-", "_").replace(" ", "_")
    if plain in MEASURED:
        return plain
    if any(quantity in name for quantity in MEASURED):
        return name
    close = difflib.get_close_matches(plain, MEASURED, 1, 0.4)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise ValueError(f"quantity={name!r} is not known. Choose from {', '.join(MEASURED)}.{hint}")


def typical_values(values: Array) -> Array:
    """Each spectrum's typical value: a median over bands across the range, blind to spikes and NaN."""
    probes = np.sort(values[:, evenly_spaced(values.shape[1], 15)], axis=1)
    middle = np.maximum(np.count_nonzero(~np.isnan(probes), axis=1) - 1, 0) // 2
    return probes[np.arange(len(probes)), middle]


def median_level(values: Array) -> float:
    """The median of the spectra's typical values."""
    found = typical_values(values[:: max(1, len(values) // 300)])
    found = found[np.isfinite(found)]
    return float(np.median(found)) if len(found) else 0.0


def to_reflectance(values: Array, quantity: str) -> Array:
    if quantity == "absorbance":
        return np.exp(values * -np.log(10))
    if quantity == "kubelka_munk":
        return 1 / (1 + values + np.sqrt(values * (values + 2)))
    return values


def from_reflectance(values: Array, quantity: str) -> Array:
    if quantity == "absorbance":
        return -np.log10(values)
    if quantity == "kubelka_munk":
        return (1 - values) ** 2 / (2 * values)
    return values
