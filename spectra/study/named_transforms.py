"""The twelve transforms of He et al. (2008), and the user's own, each as a list of steps."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from spectra._utils.arguments import check_choice
from spectra.base.unwrapping import fitted_steps
from spectra.transforms import Derivative, Log, Reciprocal, Sqrt


def twelve_transforms(window: float | None) -> dict[str, list[Any]]:
    """Reflectance, its root, its reciprocal and its logarithm, each with two derivatives."""
    # The rows share these, so that each is worked out once.
    sqrt = Sqrt()
    reciprocal = Reciprocal()
    log = Log()
    return {
        "R": [],
        "R'": [Derivative(1, window)],
        "R''": [Derivative(2, window)],
        "sqrt(R)": [sqrt],
        "sqrt(R)'": [sqrt, Derivative(1, window)],
        "sqrt(R)''": [sqrt, Derivative(2, window)],
        "1/R": [reciprocal],
        "(1/R)'": [reciprocal, Derivative(1, window)],
        "(1/R)''": [reciprocal, Derivative(2, window)],
        "log(R)": [log],
        "log(R)'": [log, Derivative(1, window)],
        "log(R)''": [log, Derivative(2, window)],
    }


def steps_by_name(transforms: Any, window: float | None) -> dict[str, list[Any]]:
    """The rows of a study, from the `transforms` argument in any of its forms."""
    twelve = twelve_transforms(window)
    if transforms is None:
        return twelve
    if not isinstance(transforms, Mapping):
        transforms = {_name_of(transform): transform for transform in _as_list(transforms)}
    if not transforms:
        raise ValueError("transforms is empty. Name at least one, or leave it out for all twelve.")
    return {str(name): _steps_of(transform, twelve) for name, transform in transforms.items()}


def _name_of(transform: Any) -> str:
    if isinstance(transform, str):
        return transform
    # A long repr runs over several lines.
    return " ".join(repr(transform).split())


def _steps_of(transform: Any, twelve: dict[str, list[Any]]) -> list[Any]:
    if transform is None:
        return []
    if isinstance(transform, str):
        check_choice("transform", transform, twelve)
        return twelve[transform]
    steps = fitted_steps(transform) if isinstance(transform, Pipeline) else _as_list(transform)
    return [clone(step) for step in steps]


def _as_list(items: Any) -> list[Any]:
    return list(items) if isinstance(items, list | tuple) else [items]
