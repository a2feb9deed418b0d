import numpy as np
import spectral
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from tests.helpers import close


def test_it_equals_spectral_pythons(coarse):
    expected = spectral.remove_continuum(coarse.values, coarse.bands)
    close(t.ContinuumRemoval().fit_transform(coarse), expected)


def test_a_straight_line_on_uneven_bands_is_its_own_hull():
    bands = np.array([400, 410, 900, 2500])
    close(t.ContinuumRemoval().transform(sp.Spectra(bands / 5000, bands)), np.ones((1, 4)))


def test_a_zero_at_the_end_and_a_spike_in_removed_bands_do_no_harm(coarse):
    steps = make_pipeline(t.DropBands([(1350, 1450)]), t.ContinuumRemoval())
    coarse.values[:, 0] = 0
    without_spike = steps.fit_transform(coarse).values
    assert np.isfinite(without_spike).all()
    coarse.values[:, coarse.bands == 1400] = 72
    close(steps.fit_transform(coarse), without_spike)
