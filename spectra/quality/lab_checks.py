"""Check each lab column beside the spectra for values that cannot be right."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, first_rows
from spectra._utils.codes import agreeing_in_all, codes_of, codes_of_pairs, linked_by_any
from spectra.quality.features import soil_features
from spectra.quality.suspects import Suspect, find_suspects
from spectra.quality.twins import pairs_with_equal_values

_MIN_DISTINCT_VALUES = 8


def suspect_lab_values(
    values: Array, quantity: str, samples: pd.DataFrame
) -> Iterator[tuple[Any, list[Suspect]]]:
    """For each column of measurements that has suspects: its name, and those. Their `row` is of `values`."""
    numeric = [column for _, column in samples.items() if column.dtype.kind in "iuf"]
    measured = [column for column in numeric if column.nunique() >= _MIN_DISTINCT_VALUES]
    if not measured:
        return
    features = soil_features(values, quantity)
    for column in measured:
        y = column.to_numpy(float, na_value=np.nan)
        rows = np.flatnonzero(np.isfinite(y))
        # Replicates would vouch for each other's value.
        pairs = pairs_with_equal_values(features[rows], y[rows])
        by_id = agreeing_in_all(codes_of(samples.index[rows]), codes_of(y[rows]))
        rows = rows[first_rows(linked_by_any(by_id, codes_of_pairs(pairs, len(rows))))]
        suspects = find_suspects(features[rows], y[rows], np.zeros(len(rows), bool))
        if suspects:
            yield column.name, [replace(suspect, row=int(rows[suspect.row])) for suspect in suspects]
