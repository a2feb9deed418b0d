"""How well the scans of each sample agree."""

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, chunks, evenly_spaced, first_rows, group_means, sum_squares
from spectra._utils.messages import note_on_samples

_TIMES_THE_USUAL, _LEAST_SAMPLES = 6, 4


class ReplicateSpread:
    """`spread` is the standard deviation between a sample's scans, as a root mean square over the bands."""

    def __init__(self, values: Array, ids: pd.Index) -> None:
        self.codes = codes = pd.factorize(ids, use_na_sentinel=False)[0]
        self.ids, self.means, self.counts = (
            ids[first_rows(codes)],
            group_means(values, codes),
            np.bincount(codes),
        )
        squares = [
            sum_squares(values[rows] - self.means[codes[rows]])
            for rows in chunks(len(values), values.shape[1])
        ]
        degrees = np.where(self.counts > 1, self.counts - 1, np.nan) * values.shape[1]
        self.spread = np.sqrt(np.bincount(codes, np.concatenate(squares)) / degrees)

    def disagreeing(self) -> Array:
        """Mask of the samples that stand out from the others' replicates or, as those may be few, from
        the samples.
        """
        known = self.spread[np.isfinite(self.spread)]
        if not len(known) or len(self.means) < _LEAST_SAMPLES:
            return np.zeros(len(self.means), bool)
        some = self.means[evenly_spaced(len(self.means), 500)]
        between = np.sqrt(np.nanmedian(sum_squares(some - np.median(some, axis=0))) / some.shape[1])
        return self.spread > np.clip(_TIMES_THE_USUAL * np.median(known), between / 4, 1.5 * between)

    def notes(self) -> tuple[str, ...]:
        disagreeing = self.ids[self.disagreeing()]
        if not len(disagreeing):
            return ()
        return (
            note_on_samples(
                "The scans of ", disagreeing, " disagree. Look for a wrong label or a faulty scan."
            ),
        )
