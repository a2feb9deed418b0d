"""PLS with all the components that the data hold is least squares, and finds no more."""

import numpy as np
import pytest

from spectra.numerics.pls_kernel import direct_kernel, extract_components, gram_kernel
from tests.helpers import close

KERNELS = {"gram": lambda X: gram_kernel(X @ X.T), "direct": lambda X: direct_kernel(X, None)}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("unit", [1e-8, 1, 1e8])
@pytest.mark.parametrize(("n_rows", "rank"), [(20, 3), (6, 5)], ids=["few factors", "few rows"])
def test_components_stop_at_the_rank_with_the_shortest_least_squares_solution(kernel, unit, n_rows, rank):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, rank)) @ rng.normal(size=(rank, 12))
    X = unit * (X - X.mean(axis=0))
    y = unit * rng.normal(size=n_rows)
    components = extract_components(KERNELS[kernel](X), y[None], np.ones((1, n_rows)), 8)
    assert components.scores[0].any(axis=1).sum() == rank
    close(components.dual_coefficients(8)[0, 0] @ X, np.linalg.pinv(X, 1e-10) @ y, 1e-6)
