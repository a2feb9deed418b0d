"""Groups reach every inner fold."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import AdaBoostRegressor
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import spectra as sp
from spectra import transforms as t
from spectra.calibration import calibrator
from tests.helpers import close

GROUPS = np.arange(60) // 3
SEEN = []


class Witness(RegressorMixin, BaseEstimator):
    """Its only predictor is each row's group, so it can tell what it is given."""

    def __init__(self, level=0):
        self.level = level

    def fit(self, X, y, groups=None):
        self.trained_ = np.asarray(X)[:, 0]
        SEEN.append((self.trained_, groups))
        return self

    def predict(self, X):
        assert not np.isin(np.asarray(X)[:, 0], self.trained_).any()
        return np.full(len(X), self.level, float)


WRAPPED = {
    "bare": Witness(),
    "pipeline": make_pipeline(StandardScaler(), Witness()),
    "nested pipeline": make_pipeline(make_pipeline(StandardScaler(), Witness())),
    "search": GridSearchCV(Witness(), {"level": [0, 1]}, cv=4, error_score="raise"),
    "transformed target": TransformedTargetRegressor(Witness(), func=np.negative, inverse_func=np.negative),
    "search of a pipeline": GridSearchCV(
        make_pipeline(Witness()), {"witness__level": [0, 1]}, error_score="raise"
    ),
}


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("name", WRAPPED)
def test_each_inner_fit_gets_its_rows_groups(name, routing):
    SEEN.clear()
    with config_context(enable_metadata_routing=routing):
        sp.cross_validate(WRAPPED[name], GROUPS[:, None], np.arange(60.0), groups=GROUPS, cv=3)
    assert SEEN
    for rows_own, given in SEEN:
        assert np.array_equal(pd.factorize(given)[0], pd.factorize(rows_own)[0])


@pytest.mark.parametrize("routing", [False, True])
def test_pls_in_a_search_in_a_pipeline_is_tuned_on_whole_groups(coarse, routing):
    search = GridSearchCV(sp.PLS(cv=5), {"scale": [False]})
    model = make_pipeline(t.SNV(), search)
    groups = np.arange(125) // 5
    with config_context(enable_metadata_routing=routing):
        found = sp.cross_validate(model, coarse, "som", groups=groups, cv=3)
    treated = t.SNV().transform(coarse)
    for train, test in sp.folds(coarse, groups=groups, cv=3):
        by_hand = sp.PLS(cv=5).fit(treated[train], "som", groups=groups[train]).predict(treated[test])
        close(found.predictions.iloc[test], by_hand)


def test_the_folds_of_calibrate_get_their_groups(coarse, monkeypatch):
    sizes = []
    fit_mixture = calibrator.fit_mixture

    def watched(rows, unanalysed, binning, data, library):
        sizes.append(set(np.bincount(data.group_ids)))
        return fit_mixture(rows, unanalysed, binning, data, library)

    monkeypatch.setattr(calibrator, "fit_mixture", watched)
    sp.calibrate(coarse[:60], "som", groups=GROUPS, cv=3)
    assert sizes == [{3}] * 4


@pytest.mark.parametrize("model", [RidgeCV(), AdaBoostRegressor(n_estimators=3, random_state=0)], ids=repr)
def test_other_libraries_estimators_still_run(coarse, model):
    found = sp.cross_validate(make_pipeline(t.SNV(), model), coarse[:60], "som", groups=GROUPS, cv=3)
    assert found.predictions.notna().sum() == 60


def test_a_fitted_search_is_assessed_and_validated_as_its_best_model(coarse):
    search = GridSearchCV(make_pipeline(t.SNV(), sp.PLS()), {"pls__n_components": [2, 5]})
    search.fit(coarse, coarse.samples.som)
    pd.testing.assert_frame_equal(sp.assess(search, coarse), sp.assess(search.best_estimator_, coarse))
    with pytest.warns(sp.SpectraWarning, match="125 of these"):
        assert sp.validate(search, coarse, "som").method == "Not independent"
