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


def every(spectra, n_bands):
    return sp.Spectra(spectra.values[:, ::n_bands], spectra.bands[::n_bands])


CENTRES = [[900], [600, 901, 1400], np.arange(600, 1400, 50), np.arange(600, 1400, 2)]


@pytest.mark.parametrize("centres", CENTRES)
@pytest.mark.parametrize("last_band", [1600, 2450])
def test_a_fitted_step_averages_a_trimmed_grid_like_the_full_one(soils, centres, last_band):
    step = t.Resample(centres, fwhm=50).fit(soils)
    trimmed = t.Trim(450, last_band).transform(soils)
    close(step.transform(trimmed), step.transform(soils))
    close(step.transform(trimmed.to_frame(samples=False)), step.transform(soils))


@pytest.mark.parametrize("centres", CENTRES)
def test_a_fitted_step_averages_a_2_nm_grid_like_the_full_one(soils, centres):
    step = t.Resample(centres, fwhm=50).fit(soils)
    halved = every(soils, 2)
    close(step.transform(halved), t.Resample(centres, fwhm=50).transform(halved))
    # Half of the scans' own detail is missing from this grid.
    close(step.transform(halved), step.transform(soils), 1e-3)


def test_a_trimmed_coarse_grid_is_not_taken_for_the_sensors(coarse):
    step = t.Resample([600, 900, 1400], fwhm=50).fit(coarse)
    close(step.transform(t.Trim(450, 1600).transform(coarse)), step.transform(coarse))


@pytest.mark.parametrize(("spacing", "fwhm"), [(50, 50), (20, 50), (10, 50), (10, 10), (4, 10)])
@pytest.mark.parametrize("n_spare", [0, 3])
def test_the_sensors_own_bands_pass_through(soils, spacing, fwhm, n_spare):
    bands = np.arange(500, 2400, spacing)
    seen = t.Resample(bands, fwhm).transform(soils)
    step = t.Resample(bands[n_spare:], fwhm).fit(soils)
    close(step.transform(seen), seen.values[:, n_spare:])


def test_a_few_bands_are_picked_from_a_sensor_that_has_many(soils):
    seen = t.Resample(np.arange(500, 2400, 10), 20).transform(soils)
    step = t.Resample([600, 900], 20).fit(soils)
    close(step.transform(seen), step.transform(soils))


def test_a_response_that_trimming_cuts_is_refused(soils):
    step = t.Resample([600, 900], fwhm=50).fit(soils)
    with pytest.raises(ValueError, match="900 are not covered"):
        step.transform(t.Trim(450, 905).transform(soils))


def test_a_grid_too_coarse_for_the_responses_is_refused(soils):
    step = t.Resample([605, 905], fwhm=50).fit(soils)
    with pytest.raises(ValueError, match="coarser grid"):
        step.transform(every(soils, 40))


def test_a_fitted_step_converts_the_quantity_of_a_trimmed_grid(soils):
    step = t.Resample([600, 900], fwhm=50).fit(soils)
    absorbance = t.Absorbance().transform(t.Trim(450, 1600).transform(soils))
    close(step.transform(absorbance), step.transform(soils))
