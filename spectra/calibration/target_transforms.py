"""The scales on which a calibration fits its target."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from spectra._utils.arrays import Array
from spectra.records.fields import NUMBER, TEXT, Field, Fields, Numbers, TupleOf

# The logarithm is of the target plus this share of its median.
_SHIFT_SHARE = 0.1
# No prediction from the logarithm exceeds this multiple of the largest lab value.
_CEILING_FACTOR = 10


@dataclass
class TargetTransforms:
    """The target as it is and, if it is never negative, its square root and logarithm; each centred."""

    names: tuple[str, ...]
    shift: float
    means: Array
    ceiling: float

    _fields: ClassVar[Fields] = (
        Field("names", TupleOf(TEXT, "transforms")),
        Field("shift", NUMBER),
        Field("means", Numbers("transforms")),
        Field("ceiling", NUMBER),
    )

    @classmethod
    def learn(cls, y: Array) -> Self:
        names = ("as is", "square root", "logarithm") if y.min() >= 0 else ("as is",)
        shift = _SHIFT_SHARE * float(np.median(y) or y.mean())
        transforms = cls(names, shift, np.zeros(len(names)), _CEILING_FACTOR * float(y.max()))
        transforms.means = transforms.forward(y).mean(axis=0)
        return transforms

    @property
    def lead(self) -> int:
        """The transform that tunes what all share: the square root, if there is one."""
        return min(1, len(self.names) - 1)

    def forward(self, y: Array) -> Array:
        """A column for each transform."""
        if len(self.names) == 1:
            return y[:, None] - self.means
        not_negative = y.clip(min=0)
        return np.column_stack([y, np.sqrt(not_negative), np.log(not_negative + self.shift)]) - self.means

    def back(self, transformed: Array) -> Array:
        """Each entry along the last axis, in the laboratory's unit."""
        values = transformed + self.means
        if len(self.names) > 1:
            values[..., 1] = values[..., 1].clip(min=0) ** 2
            values[..., 2] = np.exp(values[..., 2].clip(max=np.log(self.ceiling))) - self.shift
        return values

    def log_jacobians(self, y: Array) -> Array:
        """For each transform, what makes its likelihood comparable with that of the values as they are."""
        if len(self.names) == 1:
            return np.zeros(1)
        # At 0 the square root is infinitely steep, which no measurement is exact enough to show.
        slopes = [np.ones(len(y)), 0.5 / np.sqrt(y.clip(min=self.shift)), 1 / (y + self.shift)]
        return np.log(slopes).mean(axis=1) * (len(y) - 1)
