"""How well the scans of each sample agree."""

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, chunks, first_rows, group_means, spaced_rows, sum_squares
from spectra._utils.messages import note_on_samples

# A sample's scans disagree if their spread is this many times the median spread. Few samples may have
# replicates, so that limit is held between two multiples of the spread between samples.
_TIMES_THE_USUAL = 6
_MIN_TIMES_BETWEEN = 0.25
_MAX_TIMES_BETWEEN = 1.5
# The spread between samples needs this many, and gains little from more than this many.
_MIN_SAMPLES = 4
_MAX_SAMPLES = 500


class ReplicateSpread:
    """The scans of each sample: their number (`counts`), their mean (`means`) and their `spread`.

    `spread` is the standard deviation between a sample's scans, as a root mean square over the bands, and
    NaN for a single scan. `codes` gives each scan's sample, as a position in `ids`.
    """

    def __init__(self, values: Array, ids: pd.Index) -> None:
        self.codes, _ = pd.factorize(ids, use_na_sentinel=False)
        self.ids = ids[first_rows(self.codes)]
        self.counts = np.bincount(self.codes)
        self.means = group_means(values, self.codes)
        self.spread = self._spread_within_samples(values)

    def _spread_within_samples(self, values: Array) -> Array:
        n_scans, n_bands = values.shape
        squares_by_scan = np.empty(n_scans)
        for rows in chunks(n_scans, n_bands):
            samples = self.codes[rows]
            squares_by_scan[rows] = sum_squares(values[rows] - self.means[samples])
        squares_by_sample = np.bincount(self.codes, weights=squares_by_scan)
        degrees_of_freedom = np.where(self.counts > 1, self.counts - 1, np.nan) * n_bands
        return np.sqrt(squares_by_sample / degrees_of_freedom)

    def _spread_between_samples(self) -> float:
        """How far a typical sample is from the median spectrum, as a root mean square over the bands."""
        means = spaced_rows(self.means, _MAX_SAMPLES)
        squares = sum_squares(means - np.median(means, axis=0))
        n_bands = means.shape[1]
        return float(np.sqrt(np.nanmedian(squares) / n_bands))

    def disagreeing(self) -> Array:
        """Mask of the samples whose scans differ much more than is usual."""
        n_samples = len(self.means)
        spreads = self.spread[np.isfinite(self.spread)]
        if not len(spreads) or n_samples < _MIN_SAMPLES:
            return np.zeros(n_samples, bool)
        between = self._spread_between_samples()
        limit = _TIMES_THE_USUAL * np.median(spreads)
        limit = np.clip(limit, _MIN_TIMES_BETWEEN * between, _MAX_TIMES_BETWEEN * between)
        return self.spread > limit

    def notes(self) -> tuple[str, ...]:
        disagreeing = self.ids[self.disagreeing()]
        if not len(disagreeing):
            return ()
        return (
            note_on_samples(
                "The scans of ", disagreeing, " disagree. Look for a wrong label or a faulty scan."
            ),
        )
