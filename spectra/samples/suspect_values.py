"""The suspect lab values of a fit, as a table and as notes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.messages import note_on_samples, quoted
from spectra.quality.features import soil_features
from spectra.quality.suspects import find_suspects
from spectra.samples.training_rows import TrainingRows


@dataclass
class SuspectValues:
    """`table` is by sample id, and `is_wrong` has an entry for each row of the fit."""

    table: pd.DataFrame
    is_wrong: Array


def find_suspect_values(matrix: Array, quantity: str, data: TrainingRows) -> SuspectValues:
    first = data.first_scans
    features = soil_features(data.average(matrix), quantity)
    suspects = find_suspects(features, data.y[first], data.is_below_limit[first])
    samples = np.array([suspect.row for suspect in suspects], int)
    columns = {
        "value": np.array([suspect.value for suspect in suspects], float),
        "expected": np.array([suspect.expected for suspect in suspects], float),
        "reason": np.array([suspect.reason for suspect in suspects], object),
        "used": np.array([suspect.used for suspect in suspects], bool),
    }
    is_wrong = np.isin(data.sample_codes, samples[~columns["used"]])
    return SuspectValues(pd.DataFrame(columns, data.ids[first][samples]), is_wrong)


def note_on_values(before: str, suspects: pd.DataFrame, after: str) -> str:
    """A sentence that lists suspects with their values."""
    entries = []
    for name, value, expected in suspects[["value", "expected"]].itertuples():
        entries.append(f"{quoted(name)} ({value:g}, expected {expected:.3g})")
    return note_on_samples(before, entries, after, quote=False)
