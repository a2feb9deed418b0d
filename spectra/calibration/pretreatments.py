"""The pre-treatments that a calibration looks through, on a grid no finer than soil's features need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands import axis
from spectra.bands.filters import BandMap, savitzky_golay
from spectra.bands.headers import MANY_BANDS
from spectra.bands.quantities import from_reflectance, to_reflectance
from spectra.core.input_spec import InputSpec
from spectra.transforms.scatter import standard_rows

# In nm or cm-1.
_BIN_WIDTH, _MOST_BINS = 5, 900
# Reflectance below this is noise, and its logarithm would drown all else.
_DARKEST = 1e-3
_LOGARITHMIC = ("reflectance", "transmittance")


@dataclass
class Binning:
    """Means of neighbouring bands, as absorbance where the quantity allows."""

    quantity: str
    sources: Array
    weights: Array
    bands: Array
    breaks: tuple[float, ...]

    @classmethod
    def learn(cls, known: InputSpec) -> "Binning":
        step = np.median(np.diff(known.bands)) if len(known.bands) > 1 else np.inf
        size = max(1, round(_BIN_WIDTH / step), -(-len(known.bands) // _MOST_BINS))
        size = size if len(known.bands) // size >= 2 * MANY_BANDS else 1
        runs = [np.arange(run.start, run.stop) for run in known.runs]
        bins = [part for run in runs for part in np.array_split(run, max(min(3, len(run)), len(run) // size))]
        width = max(map(len, bins))
        sources = np.array([np.pad(part, (0, width - len(part)), "edge") for part in bins])
        weights = np.array([(np.arange(width) < len(part)) / len(part) for part in bins])
        breaks = tuple(float(known.bands[run[0] - 1 : run[0] + 1].mean()) for run in runs[1:])
        return cls(known.quantity, sources, weights, (known.bands[sources] * weights).sum(axis=1), breaks)

    def __call__(self, values: Array) -> Array:
        binned = BandMap(self.sources, self.weights)(values)
        if self.quantity not in (*_LOGARITHMIC, "kubelka_munk"):
            return binned
        return from_reflectance(
            to_reflectance(binned.clip(min=0), self.quantity).clip(min=_DARKEST), "absorbance"
        )

    @property
    def runs(self) -> list[slice]:
        return axis.unbroken_runs(self.bands, self.breaks)

    @property
    def is_absorbance(self) -> bool:
        return self.quantity in (*_LOGARITHMIC, "kubelka_munk", "absorbance")

    @property
    def is_continuous(self) -> bool:
        """Whether derivatives make sense, as they do not for a satellite's few bands."""
        return sum(run.stop - run.start for run in self.runs if run.stop - run.start >= 3) >= MANY_BANDS


class Pretreated:
    """Pre-treatments of binned rows, each made on first use. Their names are part of the model file."""

    def __init__(self, rows: Array, binning: Binning | None) -> None:
        self.plain, self._binning = rows, binning

    def _derivative(self, values: Array, order: int, window: float) -> Array:
        assert self._binning is not None
        return savitzky_golay(self._binning.bands, self._binning.runs, window, 2, order)(values)

    @cached_property
    def reflectance(self) -> Array:
        return to_reflectance(self.plain.clip(min=-2), "absorbance")

    @cached_property
    def snv(self) -> Array:
        return standard_rows(self.plain)[0]

    @cached_property
    def first(self) -> Array:
        return self._derivative(self.plain, 1, 21)

    @cached_property
    def first_broad(self) -> Array:
        return self._derivative(self.plain, 1, 51)

    @cached_property
    def first_of_snv(self) -> Array:
        return self._derivative(self.snv, 1, 21)

    @cached_property
    def snv_of_first(self) -> Array:
        return standard_rows(self.first)[0]

    @cached_property
    def second(self) -> Array:
        return self._derivative(self.plain, 2, 41)


DESCRIPTIONS = {
    "plain": "spectrum",
    "reflectance": "reflectance",
    "snv": "SNV",
    "first": "first derivative",
    "first_broad": "broad first derivative",
    "first_of_snv": "first derivative of SNV",
    "snv_of_first": "SNV of first derivative",
    "second": "second derivative",
}
