"""Array helpers shared by the numerical code."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from spectra._utils.parallel import map_in_threads, run_in_threads

Array = NDArray[Any]
# From this many numbers on, an array is worth sharing out between threads.
_LARGE = 4_000_000


def chunks(count: int, cells_each: int, budget: int = 4_000_000) -> Iterator[slice]:
    """Slices of `count` items, each small enough that its work arrays hold about `budget` numbers."""
    chunk_size = max(1, budget // max(1, cells_each))
    for start in range(0, count, chunk_size):
        yield slice(start, min(start + chunk_size, count))


def evenly_spaced(count: int, max_count: int) -> Array:
    """Up to `max_count` evenly spaced positions among `count`, from the first to the last."""
    positions = np.linspace(0, count - 1, min(count, max_count))
    return positions.round().astype(int)


def spaced_rows(values: Array, max_rows: int) -> Array:
    """Up to `max_rows` evenly spaced rows, to stand for a large set."""
    return values[evenly_spaced(len(values), max_rows)]


def count_leading(mask: Array) -> int:
    """How many values are true before the first that is false."""
    return len(mask) if mask.all() else int(np.argmin(mask))


def sum_squares(values: Array, axis: int = -1) -> Array:
    """The sum of squares along an axis, without making an array of the squares."""
    if axis != -1:
        values = np.moveaxis(values, axis, -1)
    return np.einsum("...i,...i->...", values, values)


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
    """Each column's mean, by matrix products that run in threads."""
    n_rows, n_columns = values.shape
    weights = np.full(n_rows, 1 / n_rows)
    row_chunks = list(chunks(n_rows, n_columns, _LARGE // 2))

    def share_of_means(rows: slice) -> Array:
        return np.dot(weights[rows], values[rows])

    shares = map_in_threads(share_of_means, row_chunks, len(row_chunks))
    return np.sum(list(shares), axis=0)


def centred(values: Array) -> Array:
    """Columns less their means; a constant column becomes exactly zero."""
    if values.size >= _LARGE and values.ndim == 2:
        return _centred_in_threads(values)
    # The mean of equal numbers can be off by rounding, but not if they are all zero.
    deviations = values - values[0]
    deviations -= deviations.mean(axis=0)
    return deviations


def _centred_in_threads(values: Array) -> Array:
    n_rows, n_columns = values.shape
    means = column_means(values)
    constant = _constant_columns(values)
    means[constant] = values[0, constant]
    deviations = np.empty(values.shape)

    def subtract_means(rows: slice) -> None:
        np.subtract(values[rows], means, out=deviations[rows])

    run_in_threads(subtract_means, chunks(n_rows, n_columns, _LARGE // 8))
    return deviations


def _constant_columns(values: Array) -> Array:
    # Only a column that ends as it starts needs to be read in full.
    candidates = np.flatnonzero(values[0] == values[-1])
    equals_first_row = values[:, candidates] == values[0, candidates]
    return candidates[equals_first_row.all(axis=0)]


def column_scales(deviations: Array) -> Array:
    """Standard deviations of centred columns, and 1 for constant ones."""
    degrees_of_freedom = max(1, len(deviations) - 1)
    scales = np.sqrt(sum_squares(deviations, axis=0) / degrees_of_freedom)
    return np.where(scales > 0, scales, 1.0)


def group_means(values: Array, codes: Array) -> Array:
    """The mean row for each code from 0 up."""
    group_sizes = np.bincount(codes)
    weights = 1 / group_sizes[codes]
    rows = np.arange(len(codes))
    averaging = sparse.csr_array((weights, (codes, rows)))  # (groups, rows)
    return averaging @ values


def first_rows(codes: Array) -> Array:
    """The position of the first row with each code, from the lowest code up."""
    _, positions = np.unique(codes, return_index=True)
    return positions


def differs_from_first(values: Array, codes: Array) -> Array:
    """Mask of the rows that differ from the first row with their code."""
    first_of_each_code = values[first_rows(codes)]
    agrees = np.isclose(values, first_of_each_code[codes], rtol=1e-9, atol=0)
    return np.asarray(~agrees.all(axis=1))


def squared_distances(first: Array, second: Array) -> Array:
    """From each row a of `first` to each row b of `second`, as |a|² − 2a·b + |b|²."""
    distances = first @ second.T
    distances *= -2
    distances += sum_squares(first)[:, None]
    distances += sum_squares(second)
    # Rounding can take the distance between equal rows below zero.
    return np.maximum(distances, 0, out=distances)
