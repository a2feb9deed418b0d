"""Name points without the names covering one another."""

import re
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Lengths in this file are in typographic points.
_POINTS_PER_INCH = 72
_FONT_SIZE = 8
# A name's size is estimated from these, since measuring each text would be slow.
_HALF_LETTER_WIDTH = 0.31 * _FONT_SIZE
_HALF_LINE_HEIGHT = 0.6 * _FONT_SIZE

# The places to try, best first: at each gap from the point, these turns from straight outwards.
_GAPS = (3, 12, 22, 34)
_TURNS = np.radians([0, 40, -40, 80, -80, 130, -130, 180])
# Leaving the axes counts as much as this area of overlap, which is about two whole names.
_OUTSIDE_PENALTY = 1000


class NamedPoint(NamedTuple):
    name: Hashable
    position: Array  # (x, y) in the units of the data
    color: str


def named_rows(table: pd.DataFrame, color: str) -> list[NamedPoint]:
    """The rows of a table of two coordinates, named by its index."""
    positions = table.to_numpy()
    return [NamedPoint(name, position, color) for name, position in zip(table.index, positions, strict=True)]


def name_points(ax: "Axes", points: list[NamedPoint]) -> None:
    """Put each name in the nearest free place, outwards first. The limits of the axes must be final."""
    ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    points_per_pixel = _POINTS_PER_INCH / ax.figure.dpi
    lower_left, upper_right = ax.get_window_extent().get_points() * points_per_pixel

    placed_centres = np.empty((0, 2))
    placed_half_sizes = np.empty((0, 2))
    for point in points:
        text = style.plain(f"{point.name:g}" if isinstance(point.name, float) else point.name)
        half_size = np.array([_HALF_LETTER_WIDTH * len(text) + 1, _HALF_LINE_HEIGHT])
        offsets = _candidate_offsets(point.position, half_size)  # (places, 2)
        centres = ax.transData.transform(point.position) * points_per_pixel + offsets

        overlap = _overlap_areas(centres, half_size, placed_centres, placed_half_sizes)
        sticks_out = (centres - half_size < lower_left) | (centres + half_size > upper_right)
        cost = np.where(sticks_out.any(axis=1), overlap + _OUTSIDE_PENALTY, overlap)
        best = int(np.argmin(cost))

        is_beyond_first_gap = best >= len(_TURNS)
        _write_name(ax, text, point, offsets[best], leader_line=is_beyond_first_gap)
        placed_centres = np.vstack([placed_centres, centres[best]])
        placed_half_sizes = np.vstack([placed_half_sizes, half_size])


def _candidate_offsets(position: Array, half_size: Array) -> Array:
    x, y = position
    angles = np.arctan2(y, x) + _TURNS
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.concatenate([directions * (half_size + gap) for gap in _GAPS])


def _overlap_areas(
    centres: Array, half_size: Array, placed_centres: Array, placed_half_sizes: Array
) -> Array:
    """For a box at each of `centres`, the area that it shares with the boxes already placed."""
    distances = np.abs(centres[:, None] - placed_centres)  # (places, placed boxes, 2)
    shared_sides = (half_size + placed_half_sizes - distances).clip(min=0)
    areas = shared_sides.prod(axis=2)
    return areas.sum(axis=1)


def _write_name(ax: "Axes", text: str, point: NamedPoint, offset: Array, *, leader_line: bool) -> None:
    line = {"arrowstyle": "-", "color": point.color, "linewidth": 0.4, "shrinkA": 0}
    label = ax.annotate(
        text,
        tuple(point.position),
        xytext=tuple(offset),
        textcoords="offset points",
        ha="center",
        va="center",
        color=point.color,
        fontsize=_FONT_SIZE,
        arrowprops=line if leader_line else None,
        zorder=5,
    )
    label.set_bbox({"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.5})


def arrows(ax: "Axes", tips: Array, color: str) -> None:
    """An arrow from the origin to each row of `tips`."""
    origin = (0, 0)
    arrow = {"arrowstyle": "-|>", "color": color, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0}
    for tip in tips:
        ax.annotate("", tuple(tip), origin, arrowprops=arrow)
    ax.update_datalim([*tips, origin])


def band_trail(ax: "Axes", table: pd.DataFrame, unit: str) -> None:
    """Bands are too many to name, so their colour gives their place on the axis."""
    bands = [_band_position(header) for header in table.index]
    x, y = table.to_numpy().T
    dots = ax.scatter(x, y, c=bands, s=5, cmap="turbo", linewidths=0, zorder=3)
    ax.figure.colorbar(dots, ax=ax, label=style.axis_name(unit), shrink=0.7)


def _band_position(header: Hashable) -> float:
    """The number in a header such as 350, "X350" or "nm.350.5"."""
    digits_and_dots = re.sub(r"[^0-9.]", "", str(header))
    return float(digits_and_dots.strip("."))
