"""The kinds of estimator that a model file can hold. Loading makes no others."""

from spectra import transforms
from spectra.base.saving import Saved
from spectra.calibration.calibrator import Calibrator
from spectra.models.gaussian_process import GaussianProcess
from spectra.models.linear.ols import OLS
from spectra.models.pls.estimator import PLS
from spectra.models.pls.local import LocalPLS
from spectra.selection.bands.extrema import ExtremumSelector
from spectra.selection.bands.pair_selector import BandPairSelector
from spectra.selection.terms.best_subset import BestSubset
from spectra.selection.terms.stepwise import Stepwise
from spectra.study.band_equation import BandEquation

_TRANSFORMS = [getattr(transforms, name) for name in transforms.__all__]
_SELECTORS = [ExtremumSelector, BandPairSelector]
_MODELS = [OLS, Stepwise, BestSubset, PLS, GaussianProcess, LocalPLS, Calibrator, BandEquation]

_CLASSES: list[type[Saved]] = [*_TRANSFORMS, *_SELECTORS, *_MODELS]

KINDS = {cls._kind: cls for cls in _CLASSES}
