"""A suffix makes a replicate only if it counts scans."""

import pytest

from spectra.reading.id_matching import LabIds


def matches(names):
    return LabIds(["P1", "P2"]).match(names, [""] * len(names))


@pytest.mark.parametrize(
    "names",
    [
        ["P1-1", "P1-2", "P1-4"],
        ["P1_a", "P1_b"],
        ["P1", "P1_rep2"],
        ["P1_00017", "P1_00018"],
        [f"P1.{number}" for number in range(1, 31)],
    ],
)
def test_counted_scans_are_replicates(names):
    assert set(matches(names)) == {"P1"}


@pytest.mark.parametrize("others", [["P1-30", "P1-60"], ["P1-1", "P1-2"]])
def test_beside_a_scan_of_the_id_itself_the_others_are_other_soils(others):
    assert matches(["P1", *others]) == ["P1", None, None]


@pytest.mark.parametrize(
    "names", [["P1-0", "P1-30"], ["P1-5", "P1-10"], ["P1_2019", "P1_2020"], ["P1-t", "P1-b"], ["P1_report"]]
)
def test_depths_years_and_words_are_no_counters(names):
    assert set(matches(names)) == {None}
