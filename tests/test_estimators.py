"""scikit-learn's own checks, and use inside its tools."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted, validate_data

import spectra as sp
from spectra import transforms as t
from tests.helpers import close, noise

BANDS = np.arange(500.0, 900, 10)
PAIRS = [sp.Spectra(np.random.default_rng(seed).uniform(0.2, 0.6, (8, 40)), BANDS) for seed in (0, 1)]
STEPS = [
    t.Log(),
    t.Reciprocal(),
    t.Sqrt(),
    t.Absorbance(),
    t.Reflectance(),
    t.KubelkaMunk(),
    t.SNV(),
    t.MSC(),
]
STEPS += [
    t.Derivative(),
    t.Derivative(2, 50),
    t.Smooth(50),
    t.FractionalDerivative(0.5),
    t.Detrend(),
    t.Trim(520, 800),
]
STEPS += [
    t.DropBands([(600, 650)]),
    t.ContinuumRemoval(),
    t.SpliceCorrection([700]),
    t.Resample([555, 777], 30),
]
STEPS += [t.EPO(*PAIRS), t.PDS(*PAIRS), sp.ExtremumSelector(), sp.BandPairSelector()]


class OnAnAxis(TransformerMixin, BaseEstimator):
    """The checks pass bare arrays of any sign and width. This makes reflectance spectra of them."""

    def __init__(self, step=None):
        self.step = step

    def _spectra(self, X):
        wave = np.sin(X.astype(float) @ np.random.default_rng(0).normal(size=(X.shape[1], len(BANDS))))
        return sp.Spectra(0.2 + BANDS / 4000 + 0.1 * wave, BANDS)

    def fit(self, X, y=None):
        self.step_ = clone(self.step).fit(self._spectra(validate_data(self, X)), y)
        return self

    def transform(self, X):
        check_is_fitted(self)
        return np.asarray(self.step_.transform(self._spectra(validate_data(self, X, reset=False))))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.step.__sklearn_tags__().target_tags.required
        return tags


REGRESSORS = [
    sp.OLS(),
    sp.Stepwise(),
    sp.BestSubset(3),
    sp.PLS(),
    sp.GaussianProcess(),
    sp.LocalPLS(),
    sp.Calibrator(),
]


@pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")
@parametrize_with_checks([*REGRESSORS, *map(OnAnAxis, STEPS)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_every_transform_is_checked():
    assert set(t.__all__) <= {type(step).__name__ for step in STEPS}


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
