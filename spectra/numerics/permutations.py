"""Seeded permutations of whole samples."""

import numpy as np

from spectra._utils.arrays import Array, first_rows


def permute_within(blocks: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` rows of positions, each shuffled inside every block and never between blocks."""
    shuffled = np.argsort(blocks + rng.random((count, len(blocks))), axis=1)
    orders = np.empty_like(shuffled)
    orders[:, np.argsort(blocks, kind="stable")] = shuffled
    return orders


def permuted_targets(y: Array, groups: Array, count: int, rng: np.random.Generator) -> Array:
    """Shuffle `y` within groups, or between whole groups where it is constant in them."""
    per_group = y[first_rows(groups)]
    if np.allclose(per_group[groups], y, rtol=1e-9, atol=0):
        return per_group[permute_within(np.zeros(len(per_group), int), count, rng)][:, groups]
    return y[permute_within(groups, count, rng)]
