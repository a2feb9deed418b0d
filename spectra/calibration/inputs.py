"""What the blend and its baseline share: which bands they use, and how they take their input."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array, spaced_rows
from spectra.bands.axis import describe_mask, within
from spectra.bands.quantities import FRACTIONS
from spectra.base.regressor import Regressor
from spectra.calibration.binning import Binning
from spectra.core.conversion import require_fractions
from spectra.core.frames import holds_spectra
from spectra.core.preparation import measured_spectra, usable_bands
from spectra.core.spectra import Spectra
from spectra.quality.faulty_scans import unsound_scans
from spectra.samples.targets import find_target
from spectra.samples.training_rows import TrainingRows, faulty_rows

# Beyond these, the detectors of vis-NIR instruments give mostly noise.
_QUIET_NM = (380, 2480)
_MIN_QUIET_SHARE = 0.8
_MIN_SAMPLES = 5
_MAX_UNANALYSED = 1000


class BinnedRegressor(Regressor):
    _binning: Binning | None

    def _prepare_spectra(
        self, X: Any, y: Any, groups: Any, *, allow_codes: bool = False
    ) -> tuple[Array, TrainingRows]:
        frame_scale = 1.0
        band_notes: tuple[str, ...] = ()
        if holds_spectra(X):
            X, frame_scale = measured_spectra(X, self._name)
            X, band_notes = self._usable_bands(X, find_target(X, y, allow_codes=allow_codes).has_value)
        matrix, data = self._prepare(X, y, groups, min_samples=_MIN_SAMPLES, allow_codes=allow_codes)
        self.notes_ = band_notes + data.notes(averaged=False)
        self._binning = None
        if self._input_spec:
            self._input_spec.frame_scale = frame_scale
            self._binning = Binning.learn(self._input_spec)
        return matrix, data

    def _unanalysed_rows(self, X: Any, data: TrainingRows) -> Array:
        """The sound scans that have no lab value, or a wrong one, binned."""
        all_rows = np.arange(len(data.grouping.group_ids))
        rows = spaced_rows(np.delete(all_rows, data.kept), _MAX_UNANALYSED)
        if not len(rows) or self._binning is None or self._input_spec is None:
            return np.empty(
                (0, self._design.n_columns if self._binning is None else len(self._binning.bands))
            )
        spectra, _ = measured_spectra(X, self._name)
        values = spectra[rows].keep_bands(np.isin(spectra.bands, self._input_spec.bands)).values
        return self._binning(values[~unsound_scans(values, spectra.quantity)])

    def _usable_bands(self, spectra: Spectra, has_value: Array) -> tuple[Spectra, tuple[str, ...]]:
        if spectra.quantity == "counts":
            raise ValueError(
                f"{self._name} needs reflectance or absorbance, not counts. Divide them by a white reference "
                "first."
            )
        spectra, notes = without_noisy_ends(spectra)
        if spectra.quantity in FRACTIONS and has_value.any():
            is_fitted = has_value & ~faulty_rows(spectra, has_value)
            fitted = spectra if is_fitted.all() else spectra[is_fitted]
            require_fractions(fitted, self._name)
            fitted, positive_notes = usable_bands(fitted, self._name, min_run=1)
            notes += positive_notes
            spectra = spectra.keep_bands(np.isin(spectra.bands, fitted.bands))
        return spectra, notes

    def _binned(self, matrix: Array) -> Array:
        return self._binning(matrix) if self._binning else matrix


def without_noisy_ends(spectra: Spectra) -> tuple[Spectra, tuple[str, ...]]:
    quiet = within(spectra.bands, [_QUIET_NM])
    if spectra.unit != "nm" or not _MIN_QUIET_SHARE < quiet.mean() < 1:
        return spectra, ()
    note = f"Not used, as mostly noise: {describe_mask(spectra.bands, ~quiet, 'nm')}."
    return spectra.keep_bands(quiet), (note,)
