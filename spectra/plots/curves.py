"""Curves along the spectral axis."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SPECTRA = 500


def plot_spectra(
    values: Any,
    bands: Any,
    runs: list[slice],
    unit: str,
    quantity: str,
    colors: pd.Series | None,
    ax: "Axes | None",
) -> "Axes":
    from matplotlib.collections import LineCollection

    if colors is not None and len(colors) != len(values):
        raise ValueError(f"color has {len(colors)} values for {len(values)} spectra. Give one for each.")
    ax = style.axes(ax)
    shown = np.linspace(0, len(values) - 1, min(len(values), _MOST_SPECTRA)).round().astype(int)
    if len(shown) < len(values):
        ax.set_title(f"{len(shown)} of {len(values):,} spectra, evenly spaced", loc="right", fontsize="small")
    points = np.stack(
        np.broadcast_arrays(style.with_open_gaps(bands, runs), style.with_open_gaps(values[shown], runs)), -1
    )
    lines = LineCollection(
        list(points), linewidths=0.7, alpha=0.9 if len(shown) < 20 else 0.6, colors=style.BLUE
    )
    ax.add_collection(lines)
    if colors is not None:
        style.colour_by(ax, lines, colors.iloc[shown])
    ax.autoscale_view()
    style.label_axis(ax, unit)
    ax.set_ylabel(style.plain(quantity.capitalize().replace("_m", "-M") if "(" not in quantity else quantity))
    return ax


def plot_curve(
    values: Any, bands: Any, runs: list[slice], unit: str, label: str, ax: "Axes | None"
) -> "Axes":
    ax = style.axes(ax)
    ax.plot(
        style.with_open_gaps(bands, runs), style.with_open_gaps(values, runs), color=style.BLUE, linewidth=0.9
    )
    style.label_axis(ax, unit)
    ax.set_ylabel(style.plain(label))
    return ax


def plot_correlation(
    curve: pd.Series, runs: list[slice], unit: str, target: str, candidates: Any, kept: Any, ax: "Axes | None"
) -> "Axes":
    """Filled, labelled marks for the bands that are kept, and open ones for other candidates."""
    ax = plot_curve(curve, curve.index, runs, unit, f"Correlation with {target}", ax)
    ax.axhline(0, color=style.GREY, linewidth=0.5)
    ax.set_ylim(-1.25, 1.25)
    ax.set_yticks([-1, -0.5, 0, 0.5, 1])
    pruned = [band for band in candidates if band not in kept]
    marks: dict[str, Any] = {"marker": "o", "linestyle": "", "color": style.RED, "markersize": 5}
    ax.plot(pruned, curve.loc[pruned], markerfacecolor="white", label="candidate, pruned", **marks)
    ax.plot(list(kept), curve.loc[list(kept)], label="chosen", **marks)
    for band in kept:
        above = curve.loc[band] > 0
        ax.annotate(
            f"{band:.0f}",
            (band, curve.loc[band]),
            xytext=(0, 5 if above else -6),
            textcoords="offset points",
            ha="center",
            va="bottom" if above else "top",
            fontsize="small",
        )
    return ax
