"""The strongest two-band indices, as a step of a model."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from spectra._utils.messages import quoted
from spectra.base.step import Step
from spectra.core.frames import LabValues, as_spectra
from spectra.core.spectra import Spectra
from spectra.records.fields import TEXT, Field
from spectra.records.values import FRAME
from spectra.samples.alignment import ids_of
from spectra.selection.bands.band_pairs import BandPairs
from spectra.selection.bands.pair_maps import index_of


class BandPairSelector(Step):
    """Turn spectra into a table of the two-band indices that correlate best with the target.

    The table is ready for `OLS`.

    Parameters
    ----------
    index : {"normalized_difference", "difference", "ratio"}, default "normalized_difference"
        For the bands a and b: (a − b) / (a + b), a − b or a / b.
    n_pairs : int, default 1
        How many pairs to keep, if so many keep their distance.
    distance : float, default 50
        The least distance of a pair's bands from those of stronger pairs, in the axis's unit.

    Attributes
    ----------
    pairs_ : DataFrame
        A row for each pair, strongest first, with its bands `first` and `second` and its `r`.
    index_ : str
        The name of the index, in its standard spelling.

    See Also
    --------
    band_pairs : The correlations of all pairs.

    Examples
    --------
    >>> import spectra as sp
    >>> from sklearn.pipeline import make_pipeline
    >>> soils = sp.example()
    >>> model = make_pipeline(sp.BandPairSelector("difference", 2), sp.OLS()).fit(soils, "som")
    >>> len(model.predict(soils))
    125
    """

    _kind = "band_pair_selector"
    _needs_fit = True
    # Only the bands that are used must hold numbers, and those are checked where they are used.
    _allows_nan = True
    _fit_fields = (
        *Step._fit_fields,
        Field("pairs", FRAME, "pairs_"),
        Field("index", TEXT, "index_"),
    )

    def __init__(
        self, index: str = "normalized_difference", n_pairs: int = 1, *, distance: float = 50
    ) -> None:
        self.index = index
        self.n_pairs = n_pairs
        self.distance = distance

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> pd.DataFrame:
        """Choose the pairs, and work out their indices for the same spectra.

        Parameters
        ----------
        X : Spectra or DataFrame
            The spectra to learn from and to transform.
        y : str, Series or array
            A column name or the lab values.
        groups : str, Series or array, optional
            Samples that belong together.

        Returns
        -------
        DataFrame
            A row for each spectrum and a column for each pair.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.BandPairSelector("difference", 2).fit_transform(sp.example(), "som").shape
        (125, 2)
        """
        table = self.fit(X, y, groups).transform(X)
        if isinstance(y, str):
            # The next step of a pipeline gets the same name, and must be able to look it up.
            table.attrs["lab"] = LabValues(as_spectra(X, self._name).samples)
        return table

    def transform(self, X: Any) -> pd.DataFrame:
        """Work out the indices of the chosen pairs.

        Parameters
        ----------
        X : Spectra or DataFrame
            They are first brought to the fitted axis and quantity, or refused.

        Returns
        -------
        DataFrame
            A row for each spectrum and a column for each pair.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> sp.BandPairSelector("difference").fit(soils[:100], "som").transform(soils[100:]).shape
        (25, 1)
        """
        check_is_fitted(self)
        spectra = self._conform(X)
        firsts = np.searchsorted(spectra.bands, self.pairs_["first"].to_numpy())
        seconds = np.searchsorted(spectra.bands, self.pairs_["second"].to_numpy())
        spectra.keep_bands(np.union1d(firsts, seconds))._require_finite(self._name)

        indices = index_of(spectra.values[:, firsts], spectra.values[:, seconds], self.index_)
        ids = ids_of(X)
        undefined = np.argwhere(~np.isfinite(indices))
        if len(undefined):
            row, pair = undefined[0]
            raise ValueError(
                f"{self.pairs_.index[pair]} divides by 0 for sample {quoted(ids[row])}. "
                "Leave that sample out."
            )
        return pd.DataFrame(indices, index=ids, columns=self.pairs_.index)

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        all_pairs = BandPairs(spectra, y, self.index, groups)
        self.pairs_ = all_pairs.strongest(self.n_pairs, distance=self.distance)
        self.index_ = all_pairs.index

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = False
        return tags
