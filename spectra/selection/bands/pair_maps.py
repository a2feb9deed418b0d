"""The correlation of a target with an index of every pair of bands."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array, centred, chunks, sum_squares
from spectra._utils.parallel import run_in_threads

SYMBOLS = {"difference": "DI", "ratio": "RI", "normalized_difference": "NDI"}
# Where less than this share of a sum of squares is left by a subtraction, the pair is worked out directly.
_CANCELLED = 1e-7


def index_of(first: Array, second: Array, index: str) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        if index == "ratio":
            return first / second
        return first - second if index == "difference" else (first - second) / (first + second)


def pair_correlations(values: Array, y: Array, index: str) -> Array:
    """Entry (i, j) is for the index of band i with band j; NaN where that index is constant or not
    defined.
    """
    y = centred(y)
    y /= np.sqrt(y @ y)
    bands = np.ascontiguousarray(values.T)
    result = np.empty((len(bands), len(bands)))
    sums = {"difference": _differences, "ratio": _ratios, "normalized_difference": _normalized}[index](
        bands, y
    )

    def work(rows: slice) -> None:
        # Only the ratio needs both orders of a pair: the others change sign.
        columns = slice(0 if index == "ratio" else rows.start, len(bands))
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            products, squares, size = sums(rows, columns)
            doubtful = np.nonzero(~(squares > _CANCELLED * size))
            products /= np.sqrt(squares, out=squares)
            for part in chunks(len(doubtful[0]), len(y), 100_000):
                i, j = doubtful[0][part], doubtful[1][part]
                products[i, j] = _directly(index_of(bands[rows][i], bands[columns][j], index), y)
        if index != "ratio":
            result[columns, rows] = -products.T
        result[rows, columns] = products

    run_in_threads(work, chunks(len(bands), 1, 48))
    return result


def _directly(indices: Array, y: Array) -> Array:
    size = sum_squares(indices)
    indices -= indices.mean(axis=1, keepdims=True)
    squares = sum_squares(indices)
    return np.where(squares > 1e-26 * np.maximum(size, 1e-6), indices @ y / np.sqrt(squares), np.nan)


# Each of these gives a function from two slices of bands to the pairs' products with y, their centred
# sums of squares, and the size of the terms from which those were taken.
def _differences(bands: Array, y: Array) -> Any:
    deviations = bands - bands.mean(axis=1, keepdims=True)
    own, links = sum_squares(deviations), deviations @ y

    def sums(rows: slice, columns: slice) -> tuple[Array, Array, Array]:
        size = own[rows, None] + own[columns]
        return links[rows, None] - links[columns], size - (2 * deviations[rows]) @ deviations[columns].T, size

    return sums


def _ratios(bands: Array, y: Array) -> Any:
    with np.errstate(divide="ignore", over="ignore"):
        inverses = 1 / bands
        inverse_squares = inverses**2

    def sums(rows: slice, columns: slice) -> tuple[Array, Array, Array]:
        products, totals = np.split(np.vstack([bands[rows] * y, bands[rows]]) @ inverses[columns].T, 2)
        size = bands[rows] ** 2 @ inverse_squares[columns].T
        return products, size - totals**2 / len(y), size

    return sums


def _normalized(bands: Array, y: Array) -> Any:
    """(a - b) / (a + b) is a straight function of a / (a + b), which takes one pass less."""
    ones = np.ones(len(y))

    def sums(rows: slice, columns: slice) -> tuple[Array, Array, Array]:
        firsts, seconds = bands[rows], bands[columns]
        products, totals, size = np.empty((3, len(firsts), len(seconds)))
        for part in chunks(len(seconds), len(y), 400_000):
            shares = np.empty_like(others := seconds[part])
            for at, first in enumerate(firsts):
                np.divide(first, np.add(first, others, out=shares), out=shares)
                products[at, part], totals[at, part] = np.dot(shares, y), np.dot(shares, ones)
                size[at, part] = sum_squares(shares)
        return products, size - totals**2 / len(y), size

    return sums
