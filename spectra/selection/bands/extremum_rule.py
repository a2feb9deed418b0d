"""The rule that picks bands from correlation curves.

1. In each section, the candidates are the curve's local extrema: peaks above 0 and troughs below 0.
2. Each section has one slot for a band or, with both signs, one for a peak and one for a trough.
3. The strongest candidate of all fills its slot.
4. Candidates that lie too near that band, or correlate too closely with it, drop out. Back to step 3.

Folds and permutations need this hundreds of times, so every array has a row for each fit.
"""

from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced
from spectra.bands.axis import run_numbers
from spectra.core.spectra import Spectra
from spectra.selection.bands.correlations import BandCorrelations

NO_BAND = -1
# Even with a distance of 0, a band is too near to itself.
MIN_DISTANCE = 1e-9
# So many spectra show which bands repeat their neighbour, to within this share of their size.
_ROWS_TO_FIND_REPEATS = 20
_REPEAT_TOLERANCE = 1e-7


@dataclass
class _Slot:
    """The place for one band. `strengths` is (fits, section's bands): above 0, and |r|, at a candidate."""

    section: slice
    strengths: Array


class _Favourites:
    """The position and the strength of each slot's best candidate, both (fits, slots).

    A slot that is filled, or has no candidate left, has a strength of 0 or less.
    """

    def __init__(self, slots: list[_Slot], n_fits: int) -> None:
        self.slots = slots
        self.positions = np.empty((n_fits, len(slots)), int)
        self.strengths = np.empty((n_fits, len(slots)))
        self.all_fits = np.arange(n_fits)
        for number, slot in enumerate(slots):
            self.choose(number, self.all_fits, slot.strengths)

    def choose(self, slot_number: int, fits: Array, strengths: Array) -> None:
        """For these fits, make the strongest of a slot's candidates its favourite."""
        in_section = strengths.argmax(axis=1)
        self.positions[fits, slot_number] = self.slots[slot_number].section.start + in_section
        self.strengths[fits, slot_number] = strengths[np.arange(len(fits)), in_section]

    def take_strongest(self) -> Array:
        """Fill the slot with the strongest favourite in each fit. Gives its position, or NO_BAND."""
        winners = self.strengths.argmax(axis=1)
        has_candidate = self.strengths[self.all_fits, winners] > 0
        self.strengths[self.all_fits, winners] = 0
        return np.where(has_candidate, self.positions[self.all_fits, winners], NO_BAND)


@dataclass
class ExtremumRule:
    """The choice of bands on one axis, for many curves at once.

    `joined` says for each band but the last whether a curve runs on from it to the next.
    """

    bands: Array
    joined: Array
    sections: list[tuple[float, float]]
    both_signs: bool
    distance: float
    max_correlation: float | None

    def pick(
        self, curves: Array, data: BandCorrelations, max_bands: int, masks: Array | None = None
    ) -> Array:
        """The positions of up to `max_bands` bands for each curve, strongest first, then NO_BAND.

        `curves` is (fits, bands). `masks` is (fits, rows), and marks each fit's training rows in `data`.
        """
        slots = self._slots(curves)
        favourites = _Favourites(slots, len(curves))
        n_picks = max(1, min(max_bands, len(slots)))
        picks = np.full((len(curves), n_picks), NO_BAND)
        too_correlated = np.zeros(curves.shape, bool)
        for turn in range(n_picks):
            newest = favourites.take_strongest()
            picks[:, turn] = newest
            if turn == n_picks - 1 or (newest == NO_BAND).all():
                break
            if self.max_correlation is not None:
                too_correlated |= _absolute_correlations(newest, data, masks) > self.max_correlation
            self._replace_ruled_out(favourites, picks[:, : turn + 1], too_correlated)
        return picks

    def _slots(self, curves: Array) -> list[_Slot]:
        """Steps 1 and 2: the slots, each with its candidates."""
        slots = []
        for low, high in self.sections:
            start = int(np.searchsorted(self.bands, low))
            stop = int(np.searchsorted(self.bands, high, "right"))
            section = slice(start, stop)
            r = curves[:, section]
            is_peak, is_trough = _local_extrema(r, self.joined[start : stop - 1])

            # A peak below 0, or a trough above it, comes out negative and so is no candidate.
            peak_heights = r * is_peak
            trough_depths = -r * is_trough
            if self.both_signs:
                slots.append(_Slot(section, peak_heights))
                slots.append(_Slot(section, trough_depths))
            else:
                slots.append(_Slot(section, np.maximum(peak_heights, trough_depths)))
        return slots

    def _replace_ruled_out(self, favourites: _Favourites, picks: Array, too_correlated: Array) -> None:
        """Step 4: where the newest pick rules out a slot's favourite, find the best candidate left."""
        newest = picks[:, -1:]
        ruled_out = self._too_near(favourites.positions, newest)  # (fits, slots)
        if self.max_correlation is not None:
            ruled_out |= np.take_along_axis(too_correlated, favourites.positions, axis=1)
        is_open = favourites.strengths > 0
        needs_another = ruled_out & is_open

        for slot_number in np.flatnonzero(needs_another.any(axis=0)).tolist():
            slot = favourites.slots[slot_number]
            fits = np.flatnonzero(needs_another[:, slot_number])
            near_each_pick = self._too_near(slot.section, picks[fits, :, None])  # (fits, picks, bands)
            dropped = near_each_pick.any(axis=1) | too_correlated[fits, slot.section]
            favourites.choose(slot_number, fits, slot.strengths[fits] * ~dropped)

    def _too_near(self, positions: Array | slice, others: Array) -> Array:
        distances = np.abs(self.bands[positions] - self.bands[others])
        return distances < max(self.distance, MIN_DISTANCE)


def _local_extrema(r: Array, joined: Array) -> tuple[Array, Array]:
    """Masks of the peaks and of the troughs in one section of the curves."""
    rises = r[:, 1:] > r[:, :-1]
    falls = r[:, 1:] < r[:, :-1]
    has_both_neighbours = joined[:-1] & joined[1:]

    # The curve rises to a peak and no further, so the first band of a flat top counts.
    is_peak = np.zeros(r.shape, bool)
    is_trough = np.zeros(r.shape, bool)
    is_peak[:, 1:-1] = rises[:, :-1] & ~rises[:, 1:] & has_both_neighbours
    is_trough[:, 1:-1] = falls[:, :-1] & ~falls[:, 1:] & has_both_neighbours

    # A curve that never turns has its extreme at an end. Its sign there says which of the two it is.
    turns = is_peak.any(axis=1) | is_trough.any(axis=1)
    monotonic = np.flatnonzero(~turns)
    strongest_end = np.abs(r[monotonic]).argmax(axis=1)
    is_peak[monotonic, strongest_end] = True
    is_trough[monotonic, strongest_end] = True
    return is_peak, is_trough


def _absolute_correlations(picks: Array, data: BandCorrelations, masks: Array | None) -> Array:
    """(fits, bands): |r| between each fit's pick and every band."""
    # A fit without a pick is finished, so another fit's band can stand in at no extra cost.
    positions = np.where(picks == NO_BAND, picks.max(), picks)
    return np.abs(data.between(positions, masks))


def joined_bands(spectra: Spectra) -> Array:
    """For each band but the last, whether a correlation curve runs on from it to the next.

    It does not across a gap. Nor does it near the ends of a run, where a second derivative repeats itself
    and rounding alone would make extrema.
    """
    joined = np.diff(run_numbers(spectra.runs)) == 0

    values = spectra.values[evenly_spaced(len(spectra), _ROWS_TO_FIND_REPEATS)]
    largest_change = np.abs(np.diff(values, axis=1)).max(axis=0)
    largest_value = np.abs(values[:, 1:]).max(axis=0)
    repeats = largest_change <= _REPEAT_TOLERANCE * largest_value

    for run in spectra.runs:
        links = slice(run.start, run.stop - 1)
        repeats_from_start = np.logical_and.accumulate(repeats[links])
        repeats_to_end = np.flip(np.logical_and.accumulate(np.flip(repeats[links])))
        joined[links] &= ~(repeats_from_start | repeats_to_end)
    return joined
