"""The validation of a calibration: its errors, its intervals and its flags, beside a baseline."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.messages import format_list
from spectra.plots.predictions import plot_intervals
from spectra.samples.folds import Folds
from spectra.samples.training_rows import TrainingRows
from spectra.validation.cross_validation import Validation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COVERAGE = 0.9


class NestedValidation(Validation):
    """A `Validation` with `lower`, `upper` and `flagged` in its table, and with tuned PLS as its `baseline`.

    `coverage` and `flagged` are the shares of held-out rows inside their 90% interval, and with a flag.
    """

    def __init__(self, data: TrainingRows, held_out: pd.DataFrame, folds: Folds, unit: str | None) -> None:
        super().__init__(data, held_out["prediction"].to_numpy(), folds, unit)
        self.baseline = Validation(data, held_out["baseline"].to_numpy(), folds, unit)
        for name in ("lower", "upper", "flagged"):
            self.table[name] = held_out[name].to_numpy()[np.argsort(folds.rows, kind="stable")]
        self.coverage = float(self.table["measured"].between(self.table["lower"], self.table["upper"]).mean())
        self.flagged = float(self.table["flagged"].mean())
        self.notes += (
            f"{COVERAGE:.0%} intervals covered {self.coverage:.0%} of the held-out values, and "
            f"{self.flagged:.1%} were flagged.",
        )

        if self.flagged:
            odd = format_list(self.table.index[self.table["flagged"]].unique(), 20)
            self.notes += (f"Flagged when held out, and worth a look: {odd}.",)

    @property
    def comparison(self) -> pd.DataFrame:
        return pd.DataFrame({"this model": self.metrics, "tuned PLS": self.baseline.metrics}).T

    def plot_intervals(self, *, ax: "Axes | None" = None) -> "Axes":
        """The held-out intervals in the order of the predictions, with the measured values."""
        return plot_intervals(self.table, self.target, ax)

    def _tables(self) -> dict[str, Any]:
        return {self.method: self.comparison}
