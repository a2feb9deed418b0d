"""On the public data in ../shared."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t

pytestmark = pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")


def test_epo_predicts_wet_soils_that_nothing_has_seen(moisture):
    (dry, wet), errors = moisture, []
    for train, test in sp.folds(dry, cv=5):
        model = make_pipeline(t.EPO(dry[train], wet[train]), sp.PLS()).fit(dry[train], "tc")
        errors += list(sp.validate(model, wet[test], "tc").table["residual"])
    assert np.sqrt(np.mean(np.square(errors))) <= 1.4
