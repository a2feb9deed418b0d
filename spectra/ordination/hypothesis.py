"""The pseudo-F test of constrained variance, by permuting the residuals of the conditions.

Reference: Legendre, Oksanen and ter Braak (2011), Methods in Ecology and Evolution 2, 269–277.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypedDict

import numpy as np

from spectra._utils.arrays import Array, chunks, sum_squares
from spectra._utils.progress import progress
from spectra.numerics.least_squares import residuals
from spectra.numerics.metrics import f_statistic, permutation_p

# Permutations are fitted in batches whose work arrays hold about this many numbers (24 MB).
_BATCH_CELLS = 3_000_000


class FTest(TypedDict):
    """One row of a table of tests."""

    df: int
    variance: float
    f: float
    p_value: float


@dataclass
class Hypothesis:
    """That the predictors explain nothing of the responses, once the conditions are allowed for.

    Both bases are orthonormal, and orthogonal to each other. A least-squares fit is then a product,
    `basis.T @ responses`, and the squares of these coordinates add up to its sum of squares.
    In each test, `orders` has a row of sample positions for each permutation.
    """

    responses: Array  # (samples, responses), centred
    condition_basis: Array  # (samples, rank of the conditions)
    predictor_basis: Array  # (samples, rank that the predictors add)

    def test(self, orders: Array) -> FTest:
        """Test all that the predictors explain."""
        df = self.predictor_basis.shape[1]
        return self._permutation_tests(orders, [_total_squares], [df])[0]

    def test_first_axis(self, orders: Array) -> FTest:
        """Test the largest constrained eigenvalue."""
        return self._permutation_tests(orders, [_first_axis_squares], [1])[0]

    def test_subspaces(self, orders: Array, bases: list[Array]) -> list[FTest]:
        """Test parts of the predictors' space, each against the residuals of the whole model."""
        rotations = [basis.T @ self.predictor_basis for basis in bases]
        measures = [partial(_subspace_squares, rotation) for rotation in rotations]
        dfs = [basis.shape[1] for basis in bases]
        return self._permutation_tests(orders, measures, dfs)

    def _permutation_tests(
        self, orders: Array, measures: Sequence[Callable[[Array], Array]], dfs: list[int]
    ) -> list[FTest]:
        """A test for each of `measures`, which turn the predictors' coordinates into a sum of squares."""
        n_samples = len(self.responses)
        df_residual = n_samples - self.condition_basis.shape[1] - self.predictor_basis.shape[1] - 1

        # Row 0 holds the samples as they were observed.
        orders = np.vstack([np.arange(n_samples), orders])
        explained, unexplained = self._sums_of_squares(orders, measures)
        f = f_statistic(explained, np.array(dfs), unexplained[:, None], df_residual)  # (orders, tests)
        p_values = permutation_p(f[0], f[1:])
        variances = explained[0] / (n_samples - 1)

        tests = []
        for number, df in enumerate(dfs):
            p_value = p_values[number] if df > 0 else np.nan
            tests.append(FTest(df=df, variance=variances[number], f=f[0, number], p_value=p_value))
        return tests

    def _sums_of_squares(
        self, orders: Array, measures: Sequence[Callable[[Array], Array]]
    ) -> tuple[Array, Array]:
        """For each order: the sum of squares by each of `measures`, and what the whole model leaves."""
        reduced_residuals = residuals(self.responses, self.condition_basis)
        total = np.vdot(reduced_residuals, reduced_residuals)
        model_basis = np.hstack([self.condition_basis, self.predictor_basis])
        condition_rank = self.condition_basis.shape[1]

        explained = np.empty((len(orders), len(measures)))
        unexplained = np.empty(len(orders))
        cells_per_order = model_basis.shape[1] * max(reduced_residuals.shape)
        batches = list(chunks(len(orders), cells_per_order, _BATCH_CELLS))
        for batch in progress(batches, "Permutations"):
            coordinates = _permuted_coordinates(model_basis, reduced_residuals, orders[batch])
            unexplained[batch] = total - _total_squares(coordinates)
            predictor_coordinates = coordinates[:, condition_rank:]
            for number, measure in enumerate(measures):
                explained[batch, number] = measure(predictor_coordinates)
        # Rounding can take a perfect fit below zero.
        return explained, unexplained.clip(min=0)


def compress_responses(responses: Array) -> Array:
    """A narrower matrix with the same YYᵀ, which is all that the tests depend on."""
    n_samples, n_responses = responses.shape
    if n_responses <= 2 * n_samples:
        # The factorisation would cost more than it saves.
        return responses
    return np.transpose(np.linalg.qr(responses.T, mode="r"))


def _permuted_coordinates(basis: Array, responses: Array, orders: Array) -> Array:
    """`basis.T @ responses[order]` for each order, with shape (orders, basis columns, responses)."""
    n_samples, rank = basis.shape
    n_orders = len(orders)

    # Moving the few columns of the basis the other way is the same as moving the many responses.
    moved_basis = np.empty((rank, n_orders, n_samples))
    order_numbers = np.arange(n_orders)[:, None]
    moved_basis[:, order_numbers, orders] = basis.T[:, None]

    # One large product is much quicker than one for each order.
    products = moved_basis.reshape(-1, n_samples) @ responses
    return products.reshape(rank, n_orders, -1).transpose(1, 0, 2)


def _total_squares(coordinates: Array) -> Array:
    return sum_squares(coordinates).sum(axis=1)


def _subspace_squares(rotation: Array, coordinates: Array) -> Array:
    return _total_squares(rotation @ coordinates)


def _first_axis_squares(coordinates: Array) -> Array:
    cross_products = coordinates @ coordinates.transpose(0, 2, 1)
    ascending_eigenvalues = np.linalg.eigvalsh(cross_products)
    return ascending_eigenvalues[:, -1]
