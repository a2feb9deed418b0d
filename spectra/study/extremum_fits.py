"""Choose bands, regress and prune: for the whole set, for every fold and for every permutation."""

from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, chunks, sum_squares
from spectra.numerics.least_squares import SweptFits
from spectra.numerics.metrics import f_statistic
from spectra.samples.folds import Folds
from spectra.selection.bands.correlations import BandCorrelations
from spectra.selection.bands.extrema import ExtremumRule
from spectra.selection.terms.criteria import Criterion
from spectra.selection.terms.elimination import eliminate


@dataclass
class Fits:
    """A row for each fit: its candidate bands' positions, which of them stay, and the regression on those."""

    picks: Array
    active: Array
    coef: Array
    intercept: Array
    f: Array

    def chosen(self, fit: int) -> Array:
        return np.sort(self.picks[fit][self.active[fit]])


class ExtremumFits:
    """The method on one transform's values, a row for each sample. Targets must be centred."""

    def __init__(self, values: Array, rule: ExtremumRule, pruning: Criterion | None) -> None:
        self.data, self.rule, self.pruning = BandCorrelations(values), rule, pruning
        self.n, self.width = values.shape

    def for_targets(self, targets: Array) -> Fits:
        return self._fit(self.data.with_targets(targets), targets, None)

    def f_values(self, targets: Array) -> Array:
        parts = chunks(len(targets), self.width + 8 * self.n, 8_000_000 if self.n > 1000 else 400_000)
        return np.concatenate([self.for_targets(targets[part]).f for part in parts])

    def held_out(self, y: Array, folds: Folds) -> tuple[Array, list[Array]]:
        """Predictions in the order of `folds.rows`, and the positions of each fold's bands."""
        predictions, chosen = [], []
        for part in chunks(len(folds), self.width + 8 * self.n, 16_000_000):
            some = folds[part]
            fits = self._fit(
                self.data.in_folds(y, some), np.broadcast_to(y, (len(some), self.n)), some.training_masks()
            )
            values = self.data.deviations[some.rows[:, None], fits.picks[some.numbers]]
            predictions.append((values * fits.coef[some.numbers]).sum(axis=1) + fits.intercept[some.numbers])
            chosen += [fits.chosen(fold) for fold in range(len(some))]
        return np.concatenate(predictions), chosen

    def _fit(self, curves: Array, targets: Array, masks: Array | None) -> Fits:
        n = np.full(len(curves), self.n) if masks is None else masks.sum(axis=1)
        picks = self.rule.pick(curves, self.data, int(n.min()) - 2, masks)
        distinct, back = np.unique(picks, return_inverse=True)
        columns = np.empty((len(picks), picks.shape[1] + 1, self.n))
        columns[:, :-1], columns[:, -1] = self.data.deviations.T[distinct][back.reshape(picks.shape)], targets
        means = np.zeros(columns.shape[:2])
        if masks is not None:
            means = (columns @ masks[:, :, None])[..., 0] / n[:, None]
            columns -= means[..., None]
            columns *= masks[:, None]
        stack = SweptFits.from_products(columns @ columns.transpose(0, 2, 1), picks >= 0)
        if self.pruning:
            eliminate(stack, list(np.arange(picks.shape[1])[:, None]), n, self.pruning, min_terms=1)
        p = stack.active.sum(axis=1)
        f = np.nan_to_num(
            f_statistic(sum_squares(columns[:, -1]) - stack.sse, p, stack.sse, n - p - 1), posinf=np.inf
        )
        return Fits(
            picks,
            stack.active,
            stack.coef,
            means[:, -1] - (means[:, :-1] * stack.coef).sum(axis=1),
            f * (p > 0),
        )
