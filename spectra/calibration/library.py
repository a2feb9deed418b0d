"""A user's older or regional library, as the starting point of a local calibration."""

from typing import Any

import numpy as np
from sklearn.base import clone

from spectra._utils.messages import format_list, suppress_warnings
from spectra.bands.axis import describe_runs, within
from spectra.base.regressor import Regressor
from spectra.core.input_spec import InputSpec, in_unit
from spectra.core.preparation import measured_spectra
from spectra.core.spectra import Spectra
from spectra.transforms.resample import Resample

_MIN_SHARED_BANDS = 6
# The prior odds that a library is of use, where the local scans are all like its own and where none is.
_LOG_ODDS_IF_ALIKE = 3
_LOG_ODDS_IF_UNLIKE = -3


class Library:
    """Spectra with lab values, and the models fitted to them. Folds share it, so each is fitted once."""

    def __init__(self, spectra: Any) -> None:
        self.spectra, _ = measured_spectra(spectra, "library")
        self._models: dict[tuple[str, bytes], Any] = {}

    def __deepcopy__(self, memo: Any) -> "Library":
        return self

    def model_for(self, unfitted: Regressor, local: InputSpec, target: str) -> Any:
        """`unfitted`, fitted to the library on the bands that the local spectra cover."""
        key = (target, local.bands.tobytes())
        if key not in self._models:
            with suppress_warnings():
                self._models[key] = clone(unfitted).fit(self._on_shared_bands(local), self._column(target))
        return self._models[key]

    def _column(self, target: str) -> str:
        lab = self.spectra.samples
        numeric = lab.select_dtypes("number").columns
        if target == "y" and len(numeric) == 1:
            return str(numeric[0])
        if target not in lab:
            raise ValueError(
                f"The library has no column {target!r}; it has {format_list(lab.columns) or 'none'}. Give "
                "the target one name in both."
            )
        return target

    def _on_shared_bands(self, local: InputSpec) -> Spectra:
        """On the coarser of the two grids, from which the other can be interpolated."""
        library = self.spectra
        if library.unit != local.unit:
            library = in_unit(library, local.unit, "library")
        local_ranges = [(local.bands[run.start], local.bands[run.stop - 1]) for run in local.runs]
        is_shared = within(library.bands, local_ranges)
        if is_shared.sum() < _MIN_SHARED_BANDS:
            raise ValueError(
                f"The library ({describe_runs(library.bands, library.runs, library.unit)}) shares too few "
                "bands with "
                f"these spectra ({describe_runs(local.bands, local.runs, local.unit)})."
            )
        library = library.keep_bands(is_shared)
        if np.median(np.diff(local.bands)) <= np.median(np.diff(library.bands)):
            return library
        library_ranges = [(library.bands[run.start], library.bands[run.stop - 1]) for run in library.runs]
        return Resample(local.bands[within(local.bands, library_ranges)])._apply(library)


def prior_log_odds(flagged_share: float) -> float:
    return float(np.interp(flagged_share, [0, 1], [_LOG_ODDS_IF_ALIKE, _LOG_ODDS_IF_UNLIKE]))
