"""scikit-learn's own checks, and use inside its tools."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted, validate_data

import spectra as sp
from spectra import transforms as t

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
