"""Figures that are images: the map of band pairs, and the quick look at a raster."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CELLS = 800


def plot_pair_map(
    r: pd.DataFrame, runs: list[slice], best: pd.Series, label: str, ax: "Axes | None"
) -> "Axes":
    ax, bands, unit = style.axes(ax, (6.4, 4.8)), r.index.to_numpy(), r.index.name
    step, few = -(-len(bands) // _MOST_CELLS), 2 * len(runs) > len(bands)
    # Each run has its own cells, with an empty one (position -1) for the gap after it.
    cells, edges = [], []
    for run in [slice(0, len(bands))] if few else runs:
        centres = bands[shown := np.arange(run.start, run.stop, step)]
        halves = np.diff(centres) / 2 if len(centres) > 1 else np.array([0.5])
        cells += [*shown, -1]
        edges += [
            centres[0] - halves[0],
            *(centres[1:] - halves[: len(centres) - 1]),
            centres[-1] + halves[-1],
        ]
    at = np.array(cells[:-1])
    image = np.ma.masked_invalid(r.to_numpy()[np.ix_(at, at)].T)
    image[at < 0], image[:, at < 0] = np.ma.masked, np.ma.masked
    mesh = ax.pcolormesh(edges, edges, image, cmap="RdBu_r", vmin=-1, vmax=1, rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label=style.plain(label))
    ax.plot(
        best["first"], best["second"], "o", markerfacecolor="none", color="black", markersize=9, clip_on=False
    )
    ax.set_title(f"Strongest: {best.name}, r = {best['r']:.2f}", loc="left", fontsize="medium")
    name = style.axis_name(unit).lower()
    ax.set(xlabel=f"First {name}", ylabel=f"Second {name}", aspect="equal")
    if unit != "nm":
        ax.invert_xaxis()
        ax.invert_yaxis()
    return ax


def plot_raster(layers: Any, shape: tuple[int, int], label: str, ax: "Axes | None") -> "Axes":
    """`layers` are the prediction and the flag, perhaps thinned from `shape`."""
    from matplotlib import colormaps
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    ax, (prediction, flag) = style.axes(ax, (6.0, 4.8)), layers
    trusted = (
        prediction[flag == 0]
        if np.sum(flag == 0) > np.sum(flag == 1)
        else prediction[np.isfinite(prediction)]
    )
    low, high = np.percentile(trusted, [1, 99]) if trusted.size else (0, 1)
    options: dict[str, Any] = {"extent": (0, shape[1], shape[0], 0), "interpolation": "nearest"}
    image = ax.imshow(
        prediction, colormaps["viridis"].with_extremes(bad="0.85"), vmin=low, vmax=high, **options
    )
    # Stripes, so that the values under a flag still show.
    fine = np.kron(flag == 1, np.ones([max(1, 600 // max(flag.shape))] * 2))
    fine *= np.add(*np.indices(fine.shape)) % 10 < 3
    ax.imshow(np.ma.masked_equal(fine, 0), ListedColormap([style.RED]), **options)
    ax.figure.colorbar(image, ax=ax, label=style.plain(label), extend="both")
    keys = [
        Patch(color="0.85", label="masked"),
        Patch(facecolor="white", edgecolor=style.RED, hatch="////", label="flagged"),
    ]
    ax.legend(handles=keys, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    ax.set(xlabel="Column (pixels)", ylabel="Row (pixels)")
    return ax
