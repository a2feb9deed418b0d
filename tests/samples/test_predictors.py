import numpy as np
import pandas as pd

import spectra as sp
from tests.helpers import close, noise


def test_the_target_is_never_its_own_predictor(coarse):
    lab = coarse.samples
    for y in (lab.som, lab.som[::-1], lab.som.to_numpy(), "som"):
        close(sp.OLS().fit(lab, y).r2_, sp.OLS().fit(lab[["ph", "clay"]], lab.som).r2_)
        assert sp.cross_validate(sp.OLS(), lab, y).metrics["r2"] < 0.5


def test_a_predictor_that_equals_the_row_numbers_stays():
    X = pd.DataFrame({"t": np.arange(40), "a": np.random.default_rng(0).normal(size=40)})
    assert sp.cross_validate(sp.PLS(), X, 2 * X.t.to_numpy() + X.a.to_numpy(), cv=3).metrics["r2"] > 0.99


def test_other_lab_columns_beside_a_sensors_bands_do_not_predict():
    frame = noise(60, 10).to_frame().assign(oc=lambda frame: frame.y / 1.724)
    frame.attrs = {}
    assert sp.cross_validate(sp.PLS(), frame, "y").metrics["r2"] < 0.1
