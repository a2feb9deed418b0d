"""Take points one by one, each the farthest from those before it, without a matrix of all distances.

References: Kennard and Stone (1969), Technometrics 11, 137–148; Galvão et al. (2005), Talanta 67, 736–740.
"""

from collections.abc import Iterator

import numpy as np

from spectra._utils.arrays import Array, centred, chunks, sum_squares

_LIKELY_PICKS_AT_ONCE = 48
_MAX_CACHED_DISTANCES = 12_000_000
_ALL = slice(None)


class EuclideanDistances:
    """Between centred points. `between` gives them squared, which is one matrix product."""

    def __init__(self, points: Array) -> None:
        self.points = points
        self.squared_radii = sum_squares(points)
        self.radii = np.sqrt(self.squared_radii)

    def between(self, rows: Array, columns: Array | slice = _ALL) -> Array:
        squared = (-2 * self.points[rows]) @ self.points[columns].T
        squared += self.squared_radii[rows, None]
        squared += self.squared_radii[columns]
        return squared

    def as_length(self, value: float) -> float:
        return float(np.sqrt(max(value, 0)))


class JointDistances:
    """SPXY's distance: that between spectra plus that between lab values, each over its largest."""

    def __init__(self, points: Array, y: Array) -> None:
        self.in_x = EuclideanDistances(points)
        self.in_y = EuclideanDistances(centred(y.reshape(len(y), -1)))
        self.x_weight = 1 / (_farthest_pair(self.in_x)[0] or 1)
        self.y_weight = 1 / (_farthest_pair(self.in_y)[0] or 1)
        self.radii = self.in_x.radii * self.x_weight + self.in_y.radii * self.y_weight

    def between(self, rows: Array, columns: Array | slice = _ALL) -> Array:
        in_x = np.sqrt(np.abs(self.in_x.between(rows, columns)))
        in_y = np.sqrt(np.abs(self.in_y.between(rows, columns)))
        return in_x * self.x_weight + in_y * self.y_weight

    def as_length(self, value: float) -> float:
        return float(value)


Distances = EuclideanDistances | JointDistances


def farthest_first(distances: Distances) -> Iterator[int]:
    """The two points farthest apart, and then always the one farthest from all that were taken."""
    n_points = len(distances.radii)
    _, first_picks = _farthest_pair(distances)
    to_nearest_taken = np.full(n_points, np.inf)
    cached: dict[int, Array] = {}
    for _ in range(n_points):
        pick = first_picks.pop(0) if first_picks else int(to_nearest_taken.argmax())
        yield pick
        if pick not in cached:
            _cache_likely_picks(cached, pick, to_nearest_taken, distances)
        np.minimum(to_nearest_taken, cached.pop(pick), out=to_nearest_taken)
        to_nearest_taken[pick] = -np.inf


def _cache_likely_picks(
    cached: dict[int, Array], pick: int, to_nearest_taken: Array, distances: Distances
) -> None:
    """Distances are worked out for this pick and the likeliest next ones together: single rows are slow."""
    if len(cached) * len(to_nearest_taken) > _MAX_CACHED_DISTANCES:
        cached.clear()
    chances = to_nearest_taken.copy()
    chances[list(cached)] = -np.inf
    chances[pick] = np.inf
    is_very_first = np.isinf(to_nearest_taken[pick])
    count = 1 if is_very_first else min(_LIKELY_PICKS_AT_ONCE, len(chances))
    likely = np.union1d(np.argpartition(chances, -count)[-count:], [pick])
    for point, row in zip(likely.tolist(), distances.between(likely), strict=True):
        # A copy, so that a row that has been used frees its memory.
        cached[point] = row.copy()


def _farthest_pair(distances: Distances) -> tuple[float, list[int]]:
    """No two points are farther apart than the sum of their radii, which rules most pairs out."""
    radii = distances.radii
    outermost_first = np.argsort(-radii, kind="stable")
    rows_at_once = int(np.clip(2_000_000 // len(radii), 32, 128))
    largest = -1.0
    pair = [0, 0]
    for part in chunks(len(radii), 1, rows_at_once):
        rows = outermost_first[part]
        later = outermost_first[part.start :]
        columns = later[radii[later] + radii[rows[0]] >= largest]
        if not len(columns):
            break
        block = distances.between(rows, columns)
        row, column = np.unravel_index(block.argmax(), block.shape)
        length = distances.as_length(block[row, column])
        if length > largest:
            largest = length
            pair = [int(rows[row]), int(columns[column])]
    return largest, sorted(set(pair))
