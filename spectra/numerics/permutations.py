"""Seeded permutations of whole samples."""

import numpy as np

from spectra._utils.arrays import Array, first_rows


def permute_within(blocks: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` rows of positions, each shuffled inside every block and never between blocks."""
    # Blocks are whole numbers, so a random fraction changes the sorted order only inside a block.
    sort_keys = blocks + rng.random((count, len(blocks)))
    shuffled_by_block = np.argsort(sort_keys, axis=1)
    unshuffled_by_block = np.argsort(blocks, kind="stable")

    orders = np.empty_like(shuffled_by_block)
    orders[:, unshuffled_by_block] = shuffled_by_block
    return orders


def permuted_targets(y: Array, groups: Array, count: int, rng: np.random.Generator) -> Array:
    """Shuffle `y` within groups, or between whole groups where it is constant in them."""
    group_values = y[first_rows(groups)]
    constant_in_groups = np.allclose(group_values[groups], y, rtol=1e-9, atol=0)
    if not constant_in_groups:
        return y[permute_within(groups, count, rng)]

    one_block = np.zeros(len(group_values), int)
    shuffled_values = group_values[permute_within(one_block, count, rng)]  # (permutations, groups)
    return shuffled_values[:, groups]
