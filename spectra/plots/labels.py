"""Name points without the names covering one another."""

from typing import TYPE_CHECKING, Any

import numpy as np

from spectra.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FONT_SIZE = 8
_TURNS = np.radians([0, 40, -40, 80, -80, 130, -130, 180])


def name_points(ax: "Axes", named: list[tuple[Any, Any, str]]) -> None:
    """Each (name, point, colour) goes to the nearest free place, outwards first. The limits must be final."""
    ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    to_points = 72 / ax.figure.dpi
    frame = ax.get_window_extent().get_points() * to_points
    taken = np.empty((0, 4))
    for name, point, color in named:
        text = style.plain(f"{name:g}" if isinstance(name, float) else name)
        half = np.array([0.31 * _FONT_SIZE * len(text) + 1, 0.6 * _FONT_SIZE])
        angles = np.arctan2(point[1], point[0]) + _TURNS
        ways = np.column_stack([np.cos(angles), np.sin(angles)])
        offsets = np.concatenate([ways * (half + gap) for gap in (3, 12, 22, 34)])
        centres = ax.transData.transform(point) * to_points + offsets
        overlaps = (
            (half + taken[:, 2:] - np.abs(centres[:, None] - taken[:, :2]))
            .clip(min=0)
            .prod(axis=2)
            .sum(axis=1)
        )
        outside = ((centres - half < frame[0]) | (centres + half > frame[1])).any(axis=1)
        best = int(np.argmin(overlaps + 1000 * outside))
        taken = np.vstack([taken, [*centres[best], *half]])
        line = (
            {"arrowstyle": "-", "color": color, "linewidth": 0.4, "shrinkA": 0} if best >= len(ways) else None
        )
        place: dict[str, Any] = {
            "xytext": offsets[best],
            "textcoords": "offset points",
            "ha": "center",
            "va": "center",
        }
        label = ax.annotate(
            text, tuple(point), color=color, fontsize=_FONT_SIZE, arrowprops=line, zorder=5, **place
        )
        label.set_bbox({"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.5})


def arrows(ax: "Axes", points: Any, color: str) -> None:
    style_of_arrow = {"arrowstyle": "-|>", "color": color, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0}
    for point in points:
        ax.annotate("", tuple(point), (0, 0), arrowprops=style_of_arrow)
    ax.update_datalim([*points, (0, 0)])


def band_trail(ax: "Axes", table: Any, unit: str) -> None:
    """Bands are too many to name, so their colour gives their place on the axis."""
    bands = np.array(
        [float("".join(c for c in str(band) if c in "0123456789.").strip(".")) for band in table.index]
    )
    dots = ax.scatter(table.iloc[:, 0], table.iloc[:, 1], c=bands, s=5, cmap="turbo", linewidths=0, zorder=3)
    ax.figure.colorbar(dots, ax=ax, label=style.axis_name(unit), shrink=0.7)
