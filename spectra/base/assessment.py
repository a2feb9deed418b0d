"""Predictions with their bounds, and the reasons not to trust them."""

import math
from dataclasses import dataclass
from enum import IntFlag
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_share
from spectra._utils.arrays import Array
from spectra.records.fields import RANGE, Field, Fields


class Flag(IntFlag):
    UNLIKE = 1
    FAR_OUT = 2
    OUT_OF_RANGE = 4
    NOT_POSITIVE = 8
    FINE_DETAIL = 16

    def where(self, mask: Array) -> Array:
        """This flag for the rows of a mask, and 0 for the others."""
        return mask * int(self)


_REASONS = {
    Flag.UNLIKE: "the spectrum is unlike the calibration set",
    Flag.FAR_OUT: "the spectrum lies far out, beyond the calibration samples",
    Flag.OUT_OF_RANGE: "the prediction is outside the calibrated range",
    Flag.NOT_POSITIVE: "some reflectance is 0 or below",
    Flag.FINE_DETAIL: "its fine detail is unlike the calibration set, as from another instrument",
}
# Limits are this percentile of held-out values, widened. At a higher one, one odd sample would blind a
# small set.
_LIMIT_PERCENTILE = 97.5
_LIMIT_MARGIN = 1.25
# How far a prediction may lie outside the training values, as a share of their range.
_RANGE_MARGIN = 0.25
UNBOUNDED = (-np.inf, np.inf)


@dataclass
class Assessment:
    """`flags` holds a sum of Flag values for each row."""

    prediction: Array
    lower: Array
    upper: Array
    flags: Array

    def to_frame(self, ids: pd.Index) -> pd.DataFrame:
        reasons = {}
        for code in np.unique(self.flags).tolist():
            reasons[code] = "; ".join(text for flag, text in _REASONS.items() if code & flag)
        columns = {
            "prediction": self.prediction,
            "lower": self.lower,
            "upper": self.upper,
            "flagged": self.flags > 0,
            "reason": [reasons[code] for code in self.flags.tolist()],
        }
        return pd.DataFrame(columns, ids)


@dataclass(frozen=True)
class TargetLimits:
    """Predictions outside `plausible` are flagged, and what is handed on stays within its bounds."""

    plausible: tuple[float, float] = UNBOUNDED
    prediction_bounds: tuple[float, float] = UNBOUNDED
    interval_bounds: tuple[float, float] = UNBOUNDED

    _fields: ClassVar[Fields] = (
        Field("plausible", RANGE),
        Field("prediction_bounds", RANGE),
        Field("interval_bounds", RANGE),
    )

    @classmethod
    def learn(cls, y: Array, bounds: tuple[float, float]) -> Self:
        margin = _RANGE_MARGIN * float(np.ptp(y))
        return cls((float(y.min()) - margin, float(y.max()) + margin), bounds, bounds)

    def assess(
        self, prediction: Array, half_width: Array | float = np.nan, flags: Array | int = 0
    ) -> Assessment:
        """A symmetric interval around each prediction, cut off at the bounds."""
        implausible = (prediction < self.plausible[0]) | (prediction > self.plausible[1])
        prediction = prediction.clip(*self.prediction_bounds)
        floor, ceiling = self.interval_bounds
        lower = np.maximum(prediction - half_width, np.minimum(floor, prediction))
        upper = np.minimum(prediction + half_width, np.maximum(ceiling, prediction))
        return Assessment(prediction, lower, upper, flags | Flag.OUT_OF_RANGE.where(implausible))


def flag_limit(held_out: Array) -> float:
    """The squared distance beyond which a sample is flagged."""
    return _LIMIT_MARGIN * float(np.percentile(held_out, _LIMIT_PERCENTILE, method="higher"))


def conformal_quantile(sorted_errors: Array, coverage: float) -> float:
    """The size that a new error stays within, with probability `coverage`, judged by held-out errors."""
    check_share("coverage", coverage)
    n = len(sorted_errors)
    rank = math.ceil((n + 1) * coverage - 1e-9)
    if rank > n:
        max_coverage = math.floor(100 * n / (n + 1)) / 100
        raise ValueError(
            f"{n} calibration samples cannot support intervals that cover {coverage:.4g}. "
            f"Ask for coverage={max_coverage} or less."
        )
    return float(sorted_errors[rank - 1])
