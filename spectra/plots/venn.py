"""The Venn diagram of a variance partition."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import ndimage

from spectra._utils.arrays import Array
from spectra.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Outline(NamedTuple):
    """One table's ellipse."""

    centre: tuple[float, float]
    name_position: tuple[float, float]
    half_axes: tuple[float, float] = (1, 1)
    angle: float = 0  # degrees, anticlockwise

    def contains(self, x: Array, y: Array) -> Array:
        # As complex numbers, the points turn into the ellipse's own frame by one product.
        offsets = x + 1j * y - complex(*self.centre)
        turned = offsets * np.exp(-1j * np.radians(self.angle))
        half_length, half_width = self.half_axes
        return (turned.real / half_length) ** 2 + (turned.imag / half_width) ** 2 < 1


# By the count of tables. Four circles cannot show every overlap, so four tables take ellipses.
_OUTLINES = {
    2: [
        _Outline(centre=(-0.5, 0), name_position=(-0.9, 1.1)),
        _Outline(centre=(0.5, 0), name_position=(0.9, 1.1)),
    ],
    3: [
        _Outline(centre=(-0.55, 0.32), name_position=(-1, 1.42)),
        _Outline(centre=(0.55, 0.32), name_position=(1, 1.42)),
        _Outline(centre=(0, -0.63), name_position=(0, -1.76)),
    ],
    4: [
        _Outline(centre=(-0.6, -0.3), name_position=(-1.3, -1.5), half_axes=(1.44, 0.9), angle=-40),
        _Outline(centre=(-0.2, 0.1), name_position=(-0.8, 1.38), half_axes=(1.44, 0.9), angle=-40),
        _Outline(centre=(0.2, 0.1), name_position=(0.8, 1.38), half_axes=(1.44, 0.9), angle=40),
        _Outline(centre=(0.6, -0.3), name_position=(1.3, -1.5), half_axes=(1.44, 0.9), angle=40),
    ],
}
# The places along each axis where a number may go. They span all the outlines.
_GRID = np.linspace(-2.1, 2.1, 300)


def plot_venn(
    names: list[str], fractions: dict[tuple[int, ...], float], residual: float, ax: "Axes | None"
) -> "Axes":
    """`fractions` are keyed by the positions in `names` of the tables that share them."""
    crowded = len(names) == 4
    ax = style.axes(ax, (7.6, 6.0) if crowded else (5.4, 4.6))
    outlines = _OUTLINES[len(names)]
    for name, outline, color in zip(names, outlines, style.PALETTE, strict=False):
        _draw_table(ax, name, outline, color)

    x, y = np.meshgrid(_GRID, _GRID)
    insides = [outline.contains(x, y) for outline in outlines]
    for tables, fraction in fractions.items():
        place = _middle_of_region(insides, tables)
        text = f"{fraction:.3f}".replace("-", "−")
        ax.text(x.flat[place], y.flat[place], text, ha="center", va="center", fontsize=8 if crowded else 10)

    ax.text(1, 0, f"Adjusted $R^2$; residual {residual:.3f}", transform=ax.transAxes, ha="right", va="top")
    ax.margins(0.1)
    ax.autoscale_view()
    ax.set_aspect("equal")
    ax.set_axis_off()
    return ax


def _draw_table(ax: "Axes", name: str, outline: _Outline, color: str) -> None:
    from matplotlib.patches import Ellipse

    length, width = 2 * np.array(outline.half_axes)
    faint = f"{color}22"  # the last two hexadecimal digits are the opacity
    ax.add_patch(
        Ellipse(outline.centre, length, width, angle=outline.angle, facecolor=faint, edgecolor=color)
    )
    x, y = outline.name_position
    ax.text(x, y, style.plain(name), color=color, ha="center", va="center", fontweight="bold")


def _middle_of_region(insides: list[Array], tables: tuple[int, ...]) -> int:
    """Of the grid points inside just these tables' outlines, the one farthest from any edge."""
    region = np.ones_like(insides[0])
    for table, inside in enumerate(insides):
        region &= inside if table in tables else ~inside
    distances_to_edge = ndimage.distance_transform_edt(region)
    return int(distances_to_edge.argmax())
