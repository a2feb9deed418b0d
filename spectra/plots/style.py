"""The look that all figures share."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from spectra._utils.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import Collection

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
BLUE = PALETTE[0]
RED = PALETTE[1]
GREEN = PALETTE[2]
GREY = "#777777"

# More dots than this are drawn small, and as pixels so that a PDF or SVG stays light.
MAX_FULL_SIZE_DOTS = 2000
# A longer legend would be taller than the figure.
_MAX_LEGEND_ENTRIES = 16


def axes(ax: "Axes | None", size: tuple[float, float] = (7.0, 3.8)) -> "Axes":
    """The user's axes, or new ones of `size` inches."""
    if ax is not None:
        return ax
    return panels(1, None, size)[0]


def panels(count: int, ax: Any, size: tuple[float, float], columns: int = 3, share: bool = False) -> Array:
    """A flat array of `count` axes: the user's own, or a new grid of them, each of `size` inches."""
    if ax is not None:
        given = np.ravel(ax)
        if len(given) < count:
            raise ValueError(f"This figure has {count} panels, but ax holds {len(given)}. Pass more axes.")
        return given[:count]

    import matplotlib.pyplot as plt

    columns = min(columns, count)
    rows = math.ceil(count / columns)
    width, height = size
    figure, grid = plt.subplots(
        rows,
        columns,
        figsize=(width * columns, height * rows),
        layout="constrained",
        squeeze=False,
        sharex=share,
        sharey=share,
    )
    for panel in grid.flat:
        panel.spines[["top", "right"]].set_visible(False)
    for unused in grid.flat[count:]:
        figure.delaxes(unused)
    return grid.ravel()[:count]


def outer_labels(grid: Array) -> None:
    """Keep axis labels at the edge of a full grid only."""
    layout = grid[0].get_subplotspec()
    if layout is None:
        return
    rows, columns, *_ = layout.get_geometry()
    if rows * columns == len(grid):
        for panel in grid:
            panel.label_outer()


def plain(text: object) -> str:
    """Users' text, safe from matplotlib's reading of $ as mathematics."""
    return str(text).replace("$", r"\$")


def axis_name(unit: str) -> str:
    return "Wavelength (nm)" if unit == "nm" else "Wavenumber (cm$^{-1}$)"


def label_axis(ax: "Axes", unit: str) -> None:
    """Name the spectral axis. Wavenumbers run from high to low, as is the custom."""
    ax.set_xlabel(axis_name(unit))
    if unit != "nm" and not ax.xaxis_inverted():
        ax.invert_xaxis()


def with_open_gaps(values: ArrayLike, runs: list[slice]) -> Array:
    """NaN between runs, where a drawn line then stops."""
    gap_positions = [run.start for run in runs[1:]]
    return np.insert(np.asarray(values, float), gap_positions, np.nan, axis=-1)


def dots(ax: "Axes", x: ArrayLike, y: ArrayLike, color: str = BLUE, **options: Any) -> None:
    crowded = np.size(x) > MAX_FULL_SIZE_DOTS
    size = 4 if crowded else 16
    opacity = 0.35 if crowded else 0.7
    ax.scatter(x, y, s=size, color=color, alpha=opacity, linewidths=0, rasterized=crowded, **options)


def zero_lines(ax: "Axes") -> None:
    ax.axhline(0, color=GREY, linewidth=0.5, zorder=0)
    ax.axvline(0, color=GREY, linewidth=0.5, zorder=0)


def colour_by(ax: "Axes", marks: "Collection", colors: pd.Series) -> None:
    """Colour a collection of lines or dots: by a scale for numbers, and with a legend for anything else."""
    title = "" if colors.name is None else plain(colors.name)
    if colors.dtype.kind in "iuf":
        _colour_by_number(ax, marks, colors, title)
    else:
        _colour_by_level(ax, marks, colors, title)


def _colour_by_number(ax: "Axes", marks: "Collection", values: pd.Series, title: str) -> None:
    from matplotlib import cm, colormaps
    from matplotlib.colors import Normalize

    grey_if_missing = colormaps["viridis"].with_extremes(bad="0.8")
    scale = cm.ScalarMappable(Normalize(values.min(), values.max()), grey_if_missing)
    numbers = np.ma.masked_invalid(values.to_numpy(float, na_value=np.nan))
    marks.set_color(list(scale.to_rgba(numbers)))
    ax.figure.colorbar(scale, ax=ax, label=title)


def _colour_by_level(ax: "Axes", marks: "Collection", values: pd.Series, title: str) -> None:
    from matplotlib import colormaps
    from matplotlib.lines import Line2D

    codes, levels = pd.factorize(values, use_na_sentinel=False)
    palette: Any = PALETTE
    if len(levels) > len(PALETTE):
        palette = colormaps["turbo"](np.linspace(0, 1, len(levels)))
    marks.set_color([palette[code] for code in codes])

    if len(levels) <= _MAX_LEGEND_ENTRIES:
        handles = [Line2D([], [], color=palette[code]) for code in range(len(levels))]
        names = [plain(level) for level in levels]
        ax.legend(handles, names, title=title, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
