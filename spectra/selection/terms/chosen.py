"""What Stepwise and BestSubset share about the terms that they choose."""

from collections.abc import Iterable

import numpy as np

from spectra._utils.arrays import Array
from spectra.records.fields import Field
from spectra.records.values import FRAME, LABELS

CHOSEN_NOTE = (
    "The terms were chosen on these same data, so the p-values are too small. Use cross_validate to judge "
    "the model."
)
CHOSEN_FIELDS = (
    Field("selected", LABELS, "selected_"),
    Field("path", FRAME, "path_"),
)


def columns_of(terms: Iterable[int], term_columns: list[Array]) -> Array:
    """The columns of the design matrix that belong to `terms`, in their order."""
    columns = [term_columns[term] for term in terms]
    if not columns:
        return np.empty(0, int)
    return np.concatenate(columns)
