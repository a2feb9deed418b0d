"""The correlation of a target with an index of every pair of bands.

With y centred and of length 1, r = Σ(index × y) / √Σ(index − its mean)². Each kind of index has its own
quick way to those two sums for a block of pairs.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spectra._utils.arrays import Array, centred, chunks, sum_squares
from spectra._utils.parallel import run_in_threads

SYMBOLS = {"difference": "DI", "ratio": "RI", "normalized_difference": "NDI"}

# Where less than this share of a sum of squares is left by a subtraction, the pair is worked out directly.
_MIN_SHARE_LEFT = 1e-7
# An index is constant if its centred sum of squares is below this share of its plain one. The plain one
# counts as no less than the floor, so that an index made only of rounding errors is constant too.
_MIN_RELATIVE_SQUARES = 1e-26
_SQUARES_FLOOR = 1e-6
# Sizes of the pieces of work, which keep them in the processor's cache.
_ROWS_PER_BLOCK = 48
_DIRECT_VALUES_AT_ONCE = 100_000
_SHARES_AT_ONCE = 400_000


class _Sums(NamedTuple):
    """Sums over the samples, each (first bands, second bands)."""

    products: Array  # of the index with y
    squares: Array  # of the index about its mean
    raw_squares: Array  # the term from which `squares` was left by a subtraction


# Takes a slice of first bands and a slice of second bands.
_SumsOfBlock = Callable[[slice, slice], _Sums]


def index_of(first: Array, second: Array, index: str) -> Array:
    """The index of two bands' values. It is infinite or NaN where it divides by 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if index == "difference":
            return first - second
        if index == "ratio":
            return first / second
        return (first - second) / (first + second)


def pair_correlations(values: Array, y: Array, index: str) -> Array:
    """Entry (i, j) is for the index of band i with band j; NaN where that is constant or not defined."""
    y = centred(y)
    y /= np.sqrt(y @ y)
    by_band = np.ascontiguousarray(values.T)  # (bands, samples)
    n_bands = len(by_band)
    sums_of_block = _QUICK_SUMS[index](by_band, y)
    # Only the ratio needs both orders of a pair: the others change sign.
    is_antisymmetric = index != "ratio"
    correlations = np.empty((n_bands, n_bands))

    def fill(rows: slice) -> None:
        columns = slice(rows.start if is_antisymmetric else 0, n_bands)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            sums = sums_of_block(rows, columns)
            block = _correlate_block(sums, by_band[rows], by_band[columns], y, index)
        if is_antisymmetric:
            correlations[columns, rows] = -block.T
        correlations[rows, columns] = block

    run_in_threads(fill, chunks(n_bands, 1, _ROWS_PER_BLOCK))
    return correlations


def _correlate_block(sums: _Sums, firsts: Array, seconds: Array, y: Array, index: str) -> Array:
    """r from the quick sums, which are overwritten, and directly where those have lost too many digits."""
    is_accurate = sums.squares > _MIN_SHARE_LEFT * sums.raw_squares
    lengths = np.sqrt(sums.squares, out=sums.squares)
    r = np.divide(sums.products, lengths, out=sums.products)

    inaccurate_rows, inaccurate_columns = np.nonzero(~is_accurate)
    for batch in chunks(len(inaccurate_rows), len(y), _DIRECT_VALUES_AT_ONCE):
        rows = inaccurate_rows[batch]
        columns = inaccurate_columns[batch]
        indices = index_of(firsts[rows], seconds[columns], index)
        r[rows, columns] = _correlate_directly(indices, y)
    return r


def _correlate_directly(indices: Array, y: Array) -> Array:
    """r for each row of `indices`, which is (pairs, samples) and is overwritten."""
    raw_squares = sum_squares(indices)
    indices -= indices.mean(axis=1, keepdims=True)
    squares = sum_squares(indices)
    varies = squares > _MIN_RELATIVE_SQUARES * np.maximum(raw_squares, _SQUARES_FLOOR)
    return np.where(varies, indices @ y / np.sqrt(squares), np.nan)


def _difference_sums(by_band: Array, y: Array) -> _SumsOfBlock:
    """For centred bands, Σ(a − b)y = Σay − Σby and Σ(a − b)² = Σa² + Σb² − 2Σab."""
    deviations = by_band - by_band.mean(axis=1, keepdims=True)
    band_squares = sum_squares(deviations)
    band_products = deviations @ y

    def sums_of_block(rows: slice, columns: slice) -> _Sums:
        products = band_products[rows, None] - band_products[columns]
        raw_squares = band_squares[rows, None] + band_squares[columns]
        cross_terms = (2 * deviations[rows]) @ deviations[columns].T
        return _Sums(products, raw_squares - cross_terms, raw_squares)

    return sums_of_block


def _ratio_sums(by_band: Array, y: Array) -> _SumsOfBlock:
    """As a / b is a × (1 / b), every sum over the samples is a matrix product."""
    with np.errstate(divide="ignore", over="ignore"):
        inverses = 1 / by_band
        inverse_squares = inverses**2

    def sums_of_block(rows: slice, columns: slice) -> _Sums:
        firsts = by_band[rows]
        # One product for both Σ(a / b)y and Σ(a / b) reads the inverses only once.
        stacked = np.vstack([firsts * y, firsts])
        products, totals = np.split(stacked @ inverses[columns].T, 2)
        raw_squares = firsts**2 @ inverse_squares[columns].T
        return _Sums(products, raw_squares - totals**2 / len(y), raw_squares)

    return sums_of_block


def _normalized_difference_sums(by_band: Array, y: Array) -> _SumsOfBlock:
    """(a − b) / (a + b) = 2a / (a + b) − 1, so the share a / (a + b) has the same r and takes a pass less."""
    ones = np.ones(len(y))

    def sums_of_block(rows: slice, columns: slice) -> _Sums:
        firsts = by_band[rows]
        all_seconds = by_band[columns]
        products, totals, raw_squares = np.empty((3, len(firsts), len(all_seconds)))
        for batch in chunks(len(all_seconds), len(y), _SHARES_AT_ONCE):
            seconds = all_seconds[batch]
            shares = np.empty_like(seconds)
            for row, first in enumerate(firsts):
                np.add(first, seconds, out=shares)
                np.divide(first, shares, out=shares)
                products[row, batch] = np.dot(shares, y)
                totals[row, batch] = np.dot(shares, ones)
                raw_squares[row, batch] = sum_squares(shares)
        return _Sums(products, raw_squares - totals**2 / len(y), raw_squares)

    return sums_of_block


_QUICK_SUMS = {
    "difference": _difference_sums,
    "ratio": _ratio_sums,
    "normalized_difference": _normalized_difference_sums,
}
