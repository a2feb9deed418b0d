"""The estimator behind `calibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array, chunks, evenly_spaced
from spectra._utils.codes import count_codes
from spectra._utils.messages import format_list, warn
from spectra._utils.parallel import one_blas_thread
from spectra._utils.progress import progress
from spectra._utils.results import Summary, with_unit
from spectra.bands.quantities import FRACTIONS
from spectra.base.applicability import ApplicabilityDomain
from spectra.base.assessment import UNBOUNDED, Assessment, Flag, TargetLimits
from spectra.base.intervals import Intervals
from spectra.base.possible_values import possible_range
from spectra.base.regressor import Regressor
from spectra.base.saving import MODEL
from spectra.calibration.averaging import LibraryPrediction
from spectra.calibration.binning import Binning
from spectra.calibration.blend import Mixture
from spectra.calibration.importance import band_importance
from spectra.calibration.inputs import BinnedRegressor
from spectra.calibration.library import Library, prior_log_odds
from spectra.calibration.mixing import MAX_SAMPLES_WITH_LIBRARY, fit_mixture
from spectra.calibration.pretreatments import Pretreated
from spectra.calibration.report import CalibrationFacts, write_report
from spectra.calibration.validation import NestedValidation
from spectra.plots.components import plot_by_name
from spectra.plots.curves import plot_curve
from spectra.records.fields import INTEGER, Field, Nullable, Numbers, Record
from spectra.records.values import FRAME, SERIES, TABLE_BY_SAMPLE
from spectra.samples.alignment import ids_of
from spectra.samples.folds import require_two_groups
from spectra.samples.suspect_values import find_suspect_values, note_on_values
from spectra.samples.training_rows import TrainingRows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_N_PROBES = 50
_ROWS_AT_ONCE = 2000


class Calibrator(BinnedRegressor):
    """A blend of Gaussian processes over several pre-treatments, with intervals and a check of new spectra.

    Parameters
    ----------
    bounds : "auto", None or (low, high)
        Limits on predictions and intervals. "auto" bounds at 0 when no training value is negative, and at
        the whole where the unit or the name gives one, such as 100 for "%".
    suspects : "drop" or "keep"
        Whether to fit without the lab values that cannot be right. Either way they are listed.
    library : Spectra, optional
        Other soils with the same target, as a starting point. The local values decide how far it is trusted.
    target_unit : str, optional
        A label for figures and the report.

    Attributes
    ----------
    suspects_ : DataFrame
        By sample id, the most suspect first: the lab `value`, that `expected` from the spectrum, the
        `reason`, and whether the fit `used` it. None for a model of release 0.1.0.
    members_ : DataFrame
        The blend's members and their weights.
    importance_ : Series
        How far predictions move when the detail around each band is wiped out.
    validation_ : NestedValidation or None
        Set by `calibrate`.
    target_summary_ : Series
        The range, quartiles, mean and standard deviation of the lab values.
    n_samples_, n_scans_, n_groups_, n_missing_ : int
        What the fit used, and the rows that had no lab value.
    notes_ : tuple of str
        What was left out or decided.

    See Also
    --------
    calibrate : Fit and validate in one call.

    Examples
    --------
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> sp.Calibrator().fit(soils[:30], "som").assess(soils[30:]).shape
    (95, 5)
    """

    _kind = "calibrator"
    _fit_fields = (
        *Regressor._fit_fields,
        Field("binning", Nullable(Record(Binning)), "_binning"),
        Field("mixture", Record(Mixture), "_mixture"),
        Field("library", Nullable(MODEL), "_library_model"),
        Field("domain", Record(ApplicabilityDomain), "_domain"),
        Field("intervals", Record(Intervals), "_intervals"),
        Field("probes", Numbers(None, None), "_probes"),
        Field("suspects", Nullable(TABLE_BY_SAMPLE), "suspects_"),
        Field("members", FRAME, "members_"),
        Field("target_summary", SERIES, "target_summary_"),
        Field("n_scans", INTEGER, "n_scans_"),
        Field("n_groups", Nullable(INTEGER), "n_groups_"),
        Field("validation", Nullable(Record(NestedValidation)), "validation_"),
    )

    def __init__(
        self,
        *,
        bounds: Any = "auto",
        suspects: str = "drop",
        library: Any = None,
        target_unit: str | None = None,
    ) -> None:
        self.bounds = bounds
        self.suspects = suspects
        self.library = library
        self.target_unit = target_unit

    @one_blas_thread()
    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        check_choice("suspects", self.suspects, ("drop", "keep"))
        matrix, data = self._prepare_spectra(X, y, groups, allow_codes=self.suspects == "drop")
        rows = self._binned(matrix)
        is_used = self._find_wrong_values(rows, data)
        if not is_used.all():
            matrix = matrix[is_used]
            rows = rows[is_used]
            data = data.only(is_used)
        unanalysed = self._unanalysed_rows(X, data)
        y = data.y
        group_ids = data.group_ids
        require_two_groups(group_ids)
        bounds = _resolve_bounds(self.bounds, y, possible_range(y, data.name, self.target_unit))
        self._target_limits = TargetLimits.learn(y, bounds)

        self._domain, remoteness = ApplicabilityDomain.learn(rows, group_ids)
        fit = fit_mixture(rows, unanalysed, self._binning, data, self._fit_library(matrix, data))
        self._mixture = fit.mixture
        self._intervals = Intervals.learn(y, fit.held_out, fit.errors, fit.disagreement, remoteness)

        across_the_range = np.argsort(y, kind="stable")[evenly_spaced(len(rows), _N_PROBES)]
        self._probes = rows[across_the_range].astype(np.float32)
        self.members_ = fit.members
        if self._library_model is not None:
            share = fit.members.loc[fit.members["kind"] == "on the library", "weight"].sum()
            self.notes_ += (
                f"Members that start from the library of {self._library_model.n_samples_:,} samples have "
                f"{share:.0%} of the "
                "weight. Scores and intervals are those of the local soils.",
            )
        self.target_summary_ = pd.Series(data.y[data.first_scans]).describe()
        self.n_samples_ = data.n_samples
        self.n_scans_ = len(rows)
        self.n_groups_ = count_codes(group_ids) if data.grouping.grouped else None
        self.validation_: NestedValidation | None = None

    def _find_wrong_values(self, rows: Array, data: TrainingRows) -> Array:
        """List the suspects, and give a mask of the rows to fit."""
        found = find_suspect_values(rows, "binned", data)
        self.suspects_: pd.DataFrame | None = found.table
        wrong = found.table[~found.table["used"]]
        if self.suspects == "keep":
            found.table["used"] = True
            found.is_wrong[:] = False
        if len(wrong):
            verdict = "and were left out" if self.suspects == "drop" else "but were kept"
            self.notes_ += (
                warn(note_on_values("These lab values look wrong: ", wrong, f", {verdict}. See .suspects_.")),
            )
        self._wrong_rows = data.kept[found.is_wrong]
        return ~found.is_wrong

    def _fit_library(self, matrix: Array, data: TrainingRows) -> LibraryPrediction | None:
        self._library_model: Calibrator | None = None
        if self.library is None:
            return None
        if self._input_spec is None:
            raise ValueError(
                "A library needs spectra with their bands, not a bare table. Pass Spectra(values, bands)."
            )
        if data.n_samples > MAX_SAMPLES_WITH_LIBRARY:
            self.notes_ += (
                f"With over {MAX_SAMPLES_WITH_LIBRARY} lab values of its own, the model does not use the "
                "library.",
            )
            return None
        library = self.library if isinstance(self.library, Library) else Library(self.library)
        self._library_model = library.model_for(Calibrator(), self._input_spec, data.name)
        found = self._ask_library(matrix)
        assert found is not None
        is_unlike = found.flags & (Flag.UNLIKE | Flag.FINE_DETAIL) > 0
        return LibraryPrediction(found.prediction, prior_log_odds(float(is_unlike.mean())))

    def _ask_library(self, matrix: Array) -> Assessment | None:
        if self._library_model is None or self._input_spec is None:
            return None
        return self._library_model._assess(self._input_spec.spectra_of(matrix), 0.5)

    def _predict_binned(self, matrix: Array, rows: Array) -> tuple[Array, Array]:
        answer = self._ask_library(matrix)
        from_library = None if answer is None else answer.prediction
        return self._mixture.predict(Pretreated(rows, self._binning), from_library)

    def _saved_params(self) -> dict[str, Any]:
        """The library's model is saved, but not its spectra."""
        return super()._saved_params() | {"library": None}

    def predict(self, X: Any) -> Array:
        """Predict, with one warning if `assess` would flag any row.

        Parameters
        ----------
        X : Spectra, DataFrame or array
            Spectra are brought to the model's axis and quantity, or refused if they cannot be.

        Returns
        -------
        array
            A prediction for each row.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()[:30]
        >>> sp.Calibrator().fit(soils, "som").predict(soils).shape
        (30,)
        """
        found = self._assess(X, coverage=0.5)
        flagged = found.flags > 0
        if flagged.any():
            warn(
                f"{flagged.sum():,} of {len(flagged):,} spectra lie outside this calibration, and their "
                f"predictions may be far off: {format_list(ids_of(X)[flagged])}. Use .assess to see why."
            )
        return found.prediction

    def _assess_rows(self, matrix: Array, coverage: float) -> Assessment:
        prediction, disagreement, remoteness = np.empty((3, len(matrix)))
        flags = np.empty(len(matrix), int)
        for part in progress(list(chunks(len(matrix), 1, _ROWS_AT_ONCE)), "Predictions"):
            rows = self._binned(matrix[part])
            flags[part], remoteness[part] = self._domain.check(rows)
            prediction[part], disagreement[part] = self._predict_binned(matrix[part], rows)
            if self._binning and self._binning.quantity in FRACTIONS:
                flags[part] |= Flag.NOT_POSITIVE.where(matrix[part].min(axis=1) <= 0)
        prediction = prediction.clip(*self._target_limits.prediction_bounds)
        half_widths = self._intervals.half_widths(coverage, prediction, disagreement, remoteness)
        return self._target_limits.assess(prediction, half_widths, flags)

    @property
    def importance_(self) -> pd.Series:
        """How far predictions move, in the target's unit, when the detail around each band is wiped out."""
        importance = band_importance(self._predict_probes, self._probes.astype(float), self._binning)
        if self._binning and self._input_spec:
            return pd.Series(
                importance, pd.Index(self._binning.bands, name=self._input_spec.unit), name="importance"
            )
        return pd.Series(importance, self._design.columns, name="importance")

    def _predict_probes(self, rows: Array) -> Array:
        """From binned rows alone. A library is given what they show of the spectra."""
        matrix = rows
        if self._library_model and self._binning and self._input_spec:
            matrix = self._binning.unbinned(rows, self._input_spec.bands)
        return self._predict_binned(matrix, rows)[0]

    def plot_importance(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw `importance_` along the axis.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> ax = sp.Calibrator().fit(sp.example()[:20], "som").plot_importance()
        """
        importance = self.importance_
        label = f"Change in predicted {with_unit(self.target_, self.target_unit)}"
        if self._binning is None:
            return plot_by_name(importance.to_frame(), label, ax)
        ax = plot_curve(importance, importance.index, self._binning.runs, importance.index.name, label, ax)
        ax.set_ylim(bottom=0)
        return ax

    def _weights_by_view(self) -> pd.DataFrame:
        shares = self.members_.groupby(["view", "kind"], sort=False)["weight"].sum()
        return shares.sort_values(ascending=False).reset_index("kind")

    def summary(self) -> Summary:
        """Give the validation, the members with most weight, and the notes.

        Returns
        -------
        Summary
            It prints as a page, and holds the tables in `.tables`.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.Calibrator().fit(sp.example()[:20], "som").summary().title
        'Calibration of som on 20 samples'
        """
        check_is_fitted(self)
        tables: dict[str, Any] = {}
        if self.validation_ is None:
            notes = (
                *self.notes_,
                "This model was not validated. Use calibrate with cv=5, or validate on an independent set.",
            )
        else:
            tables |= self.validation_._tables()
            notes = tuple(dict.fromkeys(self.notes_ + self.validation_.notes))
        if self.suspects_ is not None and len(self.suspects_):
            tables["Suspect lab values"] = self.suspects_
        tables["The members with most weight (all are in .members_)"] = self._weights_by_view().head()
        title = f"Calibration of {with_unit(self.target_, self.target_unit)} on {self.n_samples_:,} samples"
        return Summary(title, tables, notes)

    def report(self, path: str | Path) -> None:
        """Write a self-contained HTML page: the data, the validation, figures and a methods paragraph.

        Parameters
        ----------
        path : str or Path
            The page to write, ending in .html.

        Examples
        --------
        >>> import tempfile
        >>> import spectra as sp
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     sp.Calibrator().fit(sp.example()[:20], "som").report(f"{folder}/som.html")
        """
        check_is_fitted(self)
        facts = CalibrationFacts(
            target=self.target_,
            unit=self.target_unit,
            n_samples=self.n_samples_,
            n_scans=self.n_scans_,
            n_groups=self.n_groups_,
            lab_values=self.target_summary_,
            notes=self.notes_,
            suspects=self.suspects_,
            weight_by_kind=self.members_.groupby("kind")["weight"].sum().to_dict(),
            has_fine_flag=self._domain.fine is not None,
            input_spec=self._input_spec,
            binning=self._binning,
            probes=self._probes,
            members=self._weights_by_view(),
            target_transforms=self._mixture.blends[0].targets.names,
            validation=self.validation_,
            plot_importance=self.plot_importance,
        )
        write_report(facts, Path(path))

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if not self._is_fitted():
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self.summary()), "text/html": self._repr_html_()}

    @property
    def _repr_html_(self) -> Any:
        return self.summary()._repr_html_ if self._is_fitted() else super()._repr_html_


def _resolve_bounds(bounds: Any, y: Array, possible: tuple[float, float]) -> tuple[float, float]:
    if bounds is None:
        return UNBOUNDED
    if isinstance(bounds, str) and bounds == "auto":
        return possible
    if isinstance(bounds, str) or np.shape(bounds) != (2,):
        raise ValueError(f"bounds must be 'auto', None or (low, high), but is {bounds!r}.")
    low = -np.inf if bounds[0] is None else float(bounds[0])
    high = np.inf if bounds[1] is None else float(bounds[1])
    if y.min() < low or y.max() > high:
        raise ValueError(
            f"The lab values run from {y.min():g} to {y.max():g}, outside bounds={bounds!r}. Widen the "
            "bounds."
        )
    return low, high
