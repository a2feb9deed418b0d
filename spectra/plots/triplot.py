"""The triplot of an RDA."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from spectra.plots import labels, style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# More names than these would cover the figure.
_MAX_NAMED_SAMPLES = 30
_MAX_NAMED_LEVELS = 30
_MAX_NAMED_RESPONSES = 12
# The longest arrow reaches about this share of the way to the farthest sample.
_ARROW_REACH = 0.85


def plot_triplot(
    scores: dict[str, pd.DataFrame], names: list[str], unit: str | None, ax: "Axes | None"
) -> "Axes":
    """Samples as dots, responses in red, predictors in blue and factors' levels in green.

    `names` label the axes. `unit` is that of the bands, or None if the responses are not bands.
    """
    ax = style.axes(ax, (6.8, 5.6))
    samples = scores["samples"]
    levels = scores["levels"]
    stretch = {kind: _stretch_factor(scores[kind], samples) for kind in ("predictors", "responses")}
    predictors = scores["predictors"] * stretch["predictors"]
    responses = scores["responses"] * stretch["responses"]

    style.zero_lines(ax)
    style.dots(ax, samples.iloc[:, 0], samples.iloc[:, 1], color="#999999")
    labels.arrows(ax, predictors.to_numpy(), style.BLUE)
    ax.scatter(levels.iloc[:, 0], levels.iloc[:, 1], marker="D", s=22, color=style.GREEN, zorder=3)

    # Names that come first get the best places.
    named = labels.named_rows(predictors, style.BLUE)
    named += labels.named_rows(levels.head(_MAX_NAMED_LEVELS), style.GREEN)
    if unit and len(responses) > _MAX_NAMED_RESPONSES:
        labels.band_trail(ax, responses, unit)
    else:
        x, y = responses.to_numpy().T
        ax.scatter(x, y, marker="+", s=14, linewidths=0.7, color=style.RED)
        longest_first = responses.iloc[np.argsort(-np.hypot(x, y))]
        named += labels.named_rows(longest_first.head(_MAX_NAMED_RESPONSES), style.RED)
    if len(samples) <= _MAX_NAMED_SAMPLES:
        named += labels.named_rows(samples, style.GREY)

    stretched = [f"{kind} × {factor:g}" for kind, factor in stretch.items() if factor != 1]
    ax.set_title(", ".join(stretched), loc="right", fontsize="small")
    ax.margins(0.12)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set(xlabel=names[0], ylabel=names[1])
    labels.name_points(ax, named)
    return ax


def _stretch_factor(scores: pd.DataFrame, samples: pd.DataFrame) -> float:
    """A round number that brings `scores` to the size of the cloud of samples."""
    longest = np.abs(scores.to_numpy()).max(initial=0)
    if longest == 0:
        return 1
    farthest_sample = np.abs(samples.to_numpy()).max()
    exact = _ARROW_REACH * farthest_sample / longest
    one_digit = float(f"{exact:.1g}")
    hardly_matters = 0.7 < one_digit < 1.5
    return 1 if hardly_matters else one_digit
