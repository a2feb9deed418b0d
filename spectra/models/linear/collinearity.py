"""Diagnose near-dependencies among predictors.

Reference: Belsley, Kuh and Welsch (1980), Regression Diagnostics, chapter 3.
"""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, sum_squares
from spectra._utils.messages import format_list
from spectra._utils.results import Result
from spectra.numerics.least_squares import ALIAS_TOLERANCE
from spectra.samples.sample_tables import SampleTables

# A column is involved when this proportion of its variance lies in dimensions of this index or more.
_LARGE_PROPORTION = 0.5
_HIGH_CONDITION_INDEX = 10
# A smaller loading on an exact dependency is rounding error.
_MIN_LOADING = 1e-6
_MAX_COLUMNS_IN_TITLE = 20


class Collinearity(Result):
    """The result of `collinearity`, on centred and scaled columns.

    Attributes
    ----------
    vif : Series
        Each column's variance inflation factor. It is infinite for a column that others determine exactly.
    condition_indices : Series
        For each dimension, the largest singular value over its own. The last is the condition number.
    proportions : DataFrame
        The share of each coefficient's variance (columns) that lies in each dimension (rows).
    involved : list
        The columns with over half of their variance in dimensions of index 10 or more.
    table : DataFrame
        For each dimension its `eigenvalue`, its `condition_index` and, from 10 up, the `columns` with over
        half of their variance in it.
    notes : tuple of str
        What was decided about replicate scans.

    Examples
    --------
    >>> import spectra as sp
    >>> result = sp.collinearity(sp.example().samples[["clay", "ph"]])
    >>> result.table.columns.tolist()
    ['eigenvalue', 'condition_index', 'columns']
    """

    def __init__(self, data: SampleTables) -> None:
        predictors = data.tables["X"]
        names = pd.Index(predictors.design.columns)
        scaled = _scale_to_unit_length(predictors.deviations, names)
        # The triangular factor has the singular values and loadings of the columns, and is far smaller.
        triangle = np.linalg.qr(scaled, mode="r")
        _, singular_values, loadings = np.linalg.svd(triangle)  # loadings: (dimensions, columns)

        indices = _condition_indices(singular_values)
        is_exact = np.isinf(indices)
        is_determined = (np.abs(loadings[is_exact]) > _MIN_LOADING).any(axis=0)
        variances = _variance_components(singular_values, loadings)
        # Rounding error must not give the other columns a part in an exact dependency.
        variances[np.ix_(is_exact, ~is_determined)] = 0
        total_variances = variances.sum(axis=0)
        proportions = variances / total_variances

        dimensions = pd.RangeIndex(1, len(indices) + 1, name="dimension")
        self.vif = pd.Series(np.where(is_determined, np.inf, total_variances), index=names, name="vif")
        self.condition_indices = pd.Series(indices, index=dimensions, name="condition_index")
        self.proportions = pd.DataFrame(proportions, index=dimensions, columns=names)

        has_high_index = indices >= _HIGH_CONDITION_INDEX
        at_high_index = np.where(has_high_index[:, None], proportions, 0)
        self.involved = list(names[at_high_index.sum(axis=0) > _LARGE_PROPORTION])
        table = {
            "eigenvalue": singular_values**2,
            "condition_index": indices,
            "columns": [tuple(names[row > _LARGE_PROPORTION]) for row in at_high_index],
        }
        self.table = pd.DataFrame(table, index=dimensions)
        self.notes = data.notes

    def _title(self) -> str:
        involved = format_list(self.involved, _MAX_COLUMNS_IN_TITLE) or "none"
        return f"Collinear columns: {involved}"

    def _tables(self) -> dict[str, Any]:
        return {"Variance inflation": self.vif.to_frame(), "Dimensions": self.table}


def collinearity(X: Any) -> Collinearity:
    """Find the predictors that others nearly determine.

    The columns are centred and scaled, so the intercept takes no part. Replicate scans are averaged.

    Parameters
    ----------
    X : Spectra, DataFrame or array
        The predictors, fewer than there are samples. A factor has a column for each level but its first.

    Returns
    -------
    Collinearity
        Variance inflation factors, condition indices, and the columns involved.

    References
    ----------
    Belsley, Kuh and Welsch (1980), Regression Diagnostics, chapter 3.

    Examples
    --------
    >>> import pandas as pd
    >>> import spectra as sp
    >>> X = pd.DataFrame({"a": [1, 2, 3, 5], "b": [2, 4, 6, 10], "c": [1, 0, 0, 1]})
    >>> sp.collinearity(X).involved
    ['a', 'b']
    """
    return Collinearity(SampleTables({"X": X}))


def _scale_to_unit_length(deviations: Array, names: pd.Index) -> Array:
    n_samples, n_columns = deviations.shape
    if n_columns >= n_samples:
        raise ValueError(
            f"{n_columns:,} columns of {n_samples} samples are exactly collinear whatever their values. "
            f"Choose at most {n_samples - 1} first, for instance with ExtremumSelector."
        )
    lengths = np.sqrt(sum_squares(deviations, axis=0))
    is_constant = lengths == 0
    if is_constant.any():
        raise ValueError(f"The column {format_list(names[is_constant])} is constant. Leave it out.")
    return deviations / lengths


def _condition_indices(singular_values: Array) -> Array:
    """The largest singular value over each one, and infinity for an exact dependency."""
    largest = singular_values[0]
    is_exact = singular_values < ALIAS_TOLERANCE * largest
    indices = np.full(len(singular_values), np.inf)
    indices[~is_exact] = largest / singular_values[~is_exact]
    return indices


def _variance_components(singular_values: Array, loadings: Array) -> Array:
    """What each dimension (rows) adds to the variance of each coefficient (columns)."""
    # The floor keeps the components of an exact dependency finite, so that they have proportions.
    floored = np.maximum(singular_values, ALIAS_TOLERANCE * singular_values[0])
    return (loadings / floored[:, None]) ** 2
