import numpy as np
import pytest

import spectra as sp
from spectra.quality.scan_clusters import cluster_codes
from spectra.samples.training_rows import training_rows
from tests.helpers import invented_soils


def loose_scans(times):
    """Scans of one soil are nearest to each other, but only about half as far as other soils."""
    rng = np.random.default_rng(0)
    soil = np.repeat(np.arange(40), times)
    slopes = rng.normal(size=(40, 60))[soil] + rng.normal(0, 0.5, (len(soil), 60))
    return np.linspace(0.2, 0.6, 60) + slopes.cumsum(axis=1) / 2000, soil


@pytest.mark.parametrize("times", [2, 3, 5])
def test_split_and_folds_keep_unnamed_scans_together(times):
    values, soil = loose_scans(times)
    for train, test in [sp.split(values), *sp.folds(values)]:
        assert not set(soil[train]) & set(soil[test])


def test_scans_with_lab_values_of_their_own_are_held_out_together():
    values, soil = loose_scans(3)
    rng = np.random.default_rng(1)
    data = training_rows(values, rng.normal(10, 2, 40)[soil] + rng.normal(0, 0.1, 120))
    np.testing.assert_array_equal(data.group_ids, soil)
    assert "40 groups of look-alike scans" in data.notes()[0]


@pytest.mark.parametrize("n", [24, 40, 100, 500])
def test_different_soils_form_no_clusters(n):
    for seed in range(20):
        assert cluster_codes(invented_soils(n, seed=seed).values) is None
