import numpy as np
import pytest

import spectra as sp
from tests.helpers import close


@pytest.mark.parametrize("orders", ["free", "blocked"])
def test_each_test_equals_vegan_on_the_same_permutations(r, fit, vegan, orders):
    for by, expected in vegan[orders].items():
        test = fit.test(r[orders], by=None if by == "whole" else by)
        table = test.table.dropna()
        close(table["f"], expected["f"])
        close(table["p_value"], expected["p"])


def test_permutations_within_blocks_cannot_see_an_effect_of_the_blocks(r):
    blocks = r["x"]["block"]
    block_effect = np.where(blocks == "p", 5, 0)
    fit = sp.rda(r["Y"].add(block_effect, axis=0), blocks.to_frame())
    assert fit.test(99).p_value == 0.01
    assert fit.test(99, blocks=blocks).p_value == 1
