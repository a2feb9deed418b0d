"""A campaign's scans, the model of its analysed soils, and that model's held-out errors."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, safe_divide, spaced_rows
from spectra._utils.messages import suppress_warnings
from spectra.calibration.calibrate import MIN_SAMPLES
from spectra.calibration.calibrator import Calibrator
from spectra.calibration.inputs import without_noisy_ends
from spectra.core.preparation import measured_spectra
from spectra.core.spectra import Spectra
from spectra.quality.faulty_scans import unsound_scans
from spectra.samples.folds import Folds
from spectra.samples.training_rows import single_target, training_rows
from spectra.validation.refit import Fold, refit_in_folds

_N_FOLDS = 10
_N_FOLDS_IF_MANY = 5
_MANY_SAMPLES = 100
_MAX_PROBES = 200
# With fewer unanalysed scans than this, all scans stand for those that a model has to predict.
_MIN_PROBES = 20


class Campaign:
    """Lab values that cannot be right count as not analysed. `is_sound` marks the scans that are of use."""

    def __init__(self, spectra: Any, target: Any, groups: Any, caller: str) -> None:
        self.spectra, _ = measured_spectra(spectra, caller)
        with suppress_warnings():
            data = training_rows(spectra, target, groups, min_samples=MIN_SAMPLES, allow_codes=True)
        data = single_target(data, caller)
        self.model = Calibrator().fit(spectra, target, groups)
        self.data = data.only(~np.isin(data.kept, self.model._wrong_rows))
        # In a campaign, rows without a lab value are not left out.
        self.notes = tuple(note for note in self.model.notes_ if note != data.note_on_missing)
        self.n_folds = _N_FOLDS if self.data.n_samples < _MANY_SAMPLES else _N_FOLDS_IF_MANY

        quiet, _ = without_noisy_ends(self.spectra)
        self.is_sound = ~unsound_scans(quiet.values, quiet.quantity)
        self.is_sound[self.data.kept] = True
        unanalysed = np.setdiff1d(np.flatnonzero(self.is_sound), self.data.kept)
        to_predict = unanalysed if len(unanalysed) >= _MIN_PROBES else np.flatnonzero(self.is_sound)
        self._probes = self.spectra[spaced_rows(to_predict, _MAX_PROBES)]

    def held_out(self, folds: Folds) -> pd.DataFrame:
        """For each tested `row` of `data`: its `residual`, and its `difficulty`.

        That is the squared width of its interval, over the mean of those of the unanalysed scans.
        """
        tables = refit_in_folds(self._test_fold, self.spectra, self.data, folds)
        return pd.concat(tables, ignore_index=True).assign(row=folds.rows)

    def _test_fold(self, fold: Fold) -> pd.DataFrame:
        with suppress_warnings():
            model = fold.fit(Calibrator(suspects="keep"))
        prediction, spread = predict_with_spread(model, fold.X_test)
        _, usual_spread = predict_with_spread(model, self._probes)
        residual = fold.y.to_numpy()[fold.test] - prediction
        return pd.DataFrame({"residual": residual, "difficulty": safe_divide(spread, usual_spread.mean())})


def predict_with_spread(model: Calibrator, spectra: Spectra) -> tuple[Array, Array]:
    """Predictions, and the squared widths of their intervals, which go as their error variances."""
    with suppress_warnings():
        table = model.assess(spectra, 0.5)
    return table["prediction"].to_numpy(), (table["upper"] - table["lower"]).to_numpy() ** 2
