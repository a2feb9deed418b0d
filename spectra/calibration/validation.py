"""The validation of a calibration: its errors, its intervals and its flags, beside a baseline."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.messages import note_on_samples
from spectra.plots.predictions import plot_intervals
from spectra.records.fields import NUMBER, Field, Record
from spectra.samples.folds import Folds
from spectra.samples.training_rows import TrainingRows
from spectra.validation.result import Validation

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
        As from `cross_validate`.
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
        Field("coverage", NUMBER),
        Field("flagged", NUMBER),
    )

    def __init__(self, data: TrainingRows, held_out: pd.DataFrame, folds: Folds, unit: str | None) -> None:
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
        return pd.DataFrame({"this model": self.metrics, "tuned PLS": self.baseline.metrics}).T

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

    def _tables(self) -> dict[str, Any]:
        return {self.method: self.comparison}
