"""The mean of all scanned soils: lab values where there are any, and corrected predictions elsewhere.

The correction is the mean held-out residual of the analysed soils, so a biased model leaves no bias.

Reference: Särndal, Swensson and Wretman (1992), Model Assisted Survey Sampling, section 6.3.
"""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, centred, first_rows, safe_divide, sum_squares
from spectra._utils.codes import codes_of
from spectra._utils.messages import format_list, warn
from spectra.campaign.scans import Campaign, predict_with_spread
from spectra.core.spectra import Spectra
from spectra.numerics.stratum_effects import stratum_effects
from spectra.samples.alignment import align, ids_to_match, sample_ids
from spectra.samples.columns import resolve_names
from spectra.samples.folds import folds_for
from spectra.samples.grouping import group_codes

# Held-out residuals share their training soils, so their mean is less certain than that of independent ones:
# by a factor of about 1 + p / n in variance, for a model that spends p degrees of freedom on n lab values.
_MODEL_FREEDOM = 10
_ALL = "all"


def sample_table(campaign: Campaign, by: Any, weights: Any) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """A row for each sample with a sound scan, and notes on those left out."""
    data = campaign.data
    spectra = campaign.spectra
    scans = pd.DataFrame(
        {
            "id": sample_ids(spectra),
            "sample": data.grouping.sample_codes,
            "group": data.grouping.group_ids,
            "stratum": _strata(spectra, by),
            "weight": _weights(spectra, weights),
        }
    )
    _require_one_stratum_each(scans)
    held_out = campaign.held_out(folds_for(data, campaign.n_folds)).set_index("row").sort_index()
    scans = scans.join(held_out.assign(value=data.y).set_axis(data.kept))
    scans = scans[campaign.is_sound]
    prediction, spread = predict_with_spread(campaign.model, spectra[campaign.is_sound])
    scans = scans.assign(prediction=prediction, spread=spread)

    by_sample = scans.groupby("sample", sort=False)
    labels = by_sample[["id", "group", "stratum"]].first()
    numbers = by_sample[["weight", "value", "residual", "difficulty", "prediction", "spread"]].mean()
    notes = campaign.notes
    if not campaign.is_sound.all():
        unsound = spectra.samples.index[~campaign.is_sound].unique()
        notes += (
            warn(f"Left out: the scans of {format_list(unsound)}, which are faulty or far from any soil."),
        )
    return labels.join(numbers), notes


def _column(spectra: Spectra, given: Any, name: str) -> pd.Series:
    column = resolve_names(given, spectra)
    column = align(column, ids_to_match(spectra, column), name)
    if np.ndim(column) != 1:
        raise ValueError(f"{name} takes one column. Join several into one first.")
    column = pd.Series(np.asarray(column), spectra.samples.index)
    if column.hasnans:
        raise ValueError(
            f"The samples {format_list(column.index[column.isna()].unique())} have no value for {name}. Give "
            "each one."
        )
    return column


def _strata(spectra: Spectra, by: Any) -> Array:
    """Labels that differ only in letter case or spaces take the first spelling."""
    if by is None:
        return np.full(len(spectra), _ALL, object)
    labels = _column(spectra, by, "by").to_numpy()
    codes = group_codes(labels)
    first_spellings = labels[first_rows(codes)]
    return first_spellings[codes]


def _weights(spectra: Spectra, weights: Any) -> Array:
    if weights is None:
        return np.ones(len(spectra))
    column = pd.to_numeric(_column(spectra, weights, "weights"), errors="coerce")
    is_valid = np.isfinite(column) & (column > 0)
    if not is_valid.all():
        raise ValueError(
            f"Weights must be numbers above 0, but those of {format_list(column.index[~is_valid].unique())} "
            "are not."
        )
    return column.to_numpy(float)


def _require_one_stratum_each(scans: pd.DataFrame) -> None:
    is_divided = scans.groupby("sample")["stratum"].transform("nunique") > 1
    if is_divided.any():
        names = format_list(scans.loc[is_divided, "id"].unique())
        raise ValueError(
            f"The scans {names} are replicates, but differ in by. Give each sample one level, and its own id."
        )


def stratum_means(samples: pd.DataFrame) -> pd.DataFrame:
    """For each stratum: the `estimate`, its `variance` with degrees of `freedom`, and the counts.

    Rows of `samples` that are not `in_population` only help with the correction.
    """
    codes, strata = pd.factorize(samples["stratum"], sort=True)
    samples = samples.assign(code=codes)
    analysed = samples.dropna(subset="value")
    residuals = analysed["residual"].to_numpy()
    effects = stratum_effects(
        residuals, analysed["weight"].to_numpy(), analysed["code"].to_numpy(), len(strata)
    )
    inflation = _design_effect(residuals, analysed["group"]) * (1 + _MODEL_FREEDOM / len(residuals))
    usual_spread = samples.loc[samples["value"].isna(), "spread"].mean()
    analysed_spread = usual_spread * analysed["difficulty"].mean()
    freedom = analysed["group"].nunique() - 1

    rows = {}
    for code, own in samples[samples["in_population"]].groupby("code"):
        shares = own["weight"] / own["weight"].sum()
        is_predicted = own["value"].isna()
        values = own["value"].fillna(own["prediction"] + effects.means[code])
        predicted_shares = shares[is_predicted]
        variance_of_correction = predicted_shares.sum() ** 2 * effects.variances[code]
        variance_of_single_errors = (predicted_shares**2).sum() * effects.noise_variance
        variance = variance_of_correction + variance_of_single_errors
        # Errors are larger where the model expects them to be, and never taken to be smaller than observed.
        harder = own.loc[is_predicted, "spread"].mean() / (analysed_spread or 1)
        rows[strata[code]] = {
            "estimate": shares @ values,
            "variance": variance * inflation * np.fmax(harder, 1),
            "freedom": freedom,
            "n_scanned": len(own),
            "n_analysed": int((~is_predicted).sum()),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _design_effect(residuals: Array, groups: pd.Series) -> float:
    """How much less the mean residual is known because those of one group are alike."""
    deviations = centred(residuals)
    group_totals = np.bincount(codes_of(groups.to_numpy()), deviations)
    return max(1.0, float(safe_divide(sum_squares(group_totals), sum_squares(deviations))))
