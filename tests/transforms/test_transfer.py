import numpy as np
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from tests.helpers import close


def test_epo_removes_a_planted_disturbance(coarse):
    centres = np.array([[1450], [1930]])
    water_bands = np.exp(-(((coarse.bands - centres) / 80) ** 2))
    depths = np.random.default_rng(0).uniform(0, 0.1, (125, 2))
    wet = coarse.replace(values=coarse.values - depths @ water_bands)
    # The wet scans come in reverse order, and must be matched by id.
    model = make_pipeline(t.EPO(coarse[:20], wet[19::-1], 2), sp.PLS(6)).fit(coarse[:90], "som")
    close(model.predict(wet[90:]), model.predict(coarse[90:]))


def test_pds_undoes_another_instruments_shift_and_gain(soils):
    reference = t.Resample(np.arange(450, 2450, 10)).transform(soils)
    other = t.Resample(np.arange(443, 2460, 10)).transform(soils)
    other = other.replace(values=other.values * (0.8 + other.bands / 9000) + 0.02)
    corrected = t.PDS(other[:30], reference[:30]).fit().transform(other[30:])
    assert np.std(corrected.values - reference.values[30:]) < 3e-4
