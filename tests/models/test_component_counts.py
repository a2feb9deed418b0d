import pytest

import spectra as sp


@pytest.mark.parametrize("count", [0, 4])
def test_vip_refuses_components_that_the_model_lacks(coarse, count):
    with pytest.raises(ValueError, match="n_components"):
        sp.PLS(3).fit(coarse, "som").vip(count)


def test_local_pls_refuses_a_reversed_range(coarse):
    with pytest.raises(ValueError, match="fewest, most"):
        sp.LocalPLS(n_components=(20, 5)).fit(coarse, "som")
