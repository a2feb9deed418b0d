"""Keep some samples back for validation."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from spectra._utils.arguments import check_choice, check_share
from spectra._utils.arrays import Array, group_means
from spectra._utils.codes import count_codes
from spectra._utils.messages import format_list
from spectra._utils.seed import SEED
from spectra.numerics.farthest_first import EuclideanDistances, JointDistances, farthest_first
from spectra.samples.alignment import sample_ids
from spectra.samples.folds import samples_in_groups
from spectra.samples.grouping import find_grouping
from spectra.samples.predictors import predictors
from spectra.samples.spanning import mean_points
from spectra.samples.targets import Target, find_target


def split(
    X: Any, validation: float = 0.25, *, groups: Any = None, method: str = "kennard_stone", target: Any = None
) -> tuple[Array, Array]:
    """Divide the rows into a calibration and a validation set, with replicates and groups kept whole.

    Parameters
    ----------
    X : Spectra, DataFrame or array
        The samples to divide.
    validation : float
        The share of the samples to keep back.
    groups : str, list of str, Series or array, optional
        Samples that belong together, such as a profile's, and stay on one side.
    method : "kennard_stone", "spxy" or "random"
        The first two put the extremes into the calibration set, so errors on the rest run low.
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
    check_choice("method", method, ("kennard_stone", "spxy", "random"))
    lab_values = None if target is None and method != "spxy" else find_target(X, target)
    grouping = find_grouping(X, groups, lab_values, sample_ids(X, target))
    sizes = samples_in_groups(grouping.group_ids, grouping.sample_codes)
    if len(sizes) < 2:
        raise ValueError("A split needs at least two groups or samples, but all rows belong to one.")
    order = _order_of_groups(method, predictors(X, target, groups), grouping.group_ids, lab_values)
    calibrates = _fill_calibration_set(order, sizes, validation)[grouping.group_ids]
    return np.flatnonzero(calibrates), np.flatnonzero(~calibrates)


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
