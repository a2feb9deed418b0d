"""Predict soil properties from spectra. Names load on first use, so that importing is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    pass

_HOMES = {
    "Spectra": "core.spectra",
    "SpectraWarning": "core.messages",
    "folds": "core.folds",
    "ReadError": "io.scans",
    "example": "io.example",
    "read": "io.read",
    "OLS": "models.ols",
    "ExtremumSelector": "selection.extrema",
    "Stepwise": "selection.stepwise",
    "cross_validate": "validation.cross_validation",
    "validate": "validation.cross_validation",
    "compare_transforms": "workflows.compare",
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
