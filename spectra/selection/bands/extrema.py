"""Choose far-apart bands at the extrema of the correlation curve."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array, centred, safe_divide
from spectra.base.step import Step
from spectra.core.spectra import Spectra
from spectra.plots.curves import plot_correlation
from spectra.records.fields import RANGE, TEXT, Field, ListOf, Numbers
from spectra.records.values import FRAME, SERIES
from spectra.samples.training_rows import single_target, training_rows
from spectra.selection.bands.correlations import BandCorrelations
from spectra.selection.bands.extremum_rule import NO_BAND, ExtremumRule, joined_bands
from spectra.selection.bands.sections import find_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ExtremumSelector(Step):
    """In each section of the spectrum, keep the band at the strongest extremum of the correlation curve.

    1. Average the replicates, and correlate each band with the target.
    2. In each section, find the curve's peaks above 0 and its troughs below 0. Where the curve never
       turns, take its stronger end.
    3. Keep the strongest of all these. That settles its section or, with both signs, its sign there.
    4. Drop the extrema that `distance` or `max_correlation` now rule out, and go back to step 3.

    Parameters
    ----------
    sections : list of (low, high), optional
        By default 400–2450 nm cut at the water bands, or three sections of the mid-infrared.
    signs : {"auto", "strongest", "both"}, default "auto"
        "strongest" takes one band from a section. "both" takes the strongest positive and the strongest
        negative extremum. "auto" takes both for derivatives, and else the strongest.
    distance : float, default 50
        The least distance between bands, in the axis's unit. The stronger band has the first choice.
    max_correlation : float, optional
        A cap on the bands' absolute correlations with one another.

    Attributes
    ----------
    bands_ : ndarray
        The chosen bands, ascending.
    sections_ : list of (low, high)
        The first and last band of each section that was searched.
    target_ : str
        The name of the target.
    correlations_ : Series
        Each band's correlation with the target.
    band_correlations_ : DataFrame
        The chosen bands' correlations with one another.

    See Also
    --------
    compare_transforms : Runs this method on several transforms, and validates it.

    References
    ----------
    He et al. (2008), International Archives of the Photogrammetry, Remote Sensing and Spatial Information
    Sciences 37 (B7).

    Examples
    --------
    >>> import spectra as sp
    >>> selector = sp.ExtremumSelector([(450, 1300), (2000, 2400)])
    >>> selector.fit_transform(sp.example(), "som").shape
    (125, 2)
    """

    _kind = "extremum_selector"
    _needs_fit = True
    _fit_fields = (
        *Step._fit_fields,
        Field("bands", Numbers(None), "bands_"),
        Field("sections", ListOf(RANGE), "sections_"),
        Field("target", TEXT, "target_"),
        Field("correlations", SERIES, "correlations_"),
        Field("band_correlations", FRAME, "band_correlations_"),
    )

    def __init__(
        self,
        sections: Sequence[tuple[float, float]] | None = None,
        *,
        signs: str = "auto",
        distance: float = 50,
        max_correlation: float | None = None,
    ) -> None:
        self.sections = sections
        self.signs = signs
        self.distance = distance
        self.max_correlation = max_correlation

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the correlation curve, with the chosen bands marked.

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
        >>> ax = sp.ExtremumSelector().fit(sp.example(), "som").plot()
        """
        input_spec = self._input_spec
        assert input_spec is not None
        return plot_correlation(
            self.correlations_, input_spec.runs, input_spec.unit, self.target_, [], self.bands_, ax
        )

    def _rule(self, spectra: Spectra) -> ExtremumRule:
        check_choice("signs", self.signs, ("auto", "strongest", "both"))
        if not self.distance >= 0:
            raise ValueError(f"distance must be 0 or more, in {spectra.unit}, but is {self.distance!r}.")
        if self.max_correlation is not None and not 0 < self.max_correlation <= 1:
            raise ValueError(
                f"max_correlation must lie above 0 and up to 1, but is {self.max_correlation!r}."
            )
        is_derivative = "derivative" in spectra.quantity
        return ExtremumRule(
            bands=spectra.bands,
            joined=joined_bands(spectra),
            sections=find_sections(spectra, self.sections, self.distance),
            both_signs=self.signs == "both" or (self.signs == "auto" and is_derivative),
            distance=self.distance,
            max_correlation=self.max_correlation,
        )

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        rows = single_target(
            training_rows(spectra, y, False if groups is None else groups, min_samples=3), self._name
        )
        values = rows.average(rows.rows_of(spectra).values)
        target = centred(rows.average(rows.y))
        correlations = BandCorrelations(values)
        curve = correlations.with_targets(target[None])[0]

        rule = self._rule(spectra)
        # A regression on the bands still needs an intercept, and a degree of freedom for its error.
        max_bands = rows.n_samples - 2
        picks = rule.pick(curve[None], correlations, max_bands)[0]
        positions = np.sort(picks[picks != NO_BAND])
        if not len(positions):
            # Where no extremum qualifies, the strongest band of all is kept.
            positions = np.abs(curve).argmax(keepdims=True)

        self.bands_ = spectra.bands[positions]
        self.sections_ = rule.sections
        self.target_ = rows.name
        self.correlations_ = pd.Series(curve, pd.Index(spectra.bands, name=spectra.unit), name="r")
        self.band_correlations_ = band_correlations(correlations, positions, spectra.bands)

    def _apply(self, spectra: Spectra) -> Spectra:
        return spectra.keep_bands(np.searchsorted(spectra.bands, self.bands_))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def band_correlations(values: BandCorrelations, picks: Array, bands: Array) -> pd.DataFrame:
    """The correlations among the bands at the positions `picks`."""
    labels = pd.Index(bands[picks])
    unit_columns = safe_divide(values.deviations[:, picks], np.sqrt(values.squares[picks]))
    return pd.DataFrame(unit_columns.T @ unit_columns, index=labels, columns=labels)
