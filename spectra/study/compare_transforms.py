"""The study of He et al. (2008): which transform of reflectance predicts a soil property best."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array, centred, chunks
from spectra._utils.progress import progress
from spectra._utils.seed import SEED
from spectra.bands import axis
from spectra.base.step import Step
from spectra.core.conversion import convert, require_fractions
from spectra.core.input_spec import InputSpec
from spectra.core.preparation import measured_spectra, usable_bands
from spectra.core.spectra import Spectra
from spectra.models.linear.ols import OLS
from spectra.numerics.metrics import permutation_p, prediction_metrics
from spectra.numerics.permutations import permuted_targets
from spectra.samples.folds import Folds, folds_for
from spectra.samples.training_rows import TrainingRows, single_target, training_rows
from spectra.selection.bands.extrema import ExtremumSelector, band_correlations
from spectra.selection.bands.sections import find_sections
from spectra.selection.terms.criteria import Criterion
from spectra.selection.terms.stepwise import Stepwise
from spectra.study.band_equation import BandEquation
from spectra.study.extremum_fits import ExtremumFits
from spectra.study.result import Row, Study
from spectra.transforms import Derivative, Log, Reciprocal, Sqrt
from spectra.validation.result import Validation

_WHO = "compare_transforms"
_LEAST_SAMPLES = 10


def compare_transforms(
    spectra: Any,
    target: Any,
    *,
    groups: Any = None,
    cv: Any = 10,
    permutations: int = 999,
    transforms: Sequence[Any] | Mapping[str, Any] | None = None,
    sections: Sequence[tuple[float, float]] | None = None,
    window: float | None = 21,
    distance: float = 50,
    max_correlation: float | None = None,
    prune: str | None = "f",
    p_leave: float = 0.05,
    stepwise: bool = False,
    target_unit: str | None = None,
) -> Study:
    """Transform reflectance, choose extremum bands, regress, prune, and compare the transforms.

    Parameters
    ----------
    spectra, target, groups, cv
        `target` and `groups` are column names or arrays. `cv` is a count, "loo" or a splitter.
    permutations : int
        Shuffles of the target behind `p_permutation`; 0 skips the test.
    transforms : optional
        Some of the twelve names, or a mapping from names to transformers (or lists or pipelines of them).
    sections, distance, max_correlation
        As in `ExtremumSelector`. Bands outside the sections are removed before any transform.
    window : float or None
        Of the derivatives, in the axis's unit. None takes plain differences.
    prune : "f", "aic", "aicc", "bic", "adj_r2" or None
        The criterion of backward pruning, which always keeps one band. By "f", p must be below `p_leave`.
    stepwise : bool
        Also run plain stepwise regression over all bands, for comparison, in the `stepwise_` columns.

    Examples
    --------
    >>> from spectra import example
    >>> compare_transforms(example(), "som", permutations=0).table.shape
    (12, 12)
    """
    check_count("permutations", permutations, 0)
    recipes = _recipes(transforms, window)
    spectra, frame_scale = measured_spectra(spectra, _WHO)
    data = single_target(training_rows(spectra, target, groups, min_samples=_LEAST_SAMPLES), _WHO)
    ranges = find_sections(spectra, sections, distance)
    scans, notes = usable_bands(
        _measured(data.rows_of(spectra).keep_bands(axis.within(spectra.bands, ranges))), _WHO
    )
    scans = convert(scans, "reflectance", _WHO)

    first = data.first_scans
    samples = scans.replace(values=data.average(scans.values), samples=pd.DataFrame(index=data.ids[first]))
    folds = folds_for(data, cv).recoded(data.sample_codes)
    if folds.smallest_training_set() < 4:
        raise ValueError(
            f"A fold leaves only {folds.smallest_training_set()} samples to train on. Use more folds or "
            "groups."
        )
    setting = _Setting(
        samples,
        InputSpec.of(samples, frame_scale),
        data.averaged(),
        folds,
        _shuffled(centred(data.y[first]), data.group_ids[first], data.grouped, permutations),
        ExtremumSelector(ranges, distance=distance, max_correlation=max_correlation),
        None if prune is None else Criterion(prune, leave=p_leave),
        stepwise,
        target_unit,
    )
    rows = {name: setting.row(name, steps) for name, steps in progress(recipes.items(), "Transforms")}
    notes += (
        *data.notes(),
        f"Sections: {axis.describe_ranges(ranges, spectra.unit)}. In an equation, X and a number is the "
        "row's transform at that band.",
        f"Held-out figures come from {len(folds)} folds, with the bands chosen again in each. The winner's "
        "is slightly optimistic.",
        "p_nominal ignores that the bands were chosen and is far too small: report p_permutation.",
    )
    return Study(rows, _table(rows, permutations), data.n_missing, notes)


def _measured(spectra: Spectra) -> Spectra:
    """Refuse the wrong quantity or scale by name, before the values are looked at more closely."""
    convert(spectra[:0], "reflectance", _WHO)
    if spectra.quantity == "reflectance":
        require_fractions(spectra, _WHO)
    return spectra


def _recipes(transforms: Any, window: float | None) -> dict[str, list[Any]]:
    standard: dict[str, list[Any]] = {}
    for name, steps in {"R": [], "sqrt(R)": [Sqrt()], "1/R": [Reciprocal()], "log(R)": [Log()]}.items():
        standard[name] = steps
        for order in (1, 2):
            standard[("(1/R)" if name == "1/R" else name) + "'" * order] = [*steps, Derivative(order, window)]
    if transforms is None:
        return standard
    if not isinstance(transforms, Mapping):
        listed = transforms if isinstance(transforms, list | tuple) else [transforms]
        transforms = {
            item if isinstance(item, str) else " ".join(repr(item).split()): item for item in listed
        }
    if not transforms:
        raise ValueError("transforms is empty. Name at least one, or leave it out for all twelve.")

    def steps_of(item: Any) -> list[Any]:
        if isinstance(item, str):
            check_choice("transform", item, standard)
            return standard[item]
        if isinstance(item, Pipeline):
            item = [step for _, step in item.steps]
        return (
            []
            if item is None
            else [clone(step) for step in (item if isinstance(item, list | tuple) else [item])]
        )

    return {str(name): steps_of(item) for name, item in transforms.items()}


def _shuffled(y: Array, group_ids: Array, grouped: bool, count: int) -> Array:
    rng, shuffled = np.random.default_rng(SEED), np.empty((count, len(y)))
    for part in chunks(count, len(y)):
        shuffled[part] = permuted_targets(
            y, group_ids if grouped else np.arange(len(y)), part.stop - part.start, rng
        )
    shuffled -= shuffled.mean(axis=1, keepdims=True)
    return shuffled


def _step_learns(step: Any) -> bool:
    return not isinstance(step, Step) or step._needs_fit


@dataclass
class _Setting:
    """What all rows of one study share."""

    samples: Spectra
    input_spec: InputSpec
    data: TrainingRows
    folds: Folds
    shuffled: Array
    selector: ExtremumSelector
    pruning: Criterion | None
    stepwise: bool
    target_unit: str | None

    def __post_init__(self) -> None:
        self._first_step: tuple[Any, Spectra] = (None, self.samples)

    def treated(self, steps: list[Any], train: Any = slice(None)) -> Spectra:
        """All samples after the steps, each of which learns from the rows `train` alone."""
        result = self.samples
        for number, step in enumerate(steps):
            if _step_learns(step):
                result = step.fit(result[train]).transform(result)
            elif number:
                result = step._apply(result)
            else:
                # Neighbouring rows begin with the same step.
                if step is not self._first_step[0]:
                    self._first_step = step, step._apply(result)
                result = self._first_step[1]
            if not isinstance(result, Spectra):
                raise ValueError(
                    f"{step!r} returns no Spectra, so it has no bands to choose. Use spectra.transforms."
                )
        return result

    def fits(self, treated: Spectra) -> ExtremumFits:
        covered = [ends for ends in self.selector.sections or () if axis.within(treated.bands, [ends]).any()]
        rule = copy(self.selector).set_params(sections=covered or None).rule(treated)
        return ExtremumFits(treated.values, rule, self.pruning)

    def row(self, name: str, steps: list[Any]) -> Row:
        y, treated = centred(self.data.y), self.treated(steps)
        fits = self.fits(treated)
        whole = fits.for_targets(y[None])
        if any(map(_step_learns, steps)):
            # A step that learns is fitted again without each fold.
            copies = [clone(step) for step in steps]
            parts = [
                self.fits(self.treated(copies, train)).held_out(y, self.folds[fold : fold + 1])
                for fold, (train, _) in enumerate(self.folds)
            ]
            predicted, chosen = np.concatenate([part[0] for part in parts]), [part[1][0] for part in parts]
        else:
            predicted, chosen = fits.held_out(y, self.folds)
        curve = fits.data.with_targets(y[None])[0]
        kept = whole.chosen(0) if whole.active.any() else np.abs(curve).argmax()[None]
        target = pd.Series(self.data.y, self.data.ids, name=self.data.name)
        ols = OLS(target_unit=self.target_unit).fit(treated.keep_bands(kept), target)
        candidates = np.union1d(whole.picks[whole.picks >= 0], kept)
        bands = pd.Index(treated.bands, name=treated.unit)
        counts = np.bincount(np.concatenate(chosen))
        frequent = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return Row(
            BandEquation(name, self.input_spec, steps, self._needed(steps, kept), ols),
            tuple(treated.bands[candidates].tolist()),
            pd.Series(curve, bands),
            treated.runs,
            band_correlations(fits.data, candidates, treated.bands),
            pd.Series(counts[frequent] / len(self.folds), bands[frequent], name="share of folds"),
            Validation(self.data, predicted + self.data.y.mean(), self.folds, self.target_unit),
            fits.f_values(self.shuffled) if len(self.shuffled) else np.empty(0),
            self._plain_stepwise(steps, treated) if self.stepwise else {},
        )

    def _needed(self, steps: list[Any], kept: Array) -> Array:
        """Mask of the raw bands that an equation reads."""
        for step in reversed(steps):
            if isinstance(step, Derivative) and all(
                isinstance(one, Derivative | Log | Sqrt | Reciprocal) for one in steps
            ):
                kept = np.unique(step.band_map(self.samples).sources[kept])
            elif not isinstance(step, Log | Sqrt | Reciprocal):
                return np.ones(len(self.samples.bands), bool)
        return np.isin(np.arange(len(self.samples.bands)), kept)

    def _plain_stepwise(self, steps: list[Any], treated: Spectra) -> dict[str, Any]:
        y, model, predicted = self.data.y, Stepwise(criterion="f"), []
        for train, test in self.folds:
            values = (
                self.treated([clone(step) for step in steps], train)
                if any(map(_step_learns, steps))
                else treated
            ).values
            predicted.append(model.fit(values[train], y[train]).predict(values[test]))
        held_out = prediction_metrics(y[self.folds.rows], np.concatenate(predicted))
        model.fit(treated, y)
        return {
            "stepwise_bands": tuple(model.selected_),
            "stepwise_adj_r2": model.adj_r2_,
            "stepwise_max_vif": model.vif_.max(),
            "stepwise_r2_cv": held_out["r2"],
            "stepwise_rmse_cv": held_out["rmse"],
        }


def _table(rows: dict[str, Row], permutations: int) -> pd.DataFrame:
    largest = np.max([row.permuted_f for row in rows.values()], axis=0)
    records = {}
    for name, row in rows.items():
        fit, held_out = row.model.ols_, row.validation.metrics
        records[name] = {
            "bands": tuple(row.model.bands_.tolist()),
            "equation": fit.equation_,
            "r2": fit.r2_,
            "adj_r2": fit.adj_r2_,
            "rmse": fit.rmse_,
            "f": fit.f_,
            "p_nominal": fit.f_p_value_,
            "p_permutation": permutation_p(np.nan_to_num(fit.f_), largest) if permutations else np.nan,
            "aic": fit.aic_,
            "bic": fit.bic_,
            "r2_cv": held_out["r2"],
            "rmse_cv": held_out["rmse"],
        } | row.comparison
    return pd.DataFrame.from_dict(records, orient="index").rename_axis("transform")
