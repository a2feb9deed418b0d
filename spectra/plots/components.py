"""Scores, loadings and errors of models with components."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra.plots import labels, style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# More names than these cannot be read: beside points, and down the side of a figure.
_MAX_NAMED_POINTS = 40
_MAX_NAMED_ROWS = 80


def plot_errors(
    rmse: pd.Series | pd.DataFrame, q2: pd.Series | pd.DataFrame, chosen: int, ax: "Axes | None"
) -> "Axes":
    """RMSE for one response. Many have different units, so they show Q²."""
    ax = style.axes(ax, (5.5, 3.6))
    ax.set_prop_cycle(color=style.PALETTE)
    line_style: dict[str, Any] = {"marker": "o", "markersize": 3, "linewidth": 1}
    if isinstance(rmse, pd.Series):
        ax.plot(rmse.index, rmse, **line_style)
        ax.set_ylabel(f"Held-out RMSE of {style.plain(rmse.name)}")
    else:
        for response, curve in q2.items():
            ax.plot(curve.index, curve, label=style.plain(response), **line_style)
        ax.set_ylabel("Held-out $Q^2$")
    ax.axvline(chosen, color=style.GREY, linewidth=0.8, linestyle="--", label=f"chosen: {chosen}")
    ax.set_xlabel("Components")
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False, fontsize="small")
    return ax


def plot_points(points: pd.DataFrame, names: list[str], colors: pd.Series, ax: "Axes | None") -> "Axes":
    """Samples on two components, whose `names` label the axes."""
    ax = style.axes(ax, (5.4, 4.2))
    style.zero_lines(ax)
    x, y = points.to_numpy().T
    crowded = len(points) > style.MAX_FULL_SIZE_DOTS
    dots = ax.scatter(x, y, s=4 if crowded else 18, linewidths=0, rasterized=crowded)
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

    slope = (x @ y) / (x @ x)
    ends = np.array([x.min(), x.max()])
    ax.plot(ends, slope * ends, color=style.RED, linewidth=1)

    correlation = np.corrcoef(x, y)[0, 1]
    ax.set(xlabel=style.plain(names[0]), ylabel=style.plain(names[1]))
    ax.set_title(f"r = {correlation:.2f}", loc="right", fontsize="medium")
    _name_samples(ax, points)
    return ax


def _name_samples(ax: "Axes", points: pd.DataFrame) -> None:
    if len(points) <= _MAX_NAMED_POINTS:
        ax.margins(0.1)
        labels.name_points(ax, labels.named_rows(points, style.GREY))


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
    """A curve for each column or, with `interval`, one curve and its two bounds. A line marks `level`."""
    ax = style.axes(ax)
    bands = style.with_open_gaps(table.index, runs)
    curves = style.with_open_gaps(table.T, runs)  # (columns, bands)
    ax.axhline(level, color=style.GREY, linewidth=0.5)

    names = table.columns
    if interval:
        lower, upper = curves[1:3]
        ax.fill_between(bands, lower, upper, color=style.BLUE, alpha=0.25, linewidth=0)
        names = names[:1]
    ax.set_prop_cycle(color=style.PALETTE)
    for name, curve in zip(names, curves, strict=False):
        ax.plot(bands, curve, linewidth=0.9, label=style.plain(name))
    if len(names) > 1:
        ax.legend(frameon=False, fontsize="small")

    style.label_axis(ax, unit)
    ax.set_ylabel(style.plain(label))
    return ax


def plot_by_name(
    table: pd.DataFrame, label: str, ax: "Axes | None", *, level: float = 0, interval: bool = False
) -> "Axes":
    """As `plot_by_band`, for predictors that are not bands: a row of dots for each, from the top down."""
    n_rows = len(table)
    show_names = n_rows <= _MAX_NAMED_ROWS
    height = 1.2 + 0.2 * n_rows if show_names else 6
    ax = style.axes(ax, (5.5, height))
    positions = np.arange(n_rows)
    columns = table.to_numpy().T
    ax.axvline(level, color=style.GREY, linewidth=0.5)

    names = table.columns
    if interval:
        lower, upper = columns[1:3]
        ax.hlines(positions, lower, upper, color=style.BLUE, linewidth=1)
        names = names[:1]
    ax.set_prop_cycle(color=style.PALETTE)
    for name, column in zip(names, columns, strict=False):
        ax.plot(column, positions, "o", markersize=4 if show_names else 1, label=style.plain(name))
    if len(names) > 1:
        ax.legend(frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))

    if show_names:
        ax.set_yticks(positions, [style.plain(name) for name in table.index])
    ax.set(xlabel=style.plain(label), ylim=(n_rows - 0.4, -0.6))
    return ax


def plot_circle(
    x: pd.DataFrame, y: pd.DataFrame, names: list[str], unit: str | None, ax: "Axes | None"
) -> "Axes":
    """Correlations of the predictors `x` (dots) and the responses `y` (arrows) with two components.

    `unit` is that of the bands, or None if the predictors are not bands.
    """
    ax = style.axes(ax, (6.2, 5.2) if unit else (5.4, 5.4))
    _draw_circle(ax, explained_share=1, line="-")
    _draw_circle(ax, explained_share=0.5, line=":")
    style.zero_lines(ax)

    labels.arrows(ax, y.to_numpy(), style.RED)
    named = labels.named_rows(y, style.RED)
    few_predictors = len(x) <= _MAX_NAMED_POINTS
    if unit and not few_predictors:
        labels.band_trail(ax, x, unit)
    else:
        style.dots(ax, x.iloc[:, 0], x.iloc[:, 1])
    if few_predictors:
        named += labels.named_rows(x, style.BLUE)

    ax.set(xlim=(-1.25, 1.25), ylim=(-1.25, 1.25), aspect="equal", xlabel=names[0], ylabel=names[1])
    labels.name_points(ax, named)
    return ax


def _draw_circle(ax: "Axes", explained_share: float, line: str) -> None:
    """Where a variable lies if the two components explain this share of its variance."""
    radius = np.sqrt(explained_share)
    angles = np.linspace(0, 2 * np.pi, 200)
    ax.plot(radius * np.cos(angles), radius * np.sin(angles), line, color=style.GREY, linewidth=0.6)
