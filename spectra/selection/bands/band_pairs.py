"""The correlation map of two-band indices."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.results import Result
from spectra.bands.axis import band_label
from spectra.bands.quantities import FRACTIONS
from spectra.core.frames import as_spectra
from spectra.core.preparation import usable_bands
from spectra.core.spectra import Spectra
from spectra.plots.maps import plot_pair_map
from spectra.samples.training_rows import single_target, training_rows
from spectra.selection.bands.extremum_rule import MIN_DISTANCE
from spectra.selection.bands.pair_maps import SYMBOLS, pair_correlations

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The map of so many bands takes half a gigabyte.
_MAX_BANDS = 8000
# The strength of a pair that cannot be chosen: below any |r|.
_RULED_OUT = -1
_INFLATION_NOTE = (
    "The strongest of so many correlations is inflated. Judge it with BandPairSelector in cross_validate."
)


class BandPairs(Result):
    """How an index of every pair of bands correlates with a target, as `band_pairs` gives it.

    Attributes
    ----------
    correlations : DataFrame
        Pearson's r, with the first band of each pair in the rows and the second in the columns.
        It is NaN where the index is constant or not defined.
    index : str
        "difference", "ratio" or "normalized_difference".
    target : str
        The name of the target.
    n_samples : int
        How many samples were used, with replicates counted once.
    notes : tuple of str
        What was left out or averaged.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.band_pairs(sp.example(), "som", "difference").n_samples
    125
    """

    def __init__(self, spectra: Spectra, target: Any, index: str, groups: Any = None) -> None:
        index = index.replace("normalised", "normalized").replace(" ", "_")
        check_choice("index", index, SYMBOLS)
        if not 2 <= len(spectra.bands) <= _MAX_BANDS:
            raise ValueError(
                f"Band pairs need 2 to {_MAX_BANDS:,} bands, but these spectra have {len(spectra.bands):,} "
                "feature(s). Use Resample or Trim to get fewer."
            )
        rows = single_target(
            training_rows(spectra, target, False if groups is None else groups, min_samples=3), "band_pairs"
        )
        notes = rows.notes()
        spectra = rows.rows_of(spectra)
        spectra._require_finite("band_pairs")
        divides = index != "difference"
        if divides and spectra.quantity in FRACTIONS:
            spectra, band_notes = usable_bands(spectra, "band_pairs", min_run=1)
            notes += band_notes

        r = pair_correlations(rows.average(spectra.values), rows.average(rows.y), index)
        bands = pd.Index(spectra.bands, name=spectra.unit)
        self.correlations = pd.DataFrame(r, index=bands, columns=bands, copy=False)
        self.index = index
        self.target = rows.name
        self.n_samples = rows.n_samples
        self.notes = (*notes, _INFLATION_NOTE)
        self._runs = spectra.runs

    def strongest(self, n_pairs: int = 5, *, distance: float = 50) -> pd.DataFrame:
        """List the pairs with the largest absolute correlations.

        Parameters
        ----------
        n_pairs : int, default 5
            How many pairs to list, if so many keep their distance.
        distance : float, default 50
            The least distance of a pair's bands from those of stronger pairs, in the axis's unit.

        Returns
        -------
        DataFrame
            A row for each pair, strongest first, with its bands `first` and `second` and its `r`.

        Examples
        --------
        >>> import spectra as sp
        >>> list(sp.band_pairs(sp.example(), "som", "difference").strongest(2))
        ['first', 'second', 'r']
        """
        check_count("n_pairs", n_pairs)
        r = self.correlations.to_numpy()
        bands = self.correlations.index.to_numpy()
        strengths = np.fmax(np.abs(r), _RULED_OUT)  # fmax replaces NaN.

        pairs: dict[str, tuple[float, float, float]] = {}
        while len(pairs) < n_pairs:
            first, second = divmod(int(strengths.argmax()), len(bands))
            if strengths[first, second] == _RULED_OUT:
                break
            if self.index != "ratio":
                # The order of the bands only sets the sign, so the shorter comes first.
                first, second = sorted([first, second])
            name = f"{SYMBOLS[self.index]}({band_label(bands[first])},{band_label(bands[second])})"
            pairs[name] = (bands[first], bands[second], r[first, second])

            for chosen in (first, second):
                too_near = np.abs(bands - bands[chosen]) < max(distance, MIN_DISTANCE)
                strengths[too_near, :] = _RULED_OUT
                strengths[:, too_near] = _RULED_OUT

        if not pairs:
            raise ValueError(
                f"The {self.index} of every pair of bands is the same in all samples, so none can be chosen."
            )
        return pd.DataFrame.from_dict(pairs, orient="index", columns=["first", "second", "r"])

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the correlations as a heat map, with the strongest pair marked.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib Axes
            The axes that were drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> ax = sp.band_pairs(sp.example(), "som", "difference").plot()
        """
        label = f"Correlation of {SYMBOLS[self.index]} with {self.target}"
        strongest_pair = self.strongest(1).iloc[0]
        return plot_pair_map(self.correlations, self._runs, strongest_pair, label, ax)

    def _title(self) -> str:
        index = self.index.replace("_", " ")
        return f"The {index} of each pair of bands against {self.target}, in {self.n_samples:,} samples"

    def _tables(self) -> dict[str, Any]:
        return {"The strongest pairs": self.strongest()}


def band_pairs(spectra: Any, target: Any, index: str = "normalized_difference") -> BandPairs:
    """Correlate a target with an index of every pair of bands.

    Parameters
    ----------
    spectra : Spectra or DataFrame
        With up to 8,000 bands. Replicates are averaged.
    target : str, Series or array
        A column name or the lab values. Rows without a value are left out.
    index : {"normalized_difference", "difference", "ratio"}, default "normalized_difference"
        For the bands a and b: (a − b) / (a + b), a − b or a / b.

    Returns
    -------
    BandPairs
        With `.correlations`, `.strongest()` and `.plot()`.

    See Also
    --------
    BandPairSelector : The same search as a step of a model, which can be validated.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.band_pairs(sp.example(), "som", "ratio").correlations.shape
    (2081, 2081)
    """
    return BandPairs(as_spectra(spectra, "band_pairs"), target, index)
