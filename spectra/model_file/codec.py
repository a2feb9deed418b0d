"""Fitted models as JSON values and arrays, and back. Only the classes listed here are ever made."""

import math
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from spectra import transforms
from spectra._utils.arrays import Array
from spectra.base.applicability import ApplicabilityDomain
from spectra.base.regressor import Regressor
from spectra.calibration.blend import Blend, BlendMember, Targets
from spectra.calibration.calibrator import Calibrator
from spectra.calibration.intervals import Intervals
from spectra.calibration.pretreatments import Binning
from spectra.calibration.validation import NestedValidation
from spectra.calibration.views import View, ViewSpec
from spectra.core.frames import as_spectra
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra
from spectra.models.gaussian_process import GaussianProcess
from spectra.models.linear.ols import OLS
from spectra.models.pls.cross_validation import PLSErrors
from spectra.models.pls.estimator import PLS
from spectra.models.pls.local import LocalPLS
from spectra.numerics.embedding import Embedding
from spectra.numerics.gp_kernel import FittedGP, Matern
from spectra.numerics.subspace import Subspace
from spectra.samples.design import Design
from spectra.selection.bands.band_pairs import BandPairSelector
from spectra.selection.bands.extrema import ExtremumSelector
from spectra.selection.terms.best_subset import BestSubset
from spectra.selection.terms.stepwise import Stepwise
from spectra.study.band_equation import BandEquation
from spectra.validation.cross_validation import Validation

# These names, and those of their attributes, are the file format: a change needs a new format and a
# migration.
_MODELS = (OLS, Stepwise, BestSubset, PLS, GaussianProcess, LocalPLS, Calibrator, BandEquation)
_STEPS = (*(getattr(transforms, name) for name in transforms.__all__), ExtremumSelector, BandPairSelector)
_BLEND = (
    Blend,
    BlendMember,
    Targets,
    Intervals,
    Binning,
    ViewSpec,
    View,
    Embedding,
    Matern,
    FittedGP,
    ApplicabilityDomain,
    Subspace,
)
_RECORDS = (Design, InputSpec, Spectra, PLSErrors, Validation, NestedValidation)
CLASSES: dict[str, type] = {kind.__name__: kind for kind in (*_MODELS, *_STEPS, *_BLEND, *_RECORDS)}


def require_model(model: Any) -> None:
    """Refuse what is no fitted model or step of this package."""
    if isinstance(model, dict | Pipeline) and len(model):
        for part in model.values() if isinstance(model, dict) else model.named_steps.values():
            if not isinstance(part, str | None):
                require_model(part)
    elif type(model) not in (*_MODELS, *_STEPS):
        raise ValueError(
            f"A model file cannot hold a {type(model).__name__}: only this package's models and steps, alone "
            "or in a Pipeline. Of a study, save .best; of a search, .best_estimator_."
        )
    elif (isinstance(model, Regressor) or getattr(model, "_learns", False)) and not hasattr(
        model, "n_features_in_"
    ):
        raise ValueError(f"This {type(model).__name__} is not fitted. Call fit first.")


def _state(item: Any) -> dict[str, Any]:
    if isinstance(item, PLS):
        # What needs the training spectra is worked out now, since they are not saved.
        with suppress(ValueError):
            item.errors_, item.held_out_limits()
        state = {name: value for name, value in vars(item).items() if name not in ("_problem", "_data")}
        return state | {
            "cv": item.cv if isinstance(item.cv, int | np.integer | str) else item.errors_.n_folds
        }
    if isinstance(item, transforms.EPO | transforms.PDS):
        pairs = {
            name: value for name, value in vars(item).items() if isinstance(value, Spectra | pd.DataFrame)
        }
        return vars(item) | {name: as_spectra(value, "save") for name, value in pairs.items()}
    if isinstance(item, Spectra):
        # Lab sheets can hold names and places, which a model that is passed on has no need of.
        return vars(item) | {"samples": item.samples[[]], "notes": ()}
    return {name: value for name, value in vars(item).items() if name != "_metadata_request"}


class Encoder:
    def __init__(self) -> None:
        self.arrays: list[Array] = []
        self._numbers: dict[int, int] = {}

    def __call__(self, item: Any) -> Any:
        item = item.item() if isinstance(item, np.number | np.bool_) else item
        if item is pd.NA or item is pd.NaT:
            return None
        if isinstance(item, float):
            return item if math.isfinite(item) else {"float": repr(item)}
        if isinstance(item, int | str | None):
            return item
        if isinstance(item, list | range):
            return [self(part) for part in item]
        if isinstance(item, tuple):
            return {"tuple": self(list(item))}
        if isinstance(item, dict):
            return {"dict": [self([key, value]) for key, value in item.items()]}
        if isinstance(item, date):
            return {"time": item.isoformat()}
        if isinstance(item, np.ndarray):
            return self._array(item)
        if isinstance(item, pd.Index):
            return {"index": self([item.to_numpy(), item.name])}
        if isinstance(item, pd.Series):
            return {"series": self([item.to_numpy(), item.index, item.name])}
        if isinstance(item, pd.DataFrame):
            return {
                "frame": self([[column.to_numpy() for _, column in item.items()], item.index, item.columns])
            }
        if type(item) is Pipeline:
            return {"pipeline": self(list(item.steps))}
        if CLASSES.get(name := type(item).__name__) is not type(item):
            raise ValueError(f"A model file cannot hold a {name}: only this package's own models and steps.")
        return {"object": [name, {key: self(value) for key, value in _state(item).items()}]}

    def _array(self, array: Array) -> Any:
        if array.dtype.kind not in "biuf":
            return {"cells": self(pd.Series(array).tolist())}
        if id(array) not in self._numbers:
            self._numbers[id(array)] = len(self.arrays)
            self.arrays.append(array)
        return {"array": self._numbers[id(array)]}


class Decoder:
    def __init__(self, array: Callable[[int], Array]) -> None:
        # Each array is read once and never copied, however often the file refers to it.
        self._array = cache(array)

    def __call__(self, item: Any) -> Any:
        if isinstance(item, list):
            return [self(part) for part in item]
        if not isinstance(item, dict):
            return item
        ((tag, content),) = item.items()
        if tag == "object":
            return self._object(*content)
        if tag == "array":
            return self._array(int(content))
        return _MAKERS[tag](self(content))

    def _object(self, name: str, state: dict[str, Any]) -> Any:
        if name not in CLASSES:
            raise ValueError(f"it holds an unknown part, {name!r}")
        result: Any = object.__new__(CLASSES[name])
        if any(key.startswith("__") or callable(getattr(CLASSES[name], key, None)) for key in state):
            raise ValueError(f"it overwrites a method of {name}")
        vars(result).update({key: self(value) for key, value in state.items()})
        return result


def _frame(columns: list[Array], index: pd.Index, labels: pd.Index) -> pd.DataFrame:
    frame = pd.DataFrame({at: column[:] for at, column in enumerate(columns)}, index, copy=False)
    frame.columns = labels
    return frame


_MAKERS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "tuple": tuple,
    "dict": dict,
    "time": pd.Timestamp,
    "cells": lambda cells: np.fromiter(cells, object, len(cells)),
    "index": lambda parts: pd.Index(parts[0], name=parts[1], copy=False, tupleize_cols=False),
    "series": lambda parts: pd.Series(parts[0][:], parts[1], name=parts[2], copy=False),
    "frame": lambda parts: _frame(*parts),
    "pipeline": Pipeline,
}
