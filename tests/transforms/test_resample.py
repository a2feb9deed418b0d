import numpy as np
import pytest

import spectra as sp
from spectra import transforms as t
from tests.helpers import close

NM = np.arange(400.0, 2451)


def test_a_constant_stays_constant():
    flat = sp.Spectra(np.full(len(NM), 0.3), NM)
    close(t.Resample([450, 900.5, 2200], [10, 60, 180]).transform(flat), [[0.3, 0.3, 0.3]])


def test_without_widths_it_interpolates_linearly(soils):
    expected = np.interp([600.25], soils.bands, soils.values[0])
    close(t.Resample([600.25]).transform(soils).values[0], expected)


def test_a_response_has_the_variance_that_its_width_implies():
    parabola = sp.Spectra((NM - 1000) ** 2, NM)
    response_variance = (40 / 2.3548200450) ** 2
    variance_within_a_band = 1 / 12
    close(t.Resample([1000], 40).transform(parabola), [[response_variance + variance_within_a_band]], 1e-6)


def test_bands_that_are_not_covered_are_named():
    bands = NM[(NM < 1350) | (NM > 1450)]
    with pytest.raises(ValueError, match="1400, 2600 are not covered"):
        t.Resample([900, 1400, 2600], 10).transform(sp.Spectra(bands, bands))
