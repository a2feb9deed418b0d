"""Figures that are images: the map of band pairs, and the quick look at a raster."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A figure has about this many pixels along a side, so further bands would not show.
_MAX_CELLS = 800
# Stands for a band's position in the empty cell between two runs.
_GAP = -1

_MASKED_GREY = "0.85"
# Stripes are drawn on a grid of about this many cells a side, and measured in those cells.
_STRIPE_GRID = 600
_STRIPE_PERIOD = 10
_STRIPE_WIDTH = 3


def plot_pair_map(
    r: pd.DataFrame, runs: list[slice], best: pd.Series, label: str, ax: "Axes | None"
) -> "Axes":
    """The correlation `r` of each pair of bands, with a ring round the `best` pair."""
    ax = style.axes(ax, (6.4, 4.8))
    unit = r.index.name
    positions, edges = _band_cells(r.index.to_numpy(), runs)

    cells = r.to_numpy()[np.ix_(positions, positions)]
    image = np.ma.masked_invalid(cells.T)
    is_gap = positions == _GAP
    image[is_gap, :] = np.ma.masked
    image[:, is_gap] = np.ma.masked
    mesh = ax.pcolormesh(edges, edges, image, cmap="RdBu_r", vmin=-1, vmax=1, rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label=style.plain(label))

    ax.plot(
        best["first"], best["second"], "o", markerfacecolor="none", color="black", markersize=9, clip_on=False
    )
    ax.set_title(f"Strongest: {best.name}, r = {best['r']:.2f}", loc="left", fontsize="medium")
    axis_name = style.axis_name(unit).lower()
    ax.set(xlabel=f"First {axis_name}", ylabel=f"Second {axis_name}", aspect="equal")
    if unit != "nm":
        ax.invert_xaxis()
        ax.invert_yaxis()
    return ax


def _band_cells(bands: Array, runs: list[slice]) -> tuple[Array, list[float]]:
    """The position of the band in each cell along one side of the map, and the cells' edges."""
    step = math.ceil(len(bands) / _MAX_CELLS)
    # A sensor's few separate bands would be slivers between gaps, so they are drawn as one run.
    mostly_lone_bands = 2 * len(runs) > len(bands)
    if mostly_lone_bands:
        runs = [slice(0, len(bands))]

    positions: list[int] = []
    edges: list[float] = []
    for run in runs:
        if positions:
            positions.append(_GAP)
        shown = np.arange(run.start, run.stop, step)
        positions.extend(shown)
        edges.extend(_cell_edges(bands[shown]))
    return np.array(positions), edges


def _cell_edges(centres: Array) -> list[float]:
    if len(centres) == 1:
        return [centres[0] - 0.5, centres[0] + 0.5]
    half_steps = np.diff(centres) / 2
    midpoints = centres[1:] - half_steps
    return [centres[0] - half_steps[0], *midpoints, centres[-1] + half_steps[-1]]


def plot_raster(layers: Array, shape: tuple[int, int], label: str, ax: "Axes | None") -> "Axes":
    """`layers` are the prediction and the flag, perhaps thinned from `shape`."""
    from matplotlib import colormaps
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    ax = style.axes(ax, (6.0, 4.8))
    prediction, flag = layers
    n_rows, n_columns = shape
    placement: dict[str, Any] = {"extent": (0, n_columns, n_rows, 0), "interpolation": "nearest"}

    low, high = _colour_limits(prediction, flag)
    colormap = colormaps["viridis"].with_extremes(bad=_MASKED_GREY)
    image = ax.imshow(prediction, colormap, vmin=low, vmax=high, **placement)
    # Stripes, so that the values under a flag still show.
    ax.imshow(_stripes(flag == 1), ListedColormap([style.RED]), **placement)

    ax.figure.colorbar(image, ax=ax, label=style.plain(label), extend="both")
    keys = [
        Patch(color=_MASKED_GREY, label="masked"),
        Patch(facecolor="white", edgecolor=style.RED, hatch="////", label="flagged"),
    ]
    ax.legend(handles=keys, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    ax.set(xlabel="Column (pixels)", ylabel="Row (pixels)")
    return ax


def _colour_limits(prediction: Array, flag: Array) -> tuple[float, float]:
    """The central 98% of the unflagged pixels, or of all pixels unless most are unflagged."""
    mostly_unflagged = np.sum(flag == 0) > np.sum(flag == 1)
    counted = flag == 0 if mostly_unflagged else np.isfinite(prediction)
    if not counted.any():
        return 0, 1
    low, high = np.percentile(prediction[counted], [1, 99])
    return low, high


def _stripes(flagged: Array) -> Array:
    """A finer image with diagonal stripes over the flagged pixels, and masked elsewhere."""
    zoom = max(1, _STRIPE_GRID // max(flagged.shape))
    enlarged = np.kron(flagged, np.ones((zoom, zoom)))
    rows, columns = np.indices(enlarged.shape)
    on_stripe = (rows + columns) % _STRIPE_PERIOD < _STRIPE_WIDTH
    return np.ma.masked_equal(np.where(on_stripe, enlarged, 0), 0)
