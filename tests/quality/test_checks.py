import numpy as np
import pytest

from spectra.transforms import Smooth, Trim
from tests.helpers import leaf, thrice


@pytest.fixture
def clean(soils):
    return Smooth(21).transform(Trim(450, 2400).transform(soils))


def only(spectra, check):
    table = spectra.check()
    assert (table["check"] == check).sum() == 1
    return table.set_index("check").loc[check]


def test_a_clean_set_has_no_findings(clean):
    assert clean.check().empty


def test_a_step(clean):
    clean.values[:10, clean.bands > 1000] += 0.02
    found = only(clean, "detector step")
    assert found["n_spectra"] == 10
    assert "after 1000 nm" in found["finding"]


def test_noisy_ends(clean):
    clean.values[:, -100:] += np.random.default_rng(0).normal(0, 0.01, (125, 100))
    assert only(clean, "noisy ends")["advice"].startswith("Apply Trim(450, 229")


def test_values_out_of_range_or_missing(clean):
    clean.values[3, 0], clean.values[5, 1] = 72, np.nan
    assert only(clean, "out of range")["samples"] == ("4",)
    assert only(clean, "missing values")["finding"] == "No number at 451 nm."


def test_duplicates(clean):
    clean.values[8] = clean.values[1]
    assert "'2' = '9'" in only(clean, "duplicates")["finding"]


def test_a_scan_under_the_wrong_label(clean):
    scans = thrice(clean[:20])
    scans.values *= np.random.default_rng(0).normal(1, 0.005, (60, 1))
    scans.values[0] = clean.values[90]
    assert only(scans, "replicates disagree")["samples"] == ("1",)


def test_outliers_do_not_hide_one_another(clean):
    clean.values[:4] = leaf(clean.bands) * np.array([[0.9], [1], [1.05], [1.1]])
    assert only(clean, "outliers")["samples"] == ("1", "2", "3", "4")
