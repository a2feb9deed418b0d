import numpy as np
import pytest

import spectra as sp
from spectra.transforms import Derivative
from tests.helpers import close


def with_curve(curve, bands):
    """Spectra whose bands correlate with y exactly as `curve` says."""
    noise = np.random.default_rng(0).normal(size=(30, 2))
    basis, _ = np.linalg.qr(np.column_stack([np.ones(30), noise]))
    _, y, unrelated = basis.T
    values = np.outer(y, curve) + np.outer(unrelated, np.sqrt(1 - curve**2))
    return sp.Spectra(0.5 + values / 10, bands), y


def bump(bands, centre, height):
    return height * np.exp(-(((bands - centre) / 8) ** 2))


def test_a_true_extremum_beats_a_stronger_edge():
    bands = np.arange(400.0, 701)
    spectra, y = with_curve(bump(bands, 500, 0.5) + bump(bands, 705, 0.95), bands)
    selector = sp.ExtremumSelector([(400, 700)]).fit(spectra, y)
    assert selector.bands_.tolist() == [500]
    close(selector.correlations_[500.0], 0.5)


@pytest.mark.parametrize(("distance", "bands"), [(10, [500, 530]), (50, [500, 620])])
def test_both_signs_keep_their_distance(distance, bands):
    axis = np.arange(400.0, 701)
    spectra, y = with_curve(bump(axis, 500, 0.8) - bump(axis, 530, 0.6) - bump(axis, 620, 0.3), axis)
    selector = sp.ExtremumSelector([(400, 700)], signs="both", distance=distance).fit(spectra, y)
    assert selector.bands_.tolist() == bands


def test_a_trough_above_zero_is_no_negative_extremum():
    bands = np.arange(400.0, 701)
    spectra, y = with_curve(0.4 + bump(bands, 500, 0.3) - bump(bands, 600, 0.3), bands)
    assert sp.ExtremumSelector([(400, 700)], signs="both").fit(spectra, y).bands_.tolist() == [500]


def test_the_cap_on_correlations_holds_and_water_bands_are_avoided(soils):
    selector = sp.ExtremumSelector(max_correlation=0.5).fit(Derivative(1, 21).transform(soils), "som")
    assert len(selector.bands_) > 2
    assert np.abs(np.triu(selector.band_correlations_, 1)).max() <= 0.5
    assert not any(1350 <= band <= 1450 or 1800 <= band <= 1950 for band in selector.bands_)


def test_the_selector_reads_its_groups(coarse):
    with pytest.raises(ValueError, match="no_such_column"):
        sp.ExtremumSelector().fit(coarse, "som", groups="no_such_column")
