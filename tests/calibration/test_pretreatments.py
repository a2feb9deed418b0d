import numpy as np
import pytest
from scipy import stats
from scipy.signal import savgol_filter

import spectra as sp
from spectra.calibration import pretreatments
from spectra.calibration.binning import Binning
from spectra.calibration.pretreatments import Pretreated
from spectra.core.input_spec import InputSpec
from tests.helpers import close

BANDS = np.arange(1000.0, 1600, 5)
SPECTRA = sp.Spectra(np.random.default_rng(0).uniform(0.2, 0.6, (4, len(BANDS))), BANDS)
ABSORBANCE = -np.log10(SPECTRA.values)


def snv(rows):
    return stats.zscore(rows, axis=1, ddof=1)


def derivative(rows, order, points):
    return savgol_filter(rows, points, 2, deriv=order, delta=5)


@pytest.mark.parametrize(
    ("pretreatment", "expected"),
    [
        (pretreatments.AS_BINNED, ABSORBANCE),
        (pretreatments.AS_REFLECTANCE, SPECTRA.values),
        (pretreatments.NORMAL_VARIATE, snv(ABSORBANCE)),
        (pretreatments.FIRST_DERIVATIVE, derivative(ABSORBANCE, 1, 5)),
        (pretreatments.BROAD_FIRST_DERIVATIVE, derivative(ABSORBANCE, 1, 11)),
        (pretreatments.FIRST_DERIVATIVE_OF_SNV, derivative(snv(ABSORBANCE), 1, 5)),
        (pretreatments.SNV_OF_FIRST_DERIVATIVE, snv(derivative(ABSORBANCE, 1, 5))),
        (pretreatments.SECOND_DERIVATIVE, derivative(ABSORBANCE, 2, 9)),
    ],
    ids=lambda item: getattr(item, "name", ""),
)
def test_each_equals_scipy_with_its_stated_window(pretreatment, expected):
    binning = Binning.learn(InputSpec.of(SPECTRA))
    close(Pretreated(binning(SPECTRA.values), binning)[pretreatment], expected)


def test_a_fine_grid_is_averaged_to_five_nm():
    bands = np.arange(1000.0, 1600)
    values = np.random.default_rng(0).uniform(0.2, 0.6, (3, 600))
    binning = Binning.learn(InputSpec.of(sp.Spectra(values, bands)))
    close(binning.bands, bands[2::5])
    close(binning(values), -np.log10(values.reshape(3, -1, 5).mean(axis=2)))
