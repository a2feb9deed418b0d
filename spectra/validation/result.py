"""The errors of predictions for samples that a model had not seen."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.results import Result, with_unit
from spectra.numerics.metrics import prediction_metrics
from spectra.plots.predictions import plot_predictions
from spectra.records.fields import TEXT, Field, Fields, Nullable
from spectra.records.values import FRAME, NOTES, SERIES, TABLE_BY_SAMPLE
from spectra.samples.folds import Folds
from spectra.samples.training_rows import TrainingRows

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Validation(Result):
    """Predictions for samples that the model had not seen.

    Attributes
    ----------
    table : DataFrame
        By sample id: `measured`, `predicted`, `residual` (measured less predicted) and, after
        cross-validation, `fold`. Its rows are those that have a lab value, in their order.
    predictions : Series
        The column `predicted`.
    metrics : Series
        `r2`, `rmse`, `mae`, `bias`, `rpd`, `rpiq`, `ccc`, `n` (samples) and `n_missing`.
    other_scores : DataFrame or None
        Where groups were found in the data: the same metrics within known groups, and across large ones.
    target : str
        The name of the target, with its unit.
    method : str
        How the samples were kept from the model.
    notes : tuple of str
        What was left out, and what was held out together.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.cross_validate(sp.PLS(8), sp.example(), "som").table.columns.tolist()
    ['measured', 'predicted', 'residual', 'fold']
    """

    _fields: ClassVar[Fields] = (
        Field("table", TABLE_BY_SAMPLE),
        Field("metrics", SERIES),
        Field("target", TEXT),
        Field("method", TEXT),
        Field("notes", NOTES),
        Field("other_scores", Nullable(FRAME)),
    )

    def __init__(self, data: TrainingRows, predicted: Array, folds: Folds | None, unit: str | None) -> None:
        """`predicted` goes with `folds.rows` or, without folds, with the rows of `data`."""
        tested = np.arange(len(data.y)) if folds is None else folds.rows
        order = np.argsort(tested, kind="stable")
        rows = tested[order]
        measured = data.y[rows]
        predicted = predicted[order]
        columns = {"measured": measured, "predicted": predicted, "residual": measured - predicted}
        if folds is not None:
            columns["fold"] = folds.numbers[order] + 1
        self.table = pd.DataFrame(columns, data.ids[rows])

        self.metrics = score(data, rows, predicted)
        self.other_scores: pd.DataFrame | None = None
        self.target = with_unit(data.name, unit)
        self.method = "Independent set" if folds is None else f"Held out, {len(folds)} folds"
        self.notes = data.notes(averaged=False)
        if data.n_samples < len(data.y):
            together = "" if folds is None else "; a sample's scans were held out together"
            self.notes += (f"Errors are those of single scans{together}.",)

    @property
    def predictions(self) -> pd.Series:
        """The predicted values, by sample id."""
        return self.table["predicted"]

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw predicted against measured values, with the 1:1 line.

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
        >>> ax = sp.cross_validate(sp.PLS(8), sp.example(), "som").plot()
        """
        return plot_predictions(
            self.table["measured"], self.predictions, self.target, self.metrics, self.method, ax
        )

    def _title(self) -> str:
        return f"Validation of {self.target}"

    def _main_table(self) -> pd.Series | pd.DataFrame:
        return self.metrics

    def _tables(self) -> dict[str, Any]:
        tables = {self.method: self._main_table()}
        if self.other_scores is not None:
            tables["The same model, held out in other ways"] = self.other_scores
        return tables


def score(data: TrainingRows, rows: Array, predicted: Array) -> pd.Series:
    """The metrics of predictions for some rows of a fit."""
    counts = {"n": len(np.unique(data.sample_codes[rows])), "n_missing": data.n_missing}
    return pd.Series(prediction_metrics(data.y[rows], predicted) | counts, dtype=float)
