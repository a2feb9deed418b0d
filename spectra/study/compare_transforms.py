"""The study of He et al. (2008): which transform of reflectance predicts a soil property best."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_count
from spectra._utils.arrays import Array, centred, chunks
from spectra._utils.messages import format_list, warn
from spectra._utils.progress import progress
from spectra._utils.seed import SEED
from spectra.bands import axis
from spectra.core.conversion import convert, require_fractions
from spectra.core.input_spec import InputSpec
from spectra.core.preparation import measured_spectra, usable_bands
from spectra.core.spectra import Spectra
from spectra.numerics.permutations import permuted_targets
from spectra.samples.folds import Folds, folds_for
from spectra.samples.suspect_values import find_suspect_values, note_on_values
from spectra.samples.training_rows import TrainingRows, single_target, training_rows
from spectra.selection.bands.extrema import ExtremumSelector
from spectra.selection.bands.sections import find_sections
from spectra.selection.terms.criteria import Criterion
from spectra.study.named_transforms import steps_by_name
from spectra.study.result import Study
from spectra.study.row import Row, RowFitter
from spectra.study.table import study_table

_CALLER = "compare_transforms"
_MIN_SAMPLES = 10
# Enough for two bands, the intercept and the error.
_MIN_TRAINING_SAMPLES = 4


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

    Each transform's correlation with the target is a curve over the bands. The target is regressed on the
    bands at that curve's strongest extrema, and bands that add too little are dropped. All of this is done
    again in each fold, so the held-out figures hold for new samples.

    Parameters
    ----------
    spectra : Spectra or DataFrame
        Reflectance, or absorbance, which is converted. Replicate scans are averaged.
    target : str, Series or array
        A column name or the lab values. Rows without a value are left out.
    groups : str, list of str, Series, array or False, optional
        Samples that stay together, such as a profile's. By default they are found from the data. With False,
        only replicates stay together.
    cv : int, "loo" or splitter
        The number of folds, leave-one-out, or a scikit-learn splitter.
    permutations : int
        Shuffles of the target behind `p_permutation`; 0 skips the test.
    transforms : list or dict, optional
        Some of the twelve names, such as "R", "log(R)'" and "(1/R)''", or a mapping from names to
        transformers (or lists or pipelines of them). By default all twelve. A step that learns is fitted
        again in each fold. If it learns from the target, its row has no `p_permutation`.
    sections : list of (low, high), optional
        The ranges that each give a band, or two for a derivative; by default as in `ExtremumSelector`.
        Bands outside them are removed before any transform.
    window : float or None
        The width of the derivatives, in the axis's unit. None takes plain differences.
    distance : float
        The smallest distance between chosen bands, in the axis's unit.
    max_correlation : float, optional
        A cap on the chosen bands' absolute correlations with one another.
    prune : "f", "aic", "aicc", "bic", "adj_r2" or None
        The criterion of backward pruning, which always keeps one band. None keeps them all.
    p_leave : float
        With `prune="f"`, a band stays only if its p-value is below this.
    stepwise : bool
        Also run plain stepwise regression over all bands, for comparison, in the `stepwise_` columns.
    target_unit : str, optional
        The unit of the lab values, such as "%", for labels.

    Returns
    -------
    Study
        Its `table` has a row for each transform, and its `best` model predicts from raw spectra.

    See Also
    --------
    ExtremumSelector : The choice of bands, as a step of a pipeline.
    calibrate : A model for the most accurate predictions.

    References
    ----------
    He et al. (2008), International Archives of the Photogrammetry, Remote Sensing and Spatial Information
    Sciences 37 (B7).

    Examples
    --------
    >>> import spectra as sp
    >>> study = sp.compare_transforms(sp.example(), "som", permutations=0)
    >>> study.table.index[:4].tolist()
    ['R', "R'", "R''", 'sqrt(R)']
    >>> study.table.shape
    (12, 12)
    """
    check_count("permutations", permutations, 0)
    named_steps = steps_by_name(transforms, window)
    spectra, frame_scale = measured_spectra(spectra, _CALLER)
    data = single_target(training_rows(spectra, target, groups, min_samples=_MIN_SAMPLES), _CALLER)
    sections = find_sections(spectra, sections, distance)
    scans, notes = _reflectance_of_scans(spectra, data, sections)
    samples = scans.replace(
        values=data.average(scans.values), samples=pd.DataFrame(index=data.ids[data.first_scans])
    )
    folds = _folds_of_samples(data, cv)

    fitter = RowFitter(
        samples=samples,
        input_spec=InputSpec.of(samples, frame_scale),
        data=data.averaged(),
        scans=scans,
        scan_rows=data,
        folds=folds,
        shuffled_targets=_shuffled_targets(data, permutations),
        selector=ExtremumSelector(sections, distance=distance, max_correlation=max_correlation),
        pruning=None if prune is None else Criterion(prune, leave=p_leave),
        stepwise=stepwise,
        target_unit=target_unit,
    )
    rows = {}
    for name, steps in progress(named_steps.items(), "Transforms"):
        rows[name] = fitter.fit(name, steps)

    notes += _notes_on_suspects(scans, data)
    notes += data.notes()
    notes += _method_notes(axis.describe_ranges(sections, spectra.unit), len(folds))
    if permutations:
        notes += _untested_notes(rows)
    return Study(rows, study_table(rows), data.n_missing, notes)


def _reflectance_of_scans(
    spectra: Spectra, data: TrainingRows, sections: Sequence[tuple[float, float]]
) -> tuple[Spectra, tuple[str, ...]]:
    """The scans with a lab value, within the sections; and notes on bands left out."""
    scans = data.rows_of(spectra).keep_bands(axis.within(spectra.bands, sections))
    _require_reflectance_or_convertible(scans)
    scans, notes = usable_bands(scans, _CALLER)
    return convert(scans, "reflectance", _CALLER), notes


def _notes_on_suspects(scans: Spectra, data: TrainingRows) -> tuple[str, ...]:
    suspects = find_suspect_values(scans.values, scans.quantity, data).table
    wrong = suspects[~suspects["used"]]
    if wrong.empty:
        return ()
    after = ". They are in these figures: correct or empty them, and run the study again."
    return (warn(note_on_values("These lab values look wrong: ", wrong, after)),)


def _require_reflectance_or_convertible(spectra: Spectra) -> None:
    """Refuse the wrong quantity or scale by name, before the values are looked at more closely."""
    convert(spectra[:0], "reflectance", _CALLER)
    if spectra.quantity == "reflectance":
        require_fractions(spectra, _CALLER)


def _folds_of_samples(data: TrainingRows, cv: Any) -> Folds:
    folds = folds_for(data, cv).recoded(data.sample_codes)
    n_train = folds.smallest_training_set()
    if n_train < _MIN_TRAINING_SAMPLES:
        raise ValueError(f"A fold leaves only {n_train} samples to train on. Use more folds or groups.")
    return folds


def _shuffled_targets(data: TrainingRows, n_permutations: int) -> Array:
    """Centred lab values, as (permutations, samples). All rows of the study meet the same shuffles."""
    y = centred(data.y[data.first_scans])
    group_ids = data.group_ids[data.first_scans] if data.grouping.grouped else np.arange(len(y))
    rng = np.random.default_rng(SEED)
    shuffled = np.empty((n_permutations, len(y)))
    for batch in chunks(n_permutations, len(y)):
        shuffled[batch] = permuted_targets(y, group_ids, batch.stop - batch.start, rng)
    shuffled -= shuffled.mean(axis=1, keepdims=True)
    return shuffled


def _method_notes(sections: str, n_folds: int) -> tuple[str, ...]:
    return (
        f"Sections: {sections}. In an equation, X and a number is the row's transform at that band.",
        f"Held-out figures come from {n_folds} folds, with the bands chosen again in each. The winner's "
        "is slightly optimistic.",
        "p_nominal ignores that the bands were chosen and is far too small: report p_permutation.",
    )


def _untested_notes(rows: dict[str, Row]) -> tuple[str, ...]:
    untested = [name for name, row in rows.items() if row.permuted_f is None]
    if not untested:
        return ()
    return (
        f"No p_permutation for {format_list(untested, len(untested))}: the test is not valid for steps that "
        "learn from the lab values, so it covers only the other rows. Go by r2_cv and rmse_cv.",
    )
