"""How much harder a column's levels are to predict when they are held out whole."""

from functools import cached_property

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, first_rows
from spectra._utils.codes import codes_of, count_codes
from spectra._utils.seed import SEED
from spectra.numerics.quick_gp import QuickGP, group_residuals
from spectra.quality.features import soil_features

_MAX_ROWS = 400
# Large levels need more rows, so that enough of them take part.
_LARGE_LEVEL = 20
_MAX_ROWS_OF_LARGE_LEVELS = 800
_MIN_LEVELS_SAMPLED = 10
# Rows without a label give their level away. If they are many, the test is made on the others alone.
_MIN_SHARE_LABELLED = 0.9
_MIN_LABELLED = 40
_N_SHUFFLES = 8
# A ratio counts only as far as it exceeds 1 by this many standard deviations of the shuffles.
_MIN_STANDARD_DEVIATIONS = 3


class GroupEffect:
    """For spectra and their lab values in columns, with a row for each sample."""

    def __init__(self, spectra: Array, rows: Array, quantity: str, lab_values: Array) -> None:
        """`rows` are the samples' rows in `spectra`, which are copied only as far as they are needed."""
        self._spectra = spectra
        self._rows = rows
        self._quantity = quantity
        self._lab_values = lab_values

    @cached_property
    def _ranks(self) -> Array:
        """Ranks, so that neither skew nor a typing error has a say."""
        return pd.DataFrame(self._lab_values).rank().to_numpy()

    def error_ratio(self, levels: Array, smaller_groups: Array, is_labelled: Array) -> float:
        """The error with each level held out, over that with as many `smaller_groups` held out at random.

        It is the largest for any lab value, and 1 where chance could explain it.
        """
        labelled = np.flatnonzero(is_labelled)
        if _MIN_LABELLED <= len(labelled) < _MIN_SHARE_LABELLED * len(levels):
            chosen = labelled[_some_levels(codes_of(levels[labelled]), codes_of(smaller_groups[labelled]))]
            precisions = self._precisions(chosen)
        elif len(levels) <= _MAX_ROWS:
            chosen = np.arange(len(levels))
            precisions = self._precisions_of_all
        else:
            chosen = _some_levels(levels, smaller_groups)
            precisions = self._precisions(chosen)
        levels = codes_of(levels[chosen])
        smaller_groups = codes_of(smaller_groups[chosen])
        level_of_group = levels[first_rows(smaller_groups)]
        rng = np.random.default_rng(SEED)
        shuffles = [rng.permutation(level_of_group)[smaller_groups] for _ in range(_N_SHUFFLES)]

        ratios = [1.0]
        for precision, y in zip(precisions, self._ranks[chosen].T, strict=True):
            by_level = _rmse(precision, y, levels)
            at_random = [_rmse(precision, y, shuffled) for shuffled in shuffles]
            if by_level > np.mean(at_random) + _MIN_STANDARD_DEVIATIONS * np.std(at_random):
                ratios.append(by_level / float(np.mean(at_random)))
        return max(ratios)

    @cached_property
    def _precisions_of_all(self) -> list[Array]:
        return self._precisions(np.arange(len(self._rows)))

    def _precisions(self, chosen: Array) -> list[Array]:
        process = QuickGP(soil_features(self._spectra[self._rows[chosen]], self._quantity))
        return [process.precision(y) for y in self._ranks[chosen].T]


def _rmse(precision: Array, y: Array, group_ids: Array) -> float:
    return float(np.sqrt(np.mean(group_residuals(precision, y, group_ids) ** 2)))


def _some_levels(levels: Array, smaller_groups: Array) -> Array:
    """Random levels: whole if they are small, and else some of their smaller groups."""
    rng = np.random.default_rng(SEED)
    level_draws = rng.permutation(count_codes(levels))[levels]
    group_draws = rng.permutation(count_codes(smaller_groups))[smaller_groups]
    order = np.lexsort([group_draws, level_draws])
    place_in_level = np.arange(len(order)) - np.searchsorted(level_draws[order], level_draws[order])
    max_rows = _MAX_ROWS_OF_LARGE_LEVELS if len(levels) > _LARGE_LEVEL * count_codes(levels) else _MAX_ROWS
    max_per_level = max_rows // min(count_codes(levels), _MIN_LEVELS_SAMPLED)
    return order[place_in_level < max_per_level][:max_rows]
