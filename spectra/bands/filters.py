"""Linear maps in which each new band is a weighted sum of neighbouring bands."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from spectra._utils.arrays import Array, chunks
from spectra.bands.axis import run_numbers

# Work goes in pieces of this many new bands and this many input values, small enough to stay in the cache.
_BANDS_PER_BLOCK = 48
_VALUES_PER_CHUNK = 600_000
# Places on the axis that differ by less than this share are the same but for rounding.
_ROUNDING = 1e-9


@dataclass
class BandMap:
    """New band i is the sum of `weights[i]` times the input bands at the positions `sources[i]`."""

    sources: Array  # (new bands, window)
    weights: Array  # (new bands, window)

    def __call__(self, values: Array) -> Array:
        n_spectra, n_bands = values.shape
        result = np.empty((n_spectra, len(self.sources)))
        for rows in chunks(n_spectra, n_bands, _VALUES_PER_CHUNK):
            for inputs, outputs, block in self._blocks:
                np.matmul(values[rows, inputs], block, out=result[rows, outputs])
        return result

    @cached_property
    def _blocks(self) -> list[tuple[slice, slice, Array]]:
        """The map's matrix as small dense blocks along its diagonal: their products outrun a filter loop."""
        blocks = []
        for outputs in chunks(len(self.sources), 1, _BANDS_PER_BLOCK):
            sources = self.sources[outputs]
            inputs = slice(sources.min(), sources.max() + 1)
            block = np.zeros((inputs.stop - inputs.start, len(sources)))  # (input bands, new bands)
            block_rows = sources - inputs.start
            block_columns = np.arange(len(sources))[:, None]
            # A window may name a band more than once, so the weights are added, not assigned.
            np.add.at(block, (block_rows, block_columns), self.weights[outputs])
            blocks.append((inputs, outputs, block))
        return blocks

    def on_used_bands(self) -> tuple[Array, "BandMap"]:
        """The input bands that count, and the same map over those alone."""
        used = np.unique(self.sources[self.weights != 0])
        # A source of weight 0 may point at any band, as long as there is one.
        sources = np.searchsorted(used, self.sources).clip(max=len(used) - 1)
        return used, BandMap(sources, self.weights)


def local_polynomial(bands: Array, at: Array, start: Array, stop: Array, degree: int, order: int) -> BandMap:
    """The `order`-th derivative at each of `at`, of a polynomial fitted to bands[start:stop].

    The least-squares coefficients of c₀ + c₁x + c₂x² + …, with x measured from `at`, are the pseudo-inverse
    of the design matrix times the values. The k-th derivative at x = 0 is k! cₖ.
    """
    # Short windows are padded to the longest by repeating their last band, with no weight.
    n_points = stop - start
    positions = start[:, None] + np.arange(n_points.max())  # (new bands, window)
    in_window = positions < stop[:, None]
    sources = np.minimum(positions, stop[:, None] - 1)

    # Scaling x to lie between −1 and 1 keeps its powers well conditioned.
    offsets = bands[sources] - at[:, None]
    reach = np.abs(offsets).max(axis=1, keepdims=True)
    reach[reach == 0] = 1
    x = offsets / reach

    powers = np.arange(degree + 1)
    design = x[:, :, None] ** powers  # (new bands, window, powers)
    design *= in_window[:, :, None]
    # A window of few points carries only the powers that it can determine.
    is_determined = powers < n_points[:, None]
    design *= is_determined[:, None, :]

    coefficient_weights = np.linalg.pinv(design)[:, order]  # (new bands, window)
    # Dividing by the reach turns a derivative by x into one per nm, or per cm-1.
    weights = coefficient_weights * math.factorial(order) / reach**order
    return BandMap(sources, weights * in_window)


def savitzky_golay(bands: Array, runs: list[slice], window: float, degree: int, order: int) -> BandMap:
    """Local polynomial fits over `window` axis units that stay inside each run."""
    # Arrays and slices cannot be a cache's key.
    run_limits = tuple((run.start, run.stop) for run in runs)
    return _cached_savitzky_golay(bands.tobytes(), run_limits, window, degree, order)


@lru_cache(maxsize=32)
def _cached_savitzky_golay(
    band_bytes: bytes, run_limits: tuple[tuple[int, int], ...], window: float, degree: int, order: int
) -> BandMap:
    bands = np.frombuffer(band_bytes)
    start = np.empty(len(bands), int)
    stop = np.empty(len(bands), int)
    for run_start, run_stop in run_limits:
        run = slice(run_start, run_stop)
        start_in_run, stop_in_run = _sliding_windows(bands[run], window, degree)
        start[run] = run_start + start_in_run
        stop[run] = run_start + stop_in_run
    return local_polynomial(bands, bands, start, stop, degree, order)


def _sliding_windows(bands: Array, window: float, degree: int) -> tuple[Array, Array]:
    """Where the window of each band of one run starts and stops."""
    n_bands = len(bands)
    half_width = window / 2 * (1 + _ROUNDING)
    # However narrow the window, it holds enough bands to determine the polynomial.
    min_each_side = (degree + 1) // 2

    # Near an end the window stops sliding, and the polynomial is read off-centre.
    first_centre = int(np.searchsorted(bands, bands[0] + half_width, side="right")) - 1
    first_centre = max(first_centre, min_each_side)
    last_centre = int(np.searchsorted(bands, bands[-1] - half_width))
    last_centre = min(last_centre, n_bands - 1 - min_each_side)
    if first_centre > last_centre:
        # The run is shorter than the window, so one polynomial covers it all.
        return np.zeros(n_bands, int), np.full(n_bands, n_bands)

    centres = np.arange(n_bands).clip(first_centre, last_centre)
    start = np.searchsorted(bands, bands[centres] - half_width)
    stop = np.searchsorted(bands, bands[centres] + half_width, side="right")
    return np.minimum(start, centres - min_each_side), np.maximum(stop, centres + min_each_side + 1)


def locate(bands: Array, runs: list[slice], at: Array) -> tuple[Array, Array, Array]:
    """For each of `at`: the nearest band, the limits of its run, and how far outside that run it lies."""
    midpoints = (bands[1:] + bands[:-1]) / 2
    nearest = np.searchsorted(midpoints, at)

    run_limits = np.array([(run.start, run.stop) for run in runs])
    limits = run_limits[run_numbers(runs)[nearest]]  # (places, 2)
    run_start, run_stop = limits.T

    below_run = bands[run_start] - at
    above_run = at - bands[run_stop - 1]
    outside = np.maximum(below_run, above_run).clip(min=0)
    return nearest, limits, outside


def interpolation(bands: Array, runs: list[slice], at: Array, points: int) -> BandMap:
    """Interpolate through the `points` nearest bands of a run: 2 is linear and 4 cubic."""
    nearest, limits, _ = locate(bands, runs, at)
    run_start, run_stop = limits.T

    # Half of the points lie on each side, unless that would leave the run.
    start = np.searchsorted(bands, at) - points // 2
    start = np.minimum(start, run_stop - points)
    start = np.maximum(start, run_start)
    stop = np.minimum(start + points, run_stop)

    # A band that is there already is copied.
    is_a_band = np.isclose(bands[nearest], at, rtol=_ROUNDING, atol=0)
    start = np.where(is_a_band, nearest, start)
    stop = np.where(is_a_band, nearest + 1, stop)
    return local_polynomial(bands, at, start, stop, degree=points - 1, order=0)
