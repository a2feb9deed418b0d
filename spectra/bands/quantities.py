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

# So many bands, and about so many spectra, are enough to tell the level of a set.
_PROBED_BANDS = 15
_PROBED_SPECTRA = 300


def quantity_named(name: str) -> str:
    """A measured quantity in its usual spelling, or the description of a transformed one."""
    spelling = str(name).strip().lower().replace("-", "_").replace(" ", "_")
    if spelling in MEASURED:
        return spelling
    describes_a_transform = any(quantity in name for quantity in MEASURED)
    if describes_a_transform:
        return name
    similar = difflib.get_close_matches(spelling, MEASURED, n=1, cutoff=0.4)
    hint = f" Did you mean {similar[0]!r}?" if similar else ""
    raise ValueError(f"quantity={name!r} is not known. Choose from {', '.join(MEASURED)}.{hint}")


def are_convertible(first: str, second: str) -> bool:
    pair = {first, second}
    return pair <= set(CONVERTIBLE) or pair == {"transmittance", "absorbance"}


def typical_values(values: Array) -> Array:
    """Each spectrum's typical value: a median over bands across the range, blind to spikes and NaN."""
    n_spectra, n_bands = values.shape
    probes = values[:, evenly_spaced(n_bands, _PROBED_BANDS)]
    # NaN sorts last, so the (lower) median is halfway along the numbers before it.
    in_order = np.sort(probes, axis=1)
    n_numbers = np.count_nonzero(~np.isnan(in_order), axis=1)
    middle = np.maximum(n_numbers - 1, 0) // 2
    return in_order[np.arange(n_spectra), middle]


def median_level(values: Array) -> float:
    """The median of the spectra's typical values, or 0 if they have none."""
    stride = max(1, len(values) // _PROBED_SPECTRA)
    levels = typical_values(values[::stride])
    levels = levels[np.isfinite(levels)]
    return float(np.median(levels)) if len(levels) else 0.0


def to_reflectance(values: Array, quantity: str) -> Array:
    """Reflectance R from absorbance A or Kubelka-Munk values K. Other quantities pass unchanged."""
    if quantity == "absorbance":
        # R = 10^−A, by the faster exponential.
        return np.exp(values * -np.log(10))
    if quantity == "kubelka_munk":
        # R = 1 + K − √(K² + 2K), in a form that loses no digits where K is large.
        return 1 / (1 + values + np.sqrt(values * (values + 2)))
    return values


def from_reflectance(values: Array, quantity: str) -> Array:
    """Absorbance log₁₀(1/R), or Kubelka-Munk values (1 − R)² / 2R. For other quantities, R itself."""
    if quantity == "absorbance":
        return -np.log10(values)
    if quantity == "kubelka_munk":
        return (1 - values) ** 2 / (2 * values)
    return values
