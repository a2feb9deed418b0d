"""Lab values that are only known to lie above a limit, such as ">2"."""

import numpy as np

from spectra._utils.arrays import Array


def values_above_limits(values: Array, limits: Array) -> Array:
    """For each blank value with a limit, the likely median of the values above that limit. Else NaN.

    In an exponential tail, the count of larger values halves in equal steps. So the median lies as far
    above the limit as one must go below it to double that count.
    """
    stand_ins = np.full(len(values), np.nan)
    is_censored = np.isnan(values) & (limits >= 0)
    for limit in np.unique(limits[is_censored]):
        n_above = int(np.sum(values > limit) + np.sum(limits[is_censored] >= limit))
        descending = -np.sort(-values[values <= limit])
        # The lower half of the values says nothing about the tail.
        n_below = min(n_above, len(descending) // 2)
        step = limit - descending[n_below - 1] if n_below else 0
        stand_ins[is_censored & (limits == limit)] = limit + step
    return stand_ins
