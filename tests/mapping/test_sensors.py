import numpy as np
import pytest

import spectra as sp
from spectra import transforms as t
from tests.helpers import close


def test_a_flat_spectrum_stays_flat(soils):
    flat = sp.Spectra([np.full(len(soils.bands), 0.3)], soils.bands)
    close(sp.to_sensor(flat, "sentinel-2b").values[0], [0.3] * 10)


def test_a_straight_line_is_read_at_the_band_centres(soils):
    seen = sp.to_sensor(sp.Spectra([soils.bands / 5000], soils.bands), "sentinel-2b")
    close(seen.values[0] * 5000, seen.bands, 2e-4)


def test_bands_that_are_not_covered_are_named(soils):
    with pytest.warns(sp.SpectraWarning, match="1610.4–2185.7 nm"):
        sp.to_sensor(t.Trim(420, 1000).transform(soils), "sentinel-2b")


@pytest.mark.parametrize("satellite", ["landsat-8", "landsat-9"])
def test_landsat_reads_a_straight_line_at_its_nominal_centres(soils, satellite):
    seen = sp.to_sensor(sp.Spectra([soils.bands / 5000], soils.bands), satellite)
    np.testing.assert_allclose(seen.values[0] * 5000, [443, 482, 561, 655, 865, 1609, 2201], atol=1)
