"""Find and remove the steps where an instrument's detectors join."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.base.step import Step
from spectra.core.spectra import Spectra
from spectra.quality.joins import find_joins, stated_joins, steps_at
from spectra.records.fields import INTEGER, NUMBER, Field, ListOf


class SpliceCorrection(Step):
    """Shift each detector's part so that the spectrum runs on without a step.

    The detector that covers 1400 nm stays as it is. On an axis in cm⁻¹, the first one does.

    Parameters
    ----------
    joins : list of float, optional
        The last bands of the lower detectors, such as [1000, 1830]. By default they come from each
        spectrum's file and, where it gives none, from the steps that the fitted spectra show.

    Attributes
    ----------
    joins_ : list of float
        The joins that were given, or else those found in the fitted spectra.

    Examples
    --------
    >>> import spectra as sp
    >>> stepped = sp.Spectra([[0.30, 0.31, 0.42, 0.43]], [999, 1000, 1001, 1002])
    >>> sp.transforms.SpliceCorrection([1000]).transform(stepped).values.round(6)
    array([[0.4 , 0.41, 0.42, 0.43]])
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
        self.joins_ = self._given_or_found_joins(spectra)

    def _apply(self, spectra: Spectra) -> Spectra:
        values = spectra.values.copy()
        for rows, joins in self._rows_by_joins(spectra):
            cuts, steps = steps_at(spectra.values[rows], spectra.bands, spectra.runs, joins, self._side_bands)
            shifts = self._shifts(spectra, cuts, steps)
            edges = [0, *cuts, len(spectra.bands)]
            for detector, (start, stop) in enumerate(pairwise(edges)):
                values[rows, start:stop] -= shifts[:, [detector]]
        return spectra.replace(values=values)

    def _shifts(self, spectra: Spectra, cuts: Array, steps: Array) -> Array:
        """(rows, detectors): how far each detector's part lies above the stable detector's."""
        above_first = np.column_stack([np.zeros(len(steps)), steps.cumsum(axis=1)])
        stable_detector = 0
        if spectra.unit == "nm":
            stable_detector = int(np.searchsorted(spectra.bands[cuts], self._stable_nm))
        return above_first - above_first[:, [stable_detector]]

    def _rows_by_joins(self, spectra: Spectra) -> list[tuple[Array, list[float]]]:
        """The positions of each set of rows that share their joins, and those joins."""
        # The files' joins count only where the user gave none.
        stated = np.full(len(spectra), "")
        if self.joins is None:
            stated = stated_joins(spectra.samples).to_numpy()
        row_sets = []
        for text in dict.fromkeys(stated):
            joins = [float(word) for word in text.split()]
            if not joins:
                joins = self.joins_ if self._is_fitted() else self._given_or_found_joins(spectra)
            row_sets.append((np.flatnonzero(stated == text), joins))
        return row_sets

    def _given_or_found_joins(self, spectra: Spectra) -> list[float]:
        if self.joins is None:
            return find_joins(spectra.values, spectra.bands, spectra.runs)
        return np.ravel(self.joins).tolist()
