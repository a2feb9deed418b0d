import numpy as np

from spectra.quality.joins import find_joins, steps_at
from tests.helpers import close

BANDS = np.arange(900.0, 1100)
LINE = BANDS[None] / 5000
STEPPED = LINE + 0.02 * (BANDS > 1000)
ONE_RUN = [slice(0, 200)]


def test_a_step_is_a_join():
    assert find_joins(STEPPED, BANDS, ONE_RUN) == [1000]


def test_a_spike_is_not_a_join():
    assert find_joins(LINE + 0.02 * (BANDS == 1000), BANDS, ONE_RUN) == []


def test_a_gap_is_not_a_join():
    assert find_joins(STEPPED, BANDS, [slice(0, 101), slice(101, 200)]) == []


def test_steps_are_measured_apart_from_the_slope_and_from_each_other():
    cuts, steps = steps_at(STEPPED - 0.01 * (BANDS > 1003), BANDS, ONE_RUN, [1000, 1003, 1800])
    assert BANDS[cuts].tolist() == [1001, 1004]
    close(steps, [[0.02, -0.01]])
