"""Rank fitted linear models by information criteria."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.messages import format_list
from spectra.base.unwrapping import final_estimator
from spectra.models.linear.ols import OLS


def compare_models(models: Any, *, criterion: str = "aic") -> pd.DataFrame:
    """A row for each fitted `OLS`, `Stepwise`, `BestSubset` or study equation, the best by `criterion` first.

    `models` is a list, or a mapping from names to models, all fitted to the same values. `delta` is the
    distance from the best in "aic", "aicc" or "bic", and `weight` is the Akaike weight that follows from it.

    >>> from spectra import example
    >>> lab = example().samples
    >>> fits = {name: OLS().fit(lab[[name]], lab["som"]) for name in ("clay", "ph")}
    >>> round(float(compare_models(fits)["weight"].sum()), 9)
    1.0
    """
    check_choice("criterion", criterion, ("aic", "aicc", "bic"))
    named = models if isinstance(models, Mapping) else dict(enumerate(models, 1))
    fits = {name: final_estimator(model) for name, model in named.items()}
    # A study's equation holds its regression in ols_.
    fits = {name: getattr(fit, "ols_", fit) for name, fit in fits.items()}
    wrong = [name for name, fit in fits.items() if not (isinstance(fit, OLS) and hasattr(fit, "aic_"))]
    if wrong or not fits:
        raise ValueError(
            "compare_models needs fitted least-squares models, unlike "
            f"{format_list(wrong) if fits else 'an empty list'}. Fit them first, or compare other kinds with "
            "cross_validate."
        )
    first, reference = next(iter(fits.items()))
    if other := [name for name, fit in fits.items() if fit._target_digest != reference._target_digest]:
        raise ValueError(
            f"The model {format_list(other)} was fitted to other samples or another target than {first!r}, so "
            "their criteria cannot be compared. Fit all to the same values."
        )
    figures = ("r2", "adj_r2", "rmse", "aic", "aicc", "bic")
    rows = {
        name: {"terms": tuple(fit.vif_.index), "n": fit.n_samples_, "n_slopes": len(fit._used_columns)}
        | {figure: getattr(fit, f"{figure}_") for figure in figures}
        for name, fit in fits.items()
    }
    table = (
        pd.DataFrame.from_dict(rows, orient="index")
        .rename_axis("model")
        .sort_values(criterion, kind="stable")
    )
    table["delta"] = table[criterion] - table[criterion].min()
    table["weight"] = np.exp(-table["delta"] / 2) / np.exp(-table["delta"] / 2).sum()
    return table
