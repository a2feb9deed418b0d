"""Scores, loadings and errors of models with components."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra.plots import labels, style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMES = 40


def plot_errors(rmse: Any, q2: Any, chosen: int, ax: "Axes | None") -> "Axes":
    """RMSE for one response. Many have different units, so they show Q²."""
    ax = style.axes(ax, (5.5, 3.6))
    single = isinstance(rmse, pd.Series)
    ax.set_prop_cycle(color=style.PALETTE)
    for name, curve in (rmse.to_frame() if single else q2).items():
        ax.plot(
            curve.index,
            curve,
            marker="o",
            markersize=3,
            linewidth=1,
            label=None if single else style.plain(name),
        )
    ax.axvline(chosen, color=style.GREY, linewidth=0.8, linestyle="--", label=f"chosen: {chosen}")
    ax.set(
        xlabel="Components",
        ylabel=f"Held-out RMSE of {style.plain(rmse.name)}" if single else "Held-out $Q^2$",
    )
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False, fontsize="small")
    return ax


def _name_samples(ax: "Axes", points: pd.DataFrame) -> None:
    if len(points) <= _MOST_NAMES:
        ax.margins(0.1)
        labels.name_points(
            ax,
            [(name, point, style.GREY) for name, point in zip(points.index, points.to_numpy(), strict=True)],
        )


def plot_points(points: pd.DataFrame, names: list[str], colors: pd.Series, ax: "Axes | None") -> "Axes":
    ax = style.axes(ax, (5.4, 4.2))
    style.zero_lines(ax)
    many = len(points) > style.MOST_POINTS
    dots = ax.scatter(
        points.iloc[:, 0], points.iloc[:, 1], s=4 if many else 18, linewidths=0, rasterized=many
    )
    style.colour_by(ax, dots, colors)
    ax.set(xlabel=names[0], ylabel=names[1])
    _name_samples(ax, points)
    return ax


def plot_slope(points: pd.DataFrame, names: list[str], ax: "Axes | None") -> "Axes":
    """Two centred columns, their least-squares line and their correlation."""
    ax = style.axes(ax, (4.6, 4.0))
    x, y = points.to_numpy().T
    style.zero_lines(ax)
    style.dots(ax, x, y)
    ends = np.array([x.min(), x.max()])
    ax.plot(ends, ends * (x @ y) / (x @ x), color=style.RED, linewidth=1)
    ax.set(xlabel=style.plain(names[0]), ylabel=style.plain(names[1]))
    ax.set_title(f"r = {np.corrcoef(x, y)[0, 1]:.2f}", loc="right", fontsize="medium")
    _name_samples(ax, points)
    return ax


def plot_by_band(
    table: pd.DataFrame,
    runs: list[slice],
    unit: str,
    label: str,
    ax: "Axes | None",
    *,
    level: float = 0,
    interval: bool = False,
) -> "Axes":
    """A curve for each column or, with `interval`, one curve and its two bounds."""
    ax = style.axes(ax)
    bands, curves = style.with_open_gaps(table.index, runs), style.with_open_gaps(table.T, runs)
    ax.axhline(level, color=style.GREY, linewidth=0.5)
    if interval:
        ax.fill_between(bands, curves[1], curves[2], color=style.BLUE, alpha=0.25, linewidth=0)
    ax.set_prop_cycle(color=style.PALETTE)
    for name, curve in zip(table.columns[: 1 if interval else None], curves, strict=False):
        ax.plot(bands, curve, linewidth=0.9, label=name)
    if table.shape[1] > 1 and not interval:
        ax.legend(frameon=False, fontsize="small")
    style.label_axis(ax, unit)
    ax.set_ylabel(style.plain(label))
    return ax


def plot_by_name(
    table: pd.DataFrame, label: str, ax: "Axes | None", *, level: float = 0, interval: bool = False
) -> "Axes":
    named = len(table) <= 2 * _MOST_NAMES
    ax = style.axes(ax, (5.5, 1.2 + 0.2 * len(table) if named else 6))
    places, values = np.arange(len(table)), table.to_numpy().T
    ax.axvline(level, color=style.GREY, linewidth=0.5)
    if interval:
        ax.hlines(places, values[1], values[2], color=style.BLUE, linewidth=1)
    ax.set_prop_cycle(color=style.PALETTE)
    for name, column in zip(table.columns[: 1 if interval else None], values, strict=False):
        ax.plot(column, places, "o", markersize=4 if named else 1, label=name)
    if table.shape[1] > 1 and not interval:
        ax.legend(frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
    if named:
        ax.set_yticks(places, list(map(style.plain, table.index)))
    ax.set(xlabel=style.plain(label), ylim=(len(table) - 0.4, -0.6))
    return ax


def plot_circle(
    x: pd.DataFrame, y: pd.DataFrame, names: list[str], unit: str | None, ax: "Axes | None"
) -> "Axes":
    ax = style.axes(ax, (6.2, 5.2) if unit else (5.4, 5.4))
    turn = np.linspace(0, 2 * np.pi, 200)
    for radius, dashes in ((1, "-"), (np.sqrt(0.5), ":")):
        ax.plot(radius * np.cos(turn), radius * np.sin(turn), dashes, color=style.GREY, linewidth=0.6)
    style.zero_lines(ax)
    labels.arrows(ax, y.to_numpy(), style.RED)
    named = [(name, point, style.RED) for name, point in zip(y.index, y.to_numpy(), strict=True)]
    if unit and len(x) > _MOST_NAMES:
        labels.band_trail(ax, x, unit)
    else:
        style.dots(ax, *x.to_numpy().T)
        named += [
            (name, point, style.BLUE)
            for name, point in zip(x.index, x.to_numpy(), strict=True)
            if len(x) <= _MOST_NAMES
        ]
    ax.set(xlim=(-1.25, 1.25), ylim=(-1.25, 1.25), aspect="equal", xlabel=names[0], ylabel=names[1])
    labels.name_points(ax, named)
    return ax
