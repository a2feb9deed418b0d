"""Tell bare soil from other cover, by a few bands of reflectance."""

from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced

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
# In nm, with how far from there a band may lie.
_WANTED = {
    "green": (555, 30),
    "red": (670, 25),
    "nir": (830, 60),
    "swir": (1620, 70),
    "before": (2030, 12),
    "cellulose": (2100, 12),
    "after": (2200, 12),
}
_PROBES = 5


@dataclass
class CoverRule:
    """`columns` are the bands that the rule reads: those named in `nm`, and then some across the
    range.
    """

    columns: Array
    nm: dict[str, float]

    @classmethod
    def for_bands(cls, bands: Array) -> "CoverRule":
        nearest = {name: int(np.abs(bands - nm).argmin()) for name, (nm, _) in _WANTED.items()}
        found = {
            name: at for name, at in nearest.items() if abs(bands[at] - _WANTED[name][0]) <= _WANTED[name][1]
        }
        probes = (
            evenly_spaced(len(bands), _PROBES + 2)[1:-1]
            if len(bands) > _PROBES + 2
            else np.arange(len(bands))
        )
        return cls(np.array([*found.values(), *probes]), {name: bands[at] for name, at in found.items()})

    @property
    def sees_vegetation(self) -> bool:
        return {"red", "nir"} <= set(self.nm)

    def green_plants(self, values: Array) -> Array:
        """This holds on any scale.

        Red and peaty soils reach an NDVI of 0.5, but keep rising from green to red.
        """
        if not self.sees_vegetation:
            return np.zeros(len(values), bool)
        r, nm = dict(zip(self.nm, values.T, strict=False)), self.nm
        rise, total = r["nir"] - r["red"], r["nir"] + r["red"]
        if "green" not in r:
            return rise > 0.35 * total
        line = r["green"] + (r["nir"] - r["green"]) * (nm["red"] - nm["green"]) / (nm["nir"] - nm["green"])
        return (rise > 0.25 * total) & (r["red"] < np.minimum(0.85 * line, 1.35 * r["green"]))

    def __call__(self, values: Array, *, bare_soil: bool) -> Array:
        """A code of MASKS for each row of `values` at `columns`."""
        # NumPy is slow along short rows, unless the columns lie together.
        values = np.asfortranarray(values)
        r, probes = dict(zip(self.nm, values.T, strict=False)), values[:, len(self.nm) :]
        codes, highest = np.zeros(len(values), np.uint8), probes.max(axis=1)
        if bare_soil:
            if {"before", "cellulose", "after"} <= set(r):
                codes[r["cellulose"] < 0.92 * (r["before"] + r["after"]) / 2] = RESIDUE
            codes[self.green_plants(values)] = VEGETATION
            codes[highest < 0.03] = WATER
            for name, least in (("nir", 0.8), ("swir", 0.5)):
                if {"green", name} <= set(r):
                    codes[r[name] < least * r["green"]] = WATER
        codes[(probes > 1).sum(axis=1) > probes.shape[1] / 3] = BRIGHT
        fill = (values.min(axis=1) == values.max(axis=1)) & (len(set(self.columns)) > 1)
        codes[fill | ~(highest > 0)] = NO_DATA
        return codes
