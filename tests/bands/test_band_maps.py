import numpy as np
import pytest
from scipy.signal import savgol_filter

from spectra.bands.filters import interpolation, locate, savitzky_golay
from tests.helpers import close

BANDS = np.arange(400.0, 700, 2)
VALUES = np.random.default_rng(0).random((3, 150))
ONE_RUN = [slice(0, 150)]


@pytest.mark.parametrize(("degree", "order"), [(2, 0), (2, 1), (3, 2), (4, 3)])
def test_savitzky_golay_agrees_with_scipy_in_each_run(degree, order):
    runs = [slice(0, 60), slice(60, 150)]
    expected = [savgol_filter(VALUES[:, run], 11, degree, deriv=order, delta=2) for run in runs]
    close(savitzky_golay(BANDS, runs, 20, degree, order)(VALUES), np.hstack(expected))


@pytest.mark.parametrize("window", [1, 20, 1000])
def test_the_slope_of_a_parabola_is_exact_on_an_uneven_axis(window):
    bands = BANDS + VALUES[0]
    close(savitzky_golay(bands, ONE_RUN, window, 2, 1)(bands[None] ** 2)[0], 2 * bands)


def test_interpolation_through_two_points_is_numpys():
    at = np.linspace(400, 698, 37)
    close(interpolation(BANDS, ONE_RUN, at, 2)(VALUES)[0], np.interp(at, BANDS, VALUES[0]))


def test_interpolation_through_four_points_reproduces_a_cubic():
    at = np.linspace(400.5, 697.5, 37)
    close(interpolation(BANDS, ONE_RUN, at, 4)(BANDS[None] ** 3)[0], at**3, 1e-12)


def test_bands_that_are_there_already_need_no_others():
    used, band_map = interpolation(BANDS, ONE_RUN, BANDS[[3, 90]], 4).on_used_bands()
    assert used.tolist() == [3, 90]
    close(band_map(VALUES[:, used]), VALUES[:, used])


def test_a_place_in_a_gap_belongs_to_the_nearer_run():
    bands = np.array([400.0, 410, 500, 510])
    nearest, limits, outside = locate(bands, [slice(0, 2), slice(2, 4)], np.array([404, 420, 495]))
    assert nearest.tolist() == [0, 1, 2]
    assert limits.tolist() == [[0, 2], [0, 2], [2, 4]]
    assert outside.tolist() == [0, 10, 5]
