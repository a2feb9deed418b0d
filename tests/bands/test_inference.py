import numpy as np
import pytest

from spectra.bands.inference import could_be_counts, interpret


@pytest.mark.parametrize("scale", [1, 100, 10_000])
def test_reflectance_and_its_scale_are_recognised(soils, scale):
    reading = interpret(soils.values * scale, soils.bands, "nm", None, None)
    assert reading.quantity == "reflectance"
    assert reading.scale == scale


def test_absorbance_is_recognised(soils):
    assert interpret(-np.log10(soils.values), soils.bands, "nm", None, None).quantity == "absorbance"


def test_flat_spectra_are_unknown(soils):
    assert interpret(np.full_like(soils.values, 0.3), soils.bands, "nm", None, None).quantity == "unknown"


def test_values_that_fade_in_the_infrared_could_be_counts():
    nm = np.arange(400.0, 2500)
    assert could_be_counts(5000 * np.exp(-nm / 700), nm)
    assert not could_be_counts(np.linspace(1000, 5000, len(nm)), nm)


def test_kubelka_munk_values_that_pass_3_in_the_blue_are_not_called_absorbance():
    nm = np.arange(400.0, 2500)
    reflectance = 0.45 - 0.33 * np.exp(-(nm[np.newaxis] - 400) / 300)
    assert interpret((1 - reflectance) ** 2 / (2 * reflectance), nm, "nm", None, None).quantity == "unknown"
