import numpy as np
import pytest

from spectra.numerics.metrics import permutation_p
from spectra.numerics.permutations import permuted_targets
from tests.helpers import close


@pytest.mark.parametrize(("observed", "p"), [(100, 0.01), (95.5, 0.05), (99, 0.02), (0, 1)])
def test_p_is_the_upper_tail(observed, p):
    close(permutation_p(observed, np.arange(1.0, 100)), p)


def test_a_statistic_of_zero_ties_with_zeros():
    close(permutation_p(0.0, np.zeros(9)), 1)


def test_each_statistic_is_compared_with_its_own_column():
    permuted = np.array([[1, 10], [2, 20], [3, 30]])
    close(permutation_p(np.array([5, 15]), permuted), [1 / 4, 3 / 4])


def test_small_differences_within_groups_are_shuffled_there():
    y = 1e-12 * np.arange(1.0, 5)
    shuffled = permuted_targets(y, np.array([0, 0, 1, 1]), 50, np.random.default_rng(0))
    assert set(shuffled[:, 0]) == set(y[:2])
