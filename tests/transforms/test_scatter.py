import numpy as np

from spectra import transforms as t
from tests.helpers import close


def test_snv_equals_its_formula(coarse):
    means = coarse.values.mean(axis=1, keepdims=True)
    spreads = coarse.values.std(axis=1, ddof=1, keepdims=True)
    close(t.SNV().fit_transform(coarse), (coarse.values - means) / spreads)


def test_msc_undoes_each_regression_on_the_mean_spectrum(coarse):
    slopes, offsets = np.polyfit(coarse.values.mean(axis=0), coarse.values.T, 1)
    close(t.MSC().fit_transform(coarse), (coarse.values - offsets[:, None]) / slopes[:, None])


def test_detrend_takes_off_a_fitted_parabola(coarse):
    coefficients = np.polyfit(coarse.bands, coarse.values.T, 2)
    parabolas = np.vander(coarse.bands, 3) @ coefficients
    close(t.Detrend().fit_transform(coarse), coarse.values - parabolas.T)
