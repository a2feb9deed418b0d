"""The triplot and the Venn diagram."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import ndimage

from spectra.plots import labels, style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SAMPLES, _MOST_RESPONSES = 30, 12
# For each table: the ellipse's centre, half-axes and angle, and the place of its name.
_ELLIPSES: dict[int, Any] = {
    2: [((-0.5, 0), (1, 1), 0, (-0.9, 1.1)), ((0.5, 0), (1, 1), 0, (0.9, 1.1))],
    3: [
        ((-0.55, 0.32), (1, 1), 0, (-1, 1.42)),
        ((0.55, 0.32), (1, 1), 0, (1, 1.42)),
        ((0, -0.63), (1, 1), 0, (0, -1.76)),
    ],
    4: [
        ((-0.6, -0.3), (1.44, 0.9), -40, (-1.3, -1.5)),
        ((-0.2, 0.1), (1.44, 0.9), -40, (-0.8, 1.38)),
        ((0.2, 0.1), (1.44, 0.9), 40, (0.8, 1.38)),
        ((0.6, -0.3), (1.44, 0.9), 40, (1.3, -1.5)),
    ],
}


def _named(table: pd.DataFrame, color: str) -> list[tuple[Any, Any, str]]:
    return [(name, point, color) for name, point in zip(table.index, table.to_numpy(), strict=True)]


def plot_triplot(
    scores: dict[str, pd.DataFrame], names: list[str], unit: str | None, ax: "Axes | None"
) -> "Axes":
    """Samples as dots, responses in red (the longest named), predictors in blue and factor levels in
    green.
    """
    ax = style.axes(ax, (6.8, 5.6))
    samples, responses, predictors, levels = (
        scores[key] for key in ("samples", "responses", "predictors", "levels")
    )
    reach = np.abs(samples.to_numpy()).max()
    style.zero_lines(ax)
    style.dots(ax, samples.iloc[:, 0], samples.iloc[:, 1], color="#999999")
    factors = {}
    for name, table in {"predictors": predictors, "responses": responses}.items():
        longest = np.abs(table.to_numpy()).max(initial=0)
        factor = float(f"{0.85 * reach / longest:.1g}") if longest else 1
        factors[name] = 1 if 0.7 < factor < 1.5 else factor
    predictors, responses = predictors * factors["predictors"], responses * factors["responses"]
    labels.arrows(ax, predictors.to_numpy(), style.BLUE)
    ax.scatter(levels.iloc[:, 0], levels.iloc[:, 1], marker="D", s=22, color=style.GREEN, zorder=3)
    named = _named(predictors, style.BLUE) + _named(levels.head(_MOST_SAMPLES), style.GREEN)
    if unit and len(responses) > _MOST_RESPONSES:
        labels.band_trail(ax, responses, unit)
    else:
        longest_ones = responses.iloc[np.argsort(-np.hypot(*responses.to_numpy().T))[:_MOST_RESPONSES]]
        ax.scatter(
            responses.iloc[:, 0], responses.iloc[:, 1], marker="+", s=14, linewidths=0.7, color=style.RED
        )
        named += _named(longest_ones, style.RED)
    if len(samples) <= _MOST_SAMPLES:
        named += _named(samples, style.GREY)
    stretched = [f"{name} × {factor:g}" for name, factor in factors.items() if factor != 1]
    ax.set_title(", ".join(stretched), loc="right", fontsize="small")
    ax.margins(0.12)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set(xlabel=names[0], ylabel=names[1])
    labels.name_points(ax, named)
    return ax


def plot_venn(
    names: list[str], fractions: dict[tuple[int, ...], float], residual: float, ax: "Axes | None"
) -> "Axes":
    from matplotlib.patches import Ellipse

    ax = style.axes(ax, (7.6, 6.0) if len(names) == 4 else (5.4, 4.6))
    x, y = np.meshgrid(*[np.linspace(-2.1, 2.1, 300)] * 2)
    regions = np.zeros(x.shape, int)
    for number, (centre, (a, b), angle, place) in enumerate(_ELLIPSES[len(names)]):
        color = style.PALETTE[number]
        ax.add_patch(Ellipse(centre, 2 * a, 2 * b, angle=angle, facecolor=f"{color}22", edgecolor=color))
        ax.text(
            place[0],
            place[1],
            style.plain(names[number]),
            color=color,
            ha="center",
            va="center",
            fontweight="bold",
        )
        turned = (x - centre[0] + 1j * (y - centre[1])) * np.exp(-1j * np.radians(angle))
        regions += ((turned.real / a) ** 2 + (turned.imag / b) ** 2 < 1) << number
    for members, fraction in fractions.items():
        # The point of a region that is farthest from its edges.
        at = ndimage.distance_transform_edt(regions == sum(1 << member for member in members)).argmax()
        text = f"{fraction:.3f}".replace("-", "−")
        ax.text(x.flat[at], y.flat[at], text, ha="center", va="center", fontsize=8 if len(names) == 4 else 10)
    ax.text(1, 0, f"Adjusted $R^2$; residual {residual:.3f}", transform=ax.transAxes, ha="right", va="top")
    ax.margins(0.1)
    ax.autoscale_view()
    ax.set_aspect("equal")
    ax.set_axis_off()
    return ax
