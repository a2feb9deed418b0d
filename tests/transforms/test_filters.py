import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from tests.helpers import close

NM = np.arange(400.0, 2451)
GRIDS = [NM, NM[::2], NM[::10], np.geomspace(400, 2450, 300), NM[(NM < 1350) | (NM > 1450)]]


@pytest.mark.parametrize("window", [None, 21, 100])
@pytest.mark.parametrize("bands", GRIDS)
def test_derivatives_are_per_nm_on_any_grid(bands, window):
    slopes = t.Derivative(1, window).transform(sp.Spectra(3 * bands, bands))
    curvatures = t.Derivative(2, window).transform(sp.Spectra(bands**2, bands))
    close(slopes.values, np.full((1, len(bands)), 3))
    close(curvatures.values, np.full((1, len(bands)), 2), 1e-6)


@given(st.lists(st.floats(1, 2), min_size=5, max_size=80), st.floats(0.5, 60))
def test_a_parabola_is_exact_on_any_spacing(steps, window):
    bands = 1000 + np.cumsum(steps)
    spectra = sp.Spectra(3 * bands[::-1] ** 2, bands[::-1], unit="cm-1")
    close(t.Derivative(1, window).transform(spectra).values[0], 6 * bands)


@pytest.mark.parametrize("removed", [(1350, 1450), (1400, 1400)])
def test_no_window_reaches_across_removed_bands(removed):
    spectra = sp.Spectra(3 * NM + 500 * (NM > 1400), NM)
    for X in (spectra, spectra.to_frame()):
        values = np.asarray(make_pipeline(t.DropBands([removed]), t.Derivative(1, 21)).fit_transform(X))
        close(values, np.full(values.shape, 3))


@pytest.mark.parametrize(
    ("step", "order"), [(t.Smooth(21), 0), (t.Derivative(1, 21), 1), (t.Derivative(2, 21), 2)]
)
def test_savitzky_golay_equals_scipy(soils, step, order):
    np.testing.assert_allclose(
        step.transform(soils), signal.savgol_filter(soils.values, 21, 2, order), atol=1e-12
    )
