"""The validation of a calibration: its errors, its intervals and its flags, beside a baseline."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.messages import note_on_samples
from spectra.plots.predictions import plot_intervals
from spectra.records.fields import NUMBER, Field, Nullable, Record
from spectra.records.values import SERIES
from spectra.samples.folds import Folds
from spectra.samples.training_rows import TrainingRows
from spectra.validation.result import Validation, score

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VALIDATED_COVERAGE = 0.9


class NestedValidation(Validation):
    """The result of fitting a calibration again, tuning and all, without each fold.

    Attributes
    ----------
    table : DataFrame
        As from `cross_validate`, with `lower`, `upper` and `flagged`.
    metrics : Series
        As from `cross_validate`. Like the table, they omit the lab values that the model left out as wrong.
    with_suspects : Series or None
        The metrics with those values too, if there are any.
    baseline : Validation
        Tuned PLS on the same folds.
    comparison : DataFrame
        The metrics of both.
    coverage, flagged : float
        The shares of held-out rows inside their 90% interval, and with a flag.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.calibrate(sp.example()[:30], "som", cv=2).validation_.comparison.index.tolist()
    ['this model', 'tuned PLS']
    """

    _fields = (
        *Validation._fields,
        Field("baseline", Record(Validation)),
        Field("with_suspects", Nullable(SERIES)),
        Field("coverage", NUMBER),
        Field("flagged", NUMBER),
    )

    def __init__(
        self, data: TrainingRows, held_out: pd.DataFrame, folds: Folds, unit: str | None, is_wrong: Array
    ) -> None:
        """`held_out` goes with `folds.rows`, and `is_wrong` with the rows of `data`."""
        is_scored = ~is_wrong[folds.rows]
        self.with_suspects = (
            None if is_scored.all() else score(data, folds.rows, held_out["prediction"].to_numpy())
        )
        held_out = held_out[is_scored]
        folds = folds.recoded(np.where(is_wrong, -1, np.cumsum(~is_wrong) - 1))
        data = data.only(~is_wrong)
        super().__init__(data, held_out["prediction"].to_numpy(), folds, unit)
        self.baseline = Validation(data, held_out["baseline"].to_numpy(), folds, unit)

        in_order_of_rows = held_out.iloc[np.argsort(folds.rows, kind="stable")]
        for name in ("lower", "upper", "flagged"):
            self.table[name] = in_order_of_rows[name].to_numpy()
        self.coverage = float(self.table["measured"].between(self.table["lower"], self.table["upper"]).mean())
        self.flagged = float(self.table["flagged"].mean())
        self.notes += (
            f"{VALIDATED_COVERAGE:.0%} intervals covered {self.coverage:.0%} of the held-out values, and "
            f"{self.flagged:.1%} were flagged.",
        )
        if self.flagged:
            flagged_ids = self.table.index[self.table["flagged"]].unique()
            self.notes += (note_on_samples("Flagged when held out, and worth a look: ", flagged_ids, "."),)

    @property
    def comparison(self) -> pd.DataFrame:
        """The metrics of this model and of tuned PLS, a row for each."""
        rows = {"this model": self.metrics, "tuned PLS": self.baseline.metrics}
        if self.with_suspects is not None:
            rows["this model, scored with the wrong values too"] = self.with_suspects
        return pd.DataFrame(rows).T

    def plot_intervals(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the held-out intervals in the order of the predictions, with the measured values.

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
        >>> ax = sp.calibrate(sp.example()[:30], "som", cv=2).validation_.plot_intervals()
        """
        return plot_intervals(self.table, self.target, ax)

    def _main_table(self) -> pd.DataFrame:
        return self.comparison
