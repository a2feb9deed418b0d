"""Predictions with their bounds, and the reasons not to trust them."""

import math
from dataclasses import dataclass
from enum import IntFlag

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_share
from spectra._utils.arrays import Array


class Flag(IntFlag):
    UNLIKE = 1
    FAR_OUT = 2
    OUT_OF_RANGE = 4
    NOT_POSITIVE = 8


_REASONS = {
    Flag.UNLIKE: "the spectrum is unlike the calibration set",
    Flag.FAR_OUT: "the spectrum lies far out, beyond the calibration samples",
    Flag.OUT_OF_RANGE: "the prediction is outside the calibrated range",
    Flag.NOT_POSITIVE: "some reflectance is 0 or below",
}
# Limits are this percentile of held-out values, widened. At a higher one, one odd sample would blind a
# small set.
_PERCENTILE, _MARGIN = 97.5, 1.25


@dataclass
class Assessment:
    """`flags` holds a sum of Doubt flags for each row."""

    prediction: Array
    lower: Array
    upper: Array
    flags: Array

    @classmethod
    def around(
        cls, prediction: Array, half_width: Array, flags: Array, seen: tuple[float, float]
    ) -> "Assessment":
        """A symmetric interval.

        `seen` is the range of the training values: if none is negative, no bound is.
        """
        low, high = seen
        floor, reach = 0 if low >= 0 else -np.inf, (high - low) / 4
        outside = (prediction < max(low - reach, floor)) | (prediction > high + reach)
        lower = np.maximum(prediction - half_width, np.minimum(floor, prediction))
        return cls(prediction, lower, prediction + half_width, flags | outside * int(Flag.OUT_OF_RANGE))

    def to_frame(self, ids: pd.Index) -> pd.DataFrame:
        texts = {
            code: "; ".join(text for doubt, text in _REASONS.items() if code & doubt)
            for code in np.unique(self.flags).tolist()
        }
        columns = {
            "prediction": self.prediction,
            "lower": self.lower,
            "upper": self.upper,
            "flagged": self.flags > 0,
        }
        return pd.DataFrame(columns | {"reason": [texts[code] for code in self.flags.tolist()]}, ids)


def flag_limit(held_out: Array) -> float:
    """The squared distance beyond which a sample is flagged."""
    return _MARGIN * float(np.percentile(held_out, _PERCENTILE, method="higher"))


def conformal_quantile(errors: Array, coverage: float) -> float:
    """The size that a new error stays within, with probability `coverage`, from held-out ones in
    ascending order.
    """
    check_share("coverage", coverage)
    rank = math.ceil((len(errors) + 1) * coverage - 1e-9)
    if rank > len(errors):
        raise ValueError(
            f"{len(errors)} calibration samples cannot support intervals that cover {coverage:.4g}. "
            f"Ask for coverage={math.floor(100 * len(errors) / (len(errors) + 1)) / 100} or less."
        )
    return float(errors[rank - 1])
