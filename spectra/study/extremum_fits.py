"""Choose bands, regress and prune: for the whole set, for every fold and for every permutation.

Many fits are made at once, so the first axis of most arrays here counts the fits.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, chunks, sum_squares
from spectra.core.spectra import Spectra
from spectra.numerics.least_squares import SweptFits
from spectra.numerics.metrics import f_statistic
from spectra.samples.folds import Folds
from spectra.selection.bands.correlations import BandCorrelations
from spectra.selection.bands.extremum_rule import ExtremumRule
from spectra.selection.terms.criteria import Criterion
from spectra.selection.terms.elimination import eliminate

# A fit holds a few candidate bands and the target, each with a value for every sample.
_COLUMNS_PER_FIT = 8
# How many numbers a batch of fits may hold. Small batches of shuffles stay in the processor's cache, but
# for many samples it matters more to pass over the spectra seldom.
_FOLD_BATCH = 16_000_000
_SMALL_SHUFFLE_BATCH = 400_000
_LARGE_SHUFFLE_BATCH = 8_000_000
_MANY_SAMPLES = 1000


@dataclass
class _Fits:
    candidates: Array  # (fits, candidates): positions of bands, and -1 in unused places
    is_kept: Array  # (fits, candidates): whether pruning left it in
    coef: Array  # (fits, candidates): 0 unless kept
    intercept: Array  # (fits,)
    f: Array  # (fits,)

    def kept(self, fit: int) -> Array:
        """The positions of the bands in one fit's equation."""
        return np.sort(self.candidates[fit, self.is_kept[fit]])


class ExtremumFits:
    """The method on one transform of the spectra, a row for each sample. Targets must be centred."""

    def __init__(self, transformed: Spectra, rule: ExtremumRule, pruning: Criterion | None) -> None:
        self.correlations = BandCorrelations(transformed.values)
        self.bands = transformed.bands
        self.n_samples = len(transformed)
        self.rule = rule
        self.pruning = pruning

    def choose_bands(self, y: Array) -> tuple[Array, Array, Array]:
        """On all samples: the correlation curve, and the positions of the bands before and after pruning."""
        curves = self.correlations.with_targets(y[None])
        fits = self._fit(curves, y[None])
        kept = fits.kept(0)
        if not len(kept):
            # An equation needs a band, even where the rule finds none.
            kept = np.abs(curves).argmax(axis=1)
        candidates = np.union1d(fits.candidates[fits.candidates >= 0], kept)
        return curves[0], candidates, kept

    def f_values(self, targets: Array) -> Array:
        """The F of the pruned equation for each row of `targets`."""
        batch_size = _LARGE_SHUFFLE_BATCH if self.n_samples > _MANY_SAMPLES else _SMALL_SHUFFLE_BATCH
        f_values = []
        for batch in self._batches(len(targets), batch_size):
            curves = self.correlations.with_targets(targets[batch])
            f_values.append(self._fit(curves, targets[batch]).f)
        return np.concatenate(f_values)

    def held_out(self, y: Array, folds: Folds) -> tuple[Array, list[Array]]:
        """Predictions in the order of `folds.rows`, and the bands of each fold's equation."""
        predictions = []
        bands_by_fold = []
        for batch in self._batches(len(folds), _FOLD_BATCH):
            some_folds = folds[batch]
            curves = self.correlations.in_folds(y, some_folds)
            targets = np.broadcast_to(y, (len(some_folds), self.n_samples))
            fits = self._fit(curves, targets, some_folds.training_masks())
            predictions.append(self._predict(fits, some_folds))
            for fold in range(len(some_folds)):
                bands_by_fold.append(self.bands[fits.kept(fold)])
        return np.concatenate(predictions), bands_by_fold

    def _batches(self, n_fits: int, batch_size: int) -> Iterator[slice]:
        numbers_per_fit = len(self.bands) + _COLUMNS_PER_FIT * self.n_samples
        return chunks(n_fits, numbers_per_fit, batch_size)

    def _predict(self, fits: _Fits, folds: Folds) -> Array:
        """Each tested row, by the equation of its own fold."""
        fold_of_row = folds.numbers
        bands = fits.candidates[fold_of_row]  # (tested rows, candidates)
        values = self.correlations.deviations[folds.rows[:, None], bands]
        return (values * fits.coef[fold_of_row]).sum(axis=1) + fits.intercept[fold_of_row]

    def _fit(self, curves: Array, targets: Array, training_masks: Array | None = None) -> _Fits:
        """One fit for each curve and target, on all samples or on those that its mask marks."""
        if training_masks is None:
            n_train = np.full(len(curves), self.n_samples)
        else:
            n_train = training_masks.sum(axis=1)

        # 1. Choose the extrema. The intercept and the error each need a degree of freedom.
        max_bands = int(n_train.min()) - 2
        candidates = self.rule.pick(curves, self.correlations, max_bands, training_masks)

        # 2. Regress the target on them.
        columns = self._columns(candidates, targets)
        means = np.zeros(columns.shape[:2])
        if training_masks is not None:
            means = _centre_on_training_rows(columns, training_masks, n_train)
        cross_products = columns @ columns.transpose(0, 2, 1)
        regressions = SweptFits.from_products(cross_products, candidates >= 0)

        # 3. Prune backwards, each band being a term of its own.
        if self.pruning:
            terms = [np.array([column]) for column in range(candidates.shape[1])]
            eliminate(regressions, terms, n_train, self.pruning, min_terms=1)

        band_means = means[:, :-1]
        target_means = means[:, -1]
        intercept = target_means - (band_means * regressions.coef).sum(axis=1)
        total_squares = sum_squares(columns[:, -1])
        f = _overall_f(regressions, total_squares, n_train)
        return _Fits(candidates, regressions.active, regressions.coef, intercept, f)

    def _columns(self, candidates: Array, targets: Array) -> Array:
        """Each fit's candidate bands and, last, its target: (fits, candidates + 1, samples)."""
        n_fits, n_candidates = candidates.shape
        # Gathering a band across the samples is slow, so each is gathered once.
        distinct, places = np.unique(candidates, return_inverse=True)
        distinct_values = self.correlations.deviations.T[distinct]
        columns = np.empty((n_fits, n_candidates + 1, self.n_samples))
        columns[:, :-1] = distinct_values[places.reshape(candidates.shape)]
        columns[:, -1] = targets
        return columns


def _centre_on_training_rows(columns: Array, training_masks: Array, n_train: Array) -> Array:
    """Centre `columns` in place, and set the other rows to 0. Gives the means, as (fits, columns)."""
    sums = (columns @ training_masks[:, :, None]).squeeze(axis=2)
    means = sums / n_train[:, None]
    columns -= means[:, :, None]
    columns *= training_masks[:, None, :]
    return means


def _overall_f(regressions: SweptFits, total_squares: Array, n_train: Array) -> Array:
    """Each regression's F against the mean alone, and 0 where it has no band."""
    n_bands = regressions.active.sum(axis=1)
    explained_squares = total_squares - regressions.sse
    f = f_statistic(explained_squares, n_bands, regressions.sse, n_train - n_bands - 1)
    return np.where(n_bands > 0, np.nan_to_num(f, posinf=np.inf), 0)
