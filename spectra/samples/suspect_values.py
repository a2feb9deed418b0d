"""The suspect lab values of a fit, as a table and as notes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.messages import note_on_samples, quoted, warn
from spectra._utils.parallel import one_blas_thread
from spectra.core.frames import as_spectra, holds_spectra
from spectra.quality.features import soil_features
from spectra.quality.suspects import find_suspects
from spectra.samples.training_rows import TrainingRows

# In times the median error. Normal errors reach this once in 20,000.
_GROSS_ERROR = 6


@dataclass
class SuspectValues:
    """`table` is by sample id, and `is_wrong` has an entry for each row of the fit."""

    table: pd.DataFrame
    is_wrong: Array


@one_blas_thread()
def find_suspect_values(matrix: Array, quantity: str, data: TrainingRows) -> SuspectValues:
    first = data.first_scans
    features = soil_features(data.average(matrix), quantity)
    is_censored = data.is_below_limit | data.is_above_limit
    suspects = find_suspects(features, data.y[first], is_censored[first])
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


def notes_on_scored_values(X: Any, data: TrainingRows, rows: Array, predicted: Array) -> tuple[str, ...]:
    """Name the wrong lab values in a score. `X` goes with the rows of `data`, and `predicted` with `rows`."""
    errors = np.abs(data.y[rows] - predicted)
    # The search is slower than a quick model, and is spared where no error is large enough to spoil a score.
    if not holds_spectra(X) or not errors.max() > _GROSS_ERROR * np.median(errors):
        return ()
    spectra = as_spectra(X, "This")
    suspects = find_suspect_values(spectra.values, spectra.quantity, data).table
    wrong = suspects[~suspects["used"]]
    if wrong.empty:
        return ()
    after = ". They are in this score: correct or empty them, and run it again."
    return (warn(note_on_values("These lab values look wrong: ", wrong, after)),)
