"""What a fitted model remembers of its spectra, and how it brings new ones into line."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, evenly_spaced
from spectra.bands import axis, quantities
from spectra.bands.filters import interpolation, locate
from spectra.bands.headers import MANY_BANDS
from spectra.bands.quantities import LARGEST_ABSORBANCE
from spectra.core.conversion import convert
from spectra.core.frames import as_spectra, is_unlabelled_frame
from spectra.core.spectra import Spectra
from spectra.records.fields import BOOLEAN, INTEGER, NUMBER, TEXT, Field, Fields, Numbers, TupleOf

# Spacing may exceed the model's by this factor: instruments of one type differ that much.
_COARSEST = 1.3


@dataclass
class InputSpec:
    """The axis, quantity and `typical` spectrum of a fit.

    `frame_scale` is what its DataFrame was divided by, if anything.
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
    def of(cls, spectra: Spectra, frame_scale: float = 1.0) -> "InputSpec":
        is_fraction = quantities.median_level(spectra.values) <= quantities.LARGEST_FRACTION
        return cls(
            spectra.bands,
            spectra.unit,
            spectra.quantity,
            spectra.breaks,
            is_fraction,
            _typical(spectra),
            frame_scale,
        )

    @property
    def runs(self) -> list[slice]:
        return axis.unbroken_runs(self.bands, self.breaks)

    def conform(self, X: Any, caller: str) -> Spectra:
        """`X` on this axis and as this quantity, or an error that says why it cannot be."""
        return self.match_quantity(self.match_axis(self.accept(X, caller), caller), caller)

    def accept(self, X: Any, caller: str) -> Spectra:
        spectra = as_spectra(X, caller)
        if is_unlabelled_frame(X):
            if spectra.quantity == "unknown" and self.quantity in quantities.CONVERTIBLE:
                self._refuse_upside_down(spectra, caller)
            if spectra.quantity == "unknown" or self.quantity not in quantities.CONVERTIBLE:
                spectra.quantity = self.quantity
            if (
                self.frame_scale != 1
                and quantities.median_level(spectra.values) > quantities.LARGEST_FRACTION
            ):
                spectra.values = spectra.values / self.frame_scale
        return spectra

    def _refuse_upside_down(self, spectra: Spectra, caller: str) -> None:
        """Absorbance mirrors reflectance, which shows even in a range that has none of soil's features."""
        shared = (self.bands >= spectra.bands[0]) & (self.bands <= spectra.bands[-1])
        if shared.sum() >= MANY_BANDS and len(spectra) and spectra.unit == self.unit:
            theirs = np.interp(self.bands[shared], spectra.bands, _typical(spectra))
            if pd.Series(theirs).corr(pd.Series(self.typical[shared])) < -0.8:
                raise ValueError(
                    f"{caller} was fitted on {self.quantity}, and this table's spectra look like those "
                    "upside "
                    "down. Say what they are with read(table, quantity=...)."
                )

    def match_quantity(self, spectra: Spectra, caller: str) -> Spectra:
        if (
            spectra.quantity == self.quantity == "absorbance"
            and np.nanmedian(self.typical) < LARGEST_ABSORBANCE
        ):
            level = quantities.median_level(spectra.values)
            if level > 1.5 * LARGEST_ABSORBANCE:
                raise ValueError(
                    f"{caller} was fitted on absorbance, but these values lie around {level:.4g}, which "
                    "looks "
                    "like percent or counts. Bring them in with read(..., quantity=..., scale=...)."
                )
        if self.is_fraction and self.quantity != "unknown":
            return convert(spectra, self.quantity, caller)
        if spectra.quantity != self.quantity and (self.quantity != "unknown" or spectra.quantity == "counts"):
            return (
                convert(spectra, self.quantity, caller)
                if self.quantity == "absorbance"
                else self._refuse(spectra, caller)
            )
        if self.quantity in (*quantities.FRACTIONS, "unknown") and len(spectra):
            level = quantities.median_level(spectra.values)
            limit = quantities.LARGEST_FRACTION
            if level > 3 * limit if self.is_fraction else level < limit / 2:
                raise ValueError(
                    f"{caller} was fitted on "
                    f"{'fractions' if self.is_fraction else 'percent or larger values'}, "
                    f"but these values lie around {level:.4g}. Bring both to one scale with read(..., "
                    "scale=...)."
                )
        return spectra

    def _refuse(self, spectra: Spectra, caller: str) -> Spectra:
        raise ValueError(
            f"{caller} was fitted on {self.quantity}, but these values are {spectra.quantity}. "
            "Read and treat both sets in the same way."
        )

    def match_axis(self, spectra: Spectra, caller: str) -> Spectra:
        if spectra.unit != self.unit:
            spectra = _in_unit(spectra, self.unit, caller)
        if not np.array_equal(spectra.bands, self.bands):
            self._check_grid(spectra, caller)
            used, resample = interpolation(
                spectra.bands, spectra.runs, self.bands, self.interpolation_points
            ).on_used_bands()
            values = spectra.values.take(used, axis=1)
            if resample.weights.shape[1] > 1:
                spectra.keep_bands(used)._require_finite(caller)
                values = resample(values)
            return spectra.replace(values=values, bands=self.bands, breaks=self.breaks)
        return spectra.replace(breaks=self.breaks)

    def _check_grid(self, spectra: Spectra, caller: str) -> None:
        nearest, _, outside = locate(spectra.bands, spectra.runs, self.bands)
        theirs = axis.local_steps(spectra.bands, spectra.runs)[nearest]
        ours = axis.local_steps(self.bands, self.runs)
        absent = ~np.isclose(spectra.bands[nearest], self.bands, rtol=1e-9, atol=0)
        if (missing := absent & (outside > 0.95 * theirs)).any():
            raise ValueError(
                f"{caller} needs {axis.describe_mask(self.bands, missing, self.unit)}, which "
                f"is missing from these spectra ({spectra.bands[0]:g}–{spectra.bands[-1]:g} {self.unit}). "
                "Refit on the range that both sets cover, after Trim or DropBands."
            )
        if (coarse := absent & (ours > 0) & (theirs > _COARSEST * ours)).any():
            at = int(np.argmax(coarse))
            raise ValueError(
                f"{caller} was fitted on bands {ours[at]:.3g} {self.unit} apart, but these spectra have a "
                f"coarser grid: {theirs[at]:.3g} {self.unit} near {self.bands[at]:g}. "
                "Refit after Resample(new_spectra.bands)."
            )


def _typical(spectra: Spectra) -> Array:
    return spectra.values[evenly_spaced(len(spectra), 9)].mean(axis=0).astype(np.float32)


def _in_unit(spectra: Spectra, unit: str, caller: str) -> Spectra:
    if spectra.quantity not in quantities.MEASURED:
        raise ValueError(
            f"{caller} was fitted on an axis in {unit}, but these treated spectra are in {spectra.unit}."
        )
    return spectra.replace(
        values=spectra.values[:, ::-1],
        bands=axis.in_other_unit(spectra.bands[::-1]),
        breaks=tuple(axis.in_other_unit(np.array(spectra.breaks))),
        unit=unit,
    )
