"""Predicted against measured values."""

from typing import TYPE_CHECKING, Any

import numpy as np

from spectra.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_predictions(
    measured: Any, predicted: Any, name: str, metrics: Any, kind: str, ax: "Axes | None", span: Any = None
) -> "Axes":
    """`kind` says how the predictions were made. `span` holds values that the axes must cover."""
    ax = style.axes(ax, (4.0, 4.0))
    span = np.concatenate([measured, predicted]) if span is None else span
    margin = 0.05 * np.ptp(span)
    limits = (np.min(span) - margin, np.max(span) + margin)
    ax.plot(limits, limits, color=style.GREY, linewidth=0.8, label="1:1")
    style.dots(ax, measured, predicted)
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.set(xlabel=f"Measured {style.plain(name)}", ylabel=f"Predicted {style.plain(name)}")
    text = f"{kind}\n$R^2$ = {metrics['r2']:.2f}\nRMSE = {metrics['rmse']:.3g}"
    ax.text(0.04, 0.97, text, transform=ax.transAxes, va="top", fontsize="small")
    return ax


def plot_intervals(table: Any, name: str, ax: "Axes | None") -> "Axes":
    """`table` has `measured`, `predicted`, `lower` and `upper`."""
    ax, table = style.axes(ax), table.sort_values("predicted")
    rank, inside = (
        np.arange(1, len(table) + 1),
        table["measured"].between(table["lower"], table["upper"]).to_numpy(),
    )
    ax.fill_between(
        rank, table["lower"], table["upper"], step="mid", color="0.87", linewidth=0, label="interval"
    )
    ax.plot(rank, table["predicted"], color="black", linewidth=0.8, label="predicted")
    for mask, color, label in (
        (inside, style.BLUE, "measured, inside"),
        (~inside, style.RED, "measured, outside"),
    ):
        style.dots(ax, rank[mask], table["measured"][mask], color, label=label)
    ax.set(xlabel="Rank of the prediction", ylabel=style.plain(name))
    ax.legend(frameon=False, loc="upper left", ncols=2, fontsize="small")
    return ax
