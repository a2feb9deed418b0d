"""Lab values that their spectra speak against.

Each value is predicted from all others. The likeliest mistake is set aside, the predictions are updated,
and the search goes on, so that one mistake does not make its neighbours look wrong. Mistakes that many
values share have a search of their own.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.parallel import map_in_threads
from spectra._utils.seed import SEED
from spectra.numerics.quick_gp import QuickGP
from spectra.quality.missing_codes import sure_codes
from spectra.quality.mistakes import CODE, EXPLANATIONS, SWAP
from spectra.quality.readings import PROBABILITY_TO_LEAVE_OUT, Judge, LabValues, Reading
from spectra.quality.shared_mistakes import with_shared_mistakes

_MIN_SAMPLES = 10
_MAX_BLOCK = 300
_MAX_SHARE_SET_ASIDE = 0.15
_PROBABILITY_TO_LIST = 0.3
_FAR_ABOVE = 1.5


@dataclass
class Suspect:
    """`doubt` is the log of the odds against the value. A `used` one is doubted, but not surely wrong."""

    row: int
    value: float
    expected: float
    reason: str
    used: bool
    doubt: float


def find_suspects(features: Array, y: Array, is_censored: Array) -> list[Suspect]:
    """The most suspect first. Each row is a sample. Large sets are judged in random blocks."""
    is_code = sure_codes(y)
    if np.count_nonzero(~is_code) < _MIN_SAMPLES:
        return [Suspect(row, y[row], np.nan, CODE, False, np.inf) for row in np.flatnonzero(is_code).tolist()]
    shuffled = np.random.default_rng(SEED).permutation(len(y))
    blocks = [np.sort(rows) for rows in np.array_split(shuffled, math.ceil(len(y) / _MAX_BLOCK))]
    # The search needs a number in every row, though it then sets the codes aside.
    numbers = np.where(is_code, np.median(y[~is_code]), y)

    def search(rows: Array) -> list[Suspect]:
        process = QuickGP(features[rows])
        values = LabValues(numbers[rows], is_code[rows], is_censored[rows])
        reading = with_shared_mistakes(process, values, _one_at_a_time(process, values))
        found = _suspects(reading, values.y)
        return [replace(suspect, row=int(rows[suspect.row]), value=y[rows[suspect.row]]) for suspect in found]

    suspects = [suspect for found in map_in_threads(search, blocks) for suspect in found]
    return sorted(suspects, key=lambda suspect: (suspect.used, -suspect.doubt))


def _one_at_a_time(process: QuickGP, values: LabValues) -> Reading:
    judge = Judge(process, values, values.y)
    reading = judge.read(values.is_code)
    for _ in range(math.ceil(_MAX_SHARE_SET_ASIDE * len(values.y))):
        is_doubtful = (reading.chance_of_mistake > _PROBABILITY_TO_LIST) & ~reading.is_aside
        if not is_doubtful.any():
            break
        # The mistake that misleads the other predictions most goes first.
        is_aside = reading.is_aside.copy()
        is_aside[np.argmax(reading.standard_errors * is_doubtful)] = True
        reading = judge.read(is_aside)
    return reading


def _suspects(reading: Reading, y: Array) -> list[Suspect]:
    log_p = reading.log_probabilities
    is_listed = np.exp(log_p[:, 0]) < 1 - _PROBABILITY_TO_LIST
    # A wrong value far above all others would ruin the fit, so less doubt is enough to leave it out.
    is_far_above = np.abs(y) > _FAR_ABOVE * np.abs(y[~is_listed]).max(initial=0)
    needed = np.where(is_far_above, _PROBABILITY_TO_LIST, PROBABILITY_TO_LEAVE_OUT)
    is_wrong = reading.chance_of_mistake > needed
    suspects = []
    for row in np.flatnonzero(is_listed).tolist():
        reason = EXPLANATIONS[1 + log_p[row, 1:].argmax()]
        if not is_wrong[row] and reason != SWAP:
            reason = f"perhaps {reason}"
        suspects.append(
            Suspect(row, y[row], reading.expected[row], reason, not is_wrong[row], -log_p[row, 0])
        )
    return suspects
