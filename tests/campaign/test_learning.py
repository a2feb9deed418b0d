import numpy as np
import pytest

import spectra as sp
from spectra.campaign.learning import _exponents
from tests.helpers import close, invented_soils, rmse


@pytest.fixture(scope="module")
def soils():
    return invented_soils(160)


@pytest.fixture(scope="module")
def curve(soils):
    return sp.learning_curve(soils, np.where(np.arange(160) < 30, soils.samples["som"], np.nan))


def test_the_forecast_holds_the_error_that_more_values_give(soils, curve):
    # Enough new soils that their own error is known well.
    new = invented_soils(2000, seed=1)
    predicted = sp.calibrate(soils[:60], "som", cv=None).assess(new)["prediction"]
    row = curve.table.set_index("n").loc[60]
    assert row["lower"] < rmse(predicted, new.samples["som"]) < row["upper"]


def test_needed_reads_the_forecast_backwards(curve):
    assert curve.needed(curve.table.set_index("n").loc[60, "rmse"]) == 30


def test_an_error_out_of_reach_is_said_to_be(curve):
    with pytest.warns(sp.SpectraWarning, match="out of reach: even 120 analyses"):
        assert curve.needed(0.01) is None


def test_the_plot_draws_the_measured_errors(curve):
    close(curve.plot().lines[0].get_ydata(), curve.table.query("not forecast")["rmse"])


def test_a_flat_and_certain_curve_is_forecast_to_stay_flat():
    close(_exponents(np.log([1e12, 2e12, 4e12]), np.zeros((1001, 3)))[0], 0)
