"""Tell bare soil from other cover, by a few bands of reflectance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced
from spectra.formats.image import holds_data

MASKS = (
    "mapped",
    "no data",
    "vegetation",
    "water, snow or shadow",
    "crop residue",
    "too bright",
    "not positive",
)
MAPPED, NO_DATA, VEGETATION, WATER, RESIDUE, BRIGHT, NOT_POSITIVE = range(len(MASKS))

# In nm: the centre of each band, and how far from there the image's own may lie.
_NAMED_BANDS = {
    "green": (555, 30),
    "red": (670, 25),
    "nir": (830, 60),
    "swir": (1620, 70),
    "before_cellulose": (2030, 12),
    "cellulose": (2100, 12),
    "after_cellulose": (2200, 12),
}
# Probes are bands across the whole range, which tell how bright a pixel is.
_N_PROBES = 5

_MAX_SOIL_NDVI = 0.25
# Without a green band the NDVI alone decides, and must leave more room for red soils.
_MAX_SOIL_NDVI_WITHOUT_GREEN = 0.35
# Chlorophyll pulls red below the line from green to near infrared, and keeps it near or below green.
_MAX_PLANT_RED_TO_LINE = 0.85
_MAX_PLANT_RED_TO_GREEN = 1.35
# Straw absorbs at the cellulose band, and soil hardly does.
_MIN_SOIL_CELLULOSE_TO_SHOULDERS = 0.92
# What is darker than this at every probe is shadow or deep water.
_MIN_SOIL_REFLECTANCE = 0.03
# Water and snow fall from green to the infrared, where soil rises.
_MIN_SOIL_RATIO_TO_GREEN = {"nir": 0.8, "swir": 0.5}


@dataclass
class CoverRule:
    """`columns` are the image's bands that the rule reads: those in `wavelengths`, and then the probes."""

    columns: Array
    wavelengths: dict[str, float]

    @classmethod
    def for_bands(cls, bands: Array) -> Self:
        columns = []
        wavelengths = {}
        for name, (centre, max_distance) in _NAMED_BANDS.items():
            distances = np.abs(bands - centre)
            nearest = int(distances.argmin())
            if distances[nearest] <= max_distance:
                columns.append(nearest)
                wavelengths[name] = bands[nearest]
        return cls(np.array([*columns, *_probe_columns(len(bands))]), wavelengths)

    @property
    def sees_vegetation(self) -> bool:
        return self._has("red", "nir")

    def __call__(self, values: Array, *, bare_soil: bool) -> Array:
        """A code of MASKS for each row of `values` at `columns`. A later test overrules an earlier one."""
        # NumPy is slow along short rows, unless the columns lie together.
        values = np.asfortranarray(values)
        probes = values[:, len(self.wavelengths) :]
        brightest = probes.max(axis=1)

        codes = np.full(len(values), MAPPED, np.uint8)
        if bare_soil:
            codes[self._is_residue(values)] = RESIDUE
            codes[self.is_vegetation(values)] = VEGETATION
            codes[brightest < _MIN_SOIL_REFLECTANCE] = WATER
            codes[self._is_water_or_snow(values)] = WATER
        n_above_one = (probes > 1).sum(axis=1)
        codes[n_above_one > probes.shape[1] / 3] = BRIGHT
        has_signal = brightest > 0  # False for NaN too.
        codes[self._is_fill(values) | ~has_signal] = NO_DATA
        return codes

    def is_vegetation(self, values: Array) -> Array:
        """Mask of the green plants. It holds on any scale."""
        if not self.sees_vegetation:
            return np.zeros(len(values), bool)
        red = self._band(values, "red")
        nir = self._band(values, "nir")
        if not self._has("green"):
            return _ndvi_exceeds(red, nir, _MAX_SOIL_NDVI_WITHOUT_GREEN)

        # Red and peaty soils reach an NDVI of 0.5, but keep rising from green to red.
        green = self._band(values, "green")
        green_to_red = self.wavelengths["red"] - self.wavelengths["green"]
        green_to_nir = self.wavelengths["nir"] - self.wavelengths["green"]
        line_at_red = green + (nir - green) * green_to_red / green_to_nir
        max_plant_red = np.minimum(_MAX_PLANT_RED_TO_LINE * line_at_red, _MAX_PLANT_RED_TO_GREEN * green)
        return _ndvi_exceeds(red, nir, _MAX_SOIL_NDVI) & (red < max_plant_red)

    def _is_residue(self, values: Array) -> Array:
        if not self._has("before_cellulose", "cellulose", "after_cellulose"):
            return np.zeros(len(values), bool)
        shoulders = (self._band(values, "before_cellulose") + self._band(values, "after_cellulose")) / 2
        return self._band(values, "cellulose") < _MIN_SOIL_CELLULOSE_TO_SHOULDERS * shoulders

    def _is_water_or_snow(self, values: Array) -> Array:
        falls = np.zeros(len(values), bool)
        for infrared, min_ratio in _MIN_SOIL_RATIO_TO_GREEN.items():
            if self._has("green", infrared):
                falls |= self._band(values, infrared) < min_ratio * self._band(values, "green")
        return falls

    def _is_fill(self, values: Array) -> Array:
        if len(set(self.columns)) == 1:
            # The same band in several columns is no fill for being equal to itself.
            values = values[:, :1]
        # A missing value counts only where it is needed: at a probe, or at a band of the model.
        is_complete = ~np.isnan(values).any(axis=1)
        return is_complete & ~holds_data(values)

    def _has(self, *names: str) -> bool:
        return all(name in self.wavelengths for name in names)

    def _band(self, values: Array, name: str) -> Array:
        return values[:, list(self.wavelengths).index(name)]


def _probe_columns(n_bands: int) -> Array:
    """Evenly spaced bands, without the two noisy ends where there are enough others."""
    n_with_ends = _N_PROBES + 2
    if n_bands <= n_with_ends:
        return np.arange(n_bands)
    return evenly_spaced(n_bands, n_with_ends)[1:-1]


def _ndvi_exceeds(red: Array, nir: Array, limit: float) -> Array:
    """(nir - red) / (nir + red) > limit, without a division by zero."""
    return nir - red > limit * (nir + red)
