import numpy as np

from spectra.numerics.permutations import permute_within, permuted_targets

GROUPS = np.array([1, 0, 1, 0, 1, 2])


def test_every_order_within_blocks_occurs_and_no_other():
    orders = permute_within(GROUPS, 300, np.random.default_rng(0))
    assert (np.sort(orders, axis=1) == np.arange(6)).all()
    assert (GROUPS[orders] == GROUPS).all()
    assert len(np.unique(orders, axis=0)) == 2 * 6


def test_a_target_that_is_constant_in_groups_moves_between_whole_groups():
    shuffled = permuted_targets(10.0 * GROUPS, GROUPS, 100, np.random.default_rng(0))
    assert (shuffled[:, 0] == shuffled[:, 4]).all()
    assert set(shuffled[:, 5]) == {0, 10, 20}


def test_a_target_that_varies_in_groups_stays_in_them():
    shuffled = permuted_targets(np.arange(6.0), GROUPS, 100, np.random.default_rng(0))
    assert set(shuffled[:, 0]) == {0, 2, 4}
