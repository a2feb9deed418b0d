"""Keep some samples back for validation."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice, check_share
from spectra._utils.arrays import Array, first_rows, group_means
from spectra._utils.codes import count_codes
from spectra._utils.messages import format_list
from spectra._utils.seed import SEED
from spectra.numerics.farthest_first import EuclideanDistances, JointDistances, farthest_first
from spectra.samples.alignment import sample_ids
from spectra.samples.design import Design
from spectra.samples.folds import samples_in_groups
from spectra.samples.grouping import find_grouping
from spectra.samples.predictors import predictors
from spectra.samples.spanning import mean_points
from spectra.samples.targets import Target, find_target


def split(
    X: Any, validation: float = 0.25, *, groups: Any = None, method: str = "stratified", target: Any = None
) -> tuple[Array, Array]:
    """Divide the rows into a calibration and a validation set, with replicates and groups kept whole.

    Parameters
    ----------
    X : Spectra, DataFrame or array
        The samples to divide.
    validation : float
        The share of the samples to keep back.
    groups : str, list of str, Series, array or False, optional
        Samples that stay together, such as a profile's. By default they are found from the data. With False,
        only replicates stay together.
    method : "stratified", "random", "kennard_stone" or "spxy"
        "stratified" draws at random from each range of the target or, without one, of the spectra's level.
        The last two put the extremes into the calibration set, so errors on the rest run low.
    target : str, Series or array, optional
        A column name, or the lab values. "spxy" needs them.

    Returns
    -------
    calibration, validation : array
        The positions of each set's rows.

    Examples
    --------
    >>> import spectra as sp
    >>> [len(rows) for rows in sp.split(sp.example(), 0.2)]
    [100, 25]
    """
    check_share("validation", validation)
    check_choice("method", method, ("stratified", "random", "kennard_stone", "spxy"))
    lab_values = None if target is None and method != "spxy" else find_target(X, target)
    grouping = find_grouping(X, groups, lab_values, sample_ids(X, target))
    sizes = samples_in_groups(grouping.group_ids, grouping.sample_codes)
    if len(sizes) < 2:
        raise ValueError("A split needs at least two groups or samples, but all rows belong to one.")
    X = predictors(X, target, groups)
    if method == "stratified":
        order = _stratified_order(_level_of_groups(X, grouping.group_ids, lab_values), validation)
    else:
        order = _order_of_groups(method, X, grouping.group_ids, lab_values)
    calibrates = _fill_calibration_set(order, sizes, validation)[grouping.group_ids]
    return np.flatnonzero(calibrates), np.flatnonzero(~calibrates)


def _level_of_groups(X: Any, group_ids: Array, target: Target | None) -> Array:
    """Each group's mean lab value (NaN if it has none) or, without a target, its mean predictor."""
    by_row = Design.learn(X, "split")[1].mean(axis=1) if target is None else target.columns[:, 0]
    return pd.Series(by_row).groupby(group_ids).mean().to_numpy()


def _stratified_order(levels: Array, validation: float) -> Iterable[int]:
    """The groups in random order, but with one from each stratum of neighbouring levels at the very end."""
    rng = np.random.default_rng(SEED)
    shuffled = rng.permutation(len(levels))
    by_level = shuffled[np.argsort(levels[shuffled], kind="stable")]
    n_strata = max(1, round(validation * len(levels)))
    strata = np.arange(len(levels)) * n_strata // len(levels)
    starts = first_rows(strata)
    drawn = by_level[starts + rng.integers(np.bincount(strata))]
    return np.concatenate([shuffled[~np.isin(shuffled, drawn)], rng.permutation(drawn)])


def _order_of_groups(method: str, X: Any, group_ids: Array, target: Target | None) -> Iterable[int]:
    if method == "random":
        return np.random.default_rng(SEED).permutation(count_codes(group_ids))
    points = mean_points(X, group_ids)
    if method == "kennard_stone" or target is None:
        return farthest_first(EuclideanDistances(points))
    n_missing = np.count_nonzero(~target.has_value)
    if n_missing:
        raise ValueError(
            f"SPXY needs {format_list(target.names)} in every row, but {n_missing} lack it. Leave them out."
        )
    return farthest_first(JointDistances(points, group_means(target.values, group_ids)))


def _fill_calibration_set(order: Iterable[int], sizes: Array, validation: float) -> Array:
    """Mask of the groups that are taken, in their order, until the set is full. One always stays out."""
    taken = np.zeros(len(sizes), bool)
    room = (1 - validation) * sizes.sum()
    for number, group in enumerate(islice(order, len(sizes) - 1)):
        if number and sizes[group] / 2 > room:
            break
        taken[group] = True
        room -= sizes[group]
    return taken
