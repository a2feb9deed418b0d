"""Curves along the spectral axis."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from spectra._utils.arrays import Array, evenly_spaced
from spectra.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# More lines than this are slow to draw, and show nothing new.
_MAX_SPECTRA = 500
# From this many on, lines are fainter so that those beneath them show.
_MIN_FAINT_SPECTRA = 20


def plot_spectra(
    values: Array,
    bands: Array,
    runs: list[slice],
    unit: str,
    quantity: str,
    colors: pd.Series | None,
    ax: "Axes | None",
) -> "Axes":
    """A line for each row of `values`, or for evenly spaced rows if they are many."""
    from matplotlib.collections import LineCollection

    if colors is not None and len(colors) != len(values):
        raise ValueError(f"color has {len(colors)} values for {len(values)} spectra. Give one for each.")
    ax = style.axes(ax)
    shown = evenly_spaced(len(values), _MAX_SPECTRA)
    if len(shown) < len(values):
        ax.set_title(f"{len(shown)} of {len(values):,} spectra, evenly spaced", loc="right", fontsize="small")

    x = style.with_open_gaps(bands, runs)
    curves = style.with_open_gaps(values[shown], runs)
    vertices = [np.column_stack([x, curve]) for curve in curves]
    opacity = 0.9 if len(shown) < _MIN_FAINT_SPECTRA else 0.6
    lines = LineCollection(vertices, linewidths=0.7, alpha=opacity, colors=style.BLUE)
    ax.add_collection(lines)
    if colors is not None:
        style.colour_by(ax, lines, colors.iloc[shown])

    ax.autoscale_view()
    style.label_axis(ax, unit)
    ax.set_ylabel(style.plain(_quantity_label(quantity)))
    return ax


def _quantity_label(quantity: str) -> str:
    is_formula = "(" in quantity
    if is_formula:
        return quantity
    # kubelka_munk becomes Kubelka-Munk.
    return quantity.capitalize().replace("_m", "-M")


def plot_curve(
    values: ArrayLike, bands: ArrayLike, runs: list[slice], unit: str, label: str, ax: "Axes | None"
) -> "Axes":
    """One value for each band."""
    ax = style.axes(ax)
    x = style.with_open_gaps(bands, runs)
    y = style.with_open_gaps(values, runs)
    ax.plot(x, y, color=style.BLUE, linewidth=0.9)
    style.label_axis(ax, unit)
    ax.set_ylabel(style.plain(label))
    return ax


def plot_correlation(
    curve: pd.Series,
    runs: list[slice],
    unit: str,
    target: str,
    candidates: Iterable[float],
    kept: Iterable[float],
    ax: "Axes | None",
) -> "Axes":
    """Filled, labelled marks for the bands that are kept, and open ones for other candidates."""
    ax = plot_curve(curve, curve.index, runs, unit, f"Correlation with {target}", ax)
    ax.axhline(0, color=style.GREY, linewidth=0.5)
    ax.set_ylim(-1.25, 1.25)  # room for a label beyond r = ±1
    ax.set_yticks([-1, -0.5, 0, 0.5, 1])

    chosen = list(kept)
    pruned = [band for band in candidates if band not in chosen]
    marks: dict[str, Any] = {"marker": "o", "linestyle": "", "color": style.RED, "markersize": 5}
    ax.plot(pruned, curve.loc[pruned], markerfacecolor="white", label="candidate, pruned", **marks)
    ax.plot(chosen, curve.loc[chosen], label="chosen", **marks)
    for band in chosen:
        _label_band(ax, band, curve.loc[band])
    return ax


def _label_band(ax: "Axes", band: float, correlation: float) -> None:
    above = correlation > 0
    ax.annotate(
        f"{band:.0f}",
        (band, correlation),
        xytext=(0, 5 if above else -6),
        textcoords="offset points",
        ha="center",
        va="bottom" if above else "top",
        fontsize="small",
    )
