"""What a fitted model remembers of its spectra, and how it brings new ones into line."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, evenly_spaced
from spectra.bands import axis, quantities
from spectra.bands.filters import interpolation, locate
from spectra.bands.headers import MANY_BANDS
from spectra.bands.quantities import LARGEST_ABSORBANCE, LARGEST_FRACTION, median_level
from spectra.core.conversion import convert, in_other_axis_unit
from spectra.core.frames import as_spectra, is_unlabelled_frame
from spectra.core.spectra import Spectra
from spectra.records.fields import BOOLEAN, INTEGER, NUMBER, TEXT, Field, Fields, Numbers, TupleOf

# Spacing may exceed the model's by this factor: instruments of one type differ that much.
_MAX_COARSENESS = 1.3
# A band may lie so many steps beyond the end of the new spectra.
_MAX_OVERHANG = 0.95
_UPSIDE_DOWN_CORRELATION = -0.8
_N_TYPICAL_ROWS = 9


@dataclass
class InputSpec:
    """The axis, the quantity and a `typical` spectrum of a fit.

    `frame_scale` is what its DataFrame was divided by, if anything. A new grid is interpolated through
    `interpolation_points` bands.
    """

    bands: Array
    unit: str
    quantity: str
    breaks: tuple[float, ...]
    is_fraction: bool
    typical: Array
    frame_scale: float = 1.0
    interpolation_points: int = 4

    _fields: ClassVar[Fields] = (
        Field("bands", Numbers("bands")),
        Field("unit", TEXT),
        Field("quantity", TEXT),
        Field("breaks", TupleOf(NUMBER)),
        Field("is_fraction", BOOLEAN),
        Field("typical", Numbers("bands")),
        Field("frame_scale", NUMBER),
        Field("interpolation_points", INTEGER),
    )

    @classmethod
    def of(cls, spectra: Spectra, frame_scale: float = 1.0) -> Self:
        return cls(
            bands=spectra.bands,
            unit=spectra.unit,
            quantity=spectra.quantity,
            breaks=spectra.breaks,
            is_fraction=median_level(spectra.values) <= LARGEST_FRACTION,
            typical=_typical_spectrum(spectra),
            frame_scale=frame_scale,
        )

    @property
    def runs(self) -> list[slice]:
        return axis.unbroken_runs(self.bands, self.breaks)

    def spectra_of(self, values: Array) -> Spectra:
        """Values that are known to be on this axis."""
        return Spectra(values, self.bands, unit=self.unit, quantity=self.quantity).replace(breaks=self.breaks)

    def conform(self, X: Any, caller: str) -> Spectra:
        """`X` on this axis and as this quantity, or an error that says why it cannot be."""
        spectra = self.accept(X, caller)
        spectra = self.match_axis(spectra, caller)
        return self.match_quantity(spectra, caller)

    def accept(self, X: Any, caller: str) -> Spectra:
        """`X` as Spectra. A frame that does not say what it holds is taken to be like that of the fit."""
        spectra = as_spectra(X, caller)
        if not is_unlabelled_frame(X):
            return spectra
        is_convertible = self.quantity in quantities.CONVERTIBLE
        if spectra.quantity == "unknown" and is_convertible:
            self._refuse_upside_down(spectra, caller)
        if spectra.quantity == "unknown" or not is_convertible:
            spectra.quantity = self.quantity
        if self.frame_scale != 1 and median_level(spectra.values) > LARGEST_FRACTION:
            spectra.values = spectra.values / self.frame_scale
        return spectra

    def _refuse_upside_down(self, spectra: Spectra, caller: str) -> None:
        """Absorbance mirrors reflectance, which shows even in a range that has none of soil's features."""
        shared = axis.within(self.bands, [(spectra.bands[0], spectra.bands[-1])])
        if shared.sum() < MANY_BANDS or not len(spectra) or spectra.unit != self.unit:
            return
        new_typical = np.interp(self.bands[shared], spectra.bands, _typical_spectrum(spectra))
        if pd.Series(new_typical).corr(pd.Series(self.typical[shared])) < _UPSIDE_DOWN_CORRELATION:
            raise ValueError(
                f"{caller} was fitted on {self.quantity}, and this table's spectra look like those upside "
                "down. Say what they are with read(table, quantity=...)."
            )

    def match_quantity(self, spectra: Spectra, caller: str) -> Spectra:
        if spectra.quantity == self.quantity == "absorbance":
            self._refuse_huge_absorbance(spectra, caller)
        is_known = self.quantity != "unknown"
        if is_known and self.is_fraction:
            return convert(spectra, self.quantity, caller)
        if spectra.quantity != self.quantity and self.quantity == "absorbance":
            return convert(spectra, self.quantity, caller)
        if spectra.quantity != self.quantity and (is_known or spectra.quantity == "counts"):
            raise ValueError(
                f"{caller} was fitted on {self.quantity}, but these values are {spectra.quantity}. "
                "Read and treat both sets in the same way."
            )
        if self.quantity in (*quantities.FRACTIONS, "unknown") and len(spectra):
            self._refuse_other_scale(spectra, caller)
        return spectra

    def _refuse_huge_absorbance(self, spectra: Spectra, caller: str) -> None:
        level = median_level(spectra.values)
        if np.nanmedian(self.typical) < LARGEST_ABSORBANCE and level > 1.5 * LARGEST_ABSORBANCE:
            raise ValueError(
                f"{caller} was fitted on absorbance, but these values lie around {level:.4g}, which looks "
                "like percent or counts. Bring them in with read(..., quantity=..., scale=...)."
            )

    def _refuse_other_scale(self, spectra: Spectra, caller: str) -> None:
        level = median_level(spectra.values)
        looks_like_percent = self.is_fraction and level > 3 * LARGEST_FRACTION
        looks_like_fraction = not self.is_fraction and level < LARGEST_FRACTION / 2
        if looks_like_percent or looks_like_fraction:
            fitted_on = "fractions" if self.is_fraction else "percent or larger values"
            raise ValueError(
                f"{caller} was fitted on {fitted_on}, but these values lie around {level:.4g}. Bring both to "
                "one scale with read(..., scale=...)."
            )

    def match_axis(self, spectra: Spectra, caller: str) -> Spectra:
        if spectra.unit != self.unit:
            spectra = in_unit(spectra, self.unit, caller)
        if np.array_equal(spectra.bands, self.bands):
            return spectra.replace(breaks=self.breaks)
        self._require_suitable_grid(spectra, caller)
        interpolate = interpolation(spectra.bands, spectra.runs, self.bands, self.interpolation_points)
        used_bands, interpolate = interpolate.on_used_bands()
        values = spectra.values.take(used_bands, axis=1)
        only_picks_bands = interpolate.weights.shape[1] == 1
        if not only_picks_bands:
            spectra.keep_bands(used_bands)._require_finite(caller)
            values = interpolate(values)
        return spectra.replace(values=values, bands=self.bands, breaks=self.breaks)

    def _require_suitable_grid(self, spectra: Spectra, caller: str) -> None:
        nearest, _, overhang = locate(spectra.bands, spectra.runs, self.bands)
        new_steps = axis.local_steps(spectra.bands, spectra.runs)[nearest]
        own_steps = axis.local_steps(self.bands, self.runs)
        is_between_bands = ~np.isclose(spectra.bands[nearest], self.bands, rtol=1e-9, atol=0)

        missing = is_between_bands & (overhang > _MAX_OVERHANG * new_steps)
        if missing.any():
            raise ValueError(
                f"{caller} needs {axis.describe_mask(self.bands, missing, self.unit)}, which "
                f"is missing from these spectra ({spectra.bands[0]:g}–{spectra.bands[-1]:g} {self.unit}). "
                "Refit on the range that both sets cover, after Trim or DropBands."
            )
        too_coarse = is_between_bands & (own_steps > 0) & (new_steps > _MAX_COARSENESS * own_steps)
        if too_coarse.any():
            band = int(np.argmax(too_coarse))
            raise ValueError(
                f"{caller} was fitted on bands {own_steps[band]:.3g} {self.unit} apart, but these spectra "
                "have "
                f"a coarser grid: {new_steps[band]:.3g} {self.unit} near {self.bands[band]:g}. "
                "Refit after Resample(new_spectra.bands)."
            )


def _typical_spectrum(spectra: Spectra) -> Array:
    return spectra.values[evenly_spaced(len(spectra), _N_TYPICAL_ROWS)].mean(axis=0).astype(np.float32)


def in_unit(spectra: Spectra, unit: str, caller: str) -> Spectra:
    if spectra.quantity not in quantities.MEASURED:
        raise ValueError(
            f"{caller} was fitted on an axis in {unit}, but these treated spectra are in {spectra.unit}."
        )
    return in_other_axis_unit(spectra)
