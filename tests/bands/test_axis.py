import numpy as np
import pytest

from spectra.bands import axis

GAPPED = np.r_[400:420, 500:520].astype(float)
RUNS = [slice(0, 20), slice(20, 40)]


@pytest.mark.parametrize(
    ("bands", "expected", "unit"),
    [([0.4, 1.001], [400, 1001], "nm"), ([400, 2500], [400, 2500], "nm"), ([600, 4000], [600, 4000], "cm-1")],
)
def test_the_range_tells_the_unit(bands, expected, unit):
    resolved, found_unit = axis.resolve_unit(np.array(bands), None)
    assert resolved.tolist() == expected
    assert found_unit == unit


def test_a_range_that_fits_both_units_is_refused():
    with pytest.raises(ValueError, match="could be in nm or in cm-1"):
        axis.resolve_unit(np.array([600.0, 3000]), None)


def test_runs_end_at_gaps_and_at_stated_breaks():
    assert axis.unbroken_runs(GAPPED) == RUNS
    assert axis.unbroken_runs(GAPPED, [409.5]) == [slice(0, 10), slice(10, 20), slice(20, 40)]


def test_a_widening_grid_has_no_gap():
    assert axis.unbroken_runs(1e7 / np.arange(25_000.0, 4000, -100)) == [slice(0, 210)]


def test_gap_midpoints_lie_halfway_between_runs():
    assert axis.gap_midpoints(GAPPED, RUNS) == (459.5,)
    assert axis.gap_midpoints(GAPPED[:20], RUNS[:1]) == ()


def test_keeping_bands_keeps_old_gaps_and_adds_new_ones():
    assert axis.breaks_after_keeping(GAPPED, RUNS, np.array([16, 18, 19, 20])) == (417, 459.5)


def test_a_mask_gives_back_its_ranges():
    ranges = [(400, 402), (519, 519)]
    assert axis.ranges_of(GAPPED, axis.within(GAPPED, ranges)) == ranges


@pytest.mark.parametrize("ranges", [5, (1, 2, 3), "water", [(1, 2), (3,)]])
def test_ranges_must_be_pairs(ranges):
    with pytest.raises(ValueError, match="drop must be pairs of ends"):
        axis.as_ranges(ranges, "drop")
