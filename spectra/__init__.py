"""Predict soil properties from spectra. Names load on first use, so that importing is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from spectra import transforms as transforms
    from spectra.calibration.calibrator import Calibrator as Calibrator
    from spectra.core.folds import folds as folds
    from spectra.core.messages import SpectraWarning as SpectraWarning
    from spectra.core.spectra import Spectra as Spectra
    from spectra.io.example import example as example
    from spectra.io.read import read as read
    from spectra.io.scans import ReadError as ReadError
    from spectra.io.writers import write_table as write_table
    from spectra.models.collinearity import collinearity as collinearity
    from spectra.models.gaussian_process import GaussianProcess as GaussianProcess
    from spectra.models.local_pls import LocalPLS as LocalPLS
    from spectra.models.ols import OLS as OLS
    from spectra.models.partial import partial_regression as partial_regression
    from spectra.models.pls import PLS as PLS
    from spectra.models.pls_folds import pls_cross_validate as pls_cross_validate
    from spectra.ordination.hellinger import hellinger as hellinger
    from spectra.ordination.rda import rda as rda
    from spectra.ordination.varpart import varpart as varpart
    from spectra.selection.band_pairs import BandPairSelector as BandPairSelector
    from spectra.selection.band_pairs import band_pairs as band_pairs
    from spectra.selection.best_subset import BestSubset as BestSubset
    from spectra.selection.compare_models import compare_models as compare_models
    from spectra.selection.extrema import ExtremumSelector as ExtremumSelector
    from spectra.selection.stepwise import Stepwise as Stepwise
    from spectra.validation.cross_validation import cross_validate as cross_validate
    from spectra.validation.cross_validation import validate as validate
    from spectra.validation.sampling import kennard_stone as kennard_stone
    from spectra.validation.sampling import split as split
    from spectra.validation.sampling import spxy as spxy
    from spectra.workflows.assess import assess as assess
    from spectra.workflows.calibrate import calibrate as calibrate
    from spectra.workflows.compare import compare_transforms as compare_transforms
    from spectra.workflows.map_image import map_image as map_image
    from spectra.workflows.model_file import load as load
    from spectra.workflows.model_file import save as save
    from spectra.workflows.sensors import to_sensor as to_sensor

_HOMES = {
    "Spectra": "core.spectra",
    "SpectraWarning": "core.messages",
    "folds": "core.folds",
    "ReadError": "io.scans",
    "example": "io.example",
    "read": "io.read",
    "write_table": "io.writers",
    "OLS": "models.ols",
    "PLS": "models.pls",
    "pls_cross_validate": "models.pls_folds",
    "partial_regression": "models.partial",
    "collinearity": "models.collinearity",
    "GaussianProcess": "models.gaussian_process",
    "LocalPLS": "models.local_pls",
    "rda": "ordination.rda",
    "varpart": "ordination.varpart",
    "hellinger": "ordination.hellinger",
    "ExtremumSelector": "selection.extrema",
    "Stepwise": "selection.stepwise",
    "BestSubset": "selection.best_subset",
    "compare_models": "selection.compare_models",
    "BandPairSelector": "selection.band_pairs",
    "band_pairs": "selection.band_pairs",
    "cross_validate": "validation.cross_validation",
    "validate": "validation.cross_validation",
    "kennard_stone": "validation.sampling",
    "split": "validation.sampling",
    "spxy": "validation.sampling",
    "Calibrator": "calibration.calibrator",
    "compare_transforms": "workflows.compare",
    "calibrate": "workflows.calibrate",
    "assess": "workflows.assess",
    "load": "workflows.model_file",
    "save": "workflows.model_file",
    "to_sensor": "workflows.sensors",
    "map_image": "workflows.map_image",
}
__all__ = [*_HOMES, "transforms"]


def __getattr__(name: str) -> Any:
    if name == "transforms":
        return import_module("spectra.transforms")
    if name not in _HOMES:
        raise AttributeError(f"module 'spectra' has no attribute {name!r}")
    return getattr(import_module(f"spectra.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
