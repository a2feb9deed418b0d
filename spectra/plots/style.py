"""The look that all figures share."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
BLUE, RED, GREEN = PALETTE[:3]
GREY = "#777777"
MOST_POINTS = 2000


def axes(ax: "Axes | None", size: tuple[float, float] = (7.0, 3.8)) -> "Axes":
    if ax is not None:
        return ax
    return panels(1, None, size)[0]


def panels(count: int, ax: Any, size: tuple[float, float], columns: int = 3, share: bool = False) -> Any:
    """A flat array of `count` axes: the user's own, or a new grid of them."""
    if ax is not None:
        given = np.ravel(ax)
        if len(given) < count:
            raise ValueError(f"This figure has {count} panels, but ax holds {len(given)}. Pass more axes.")
        return given[:count]
    import matplotlib.pyplot as plt

    columns = min(columns, count)
    rows = -(-count // columns)
    figure, grid = plt.subplots(
        rows,
        columns,
        figsize=(size[0] * columns, size[1] * rows),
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


def outer_labels(grid: Any) -> None:
    """Keep axis labels at the edge of a full grid only."""
    spec = grid[0].get_subplotspec()
    if spec is not None and np.prod(spec.get_geometry()[:2]) == len(grid):
        for panel in grid:
            panel.label_outer()


def plain(text: Any) -> str:
    """Users' text, safe from matplotlib's reading of $ as mathematics."""
    return str(text).replace("$", r"\$")


def axis_name(unit: str) -> str:
    return "Wavelength (nm)" if unit == "nm" else "Wavenumber (cm$^{-1}$)"


def label_axis(ax: "Axes", unit: str) -> None:
    ax.set_xlabel(axis_name(unit))
    if unit != "nm" and not ax.xaxis_inverted():
        ax.invert_xaxis()


def with_open_gaps(values: Any, runs: list[slice]) -> Any:
    """NaN between runs, where a drawn line then stops."""
    return np.insert(np.asarray(values, float), [run.start for run in runs[1:]], np.nan, axis=-1)


def dots(ax: "Axes", x: Any, y: Any, color: str = BLUE, **options: Any) -> None:
    many = len(x) > MOST_POINTS
    ax.scatter(
        x,
        y,
        s=4 if many else 16,
        color=color,
        alpha=0.35 if many else 0.7,
        linewidths=0,
        rasterized=many,
        **options,
    )


def zero_lines(ax: "Axes") -> None:
    ax.axhline(0, color=GREY, linewidth=0.5, zorder=0)
    ax.axvline(0, color=GREY, linewidth=0.5, zorder=0)


def colour_by(ax: "Axes", marks: Any, colors: pd.Series) -> None:
    """Colour a collection of lines or dots: by a scale for numbers, and with a legend for anything else."""
    from matplotlib import cm, colormaps
    from matplotlib.colors import Normalize
    from matplotlib.lines import Line2D

    title = plain("" if colors.name is None else colors.name)
    if colors.dtype.kind in "iuf":
        numbers = np.ma.masked_invalid(colors.to_numpy(float, na_value=np.nan))
        scale = cm.ScalarMappable(
            Normalize(colors.min(), colors.max()), colormaps["viridis"].with_extremes(bad="0.8")
        )
        marks.set_color(scale.to_rgba(numbers))
        ax.figure.colorbar(scale, ax=ax, label=title)
        return
    codes, levels = pd.factorize(colors, use_na_sentinel=False)
    few = len(levels) <= len(PALETTE)
    palette: Any = PALETTE if few else colormaps["turbo"](np.linspace(0, 1, len(levels)))
    marks.set_color([palette[code] for code in codes])
    if len(levels) <= 16:
        handles = [Line2D([], [], color=palette[code]) for code in range(len(levels))]
        ax.legend(
            handles,
            map(plain, levels),
            title=title,
            frameon=False,
            loc="upper left",
            bbox_to_anchor=(1, 1),
        )
