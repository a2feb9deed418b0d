"""Linear maps in which each new band is a weighted sum of neighbouring bands."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from spectra._utils.arrays import Array, chunks

_BLOCK = 48


@dataclass
class BandMap:
    """Row i of `weights` applies to the input bands at row i of `sources`."""

    sources: Array
    weights: Array

    def __call__(self, values: Array) -> Array:
        result = np.empty((len(values), len(self.sources)))
        for rows in chunks(len(values), values.shape[1], 600_000):
            for inputs, outputs, block in self._blocks:
                np.matmul(values[rows, inputs], block, out=result[rows, outputs])
        return result

    @cached_property
    def _blocks(self) -> list[tuple[slice, slice, Array]]:
        """Small dense blocks along the diagonal: matrix products outrun any filter loop."""
        blocks = []
        for outputs in chunks(len(self.sources), 1, _BLOCK):
            sources = self.sources[outputs]
            first, stop = sources.min(), sources.max() + 1
            block = np.zeros((stop - first, len(sources)))
            np.add.at(block, (sources - first, np.arange(len(sources))[:, None]), self.weights[outputs])
            blocks.append((slice(first, stop), outputs, block))
        return blocks

    def on_used_bands(self) -> tuple[Array, "BandMap"]:
        """The input bands that count, and the same map over those alone."""
        used = np.unique(self.sources[self.weights != 0])
        return used, BandMap(np.searchsorted(used, self.sources).clip(max=len(used) - 1), self.weights)


def local_polynomial(bands: Array, at: Array, start: Array, stop: Array, degree: int, order: int) -> BandMap:
    """The `order`-th derivative at each of `at`, of a polynomial fitted to bands[start:stop]."""
    positions = start[:, None] + np.arange((stop - start).max())
    inside = positions < stop[:, None]
    sources = np.minimum(positions, stop[:, None] - 1)
    offsets = bands[sources] - at[:, None]
    reach = np.abs(offsets).max(axis=1, keepdims=True)
    reach[reach == 0] = 1
    powers = np.arange(degree + 1)
    # A window of few points carries only the powers that it can determine.
    terms = (
        (offsets / reach)[..., None] ** powers * inside[..., None] * (powers < (stop - start)[:, None, None])
    )
    weights = np.linalg.pinv(terms)[:, order] * np.prod(np.arange(1, order + 1)) / reach**order
    return BandMap(sources, weights * inside)


def savitzky_golay(bands: Array, runs: list[slice], window: float, degree: int, order: int) -> BandMap:
    """Local polynomial fits over `window` axis units that stay inside each run."""
    return _savitzky_golay(
        bands.tobytes(), tuple((run.start, run.stop) for run in runs), window, degree, order
    )


@lru_cache(maxsize=32)
def _savitzky_golay(
    axis: bytes, runs: tuple[tuple[int, int], ...], window: float, degree: int, order: int
) -> BandMap:
    bands = np.frombuffer(axis)
    start, stop = np.empty((2, len(bands)), int)
    half, least = window / 2 * (1 + 1e-9), (degree + 1) // 2
    for first, end in runs:
        x, size = bands[first:end], end - first
        # Near an end the window stops sliding, and the polynomial is read off-centre.
        lowest = max(least, int(np.searchsorted(x, x[0] + half, "right")) - 1)
        highest = min(size - 1 - least, int(np.searchsorted(x, x[-1] - half)))
        if lowest > highest:
            start[first:end], stop[first:end] = first, end
            continue
        centre = np.arange(size).clip(lowest, highest)
        start[first:end] = first + np.minimum(np.searchsorted(x, x[centre] - half), centre - least)
        stop[first:end] = first + np.maximum(
            np.searchsorted(x, x[centre] + half, "right"), centre + least + 1
        )
    return local_polynomial(bands, bands, start, stop, degree, order)


def locate(bands: Array, runs: list[slice], at: Array) -> tuple[Array, Array, Array]:
    """For each of `at`: the nearest band, the limits of its run, and how far outside that run it lies."""
    nearest = np.searchsorted((bands[1:] + bands[:-1]) / 2, at)
    limits = np.array([(run.start, run.stop) for run in runs])
    limits = limits[np.searchsorted(limits[:, 1], nearest, "right")]
    outside = np.maximum(bands[limits[:, 0]] - at, at - bands[limits[:, 1] - 1]).clip(min=0)
    return nearest, limits, outside


def interpolation(bands: Array, runs: list[slice], at: Array, points: int) -> BandMap:
    """Interpolate through the `points` nearest bands of a run: 2 is linear and 4 cubic."""
    nearest, limits, _ = locate(bands, runs, at)
    start = np.minimum(np.searchsorted(bands, at) - points // 2, limits[:, 1] - points).clip(min=limits[:, 0])
    stop = np.minimum(start + points, limits[:, 1])
    same = np.isclose(bands[nearest], at, rtol=1e-9, atol=0)
    start, stop = np.where(same, nearest, start), np.where(same, nearest + 1, stop)
    return local_polynomial(bands, at, start, stop, points - 1, 0)
