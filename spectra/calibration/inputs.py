"""What the blend and its baseline share: which bands they use, and how they take their input."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands import quantities
from spectra.bands.axis import describe_mask
from spectra.base.regressor import Regressor
from spectra.calibration.pretreatments import Binning
from spectra.core.conversion import require_fractions
from spectra.core.frames import holds_spectra
from spectra.core.preparation import measured_spectra, usable_bands
from spectra.samples.training_rows import TrainingRows, training_rows

# Beyond these, the detectors of vis-NIR instruments give mostly noise.
_QUIET_NM = (380, 2480)


class BinnedRegressor(Regressor):
    def _prepare_binned(self, X: Any, y: Any, groups: Any) -> tuple[Array, TrainingRows]:
        frame_scale, self.notes_ = 1.0, tuple[str, ...]()
        if holds_spectra(X):
            X, frame_scale = measured_spectra(X, self._name, needs_quantity=False)
            X = self._usable(X, training_rows(X, y, groups).kept)
        matrix, data = self._prepare(X, y, groups, min_samples=5)
        self.notes_ += data.notes(averaged=False)
        self.binning_ = None
        if known := self._design.input_spec:
            known.frame_scale, self.binning_ = frame_scale, Binning.learn(known)
        return self._binned(matrix), data

    def _usable(self, spectra: Any, rows: Array) -> Any:
        if spectra.quantity == "counts":
            raise ValueError(
                f"{self._name} needs reflectance or absorbance, not counts. Divide them by a white reference "
                "first."
            )
        quiet = (spectra.bands >= _QUIET_NM[0]) & (spectra.bands <= _QUIET_NM[1])
        if spectra.unit == "nm" and 0.8 < quiet.mean() < 1:
            self.notes_ += (f"Not used, as mostly noise: {describe_mask(spectra.bands, ~quiet, 'nm')}.",)
            spectra = spectra.keep_bands(quiet)
        if spectra.quantity in quantities.FRACTIONS:
            used = spectra if len(rows) == len(spectra) else spectra[rows]
            require_fractions(used, self._name)
            used, notes = usable_bands(used, self._name, min_run=1)
            self.notes_ += notes
            spectra = spectra.keep_bands(np.isin(spectra.bands, used.bands))
        return spectra

    def _binned(self, matrix: Array) -> Array:
        return self.binning_(matrix) if self.binning_ else matrix
