"""What every fitted model can do: assess new spectra, and be saved."""

from pathlib import Path
from typing import Any

import pandas as pd

from spectra._utils.arrays import Array
from spectra.base.assessment import Assessment
from spectra.base.saving import Saved, save
from spectra.base.seen_groups import SharedGroups
from spectra.samples.alignment import ids_of
from spectra.samples.training_rows import TrainingRows


class Predictor(Saved):
    """Subclasses write `_assess` and `_find_seen`."""

    target_: str
    target_unit: str | None

    def _assess(self, X: Any, coverage: float) -> Assessment:
        raise NotImplementedError

    def _find_seen(self, X: Any, data: TrainingRows) -> Array:
        """Mask of the samples of `data` that were in the fit. `X` has a row for each of its rows."""
        raise NotImplementedError

    def _find_shared_groups(self, X: Any, lab: pd.DataFrame) -> list[SharedGroups]:
        """The rows of `X` in the fit's groups. `lab` has their columns and ids."""
        return []

    def assess(self, X: Any, coverage: float = 0.9) -> pd.DataFrame:
        """Predict, with an interval and a flag for each row.

        Parameters
        ----------
        X : Spectra, DataFrame or array
            New samples, of the kind that the model was fitted on.
        coverage : float
            The share of lab values that the intervals should hold.

        Returns
        -------
        DataFrame
            By sample id: `prediction`, `lower`, `upper`, `flagged`, and the `reason` for a flag.
            A model that gives no intervals has NaN for them.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> sp.PLS().fit(soils[:100], "som").assess(soils[100:]).columns.tolist()
        ['prediction', 'lower', 'upper', 'flagged', 'reason']
        """
        return self._assess(X, coverage).to_frame(ids_of(X))

    def save(self, path: str | Path, *, keep_ids: bool = False) -> None:
        """Write the fitted model to a file that `spectra.load` opens.

        Parameters
        ----------
        path : str or Path
            The file to write, usually ending in .spectra.
        keep_ids : bool
            Keep the ids of the calibration samples. By default running numbers take their place.

        Examples
        --------
        >>> import tempfile
        >>> import spectra as sp
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     sp.PLS(5).fit(sp.example(), "som").save(f"{folder}/som.spectra")
        """
        save(self, path, keep_ids=keep_ids)
