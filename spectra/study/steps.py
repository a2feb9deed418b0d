"""Apply the steps of a transform to a study's samples, and tell what those steps depend on."""

from typing import Any

import numpy as np
from sklearn.utils import get_tags

from spectra._utils.arrays import Array
from spectra.base.step import Step
from spectra.base.unwrapping import fit_copy, fitted_steps
from spectra.core.spectra import Spectra
from spectra.samples.training_rows import TrainingRows
from spectra.transforms import Derivative, Log, Reciprocal, Sqrt

_ALL_ROWS = slice(None)


def learns(step: Any) -> bool:
    """Whether a step must be fitted. Another library's is taken to."""
    return not isinstance(step, Step) or step._needs_fit


def learns_from_target(step: Any) -> bool:
    """Whether the scikit-learn tags of a step, or of one that it wraps, say that it needs lab values."""
    for part in [step, *fitted_steps(step)]:
        if hasattr(part, "__sklearn_tags__") and get_tags(part).target_tags.required:
            return True
    return False


class StepRunner:
    """Takes `samples`, which has a spectrum for each row of `data`, through lists of steps."""

    def __init__(self, samples: Spectra, data: TrainingRows) -> None:
        self.samples = samples
        self.data = data
        self._last_first_step: tuple[Step | None, Spectra] = (None, samples)

    def run(self, steps: list[Any], train: Array | slice = _ALL_ROWS) -> tuple[Spectra, list[Any]]:
        """All samples after the steps, and the steps as fitted. They learn from the rows `train` alone."""
        spectra = self.samples
        fitted: list[Any] = []
        for step in steps:
            if learns(step):
                applied = fit_copy(
                    step, spectra[train], self.data.target.iloc[train], self.data.group_ids[train]
                )
                spectra = applied.transform(spectra)
            else:
                applied = step
                spectra = step._apply(spectra) if fitted else self._apply_first(step)
            if not isinstance(spectra, Spectra):
                raise ValueError(
                    f"{step!r} returns no Spectra, so it has no bands to choose. Use spectra.transforms."
                )
            fitted.append(applied)
        return spectra, fitted

    def _apply_first(self, step: Step) -> Spectra:
        """Neighbouring rows of the study begin with the same step, so its result is kept."""
        last_step, result = self._last_first_step
        if step is not last_step:
            result = step._apply(self.samples)
            self._last_first_step = (step, result)
        return result


def needed_bands(steps: list[Any], samples: Spectra, chosen: Array) -> Array:
    """Mask of the raw bands that the transformed bands at the positions `chosen` depend on."""
    n_bands = len(samples.bands)
    if not all(isinstance(step, Derivative | Log | Sqrt | Reciprocal) for step in steps):
        return np.ones(n_bands, bool)
    positions = chosen
    for step in reversed(steps):
        if isinstance(step, Derivative):
            windows = step._band_map(samples).sources[positions]
            positions = np.unique(windows)
    return np.isin(np.arange(n_bands), positions)
