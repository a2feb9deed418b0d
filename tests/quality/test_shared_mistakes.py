import numpy as np
import pytest

import spectra as sp
from tests.helpers import invented_soils

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")
SOILS = invented_soils(120)
SOM = SOILS.samples.som.to_numpy()
PH = (5 + np.log1p(SOM) + np.random.default_rng(0).normal(0, 0.1, 120)).round(2)


def with_batch(y, size, factor):
    return np.where(np.arange(len(y)) < size, y * factor, y)


def left_out(soils, y):
    suspects = sp.Calibrator().fit(soils, y).suspects_
    return suspects[~suspects["used"]]


@pytest.mark.parametrize(("size", "factor"), [(8, 10), (20, 10), (36, 10), (20, 0.1), (20, 100)])
def test_a_batch_in_another_unit_is_left_out(size, factor):
    wrong = left_out(SOILS, with_batch(SOM, size, factor))
    assert set(wrong.index) == set(SOILS.samples.index[:size])
    assert wrong["reason"].str.contains("slipped decimal").all()


@pytest.mark.parametrize("size", [1, 8, 30])
def test_zeros_for_not_measured_are_left_out(size):
    wrong = left_out(SOILS, with_batch(PH, size, 0))
    assert set(wrong.index) == set(SOILS.samples.index[:size])
    assert wrong["reason"].str.contains("missing value").all()


def test_a_batch_is_found_in_every_fold():
    assert sp.calibrate(SOILS, with_batch(SOM, 20, 10), cv=3).validation_.metrics["r2"] > 0.9


@pytest.mark.parametrize("n_peats", [3, 8, 20])
def test_several_peats_are_kept(n_peats):
    values = SOILS.values.copy()
    values[:n_peats] *= np.interp(SOILS.bands, [420, 900, 1700, 2500], [0.25, 0.35, 0.75, 0.55])
    assert left_out(SOILS.replace(values=values), with_batch(SOM, n_peats, 10)).empty


@pytest.mark.parametrize("share_of_zeros", [0.3, 0.7, 0.88])
def test_true_zeros_and_the_values_above_them_are_kept(share_of_zeros):
    suspects = sp.Calibrator().fit(SOILS, (SOM - np.quantile(SOM, share_of_zeros)).clip(0)).suspects_
    assert suspects["used"].all()
    assert not suspects.loc[suspects["value"] == 0, "reason"].str.contains("slipped").any()


def test_a_zero_that_the_spectrum_speaks_against_is_no_slip():
    y = (SOM - 2).clip(0)
    y[SOM.argmax()] = 0
    reason = sp.Calibrator().fit(SOILS, y).suspects_["reason"].iloc[0]
    assert "slipped" not in reason
