"""Choose samples that span a set."""

from itertools import islice
from typing import Any

import numpy as np

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array, centred, first_rows, group_means
from spectra._utils.codes import count_codes
from spectra._utils.messages import warn
from spectra._utils.progress import progress
from spectra.numerics.embedding import principal_axes
from spectra.numerics.farthest_first import Distances, EuclideanDistances, JointDistances, farthest_first
from spectra.samples.design import Design
from spectra.samples.grouping import find_grouping
from spectra.samples.predictors import predictors
from spectra.samples.training_rows import training_rows

_EXPLAINED_VARIANCE = 0.99


def kennard_stone(X: Any, n: int, *, metric: str = "euclidean", n_components: int | None = None) -> Array:
    """Take the two samples farthest apart, and then always the one farthest from those taken.

    Parameters
    ----------
    X : Spectra, DataFrame or array
        The samples to choose from.
    n : int
        How many to take.
    metric : "euclidean" or "mahalanobis"
        "mahalanobis" measures on principal components of equal variance.
    n_components : int, optional
        How many of those. By default, enough for 99% of the variance.

    Returns
    -------
    array
        Positions of rows, in the order in which they were taken. Replicate scans are averaged, and a sample's
        position is that of its first scan.

    References
    ----------
    Kennard and Stone (1969), Technometrics 11, 137–148.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.kennard_stone([[0], [1], [4], [10]], 3).tolist()
    [0, 3, 2]
    """
    sample_codes = find_grouping(X, groups=False).sample_codes
    points = mean_points(X, sample_codes, metric, n_components)
    return first_rows(sample_codes)[_take(EuclideanDistances(points), n)]


def spxy(X: Any, target: Any, n: int, *, metric: str = "euclidean", n_components: int | None = None) -> Array:
    """Take samples as `kennard_stone` does, by their distances in the spectra plus those in the target.

    Parameters
    ----------
    X : Spectra, DataFrame or array
        The samples to choose from.
    target : str, Series or array
        A column name, or the lab values. Rows without one are left out.
    n : int
        How many to take.
    metric : "euclidean" or "mahalanobis"
        "mahalanobis" measures on principal components of equal variance.
    n_components : int, optional
        How many of those. By default, enough for 99% of the variance.

    Returns
    -------
    array
        Positions of rows, in the order in which they were taken. Replicate scans are averaged, and a sample's
        position is that of its first scan.

    References
    ----------
    Galvão et al. (2005), Talanta 67, 736–740.

    Examples
    --------
    >>> import spectra as sp
    >>> len(sp.spxy(sp.example(), "som", 20))
    20
    """
    data = training_rows(X, target, groups=False)
    for note in data.notes(averaged=False):
        warn(note)
    points = mean_points(data.rows_of(predictors(X, target)), data.sample_codes, metric, n_components)
    taken = _take(JointDistances(points, data.average(data.y)), n)
    return data.kept[data.first_scans[taken]]


def mean_points(X: Any, codes: Array, metric: str = "euclidean", n_components: int | None = None) -> Array:
    """A centred point for each code, between which Euclidean distances are those of the metric."""
    check_choice("metric", metric, ("euclidean", "mahalanobis"))
    _, values = Design.learn(X, "Sampling")
    if count_codes(codes) < len(values):
        values = group_means(values, codes)
    points = centred(values)
    if metric == "euclidean":
        if n_components is not None:
            raise ValueError("n_components belongs to metric='mahalanobis'. Give that too, or leave it out.")
        return points
    if n_components is not None:
        check_count("n_components", n_components)
    sums_of_squares, axes = principal_axes(points, n_components or points.shape[1])
    if n_components is None:
        enough = _EXPLAINED_VARIANCE * sums_of_squares.sum()
        n_components = int(np.searchsorted(sums_of_squares.cumsum(), enough)) + 1
    return points @ (axes / np.sqrt(sums_of_squares))[:, :n_components]


def _take(distances: Distances, n: int) -> Array:
    check_count("n", n)
    n_samples = len(distances.radii)
    if n > n_samples:
        raise ValueError(f"n is {n:,}, but there are only {n_samples:,} samples to choose from.")
    picks = islice(farthest_first(distances), n)
    return np.fromiter(progress(picks, "Samples", n), int, n)
