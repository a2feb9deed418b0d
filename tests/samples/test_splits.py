import numpy as np
import pytest

import spectra as sp


@pytest.mark.parametrize("method", ["kennard_stone", "spxy", "random"])
def test_a_split_keeps_groups_whole(coarse, method):
    groups = np.arange(125) // 4
    known, new = sp.split(coarse, 0.3, groups=groups, method=method, target="som")
    assert sorted([*known, *new]) == list(range(125))
    assert abs(len(new) - 37.5) <= 4
    assert not set(groups[known]) & set(groups[new])
