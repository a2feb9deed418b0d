"""Pass smoothly from the averaged model, for few lab values, to the stacked one, for many."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, spaced_rows
from spectra.calibration.averaging import LibraryPrediction, fit_average
from spectra.calibration.binning import Binning
from spectra.calibration.blend import Mixture
from spectra.calibration.blend_fitting import BlendFit, fit_blend, stacking_weights
from spectra.calibration.pretreatments import Pretreated
from spectra.calibration.views import View, plan_for
from spectra.samples.training_rows import TrainingRows

# The averaged model has all of the weight up to the first many samples, and none from the second.
_ALL_AVERAGED = 40
_NONE_AVERAGED = 120
# With so many lab values of its own, a calibration gains nothing from a library.
MAX_SAMPLES_WITH_LIBRARY = 800
_MAX_SCANS_FOR_VIEWS = 1000


@dataclass
class MixtureFit:
    """As `BlendFit`, with an entry for each scan."""

    mixture: Mixture
    held_out: Array
    errors: Array
    disagreement: Array
    members: pd.DataFrame


def fit_mixture(
    rows: Array,
    unanalysed: Array,
    binning: Binning | None,
    data: TrainingRows,
    library: LibraryPrediction | None,
) -> MixtureFit:
    """`rows` are the binned scans with a lab value, and `unanalysed` those without."""
    plan = plan_for(binning)
    share = float(np.interp(data.n_samples, [_ALL_AVERAGED, _NONE_AVERAGED], [1, 0]))
    stacked = None if share == 1 else fit_blend(plan, Pretreated(rows, binning), data.y, data.group_ids)
    if stacked and not share and library is None:
        return _mixed([stacked], [1])

    # All scans show along which directions soils differ, and how far.
    all_scans = Pretreated(spaced_rows(np.vstack([rows, unanalysed]), _MAX_SCANS_FOR_VIEWS), binning)
    views = [View.learn(specs, all_scans) for specs in plan.first_stage]
    averaged = _fit_average_to_scans(views, rows, binning, data, library)
    if stacked is None:
        return _mixed([averaged], [1])
    if library is not None:
        share = max(share, _share_by_errors(averaged, stacked, data.y))
    return _mixed([averaged, stacked], [share, 1 - share])


def _fit_average_to_scans(
    views: list[View],
    rows: Array,
    binning: Binning | None,
    data: TrainingRows,
    library: LibraryPrediction | None,
) -> BlendFit:
    """Replicates are one piece of evidence. The errors are those of single scans all the same."""
    of_samples = library and library._replace(values=data.average(library.values))
    fit = fit_average(views, Pretreated(data.average(rows), binning), data, of_samples)
    if data.n_samples == len(rows):
        return fit
    by_scan, _ = fit.blend.predict(Pretreated(rows, binning), library and library.values)
    held_out = fit.held_out[data.sample_codes] + data.scan_scatter(by_scan)
    return replace(
        fit,
        held_out=held_out,
        errors=np.abs(data.y - held_out),
        disagreement=fit.disagreement[data.sample_codes],
    )


def _share_by_errors(averaged: BlendFit, stacked: BlendFit, y: Array) -> float:
    honest_stacked_errors = np.copysign(stacked.errors, stacked.held_out - y)
    return float(stacking_weights(np.column_stack([averaged.held_out - y, honest_stacked_errors]))[0])


def _mixed(fits: list[BlendFit], shares: list[float]) -> MixtureFit:
    def mean_of(arrays: list[Array]) -> Array:
        return np.dot(shares, arrays)

    tables = [
        fit.members.assign(weight=share * fit.members["weight"])
        for fit, share in zip(fits, shares, strict=True)
    ]
    return MixtureFit(
        mixture=Mixture([fit.blend for fit in fits], shares),
        held_out=mean_of([fit.held_out for fit in fits]),
        errors=mean_of([fit.errors for fit in fits]),
        disagreement=mean_of([fit.disagreement for fit in fits]),
        members=pd.concat(tables).sort_values("weight", ascending=False, kind="stable", ignore_index=True),
    )
