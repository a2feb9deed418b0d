import numpy as np
import pytest

import spectra as sp
from spectra import transforms as t
from tests.helpers import close

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")


@pytest.fixture(params=["reflectance", "absorbance"])
def with_a_bad_scan(request, coarse):
    soils = coarse[:80] if request.param == "reflectance" else t.Absorbance().transform(coarse[:80])
    soils.values[7, soils.bands > 1830] = 0
    return soils


JOBS = {
    "calibrate": lambda soils: sp.calibrate(soils, "som", cv=2).validation_.metrics,
    "study": lambda soils: sp.compare_transforms(soils, "som", permutations=0).table["r2_cv"],
    "PLS": lambda soils: sp.PLS().fit(soils, "som").coef_,
}


@pytest.mark.parametrize("job", JOBS)
def test_one_bad_scan_is_named_and_costs_the_others_nothing(with_a_bad_scan, job):
    with pytest.warns(sp.SpectraWarning, match="faulty scans of '8'"):
        found = JOBS[job](with_a_bad_scan)
    close(found, JOBS[job](with_a_bad_scan[np.arange(80) != 7]))


def test_bands_that_are_noisy_in_many_scans_cost_no_scan(coarse):
    coarse.values[::4, 70:74] = -0.01
    coarse.values[1, 74] = -0.01
    coarse.values[2, -2] = 0
    assert sp.calibrate(coarse, "som", cv=None).n_samples_ == 125
