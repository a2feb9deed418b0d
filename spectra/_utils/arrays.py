"""Array helpers shared by the numerical code."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from spectra._utils.parallel import map_in_threads, run_in_threads

Array = NDArray[Any]
_LARGE = 4_000_000


def chunks(count: int, cells_each: int, budget: int = 4_000_000) -> Iterator[slice]:
    """Slices of `count` items, each small enough that its work arrays hold about `budget` numbers."""
    size = max(1, budget // max(1, cells_each))
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def evenly_spaced(count: int, most: int) -> Array:
    """Up to `most` evenly spaced positions."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def sum_squares(values: Array, axis: int = -1) -> Array:
    moved = values if axis == -1 else np.moveaxis(values, axis, -1)
    return np.einsum("...i,...i->...", moved, moved)


def masked_sums_of_squares(deviations: Array, masks: Array) -> Array:
    """For each row of 0/1 `masks`, each column's sum of squares about the mean of the rows that it marks.

    `deviations` is (rows, columns), `masks` is (fits, rows), and the result is (fits, columns). Centre the
    columns first: a large mean would cancel the digits that matter. Rounding can leave the result for a
    constant column a little either side of zero.
    """
    n_rows = masks.sum(axis=-1, keepdims=True)
    sums = masks @ deviations
    return masks @ deviations**2 - sums**2 / n_rows


def safe_divide(top: Any, bottom: Any) -> Array:
    """top / bottom, and 0 where bottom is 0."""
    shape = np.broadcast_shapes(np.shape(top), np.shape(bottom))
    return np.divide(top, bottom, out=np.zeros(shape), where=bottom != 0)


def column_means(values: Array) -> Array:
    weights, parts = (
        np.full(len(values), 1 / len(values)),
        list(chunks(len(values), values.shape[1], _LARGE // 2)),
    )
    sums = map_in_threads(lambda rows: np.dot(weights[rows], values[rows]), parts, len(parts))
    return np.sum(list(sums), axis=0)


def centred(values: Array) -> Array:
    """Columns less their means; a constant column becomes exactly zero."""
    if values.size < _LARGE or values.ndim != 2:
        shifted = values - values[0]
        shifted -= shifted.mean(axis=0)
        return shifted
    result, means = np.empty(values.shape), column_means(values)
    suspects = np.flatnonzero(values[0] == values[-1])
    constant = suspects[(values[:, suspects] == values[0, suspects]).all(axis=0)]
    means[constant] = values[0, constant]
    parts = chunks(len(values), values.shape[1], _LARGE // 8)
    run_in_threads(lambda rows: np.subtract(values[rows], means, out=result[rows]), parts)
    return result


def column_scales(deviations: Array) -> Array:
    """Standard deviations of centred columns, and 1 for constant ones."""
    scales = np.sqrt(sum_squares(deviations, 0) / max(1, len(deviations) - 1))
    return np.where(scales > 0, scales, 1.0)


def group_means(values: Array, codes: Array) -> Array:
    """The mean row for each code from 0 up."""
    counts = np.bincount(codes)
    members = sparse.csr_array((1 / counts[codes], (codes, np.arange(len(codes)))))
    return members @ values


def first_rows(codes: Array) -> Array:
    return np.unique(codes, return_index=True)[1]


def differs_from_first(values: Array, codes: Array) -> Array:
    """Mask of the rows that differ from the first row with their code."""
    return np.asarray(~np.isclose(values, values[first_rows(codes)][codes], rtol=1e-9, atol=0).all(axis=1))


def squared_distances(first: Array, second: Array) -> Array:
    distances = first @ second.T
    distances *= -2
    distances += sum_squares(first)[:, None]
    distances += sum_squares(second)
    return np.maximum(distances, 0, out=distances)
