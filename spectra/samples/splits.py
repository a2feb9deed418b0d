"""Which samples to send to the laboratory, and which to keep back for validation."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from spectra._utils.arguments import check_choice, check_count, check_share
from spectra._utils.arrays import Array, centred, chunks, first_rows, group_means, sum_squares
from spectra._utils.messages import format_list, warn
from spectra._utils.progress import progress
from spectra._utils.seed import SEED
from spectra.numerics.embedding import principal_axes
from spectra.samples.design import Design
from spectra.samples.grouping import find_grouping
from spectra.samples.predictors import predictors
from spectra.samples.training_rows import training_rows

_BATCH, _CACHED_VALUES, _EXPLAINED = 48, 12_000_000, 0.99


def kennard_stone(X: Any, n: int, *, metric: str = "euclidean", n_components: int | None = None) -> Array:
    """The positions of `n` samples that span `X`: the two farthest apart, then always the farthest from
    those taken.

    "mahalanobis" measures on `n_components` principal components, by default those with 99% of the variance.
    Replicate scans are averaged, and a sample's position is that of its first scan.

    >>> kennard_stone([[0], [1], [4], [10]], 3).tolist()
    [0, 3, 2]
    """
    samples = find_grouping(X).sample_codes
    return first_rows(samples)[_take(_Distances(_points(X, samples, metric, n_components)), n)]


def spxy(X: Any, target: Any, n: int, *, metric: str = "euclidean", n_components: int | None = None) -> Array:
    """As `kennard_stone`, on the sum of the distances in `X` and in `target`, each over its largest."""
    data = training_rows(X, target)
    for note in data.notes(averaged=False):
        warn(note)
    points = _points(data.rows_of(predictors(X, target)), data.sample_codes, metric, n_components)
    return data.kept[data.first_scans[_take(_Joint.of(points, data.average(data.y)), n)]]


def split(
    X: Any, validation: float = 0.25, *, groups: Any = None, method: str = "kennard_stone", target: Any = None
) -> tuple[Array, Array]:
    """The positions of a calibration and a validation set, with replicates and `groups` kept whole.

    `validation` is a share of the samples. `method` is "kennard_stone", "spxy" (with a `target`) or "random".
    The first two put the extremes into the calibration set, so errors on the rest run a little low.

    >>> [part.tolist() for part in split([[0], [1], [4], [10]])]
    [[0, 2, 3], [1]]
    """
    check_share("validation", validation)
    check_choice("method", method, ("kennard_stone", "spxy", "random"))
    group_ids, samples = (grouping := find_grouping(X, groups)).group_ids, grouping.sample_codes
    sizes = np.bincount(group_ids[first_rows(samples)])
    if len(sizes) < 2:
        raise ValueError("A split needs at least two groups or samples, but all rows belong to one.")
    order: Iterator[int] = iter(np.random.default_rng(SEED).permutation(len(sizes)))
    if method != "random":
        points = _points(predictors(X, target, groups), group_ids, "euclidean", None)
        distances = (
            _Distances(points)
            if method == "kennard_stone"
            else _Joint.of(points, _complete(X, target, group_ids))
        )
        order = _farthest_first(distances)
    taken, room = np.zeros(len(sizes), bool), (1 - validation) * sizes.sum()
    for unit in islice(order, len(sizes) - 1):
        if sizes[unit] / 2 > room and taken.any():
            break
        taken[unit], room = True, room - sizes[unit]
    return np.flatnonzero(taken[group_ids]), np.flatnonzero(~taken[group_ids])


def _complete(X: Any, target: Any, group_ids: Array) -> Array:
    data = training_rows(X, target)
    if data.n_missing:
        raise ValueError(
            f"SPXY needs {format_list(data.names)} in every row, but {data.n_missing} lack it. Leave them "
            "out."
        )
    return group_means(data.y, group_ids)


def _points(X: Any, codes: Array, metric: str, n_components: int | None) -> Array:
    check_choice("metric", metric, ("euclidean", "mahalanobis"))
    values = Design.learn(X, "Sampling")[1]
    points = centred(values if codes.max() + 1 == len(values) else group_means(values, codes))
    if metric == "euclidean":
        if n_components is not None:
            raise ValueError("n_components belongs to metric='mahalanobis'. Give that too, or leave it out.")
        return points
    if n_components is not None:
        check_count("n_components", n_components)
    squares, axes = principal_axes(points, n_components or points.shape[1])
    count = n_components or int(np.searchsorted(squares.cumsum(), _EXPLAINED * squares.sum())) + 1
    return points @ (axes / np.sqrt(squares))[:, :count]


class _Distances:
    """Squared Euclidean distances between centred points, as one matrix product."""

    def __init__(self, points: Array) -> None:
        self.points, self.squares = points, sum_squares(points)

    def __len__(self) -> int:
        return len(self.points)

    def between(self, rows: Any, columns: Any = slice(None)) -> Array:
        result = (-2 * self.points[rows]) @ self.points[columns].T
        result += self.squares[rows, None]
        result += self.squares[columns]
        return result

    @property
    def radii(self) -> Array:
        return np.sqrt(self.squares)

    @staticmethod
    def length(value: float) -> float:
        return float(np.sqrt(max(value, 0)))


@dataclass
class _Joint:
    """SPXY's distance: a weighted sum of two Euclidean ones."""

    parts: list[tuple[_Distances, float]]
    length = float

    @classmethod
    def of(cls, points: Array, y: Array) -> "_Joint":
        parts = _Distances(points), _Distances(centred(y.reshape(len(y), -1)))
        return cls([(part, 1 / (_farthest_pair(part)[0] or 1)) for part in parts])

    def __len__(self) -> int:
        return len(self.parts[0][0])

    def between(self, rows: Any, columns: Any = slice(None)) -> Array:
        first, second = (np.sqrt(np.abs(part.between(rows, columns))) * weight for part, weight in self.parts)
        return first + second

    @property
    def radii(self) -> Array:
        return np.sum([part.radii * weight for part, weight in self.parts], axis=0)


def _farthest_pair(distances: _Distances | _Joint) -> tuple[float, list[int]]:
    """No two points are farther apart than the sum of their radii, which rules most pairs out."""
    radii = distances.radii
    order, best, pair = np.argsort(-radii, kind="stable"), -1.0, [0, 0]
    for part in chunks(len(order), 1, int(np.clip(2_000_000 // len(order), 32, 128))):
        rows, later = order[part], order[part.start :]
        columns = later[radii[later] + radii[rows[0]] >= best]
        if not len(columns):
            break
        block = distances.between(rows, columns)
        row, column = np.unravel_index(block.argmax(), block.shape)
        if (length := distances.length(block[row, column])) > best:
            best, pair = length, [int(rows[row]), int(columns[column])]
    return best, sorted(set(pair))


def _farthest_first(distances: _Distances | _Joint) -> Iterator[int]:
    """Distances are worked out for the likeliest next picks together, since single rows are slow."""
    waiting, nearest = _farthest_pair(distances)[1], np.full(len(distances), np.inf)
    known: dict[int, Array] = {}
    for _ in range(len(distances)):
        yield (pick := waiting.pop(0) if waiting else int(nearest.argmax()))
        if pick not in known:
            if len(known) * len(nearest) > _CACHED_VALUES:
                known.clear()
            chances = nearest.copy()
            chances[list(known)], chances[pick] = -np.inf, np.inf
            count = min(_BATCH if np.isfinite(nearest[pick]) else 1, len(nearest))
            likely = np.union1d(np.argpartition(chances, -count)[-count:], [pick])
            # Copies, so that a row that has been used frees its memory.
            known.update(zip(likely.tolist(), map(np.copy, distances.between(likely)), strict=True))
        np.minimum(nearest, known.pop(pick), out=nearest)
        nearest[pick] = -np.inf


def _take(distances: _Distances | _Joint, n: int) -> Array:
    check_count("n", n)
    if n > len(distances):
        raise ValueError(f"n is {n:,}, but there are only {len(distances):,} samples to choose from.")
    return np.fromiter(progress(islice(_farthest_first(distances), n), "Samples", n), int, n)
