"""One row of the study: the equation for one transform, and how well it holds."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, centred
from spectra.bands import axis
from spectra.base.intervals import Intervals
from spectra.base.seen_samples import SeenSamples
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra
from spectra.models.linear.ols import OLS
from spectra.numerics.metrics import prediction_metrics
from spectra.samples.folds import Folds
from spectra.samples.training_rows import TrainingRows
from spectra.selection.bands.extrema import ExtremumSelector, band_correlations
from spectra.selection.terms.criteria import Criterion
from spectra.selection.terms.stepwise import Stepwise
from spectra.study.band_equation import BandEquation
from spectra.study.extremum_fits import ExtremumFits
from spectra.study.steps import StepRunner, learns, learns_from_target, needed_bands
from spectra.validation.refit import Fold, refit_in_folds
from spectra.validation.result import Validation


@dataclass
class Row:
    """All that was found for one transform. `permuted_f` is None if it had no permutation test."""

    model: BandEquation
    candidates: tuple[float, ...]
    curve: pd.Series
    runs: list[slice]
    band_correlations: pd.DataFrame
    band_frequency: pd.Series
    validation: Validation
    permuted_f: Array | None
    stepwise_columns: dict[str, Any]


@dataclass
class RowFitter:
    """What all rows of one study share. `samples` and `data` are `scans` and `scan_rows`, averaged."""

    samples: Spectra
    input_spec: InputSpec
    data: TrainingRows
    scans: Spectra
    scan_rows: TrainingRows
    folds: Folds
    shuffled_targets: Array  # (permutations, samples)
    selector: ExtremumSelector
    pruning: Criterion | None
    stepwise: bool
    target_unit: str | None

    def __post_init__(self) -> None:
        self._runner = StepRunner(self.samples, self.data)
        self._centred_y = centred(self.data.y)
        self._seen = SeenSamples.learn(self.scans.values, self.scan_rows)

    def fit(self, name: str, steps: list[Any]) -> Row:
        transformed, fitted = self._runner.run(steps)
        method = self._method_on(transformed)
        curve, candidates, chosen = method.choose_bands(self._centred_y)
        ols = OLS(target_unit=self.target_unit).fit(
            transformed.keep_bands(chosen), self.data.target, groups=False
        )

        if any(learns(step) for step in steps):
            predictions, bands_by_fold = self._held_out_with_refitted_steps(steps)
        else:
            predictions, bands_by_fold = method.held_out(self._centred_y, self.folds)
        validation = Validation(self.data, predictions + self.data.y.mean(), self.folds, self.target_unit)
        bands_read = needed_bands(fitted, self.samples, chosen)
        model = BandEquation(name, self.input_spec, fitted, bands_read, ols, self._seen)
        model._intervals = self._intervals(model, predictions + self.data.y.mean())

        return Row(
            model=model,
            candidates=tuple(transformed.bands[candidates].tolist()),
            curve=pd.Series(curve, pd.Index(transformed.bands, name=transformed.unit)),
            runs=transformed.runs,
            band_correlations=band_correlations(method.correlations, candidates, transformed.bands),
            band_frequency=_band_frequency(bands_by_fold, transformed.unit),
            validation=validation,
            permuted_f=self._permuted_f(fitted, method),
            stepwise_columns=self._plain_stepwise(steps, transformed) if self.stepwise else {},
        )

    def _intervals(self, model: BandEquation, held_out: Array) -> Intervals:
        """For single scans, which scatter around their sample's mean. `held_out` goes with `folds.rows`."""
        scans, places = self.scan_rows.scans_of(self.folds.rows)
        held_out = held_out[places]
        if len(self.scans) > len(self.samples):
            held_out = held_out + self.scan_rows.scan_scatter(model.predict(self.scans))[scans]
        held_out = held_out.clip(*model.ols_._target_limits.prediction_bounds)
        y = self.scan_rows.y[scans]
        return Intervals.learn(y, held_out, np.abs(y - held_out))

    def _method_on(self, transformed: Spectra) -> ExtremumFits:
        # A step may have removed every band of a section.
        sections = []
        for section in self.selector.sections or ():
            if axis.within(transformed.bands, [section]).any():
                sections.append(section)
        selector = copy(self.selector).set_params(sections=sections or None)
        return ExtremumFits(transformed, selector._rule(transformed), self.pruning)

    def _held_out_with_refitted_steps(self, steps: list[Any]) -> tuple[Array, list[Array]]:
        """As `ExtremumFits.held_out`, but with the steps fitted again without each fold."""

        def predict_fold(fold: Fold) -> tuple[Array, Array]:
            transformed, _ = self._runner.run(steps, fold.train)
            n_samples = len(transformed)
            withheld = np.delete(np.arange(n_samples), fold.train)
            this_fold = Folds(n_samples, [fold.test], [withheld])
            predictions, (bands,) = self._method_on(transformed).held_out(self._centred_y, this_fold)
            return predictions, bands

        outcomes = refit_in_folds(predict_fold, self.samples, self.data, self.folds)
        predictions_by_fold, bands_by_fold = zip(*outcomes, strict=True)
        return np.concatenate(predictions_by_fold), list(bands_by_fold)

    def _permuted_f(self, steps: list[Any], method: ExtremumFits) -> Array | None:
        # Steps that saw the true lab values would give those an advantage over every shuffle.
        if not len(self.shuffled_targets) or any(learns_from_target(step) for step in steps):
            return None
        return method.f_values(self.shuffled_targets)

    def _plain_stepwise(self, steps: list[Any], transformed: Spectra) -> dict[str, Any]:
        """The table's columns for stepwise regression over all bands."""
        y = self.data.y
        refit_steps = any(learns(step) for step in steps)

        def predict_fold(fold: Fold) -> Array:
            spectra = transformed
            if refit_steps:
                spectra, _ = self._runner.run(steps, fold.train)
            fold_model = Stepwise(criterion="f").fit(spectra.values[fold.train], y[fold.train])
            return fold_model.predict(spectra.values[fold.test])

        predictions = refit_in_folds(predict_fold, self.samples, self.data, self.folds)
        held_out = prediction_metrics(y[self.folds.rows], np.concatenate(predictions))
        model = Stepwise(criterion="f").fit(transformed, y)
        return {
            "stepwise_bands": tuple(model.selected_),
            "stepwise_adj_r2": model.adj_r2_,
            "stepwise_max_vif": model.vif_.max(),
            "stepwise_r2_cv": held_out["r2"],
            "stepwise_rmse_cv": held_out["rmse"],
        }


def _band_frequency(bands_by_fold: list[Array], unit: str) -> pd.Series:
    """The share of folds that chose each band, the most frequent first."""
    bands, counts = np.unique(np.concatenate(bands_by_fold), return_counts=True)
    shares = pd.Series(counts / len(bands_by_fold), pd.Index(bands, name=unit), name="share of folds")
    return shares.sort_values(ascending=False, kind="stable")
