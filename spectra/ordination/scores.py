"""The scores of an RDA in scalings 1 and 2, as vegan defines them."""

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, safe_divide, sum_squares
from spectra.ordination.decomposition import UnscaledAxes
from spectra.samples.sample_tables import SampleTables, Table

SCORE_KINDS = ("samples", "fitted", "responses", "predictors", "levels")


def scaled_scores(
    which: str, scaling: int, axes: UnscaledAxes, total_variance: float, data: SampleTables
) -> pd.DataFrame:
    """One of the `SCORE_KINDS`, with a column for each axis."""
    n_samples = len(data.ids)
    vegan_constant = ((n_samples - 1) * total_variance) ** 0.25

    # Scaling 1 puts the axes' importance into the samples' scores, and scaling 2 into the responses'.
    importance = np.sqrt(axes.eigenvalues.to_numpy() / total_variance)
    unweighted = np.ones_like(importance)
    sample_weights = importance if scaling == 1 else unweighted
    response_weights = unweighted if scaling == 1 else importance

    predictors = data.tables["X"]
    if which == "samples":
        scores = pd.DataFrame(axes.sample_scores * vegan_constant * sample_weights, index=data.ids)
    elif which == "fitted":
        scores = pd.DataFrame(axes.fitted_scores * vegan_constant * sample_weights, index=data.ids)
    elif which == "responses":
        names = data.tables["Y"].design.columns
        scores = pd.DataFrame(axes.eigenvectors.T * vegan_constant * response_weights, index=names)
    elif which == "predictors":
        correlations = _correlations(predictors.deviations, axes.fitted_scores)
        scores = pd.DataFrame(correlations * sample_weights, index=predictors.design.columns)
    else:
        scores = _level_centroids(predictors, axes.fitted_scores * vegan_constant * sample_weights)
    return scores.set_axis(axes.eigenvalues.index, axis=1)


def _correlations(centred_columns: Array, unit_scores: Array) -> Array:
    """Each column's correlation with each axis, and 0 for a constant column."""
    lengths = np.sqrt(sum_squares(centred_columns, 0))
    return safe_divide(centred_columns.T @ unit_scores, lengths[:, None])


def _level_centroids(predictors: Table, points: Array) -> pd.DataFrame:
    """The mean of `points` for each level of each factor."""
    design = predictors.design
    centroids = {}
    # `design.levels` is empty where there is no factor at all.
    for label, levels, columns in zip(design.labels, design.levels, design.terms, strict=False):
        if not levels:
            continue
        # Each level but the first has a centred indicator column, which is positive for its samples.
        indicators = predictors.deviations[:, columns] > 0
        level_codes = indicators @ np.arange(1, len(columns) + 1)
        for code, level in enumerate(levels):
            centroids[f"{label}[{level}]"] = points[level_codes == code].mean(axis=0)
    return pd.DataFrame.from_dict(centroids, orient="index", columns=range(points.shape[1]))
