"""The estimator behind `calibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from spectra._utils.arrays import Array, chunks, evenly_spaced
from spectra._utils.messages import format_list, warn
from spectra._utils.parallel import one_blas_thread
from spectra._utils.progress import progress
from spectra._utils.results import Summary, with_unit
from spectra.bands.quantities import FRACTIONS
from spectra.base.applicability import ApplicabilityDomain
from spectra.base.assessment import Assessment, Flag
from spectra.calibration.blend import Blend
from spectra.calibration.inputs import BinnedRegressor
from spectra.calibration.intervals import Intervals
from spectra.calibration.pretreatments import Pretreated
from spectra.calibration.views import plan_for
from spectra.plots.components import plot_by_name
from spectra.plots.curves import plot_curve
from spectra.samples.alignment import ids_of
from spectra.samples.folds import require_two_groups

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PROBES, _WINDOWS = 50, 50


class Calibrator(BinnedRegressor):
    """A blend of Gaussian processes over several pre-treatments, with intervals and a check of new spectra.

    Parameters
    ----------
    bounds : "auto", None or (low, high)
        Limits on predictions and intervals. "auto" bounds at 0 when no training value is negative.

    Attributes
    ----------
    members_ : DataFrame of the blend's members and their weights.
    importance_ : Series; how far predictions move when the detail around each band is wiped out.
    validation_ : set by `calibrate`, and None otherwise.
    """

    def __init__(self, *, bounds: Any = "auto", target_unit: str | None = None) -> None:
        self.bounds, self.target_unit = bounds, target_unit

    @one_blas_thread()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        rows, data = self._prepare_binned(X, y, groups)
        require_two_groups(group_ids := data.group_ids)
        self.bounds_ = _bounds(self.bounds, data.y)
        self._domain, remoteness = ApplicabilityDomain.with_held_out(rows, group_ids)
        self.blend_, held_out, disagreement, self.members_ = Blend.fit(
            plan_for(self.binning_), Pretreated(rows, self.binning_), data.y, group_ids
        )
        self.intervals_ = Intervals.learn(data.y, held_out.clip(*self.bounds_), disagreement, remoteness)
        self.probes_ = rows[np.argsort(data.y, kind="stable")[evenly_spaced(len(rows), _PROBES)]].astype(
            np.float32
        )
        self.target_summary_ = pd.Series(data.y[data.first_scans]).describe()
        self.n_scans_, self.n_groups_ = len(rows), int(group_ids.max()) + 1 if data.grouped else None
        self.validation_: Any = None
        return self

    def predict(self, X: Any) -> Array:
        """Predictions in the order of the rows, with one warning if `assess` would flag any."""
        found = self._assess_rows(self._matrix(X), 0.5)
        if (flagged := found.flags > 0).any():
            warn(
                f"{flagged.sum():,} of {len(flagged):,} spectra lie outside this calibration, and their "
                f"predictions may be far off: {format_list(ids_of(X)[flagged])}. Use .assess to see why."
            )
        return found.prediction

    def _assess_rows(self, matrix: Array, coverage: float) -> Assessment:
        columns, flags = np.empty((3, len(matrix))), np.empty(len(matrix), int)
        for part in progress(list(chunks(len(matrix), 1, 2000)), "Predictions"):
            rows = self._binned(matrix[part])
            flags[part], columns[2, part] = self._domain.check(rows)
            columns[:2, part] = self.blend_.predict(Pretreated(rows, self.binning_))
            if self.binning_ and self.binning_.quantity in FRACTIONS:
                flags[part] |= (matrix[part].min(axis=1) <= 0) * int(Flag.NOT_POSITIVE)
        prediction = columns[0].clip(*self.bounds_)
        half = self.intervals_.half_widths(coverage, prediction, *columns[1:])
        flags = Assessment.around(prediction, half, flags, self._target_range).flags
        return Assessment(
            prediction,
            (prediction - half).clip(*self.bounds_),
            (prediction + half).clip(*self.bounds_),
            flags,
        )

    @property
    def importance_(self) -> pd.Series:
        probes, binning = self.probes_.astype(float), self.binning_
        mean, count = probes.mean(axis=0), probes.shape[1]
        runs = (
            binning.runs if binning and binning.is_continuous else [slice(at, at + 1) for at in range(count)]
        )
        windows = [
            window
            for run in runs
            for window in np.array_split(
                np.arange(count)[run], max(1, (run.stop - run.start) // max(3, count // _WINDOWS))
            )
        ]
        before, result = self.blend_.predict(Pretreated(probes, binning))[0], np.empty(count)
        for window in windows:
            wiped, ends = probes - mean, np.array([max(window[0] - 1, 0), min(window[-1] + 1, count - 1)])
            # Each spectrum keeps its level, and takes the mean spectrum's shape within the window.
            line = np.interp(window, ends, [0, 1])
            wiped[:, window] = wiped[:, ends] @ np.array([1 - line, line]) if len(window) > 1 else 0
            result[window] = np.sqrt(
                np.mean((self.blend_.predict(Pretreated(wiped + mean, binning))[0] - before) ** 2)
            )
        known = self._design.input_spec
        index = pd.Index(binning.bands, name=known.unit) if binning and known else self._design.columns
        return pd.Series(result, index, name="importance")

    def plot_importance(self, *, ax: "Axes | None" = None) -> "Axes":
        """`importance_` along the axis, in the target's unit."""
        importance, label = (
            self.importance_,
            f"Change in predicted {with_unit(self.target_, self.target_unit)}",
        )
        if self.binning_ is None:
            return plot_by_name(importance.to_frame(), label, ax)
        ax = plot_curve(importance, importance.index, self.binning_.runs, importance.index.name, label, ax)
        ax.set_ylim(bottom=0)
        return ax

    def _weights_by_view(self) -> pd.DataFrame:
        shares = self.members_.groupby(["view", "kind"], sort=False)["weight"].sum()
        return shares.sort_values(ascending=False).reset_index("kind")

    def summary(self) -> Summary:
        check_is_fitted(self)
        tables, notes = {}, self.notes_
        if self.validation_ is None:
            notes += (
                "This model was not validated. Use calibrate with cv=5, or validate on an independent set.",
            )
        else:
            tables[self.validation_.method] = self.validation_.comparison
            notes = tuple(dict.fromkeys(notes + self.validation_.notes))
        tables["The members with most weight (all are in .members_)"] = self._weights_by_view().head()
        return Summary(
            f"Calibration of {with_unit(self.target_, self.target_unit)} on {self.n_samples_:,} samples",
            tables,
            notes,
        )

    def report(self, path: str | Path) -> None:
        """Write a self-contained HTML page: the data, the validation, plots and a methods paragraph."""
        from spectra.calibration.report import write_report

        write_report(self, Path(path))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if not hasattr(self, "blend_"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self.summary()), "text/html": self._repr_html_()}

    @property
    def _repr_html_(self) -> Any:
        return self.summary()._repr_html_ if hasattr(self, "blend_") else super()._repr_html_


def _bounds(bounds: Any, y: Array) -> tuple[float, float]:
    if isinstance(bounds, str) and bounds == "auto":
        bounds = (0 if y.min() >= 0 else None, None)
    if bounds is not None and (isinstance(bounds, str) or np.shape(bounds) != (2,)):
        raise ValueError(f"bounds must be 'auto', None or (low, high), but is {bounds!r}.")
    low, high = (None, None) if bounds is None else bounds
    low, high = -np.inf if low is None else float(low), np.inf if high is None else float(high)
    if not low <= y.min() <= y.max() <= high:
        raise ValueError(
            f"The lab values run from {y.min():g} to {y.max():g}, outside bounds={bounds!r}. Widen the "
            "bounds."
        )
    return low, high
