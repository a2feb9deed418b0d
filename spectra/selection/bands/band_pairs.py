"""Two-band indices: their correlation map, and a selector of the strongest pairs."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array
from spectra._utils.messages import quoted
from spectra._utils.results import Result
from spectra.bands.axis import band_label
from spectra.bands.quantities import FRACTIONS
from spectra.base.step import Step
from spectra.core.frames import LabValues, as_spectra
from spectra.core.preparation import usable_bands
from spectra.core.spectra import Spectra
from spectra.plots.maps import plot_pair_map
from spectra.records.fields import TEXT, Field
from spectra.records.values import FRAME
from spectra.samples.alignment import ids_of
from spectra.samples.training_rows import single_target, training_rows
from spectra.selection.bands.pair_maps import SYMBOLS, index_of, pair_correlations

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BANDS = 8000


class BandPairs(Result):
    """`.correlations` is a DataFrame with the first band of each pair in its rows, and the second in
    its columns.
    """

    def __init__(self, spectra: Spectra, target: Any, index: str) -> None:
        index = index.replace("normalised", "normalized").replace(" ", "_")
        check_choice("index", index, SYMBOLS)
        if not 2 <= len(spectra.bands) <= _MOST_BANDS:
            raise ValueError(
                f"Band pairs need 2 to {_MOST_BANDS:,} bands, but these spectra have {len(spectra.bands):,} "
                "feature(s). Use Resample or Trim to get fewer."
            )
        data = single_target(training_rows(spectra, target, min_samples=3), "band_pairs")
        spectra, self.notes = data.rows_of(spectra), data.notes()
        spectra._require_finite("band_pairs")
        if index != "difference" and spectra.quantity in FRACTIONS:
            spectra, notes = usable_bands(spectra, "band_pairs", min_run=1)
            self.notes += notes
        r = pair_correlations(data.average(spectra.values), data.average(data.y), index)
        bands = pd.Index(spectra.bands, name=spectra.unit)
        self.correlations = pd.DataFrame(r, bands, bands, copy=False)
        self.index, self.target, self.n_samples, self._runs = index, data.name, data.n_samples, spectra.runs
        self.notes += (
            "The strongest of so many correlations is inflated. Judge it with BandPairSelector in "
            "cross_validate.",
        )

    def strongest(self, n_pairs: int = 5, *, distance: float = 50) -> pd.DataFrame:
        """`first`, `second` and `r` of up to `n_pairs` pairs, whose bands are `distance` from those of
        stronger ones.
        """
        check_count("n_pairs", n_pairs)
        r, bands = self.correlations.to_numpy(), self.correlations.index.to_numpy()
        strength, rows = np.fmax(np.abs(r), -1), dict[str, Any]()
        while len(rows) < n_pairs and strength.flat[at := int(strength.argmax())] >= 0:
            # Where the order of the bands only sets the sign, the shorter comes first.
            i, j = divmod(at, len(bands)) if self.index == "ratio" else sorted(divmod(at, len(bands)))
            rows[f"{SYMBOLS[self.index]}({band_label(bands[i])},{band_label(bands[j])})"] = (
                bands[i],
                bands[j],
                r[i, j],
            )
            near = np.abs(bands[:, None] - bands[[i, j]]).min(axis=1) < max(distance, 1e-9)
            strength[near], strength[:, near] = -1, -1
        if not rows:
            raise ValueError(
                f"The {self.index} of every pair of bands is the same in all samples, so none can be chosen."
            )
        return pd.DataFrame.from_dict(rows, orient="index", columns=["first", "second", "r"])

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """The heat map, with the strongest pair marked."""
        label = f"Correlation of {SYMBOLS[self.index]} with {self.target}"
        return plot_pair_map(self.correlations, self._runs, self.strongest(1).iloc[0], label, ax)

    def _title(self) -> str:
        return (
            f"The {self.index.replace('_', ' ')} of each pair of bands against {self.target}, in "
            f"{self.n_samples:,} samples"
        )

    def _tables(self) -> dict[str, Any]:
        return {"The strongest pairs": self.strongest()}


def band_pairs(spectra: Any, target: Any, index: str = "normalized_difference") -> BandPairs:
    """Correlate `target` with the "difference" a − b, "ratio" a / b or "normalized_difference" of all
    pairs of bands.

    >>> from spectra import example
    >>> band_pairs(example(), "som", "ratio").correlations.shape
    (2081, 2081)
    """
    return BandPairs(as_spectra(spectra, "band_pairs"), target, index)


class BandPairSelector(Step):
    """Turn spectra into a table of the `n_pairs` indices that correlate best with the target, ready for
    `OLS`.

    The bands of each pair lie `distance` or more from those of stronger pairs. `pairs_` lists them.

    >>> from spectra import example
    >>> BandPairSelector("difference", 2).fit_transform(example(), "som").shape
    (125, 2)
    """

    _needs_fit = _allows_nan = True

    _kind = "band_pair_selector"
    _fit_fields = (
        *Step._fit_fields,
        Field("pairs", FRAME, "pairs_"),
        Field("index", TEXT, "index_"),
    )

    def __init__(
        self, index: str = "normalized_difference", n_pairs: int = 1, *, distance: float = 50
    ) -> None:
        self.index, self.n_pairs, self.distance = index, n_pairs, distance

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        pairs = BandPairs(spectra, y, self.index)
        self.pairs_, self.index_ = pairs.strongest(self.n_pairs, distance=self.distance), pairs.index

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> pd.DataFrame:
        table = self.fit(X, y, groups).transform(X)
        if isinstance(y, str):
            table.attrs["lab"] = LabValues(as_spectra(X, self._name).samples)
        return table

    def transform(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        spectra = self._conform(X)
        at: Array = np.searchsorted(spectra.bands, self.pairs_[["first", "second"]].to_numpy())
        spectra.keep_bands(np.unique(at))._require_finite(self._name)
        values = index_of(spectra.values[:, at[:, 0]], spectra.values[:, at[:, 1]], self.index_)
        if len(undefined := np.argwhere(~np.isfinite(values))):
            row, column = undefined[0]
            raise ValueError(
                f"{self.pairs_.index[column]} divides by 0 for sample {quoted(ids_of(X)[row])}. Leave that "
                "sample out."
            )
        return pd.DataFrame(values, ids_of(X), self.pairs_.index)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required, tags.input_tags.allow_nan = True, False
        return tags
