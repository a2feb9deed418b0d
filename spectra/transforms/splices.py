"""Find and remove the steps where an instrument's detectors join."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spectra.base.step import Step
from spectra.core.spectra import Spectra
from spectra.quality.joins import find_joins, stated_joins, steps_at
from spectra.records.fields import INTEGER, NUMBER, Field, ListOf


class SpliceCorrection(Step):
    """Shift each detector's part so that the spectrum runs on without a step.

    `joins` are the last bands of the lower detectors, such as [1000, 1830]. By default they come from each
    spectrum's file and, where it gives none, from the steps that the fitted spectra show (`joins_`).
    """

    _kind = "splice_correction"
    _fit_fields = (
        *Step._fit_fields,
        Field("joins", ListOf(NUMBER), "joins_"),
        Field("stable_nm", NUMBER, "_stable_nm"),
        Field("side_bands", INTEGER, "_side_bands"),
    )
    # The detector that covers this wavelength is the most stable, and stays as it is.
    _stable_nm = 1400.0
    # A step is measured between lines through so many bands on either side.
    _side_bands = 5

    def __init__(self, joins: Sequence[float] | None = None) -> None:
        self.joins = joins

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        self.joins_ = (
            find_joins(spectra.values, spectra.bands, spectra.runs)
            if self.joins is None
            else np.ravel(self.joins).tolist()
        )

    def _apply(self, spectra: Spectra) -> Spectra:
        stated = stated_joins(spectra.samples).to_numpy() if self.joins is None else np.full(len(spectra), "")
        values = spectra.values.copy()
        for text in dict.fromkeys(stated):
            rows = np.flatnonzero(stated == text)
            cuts, steps = steps_at(
                spectra.values[rows],
                spectra.bands,
                spectra.runs,
                list(map(float, text.split())) or self._default(spectra),
            )
            shifts = np.column_stack([np.zeros(len(rows)), steps.cumsum(axis=1)])
            stable = np.searchsorted(spectra.bands[cuts], self._stable_nm) if spectra.unit == "nm" else 0
            for part, columns in enumerate(np.split(np.arange(len(spectra.bands)), cuts)):
                values[rows, columns[0] : columns[-1] + 1] -= (shifts[:, part] - shifts[:, stable])[:, None]
        return spectra.replace(values=values)

    def _default(self, spectra: Spectra) -> list[float]:
        if hasattr(self, "joins_"):
            return self.joins_
        return (
            find_joins(spectra.values, spectra.bands, spectra.runs)
            if self.joins is None
            else np.ravel(self.joins).tolist()
        )
