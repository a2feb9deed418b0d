"""The scale on which a property's errors are most even: as it is, its square root or its logarithm."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from spectra._utils.arrays import Array
from spectra.numerics.quick_gp import QuickGP

_POWERS = (1, 0.5, 0)
_SHIFT_SHARE = 0.1
_MAX_NEGATIVE_SHARE = 0.1
# The choice looks at values drawn in to these percentiles, so that mistakes do not make it.
_ORDINARY_PERCENTILES = (3, 97)
# Rounding alone gives one value to no more than this share of the samples or, in a small set, this many.
_HEAP_SHARE = 0.2
_MAX_CHANCE_TIES = 4


@dataclass(frozen=True)
class PowerScale:
    """The Box-Cox transform of a value plus `shift`. Below 0 it runs on as a straight line."""

    power: float
    shift: float

    def forward(self, y: Array) -> Array:
        return special.boxcox(y.clip(min=0) + self.shift, self.power) + y.clip(max=0) * self._slope_at_zero

    def back(self, z: Array) -> Array:
        zero = special.boxcox(self.shift, self.power)
        above_zero = special.inv_boxcox(z.clip(min=zero), self.power) - self.shift
        return above_zero + (z - zero).clip(max=0) / self._slope_at_zero

    def log_slope(self, y: Array) -> Array:
        return (self.power - 1) * np.log(y.clip(min=0) + self.shift)

    @property
    def _slope_at_zero(self) -> float:
        return float(self.shift ** (self.power - 1))


def is_a_content(y: Array) -> bool:
    """Whether the values are of a kind that cannot be negative, even if a few are."""
    return bool(np.mean(y < 0) <= _MAX_NEGATIVE_SHARE and (y > 0).any())


def ordinary_values(y: Array) -> Array:
    low = np.percentile(y, _ORDINARY_PERCENTILES[0], method="higher")
    high = np.percentile(y, _ORDINARY_PERCENTILES[1], method="lower")
    return y.clip(low, high)


def heaped(y: Array) -> Array:
    """Mask of the lowest or highest value, if very many have it, as the zeros of carbonate do."""
    distinct, counts = np.unique(y, return_counts=True)
    commonest = distinct[counts.argmax()]
    ordinary = ordinary_values(y)
    is_at_an_end = not ordinary.min() < commonest < ordinary.max()
    is_heap = is_at_an_end and counts.max() > max(_MAX_CHANCE_TIES, _HEAP_SHARE * len(y))
    return (y == commonest) & is_heap


def best_scale(process: QuickGP, y: Array) -> PowerScale:
    """By the likelihood of the leave-one-out errors, taken as Laplace's."""
    if not is_a_content(y):
        return PowerScale(1, 1)
    shift = _SHIFT_SHARE * float(np.median(y[y > 0]))
    y = ordinary_values(y)

    def misfit(scale: PowerScale) -> float:
        mean_error = np.abs(process.residuals(scale.forward(y))).mean(axis=0).min()
        return float(np.log(mean_error + 1e-300) - scale.log_slope(y).mean())

    return min((PowerScale(power, shift) for power in _POWERS), key=misfit)
