"""The table of the study: fit statistics, the permutation test and held-out errors for each transform."""

import numpy as np
import pandas as pd

from spectra.numerics.metrics import permutation_p
from spectra.study.row import Row


def study_table(rows: dict[str, Row]) -> pd.DataFrame:
    p_permutation = _permutation_p_values(rows)
    records = {}
    for name, row in rows.items():
        ols = row.model.ols_
        held_out = row.validation.metrics
        records[name] = {
            "bands": tuple(row.model.bands_.tolist()),
            "equation": ols.equation_,
            "r2": ols.r2_,
            "adj_r2": ols.adj_r2_,
            "rmse": ols.rmse_,
            "f": ols.f_,
            "p_nominal": ols.f_p_value_,
            "p_permutation": p_permutation.get(name, np.nan),
            "aic": ols.aic_,
            "bic": ols.bic_,
            "r2_cv": held_out["r2"],
            "rmse_cv": held_out["rmse"],
            **row.stepwise_columns,
        }
    return pd.DataFrame.from_dict(records, orient="index").rename_axis("transform")


def _permutation_p_values(rows: dict[str, Row]) -> dict[str, float]:
    """Each tested row's F against the largest F of each shuffle, which allows for trying many rows."""
    permuted_f = {name: row.permuted_f for name, row in rows.items() if row.permuted_f is not None}
    if not permuted_f:
        return {}
    largest_f = np.max(list(permuted_f.values()), axis=0)  # (permutations,)
    p_values = {}
    for name in permuted_f:
        observed_f = np.nan_to_num(rows[name].model.ols_.f_)
        p_values[name] = permutation_p(observed_f, largest_f)
    return p_values
