"""Choose far-apart bands at the extrema of the correlation curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array, centred, evenly_spaced, safe_divide
from spectra.bands.axis import run_numbers
from spectra.base.step import Step
from spectra.core.spectra import Spectra
from spectra.plots.curves import plot_correlation
from spectra.records.fields import RANGE, TEXT, Field, ListOf, Numbers
from spectra.records.values import FRAME, SERIES
from spectra.samples.training_rows import single_target, training_rows
from spectra.selection.bands.correlations import BandCorrelations
from spectra.selection.bands.sections import find_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass
class ExtremumRule:
    """The choice of bands on one axis, for many curves at once.

    `joined` says if a curve runs on to the next band.
    """

    bands: Array
    joined: Array
    sections: list[tuple[float, float]]
    both_signs: bool
    distance: float
    max_correlation: float | None

    def pick(self, curves: Array, data: BandCorrelations, most: int, masks: Array | None = None) -> Array:
        """The positions of up to `most` bands for each curve, strongest first, and -1 in unused places."""
        slots = self._slots(curves)
        fits = np.arange(len(curves))
        best = np.column_stack([start + scores.argmax(axis=1) for start, scores in slots])
        strength = np.column_stack(
            [scores[fits, best[:, slot] - start] for slot, (start, scores) in enumerate(slots)]
        )
        picks = np.full((len(curves), max(1, min(most, len(slots)))), -1)
        allowed = None if self.max_correlation is None else np.ones(curves.shape, bool)
        for turn in range(picks.shape[1]):
            winner = strength.argmax(axis=1)
            found = strength[fits, winner] > 0
            picks[:, turn] = chosen = np.where(found, best[fits, winner], -1)
            strength[fits, winner] = 0
            blocked = np.abs(self.bands[best] - self.bands[chosen][:, None]) < max(self.distance, 1e-9)
            if allowed is not None and found.any():
                known = np.where(found, chosen, chosen.max())
                allowed &= np.abs(data.between(known, masks)) <= self.max_correlation
                blocked |= ~allowed[fits[:, None], best]
            # Only a slot whose favourite has just been ruled out needs a second look.
            blocked &= strength > 0
            for slot in np.flatnonzero(blocked.any(axis=0)):
                start, scores = slots[slot]
                again = np.flatnonzero(blocked[:, slot])
                span = slice(start, start + scores.shape[1])
                apart = np.abs(self.bands[span] - self.bands[picks[again, : turn + 1]][:, :, None])
                open_scores = scores[again] * (apart >= max(self.distance, 1e-9)).all(axis=1)
                if allowed is not None:
                    open_scores *= allowed[again, span]
                best[again, slot], strength[again, slot] = (
                    start + open_scores.argmax(axis=1),
                    open_scores.max(axis=1),
                )
        return picks

    def _slots(self, curves: Array) -> list[tuple[int, Array]]:
        """For each band to be chosen: where its section starts, and |r| at the extrema it may take."""
        joined, slots = self.joined, []
        for low, high in self.sections:
            start, stop = np.searchsorted(self.bands, low), np.searchsorted(self.bands, high, "right")
            r = curves[:, start:stop]
            inner = joined[start : max(start, stop - 2)] & joined[start + 1 : stop - 1]
            rises, falls = r[:, 1:] > r[:, :-1], r[:, 1:] < r[:, :-1]
            peaks, troughs = np.zeros((2, *r.shape), bool)
            peaks[:, 1:-1] = rises[:, :-1] & ~rises[:, 1:] & inner
            troughs[:, 1:-1] = falls[:, :-1] & ~falls[:, 1:] & inner
            # A curve that never turns has its extreme at an end.
            steady = np.flatnonzero(~(peaks.any(axis=1) | troughs.any(axis=1)))
            ends = np.abs(r[steady]).argmax(axis=1)
            peaks[steady, ends] = troughs[steady, ends] = True
            positive, negative = r * peaks, -r * troughs
            slots += [
                (int(start), scores)
                for scores in ((positive, negative) if self.both_signs else (np.maximum(positive, negative),))
            ]
        return slots


class ExtremumSelector(Step):
    """In each section of the spectrum, keep the band at the strongest extremum of the correlation curve.

    Parameters
    ----------
    sections : list of (low, high), optional
        By default 400–2450 nm cut at the water bands, or three sections of the mid-infrared.
    signs : "auto", "strongest" or "both"
        "both" takes the strongest positive and the strongest negative extremum; "auto" does so for
        derivatives.
    distance : float
        The least distance between bands, in the axis's unit. The stronger band has the first choice.
    max_correlation : float, optional
        A cap on the bands' absolute correlations with one another.

    Attributes
    ----------
    bands_ : the chosen bands, ascending.
    correlations_ : Series, each band's correlation with the target.
    band_correlations_ : DataFrame, the chosen bands' correlations with one another.

    References
    ----------
    He et al. (2008), International Archives of the Photogrammetry, Remote Sensing and Spatial Information
    Sciences 37 (B7).

    Examples
    --------
    >>> from spectra import example
    >>> len(ExtremumSelector().fit(example(), "som").bands_) <= 3
    True
    """

    _needs_fit = True

    _kind = "extremum_selector"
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
        self.sections, self.signs, self.distance, self.max_correlation = (
            sections,
            signs,
            distance,
            max_correlation,
        )

    def rule(self, spectra: Spectra) -> ExtremumRule:
        check_choice("signs", self.signs, ("auto", "strongest", "both"))
        if not self.distance >= 0:
            raise ValueError(f"distance must be 0 or more, in {spectra.unit}, but is {self.distance!r}.")
        if self.max_correlation is not None and not 0 < self.max_correlation <= 1:
            raise ValueError(
                f"max_correlation must lie above 0 and up to 1, but is {self.max_correlation!r}."
            )
        both = self.signs == "both" or (self.signs == "auto" and "derivative" in spectra.quantity)
        sections = find_sections(spectra, self.sections, self.distance)
        return ExtremumRule(
            spectra.bands, _joined(spectra), sections, both, self.distance, self.max_correlation
        )

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        data = single_target(training_rows(spectra, y, min_samples=3), self._name)
        values = BandCorrelations(data.average(data.rows_of(spectra).values))
        curves, rule = values.with_targets(centred(data.average(data.y))[None]), self.rule(spectra)
        picks = rule.pick(curves, values, data.n_samples - 2)[0]
        picks = np.sort(picks[picks >= 0]) if picks.max() >= 0 else np.abs(curves).argmax(axis=1)
        self.bands_, self.sections_, self.target_ = spectra.bands[picks], rule.sections, data.name
        self.correlations_ = pd.Series(curves[0], pd.Index(spectra.bands, name=spectra.unit), name="r")
        self.band_correlations_ = band_correlations(values, picks, spectra.bands)

    def _apply(self, spectra: Spectra) -> Spectra:
        return spectra.keep_bands(np.searchsorted(spectra.bands, self.bands_))

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """The correlation curve, with the chosen bands marked."""
        known = self._input_spec
        return plot_correlation(self.correlations_, known.runs, known.unit, self.target_, [], self.bands_, ax)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _joined(spectra: Spectra) -> Array:
    """A second derivative repeats itself near a run's ends, where rounding alone would make extrema."""
    some = spectra.values[evenly_spaced(len(spectra), 20)]
    joined = np.diff(run_numbers(spectra.runs)) == 0
    repeats = np.abs(np.diff(some, axis=1)).max(axis=0) <= 1e-7 * np.abs(some[:, 1:]).max(axis=0)
    for run in spectra.runs:
        links = slice(run.start, run.stop - 1)
        joined[links] &= ~(
            np.minimum.accumulate(repeats[links]) | np.minimum.accumulate(repeats[links][::-1])[::-1]
        )
    return joined


def band_correlations(values: BandCorrelations, picks: Array, bands: Array) -> pd.DataFrame:
    labels = pd.Index(bands[picks])
    units = safe_divide(values.deviations[:, picks], np.sqrt(values.squares[picks]))
    return pd.DataFrame(units.T @ units, labels, labels)
