"""The result of `compare_transforms`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array
from spectra._utils.files import atomic_write
from spectra._utils.results import Result, format_number
from spectra.formats.writers import write_table
from spectra.plots import style
from spectra.plots.curves import plot_correlation
from spectra.plots.predictions import plot_predictions
from spectra.plots.saving import save_figure
from spectra.study.band_equation import BandEquation
from spectra.study.row import Row
from spectra.validation.result import Validation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FIT_COLUMNS = ["bands", "r2", "adj_r2", "rmse", "f", "p_permutation"]
_HELD_OUT_COLUMNS = ["r2_cv", "rmse_cv", "stepwise_r2_cv", "stepwise_rmse_cv"]
# In inches: of one panel among several, and of one that stands alone.
_CURVE_PANEL = (3.6, 2.7)
_CURVE_ALONE = (7, 3.8)
_SCATTER_PANEL = (2.8, 2.8)
_SCATTER_ALONE = (4, 4)
_PRINT_DPI = 300


class Study(Result):
    """The comparison of transforms. Each dict below is keyed by the names in the table's index.

    Attributes
    ----------
    table : DataFrame
        A row for each transform. `r2_cv` and `rmse_cv` are held out; the other figures describe the fit.
    best : BandEquation
        The model with the lowest `rmse_cv`. Being the winner, its `rmse_cv` is slightly optimistic.
    models : dict of BandEquation
        Each transform's equation, which predicts from raw spectra.
    candidates : dict of tuple
        The extremum bands before pruning.
    correlations : DataFrame
        Each band's correlation with the target, a column for each transform.
    band_correlations : dict of DataFrame
        The candidates' correlations with one another.
    band_frequency : dict of Series
        The share of folds in which each band was chosen.
    validations : dict of Validation
        The held-out predictions and their metrics.
    n_samples : int
        The samples that were used, with replicates counted once.
    n_missing : int
        The rows that were left out for lack of a lab value.
    notes : tuple of str
        What was left out or decided, and how to read the figures.

    Examples
    --------
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> study = sp.compare_transforms(soils[:100], "som", transforms=["R", "R'"], permutations=0)
    >>> list(study.models)
    ['R', "R'"]
    >>> study.best.predict(soils[100:]).shape
    (25,)
    """

    best: BandEquation
    models: dict[str, BandEquation]
    validations: dict[str, Validation]

    def __init__(
        self, rows: dict[str, Row], table: pd.DataFrame, n_missing: int, notes: tuple[str, ...]
    ) -> None:
        self._rows = rows
        self.table = table
        self.n_missing = n_missing
        self.notes = notes
        self.models = {name: row.model for name, row in rows.items()}
        self.candidates = {name: row.candidates for name, row in rows.items()}
        self.correlations = pd.DataFrame({name: row.curve for name, row in rows.items()})
        self.band_correlations = {name: row.band_correlations for name, row in rows.items()}
        self.band_frequency = {name: row.band_frequency for name, row in rows.items()}
        self.validations = {name: row.validation for name, row in rows.items()}
        self.best = self.models[str(table["rmse_cv"].idxmin())]
        self.n_samples = self.best.ols_.n_samples_

    def plot_correlations(
        self, transforms: str | Sequence[str] | None = None, *, ax: "Axes | Array | None" = None
    ) -> "Axes | Array":
        """Draw each transform's correlation curve, with the chosen bands filled and the pruned ones open.

        Parameters
        ----------
        transforms : str or list of str, optional
            Names from the table's index. By default all.
        ax : Axes or array of Axes, optional
            Where to draw, one for each transform. By default in a new figure.

        Returns
        -------
        Axes or array of Axes
            The panel, or the panels of several transforms.

        Examples
        --------
        >>> import spectra as sp
        >>> study = sp.compare_transforms(sp.example(), "som", transforms=["R", "R'"], permutations=0)
        >>> ax = study.plot_correlations("R'")
        """
        names = self._names(transforms)
        size = _CURVE_PANEL if len(names) > 1 else _CURVE_ALONE
        panels = style.panels(len(names), ax, size, share=True)
        for name, panel in zip(names, panels, strict=True):
            row = self._rows[name]
            model = row.model
            unit = str(row.curve.index.name)
            plot_correlation(row.curve, row.runs, unit, model.target_, row.candidates, model.bands_, panel)
        _label_panels(panels, names)
        if ax is None:
            handles, labels = panels[0].get_legend_handles_labels()
            panels[0].figure.legend(handles, labels, loc="outside upper right", ncols=2, frameon=False)
        return panels if len(panels) > 1 else panels[0]

    def plot_predictions(
        self, transforms: str | Sequence[str] | None = None, *, ax: "Axes | Array | None" = None
    ) -> "Axes | Array":
        """Draw each transform's held-out predictions against the lab values, with the 1:1 line.

        Parameters
        ----------
        transforms : str or list of str, optional
            Names from the table's index. By default all.
        ax : Axes or array of Axes, optional
            Where to draw, one for each transform. By default in a new figure.

        Returns
        -------
        Axes or array of Axes
            The panel, or the panels of several transforms, all on one scale.

        Examples
        --------
        >>> import spectra as sp
        >>> study = sp.compare_transforms(sp.example(), "som", transforms=["R", "R'"], permutations=0)
        >>> len(study.plot_predictions())
        2
        """
        names = self._names(transforms)
        size = _SCATTER_PANEL if len(names) > 1 else _SCATTER_ALONE
        panels = style.panels(len(names), ax, size, share=True)
        validations = [self.validations[name] for name in names]
        all_points = pd.concat([held_out.table for held_out in validations])
        span = all_points[["measured", "predicted"]].to_numpy().ravel()
        for held_out, panel in zip(validations, panels, strict=True):
            measured = held_out.table["measured"]
            plot_predictions(
                measured, held_out.predictions, held_out.target, held_out.metrics, "Held out", panel, span
            )
        _label_panels(panels, names)
        return panels if len(panels) > 1 else panels[0]

    def save(self, path: str | Path) -> None:
        """Write the table to a file, or the table and the figures to a folder.

        Parameters
        ----------
        path : str or Path
            A .csv or .xlsx file, or a folder. A folder gets table.csv, table.xlsx, correlations.png and
            predictions.png.

        Examples
        --------
        >>> import tempfile
        >>> import spectra as sp
        >>> study = sp.compare_transforms(sp.example(), "som", transforms=["R", "R'"], permutations=0)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     study.save(f"{folder}/table.csv")
        """
        path = Path(path)
        if path.suffix and not path.is_dir():
            write_table(self.table, path, self.notes)
            return
        with atomic_write(path / "table.csv") as csv_path:
            write_table(self.table, csv_path, self.notes)
            write_table(self.table, csv_path.with_suffix(".xlsx"), self.notes)
            save_figure(self.plot_correlations(), csv_path.with_name("correlations.png"), _PRINT_DPI)
            save_figure(self.plot_predictions(), csv_path.with_name("predictions.png"), _PRINT_DPI)

    def _names(self, transforms: str | Sequence[str] | None) -> list[str]:
        if transforms is None:
            return list(self._rows)
        names = [transforms] if isinstance(transforms, str) else list(transforms)
        for name in names:
            check_choice("transform", name, self._rows)
        return names

    def _title(self) -> str:
        held_out = self.validations[self.best.name]
        rmse = format_number(held_out.metrics["rmse"])
        return (
            f"{held_out.target} in {self.n_samples:,} samples: {self.best.name} has the lowest held-out "
            f"RMSE, {rmse}.\n{self.best.equation_}"
        )

    def _tables(self) -> dict[str, Any]:
        shown = self.table.filter(items=_FIT_COLUMNS + _HELD_OUT_COLUMNS)
        shown = shown.assign(bands=shown["bands"].map(_format_bands))
        return {"Columns that end in _cv are held out; the others describe the fit.": shown}


def _format_bands(bands: tuple[float, ...]) -> str:
    return ", ".join(f"{band:g}" for band in bands)


def _label_panels(panels: Array, names: list[str]) -> None:
    for panel, name in zip(panels, names, strict=True):
        panel.set_title(style.plain(name), loc="left")
    style.outer_labels(panels)
