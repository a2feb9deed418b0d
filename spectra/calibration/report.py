"""A calibration's report, as one HTML page that needs no other file."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from spectra._utils.arrays import Array
from spectra._utils.file_kinds import REPORT, mark
from spectra._utils.files import atomic_write
from spectra._utils.results import format_number, with_unit
from spectra._version import __version__
from spectra.bands.axis import describe_runs
from spectra.calibration.binning import Binning
from spectra.calibration.validation import NestedValidation
from spectra.core.input_spec import InputSpec
from spectra.plots.curves import plot_spectra

_METRICS = {
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
    "bias": "Bias",
    "rpd": "RPD",
    "rpiq": "RPIQ",
    "ccc": "Concordance",
}
_LAB_FIGURES = {
    "min": "Minimum",
    "25%": "Lower quartile",
    "50%": "Median",
    "75%": "Upper quartile",
    "max": "Maximum",
    "mean": "Mean",
    "std": "SD",
}


_WIDE = (7.5, 3.2)
_SQUARE = (4, 4)


@dataclass
class CalibrationFacts:
    """All that the page says of a calibration."""

    target: str
    unit: str | None
    n_samples: int
    n_scans: int
    n_groups: int | None
    lab_values: pd.Series
    notes: tuple[str, ...]
    suspects: pd.DataFrame | None
    weight_by_kind: dict[str, float]
    has_fine_flag: bool
    input_spec: InputSpec | None
    binning: Binning | None
    probes: Array
    members: pd.DataFrame
    target_transforms: tuple[str, ...]
    validation: NestedValidation | None
    plot_importance: Callable[..., Any]


def write_report(facts: CalibrationFacts, path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"'{path}' must end in .html. For a PDF, print that page from a browser.")
    ranges = None
    if facts.input_spec:
        ranges = describe_runs(facts.input_spec.bands, facts.input_spec.runs, facts.input_spec.unit)
        ranges = ranges.replace("cm-1", "cm⁻¹")
    comparison = None
    if facts.validation:
        comparison = facts.validation.comparison[list(_METRICS)].rename(columns=_METRICS)

    other_scores = None
    if facts.validation and facts.validation.other_scores is not None:
        other_scores = facts.validation.other_scores[list(_METRICS)].rename(columns=_METRICS)

    pages = Environment(
        loader=PackageLoader("spectra.calibration", "."), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["number"] = _cell_text
    page = pages.get_template("report.html").render(
        vars(facts),
        label=with_unit(facts.target, facts.unit),
        lab_table=facts.lab_values[list(_LAB_FIGURES)].rename(_LAB_FIGURES).to_frame(facts.target).T,
        ranges=ranges,
        comparison=comparison,
        other_scores=other_scores,
        figures=_figures(facts),
        version=__version__,
        mark=mark(REPORT),
    )
    with atomic_write(path) as target:
        target.write_text(page, encoding="utf-8")


def _cell_text(value: Any) -> Any:
    if pd.isna(value):
        return ""
    return format_number(value) if isinstance(value, float) else value


def _figures(facts: CalibrationFacts) -> dict[str, str]:
    figures = {"importance": _picture(facts.plot_importance, _WIDE)}
    if facts.input_spec and facts.binning:
        binning = facts.binning
        quantity = "absorbance" if binning.is_absorbance else binning.quantity
        draw = partial(
            plot_spectra, facts.probes, binning.bands, binning.runs, facts.input_spec.unit, quantity, None
        )
        figures["spectra"] = _picture(draw, _WIDE)
    if facts.validation:
        figures["validation"] = _picture(facts.validation.plot, _SQUARE)
        figures["intervals"] = _picture(facts.validation.plot_intervals, _WIDE)
    return figures


def _picture(plot: Callable[..., Any], size: tuple[float, float]) -> str:
    """The figure as text for the page's own `src`."""
    from matplotlib.figure import Figure

    figure = Figure(size, layout="constrained")
    ax = figure.subplots()
    plot(ax=ax)
    ax.spines[["top", "right"]].set_visible(False)
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=150, metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}"
