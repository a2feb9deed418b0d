"""Diagnose near-dependencies among predictors.

Reference: Belsley, Kuh and Welsch (1980), Regression Diagnostics, chapter 3.
"""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import sum_squares
from spectra._utils.messages import format_list
from spectra._utils.results import Result
from spectra.numerics.least_squares import ALIAS_TOLERANCE
from spectra.samples.sample_tables import SampleTables

_STRONG_INDEX, _LARGE_SHARE = 10, 0.5


class Collinearity(Result):
    """The result of `collinearity`, on centred and scaled columns.

    Attributes
    ----------
    vif : Series. It is infinite for a column that others determine exactly.
    condition_indices : Series, for each dimension; the last is the condition number.
    proportions : DataFrame, the share of each coefficient's variance that lies in each dimension.
    involved : the columns with over half of their variance in dimensions of index 10 or more.
    table : for each dimension its eigenvalue, its index and, from 10 up, the columns with over half in it.
    """

    def __init__(self, data: SampleTables) -> None:
        X, names = data.tables["X"].deviations, pd.Index(data.tables["X"].design.columns)
        if X.shape[1] >= len(X):
            raise ValueError(
                f"{X.shape[1]:,} columns of {len(X)} samples are exactly collinear whatever their values. "
                f"Choose at most {len(X) - 1} first, for instance with ExtremumSelector."
            )
        lengths = np.sqrt(sum_squares(X, 0))
        if not lengths.all():
            raise ValueError(f"The column {format_list(names[lengths == 0])} is constant. Leave it out.")
        _, values, vectors = np.linalg.svd(np.linalg.qr(X / lengths, mode="r"))
        exact = values < ALIAS_TOLERANCE * values[0]
        shares = (vectors / np.maximum(values, ALIAS_TOLERANCE * values[0])[:, None]) ** 2
        dependent = (np.abs(vectors[exact]) > 1e-6).any(axis=0)
        shares[np.ix_(exact, ~dependent)] = 0
        dimensions = pd.RangeIndex(1, len(values) + 1, name="dimension")
        self.vif = pd.Series(np.where(dependent, np.inf, shares.sum(axis=0)), names, name="vif")
        indices = np.divide(values[0], values, out=np.full(len(values), np.inf), where=~exact)
        self.condition_indices = pd.Series(indices, dimensions, name="condition_index")
        self.proportions = pd.DataFrame(shares / shares.sum(axis=0), dimensions, names)
        strong = self.proportions.mul(indices >= _STRONG_INDEX, axis=0)
        self.involved = list(names[strong.sum() > _LARGE_SHARE])
        columns = [tuple(names[row > _LARGE_SHARE]) for row in strong.to_numpy()]
        self.table = pd.DataFrame(
            {"eigenvalue": values**2, "condition_index": indices, "columns": columns}, dimensions
        )
        self.notes = data.notes

    def _title(self) -> str:
        return f"Collinear columns: {format_list(self.involved, 20) or 'none'}"

    def _tables(self) -> dict[str, Any]:
        return {"Variance inflation": self.vif.to_frame(), "Dimensions": self.table}


def collinearity(X: Any) -> Collinearity:
    """Variance inflation factors, condition indices, and the columns involved.

    >>> collinearity(pd.DataFrame({"a": [1, 2, 3, 5], "b": [2, 4, 6, 10], "c": [1, 0, 0, 1]})).involved
    ['a', 'b']
    """
    return Collinearity(SampleTables({"X": X}))
