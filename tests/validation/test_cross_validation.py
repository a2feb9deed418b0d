import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline

import spectra as sp
from spectra import transforms as t
from tests.helpers import close, noise

MODELS = [
    make_pipeline(sp.ExtremumSelector(), sp.OLS()),
    make_pipeline(sp.BandPairSelector("ratio"), sp.OLS()),
    sp.Stepwise("forward"),
    sp.BestSubset(2),
    sp.PLS(),
    sp.GaussianProcess(),
    sp.Calibrator(),
]


@pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")
@pytest.mark.parametrize("model", MODELS, ids=lambda model: repr(model)[:40])
class TestHonesty:
    @pytest.mark.parametrize(("n", "replicates"), [(60, 1), (30, 3)])
    def test_noise_is_not_predicted(self, model, n, replicates):
        assert sp.cross_validate(model, noise(n, 1000, replicates=replicates), "y", cv=5).metrics["r2"] < 0.1

    def test_a_samples_own_value_does_not_move_its_held_out_prediction(self, model, coarse):
        y = coarse.samples.som.to_numpy()[:40]
        before, after = (
            sp.cross_validate(model, coarse[:40], values, cv=3).predictions
            for values in (y, y + 9 * np.eye(40)[7])
        )
        close(after.iloc[7], before.iloc[7])
        assert not np.allclose(after, before)

    def test_the_order_of_columns_does_not_matter(self, model, coarse):
        frame, y = coarse.to_frame(samples=False), coarse.samples.som
        shuffled = frame.sample(frac=1, axis=1, random_state=0)
        expected = clone(model).fit(coarse[:50], "som").predict(coarse[50:])
        close(clone(model).fit(shuffled[:50], y[:50]).predict(frame.iloc[50:, ::-1]), expected, 1e-5)


def test_spectra_pass_through_scikit_learns_tools(coarse):
    model, y, folds = (
        make_pipeline(t.Absorbance(), t.MSC(), sp.PLS(4)),
        coarse.samples.som,
        sp.folds(coarse, cv=4),
    )
    close(
        cross_val_predict(model, coarse, y, cv=folds),
        sp.cross_validate(model, coarse, "som", cv=4).predictions,
    )
    search = GridSearchCV(model, {"pls__n_components": [1, 6]}, cv=folds).fit(coarse, y)
    assert search.best_params_ == {"pls__n_components": 6}


def test_the_table_is_that_of_a_loop_by_hand(coarse):
    table = sp.cross_validate(sp.PLS(3), coarse, "som", cv=4).table
    for number, (train, test) in enumerate(sp.folds(coarse, cv=4), 1):
        predicted = sp.PLS(3).fit(coarse[train], "som").predict(coarse[test])
        close(table["predicted"].iloc[test], predicted)
        close(table["residual"].iloc[test], coarse.samples.som.iloc[test] - predicted)
        assert set(table["fold"].iloc[test]) == {number}
