import numpy as np
import pytest

import spectra as sp


def test_a_footnoted_number_does_not_make_a_factor(coarse):
    coarse.samples["clay"] = ["31*", *coarse.samples.clay[1:].map("{:.0f}".format)]
    with pytest.raises(ValueError, match=r"'clay'.*sample '1' has '31\*'"):
        sp.rda(coarse, "clay")


def test_spellings_of_one_site(coarse):
    coarse.samples["site"] = ["farm1", *np.resize(["Farm 1", "Farm 2", "Farm 3"], 124)]
    with pytest.warns(sp.SpectraWarning, match="'farm1'"):
        assert len(sp.folds(coarse, groups="site")) == 3
    with pytest.raises(ValueError, match="'Farm 1', 'farm1'"):
        sp.rda(coarse, "site")
