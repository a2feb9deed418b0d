"""Rank fitted linear models by information criteria."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.messages import format_list
from spectra.base.unwrapping import final_estimator
from spectra.models.linear.inference import INFORMATION_CRITERIA
from spectra.models.linear.ols import OLS


def compare_models(models: Any, *, criterion: str = "aic") -> pd.DataFrame:
    """Rank least-squares models of the same lab values by an information criterion.

    Parameters
    ----------
    models : list or dict
        Fitted `OLS`, `Stepwise` or `BestSubset` models, pipelines that end in one, or a study's equations.
        A dict names them, and a list numbers them from 1.
    criterion : "aic", "aicc" or "bic"
        What the ranking and the weights follow.

    Returns
    -------
    DataFrame
        A row for each model, the best first, with its `terms` and the statistics of its fit. `delta` is the
        distance from the best in `criterion`. `weight` is the Akaike weight: exp(−`delta` / 2), scaled to
        sum to 1.

    See Also
    --------
    cross_validate : Judges models of any kind, on held-out samples.

    Examples
    --------
    >>> import spectra as sp
    >>> lab = sp.example().samples
    >>> fits = {name: sp.OLS().fit(lab[[name]], lab["som"]) for name in ("clay", "ph")}
    >>> round(float(sp.compare_models(fits)["weight"].sum()), 9)
    1.0
    """
    check_choice("criterion", criterion, INFORMATION_CRITERIA)
    if not isinstance(models, Mapping):
        models = dict(enumerate(models, start=1))
    fits = {name: _regression_in(model) for name, model in models.items()}
    _require_fitted_regressions(fits)
    _require_same_target(fits)

    rows = {name: _table_row(fit) for name, fit in fits.items()}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")
    table = table.sort_values(criterion, kind="stable")
    table["delta"] = table[criterion] - table[criterion].min()
    relative_likelihoods = np.exp(-table["delta"] / 2)
    table["weight"] = relative_likelihoods / relative_likelihoods.sum()
    return table


def _regression_in(model: Any) -> Any:
    estimator = final_estimator(model)
    # A study's equation holds its regression in ols_.
    return getattr(estimator, "ols_", estimator)


def _require_fitted_regressions(fits: dict[Any, Any]) -> None:
    unsuitable = [name for name, fit in fits.items() if not _is_fitted_regression(fit)]
    if unsuitable or not fits:
        given = format_list(unsuitable) if fits else "an empty list"
        raise ValueError(
            f"compare_models needs fitted least-squares models, unlike {given}. Fit them first, or compare "
            "other kinds with cross_validate."
        )


def _is_fitted_regression(model: Any) -> bool:
    return isinstance(model, OLS) and hasattr(model, "aic_")


def _require_same_target(fits: dict[Any, OLS]) -> None:
    first_name = next(iter(fits))
    first_digest = fits[first_name]._target_digest
    different = [name for name, fit in fits.items() if fit._target_digest != first_digest]
    if different:
        raise ValueError(
            f"The model {format_list(different)} was fitted to other samples or another target than "
            f"{first_name!r}, so their criteria cannot be compared. Fit all to the same values."
        )


def _table_row(fit: OLS) -> dict[str, Any]:
    return {
        "terms": tuple(fit.vif_.index),
        "n": fit.n_samples_,
        "n_slopes": len(fit._used_columns),
        "r2": fit.r2_,
        "adj_r2": fit.adj_r2_,
        "rmse": fit.rmse_,
        "aic": fit.aic_,
        "aicc": fit.aicc_,
        "bic": fit.bic_,
    }
