"""The result of `compare_transforms`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.files import atomic_write
from spectra._utils.results import Result, format_number
from spectra.formats.writers import write_table
from spectra.plots import style
from spectra.plots.curves import plot_correlation
from spectra.plots.predictions import plot_predictions
from spectra.study.band_equation import BandEquation
from spectra.validation.result import Validation

_FIT = ["bands", "r2", "adj_r2", "rmse", "f", "p_permutation"]
_HELD_OUT = ["r2_cv", "rmse_cv"]


@dataclass
class Row:
    """All that was found for one transform."""

    model: BandEquation
    candidates: tuple[float, ...]
    curve: pd.Series
    runs: list[slice]
    band_correlations: pd.DataFrame
    band_frequency: pd.Series
    validation: Validation
    permuted_f: Any
    comparison: dict[str, Any]


class Study(Result):
    """The comparison of transforms. Each mapping below is keyed by the names in the table's index.

    Attributes
    ----------
    table : DataFrame. `r2_cv` and `rmse_cv` are held-out; the other figures describe the fit.
    best : the model with the lowest `rmse_cv`. Being the winner, its `rmse_cv` is slightly optimistic.
    models : each transform's equation, which predicts from raw spectra.
    candidates : the extremum bands before pruning.
    correlations : DataFrame of the correlation curves.
    band_correlations : the candidates' correlations with one another.
    band_frequency : the share of folds in which each band was chosen.
    validations : the held-out predictions and their metrics.
    """

    def __init__(
        self, rows: dict[str, Row], table: pd.DataFrame, n_missing: int, notes: tuple[str, ...]
    ) -> None:
        self._rows, self.table, self.n_missing, self.notes = rows, table, n_missing, notes
        self.models = {name: row.model for name, row in rows.items()}
        self.candidates = {name: row.candidates for name, row in rows.items()}
        self.correlations = pd.DataFrame({name: row.curve for name, row in rows.items()})
        self.band_correlations = {name: row.band_correlations for name, row in rows.items()}
        self.band_frequency = {name: row.band_frequency for name, row in rows.items()}
        self.validations = {name: row.validation for name, row in rows.items()}
        self.best = self.models[table["rmse_cv"].idxmin()]
        self.n_samples = self.best.ols_.n_samples_

    def _chosen(self, transforms: Any) -> list[str]:
        names = (
            list(self._rows)
            if transforms is None
            else [transforms]
            if isinstance(transforms, str)
            else list(transforms)
        )
        for name in names:
            check_choice("transform", name, self._rows)
        return names

    def plot_correlations(self, transforms: Any = None, *, ax: Any = None) -> Any:
        """A panel for each transform: its correlation curve, the chosen bands filled and the pruned
        ones open.
        """
        names = self._chosen(transforms)
        grid = style.panels(len(names), ax, (3.6, 2.7) if len(names) > 1 else (7, 3.8), share=True)
        for name, panel in zip(names, grid, strict=True):
            row = self._rows[name]
            plot_correlation(
                row.curve,
                row.runs,
                row.curve.index.name,
                row.model.target_,
                row.candidates,
                row.model.bands_,
                panel,
            )
            panel.set_title(style.plain(name), loc="left")
        style.outer_labels(grid)
        if ax is None:
            grid[0].figure.legend(
                *grid[0].get_legend_handles_labels(), loc="outside upper right", ncols=2, frameon=False
            )
        return grid if len(grid) > 1 else grid[0]

    def plot_predictions(self, transforms: Any = None, *, ax: Any = None) -> Any:
        """A panel for each transform: held-out predictions against measured values, with the 1:1 line."""
        names = self._chosen(transforms)
        grid = style.panels(len(names), ax, (2.8, 2.8) if len(names) > 1 else (4, 4), share=True)
        span = np.concatenate(
            [self.validations[name].table[["measured", "predicted"]].to_numpy().ravel() for name in names]
        )
        for name, panel in zip(names, grid, strict=True):
            held = self.validations[name]
            plot_predictions(
                held.table["measured"], held.predictions, held.target, held.metrics, "Held out", panel, span
            )
            panel.set_title(style.plain(name), loc="left")
        style.outer_labels(grid)
        return grid if len(grid) > 1 else grid[0]

    def save(self, path: str | Path) -> None:
        """Write the table to a .csv or .xlsx file or, given a folder, the table and the figures into it."""
        path = Path(path)
        if path.suffix and not path.is_dir():
            write_table(self.table, path, self.notes)
            return
        import matplotlib.pyplot as plt

        with atomic_write(path / "table.csv") as table:
            self.save(table)
            self.save(table.with_suffix(".xlsx"))
            for name, plot in {
                "correlations": self.plot_correlations,
                "predictions": self.plot_predictions,
            }.items():
                figure = np.ravel(plot())[0].figure
                figure.savefig(table.with_name(f"{name}.png"), dpi=300)
                plt.close(figure)

    def _title(self) -> str:
        held = self.validations[self.best.name]
        return (
            f"{held.target} in {self.n_samples:,} samples: {self.best.name} has the lowest held-out RMSE, "
            f"{format_number(held.metrics['rmse'])}.\n{self.best.equation_}"
        )

    def _tables(self) -> dict[str, Any]:
        shown = self.table[_FIT + _HELD_OUT + [name for name in self.table if name.startswith("stepwise_r")]]
        shown = shown.assign(bands=[", ".join(f"{band:g}" for band in bands) for bands in shown["bands"]])
        return {"Columns that end in _cv are held out; the others describe the fit.": shown}
