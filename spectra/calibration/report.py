"""A calibration's report, as one HTML page that needs no other file."""

import base64
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from sklearn.utils.validation import check_is_fitted

from spectra._utils.files import atomic_write
from spectra._utils.results import format_number, with_unit
from spectra._version import __version__
from spectra.bands.axis import describe_runs
from spectra.calibration.calibrator import Calibrator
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
_TARGET = {
    "min": "Minimum",
    "25%": "Lower quartile",
    "50%": "Median",
    "75%": "Upper quartile",
    "max": "Maximum",
    "mean": "Mean",
    "std": "SD",
}


def write_report(model: Calibrator, path: Path) -> None:
    check_is_fitted(model)
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"'{path}' must end in .html. For a PDF, print that page from a browser.")
    known, binning, validation = model._design.input_spec, model.binning_, model.validation_
    figures = {"importance": _picture(model.plot_importance, (7.5, 3.2))}
    facts: dict[str, Any] = {"ranges": None, "comparison": None}
    if known and binning:
        ranges = describe_runs(known.bands, known.runs, known.unit)
        quantity = "absorbance" if binning.is_absorbance else known.quantity
        curves = model.probes_, binning.bands, binning.runs, known.unit, quantity, None
        figures["spectra"] = _picture(lambda ax: plot_spectra(*curves, ax), (7.5, 3.2))
        facts |= {"ranges": ranges.replace("cm-1", "cm⁻¹"), "quantity": known.quantity}
    if validation:
        figures["validation"] = _picture(validation.plot, (4, 4))
        figures["intervals"] = _picture(validation.plot_intervals, (7.5, 3.2))
        facts |= {"comparison": validation.comparison[list(_METRICS)].rename(columns=_METRICS)}
    pages = Environment(
        loader=PackageLoader("spectra.calibration", "."), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["number"] = lambda value: (
        "" if pd.isna(value) else format_number(value) if isinstance(value, float) else value
    )
    page = pages.get_template("report.html").render(
        facts,
        model=model,
        binning=binning,
        validation=validation,
        figures=figures,
        target=with_unit(model.target_, model.target_unit),
        lab_values=model.target_summary_[list(_TARGET)].rename(_TARGET).to_frame(model.target_).T,
        members=model._weights_by_view(),
        transforms=model.blend_.targets.names,
        version=__version__,
    )
    with atomic_write(path) as target:
        target.write_text(page, encoding="utf-8")


def _picture(plot: Callable[..., Any], size: tuple[float, float]) -> str:
    figure, stream = Figure(size, layout="constrained"), io.BytesIO()
    plot(ax=(ax := figure.subplots()))
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(stream, format="png", dpi=150, metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}"
