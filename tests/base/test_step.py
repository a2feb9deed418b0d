import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import spectra as sp
from spectra import transforms as t
from tests.helpers import close

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")


def test_a_pipeline_can_be_set_to_give_frames(coarse):
    model = make_pipeline(t.Absorbance(), t.Derivative(), sp.ExtremumSelector(), sp.OLS())
    expected = clone(model).fit(coarse, "som").predict(coarse)
    model.set_output(transform="pandas").fit(coarse, "som")
    assert isinstance(model[:-1].transform(coarse), pd.DataFrame)
    close(model.predict(coarse), expected)


def test_frames_do_not_hand_lab_values_to_another_librarys_step(coarse):
    steps = make_pipeline(t.SNV(), StandardScaler()).set_output(transform="pandas")
    assert steps.fit_transform(coarse).shape == coarse.shape
