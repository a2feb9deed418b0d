import numpy as np
import pytest

import spectra as sp
from spectra import transforms as t
from spectra.quality.faulty_scans import faulty_scans
from tests.helpers import close, invented_soils, thrice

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


@pytest.mark.parametrize("quantity", ["reflectance", "absorbance"])
@pytest.mark.parametrize("fault", ["white", "spike", "spike at the end"])
def test_a_white_reference_or_an_impossible_value_is_left_out(quantity, fault):
    soils = invented_soils(60)
    if fault == "white":
        soils.values[7] = np.random.default_rng(1).normal(0.99, 0.002, len(soils.bands))
    if quantity == "absorbance":
        soils = t.Absorbance().transform(soils)
    if fault != "white":
        soils.values[7, 50 if fault == "spike" else -1] = 9999
    with pytest.warns(sp.SpectraWarning, match="faulty scans of 'S0-7'"):
        found = sp.PLS(5).fit(soils, "som")
    close(found.coef_, sp.PLS(5).fit(soils[np.arange(60) != 7], "som").coef_)


def test_a_peat_a_bright_soil_and_a_noisy_end_are_no_faults():
    values = invented_soils(60).values.copy()
    values[0] *= 0.1
    values[1] = np.linspace(0.6, 0.95, values.shape[1])
    values[2, -1] = 3
    assert not faulty_scans(values, "reflectance").any()


def test_a_white_reference_among_replicates_costs_only_that_scan():
    scans = thrice(invented_soils(30))
    scans.values[13] = 0.99
    with pytest.warns(sp.SpectraWarning, match="faulty scans of 'S0-4'"):
        model = sp.calibrate(scans, "som", cv=None)
    assert (model.n_samples_, model.n_scans_) == (30, 89)
