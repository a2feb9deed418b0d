"""Predicted against measured values."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from spectra.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_predictions(
    measured: ArrayLike,
    predicted: ArrayLike,
    name: str,
    metrics: pd.Series | Mapping[str, float],
    kind: str,
    ax: "Axes | None",
    span: ArrayLike | None = None,
) -> "Axes":
    """`kind` says how the predictions were made. `span` holds values that the axes must cover."""
    ax = style.axes(ax, (4.0, 4.0))
    covered = np.append(measured, predicted) if span is None else np.asarray(span)
    margin = 0.05 * np.ptp(covered)
    limits = (covered.min() - margin, covered.max() + margin)

    ax.plot(limits, limits, color=style.GREY, linewidth=0.8, label="1:1")
    style.dots(ax, measured, predicted)
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.set(xlabel=f"Measured {style.plain(name)}", ylabel=f"Predicted {style.plain(name)}")
    caption = f"{kind}\n$R^2$ = {metrics['r2']:.2f}\nRMSE = {metrics['rmse']:.3g}"
    ax.text(0.04, 0.97, caption, transform=ax.transAxes, va="top", fontsize="small")
    return ax


def plot_intervals(table: pd.DataFrame, name: str, ax: "Axes | None") -> "Axes":
    """`table` has `measured`, `predicted`, `lower` and `upper`."""
    ax = style.axes(ax)
    table = table.sort_values("predicted")
    rank = np.arange(1, len(table) + 1)
    ax.fill_between(
        rank, table["lower"], table["upper"], step="mid", color="0.87", linewidth=0, label="interval"
    )
    ax.plot(rank, table["predicted"], color="black", linewidth=0.8, label="predicted")

    measured = table["measured"]
    inside = measured.between(table["lower"], table["upper"]).to_numpy()
    style.dots(ax, rank[inside], measured[inside], style.BLUE, label="measured, inside")
    style.dots(ax, rank[~inside], measured[~inside], style.RED, label="measured, outside")

    ax.set(xlabel="Rank of the prediction", ylabel=style.plain(name))
    ax.legend(frameon=False, loc="upper left", ncols=2, fontsize="small")
    return ax
