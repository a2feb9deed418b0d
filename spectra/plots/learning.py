"""The error of a model against the number of lab analyses."""

from typing import TYPE_CHECKING

import pandas as pd

from spectra.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_learning_curve(table: pd.DataFrame, target: str, n_analysed: int, ax: "Axes | None") -> "Axes":
    ax = style.axes(ax, (5.5, 3.6))
    measured = table[~table["forecast"]]
    ahead = table.iloc[len(measured) - 1 :]
    ax.fill_between(
        table["n"],
        table["lower"],
        table["upper"],
        color=style.BLUE,
        alpha=0.15,
        linewidth=0,
        label="90% interval",
    )
    ax.plot(measured["n"], measured["rmse"], color=style.BLUE, marker="o", markersize=4, label="measured")
    ax.plot(ahead["n"], ahead["rmse"], color=style.BLUE, linestyle="--", label="forecast")
    ax.axvline(n_analysed, color=style.GREY, linewidth=0.8, label=f"today: {n_analysed:,}")
    ax.set_xlabel("Lab analyses")
    ax.set_ylabel(f"Held-out RMSE of {style.plain(target)}")
    ax.set_xlim(left=0)
    ax.set_ylim(bottom=0)
    ax.legend(frameon=False, fontsize="small")
    return ax
